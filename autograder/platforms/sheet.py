"""Fills one column of the grade sheet that staff downloaded from their platform."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.errors import UserError
from autograder.gradebook.scores import Grade
from autograder.intake.match import Matches
from autograder.intake.names import listed
from autograder.intake.roster import ASSIGNMENT_NUMBER, Roster, heading, points_row
from autograder.reports.sheet import number

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Filled:
    content: bytes
    column: str
    count: int
    warnings: list[str]


def find_column(sheet: Roster, titles: Sequence[str], named: str | None) -> int:
    """The column that staff named, or else the one for an assignment with one of these titles."""
    cells = [cell.strip() for cell in sheet.table.header.cells]
    bare = [heading(ASSIGNMENT_NUMBER.sub("", cell)) for cell in cells]
    wanted = [named] if named else [*titles, *(["Grade"] if sheet.platform != "canvas" else [])]
    for title in wanted:
        found = [at for at, cell in enumerate(cells) if cell == title]
        found = found or [at for at, cell in enumerate(bare) if cell and cell == heading(title)]
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(
                f"{sheet.table.path} has {len(found)} columns for {title}: {listed([cells[at] for at in found])}. "
                "Name one in full with --column."
            )
    if not named and sheet.platform == "moodle" and (maximum := _moodle_maximum(sheet)):
        return maximum - 1
    offered = [cell for cell in cells if ASSIGNMENT_NUMBER.search(cell)] or cells
    raise UserError(
        f"{sheet.table.path} has no column for {wanted[0]}. Name one with --column. It has: {listed(offered, 40)}."
    )


def _moodle_maximum(sheet: Roster) -> int | None:
    """In any language, the maximum grade is one number all the way down, and the grade stands before it."""
    columns = [{member.row.cell(at) for member in sheet.members} for at in range(len(sheet.table.header.cells))]
    uniform = [at for at, cells in enumerate(columns) if len(cells) == 1 and _NUMBER.fullmatch(min(cells))]
    found = [at for at in uniform if at > 1 and all(not cell or _NUMBER.fullmatch(cell) for cell in columns[at - 1])]
    return found[-1] if found else None


def _full_marks(sheet: Roster, column: int) -> str:
    if row := points_row(sheet.table):
        return row.cell(column)
    return sheet.members[0].row.cell(column + 1) if sheet.platform == "moodle" else ""


def fill(sheet: Roster, column: int, grades: Sequence[Grade], matches: Matches, scale: bool = False) -> Filled:
    """A cell whose score is not known, or whose student is excused, stays as it was."""
    title, stated = sheet.table.header.cell(column), _full_marks(sheet, column)
    full = float(stated.replace(",", ".")) if _NUMBER.fullmatch(stated) else None
    possible = grades[0].possible
    if scale and not (full and possible):
        raise UserError(f"{sheet.table.path} doesn't say what {title} is out of, so --scale has nothing to scale to.")
    factor = full / possible if scale and full else 1.0
    agrees = scale or full is None or full == possible
    # Moodle skips a grade above the maximum, which would leave the best students with none.
    ceiling = full if sheet.platform == "moodle" and full and agrees else float("inf")
    samples = [stated, *(member.row.cell(column) for member in sheet.members)]
    point = "," if any("," in cell and _NUMBER.fullmatch(cell) for cell in samples) else "."
    changes: dict[int, dict[int, str]] = {}
    remarks: dict[str, list[str]] = defaultdict(list)
    for grade in grades:
        student = grade.identity.student
        if student in matches.doubts:
            remarks["Not in the sheet; enter by hand"].append(f"{student} ({matches.doubts[student]})")
        elif grade.total is None:
            remarks[f"Left as it was, since the status is {grade.status}"].append(student)
        else:
            score = grade.total * factor
            if score > ceiling + 1e-9:
                remarks[f"Cut to {stated}, since Moodle takes no grade above the maximum"].append(student)
            text = number(round(min(score, ceiling), 2)).replace(".", point)
            for member in matches.members[student]:
                before = member.row.cell(column)
                if before.upper() in ("EX", "N/A"):
                    remarks["Left as it was, since the sheet excuses them"].append(student)
                    continue
                if before and not _same_number(before, text):
                    remarks["Replaced a different grade"].append(f"{student} (was {before})")
                changes[member.row.line] = {column: text}
    matched = {member.row.line for members in matches.members.values() for member in members}
    remarks["Left as it was, with no submission"] = [
        member.person.name or member.person.id or member.person.email
        for member in sheet.members
        if member.row.line not in matched
    ]
    warnings = [f"{what}: {listed(who, 50)}." for what, who in remarks.items() if who]
    if not agrees:
        warnings.append(
            f"{title} is out of {stated} in the sheet, but these scores are out of {number(possible)}. "
            "Add --scale to convert them."
        )
    return Filled(sheet.table.with_cells(changes), title, len(changes), warnings)


def _same_number(before: str, after: str) -> bool:
    return bool(_NUMBER.fullmatch(before)) and float(before.replace(",", ".")) == float(after.replace(",", "."))

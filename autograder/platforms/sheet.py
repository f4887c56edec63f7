"""Fills one column of the grade sheet that staff downloaded from their platform."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.errors import UserError, listed
from autograder.people.match import Match
from autograder.people.names import joined
from autograder.people.roster import ASSIGNMENT_NUMBER, Roster, points_row
from autograder.reports.sheet import number
from autograder.submission import Identity

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
# What Canvas, and the export of Moodle's whole gradebook, put around an assignment's title.
_AROUND_TITLE = re.compile(rf"{ASSIGNMENT_NUMBER.pattern}|^\w+: (?=.*\(Real\)$)|\(Real\)$")


class NoColumn(UserError):
    """The sheet has no column with that title."""


@dataclass(frozen=True)
class Total:
    identity: Identity
    points: float | None
    status: str  # why there are none


@dataclass(frozen=True)
class Filled:
    column: int
    title: str
    cells: dict[int, str]  # by line
    warnings: list[str]


def find_column(sheet: Roster, titles: Sequence[str], option: str) -> int:
    """The column with the first of these titles that the sheet has. `option` says how to name another."""
    cells = [cell.strip() for cell in sheet.table.header.cells]
    # Canvas works out some columns itself, such as Final Grade, and ignores them on import.
    points = points_row(sheet.table)
    writable = {at: cell for at, cell in enumerate(cells) if not (points and points.cell(at) == "(read only)")}
    bare = {at: joined(_AROUND_TITLE.sub("", cell)) for at, cell in writable.items()}
    offered = [cell for cell in cells if ASSIGNMENT_NUMBER.search(cell)] or cells
    for title in titles:
        found = [at for at, cell in writable.items() if cell == title]
        found = found or [at for at, cell in bare.items() if cell and cell == joined(title)]
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(
                f"{sheet.table.path} has {len(found)} columns for {title}: {listed([cells[at] for at in found])}. "
                f"Name one in full with {option}."
            )
    raise NoColumn(
        f"{sheet.table.path} has no column for {titles[0]}. Name one with {option}. It has: {listed(offered, 40)}."
    )


def grade_column(sheet: Roster, titles: Sequence[str]) -> int:
    """One assignment's column. A sheet that is about that assignment alone calls it Grade."""
    try:
        return find_column(sheet, [*titles, *(["Grade"] if sheet.platform != "canvas" else [])], "--column")
    except NoColumn:
        if sheet.platform == "moodle" and (maximum := _moodle_maximum(sheet)):
            return maximum - 1
        raise


def full_marks(sheet: Roster, column: int) -> float | None:
    stated = _stated_full_marks(sheet, column)
    return _value(stated) if _NUMBER.fullmatch(stated) else None


def fill(
    sheet: Roster, column: int, totals: Sequence[Total], matches: Mapping[str, Match], possible: float, scale: bool
) -> Filled:
    """A cell whose score is not known, or whose student is excused, stays as it was."""
    title, stated, full = sheet.table.header.cell(column), _stated_full_marks(sheet, column), full_marks(sheet, column)
    if scale and not (full and possible):
        raise UserError(f"{sheet.table.path} doesn't say what {title} is out of, so --scale has nothing to scale to.")
    factor = full / possible if scale and full else 1.0
    agrees = scale or full is None or full == possible
    # Moodle skips a grade above the maximum, which would leave the best students with none.
    ceiling = full if sheet.platform == "moodle" and full and agrees else float("inf")
    samples = [stated, *(member.rows[0].cell(column) for member in sheet.members)]
    point = "," if any("," in cell and _NUMBER.fullmatch(cell) for cell in samples) else "."
    cells: dict[int, str] = {}
    remarks: dict[str, list[str]] = defaultdict(list)
    for total in totals:
        name, match = total.identity.name, matches.get(total.identity.student)
        if total.identity.held or match is None:
            remarks["Not exported, since it is held (see `autograder attempts`)"].append(total.identity.student)
        elif not match.owners:
            remarks["Not in the sheet for certain; enter by hand"].append(f"{name} ({_doubt(sheet, match)})")
        elif total.points is None:
            remarks[f"Left as it was, since the status is {total.status}"].append(name)
        else:
            score = total.points * factor
            if score > ceiling + 1e-9:
                remarks[f"Cut to {stated}, since Moodle takes no grade above the maximum"].append(name)
            text = number(round(min(score, ceiling), 2)).replace(".", point)
            for row in (row for place in match.owners for row in sheet.members[place].rows):
                before = row.cell(column)
                if before.upper() in ("EX", "N/A"):
                    remarks["Left as it was, since the sheet excuses them"].append(name)
                    continue
                if before and not (_NUMBER.fullmatch(before) and _value(before) == _value(text)):
                    remarks["Replaced a different grade"].append(f"{name} (was {before})")
                cells[row.line] = text
    matched = {place for match in matches.values() for place in match.owners}
    absent = [member.person for place, member in enumerate(sheet.members) if place not in matched]
    remarks["Left as it was, with no submission"] = [each.name or each.shown_id or each.email for each in absent]
    warnings = [f"{what}: {listed(who, 50)}." for what, who in remarks.items() if who]
    if not agrees:
        warnings.append(
            f"{title} is out of {stated} in the sheet, but these scores are out of {number(possible)}. "
            "Add --scale to convert them."
        )
    return Filled(column, title, cells, warnings)


def _doubt(sheet: Roster, match: Match) -> str:
    lines = sorted(sheet.members[place].rows[0].line for place in match.candidates)
    return f"could be line {' or '.join(map(str, lines))}" if lines else "matches nobody"


def _moodle_maximum(sheet: Roster) -> int | None:
    """In any language, the maximum grade is one number all the way down, and the grade stands before it."""
    columns = [{member.rows[0].cell(at) for member in sheet.members} for at in range(len(sheet.table.header.cells))]
    uniform = [at for at, cells in enumerate(columns) if len(cells) == 1 and _NUMBER.fullmatch(min(cells))]
    found = [at for at in uniform if at > 1 and all(not cell or _NUMBER.fullmatch(cell) for cell in columns[at - 1])]
    return found[-1] if found else None


def _stated_full_marks(sheet: Roster, column: int) -> str:
    if row := points_row(sheet.table):
        return row.cell(column)
    if sheet.platform != "moodle":
        return ""
    headings = [joined(cell) for cell in sheet.table.header.cells]
    return sheet.members[0].rows[0].cell(headings.index("maximumgrade") if "maximumgrade" in headings else column + 1)


def _value(cell: str) -> float:
    return float(cell.replace(",", "."))

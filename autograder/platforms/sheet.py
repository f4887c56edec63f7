"""Fills one column of the grade sheet that staff downloaded from their platform."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.errors import UserError, listed
from autograder.people.match import Match
from autograder.people.names import joined
from autograder.people.roster import ASSIGNMENT_NUMBER, BLACKBOARD_POINTS, NUMBER, Roster, moodle_maximum, points_row
from autograder.reports.sheet import number
from autograder.submission import Identity

_BRIGHTSPACE_POINTS = re.compile(r"\s+Points Grade(?:\s*<.*?MaxPoints:\s*(\d[\d.,]*).*>|\s*<.*>)?$", re.IGNORECASE)
# What platforms put around an assignment's title. "Assignment: TITLE (Real)" is from Moodle's whole gradebook.
_AROUND_TITLE = (
    ASSIGNMENT_NUMBER,
    BLACKBOARD_POINTS,
    _BRIGHTSPACE_POINTS,
    re.compile(r"^\w+: (?=.*\(Real\)$)|\(Real\)$"),
)
# Columns that say nothing about a student, and that an importer insists on.
_REQUIRED = ("section", "integrationid", "rootaccount", "endoflineindicator")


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
    bare = {at: joined(_title_in(cell)) for at, cell in writable.items()}
    offered = [cell for cell in cells if _title_in(cell) != cell] or cells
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
        return find_column(sheet, [*titles, *(["Grade"] if sheet.platform in ("", "moodle") else [])], "--column")
    except NoColumn:
        if sheet.platform == "moodle" and (maximum := moodle_maximum([each.rows[0] for each in sheet.members])):
            return maximum - 1
        raise


def full_marks(sheet: Roster, column: int) -> float | None:
    stated = _stated_full_marks(sheet, column)
    return _value(stated) if NUMBER.fullmatch(stated) else None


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
    point = "," if any("," in cell and NUMBER.fullmatch(cell) for cell in samples) else "."
    cells: dict[int, str] = {}
    remarks: dict[str, list[str]] = defaultdict(list)
    for total in totals:
        name, match = total.identity.name, matches.get(total.identity.student)
        if total.identity.held or match is None:
            remarks["Not exported, since it is held (see `autograder attempts`)"].append(total.identity.student)
        elif total.points is None:
            remarks[f"Left as it was, since the status is {total.status}"].append(name)
        elif not match.owners:
            remarks["Not in the sheet for certain; enter by hand"].append(f"{name} ({_doubt(sheet, match)})")
        else:
            score = total.points * factor
            if score > ceiling + 1e-9:
                remarks[f"Cut to {stated}, since Moodle takes no grade above the maximum"].append(name)
            elif full and agrees and score > full + 1e-9 and sheet.platform == "brightspace":
                remarks[f"Brightspace cuts these to {stated}, unless the grade item has Can Exceed"].append(name)
            text = number(round(min(score, ceiling), 2)).replace(".", point)
            for row in (row for place in match.owners for row in sheet.members[place].rows):
                before = row.cell(column)
                if before.upper() in ("EX", "N/A", "EXEMPT"):
                    remarks["Left as it was, since the sheet excuses them"].append(name)
                    continue
                if NUMBER.fullmatch(before) and _value(before) != _value(text):
                    remarks["Replaced a different grade"].append(f"{name} (was {before})")
                cells[row.line] = text
    matched = {place for match in matches.values() for place in match.owners}
    absent = [member.person for place, member in enumerate(sheet.members) if place not in matched]
    remarks["Left as it was, with no work that is known to be theirs"] = [
        Identity(student=each.shown_id or each.email, person=each, namesake=bool(each.name and each.ids)).name
        for each in absent
    ]
    warnings = [f"{what}: {listed(who, 50)}." for what, who in remarks.items() if who]
    if not agrees:
        warnings.append(
            f"{title} is out of {stated} in the sheet, but these scores are out of {number(possible)}. "
            "Add --scale to convert them."
        )
    return Filled(column, title, cells, warnings)


def filled_sheet(sheet: Roster, columns: Sequence[Filled]) -> bytes:
    """Most importers take every cell as the newest grade, blanks too. So those get only what we filled in."""
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    for filled in columns:
        for line, text in filled.cells.items():
            cells[line][filled.column] = text
    table = sheet.table
    if sheet.platform in ("", "moodle"):
        return table.with_cells(cells, None, None)
    students = {row.line for member in sheet.members for row in member.rows}
    others = {row.line for row in table.rows if any(map(str.strip, row.cells))} - students
    required = [at for at, heading in enumerate(table.header.cells) if joined(heading) in _REQUIRED]
    kept = {*sheet.who_columns, *required, *(filled.column for filled in columns)}
    return table.with_cells(cells, {table.header.line, *others, *cells}, kept)


def _title_in(heading: str) -> str:
    for around in _AROUND_TITLE:
        heading = around.sub("", heading)
    return heading


def _doubt(sheet: Roster, match: Match) -> str:
    lines = sorted(sheet.members[place].rows[0].line for place in match.candidates)
    return f"could be line {' or '.join(map(str, lines))}" if lines else "matches nobody"


def _stated_full_marks(sheet: Roster, column: int) -> str:
    if row := points_row(sheet.table):
        return row.cell(column)
    heading = sheet.table.header.cell(column)
    if stated := BLACKBOARD_POINTS.search(heading) or _BRIGHTSPACE_POINTS.search(heading):
        return stated[1] or ""
    if sheet.platform != "moodle":
        return ""
    headings = [joined(cell) for cell in sheet.table.header.cells]
    return sheet.members[0].rows[0].cell(headings.index("maximumgrade") if "maximumgrade" in headings else column + 1)


def _value(cell: str) -> float:
    return float(cell.replace(",", "."))

"""The people on a roster, or on a grade sheet from Canvas, Moodle or Gradescope."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.intake.names import words
from autograder.intake.table import Row, Table, read_table
from autograder.submission import Person

_HEADINGS = {
    "id": "id, student id, sid, user id, canvas user id, identifier, student number, id number, sis user id",
    "login": "username, user name, user, login, login id, sis login id, netid, net id",
    "email": "email, e mail, email address, e mail address, mail",
    "name": "student, name, full name, student name",
    "first": "first name, given name, first",
    "last": "last name, surname, family name, last",
    "group": "group, group name, team",
    "time": "submitted at, submitted, submission time, last modified submission",
}
_KINDS = {heading.replace(" ", ""): kind for kind, headings in _HEADINGS.items() for heading in headings.split(", ")}
# "Participant 1001" in whatever language Moodle speaks, but not a student number like "S1001".
_PARTICIPANT = re.compile(r"(?:\D{6,}|[^\x00-\x7f]+ ?)(\d+)")
_MOODLE_WIDTH = 7
ASSIGNMENT_NUMBER = re.compile(r"\(\d+\)\s*$")  # Canvas ends an assignment's heading with it


@dataclass(frozen=True)
class Member:
    row: Row
    person: Person
    aliases: tuple[str, ...]  # every id and login that a student might name a file with
    group: str
    time: str


@dataclass(frozen=True)
class Roster:
    table: Table
    platform: str  # whose ids are in `person.id`: "canvas", "moodle", or empty if that is not known
    members: tuple[Member, ...]


def heading(cell: str) -> str:
    return "".join(words(cell))


def read_roster(path: Path) -> Roster:
    table = read_table(path, _header_score)
    headings = [heading(cell) for cell in table.header.cells]
    columns = {kind: [at for at, name in enumerate(headings) if _KINDS.get(name) == kind] for kind in _HEADINGS}
    rows = [row for row in table.rows if any(map(str.strip, row.cells))]
    platform = ""
    if _is_canvas(table, headings):
        platform, columns["id"] = "canvas", sorted(columns["id"], key=lambda at: headings[at] != "id")
        # "Points Possible" and the row of posting policies have no id.
        rows = [row for row in rows if row.cell(columns["id"][0])]
    elif (identifier := _moodle_identifier(headings, rows)) is not None:
        platform, columns["id"] = "moodle", [identifier, *columns["id"]]
        if "identifier" not in headings and not columns["name"]:
            columns["name"] = [identifier + 1]
    elif not any(columns[kind] for kind in ("id", "login", "email", "name", "last")):
        rows = [table.header, *rows]
        if any(len(row.cells) > 1 for row in rows):
            raise UserError(
                f"{path} has no column that says who a student is; line {table.header.line} has "
                f"{', '.join(table.header.cells[:8])}. Name a column student, name, id, username or email."
            )
        columns["name"] = [0]
    members = [
        _member(row, columns, platform) for row in rows if row.cells != table.header.cells or row is table.header
    ]
    members = [member for member in members if words(member.person.name + member.person.id + member.person.email)]
    if not members:
        raise UserError(f"{path} lists no students below its header on line {table.header.line}.")
    return Roster(table, platform, tuple(members))


def _header_score(cells: Sequence[str]) -> int:
    known = sum(heading(cell) in _KINDS for cell in cells)
    # A translated Moodle worksheet has no heading that we know, but is wider than any title above it.
    return known + (sum(bool(cell.strip()) for cell in cells) >= _MOODLE_WIDTH) if not _is_data(cells) else 0


def _is_data(cells: Sequence[str]) -> bool:
    return any("@" in cell or cell.strip().isdigit() for cell in cells[:3])


def points_row(table: Table) -> Row | None:
    """Canvas's row of each assignment's full marks."""
    return next((row for row in table.rows[:6] if heading(row.cell(0)) == "pointspossible"), None)


def _is_canvas(table: Table, headings: list[str]) -> bool:
    if "id" not in headings or not {"student", "lastname"} & set(headings):
        return False
    numbered = any(ASSIGNMENT_NUMBER.search(cell) for cell in table.header.cells)
    return numbered or "sisloginid" in headings or points_row(table) is not None


def _moodle_identifier(headings: list[str], rows: list[Row]) -> int | None:
    if "identifier" in headings:
        column = headings.index("identifier")
    elif len(headings) >= _MOODLE_WIDTH and _KINDS.get(headings[0], "id") == "id":
        column = 0
    else:
        return None
    numbered = sum(bool(_PARTICIPANT.fullmatch(row.cell(column))) for row in rows)
    return column if 2 * numbered > len(rows) else None


def _member(row: Row, columns: dict[str, list[int]], platform: str) -> Member:
    def values(*kinds: str) -> list[str]:
        return [" ".join(row.cell(at).split()) for kind in kinds for at in columns[kind] if row.cell(at)]

    def first(*kinds: str) -> str:
        return next(iter(values(*kinds)), "")

    # A spreadsheet may have turned 1001 into 1001.0.
    aliases = [re.sub(r"^(\d+)[.,]0+$", r"\1", alias) for alias in values("id", "login")]
    number = next(iter(aliases), "")
    if platform == "moodle":
        participant = _PARTICIPANT.fullmatch(row.cell(columns["id"][0]))
        if not participant:
            return Member(row, Person(), (), "", "")
        number = participant[1]
    name = " ".join(values("first", "last")) if columns["last"] else ""
    person = Person(name=name or first("name", "first"), id=number, email=first("email"))
    return Member(row, person, tuple(aliases), first("group"), first("time"))

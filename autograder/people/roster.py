"""The people on a roster, or on a grade sheet from a platform."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path

from autograder.errors import UserError
from autograder.people.names import joined, spells, words
from autograder.people.table import Row, Table, read_table
from autograder.submission import Person
from autograder.times import UnclearTime, column_is_day_first, read_time

# For each kind of column, its headings, the most telling first.
_HEADINGS = {
    "canvas": "canvas user id, canvas id",
    "id": "sis user id, org defined id, student id, sid, student number, student no, id number, "
    "id, user id, identifier",
    "login": "username, user name, user, login, login id, sis login id, netid",
    "email": "email, email address, student email, mail",
    "name": "name, full name, student name, student",
    "first": "first name, given name, first",
    "last": "last name, surname, family name, last",
    "group": "group, group name, team, team name, gruppe, groupe, grupo, gruppo, groep",
    "time": "submitted at, submitted, submitted on, submission time, submission date, timestamp, "
    " last modified submission",
}
_KINDS = {joined(heading): kind for kind, headings in _HEADINGS.items() for heading in headings.split(",")}
_WHO_COLUMNS = ("canvas", "id", "login", "email", "name", "last")
_BLANKS = ("", "na", "none", "null", "unknown", "tbd")
# "Participant 1001" in whatever language Moodle speaks, but not a student number like "S1001".
_PARTICIPANT = re.compile(r"(\D{6,}|[^\x00-\x7f]+ ?)(\d+)")
_MOODLE_WIDTH = 7
ASSIGNMENT_NUMBER = re.compile(r"[(（]\d+[)）]\s*$")  # Canvas ends an assignment's heading with it
BLACKBOARD_POINTS = re.compile(r"\s*\[[^\]:]*:\D*(\d[\d.,]*)[^\]]*\]\s*\|\d+$")  # "[Total Pts: 100 Score] |1720428"
NUMBER = re.compile(r"-?\d+([.,]\d+)?")

Columns = dict[str, list[int]]


@dataclass(frozen=True)
class Member:
    person: Person
    group: str = ""
    aliases: tuple[str, ...] = ()  # further ids of no known kind, which only a file's name can match
    rows: tuple[Row, ...] = field(default=(), compare=False)  # several if they are listed twice


@dataclass(frozen=True)
class Roster:
    table: Table
    platform: str  # "canvas", "moodle", "blackboard", "brightspace", or empty for any other list
    members: tuple[Member, ...]
    time_column: int | None
    has_groups: bool
    who_columns: frozenset[int]  # those that say who a row is about


def same_id(first: str, second: str) -> bool:
    """Ids are compared whole, but spreadsheets drop the zeros in front of a number."""
    if first.isdigit() and second.isdigit():
        return first.lstrip("0") == second.lstrip("0")
    return first.casefold() == second.casefold()


def read_roster(path: Path) -> Roster:
    table = read_table(path, _header_score)
    columns = _columns(table)
    rows = [row for row in table.rows if any(map(str.strip, row.cells)) and row.cells != table.header.cells]
    platform = _platform(table, columns, rows)
    if platform in ("canvas", "moodle"):
        # "Points Possible" and the row of posting policies have no id.
        rows = [row for row in rows if re.search(r"\d", row.cell(columns[platform][0]))]
    elif not any(columns[kind] for kind in _WHO_COLUMNS):
        rows = [_whole_name(row) for row in (table.header, *rows)]
        if any(any(map(str.strip, row.cells[1:])) for row in rows):
            raise UserError(
                f"{path} has no column that says who a student is; line {table.header.line} has "
                f"{', '.join(table.header.cells[:8])}. Name a column student, name, id, username or email."
            )
        columns["name"] = [0]
    members = _listed_once(path, [_member(path, row, columns) for row in rows])
    if not members:
        raise UserError(f"{path} lists no students below its header on line {table.header.line}.")
    who_columns = frozenset(at for kind in (*_WHO_COLUMNS, "first", "moodle") for at in columns[kind])
    time_column = next(iter(columns["time"]), None)
    if platform == "moodle" and not any(re.search(r"\d", row.cell(time_column)) for row in rows):
        time_column = None  # it was downloaded before anyone submitted, and serves only as a list
    return Roster(table, platform, members, time_column, bool(columns["group"]), who_columns)


def submission_times(roster: Roster, zone: tzinfo | None) -> list[datetime | None]:
    """One for each member. A cell with no digit in it, such as Moodle's "-", holds none."""
    cells = [max((row.cell(roster.time_column), row.line) for row in member.rows) for member in roster.members]
    day_first = column_is_day_first(text for text, _ in cells)
    times = []
    for text, line in cells:
        try:
            times.append(read_time(text, zone, day_first) if re.search(r"\d", text) else None)
        except UnclearTime as why:
            raise UserError(f"{roster.table.path}, line {line}: {text!r} {why}.") from None
    return times


def points_row(table: Table) -> Row | None:
    """Canvas's row of each assignment's full marks."""
    return next((row for row in table.rows[:6] if "pointspossible" in map(joined, row.cells)), None)


def moodle_maximum(rows: Sequence[Row]) -> int | None:
    """In any language, the maximum grade is one number all the way down, and the grade stands before it."""
    columns = [{row.cell(at) for row in rows} for at in range(len(rows[0].cells))]
    uniform = [at for at, cells in enumerate(columns) if len(cells) == 1 and NUMBER.fullmatch(min(cells))]
    found = [at for at in uniform if at > 1 and all(not cell or NUMBER.fullmatch(cell) for cell in columns[at - 1])]
    return found[-1] if found else None


def _header_score(cells: Sequence[str]) -> int:
    if any("@" in cell or cell.strip().isdigit() for cell in cells[:3]):
        return 0
    known = sum(joined(cell) in _KINDS or bool(BLACKBOARD_POINTS.search(cell)) for cell in cells)
    # A translated Moodle worksheet has no heading that we know, but is wider than any title above it.
    return known + (sum(bool(cell.strip()) for cell in cells) >= _MOODLE_WIDTH)


def _whole_name(row: Row) -> Row:
    """In a bare list, "Doe, Jane" is one name."""
    is_name = re.fullmatch(r'[^\d,;@"]+, [^\d,;@"]+', row.text.strip())
    return replace(row, cells=(row.text.strip(),)) if is_name else row


def _columns(table: Table) -> Columns:
    columns: Columns = {kind: [] for kind in (*_HEADINGS, "moodle")}
    for heading, kind in _KINDS.items():
        columns[kind] += [at for at, cell in enumerate(table.header.cells) if joined(cell) == heading]
    return columns


def _platform(table: Table, columns: Columns, rows: list[Row]) -> str:
    """Also moves the platform's own ids out of the column of student ids."""
    headings = [joined(cell) for cell in table.header.cells]
    if "endoflineindicator" in headings or "orgdefinedid" in headings:
        return "brightspace"
    if any(BLACKBOARD_POINTS.search(cell) for cell in table.header.cells):
        # Its first four columns are always these, whatever language their headings are in.
        if not columns["login"]:
            columns.update(last=[0], first=[1], login=[2], id=[3])
        return "blackboard"
    numbered = any(ASSIGNMENT_NUMBER.search(cell) for cell in table.header.cells)
    canvas_only = numbered or points_row(table) or {"sisloginid", "sisuserid"} & set(headings)
    if "id" in headings and {"student", "lastname"} & set(headings) and canvas_only:
        platform, column = "canvas", headings.index("id")
    elif (identifier := _moodle_identifier(headings, rows)) is not None:
        platform, column = "moodle", identifier
        if "identifier" not in headings and not columns["name"]:
            _translated_worksheet(columns, rows, identifier)
    else:
        return ""
    columns[platform] = [column]
    columns["id"] = [at for at in columns["id"] if at != column]
    return platform


def _translated_worksheet(columns: Columns, rows: list[Row], identifier: int) -> None:
    """In any language: the name, the email, the status, any group, and then the grade."""
    columns["name"] = [identifier + 1]
    before_grade = range(identifier + 2, (moodle_maximum(rows) or 0) - 1)
    emails = [at for at in before_grade if all("@" in row.cell(at) for row in rows)]
    columns["email"] = columns["email"] or emails
    others = [at for at in before_grade if at not in emails]
    columns["group"] = columns["group"] or others[1:][-1:]


def _moodle_identifier(headings: list[str], rows: list[Row]) -> int | None:
    if "identifier" in headings:
        column = headings.index("identifier")
    elif len(headings) >= _MOODLE_WIDTH and _KINDS.get(headings[0], "id") == "id":
        column = 0
    else:
        return None
    numbered = sum(bool(_PARTICIPANT.fullmatch(row.cell(column))) for row in rows)
    return column if 2 * numbered > len(rows) else None


def _member(path: Path, row: Row, columns: Columns) -> Member:
    def values(kind: str) -> list[str]:
        cells = [" ".join(row.cell(at).split()) for at in columns[kind]]
        return [_as_typed(path, row, cell) for cell in cells]

    def value(kind: str) -> str:
        return next(iter(values(kind)), "")

    name = f"{value('first')} {value('last')}".strip() if columns["last"] else ""
    name = name or value("name") or value("first")
    ids = {kind: value(kind) for kind in ("canvas", "id", "login", "email") if joined(value(kind)) not in _BLANKS}
    if "@" in ids.get("login", ""):
        ids.setdefault("email", ids["login"])
    if participant := _PARTICIPANT.fullmatch(value("moodle")):
        ids["moodle"] = participant[2]
    aliases = filter(None, values("id")[1:] + values("login")[1:] + values("email")[1:])
    group = value("group") if joined(value("group")) not in _BLANKS else ""
    return Member(Person(name=name, **ids), group, tuple(aliases), (row,))


def _as_typed(path: Path, row: Row, cell: str) -> str:
    """Undoes what a spreadsheet does to a number, such as 1001.0 or ="00501"."""
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cell):
        raise UserError(
            f"{path}, line {row.line}: a spreadsheet has rounded an id to {cell}. "
            "Use the file as it was downloaded, or format that column as text."
        )
    cell = cell.removeprefix("#")  # Brightspace puts it before every id
    number = re.fullmatch(r"""(?:'|=")?(\d+)(?:[.,]00?|")?""", cell)
    return number[1] if number else cell


def _listed_once(path: Path, members: list[Member]) -> tuple[Member, ...]:
    """A person on two lines, as in two sections, is one member. Two people can't share an id."""
    unique: dict[tuple[object, ...], Member] = {}
    holders: dict[tuple[str, str], Member] = {}
    for member in members:
        person = member.person
        keys = [(kind, value.casefold()) for kind, value in person.ids.items()] or [("name", joined(person.name))]
        if not person.ids and (not joined(person.name) or re.search(r":\s*\d", person.name)):
            continue  # an empty line, or one like "Total: 30"
        for kind, value in keys:
            first = holders.setdefault((kind, value), member)
            if first is not member and not _is_repeat(first, member):
                raise UserError(
                    f"{path}, lines {first.rows[0].line} and {member.rows[0].line}: both have the {kind} "
                    f"{getattr(person, kind)}. Give each student one line, with an id of their own."
                )
        earlier = unique.get(tuple(keys))
        unique[tuple(keys)] = replace(earlier, rows=earlier.rows + member.rows) if earlier else member
    return tuple(unique.values())


def _is_repeat(first: Member, second: Member) -> bool:
    same_name = spells(joined(first.person.name), words(second.person.name))
    return same_name and first.person.ids == second.person.ids != {} and first.group == second.group

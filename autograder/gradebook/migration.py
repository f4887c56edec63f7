"""Brings a gradebook to today's schema. Version 1 had one row for each file, and its roster beside it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from autograder.errors import UserError
from autograder.gradebook.changes import ALL, Settlement
from autograder.gradebook.database import VERSION
from autograder.gradebook.people import ROSTER, Enrolment, enrolled, store_people
from autograder.gradebook.register import arrange, note_absent
from autograder.gradebook.roll import ATTEMPT, PERSON, SENDER
from autograder.gradebook.store import Gradebook
from autograder.people.match import Matcher
from autograder.people.names import Vocabulary, joined
from autograder.people.roster import Roster, read_roster, submission_times
from autograder.people.senders import canvas_upload, moodle_upload
from autograder.submission import Layout, Person, Receipt, Sender, Submission

_OLD_TABLES = ("settings", "students", "work", "files", "answers", "changes")
_OLD_ROSTER = "last-roster.csv"
_ID_KINDS = {"canvas": "canvas", "moodle": "moodle", "nbgrader": "login"}
_TIMED_LAYOUTS = ("gradescope", "nbgrader")


@dataclass(frozen=True)
class _OldRow:
    number: int
    student: str
    person: Person
    group: tuple[str, ...]
    platform: Layout
    submitted_at: datetime | None
    late: bool
    submitted: bool


def migrate(book: Gradebook) -> None:
    database = book.database
    with database.transaction():
        version = database.version()  # another process may have got here first
        if version == VERSION:
            return
        for table in _OLD_TABLES if version else ():
            database.write(f"ALTER TABLE {table} RENAME TO old_{table}")
        database.create_tables()
        if version:
            database.write("INSERT INTO settings SELECT * FROM old_settings")
            if book.setting("assignment"):
                with database.explained():
                    _FromVersionOne(book).run()
            for table in _OLD_TABLES:
                database.write(f"DROP TABLE old_{table}")


class _FromVersionOne:
    def __init__(self, book: Gradebook) -> None:
        self._book, self._database = book, book.database
        query = "SELECT number, identity, summary NOT NULL FROM old_students ORDER BY number"
        self._rows = [_old_row(*row) for row in self._database.read(query)]
        self._people = self._kept_roster()
        assignment = book.assignment()
        self._matcher = Matcher(
            [each.member for each in self._people], Vocabulary(assignment.name, assignment.config.title)
        )
        self._has_roster = bool(self._people)
        self._settlements: dict[str, tuple[str, ...]] = {}

    def run(self) -> None:
        subjects: dict[str, tuple[str, str]] = {}  # by old row: its person's subject, and its work's
        for row in self._rows:
            if not row.submitted:
                subject = self._missing(row)
                subjects[row.student] = subject, subject
        for rows in self._submissions():
            attempt, owners = self._attempt(rows)
            subjects |= {row.student: (owner, f"{ATTEMPT}{attempt}") for row, owner in zip(rows, owners, strict=True)}
        store_people(self._database, self._people)
        self._copy_changes(subjects)
        for subject, kept in self._settlements.items():
            self._book.log_under(subject, Settlement(owners=kept, summary="Kept with the row that it had"))
        # Rows keep their numbers, which staff may have noted while names were hidden.
        for row in sorted(self._rows, key=lambda row: not row.submitted):
            self._database.write(
                "INSERT OR IGNORE INTO students VALUES (?, ?, ?, '', NULL, '', NULL)",
                row.number,
                subjects[row.student][0],
                row.student,
            )
        arrange(self._book)

    def _kept_roster(self) -> list[Enrolment]:
        try:
            roster = read_roster(self._book.folder / _OLD_ROSTER)
        except UserError:
            return []  # the rows themselves hold their people, groups and times
        self._book.set_setting(ROSTER, _OLD_ROSTER)
        return enrolled([], roster, self._times_on(roster))

    def _times_on(self, roster: Roster) -> list[datetime | None] | None:
        with suppress(UserError):
            return None if roster.time_column is None else submission_times(roster, self._book.zone())
        return None

    def _listed(self, row: _OldRow) -> int | None:
        """The place on the roster of the person whose details version 1 copied into this row."""
        old = row.person
        for place, each in enumerate(self._people):
            new = each.person
            ids = {*new.ids.values(), *each.aliases}
            has_details = (new.name, new.email) == (old.name, old.email) and old.shown_id in (*ids, new.shown_id)
            if has_details or (old.canvas and old.canvas == new.canvas):
                return place
        return None

    def _keep_label(self, place: int, row: _OldRow) -> str:
        self._people[place] = self._people[place].model_copy(update={"label": row.student})
        return f"{PERSON}{self._people[place].number}"

    def _missing(self, row: _OldRow) -> str:
        if not self._has_roster:
            note_absent(self._book, [_sender(row)])
            return SENDER + row.student
        place = self._listed(row)
        if place is None:
            place = len(self._people)
            self._people.append(Enrolment(number=place + 1, label=row.student, person=row.person, known=row.person))
        return self._keep_label(place, row)

    def _submissions(self) -> Iterable[list[_OldRow]]:
        """The rows of each piece of work. A group's members each had a copy."""
        digests = dict(self._database.read("SELECT student, digests FROM old_students"))
        shared: dict[tuple[frozenset[str], str], list[_OldRow]] = {}
        for row in self._rows:
            if row.submitted:
                shared.setdefault((frozenset([row.student, *row.group]), digests[row.student]), []).append(row)
        return shared.values()

    def _attempt(self, rows: list[_OldRow]) -> tuple[int, list[str]]:
        """Stores their work, and returns it with the subject of each row."""
        student = rows[0].student
        submission = self._submission(student)
        receipt, found_in = self._receipt(rows, PurePosixPath(submission.origin))
        attempt = self._book.attempts.add(receipt, submission, found_in)
        times = {row.submitted_at for row in rows if row.submitted_at and row.platform not in _TIMED_LAYOUTS}
        if times:
            self._book.attempts.update(attempt.model_copy(update={"listed_times": (min(times),)}))
        self._database.write(
            "UPDATE attempts SET (key, summary, digests) = "
            "(SELECT key, summary, digests FROM old_students WHERE student = ?) WHERE id = ?",
            student,
            attempt.id,
        )
        self._database.write(
            "REPLACE INTO results SELECT ?, result FROM old_work WHERE student = ?", attempt.id, student
        )
        self._database.write(
            "REPLACE INTO answers SELECT ?, question, text, plots FROM old_answers WHERE student = ?",
            attempt.id,
            student,
        )
        if len(receipt.senders) == len(rows):
            owners = [self._owners([row], sender)[0] for row, sender in zip(rows, receipt.senders, strict=True)]
        else:
            owners = self._owners(rows, receipt.senders[0])
        return attempt.id, owners

    def _owners(self, rows: list[_OldRow], sender: Sender) -> list[str]:
        """Today's rules decide where they are certain. Otherwise the work stays with the rows that it had."""
        matched = self._matcher.match(sender).owners
        places = [self._listed(row) for row in rows]
        if len(matched) == len(rows) == 1:
            (place,) = matched
            if places[0] not in (None, place):
                return [f"{PERSON}{self._people[place].number}"]  # version 1 gave it to somebody else
            return [self._keep_label(place, rows[0])]
        owners = [
            SENDER + row.student if place is None else self._keep_label(place, row)
            for row, place in zip(rows, places, strict=True)
        ]
        if self._has_roster and matched != set(places):
            self._settlements[SENDER + sender.label] = tuple(owners)
        return owners

    def _submission(self, student: str) -> Submission:
        ((rest, content),) = self._database.read("SELECT submission, content FROM old_work WHERE student = ?", student)
        files = self._database.read("SELECT path, content FROM old_files WHERE student = ? ORDER BY rowid", student)
        return Submission(content=content, files=dict(files), **json.loads(rest))

    def _receipt(self, rows: list[_OldRow], origin: PurePosixPath) -> tuple[Receipt, str]:
        """What `grade` would find today, as far as the file's path shows it, and the folder that it lay in."""
        row = rows[0]
        time = row.submitted_at if row.platform in _TIMED_LAYOUTS else None
        senders, order, item = tuple(map(_sender, rows)), time.timestamp() if time else None, origin
        for path in (*reversed(origin.parents), origin) if row.platform != "gradescope" else ():
            if found := self._sender_named(path.name, rows):
                senders, order, item = found[0], found[1] or order, path
                break
        # Version 1 kept each path as it was typed, which was most likely in the course's folder.
        course = Path(self._book.assignment().source).parent.parent
        receipt = Receipt(senders=senders, origin=str(course / item), order=order, submitted_at=time, late=row.late)
        return receipt, str(course / item.parent)

    def _sender_named(self, name: str, rows: list[_OldRow]) -> tuple[tuple[Sender, ...], int | None] | None:
        row, is_group = rows[0], len(rows) > 1
        if is_group and not self._has_roster:
            return None
        upload = moodle_upload(name) or canvas_upload(name)
        if upload and (is_group or upload.sender.label == row.student):
            return (upload.sender,), upload.order
        stem = re.sub(r"(\.\w+)+$", "", name) if row.student != name else name
        if is_group:
            groups = {joined(self._people[place].group) for place in map(self._listed, rows) if place is not None}
            return ((Sender(label=stem),), None) if joined(stem) in groups else None
        if name == row.student or name.startswith(f"{row.student}."):
            is_plain = self._has_roster and row.platform != "nbgrader"
            return (Sender(label=row.student) if is_plain else _sender(row),), None
        return None

    def _copy_changes(self, subjects: dict[str, tuple[str, str]]) -> None:
        scores = {
            student: json.loads(summary)[2]
            for student, summary in self._database.read(
                "SELECT student, summary FROM old_students WHERE summary NOT NULL"
            )
        }
        for number, at, author, student, question, kind, value in self._database.read("SELECT * FROM old_changes"):
            person, work = subjects.get(student, (SENDER + student,) * 2) if student != ALL else (ALL, ALL)
            if kind == "Override":
                value = json.dumps(json.loads(value) | {"tests_gave": scores.get(student, {}).get(question)})
            subject = person if kind == "Extension" else work
            self._database.write(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", number, at, author, subject, question, kind, value
            )


def _old_row(number: int, identity: str, submitted: int) -> _OldRow:
    old = json.loads(identity)
    who, platform, time = old["person"], old["platform"], old["submitted_at"]
    person = Person(name=who["name"], email=who["email"], **{_ID_KINDS.get(platform, "id"): who["id"]})
    submitted_at = datetime.fromisoformat(time) if time else None
    return _OldRow(
        number,
        old["student"],
        person,
        tuple(old["group"]),
        platform or "files",
        submitted_at,
        old["late"],
        bool(submitted),
    )


def _sender(row: _OldRow) -> Sender:
    return Sender(label=row.student, layout=row.platform, person=row.person)

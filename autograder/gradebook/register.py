"""Keeps the rows of the class in step with the roster, the attempts and what staff have settled."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import PurePosixPath
from typing import NamedTuple

from pydantic import TypeAdapter

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.changes import Selection, Settlement
from autograder.gradebook.counting import Counted, Counting, is_replaced, last_of
from autograder.gradebook.identities import identities_of
from autograder.gradebook.people import stored_people
from autograder.gradebook.roll import Roll, Row
from autograder.gradebook.store import Gradebook, history_of
from autograder.people.names import Vocabulary
from autograder.submission import Identity, Sender

_ABSENT = "absent"
_SENDERS = TypeAdapter(list[Sender])
_SAVE_ROW = """
    INSERT INTO students (subject, student, identity, attempt, subjects) VALUES (?1, ?2, ?3, ?4, ?5)
    ON CONFLICT (subject) DO UPDATE SET student = ?2, identity = ?3, attempt = ?4, subjects = ?5"""


def arrange(book: Gradebook, timed: Collection[int] | None = None) -> set[str]:
    """Works out every row again. Returns the students whose rows changed, appeared or went.

    `timed` holds the attempts that were given together with a roster's times, if there were any.
    """
    with book.transaction():
        rows = _roll(book).rows(book.attempts.every(), _absent(book))
        _list_times(book, rows, timed)
        rules = counting(book)
        selections = book.changes_by_subject(Selection)
        counted = {}
        for row in rows:
            if row.attempts:
                selection = history_of(selections, row.subjects).latest(Selection)
                counted[row] = rules.choose(row.attempts, selection)
        return _store(book, identities_of(rows, counted, rules), counted)


def counting(book: Gradebook) -> Counting:
    return Counting(book.assignment().config.deadline, book.zone(), book.attempts.with_status("graded"))


def note_absent(book: Gradebook, senders: Sequence[Sender]) -> None:
    everyone = sorted({*_absent(book), *senders}, key=lambda sender: sender.label)
    book.set_setting(_ABSENT, _SENDERS.dump_json(everyone, exclude_defaults=True).decode())


def set_aside_misread(book: Gradebook, given: Sequence[Attempt]) -> list[Attempt]:
    """A folder that was one student's and is now several's, or the reverse, counts only in the new way."""
    paths = {PurePosixPath(each.path) for each in given}
    around = {folder for path in paths for folder in path.parents}
    labels = {(each.path, each.label) for each in given}
    misread = []
    for attempt in book.attempts.every():
        path = PurePosixPath(attempt.path)
        overlaps = path in paths or path in around or not paths.isdisjoint(path.parents)
        if overlaps and (attempt.path, attempt.label) not in labels and not attempt.misread:
            book.attempts.update(attempt.model_copy(update={"misread": True}))
            misread.append(attempt)
    return misread


def _absent(book: Gradebook) -> list[Sender]:
    with book.database.explained():
        return _SENDERS.validate_json(book.setting(_ABSENT) or "[]")


def _roll(book: Gradebook) -> Roll:
    assignment = book.assignment()
    latest = {subject: changes[-1].value for subject, changes in book.changes_by_subject(Settlement).items()}
    settled = {subject: each.owners for subject, each in latest.items() if each.owners is not None}
    return Roll(stored_people(book.database), settled, Vocabulary(assignment.name, assignment.config.title))


def _list_times(book: Gradebook, rows: list[Row], timed: Collection[int] | None) -> None:
    """Writes the roster's times onto the attempts that they are about."""
    times: dict[int, set[datetime]] = defaultdict(set)
    for row in rows:
        if row.enrolment and row.enrolment.timed:
            time = row.enrolment.time
            for attempt in _about(row.attempts, time, timed):
                times[attempt.id].update([time] if time else [])
    updated = {}
    for attempt in book.attempts.with_ids(times):
        listed = tuple(sorted(times[attempt.id], key=str))
        if listed != attempt.listed_times:
            updated[attempt.id] = attempt.model_copy(update={"listed_times": listed})
            book.attempts.update(updated[attempt.id])
    for row in rows:
        row.attempts = [updated.get(each.id, each) for each in row.attempts]


def _about(attempts: list[Attempt], time: datetime | None, timed: Collection[int] | None) -> list[Attempt]:
    """A person's time is about the latest attempt that came with it, or about their only one.

    Work that arrives later takes it too. It is then held, because its time has not changed.
    """
    newer = [each for each in last_of(attempts, is_replaced) if each.listed_times is None]
    if timed is None:
        return newer
    if time and len(attempts) == 1:
        return attempts
    given = [each for each in attempts if each.id in timed]
    return last_of(given, is_replaced) + newer


class _Stored(NamedTuple):
    """A row of the `students` table."""

    student: str
    identity: str
    attempt: int | None
    subjects: str


def _store(book: Gradebook, identities: dict[Row, Identity], counted: dict[Row, Counted]) -> set[str]:
    query = "SELECT subject, student, identity, attempt, subjects FROM students"
    stored = {subject: _Stored(*rest) for subject, *rest in book.database.read(query)}
    changed = set()
    for row, identity in identities.items():
        before = stored.pop(row.subject, None)
        now = _Stored(
            identity.student,
            identity.model_dump_json(exclude_defaults=True),
            counted[row].attempt.id if row in counted else None,
            json.dumps(sorted(row.subjects)),
        )
        if now != before:
            book.database.write(_SAVE_ROW, row.subject, *now)
            changed |= {now.student, (before or now).student}
    for subject, gone in stored.items():
        book.database.write("DELETE FROM students WHERE subject = ?", subject)
        changed.add(gone.student)
    return changed

"""Keeps the rows of the class in step with the roster, the attempts and what staff have settled."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from pydantic import TypeAdapter

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.changes import Selection, Settlement
from autograder.gradebook.counting import Counted, Counting, is_replaced, last_of
from autograder.gradebook.people import listed_as, stored_people
from autograder.gradebook.roll import Roll, Row
from autograder.gradebook.store import Gradebook, history_of
from autograder.people.names import Vocabulary, joined, shared_names, spells, unused, words
from autograder.submission import Identity, Sender

_ABSENT = "absent"
_SENDERS = TypeAdapter(list[Sender])


def arrange(book: Gradebook, timed: Collection[int] | None = None) -> set[str]:
    """Works out every row again. Returns the students whose rows changed, appeared or went.

    `timed` holds the attempts that were given together with a roster's times, if there were any.
    """
    with book.transaction():
        rows = _roll(book).rows(book.attempts.every(), _absent(book))
        _list_times(book, rows, timed)
        rules = counting(book)
        selections = book.changes_by_subject(Selection)
        counted = {
            row: rules.choose(row.attempts, history_of(selections, row.subjects).latest(Selection))
            for row in rows
            if row.attempts
        }
        return _store(book, rows, counted, rules)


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
    """A roster's time belongs to the latest attempt that came with it. Work that comes later takes it too."""
    times: dict[int, set[datetime]] = defaultdict(set)
    for row in rows:
        if not (row.enrolment and row.enrolment.timed):
            continue
        given = [each for each in row.attempts if timed and each.id in timed]
        if timed is not None and len(row.attempts) == 1 and row.enrolment.time:
            given = row.attempts
        untimed = [each for each in last_of(row.attempts, is_replaced) if each.listed_times is None]
        for attempt in (*last_of(given, is_replaced), *untimed):
            times[attempt.id].update(filter(None, [row.enrolment.time]))
    updated = {}
    for attempt in book.attempts.with_ids(times):
        listed = tuple(sorted(times[attempt.id], key=str))
        if listed != attempt.listed_times:
            updated[attempt.id] = attempt.model_copy(update={"listed_times": listed})
            book.attempts.update(updated[attempt.id])
    for row in rows:
        row.attempts = [updated.get(each.id, each) for each in row.attempts]


def _store(book: Gradebook, rows: list[Row], counted: dict[Row, Counted], rules: Counting) -> set[str]:
    identities = _identities(rows, counted, rules)
    stored = {
        subject: (student, identity, attempt, subjects)
        for subject, student, identity, attempt, subjects in book.database.read(
            "SELECT subject, student, identity, attempt, subjects FROM students"
        )
    }
    changed = set()
    for row, identity in identities.items():
        attempt = counted[row].attempt.id if row in counted else None
        now = (
            identity.student,
            identity.model_dump_json(exclude_defaults=True),
            attempt,
            json.dumps(sorted(row.subjects)),
        )
        before = stored.pop(row.subject, None)
        if now != before:
            changed |= {identity.student, *(before or ())[:1]}
            book.database.write(
                "INSERT INTO students (subject, student, identity, attempt, subjects) VALUES (?1, ?2, ?3, ?4, ?5) "
                "ON CONFLICT (subject) DO UPDATE SET student = ?2, identity = ?3, attempt = ?4, subjects = ?5",
                row.subject,
                *now,
            )
    for subject, (student, *_) in stored.items():
        book.database.write("DELETE FROM students WHERE subject = ?", subject)
        changed.add(student)
    return changed


def _identities(rows: list[Row], counted: dict[Row, Counted], rules: Counting) -> dict[Row, Identity]:
    named = _named(rows)
    sharing = defaultdict(list)
    for row, each in counted.items():
        sharing[each.attempt.id].append(named[row])
    awaited = {candidate: named[row].student for row in rows for candidate in row.candidates}
    anybodys = min((named[row].student for row in rows if row.doubt and not row.candidates), default="")
    identities = {}
    for row, identity in named.items():
        update: dict[str, object] = {"known_as": _known_as(row)}
        if row in counted:
            attempt = counted[row].attempt
            others = sorted(
                (each for each in sharing[attempt.id] if each is not identity), key=lambda each: each.student
            )
            update |= {
                "group": tuple(each.student for each in others),
                "partners": tuple(each.name for each in others),
                "submitted_at": rules.time_of(attempt),
                "late": attempt.receipt.late,
                "held": row.doubt or counted[row].doubt,
                "unmatched": bool(row.doubt),
                "candidates": tuple(sorted(named[each].student for each in row.candidates)),
            }
        elif file := awaited.get(row, anybodys):
            update["held"] = f"The held file {file} may be theirs."
        identities[row] = identity.model_copy(update=update)
    return identities


def _named(rows: list[Row]) -> dict[Row, Identity]:
    """Each row with a label of its own."""
    people = {row: row.enrolment.person if row.enrolment else row.sender.person for row in rows}
    shared = shared_names(people[row].name for row in rows if not row.doubt)
    named: dict[Row, Identity] = {}
    taken: set[str] = set()
    for row in sorted(rows, key=_precedence):
        label = unused(row.enrolment.label if row.enrolment else row.sender.label, taken)
        taken.add(label)
        person = people[row]
        namesake = person.name in shared or bool(person.name and row.doubt)
        named[row] = Identity(student=label, person=person, namesake=namesake)
    return named


def _precedence(row: Row) -> tuple[bool, bool, str, list[str]]:
    """People get their label first, then senders, then held files."""
    return not row.enrolment, bool(row.doubt), row.sender.label, sorted(each.path for each in row.attempts)


def _known_as(row: Row) -> Sender:
    """A person is also known by the platform's id on their work, if it bears their own name."""
    if row.enrolment is None:
        return row.sender
    person = row.enrolment.known
    sent = {sender.person for each in row.attempts for sender in each.receipt.senders}
    own = [each for each in sent if each.name and spells(joined(each.name), words(person.name))]
    if len(own) == 1:
        person = person.filled_from(own[0])
    return listed_as(person)

"""Takes what staff gave to `grade` into the gradebook: the roster, and every attempt."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from itertools import islice
from pathlib import Path

from autograder.course.deadline import Deadline
from autograder.course.term import Course
from autograder.errors import UserError, listed
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.changes import Extension
from autograder.gradebook.database import FILENAME
from autograder.gradebook.people import ROSTER, enrolled, store_people, stored_people
from autograder.gradebook.register import arrange, note_absent, set_aside_misread
from autograder.gradebook.roll import PERSON
from autograder.gradebook.store import Entry, Gradebook
from autograder.intake.find import Intake
from autograder.people.link import lasting
from autograder.people.roster import Roster, read_roster, submission_times

_LAYOUTS = "layouts"
_ATTEMPTS_A_COMMIT = 100


@dataclass(frozen=True)
class GivenRoster:
    roster: Roster
    times: list[datetime | None] | None  # one for each member; None if it has no such column
    is_default: bool  # it is course.toml's
    adds_to: Roster | None = None  # the course's, if this one came to give times


def read_given_roster(
    path: Path, is_default: bool, course: Course | None, out: Path, deadline: Deadline | None, zone: tzinfo | None
) -> GivenRoster:
    roster = read_roster(path)
    others = [each for each in out.resolve().parent.glob(f"*/{FILENAME}") if each.parent != out.resolve()]
    if is_default and others:
        # Nothing says which assignment its times and Moodle's numbers are about.
        return GivenRoster(_for_any_assignment(roster), None, is_default)
    times = None
    try:
        times = None if roster.time_column is None else submission_times(roster, zone)
    except UserError:
        if deadline:  # with none, a time changes no grade
            raise
    if is_default or roster.time_column is None or not (course and course.roster):
        return GivenRoster(roster, times, is_default)
    return GivenRoster(roster, times, is_default, _for_any_assignment(read_roster(course.roster)))


def _for_any_assignment(roster: Roster) -> Roster:
    return replace(roster, members=tuple(replace(each, person=lasting(each.person)) for each in roster.members))


def layouts_for(book: Gradebook | None, paths: Sequence[Path], layout: str | None) -> dict[Path, str]:
    """The layout that staff name now, or else the one that they last named for each path."""
    named = json.loads(book.setting(_LAYOUTS) or "{}") if book else {}
    return {path: layout or named.get(_from(book, path), "auto") for path in paths}


def remember_layouts(book: Gradebook, layouts: dict[Path, str]) -> None:
    named = json.loads(book.setting(_LAYOUTS) or "{}")
    named |= {_from(book, path): layout for path, layout in layouts.items()}
    book.set_setting(_LAYOUTS, json.dumps({path: layout for path, layout in named.items() if layout != "auto"}))


def receive(book: Gradebook, intake: Intake, roster: GivenRoster | None) -> list[str]:
    """Returns what staff should be told."""
    known = book.attempts.keys()
    given: list[Attempt] = []
    found = iter(intake.found)
    while some := list(islice(found, _ATTEMPTS_A_COMMIT)):
        with book.transaction():
            given += [book.attempts.add(each.receipt, each.load(), each.folder) for each in some]
    with book.transaction():
        warnings = _enrol(book, roster) if roster else []
        note_absent(book, intake.absent)
        if misread := [each.label for each in set_aside_misread(book, given)]:
            warnings.append(f"These are now read in another way, so they no longer count: {listed(misread)}.")
        has_times = roster is not None and roster.times is not None
        arrange(book, timed={each.id for each in given} if has_times else None)
    new = {each.id for each in given} - known.keys()
    entries = list(book.entries())
    warnings += _second_attempts(entries, new)
    warnings += _left_out_of_groups(book, entries)
    return warnings + _unknown_times(book, entries, given)


def forget_roster(book: Gradebook) -> None:
    with book.transaction():
        store_people(
            book.database, [each.model_copy(update={"current": False}) for each in stored_people(book.database)]
        )
        book.set_setting(ROSTER, "none")


def _enrol(book: Gradebook, given: GivenRoster) -> list[str]:
    before = stored_people(book.database)
    after = enrolled(before, given.adds_to, None) if given.adds_to else before
    after = enrolled(after, given.roster, given.times, adding=given.adds_to is not None)
    store_people(book.database, after)
    book.set_setting(ROSTER, "" if given.is_default else str(given.roster.table.path.resolve()))
    extended = book.changes_by_subject(Extension)
    left = [old for old, new in zip(before, after, strict=False) if old.current and not new.current]
    if lost := [each.label for each in left if f"{PERSON}{each.number}" in extended]:
        return [
            f"These had an extension and have left the roster: {listed(lost)}. "
            "If only their id has changed, extend them again."
        ]
    return []


def _second_attempts(entries: list[Entry], new: set[int]) -> list[str]:
    rows = [entry for entry in entries if entry.attempt in new and len(entry.attempts) > 1]
    if replaced := [entry.identity.name for entry in rows if not entry.identity.held]:
        return [f"A newer attempt now counts, and the older is kept (see `autograder attempts`): {listed(replaced)}."]
    return []


def _left_out_of_groups(book: Gradebook, entries: list[Entry]) -> list[str]:
    groups = {f"{PERSON}{each.number}": each.group for each in stored_people(book.database) if each.group}
    members = [entry for entry in entries if entry.subject in groups]
    submitted = {groups[entry.subject] for entry in members if entry.summary}
    left_out = [entry.identity.name for entry in members if not entry.summary and groups[entry.subject] in submitted]
    if not left_out:
        return []
    return [
        f"These have no work, but a member of their group submitted under their own name: {listed(left_out)}. "
        "If it is the group's work, give it to all the members with `autograder assign`."
    ]


def _unknown_times(book: Gradebook, entries: list[Entry], given: Sequence[Attempt]) -> list[str]:
    deadline = book.assignment().config.deadline
    if not deadline or not deadline.penalty_per_day:
        return []
    untimed = [entry for entry in entries if entry.summary and not entry.identity.submitted_at]
    advice = "To apply the deadline, give --roster a `submitted at` column."
    warnings = []
    if late := [entry.identity.name for entry in untimed if entry.identity.late]:
        warnings.append(
            f"Canvas calls these late without saying how late, so they lose nothing: {listed(late)}. {advice}"
        )
    unflagged = {each.id for each in given if each.receipt.senders[0].layout != "canvas"}
    if count := sum(entry.attempt in unflagged for entry in untimed):
        warnings.append(f"{count} of the submissions carry no time, so they count as on time. {advice}")
    return warnings


def _from(book: Gradebook | None, path: Path) -> str:
    return os.path.relpath(path.resolve(), book.folder.resolve()) if book else ""

"""Finds each student's submission among files, folders, zips and platform downloads."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.deadline import Deadline
from autograder.errors import UserError
from autograder.intake.choose import Chooser
from autograder.intake.claim import Claim, row_name
from autograder.intake.layout import Layout
from autograder.intake.likeness import Handout
from autograder.intake.match import match
from autograder.intake.names import Vocabulary, listed
from autograder.intake.roster import Member, Roster, read_roster
from autograder.intake.times import read_time
from autograder.intake.tree import Archives, Node, scan, walk
from autograder.results import Note
from autograder.submission import Identity, Submission


@dataclass(frozen=True)
class Entry:
    identity: Identity
    size: int
    load: Callable[[], Submission]  # reads the files; a bad submission comes back with `problem` set


@dataclass(frozen=True)
class Intake:
    entries: list[Entry]
    missing: list[Identity]
    warnings: list[str]


@contextmanager
def find_submissions(
    paths: Sequence[Path], assignment: Assignment, roster: Path | None = None, ignore: Sequence[Path] = ()
) -> Iterator[Intake]:
    """Entries can be loaded, from one thread, until the block ends. Nothing is unpacked to disk."""
    people = read_roster(roster) if roster else None
    handout = Handout(assignment.handout)
    with closing(Archives()) as archives:
        layout = Layout(assignment, archives, handout)
        layout.add(_roots(paths, [*ignore, *([roster] if roster else [])]))
        warnings, missing = layout.warnings, layout.absent
        if layout.passed_over:
            warnings.append(f"Passed over, since it is not a notebook: {listed(layout.passed_over)}.")
        if not layout.claims:
            raise UserError(
                f"There are no submissions in {listed([str(path) for path in paths])}. "
                + " ".join([*warnings, "Give notebooks, a folder or zip of them, or your platform's download."])
            )
        claims = _one_for_each_student(layout.claims, warnings)
        if people:
            claims, missing = _enrolled(claims, people, assignment, warnings)
        warnings += _unknown_times(claims, assignment.config.deadline)
        chooser = Chooser(assignment, archives, handout)
        entries = [
            Entry(claim.identity, sum(file.size for _, file in walk(claim.nodes)), partial(chooser.load, claim))
            for claim in sorted(claims, key=lambda claim: claim.identity.student)
        ]
        submitted = {entry.identity.student for entry in entries}
        missing = [identity for identity in missing if identity.student not in submitted]
        yield Intake(entries, sorted(missing, key=lambda identity: identity.student), warnings)


def one_submission(folder: Path, identity: Identity, assignment: Assignment) -> Submission:
    """For a platform that says whose a folder is: nothing in it can then pass for another student."""
    with closing(Archives()) as archives:
        claim = Claim(identity, str(folder), (replace(scan(folder, frozenset()), name="submission"),))
        return Chooser(assignment, archives, Handout(assignment.handout)).load(claim)


def _roots(paths: Sequence[Path], ignore: Sequence[Path]) -> list[Node]:
    ignored = frozenset(os.path.realpath(path) for path in ignore)
    roots = {}
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UserError(f"There is no file or folder at {path}. Check the path to the submissions.")
        if (real := os.path.realpath(path)) not in ignored:
            roots[real] = scan(path, ignored)
    return list(roots.values())


def _one_for_each_student(claims: list[Claim], warnings: list[str]) -> list[Claim]:
    """A platform's id proves that two claims are one student's. A file's name does not."""
    by_id: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claim in claims:
        who = claim.identity
        key = (who.person.email or who.person.id) if who.platform in ("canvas", "gradescope") else ""
        by_id[who.platform, key or (who.student if who.platform else claim.origin)].append(claim)
    unique: dict[str, Claim] = {}
    # Of namesakes, the one nearest the top keeps the plain name, so that a new subfolder renames nobody.
    for claim in sorted(map(_latest, by_id.values()), key=lambda claim: claim.origin.count("/")):
        name = claim.identity.student
        if name in unique:
            other, name = unique[name], f"{name} ({Path(claim.origin).parent.name})"
            name = _unused(name, unique)
            warnings.append(
                f"{other.origin} and {claim.origin} have one name, so the second is graded as {name}. "
                "Rename it if they are two students; if they are one, remove the older."
            )
            claim = replace(claim, identity=claim.identity.model_copy(update={"student": name}))
        unique[name] = claim
    return list(unique.values())


def _unused(name: str, taken: dict[str, Claim] | dict[str, Identity]) -> str:
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name} {number}"
    return free


def _latest(claims: list[Claim]) -> Claim:
    latest = max(reversed(claims), key=lambda claim: claim.sequence)
    if len({claim.origin for claim in claims}) == 1:
        return latest
    note = Note(kind="skipped", message=f"This work was downloaded {len(claims)} times. The latest was graded.")
    return replace(latest, notes=(note,))


def _enrolled(
    claims: list[Claim], roster: Roster, assignment: Assignment, warnings: list[str]
) -> tuple[list[Claim], list[Identity]]:
    """Adds what the roster knows to each claim, and lists the members who have none."""
    vocabulary = Vocabulary(assignment.name, assignment.config.title)
    matches = match([claim.identity for claim in claims], roster, vocabulary)
    warnings += [f"{student} {why} in {roster.table.path}, but is graded." for student, why in matches.doubts.items()]
    enrolled = {claim.identity.student: claim for claim in claims}
    for claim in claims:
        student = claim.identity.student
        members = list({member.person: member for member in matches.members.get(student, ())}.values())
        rows = [student] if len(members) == 1 else [_unused(row_name(member.person), enrolled) for member in members]
        if members:
            del enrolled[student]
        for row, member in zip(rows, members, strict=True):
            known = claim.identity.person
            if len(members) > 1 or not claim.identity.platform:
                known = member.person
            update = {
                "student": row,
                "person": known.model_copy(update={"email": known.email or member.person.email}),
                "group": claim.identity.group or tuple(other for other in rows if other != row),
                "platform": claim.identity.platform if len(members) == 1 else roster.platform,
                "submitted_at": _time(member, roster, assignment.config.deadline) or claim.identity.submitted_at,
            }
            enrolled[row] = replace(claim, identity=claim.identity.model_copy(update=update))
    present = {member.person for members in matches.members.values() for member in members}
    missing: dict[str, Identity] = {}
    for person in dict.fromkeys(member.person for member in roster.members):
        if person not in present:
            name = _unused(row_name(person), missing)
            missing[name] = Identity(student=name, person=person, platform=roster.platform)
    return list(enrolled.values()), list(missing.values())


def _time(member: Member, roster: Roster, deadline: Deadline | None) -> datetime | None:
    if not any(char.isdigit() for char in member.time):
        return None
    time = read_time(member.time, deadline.due.tzinfo if deadline else None)
    if time is None and deadline:
        raise UserError(
            f"{roster.table.path}, line {member.row.line}: {member.time!r} is not a time that can be read in only "
            "one way. Write it like 2027-03-14 23:59, or remove the column."
        )
    return time


def _unknown_times(claims: list[Claim], deadline: Deadline | None) -> list[str]:
    untimed = [claim.identity for claim in claims if claim.identity.submitted_at is None]
    if not deadline or not deadline.penalty_per_day or not untimed:
        return []
    advice = "To apply the deadline, give --roster a `submitted at` column."
    warnings = []
    if late := [identity.student for identity in untimed if identity.late]:
        warnings.append(
            f"Canvas calls these late without saying how late, so they lose nothing: {listed(late)}. {advice}"
        )
    if others := sum(identity.platform != "canvas" for identity in untimed):
        warnings.append(f"{others} of the submissions carry no time, so they count as on time. {advice}")
    return warnings

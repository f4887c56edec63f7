"""Adds what a roster knows to the submissions: people, groups, times, and who has submitted nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from autograder.course.assignment import Assignment
from autograder.course.deadline import Deadline
from autograder.errors import UserError
from autograder.intake.claim import Claim, row_name, unused
from autograder.intake.match import Matches, match
from autograder.intake.names import Vocabulary
from autograder.intake.roster import Member, Roster
from autograder.intake.times import read_time
from autograder.submission import Identity


def enrol(
    claims: list[Claim], roster: Roster, assignment: Assignment, warnings: list[str]
) -> tuple[list[Claim], list[Identity]]:
    """The claims, with one for each member of a group, and the members who have none."""
    vocabulary = Vocabulary(assignment.name, assignment.config.title)
    matches = match([claim.identity for claim in claims], roster, vocabulary)
    warnings += [f"{student} is graded, but {why} in {roster.table.path}." for student, why in matches.doubts.items()]
    enrolled = {claim.identity.student: claim for claim in claims}
    for claim in claims:
        who = claim.identity
        members = list({member.person: member for member in matches.members.get(who.student, ())}.values())
        if not members:
            continue
        del enrolled[who.student]
        is_group = len(members) > 1
        rows = [unused(row_name(member.person), enrolled) for member in members] if is_group else [who.student]
        for row, member in zip(rows, members, strict=True):
            person = member.person if is_group or not who.platform else who.person
            identity = Identity(
                student=row,
                person=person.model_copy(update={"email": person.email or member.person.email}),
                group=who.group or tuple(other for other in rows if other != row),
                platform=roster.platform if is_group or not who.platform else who.platform,
                submitted_at=_time(member, roster, assignment.config.deadline) or who.submitted_at,
                late=who.late,
            )
            enrolled[row] = replace(claim, identity=identity)
    return list(enrolled.values()), list(_missing(roster, matches, set(enrolled)))


def _missing(roster: Roster, matches: Matches, taken: set[str]) -> Iterator[Identity]:
    # They are named the way that their classmates' work is, so that the row stays theirs when they submit.
    habits = Counter(
        habit
        for student, members in matches.members.items()
        for habit, name in _possible_names(members[0]).items()
        if name == student
    )
    seen = {member.person for members in matches.members.values() for member in members}
    for member in roster.members:
        if member.person not in seen:
            possible = _possible_names(member)
            usual = (possible[habit] for habit, _ in habits.most_common() if possible.get(habit))
            name = unused(next(usual, row_name(member.person)), taken)
            seen.add(member.person)
            taken.add(name)
            yield Identity(student=name, person=member.person, platform=roster.platform)


def _possible_names(member: Member) -> dict[str, str]:
    person = member.person
    return {
        "platform": row_name(person),
        "canvas": re.sub(r"\W", "", person.name.lower()) + f"_{person.id}",
        "name": person.name,
        **{f"alias {number}": alias for number, alias in enumerate(member.aliases)},
        "email": person.email,
        "mailbox": person.email.partition("@")[0],
    }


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

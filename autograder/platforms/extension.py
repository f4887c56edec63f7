"""Moves one student's deadline."""

import difflib
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.scores import Grade, grades
from autograder.gradebook.store import Gradebook
from autograder.intake.names import listed
from autograder.intake.times import read_time
from autograder.reports.outputs import write_outputs
from autograder.submission import Identity


def extend(folder: Path, student: str, until: str | None) -> Grade:
    """An `until` of None takes the extension back. Returns the student's grade as it then stands."""
    with Gradebook.open(folder) as book:
        deadline = book.assignment().config.deadline
        if deadline is None:
            raise UserError(
                f"The assignment in {folder} has no deadline to extend. Add [deadline] to its assignment.toml, "
                "and run `autograder grade` again."
            )
        due = read_time(until, deadline.due.tzinfo) if until is not None else None
        if until is not None and due is None:
            raise UserError(f"--until {until!r} is not a date and time. Write it like '2027-03-14 23:59'.")
        if due and due <= deadline.due:
            raise UserError(f"--until {until!r} is not after the deadline, {deadline.due}. Give a later time.")
        identity = _find(book, student)
        book.set_extension(identity.student, due)
        write_outputs(book, [identity.student, *identity.group])
        return next(grade for grade in grades(book) if grade.identity.student == identity.student)


def _find(book: Gradebook, student: str) -> Identity:
    if entry := book.entry(student):
        return entry.identity
    everyone = [entry.identity for entry in book.entries()]
    found = [
        who
        for who in everyone
        if student.casefold() in {name.casefold() for name in (who.student, *who.person.model_dump().values()) if name}
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"{student} could be {listed([who.student for who in found])}. Name one of those.")
    close = difflib.get_close_matches(student, [who.student for who in everyone])
    advice = f"Did you mean {listed(close)}?" if close else "See the `student` column of grades.csv."
    raise UserError(f"{book.folder} has no student {student}. {advice}")

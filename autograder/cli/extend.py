"""`autograder extend`."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.reports import ResultsFolder
from autograder.cli.terminal import Student, plain
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook.store import Gradebook


def extend(
    folder: ResultsFolder,
    student: Student,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as '2027-03-14 23:59', in the course's time zone.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the extension back.")] = False,
) -> None:
    """Give one student a later deadline. Nothing is graded again."""
    from autograder.gradebook import settle
    from autograder.gradebook.scores import scheme_of
    from autograder.gradebook.store import Gradebook
    from autograder.term.publish import publish_everywhere

    if remove == (until is not None):
        raise UserError("Give either --until TIME or --remove.")
    with Gradebook.open(folder) as book:
        due = _new_due(book, until)
        entry = settle.find_student(book, student)
        settle.extend(book, entry, due)
        publish_everywhere(book, [entry.identity.student])
        entry = settle.find_student(book, entry.identity.student)
        grade = scheme_of(book).grade(entry, book.history(entry.identity))
    state = f"has until {grade.extension}" if grade.extension else "has no extension"
    typer.echo(plain(f"{grade.identity.name} {state}. Late penalty: {grade.penalty:.0%}."))


def _new_due(book: "Gradebook", until: str | None) -> datetime | None:
    from autograder.times import UnclearTime, in_zone, read_time

    deadline = book.assignment().config.deadline
    if deadline is None:
        raise UserError(
            f"The assignment in {book.folder} has no deadline to extend. Add [deadline] to its assignment.toml, "
            "and run `autograder grade` again."
        )
    if until is None:
        return None
    try:
        due = in_zone(read_time(until, book.zone()), book.zone())
    except UnclearTime as why:
        raise UserError(f"--until {until!r} {why}.") from None
    if due <= deadline.due:
        raise UserError(f"--until {until!r} is not after the deadline, {deadline.due}. Give a later time.")
    return due

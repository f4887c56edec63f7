"""`autograder attempts`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.reports import ResultsFolder
from autograder.cli.terminal import STUDENT_HELP, plain, table
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.gradebook.settle import Listed
    from autograder.gradebook.store import Entry, Gradebook


def attempts(
    folder: ResultsFolder,
    student: Annotated[str | None, typer.Argument(help=STUDENT_HELP)] = None,
    choose: Annotated[int | None, typer.Option(metavar="N", help="Make this attempt the one that counts.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take the choice back.")] = False,
) -> None:
    """List a student's attempts, or choose one. With no student, list everything that is held."""
    from autograder.gradebook import settle
    from autograder.gradebook.store import Gradebook
    from autograder.term.publish import publish_everywhere

    deciding = undo or choose is not None
    if deciding and (student is None or (undo and choose is not None)):
        raise UserError("Give a student, and either --choose N or --undo.")
    with Gradebook.open(folder) as book:
        if student is None:
            _show_held(book)
            return
        entry = settle.find_student(book, student)
        if deciding:
            publish_everywhere(book, settle.choose(book, entry, choose))
        _show(book, settle.find_student(book, entry.identity.student))


def _show_held(book: "Gradebook") -> None:
    from autograder.gradebook.settle import set_aside

    held = [entry for entry in book.entries() if entry.identity.held and entry.summary]
    for entry in held:
        _show(book, entry)
        typer.echo()
    if not held:
        typer.echo("Nothing is held.")
    if aside := set_aside(book):
        typer.echo("Set aside:")
        _table(aside)


def _show(book: "Gradebook", entry: "Entry") -> None:
    from autograder.gradebook.settle import attempts_of

    identity = entry.identity
    title = identity.student if identity.unmatched else identity.name
    typer.echo(plain(f"{title} is held. {identity.held}" if identity.held else title))
    if identity.candidates:
        typer.echo(plain(f"It may belong to: {', '.join(identity.candidates)}"))
    if entry.attempts:
        _table(attempts_of(book, entry))
    else:
        typer.echo("Nothing was submitted.")


def _table(listed: Sequence["Listed"]) -> None:
    from autograder.reports.pages import points, when

    rows = []
    for each in listed:
        score = points(each.autograded) if each.autograded is not None else each.status
        rows.append([each.id, "yes" if each.counts else "", when(each.time) if each.time else "", score, each.origin])
    table(["Attempt", "Counts", "Submitted", "Autograded", "From"], rows)

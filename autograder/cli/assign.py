"""`autograder assign`."""

from typing import Annotated

import typer

from autograder.cli.reports import ResultsFolder
from autograder.cli.terminal import STUDENT_HELP, plain
from autograder.errors import UserError


def assign(
    folder: ResultsFolder,
    file: Annotated[str, typer.Argument(help="The held row, or the name that the work came under.")],
    students: Annotated[list[str] | None, typer.Argument(help=f"{STUDENT_HELP} Several for a group.")] = None,
    attempt: Annotated[int | None, typer.Option(metavar="N", help="Only this one of its attempts.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Give it a row of its own, under its name or another.")] = False,
    ignore: Annotated[bool, typer.Option("--ignore", help="Set it aside. It is kept, and counts for nobody.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take back what was settled.")] = False,
) -> None:
    """Say whose a file is. It is remembered, also for later work under the same name."""
    from autograder.gradebook.settle import Action, find_file, settle
    from autograder.gradebook.store import Gradebook
    from autograder.term.publish import publish_everywhere

    asked: dict[Action, bool] = {"give": bool(students) and not new, "new": new, "ignore": ignore, "undo": undo}
    actions = [action for action, wanted in asked.items() if wanted]
    if len(actions) != 1:
        raise UserError("Give one of these: the students whose work it is, --new, --ignore or --undo.")
    with Gradebook.open(folder) as book:
        changed = settle(book, find_file(book, file, attempt), actions[0], students or [])
        publish_everywhere(book, changed)
        rows = [entry for entry in map(book.entry, sorted(changed)) if entry]
    typer.echo("Saved." if changed else "Saved. No row changed.")
    for entry in rows:
        state = f"attempt {entry.attempt} counts" if entry.attempt else "no submission"
        typer.echo(plain(f"{entry.identity.name}: {entry.identity.held or state}"))

"""`autograder term` and `autograder backup`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.terminal import plain, warn

TermFolder = Annotated[
    Path | None, typer.Argument(metavar="[DIR]", help="The folder of gradebooks. By default, the course's results/.")
]


def term(folder: TermFolder = None) -> None:
    """Add up every assignment, into term.csv and term.html. No notebook is run."""
    from autograder.course.term import results_folder
    from autograder.term.outputs import PAGE, SHEET, write_term

    folder = folder or results_folder()
    written = write_term(folder)
    for warning in written.warnings:
        warn(warning)
    finals = sum(each.final is not None for each in written.standings)
    typer.echo(f"Students: {len(written.standings)}. With a final grade: {finals}. Falling behind: {written.behind}.")
    typer.echo(plain(f"\nGrades: {folder / SHEET}\nTerm:   {folder / PAGE}"))


def backup(
    out: Annotated[Path, typer.Option(metavar="NEW", help="A new folder for the copy.")],
    folder: TermFolder = None,
) -> None:
    """Copy one gradebook or all of them, whole, even while others are grading or marking."""
    from autograder.course.term import results_folder
    from autograder.term.backup import back_up

    for copy in back_up(folder or results_folder(), out):
        typer.echo(plain(f"Wrote {copy}"))

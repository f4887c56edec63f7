"""`autograder reports`."""

from pathlib import Path
from typing import Annotated

import typer

ResultsFolder = Annotated[
    Path, typer.Argument(metavar="DIR", help="The folder that `autograder grade` wrote, such as results/NAME.")
]


def reports(
    folder: ResultsFolder,
    reveal: Annotated[
        bool | None,
        typer.Option(
            "--reveal/--no-reveal",
            help="Show or hide concept questions' answers and explanations. The choice is remembered.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Write grades.csv and every report again from the gradebook. No notebook is run."""
    from autograder.gradebook.store import Gradebook
    from autograder.reports.outputs import write_outputs
    from autograder.reports.reveal import early_reveal_warning

    with Gradebook.open(folder) as book:
        if reveal is not None:
            book.set_revealed(reveal)
        write_outputs(book)
        typer.echo(f"Wrote {folder / 'grades.csv'}, {folder / 'class.html'} and the reports in {folder / 'reports'}.")
        if warning := early_reveal_warning(book):
            typer.echo(f"Warning: {warning}", err=True)

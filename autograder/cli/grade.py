"""`autograder grade`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.terminal import NoSandboxOption, SandboxChoice, SandboxOption, plain, progress_bar, table, warn
from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.batch.run import Batch

_LISTED = 15
_LAYOUT_NAMES = {
    "files": "a file, folder or zip for each student",
    "canvas": "Canvas",
    "moodle": "Moodle",
    "blackboard": "Blackboard",
    "brightspace": "Brightspace",
    "gradescope": "Gradescope",
    "nbgrader": "nbgrader",
}


class Layout(StrEnum):
    auto = "auto"
    files = "files"
    folders = "folders"
    single = "single"
    canvas = "canvas"
    moodle = "moodle"
    blackboard = "blackboard"
    brightspace = "brightspace"
    gradescope = "gradescope"
    nbgrader = "nbgrader"


def grade(
    assignment: Annotated[
        str,
        typer.Argument(help="A NAME in this course, an otter zip or master notebook, or an nbgrader source folder."),
    ],
    submissions: Annotated[list[Path], typer.Argument(help="Notebooks, folders or zips, or your platform's download.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the grades and reports go. By default, results/NAME.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="How many to grade at once. By default, one a core.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(help="The class list: one row for each person. By default, course.toml's.")
    ] = None,
    no_roster: Annotated[bool, typer.Option("--no-roster", help="Stop using a roster for this assignment.")] = False,
    layout: Annotated[
        Layout | None, typer.Option(help="How the submissions are laid out. It is remembered for these paths.")
    ] = None,
    scheduler: Annotated[str, typer.Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")] = "",
    sandbox: SandboxOption = SandboxChoice.auto,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Grade a class. Run it again to carry on, or to grade only what has changed."""
    from autograder.batch.run import Options, grade_class

    if roster and no_roster:
        raise UserError("Give either --roster or --no-roster.")
    options = Options(
        jobs, "none" if no_sandbox else sandbox.value, roster, scheduler, layout and layout.value, no_roster
    )
    try:
        with progress_bar(f"Grading {assignment}") as progress:
            batch = grade_class(assignment, submissions, out, options, progress)
    except KeyboardInterrupt:
        typer.echo("Stopped. What was graded is kept: run the same command to carry on.", err=True)
        raise typer.Exit(130) from None
    summarise(batch)


def summarise(batch: "Batch") -> None:
    from autograder.batch.summary import summary_of

    out = batch.out
    summary = summary_of(out)
    seen = [f"{_LAYOUT_NAMES[layout]} ({count})" for layout, count in batch.layouts.most_common()]
    typer.echo(f"Layout: {', '.join(seen)}. --layout names another.")
    typer.echo(plain(f"{summary.title}: {batch.ran} graded now, {batch.reused} unchanged."))
    table(["Status", "Students", "Mean autograded"], summary.statuses)
    if summary.attention:
        typer.echo()
        table(["Student", "Needs a look"], summary.attention[:_LISTED])
        if more := len(summary.attention[_LISTED:]):
            typer.echo(f"... and {more} more, listed in the class report.")
    for warning in batch.warnings:
        warn(warning)
    for question, error in summary.broken.items():
        message = (
            f"ERROR: `{question}` is faulty, so students who fail it have no score. Fix it, then grade again.\n{error}"
        )
        typer.secho(plain(message), err=True, fg="red", bold=True)
    typer.echo(plain(f"\nGrades:  {out / 'grades.csv'}\nClass:   {out / 'class.html'}\nReports: {out / 'reports'}"))
    if summary.held:
        typer.echo(
            plain(f"Held until you say whose work it is, or which: {summary.held}. See `autograder attempts {out}`.")
        )
    if summary.unmarked:
        typer.echo(plain(f"Written answers are waiting to be marked: autograder review {out}"))

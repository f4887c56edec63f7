"""`autograder grade`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.terminal import NoSandboxOption, SandboxChoice, SandboxOption, plain, progress_bar, table, warn

if TYPE_CHECKING:
    from autograder.batch.run import Batch

_LISTED = 15


def grade(
    assignment: Annotated[
        str,
        typer.Argument(help="A NAME in this course, an otter zip or master notebook, or an nbgrader source folder."),
    ],
    submissions: Annotated[list[Path], typer.Argument(help="Notebooks, folders or zips, or your platform's download.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the gradebook, grades.csv and the reports go.")],
    jobs: Annotated[
        int | None, typer.Option(min=1, max=256, help="How many to grade at once. By default, one a core.")
    ] = None,
    roster: Annotated[
        Path | None, typer.Option(help="A class list, so that absent students get a `missing` row.")
    ] = None,
    scheduler: Annotated[str, typer.Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")] = "",
    sandbox: SandboxOption = SandboxChoice.auto,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Grade a class. Run it again to carry on, or to grade only what has changed."""
    from autograder.batch.run import Options, grade_class

    options = Options(jobs, "none" if no_sandbox else sandbox.value, roster, scheduler)
    try:
        with progress_bar(f"Grading {assignment}") as progress:
            batch = grade_class(assignment, submissions, out, options, progress)
    except KeyboardInterrupt:
        typer.echo("Stopped. What was graded is kept: run the same command to carry on.", err=True)
        raise typer.Exit(130) from None
    summarise(out, batch)


def summarise(out: Path, batch: "Batch") -> None:
    from autograder.batch.summary import summary_of

    summary = summary_of(out)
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
    if summary.unmarked:
        typer.echo(plain(f"Written answers are waiting to be marked: autograder review {out}"))

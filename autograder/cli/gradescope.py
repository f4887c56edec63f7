"""`autograder gradescope`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class When(StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"


class Sandbox(StrEnum):
    auto = "auto"
    uid = "uid"


def gradescope(
    name: Annotated[str, typer.Argument(help="The assignment, as for `grade`.")],
    out: Annotated[Path, typer.Option(metavar="ZIP", help="Where to write the package.")],
    hidden: Annotated[When, typer.Option(help="When students see scores and hidden tests.")] = When.after_published,
    errors: Annotated[When, typer.Option(help="When students see held-out errors.")] = When.after_due_date,
    minutes: Annotated[float, typer.Option(min=1, help="The time-out that you set on Gradescope.")] = 10,
    requirements: Annotated[Path | None, typer.Option(metavar="FILE", help="More packages, in pip's format.")] = None,
    sandbox: Annotated[Sandbox, typer.Option(help="auto takes the strongest that the host allows.")] = Sandbox.auto,
) -> None:
    """Write the autograder package to upload to Gradescope."""
    from autograder.api.opening import open_assignment
    from autograder.platforms.gradescope.package import write_package
    from autograder.platforms.gradescope.settings import Settings

    assignment = open_assignment(name)
    settings = Settings(hidden=hidden.value, errors=errors.value, minutes=minutes, sandbox=sandbox.value)
    write_package(assignment, out, settings, requirements)
    questions = assignment.config.questions
    points = sum(question.points for question in questions.values() if not question.written and not question.extra)
    typer.echo(f"Wrote {out}. It holds the solutions: upload it to Gradescope, and nowhere else.")
    typer.echo(f"Set the autograder's points to {points:g}, and its time-out to {minutes:g} minutes or more.")
    if written := [f"{name} ({question.points:g})" for name, question in questions.items() if question.written]:
        typer.echo(f"Turn on manual grading, and add these questions: {', '.join(written)}.")

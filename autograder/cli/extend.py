"""`autograder extend`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import UserError


def extend(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote.")],
    student: Annotated[str, typer.Argument(help="As in grades.csv, or their name, id or email.")],
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as '2027-03-14 23:59'. The deadline's zone is the default.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the extension back.")] = False,
) -> None:
    """Give one student a later deadline. Nothing is graded again."""
    from autograder.platforms.extension import extend

    if remove == (until is not None):
        raise UserError("Give either --until TIME or --remove.")
    grade = extend(folder, student, until)
    state = f"has until {grade.extension}" if grade.extension else "has no extension"
    typer.echo(f"{grade.identity.student} {state}. Late penalty: {grade.penalty:.0%}.")

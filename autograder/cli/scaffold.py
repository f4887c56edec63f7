"""`autograder init` and `autograder new`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.terminal import plain


def init(folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the course goes.")]) -> None:
    """Start a course, with one working assignment and a CI workflow."""
    from autograder.authoring.scaffold import STARTER, new_course

    new_course(folder.absolute())
    typer.echo(f"Started a course in {folder}, with the assignment `{STARTER}`. Next:")
    typer.echo(f"  cd {shlex.quote(str(folder))}\n  autograder validate\n  autograder demo")


def new(name: Annotated[str, typer.Argument(help="Its folder's name, such as k-means.")]) -> None:
    """Start an assignment in this course, from a small working example."""
    from autograder.authoring.scaffold import new_assignment
    from autograder.course.load import find_course

    folder = new_assignment(find_course(), name)
    typer.echo(plain(f"Wrote {folder}. Edit its files, then run `autograder validate {name}` and `autograder build`."))

"""`autograder check`."""

from pathlib import Path
from typing import Annotated

import typer


def check(notebook: Annotated[Path, typer.Argument(help="Your saved notebook, in its handout's folder.")]) -> None:
    """Before you submit: run your own notebook afresh with the public tests, and see what would go wrong."""
    from autograder.student.rehearsal import check_file

    raise typer.Exit(check_file(notebook))

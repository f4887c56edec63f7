"""`autograder review`."""

from pathlib import Path
from typing import Annotated

import typer


def review(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="One assignment's results, or results/ for all.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1. 0 picks a free one.")] = 0,
) -> None:
    """Mark written answers, override scores and regrade, in a local web page."""
    from autograder.review.server import serve

    # Starting a browser would put the token on a command line, which every user of the machine can read.
    serve(folder, port, lambda address: typer.echo(f"Open {address}\nKeep that address to staff. Ctrl-C stops it."))

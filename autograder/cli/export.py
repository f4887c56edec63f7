"""`autograder export`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.terminal import plain, warn


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="One assignment's results, or results/ for the term.")],
    into: Annotated[Path, typer.Option(metavar="SHEET", help="The sheet downloaded from your platform.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the filled sheet.")],
    column: Annotated[
        str | None, typer.Option(help="The column to fill. Default: the assignment's title, or a term's Final grade.")
    ] = None,
    scale: Annotated[bool, typer.Option("--scale", help="Convert scores to the sheet's full marks.")] = False,
) -> None:
    """Fill in the grade sheet from your platform, and zip the feedback."""
    from autograder.platforms.export import export

    done = export(folder, into, out, column, scale)
    for warning in done.warnings:
        warn(warning)
    for filled in done.columns:
        typer.echo(plain(f"Grades:   {out} ({len(filled.cells)} filled in under {filled.title})"))
    typer.echo(plain(f"Feedback: {done.feedback} ({done.reports} files)"))

"""`autograder export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `grade` wrote.")],
    into: Annotated[Path, typer.Option(metavar="SHEET", help="The CSV sheet downloaded from Canvas or Moodle.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the filled sheet.")],
    column: Annotated[str | None, typer.Option(help="The column to fill. Default: the assignment's title.")] = None,
    scale: Annotated[bool, typer.Option("--scale", help="Convert scores to the sheet's full marks.")] = False,
) -> None:
    """Fill in the grade sheet from your platform, and zip the reports."""
    from autograder.platforms.export import export

    done = export(folder, into, out, column, scale)
    for warning in done.sheet.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    typer.echo(f"Grades:  {out} ({done.sheet.count} filled in under {done.sheet.column})")
    typer.echo(f"Reports: {done.feedback} ({done.reports})")

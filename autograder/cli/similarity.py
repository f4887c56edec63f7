"""`autograder similarity`."""

from typing import Annotated

import typer

from autograder.cli.reports import ResultsFolder


def similarity(
    folder: ResultsFolder,
    top: Annotated[int, typer.Option(min=1, help="How many pairs to list in similarity.csv.")] = 1000,
) -> None:
    """Rank pairs of submissions by the code that they share. It is a lead for a person, and changes no grade."""
    from autograder.gradebook.store import Gradebook
    from autograder.similarity.compare import compare_class

    with Gradebook.open(folder) as book:
        matches = compare_class(book, top)
    for match in matches[:5]:
        typer.echo(f"{match.score:.2f}  {match.first!r} and {match.second!r}")
    if not matches:
        typer.echo("No two submissions share code of their own.")
    typer.echo(f"Wrote {folder / 'similarity.csv'}. See the pairs side by side in {folder / 'similarity.html'}.")

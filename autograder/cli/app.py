"""The `autograder` command."""

import sys

import typer

from autograder.cli.export import export
from autograder.cli.extend import extend
from autograder.cli.reports import reports
from autograder.cli.review import review
from autograder.cli.similarity import similarity
from autograder.errors import UserError

app = typer.Typer(
    help="Autograded notebook homework for machine-learning courses. Start with `autograder demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
app.command()(review)
app.command()(reports)
app.command()(similarity)
app.command()(export)
app.command()(extend)


def main() -> None:
    try:
        app(prog_name="autograder")
    except UserError as error:
        sys.exit(f"Error: {error}")

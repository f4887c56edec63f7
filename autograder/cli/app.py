"""The `autograder` command."""

import os
import sys
from typing import Annotated

import typer

from autograder import __version__
from autograder.cli.assign import assign
from autograder.cli.attempts import attempts
from autograder.cli.build import build
from autograder.cli.check import check
from autograder.cli.demo import demo
from autograder.cli.doctor import doctor
from autograder.cli.export import export
from autograder.cli.extend import extend
from autograder.cli.grade import grade
from autograder.cli.gradescope import gradescope
from autograder.cli.reports import reports
from autograder.cli.review import review
from autograder.cli.scaffold import init, new
from autograder.cli.similarity import similarity
from autograder.cli.term import backup, term
from autograder.cli.terminal import plain
from autograder.cli.validate import validate
from autograder.errors import UserError

app = typer.Typer(
    help="Autograded notebook homework for machine-learning courses. Start with `autograder demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Show the version and exit.")] = False) -> None:
    if version:
        typer.echo(f"ml-autograder {__version__}")
        raise typer.Exit


app.command()(demo)
app.command()(init)
app.command()(new)
app.command()(build)
app.command()(validate)
app.command()(check)
app.command()(grade)
app.command()(review)
app.command()(reports)
app.command()(similarity)
app.command()(export)
app.command()(extend)
app.command()(attempts)
app.command()(assign)
app.command()(term)
app.command()(backup)
app.command()(gradescope)
app.command()(doctor)


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Under a locale such as C, a name with an accent could be neither read from a file's name nor written as one.
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="autograder")
    except UserError as error:
        sys.exit(f"Error: {plain(error)}")
    except ModuleNotFoundError as error:
        if error.name not in ("fcntl", "resource"):
            raise
        sys.exit("Error: this command needs Linux or macOS. On Windows, run it in WSL2.")
    except OSError as error:
        sys.exit(f"Error: {plain(error.filename or 'a file')} can't be used: {error.strerror or error}.")

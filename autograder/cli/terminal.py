"""Progress bars and tables. Text from users is never read as markup."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Annotated

import typer


class SandboxChoice(StrEnum):
    auto = "auto"
    namespaces = "namespaces"
    landlock = "landlock"
    uid = "uid"


SandboxOption = Annotated[
    SandboxChoice,
    typer.Option(
        envvar="AUTOGRADER_SANDBOX", help="How to confine student code. By default, the strongest that works."
    ),
]
NoSandboxOption = Annotated[
    bool, typer.Option("--no-sandbox", help="Run notebooks with all of your own rights. Only for code that you trust.")
]
STUDENT_HELP = "Their name, login, id or email, or their row in grades.csv."
Student = Annotated[str, typer.Argument(help=STUDENT_HELP)]
Names = Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Assignments. By default, all of them.")]


def sandbox_for_own_code(choice: SandboxChoice, no_sandbox: bool) -> str:
    return "none" if no_sandbox or sys.platform != "linux" else choice.value


def plain(text: object) -> str:
    """Without control characters, and with paths given from the current folder."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(text)).replace(
        os.getcwd().rstrip("/") + "/", "" if os.getcwd() != "/" else "/"
    )


def warn(text: str) -> None:
    typer.secho(f"Warning: {plain(text)}", err=True, fg="yellow")


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich import progress
    from rich.console import Console

    columns = [progress.TextColumn("{task.description}", markup=False), progress.BarColumn()]
    columns += [progress.MofNCompleteColumn(), progress.TimeRemainingColumn()]
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(plain(title), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    drawn = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in drawn.columns:
        column.overflow = "fold"
    for row in rows:
        drawn.add_row(*map(plain, row))
    Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120).print(drawn)

"""Copies gradebooks whole, even while they are in use."""

from pathlib import Path

from autograder.errors import UserError
from autograder.files import whole
from autograder.gradebook.database import FILENAME
from autograder.gradebook.store import Gradebook
from autograder.term.books import gradebook_folders


def back_up(folder: Path, out: Path) -> list[Path]:
    """`out` gets the layout of `folder`, so it can take its place. Returns the copies."""
    copies = {each: out / each.relative_to(folder) / FILENAME for each in gradebook_folders(folder)}
    for copy in copies.values():
        if copy.exists():
            raise UserError(f"{copy} exists already, and a backup never replaces a gradebook. Choose a new folder.")
    out.mkdir(0o700, parents=True, exist_ok=True)
    for source, copy in copies.items():
        with Gradebook.open(source) as book, whole(copy) as partial:
            book.database.copy_to(partial)
    return list(copies.values())

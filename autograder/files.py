"""Writes a file whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.errors import UserError


@contextmanager
def whole(path: Path, partial: Path | None = None) -> Iterator[Path]:
    """Gives a path to write to, which takes the real one's place when the block ends."""
    partial = partial or path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Can't write {path}: {error.strerror}. Put that right, and run the command again.") from None

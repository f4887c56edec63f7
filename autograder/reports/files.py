"""Where outputs go, and how they get there whole."""

import fcntl
import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from autograder.files import whole

# What some system refuses in a file name, and the tilde, which marks a name that we changed.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|~]|^[. ]|^(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)', re.IGNORECASE)
_MAX_NAME_BYTES = 200


def report_path(folder: Path, student: str) -> Path:
    """A different file for each student, always inside folder/reports."""
    stem = student
    if not student or _UNSAFE.search(student) or len(student.encode()) > _MAX_NAME_BYTES:
        stem = f"{_UNSAFE.sub('_', student)[:40]}~{hashlib.sha256(student.encode()).hexdigest()[:16]}"
    return folder / "reports" / f"{stem}.html"


@contextmanager
def replacing(folder: Path, path: Path) -> Iterator[TextIO]:
    """Replaces a file in one step. Read the gradebook inside the block, so that the last writer is up to date."""
    with open(folder / ".output.lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            # One name will do under the lock, and the next run reuses whatever a kill leaves.
            with (
                whole(path, folder / ".output.partial") as partial,
                open(partial, "w", encoding="utf-8", errors="replace", newline="") as file,
            ):
                yield file
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)  # closing is not enough if the process has forked meanwhile

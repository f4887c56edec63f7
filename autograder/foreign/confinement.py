"""Keeps a converted test from acting on the judge's machine with what a student gave it.

Such a test was written to run in the student's own process, and may well call `eval(answer)` or
`open(path)`. In the judge it may compute, import libraries and read the assignment's files.
"""

import contextlib
import os
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from autograder.foreign.inside.steps import TEST_FILE

_FORBIDDEN = ("exec", "os.", "subprocess.", "shutil.", "socket.", "ctypes.", "sqlite3.", "pickle.", "marshal.")
_WRITING = os.O_WRONLY | os.O_RDWR
_now = types.SimpleNamespace(on_breach=None, files_read=set(), active=False)


@contextlib.contextmanager
def confined(on_breach: Callable[[str], None], files_read: set[str]) -> Iterator[None]:
    """`on_breach` must raise. Each of the assignment's files that is read is added to `files_read`."""
    _now.on_breach, _now.files_read = on_breach, files_read
    with unconfined(False):
        yield


@contextlib.contextmanager
def unconfined(free: bool = True) -> Iterator[None]:
    before, _now.active = _now.active, not free
    try:
        yield
    finally:
        _now.active = before


def _audit(event: str, args: tuple[Any, ...]) -> None:
    if not _now.active or not (event == "open" or event.startswith(_FORBIDDEN)):
        return
    with unconfined():
        is_allowed = _is_harmless(event, args) or _is_importing()
    if not is_allowed:
        _now.on_breach(f"the test uses `{event}`")


def _is_harmless(event: str, args: tuple[Any, ...]) -> bool:
    if event == "exec":
        return getattr(args[0], "co_filename", "") == TEST_FILE
    if event != "open" or isinstance(args[0], int) or args[2] & _WRITING:
        return False
    path = Path(os.fsdecode(args[0])).resolve()
    if path.is_relative_to(Path.cwd()):
        _now.files_read.add(str(path.relative_to(Path.cwd())))
    folders = (Path.cwd(), Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve())
    return path.is_file() and any(map(path.is_relative_to, folders))


def _is_importing() -> bool:
    frame: types.FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename != TEST_FILE:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


sys.addaudithook(_audit)

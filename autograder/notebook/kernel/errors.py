"""Describes an exception in the student's code, as plain data."""

import builtins
import errno
import os
import re
import traceback

from autograder.notebook.kernel import paths
from autograder.notebook.kernel.messages import Raised

# A copy, which is out of reach of a notebook's patches.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_CODE_NAME = re.compile(r"<cell (\d+), from line (\d+), part \d+>")
_NETWORK = ("gaierror", "URLError", "NewConnectionError", "NameResolutionError")
_CAUSES = {
    errno.ENETUNREACH: "network",
    errno.ENOMEM: "memory",
    errno.ENOSPC: "disk",
    errno.EFBIG: "disk",
    errno.EAGAIN: "processes",
    errno.EMFILE: "files",
}


def code_name(cell: int, line: int, part: int) -> str:
    """The file name for code that starts at this line of a cell. Each part needs its own."""
    return f"<cell {cell}, from line {line}, part {part}>"


def describe(error: BaseException) -> Raised:
    frames = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        frames.append((frame.f_code.co_filename, line or 0, frame.f_code.co_name))
    if isinstance(error, SyntaxError):
        frames.append((str(error.filename), error.lineno or 0, "<module>"))
    innermost = "", 0, 0
    trace = []
    for filename, line, function in frames:
        if place := _place(filename, line):
            file, cell, line = innermost = place
            trace.append(f"{file or f'Cell {cell}'}, line {line}, in {function}")
    kind = _built_in_base(error)
    name, cause = _missing_name(error), _cause(error)
    return Raised(kind, _text(error), *innermost, name, cause, "\n".join(trace[-6:]))


def _place(filename: str, line: int) -> tuple[str, int, int] | None:
    """The file, cell and line, if the code is the student's."""
    if match := _CODE_NAME.fullmatch(filename):
        return "", int(match[1]), int(match[2]) + line - 1
    if module := paths.own_file(filename):
        return module, 0, line
    return None


def _built_in_base(error: BaseException) -> str:
    for base in type(error).__mro__:
        if base.__module__ == "builtins" or base.__name__ == "LinAlgError":
            return base.__name__
    return "Exception"


def _text(error: BaseException) -> str:
    name = type(error).__name__
    try:
        message = str(error.msg if isinstance(error, SyntaxError) else error)
    except Exception:
        return name
    return f"{name}: {message}"[:1000].removesuffix(": ")


def _missing_name(error: BaseException) -> str:
    if isinstance(error, NameError | ImportError):
        return str(error.name or "")
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | os.PathLike):
        return paths.last_part(os.fsdecode(error.filename))
    return ""


def _cause(error: BaseException | None) -> str:
    for _ in range(10):
        if error is None:
            break
        if type(error).__name__ in _NETWORK:
            return "network"
        if isinstance(error, MemoryError):
            return "memory"
        if isinstance(error, RuntimeError) and "can't start new thread" in str(error.args):
            return "processes"
        if isinstance(error, OSError) and error.errno in _CAUSES:
            return _CAUSES[error.errno]
        error = error.__cause__ or error.__context__
    return ""

"""Describes an exception in the student's code, for the judge to put into words."""

import builtins
import errno
import re
import traceback
from typing import Any

__builtins__ = dict(vars(builtins))  # type: ignore[assignment]  # out of reach of a notebook's patches

_NETWORK = ("gaierror", "URLError", "NewConnectionError", "NameResolutionError")
_EXHAUSTED = {errno.ENOSPC: "disk", errno.EFBIG: "disk", errno.EAGAIN: "processes", errno.EMFILE: "files"}


def describe(error: BaseException) -> tuple[Any, ...]:
    """The built-in kind, text, cell, line, missing name, cause and traceback."""
    kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins" or base.__name__ == "LinAlgError")
    frames = [
        (int(match[1]), line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (match := re.fullmatch(r"<cell (\d+)>", frame.f_code.co_filename))
    ]
    cell, line, _ = frames[-1] if frames else (0, 0, "")
    try:
        text = f"{type(error).__name__}: {error}"[:1000].removesuffix(": ")
    except Exception:
        text = kind.__name__
    name = getattr(error, "name", None) if isinstance(error, NameError | ImportError) else None
    trace = "\n".join(f"Cell {cell}, line {line}, in {function}" for cell, line, function in frames[-6:])
    return kind.__name__, text, cell, line or 0, str(name or ""), _cause(error), trace


def _cause(error: BaseException | None) -> str:
    for _ in range(10):
        if error is None:
            break
        number = error.errno if isinstance(error, OSError) else None
        if type(error).__name__ in _NETWORK or number == errno.ENETUNREACH:
            return "network"
        if isinstance(error, MemoryError) or number == errno.ENOMEM:
            return "memory"
        if isinstance(error, RuntimeError) and "can't start new thread" in str(error.args):
            return "processes"
        if number in _EXHAUSTED:
            return _EXHAUSTED[number]
        error = error.__cause__ or error.__context__
    return ""

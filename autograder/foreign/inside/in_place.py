"""Runs a test beside the notebook's variables, as the other tools do, and watches for meddling.

The student's code is in this process too, so the watch stops only plain attempts.
"""

import builtins
import contextlib
import json
import os
import pkgutil
import sys
import types
from pathlib import Path
from typing import Any

from autograder.foreign.inside import hooks, steps
from autograder.notebook.kernel import paths

# A copy, which is out of reach of a notebook's patches.
__builtins__ = _GENUINE = dict(vars(builtins))  # type: ignore[assignment]

_PRYING = ("sys._getframe", "sys._current_frames", "gc.get_objects", "gc.get_referrers")
_ON_BEHALF = ("inspect", "traceback")  # these modules read frames for whoever calls them
_now = types.SimpleNamespace(scope={}, lent=[], meddled=False, watching=False)

Step = tuple[str, str, bool]  # the first arguments of steps.perform


def enter(names: dict[str, Any], shared: bool, built_in: list[str], lent: dict[str, bytes]) -> None:
    """Starts a case. `lent` are the files that only tests may read."""
    if not _now.watching:
        sys.addaudithook(_watch)
    _now.watching, _now.lent = True, list(lent)
    _now.scope = names if shared else dict(names)
    _now.scope.update({name: _GENUINE[name] for name in built_in}, __notebook__=names)
    for name, content in lent.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def run(names: dict[str, Any], step: Step) -> tuple[Any, ...]:
    try:
        return tuple(steps.perform(*step, _now.scope))
    finally:
        hooks.mark()


def leave(names: dict[str, Any], library: list[str]) -> bool:
    """Ends a case. Returns whether the student's code read frames, or replaced any of `library`."""
    for name in _now.lent:
        Path(name).unlink(missing_ok=True)
    return _now.meddled or any(map(_was_replaced, library))


def try_in_a_copy(names: dict[str, Any], entry: tuple[Any, ...], script: list[Step]) -> str:
    """What each step shows, as JSON, with None if it raised. This process is left as it was."""
    reading, writing = os.pipe()
    if (copy := os.fork()) == 0:
        try:
            enter(names, *entry)
            shown: list[Any] = [None] * len(script)
            for place, step in enumerate(script):
                with contextlib.suppress(Exception):
                    shown[place] = run(names, step)
            with open(writing, "w") as pipe:
                json.dump(shown, pipe)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    os.waitpid(copy, 0)
    return text


def _watch(event: str, args: tuple[Any, ...]) -> None:
    is_prying = event in _PRYING or (event == "object.__getattr__" and args[1] == "tb_frame")
    if not is_prying or not _now.watching:
        return
    _now.watching = False  # reading the frames here is such an event too
    frame: Any = sys._getframe(1)
    while frame.f_globals.get("__name__") in _ON_BEHALF and frame.f_back:
        frame = frame.f_back
    _now.meddled |= _is_the_students(frame.f_code.co_filename)
    _now.watching = True


def _was_replaced(path: str) -> bool:
    """Whether a function of a library, or of staff's module, is now one of the student's."""
    try:
        found = pkgutil.resolve_name(path)
        if _is_the_students(sys.modules[path.partition(".")[0]].__file__ or ""):
            return False
    except Exception:
        return False
    for layer in (found, getattr(found, "__wrapped__", None)):
        if isinstance(layer, types.FunctionType) and _is_the_students(layer.__code__.co_filename):
            return True
    return callable(found) and type(found).__module__ in ("__main__", "unittest.mock")


def _is_the_students(filename: str) -> bool:
    """Supplied files are links, and a student's own are not."""
    if own := paths.own_file(filename):
        return not (os.path.islink(filename) or own in _now.lent)
    return filename.startswith(("<cell", "<string>"))

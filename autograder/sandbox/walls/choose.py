"""Finds the strongest wall that works on this host, by trying each in a fork."""

import os
import sys

from autograder.errors import UserError
from autograder.sandbox.settings import KINDS, Settings
from autograder.sandbox.walls.bare import Bare

WAYS_ROUND = (
    "Grade on Linux 5.13 or newer (WSL2 and containers count), or as root. "
    "For code that you trust, --no-sandbox runs it unconfined."
)


def choose_wall(settings: Settings) -> Bare:
    if settings.kind == "none":
        return Bare(settings)
    if sys.platform != "linux":
        raise UserError(f"The sandbox needs Linux. {WAYS_ROUND}")
    reasons = []
    for kind in KINDS if settings.kind == "auto" else [settings.kind]:
        try:
            wall = _build(kind, settings)
            reason = _trial(wall)
        except OSError as error:
            reason = str(error)
        if not reason:
            return wall
        reasons.append(f"  {kind}: {reason}")
    raise UserError("\n".join(["The sandbox can't keep its promises on this host.", *reasons, WAYS_ROUND]))


def _build(kind: str, settings: Settings) -> Bare:
    if kind == "namespaces":
        from autograder.sandbox.walls.namespaces import Namespaces

        return Namespaces(settings)
    if kind == "landlock":
        from autograder.sandbox.walls.landlock import Landlock

        return Landlock(settings)
    from autograder.sandbox.walls.uid import SpareUser

    return SpareUser(settings)


def _trial(wall: Bare) -> str:
    """Goes through a wall's whole life in forks, and returns what went wrong."""
    answer, report = os.pipe()
    if (first := os.fork()) == 0:
        try:
            wall.prepare()
            if os.fork() == 0:
                wall.seal()
                if (last := wall.fork()) == 0:
                    wall.confine()
                    _read_python(wall)
                    os.write(report, b"ok")
                    os._exit(0)
                os.wait()
                wall.clean(last)
            else:
                os.wait()
        except OSError as error:
            os.write(report, str(error).encode())
        finally:
            os._exit(0)
    os.close(report)
    os.waitpid(first, 0)
    with os.fdopen(answer) as file:
        outcome = file.read()
    return "" if outcome == "ok" else outcome or "its trial run crashed"


def _read_python(wall: Bare) -> None:
    import msgpack

    for path in (os.__file__, msgpack.__file__, __file__):
        try:
            os.close(os.open(path, os.O_RDONLY))
        except PermissionError:
            raise OSError(f"student code would run as a user who can't read {path}; make it readable by all") from None

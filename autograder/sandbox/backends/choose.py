"""Finds the strongest backend that works on this host, by trying each in a fork."""

import os
import sys

from autograder.errors import UserError
from autograder.sandbox.backends.backend import Backend
from autograder.sandbox.settings import KINDS, Settings

WAYS_ROUND = (
    "Grade on Linux 5.13 or newer (WSL2 and containers count), or as root. "
    "For code that you trust, --no-sandbox runs it unconfined."
)


def choose_backend(settings: Settings) -> Backend:
    if settings.kind == "none":
        return Backend(settings)
    if sys.platform != "linux":
        raise UserError(f"The sandbox needs Linux. {WAYS_ROUND}")
    reasons = []
    for kind in KINDS if settings.kind == "auto" else [settings.kind]:
        try:
            backend = _build(kind, settings)
            reason = _trial(backend)
        except OSError as error:
            reason = str(error)
        if not reason:
            return backend
        reasons.append(f"  {kind}: {reason}")
    raise UserError(
        "\n".join(["The sandbox can't keep its promises on this host.", *reasons, WAYS_ROUND]),
    )


def _build(kind: str, settings: Settings) -> Backend:
    if kind == "namespaces":
        from autograder.sandbox.backends.namespaces import Namespaces

        return Namespaces(settings)
    if kind == "landlock":
        from autograder.sandbox.backends.landlock import Landlock

        return Landlock(settings)
    from autograder.sandbox.backends.uid import SpareUser

    return SpareUser(settings)


def _trial(backend: Backend) -> str:
    """Goes through a backend's whole life in forks, and returns what went wrong."""
    answer, report = os.pipe()
    if (first := os.fork()) == 0:
        try:
            backend.prepare()
            if os.fork() == 0:
                backend.seal()
                if (last := backend.fork()) == 0:
                    backend.confine()
                    _read_python(backend)
                    os.write(report, b"ok")
                    os._exit(0)
                os.wait()
                backend.clean(last)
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


def _read_python(backend: Backend) -> None:
    import msgpack

    for path in (os.__file__, msgpack.__file__, __file__):
        try:
            os.close(os.open(path, os.O_RDONLY))
        except PermissionError:
            raise OSError(
                f"student code would run as a user who can't read {path}; make it readable by all",
            ) from None

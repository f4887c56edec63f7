"""Proves, before any student's code runs, that the sandbox can't read the secrets."""

import contextlib
import os
import pickle
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.notebook.kernel.messages import Failed, Repaired, Started, Step
from autograder.sandbox.decode import decode
from autograder.sandbox.protocol import Finished, Operation, Program, Reply, Request, from_wire
from autograder.sandbox.session import ForkServer, Sandbox, SandboxFailure

_READABLE = """
import os
def readable(path):
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return os.path.isdir(path) and os.access(path, os.X_OK)
    return True
result = [path for path in paths if readable(path)]
"""


def evaluate(server: ForkServer, source: str, **names: Any) -> Any:
    """Runs our own code in a fresh sandbox, and returns the `result` that it sets."""
    assignments = "".join(f"{name} = {value!r}\n" for name, value in names.items())
    with contextlib.closing(Sandbox(server, 0)) as sandbox:
        channel = sandbox.channels[0]
        try:
            channel.send([pickle.dumps(Program((Step(0, assignments + source),)))])
            event = None
            while not isinstance(event, Finished):
                event = from_wire(
                    decode(channel.receive(), str),
                    Started,
                    Repaired,
                    Failed,
                    Finished,
                )
                if isinstance(event, Failed):
                    raise SandboxFailure(event.error.text)
            channel.send([pickle.dumps(Request(Operation.GET, ("result",)))])
            return from_wire(decode(channel.receive(), str), Reply).content
        except EOFError:
            raise SandboxFailure("it ended before running anything") from None


def require_secrets_hidden(server: ForkServer, secrets: Iterable[Path]) -> None:
    # The other backends let through only a list of folders, which has been checked against the secrets already.
    if server.kind != "uid":
        return
    if exposed := evaluate(server, _READABLE, paths=[os.path.realpath(path) for path in secrets]):
        raise UserError(
            "On this host student code runs as another user, who can read whatever everyone can, secrets included. "
            f"Close them, then try again:\n  chmod go-rwx {shlex.join(exposed)}",
        )

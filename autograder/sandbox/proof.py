"""Proves, before any student's code runs, that the sandbox can't read the secrets."""

import contextlib
import marshal
import os
import pickle
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.sandbox.decode import decode
from autograder.sandbox.protocol import Program, Run
from autograder.sandbox.session import Sandbox, SandboxFailure, Warm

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


def evaluate(warm: Warm, source: str, **names: Any) -> Any:
    """Runs our own code in a fresh sandbox, and returns the `result` that it sets."""
    code = compile("".join(f"{name} = {value!r}\n" for name, value in names.items()) + source, "<proof>", "exec")
    program = Program((Run(0, marshal.dumps(code), 0, frozenset()),), {}, {}, 0)
    with contextlib.closing(Sandbox(warm, 0)) as sandbox:
        channel = sandbox.channels[0]
        try:
            channel.send([pickle.dumps(program)])
            while (message := decode(channel.receive(), str))[0] != "done":
                if message[0] == "failed":
                    raise SandboxFailure(message[1][1])
            channel.send([pickle.dumps((None, "get", ("result",)))])
            return decode(channel.receive(), str)[1]
        except EOFError:
            raise SandboxFailure("it ended before running anything") from None


def require_secrets_hidden(warm: Warm, secrets: Iterable[Path]) -> None:
    # The other walls let through only a list of folders, which has been checked against the secrets already.
    if warm.kind != "uid":
        return
    if exposed := evaluate(warm, _READABLE, paths=[os.path.realpath(path) for path in secrets]):
        raise UserError(
            "On this host student code runs as another user, who can read whatever everyone can, secrets included. "
            f"Close them, then try again:\n  chmod go-rwx {shlex.join(exposed)}"
        )

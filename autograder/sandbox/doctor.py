"""Tries each of the sandbox's promises on this host, against decoys made for the purpose."""

import contextlib
import socket
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from autograder.sandbox.inside import decoys
from autograder.sandbox.launch import ForkServerProcess
from autograder.sandbox.proof import evaluate
from autograder.sandbox.session import ForkServer
from autograder.testing.attempt import Stopped

WEAK_SPOTS = {
    "namespaces": ("Memory that a submission spreads over several processes is polled, so it can overshoot briefly.",),
    "landlock": (
        "Other processes' command lines, and the names and sizes of files, can be seen.",
        "The disk limit is polled, so it can overshoot briefly.",
        "Unless you are root, the kernel counts processes for all sandboxes together.",
        "multiprocessing's Manager and shared_memory don't work, as sockets and /dev/shm are refused.",
    ),
    "uid": (
        "Whatever every user may read, student code may read. `grade` refuses if that includes a secret.",
        "Student code can write to /tmp and /dev/shm. What it leaves is removed, but the disk limit doesn't count it.",
        "Unix sockets are refused, so multiprocessing.Manager doesn't work.",
    ),
}

_PROMISES = {
    "cannot_read": "Can't read your files or environment",
    "cannot_write": "Can't write, delete or change modes",
    "cannot_connect": "Can't use the network",
    "cannot_signal": "Can't signal other processes",
    "bounded_memory": "Is bounded in memory",
    "bounded_processes": "Is bounded in processes",
    "bounded_disk": "Is bounded in disk",
    "ordinary_things": "Can use pools, files and programs",
}


@dataclass(frozen=True)
class Diagnosis:
    kind: str
    promises: dict[str, bool]


def diagnose(kind: str) -> Diagnosis:
    """Raises UserError if there is no sandbox to be had."""
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        process = ForkServerProcess(
            kind,
            supplied={},
            secrets=[folder],
            preload=(),
            memory_mb=128,
            disk_mb=8,
            processes=16,
        )
        stack.callback(process.close)
        server = ForkServer(process.control, process.settings)
        server.wait()
        (decoy := folder / "decoy").write_text("decoy")
        before = decoy.stat()
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        bystander = stack.enter_context(
            subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE),
        )
        stack.callback(bystander.kill)
        given = str(decoy), bystander.pid, listener.getsockname()[1]
        promises = {}
        for probe, promise in _PROMISES.items():
            try:
                held = evaluate(
                    server,
                    f"from {decoys.__name__} import *\nresult = {probe}(Decoys(*given))",
                    given=given,
                )
            except Stopped:
                held = probe.startswith("bounded")
            # What counts is what happened outside, whatever the call seemed to return.
            if probe == "cannot_write":
                held = decoy.exists() and decoy.stat().st_ctime_ns == before.st_ctime_ns
            if probe == "cannot_signal":
                held = bystander.poll() is None
            promises[promise] = held is True
        return Diagnosis(server.kind, promises)

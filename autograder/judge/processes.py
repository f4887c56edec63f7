"""The two processes behind a grader: the fork server and the judge, which start side by side."""

import contextlib
import os
import queue
import signal
import socket
import subprocess
import threading
from multiprocessing.connection import Connection
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.messages import Briefing, Outline
from autograder.notebook.plan import is_experiment
from autograder.notebook.split import imports_in
from autograder.sandbox.handover import send_sockets
from autograder.sandbox.launch import ONE_THREAD, ForkServerProcess, python_command

_NEVER_PRELOADED = ("this", "antigravity", "otter", "nbgrader", "pip", "autograder")


class Processes:
    def __init__(self, assignment: Assignment, sandbox: str, secrets: tuple[Path, ...]) -> None:
        limits = assignment.config.limits
        self.fork_server = ForkServerProcess(
            sandbox,
            supplied=assignment.supplied,
            secrets=secrets,
            preload=_modules_to_preload(assignment),
            memory_mb=limits.memory_mb,
            disk_mb=limits.disk_mb,
            processes=limits.processes,
        )
        self._requests, theirs = socket.socketpair()
        with theirs:
            self.judge = _start_judge([theirs.fileno(), self.fork_server.control.fileno()])
        self._connection = Connection(os.dup(self._requests.fileno()))
        self._outline: Outline | UserError | None = None
        self._idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        self._lock = threading.Lock()
        # The judge reads this only after its imports, and the caller has other work to do.
        briefing = Briefing(assignment, self.fork_server.settings, secrets)
        threading.Thread(target=self._brief, args=[briefing], daemon=True).start()

    def outline(self) -> Outline:
        """Waits for the reference to be run. Raises UserError if the judge can't work."""
        with self._lock:
            if self._outline is None:
                try:
                    self._outline = self._connection.recv()
                except (EOFError, OSError):
                    self._outline = UserError("The judge ended before it had run the reference.")
        if isinstance(self._outline, UserError):
            raise self._outline
        return self._outline

    def take_worker(self) -> Connection:
        """An idle fork of the judge, or else a new one."""
        self.outline()
        with contextlib.suppress(queue.Empty):
            return self._idle.get_nowait()
        (connection,) = send_sockets(self._requests, b"w", [socket.socketpair()])
        return Connection(connection.detach())

    def return_worker(self, worker: Connection) -> None:
        self._idle.put(worker)

    def close(self) -> None:
        assert self.judge.stdin
        self.judge.stdin.close()
        if self.judge.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.judge.pid, signal.SIGKILL)
        self.judge.wait()
        self.fork_server.close()
        self._requests.close()

    def _brief(self, briefing: Briefing) -> None:
        with contextlib.suppress(OSError):
            self._connection.send(briefing)


def _start_judge(descriptors: list[int]) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [*python_command("autograder.judge.server"), *map(str, descriptors)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        pass_fds=descriptors,
        env=os.environ | ONE_THREAD | {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg"},
        start_new_session=True,
    )


def _modules_to_preload(assignment: Assignment) -> list[str]:
    """What the handout imports. The judge adds whatever else the reference turns out to need."""
    modules = list(assignment.preload)
    for cell in assignment.handout:
        if cell.kind == "code" and not is_experiment(cell.source):
            for module in imports_in(cell.source):
                if module.partition(".")[0] not in _NEVER_PRELOADED:
                    modules.append(module)
    return list(dict.fromkeys(modules))

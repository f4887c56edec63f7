"""The way in to the judge: starts its processes, hands them work, and replaces any that die."""

import contextlib
import importlib.util
import os
import queue
import re
import socket
import subprocess
import threading
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.messages import Drawing, Job, Outline
from autograder.notebook.cells import Notebook
from autograder.notebook.experiments import is_experiment
from autograder.results import QuestionResult, Result
from autograder.sandbox.launch import ONE_THREAD, WarmProcess, python_command
from autograder.submission import Submission

_TRIES = 3
_IMPORT = re.compile(r"^\s*(?:import +([\w.]+)|from +(\w[\w.]*) +import +\(?([\w, ]*))", re.MULTILINE)
_NEVER_PRELOADED = ("this", "antigravity", "otter", "nbgrader", "pip")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class MissingPackage(UserError):
    """An assignment needs an optional package."""


def require_packages(assignment: Assignment) -> None:
    for package in assignment.config.requires:
        if importlib.util.find_spec(package) is None:
            raise MissingPackage(
                f"{assignment.name} needs {package}, which is not installed. Run `pip install {package}`."
            )


def _modules_to_preload(assignment: Assignment) -> list[str]:
    """What the handout imports. The judge adds whatever else the reference turns out to need."""
    code = [cell.source for cell in assignment.handout if cell.kind == "code" and not is_experiment(cell.source)]
    found = [*assignment.preload]
    for plain, package, members in _IMPORT.findall("\n".join(code)):
        found += [
            plain or package,
            *(f"{package}.{member.split()[0]}" for member in members.split(",") if member.strip()),
        ]
    return [name for name in dict.fromkeys(found) if name.partition(".")[0] not in _NEVER_PRELOADED]


class _Processes:
    """A warm process and a judge, which start side by side."""

    def __init__(self, assignment: Assignment, sandbox: str, secrets: list[Path], rehearsals: bool) -> None:
        limits = assignment.config.limits
        self.warm = WarmProcess(
            sandbox,
            supplied=assignment.supplied,
            secrets=secrets,
            preload=_modules_to_preload(assignment),
            memory_mb=limits.memory_mb,
            disk_mb=limits.disk_mb,
            processes=limits.processes,
        )
        self.requests, theirs = socket.socketpair()
        with theirs:
            descriptors = [theirs.fileno(), self.warm.control.fileno()]
            self.judge = subprocess.Popen(
                [*python_command("autograder.judge.server"), *map(str, descriptors)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=descriptors,
                env=os.environ | ONE_THREAD | {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg"},
                start_new_session=True,
            )
        self.greeting = Connection(os.dup(self.requests.fileno()))
        self.start = assignment, self.warm.settings, secrets, rehearsals
        self.outline: Outline | UserError | None = None
        self.idle: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        self.lock = threading.Lock()
        # The judge reads this only after its imports, and the caller has better things to do than wait.
        threading.Thread(target=self._greet, daemon=True).start()

    def _greet(self) -> None:
        with contextlib.suppress(OSError):
            self.greeting.send(self.start)

    def ready(self) -> Outline:
        with self.lock:
            if self.outline is None:
                try:
                    self.outline = self.greeting.recv()
                except (EOFError, OSError):
                    self.outline = UserError("The judge's process ended before it had run the reference.")
        if isinstance(self.outline, UserError):
            raise self.outline
        return self.outline

    def worker(self) -> Connection:
        self.ready()
        with contextlib.suppress(queue.Empty):
            return self.idle.get_nowait()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.requests, [b"w"], [theirs.fileno()])
        return Connection(ours.detach())

    def close(self) -> None:
        assert self.judge.stdin
        self.judge.stdin.close()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if self.judge.returncode is None:
                os.killpg(self.judge.pid, 9)
        self.judge.wait()
        self.warm.close()
        self.requests.close()


class Grader:
    """Grades submissions of one assignment. Any number of threads may call it at once, each with its own worker."""

    def __init__(
        self, assignment: Assignment, *, sandbox: str = "auto", secrets: Iterable[Path] = (), rehearsals: bool = False
    ) -> None:
        require_packages(assignment)
        everything = [assignment.folder, *assignment.secrets, *secrets]
        self._start = lambda: _Processes(assignment, sandbox, everything, rehearsals)
        self._processes = self._start()
        self._lock = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._processes.close()

    @property
    def outline(self) -> Outline:
        """Waits for the reference to be run. Raises UserError if the tests or the sandbox can't be used."""
        return self._processes.ready()

    def grade(self, submission: Submission, on_question: Callable[[QuestionResult], None] | None = None) -> Result:
        return self.run(Job(submission, stream=on_question is not None), on_question)

    def run(self, job: Job, on_question: Callable[[QuestionResult], None] | None = None) -> Result:
        outcome = self._ask(job, on_question)
        if isinstance(outcome, Result):
            return outcome
        cause = str(outcome).strip().split("\n")[-1] or "its worker died"
        return Result(status="error", cause=f"The grader failed {_TRIES} times on this submission: {cause}")

    def draw(self, notebook: Notebook) -> list[tuple[int, bytes]]:
        """Runs a notebook, experiments included, and returns each figure with its cell's number."""
        outcome = self._ask(Drawing(notebook), None)
        return outcome if isinstance(outcome, list) else []

    def _ask(self, job: Job | Drawing, on_question: Callable[[QuestionResult], None] | None) -> Any:
        failures = restarts = 0
        while True:
            processes = self._processes
            try:
                worker = processes.worker()
                worker.send(job)
                while isinstance(outcome := worker.recv(), QuestionResult):
                    if on_question:
                        on_question(outcome)
            except (EOFError, ConnectionError) as error:
                outcome = error
            except OSError as error:
                if not (self._closed or processes is not self._processes):
                    raise
                outcome = error
            if not isinstance(outcome, Exception):
                processes.idle.put(worker)
                return outcome
            with self._lock:
                # Being cut short by another thread's restart is not this job's failure.
                restarts += processes is not self._processes
                failures += processes is self._processes or restarts > 10
                if self._closed or failures == _TRIES:
                    return outcome
                if failures > 1 and processes is self._processes:
                    # A fresh worker fared no better, so the fault may be in the judge or the warm process.
                    processes.close()
                    self._processes = self._start()

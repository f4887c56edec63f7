"""Grades on this machine's cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Protocol

from autograder.api import Grader
from autograder.api.environment import environment_key
from autograder.course.assignment import Assignment
from autograder.judge.grader import cores
from autograder.results import Result
from autograder.submission import Submission


class Promise(Protocol):
    def add_done_callback(self, callback: Callable[[Any], object], /) -> None: ...

    def result(self) -> Result: ...


class Workers(Protocol):
    """Somewhere to grade."""

    @property
    def capacity(self) -> int: ...

    def environment(self) -> str: ...

    def start(self) -> None: ...

    def submit(self, submission: Submission) -> Promise: ...

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, assignment: Assignment, sandbox: str, secrets: Iterable[Path], jobs: int | None) -> None:
        self.capacity = jobs or cores()
        self._make_grader = lambda: Grader(assignment, sandbox=sandbox, secrets=secrets)
        self._grader: Grader | None = None
        # The threads only wait: each has a worker process that does the judging.
        self._threads = ThreadPoolExecutor(self.capacity)

    def environment(self) -> str:
        return environment_key()

    def start(self) -> None:
        self._grader = self._grader or self._make_grader()

    def submit(self, submission: Submission) -> Promise:
        self.start()
        assert self._grader
        return self._threads.submit(self._grader.grade, submission)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._grader:
            self._grader.close()

"""The way in to the judge: hands work to its processes, and replaces any that die."""

import importlib.util
import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.messages import Drawing, Job, Outline
from autograder.judge.processes import Processes
from autograder.notebook.cells import Notebook
from autograder.results import QuestionResult, Result
from autograder.submission import Submission

OnQuestion = Callable[[QuestionResult], None]

_TRIES = 3
_MAX_INTERRUPTIONS = 10  # by other threads' restarts, before they count as failures


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class MissingPackage(UserError):
    """An assignment needs an optional package."""


def require_packages(assignment: Assignment) -> None:
    for module in assignment.config.requires:
        if importlib.util.find_spec(module) is None:
            raise MissingPackage(
                f"{assignment.name} needs {module}, which is not installed. "
                f"Install the package that provides `import {module}`.",
            )


class Grader:
    """Grades submissions of one assignment. Any number of threads may call it at once."""

    def __init__(
        self,
        assignment: Assignment,
        *,
        sandbox: str = "auto",
        secrets: Iterable[Path] = (),
    ) -> None:
        require_packages(assignment)
        self._assignment, self._sandbox = assignment, sandbox
        self._secrets = (assignment.folder, *assignment.secrets, *secrets)
        self._processes = Processes(assignment, sandbox, self._secrets)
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
        """Waits for the reference's run. Raises UserError if the judge can't work."""
        return self._processes.outline()

    def grade(self, submission: Submission, on_question: OnQuestion | None = None) -> Result:
        """`on_question` hears of a question's result when it is first known, and if it improves."""
        return self.run(Job(submission), on_question)

    def run(self, job: Job, on_question: OnQuestion | None = None) -> Result:
        outcome = self._with_retries(replace(job, stream=on_question is not None), on_question)
        if isinstance(outcome, Result):
            return outcome
        cause = str(outcome).strip().split("\n")[-1] or "its worker died"
        return Result(
            status="error",
            cause=f"The grader failed {_TRIES} times on this submission: {cause}",
        )

    def draw(self, notebook: Notebook) -> list[tuple[int, bytes]]:
        """Runs a notebook, experiments included, and returns each figure with its cell's number."""
        outcome = self._with_retries(Drawing(notebook), None)
        if isinstance(outcome, Exception):
            return []
        return list(outcome)

    def _with_retries(self, job: Job | Drawing, on_question: OnQuestion | None) -> Any:
        """The job's outcome, or the exception from its last try."""
        if self._closed:
            raise UserError("This grader has been closed.")
        failures = interruptions = 0
        while True:
            processes = self._processes
            outcome = self._try_once(processes, job, on_question)
            if not isinstance(outcome, Exception):
                return outcome
            with self._lock:
                was_replaced = processes is not self._processes
                if was_replaced and interruptions < _MAX_INTERRUPTIONS:
                    interruptions += 1
                else:
                    failures += 1
                if self._closed or failures == _TRIES:
                    return outcome
                if failures > 1 and not was_replaced:
                    # A fresh worker did no better, so the judge or the fork server may be at fault.
                    processes.close()
                    self._processes = Processes(self._assignment, self._sandbox, self._secrets)

    def _try_once(
        self,
        processes: Processes,
        job: Job | Drawing,
        on_question: OnQuestion | None,
    ) -> Any:
        try:
            worker = processes.take_worker()
            worker.send(job)
            while isinstance(outcome := worker.recv(), QuestionResult):
                if on_question:
                    on_question(outcome)
        except (EOFError, ConnectionError) as error:
            return error
        except (OSError, ValueError) as error:  # as from a socket that has been closed
            if self._closed or processes is not self._processes:
                return error
            raise
        if not isinstance(outcome, Exception):
            processes.return_worker(worker)
        return outcome

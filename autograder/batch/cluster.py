"""Grades on a Dask cluster, with the same Grader. Everything travels over Dask, so no disk is shared."""

import shutil
import tempfile
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import distributed

from autograder.api import Grader
from autograder.api.environment import environment_key
from autograder.course.assignment import Assignment
from autograder.course.bundle import pack, unpack
from autograder.errors import UserError
from autograder.results import Result
from autograder.submission import Submission

_STARTING = threading.Lock()


class _WarmGrader(distributed.WorkerPlugin):
    """Keeps a grader on each worker for the whole batch. The scheduler gives it to workers that join later, too."""

    def __init__(self, bundle: bytes, sandbox: str, environment: str) -> None:
        self.bundle, self.sandbox, self.environment = bundle, sandbox, environment
        self.grader: Grader | None = None
        self.folder = ""

    def grade(self, worker: Any, submission: Submission) -> Result:
        with _STARTING:
            if self.grader is None:
                if environment_key() != self.environment:
                    raise UserError(f"The worker {worker.address} has other libraries than the rest. Make them alike.")
                self.folder = tempfile.mkdtemp(dir=worker.local_directory)
                assignment = unpack(self.bundle, Path(self.folder))
                self.grader = Grader(assignment, sandbox=self.sandbox, secrets=[Path(worker.local_directory)])
        return self.grader.grade(submission)

    def teardown(self, worker: Any) -> None:
        if self.grader:
            self.grader.close()
        if self.folder:
            shutil.rmtree(self.folder, ignore_errors=True)


def _grade(plugin: str, submission: Submission) -> Result | UserError:
    worker = distributed.get_worker()
    try:
        return worker.plugins[plugin].grade(worker, submission)
    except UserError as error:
        return error


class _Promise:
    def __init__(self, future: Any) -> None:
        self._future = future

    def add_done_callback(self, callback: Callable[[Any], object], /) -> None:
        self._future.add_done_callback(lambda _: callback(self))

    def result(self) -> Result:
        try:
            outcome = self._future.result()
        except distributed.KilledWorker:
            return Result(status="error", cause="Every worker that tried this submission died.")
        except (OSError, distributed.CancelledError) as error:
            raise UserError(f"The cluster was lost ({error}). Run the same command to carry on.") from None
        if isinstance(outcome, UserError):
            raise outcome
        return outcome


class ClusterWorkers:
    def __init__(self, assignment: Assignment, sandbox: str, address: str) -> None:
        try:
            self._client = distributed.Client(address, timeout=15, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(
                f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
            ) from None
        self._assignment, self._sandbox = assignment, sandbox
        self._plugin = self._environment = ""
        self.capacity = 1
        self._submitted = 0

    def environment(self) -> str:
        """A worker's, not this machine's. It waits for the first worker, which a queue may take a while to start."""
        try:
            self._environment = self._environment or self._client.submit(environment_key, pure=False).result()
        except ImportError as error:
            raise UserError(f"The workers can't import the grader ({error}). Install it there.") from None
        return self._environment

    def start(self) -> None:
        if not self._plugin:
            plugin = _WarmGrader(pack(self._assignment), self._sandbox, self.environment())
            self._plugin = f"autograder-{uuid.uuid4().hex}"
            self._client.register_plugin(plugin, name=self._plugin)

    def submit(self, submission: Submission) -> _Promise:
        self.start()
        if self._submitted % 20 == 0:  # workers come and go
            self.capacity = max(sum(self._client.nthreads().values()), 1)
        self._submitted += 1
        return _Promise(self._client.submit(_grade, self._plugin, submission, pure=False))

    def close(self) -> None:
        if self._plugin and self._client.status == "running":
            self._client.unregister_worker_plugin(self._plugin)
        self._client.close()

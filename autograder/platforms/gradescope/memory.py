"""Keeps grading inside the container's memory, and measures how much it takes."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from autograder.course.assignment import Assignment

_CGROUP_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_GRADER_MB = 200  # this process, the judge and the warm process, which the sandbox's limit leaves out


def fitted(assignment: Assignment, cgroup_limits: Sequence[Path] = _CGROUP_LIMITS) -> Assignment:
    """With its memory limit cut to the container's, so that a runaway cell is stopped before the whole run is."""
    config = assignment.config
    memory_mb = config.limits.memory_mb
    for path in cgroup_limits:
        with suppress(OSError, ValueError):  # absent, or "max"
            memory_mb = min(memory_mb, max(64, int(path.read_text()) // 2**20 - _GRADER_MB))
    limits = config.limits.model_copy(update={"memory_mb": memory_mb})
    return replace(assignment, config=config.model_copy(update={"limits": limits}))


@contextmanager
def sampled() -> Iterator[list[float]]:
    """The megabytes in use by this process and all below it, twice a second. Shared pages count once."""
    samples: list[float] = []
    done = threading.Event()

    def sample() -> None:
        while not samples or not done.wait(0.5):
            total = 0
            for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
                with suppress(psutil.Error):
                    total += process.memory_full_info().pss
            samples.append(total / 2**20)

    thread = threading.Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()

"""Wall time and CPU time. Run the benchmarks on an idle machine, since CPU time here is the whole machine's."""

import os
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from autograder.judge.grader import cores

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))  # the benchmarks share the tests' made-up classes


@dataclass
class Timing:
    wall: float = 0.0
    cpu: float = 0.0
    ran: int = 0


def _busy() -> float:
    # A parent's own accounts miss what its sandboxes use, and the kernel's work in clearing them away.
    times = psutil.cpu_times()
    return times.user + times.nice + times.system + times.irq + times.softirq


@contextmanager
def timed() -> Iterator[Timing]:
    timing, began, spent = Timing(), time.perf_counter(), _busy()
    yield timing
    timing.wall, timing.cpu = time.perf_counter() - began, _busy() - spent


def machine() -> str:
    return f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}, load {os.getloadavg()[0]:.1f}\n"

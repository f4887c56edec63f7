"""A limit on the judge's own CPU time, which a notebook's text or replies could use up."""

import contextlib
import signal
from collections.abc import Iterator


@contextlib.contextmanager
def cpu_limit(seconds: float, error: BaseException) -> Iterator[None]:
    def overrun(*_: object) -> None:
        raise error

    signal.signal(signal.SIGPROF, overrun)
    # It repeats, in case the first one is caught.
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)

"""Times a public test, and interrupts one that goes far past the limit of grading."""

import _thread
import signal
import threading
import time
from typing import Self

# A student's computer may be slower than the grader's, so code gets this many times the limit.
PATIENCE = 3


class Stopwatch:
    def __init__(self, limit: float | None) -> None:
        self.seconds = 0.0
        self.interrupted = False
        self._limit = limit
        self._timer: threading.Timer | None = None

    def __enter__(self) -> Self:
        self._started = time.monotonic()
        if self._limit and threading.current_thread() is threading.main_thread():
            self._timer = threading.Timer(PATIENCE * self._limit, self._interrupt)
            self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._timer:
            self._timer.cancel()
        self.seconds = time.monotonic() - self._started

    @property
    def is_over_limit(self) -> bool:
        return self._limit is not None and self.seconds > self._limit

    def _interrupt(self) -> None:
        self.interrupted = True
        if hasattr(signal, "pthread_kill"):  # unlike the other way, this also ends a sleep
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        else:
            _thread.interrupt_main()

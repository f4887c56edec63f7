"""Runs one step of a test as it was written. The judge and a sandbox do this in the same way."""

import contextlib
import functools
import io
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

TEST_FILE = "<test>"  # also the name of the module that a test runs as
_MAX_OUTPUT = 2**20


class Shown(NamedTuple):
    """What a step showed."""

    printed: str
    own: str  # the part of that which the test itself printed
    complaint: str  # what the test itself printed to standard error
    raised: str | None
    number: float | None  # its value, if Jupyter would show that as a bare number


class Capture(io.TextIOBase):
    """Keeps what is written, and passes it on."""

    def __init__(self) -> None:
        self.printed = self.own = ""
        self._onward = sys.stdout

    def write(self, text: str) -> int:
        if len(self.printed) < _MAX_OUTPUT:
            self.printed += text
        if sys._getframe(1).f_code.co_filename in (TEST_FILE, __file__):
            self.own += text
        else:
            self._onward.write(text)
        return len(text)


@functools.cache
def compiled(source: str, mode: str) -> types.CodeType:
    return compile(f"{source}\n", TEST_FILE, mode, dont_inherit=True)


def perform(source: str, mode: str, catch: bool, scope: dict[str, Any]) -> Shown:
    """`mode` is that of `compile`. With `catch`, an exception is a result like any other."""
    raised = value = None
    with _capturing() as (out, errors):
        try:
            value = eval(compiled(source, mode), scope)
        except Exception as error:
            if not catch:
                raise
            lines = traceback.format_exception_only(error)
            fault = vars(error).get("fault")  # in the judge, the student's exception that this stands for
            raised = fault.text if fault else next(line for line in lines if not line.startswith(" "))
    number = float(value) if type(value) in (int, float) else None  # type: ignore[arg-type]
    return Shown(out.printed, out.own, errors.own, raised, number)


@contextlib.contextmanager
def _capturing() -> Iterator[tuple[Capture, Capture]]:
    before = sys.stdout, sys.stderr, sys.displayhook
    out, errors = Capture(), Capture()
    sys.stdout, sys.stderr, sys.displayhook = out, errors, _display
    try:
        yield out, errors
    finally:
        sys.stdout, sys.stderr, sys.displayhook = before


def _display(value: object) -> None:
    if value is not None:
        print(repr(value))

"""One run of one test, and the ways in which it can fail."""

import hashlib
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any


class CheckFailed(AssertionError):
    """`message` and `hint` may be shown for a hidden test; `detail` holds values, and may not.

    `observed` is the wrong output, which the judge compares with the outputs of known mistakes.
    """

    def __init__(self, message: str, *, detail: str = "", hint: str = "", observed: Any = None) -> None:
        super().__init__(f"{message} {detail}".strip())
        self.message, self.detail, self.hint, self.observed = message, detail, hint, observed


class Unanswered(AttributeError):
    """A name that the notebook lacks, or has left as `...`."""

    def __init__(self, name: str, *, stub: bool) -> None:
        problem = "is still `...`. Put your answer there." if stub else "is not defined in your notebook."
        super().__init__(f"`{name}` {problem}", name=name)


class Stopped(BaseException):
    """The student's code hung or crashed. Not an Exception, so that no test swallows it."""

    def __init__(self, cause: str, *, timed_out: bool = False) -> None:
        super().__init__(cause)
        self.timed_out = timed_out


class StartOver(BaseException):
    """A test needs the notebook's state as it was before any test ran. It is then run again."""


@dataclass
class Attempt:
    student: Any = None
    reference: Any = None
    seed: int = 0
    learning: bool = False  # the notebook is the reference, in its one run before any submission
    is_repeat: bool = False  # the test has raised StartOver
    doubt: str = ""  # why staff must look before the score counts; it follows the question's name
    credit: float = 1.0
    shortfall: CheckFailed | None = None  # why the credit is below 1
    measurement: dict[str, Any] | None = None
    choice: dict[str, str] | None = None
    forbidden: set[str] = field(default_factory=set)  # library names that this test bans
    used_forbidden: str = ""
    names: set[str] = field(default_factory=set)  # the notebook's names that it uses without reading them
    pinned: frozenset[str] = frozenset()  # names that keep the value which an earlier run gave them
    outputs: list[tuple[str, Any]] = field(default_factory=list)  # what the student's side gave, and its label

    def label(self, value: Any) -> str:
        """What to call a value in a message."""
        return next((label for label, output in reversed(self.outputs) if output is value), "The result")


CURRENT: ContextVar[Attempt] = ContextVar("attempt")


def current() -> Attempt:
    return CURRENT.get(None) or Attempt()


def derive_seed(*parts: object) -> int:
    """A seed that is the same for the same parts, and tells nothing about them."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8])

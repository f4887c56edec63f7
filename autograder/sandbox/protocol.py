"""What the judge and a sandbox say to each other.

Messages to a sandbox are pickled, which is safe in that direction only. Messages from it cross as
plain data, and `from_wire` checks every field, since the notebook's code could have written them.
"""

import dataclasses
import enum
import functools
import typing
from dataclasses import dataclass, field
from typing import Any

from autograder.notebook.kernel.messages import CheckCall, Step
from autograder.sandbox.channel import Malformed

# To a sandbox.


@dataclass(frozen=True)
class Wanted:
    """What a question's tests need of the notebook's state."""

    channel: int | None = None  # where its snapshot is to answer; None if `values` are enough
    values: tuple[str, ...] = ()  # the names whose values are to be sent
    maybe_pure: tuple[str, ...] = ()  # if all of these are pure, no snapshot is made


@dataclass(frozen=True)
class Program:
    """The first message. Once it has run, the notebook's own process answers on channel 0."""

    steps: tuple[Step, ...]
    questions: dict[str, Wanted] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    seed: int = 0
    forgiving: bool = False
    at_end: bool = False  # keep each question's state at the notebook's end, not at its check
    stop_at: CheckCall | None = None  # nothing after this is needed
    draw: bool = False  # send each cell's figures as pictures


@dataclass(frozen=True)
class Begin:
    """Comes with a test's first request."""

    question: str
    seed: int
    forbid: tuple[str, ...]


class Operation(enum.StrEnum):
    GET = enum.auto()  # a name of the notebook
    SET = enum.auto()
    PROBE = enum.auto()  # call a function of ours with the notebook's namespace
    CALL = enum.auto()  # this and the next seven act on an object
    GETATTR = enum.auto()
    SETATTR = enum.auto()
    GETITEM = enum.auto()
    SETITEM = enum.auto()
    LEN = enum.auto()
    ITER = enum.auto()
    NEXT = enum.auto()
    RETURN = enum.auto()  # these two end a callback
    RAISE = enum.auto()
    CHANGES = enum.auto()  # what has changed since a question's state was kept
    MODULES = enum.auto()  # what has been imported in this sandbox


@dataclass(frozen=True)
class Request:
    operation: Operation
    args: tuple[Any, ...] = ()
    begin: Begin | None = None


# From a sandbox, besides the runner's own events.


class Keeping(enum.StrEnum):
    """How a question's state is kept."""

    VALUES = "values"  # only its values were sent
    SNAPSHOT = "snapshot"  # in a fork, which answers on the question's channel
    LIVE = "live"  # in the notebook's own process, where nothing has run since
    PURE = "pure"  # in the notebook's own process, which has gone on
    NOT_AT_ALL = "not at all"  # a fork would have lacked the notebook's threads


class Change(enum.StrEnum):
    FILES = "files"
    NAMES = "names"  # those that a pure answer uses


@dataclass(frozen=True)
class Checked:
    call: CheckCall


@dataclass(frozen=True)
class Kept:
    question: str
    how: Keeping
    unusual_settings: bool  # see Settings.could_break
    values: dict[str, bytes]  # the reply that each name would get


@dataclass(frozen=True)
class Picture:
    cell: int
    png: bytes


@dataclass(frozen=True)
class Finished:
    """The program has run."""


class Outcome(enum.StrEnum):
    VALUE = "value"
    ERROR = "error"  # the content is a `Raised`
    MISSING = "missing"
    STUB = "stub"  # the name is still `...`
    TOO_BIG = "too big"
    CALLBACK = "callback"  # the content is the callback's number and arguments


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    content: Any
    printed: str
    forbidden: str  # the first banned library name that has been used


def to_wire(message: Any) -> tuple[Any, ...]:
    """A message as its class's name and its fields."""
    message_class: type = type(message)
    parts: list[Any] = [message_class.__name__]
    for name, kind in _fields(message_class):
        value = getattr(message, name)
        parts.append(to_wire(value) if dataclasses.is_dataclass(kind) else value)
    return tuple(parts)


def from_wire(data: Any, *allowed: type) -> Any:
    """The message, which must be of one of these classes. Raises Malformed."""
    if type(data) is tuple and data and type(data[0]) is str:
        for message_class in allowed:
            fields = _fields(message_class)
            if data[0] == message_class.__name__ and len(data) == 1 + len(fields):
                kinds = [kind for _, kind in fields]
                return message_class(*map(_checked, data[1:], kinds))
    raise Malformed("a message that can't be read")


def _checked(value: Any, kind: Any) -> Any:
    if kind is Any or type(value) is kind:
        return value
    if dataclasses.is_dataclass(kind):
        return from_wire(value, kind)  # type: ignore[arg-type]
    if isinstance(kind, enum.EnumType) and type(value) is str and value in list(kind):
        return kind(value)
    raise Malformed("a message that can't be read")


@functools.cache
def _fields(message_class: type) -> list[tuple[str, Any]]:
    """Each field's name and class. The items of a container are left for its user to check."""
    fields = dataclasses.fields(message_class)
    return [(each.name, typing.get_origin(each.type) or each.type) for each in fields]

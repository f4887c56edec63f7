"""What the judge sends into a sandbox. These are pickled, which is safe in this direction only."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """Runs one top-level statement."""

    number: int
    code: bytes  # marshalled
    cell: int
    binds: frozenset[str]
    overwrites: bool  # it replaces something from an earlier cell


@dataclass(frozen=True)
class Fork:
    """Leaves a snapshot of the notebook's state, which answers on this channel."""

    channel: int


@dataclass(frozen=True)
class Peek:
    """Sends these names' values. A question that only reads answers needs no snapshot."""

    question: str
    names: tuple[str, ...]


@dataclass(frozen=True)
class Retry:
    """Runs again the statements that came before a name that they need."""


@dataclass(frozen=True)
class Program:
    """After the last step, the notebook's own process answers calls on channel 0."""

    steps: tuple[Run | Fork | Peek | Retry, ...]
    sources: dict[str, str]  # each cell's text, by the file name that its code carries
    files: dict[str, bytes]
    seed: int
    list_modules: bool = False
    draw: bool = False  # send each cell's figures as pictures


@dataclass(frozen=True)
class Begin:
    """Comes with a test's first call."""

    seed: int
    forbid: tuple[str, ...]

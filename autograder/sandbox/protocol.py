"""What the judge sends into a sandbox. These are pickled, which is safe in this direction only."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    """Runs one top-level statement."""

    number: int
    code: bytes  # marshalled
    cell: int
    binds: frozenset[str]
    overwrites: bool = False  # it replaces something from an earlier cell, so it is withheld if its own cell fails
    unless_set: bool = False  # it is passed over if its names are all set


@dataclass(frozen=True)
class Fork:
    """Leaves a snapshot of the notebook's state, which answers on this channel."""

    channel: int
    question: str
    names: tuple[str, ...]  # if there are any and they are pure, the notebook's own process answers instead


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
    named: frozenset[str] = frozenset()  # every name that the notebook sets anywhere
    keep_state: bool = False  # tests see the working folder and error settings as the notebook left them
    list_modules: bool = False
    draw: bool = False  # send each cell's figures as pictures


@dataclass(frozen=True)
class Begin:
    """Comes with a test's first call."""

    seed: int
    forbid: tuple[str, ...]

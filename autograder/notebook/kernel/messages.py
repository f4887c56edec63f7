"""What the runner is told to run, and what it reports back."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Step:
    """Code that IPython runs as one cell: a whole cell of the notebook, or one statement of it."""

    cell: int
    source: str
    line: int = 1  # where the source starts in its cell
    in_history: bool = True  # it takes the next number in `In` and `Out`
    skipped: bool = False  # it keeps its place in the history, and is not run
    unless_set: frozenset[str] = frozenset()  # it is passed over if all of these have values


@dataclass(frozen=True)
class CheckCall:
    """One call of `check`: in which step, and how many times that step had then made it."""

    question: str
    step: int
    count: int


@dataclass(frozen=True, order=True)
class Started:
    """A top-level statement is about to run."""

    step: int
    line: int
    column: int


@dataclass(frozen=True)
class Raised:
    """An exception in the notebook's code. `Fault.read` decides how much of it to believe."""

    kind: str  # the name of its built-in base class
    text: str
    file: str  # the student's own module, or empty for the notebook
    cell: int
    line: int
    name: str  # the variable, package or file that is missing
    cause: str  # "network", or the resource that ran out
    trace: str


@dataclass(frozen=True)
class Failed:
    step: int
    error: Raised


@dataclass(frozen=True)
class Repaired:
    """The statement that is running met a stand-in for part of its surroundings."""

    repair: str  # a value of `Repair`
    file: str


Event = Started | Failed | Repaired

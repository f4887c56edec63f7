"""What the grader and its judge processes say to each other."""

from dataclasses import dataclass

from autograder.notebook.cells import Notebook
from autograder.results import Result
from autograder.submission import Submission


@dataclass(frozen=True)
class Job:
    work: Submission | Notebook
    only: tuple[str, ...] | None = None  # these questions alone
    seed: int = 0
    shortcuts: bool = True
    rehearsals: bool = False  # also run the public targets, which decide no mark and can be slow
    experiments: bool = False
    stream: bool = False  # send each question's result as it is settled


@dataclass(frozen=True)
class Drawing:
    """Asks for the figures of a notebook, experiments included, as (cell, PNG) pairs."""

    notebook: Notebook


@dataclass(frozen=True)
class TestOutline:
    __test__ = False

    name: str
    question: str
    weight: float
    public: bool
    where: str
    uses_reference: bool


@dataclass(frozen=True)
class Outline:
    """What the judge knows once it has run the reference."""

    sandbox: str
    tests: tuple[TestOutline, ...]
    touched: dict[str, set[str]]
    reference: Result | None
    broken: dict[str, str]  # by question: why no score from it can be trusted

"""What the grader and its judge processes say to each other."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.assignment import Assignment
from autograder.notebook.cells import Notebook
from autograder.results import Result
from autograder.sandbox.settings import Settings
from autograder.submission import Submission

if TYPE_CHECKING:
    from autograder.testing.suite import Test


@dataclass(frozen=True)
class Briefing:
    """The first message to a judge."""

    assignment: Assignment
    sandbox: Settings
    secrets: tuple[Path, ...]


@dataclass(frozen=True)
class Job:
    work: Submission | Notebook
    only: tuple[str, ...] | None = None  # these questions alone
    seed: int = 0
    shortcuts: bool = True  # in the first run
    stream: bool = False  # send each question's result as soon as it is known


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

    @classmethod
    def of(cls, test: "Test") -> "TestOutline":
        uses_reference = "reference" in test.item.fixturenames
        return cls(test.name, test.question, test.weight, test.public, test.where, uses_reference)


@dataclass(frozen=True)
class Outline:
    """What the judge knows once it has run the reference."""

    tests: tuple[TestOutline, ...]
    names_read: dict[str, set[str]]  # by question
    reference: Result | None
    broken: dict[str, str]  # by question: why no score from it can be trusted

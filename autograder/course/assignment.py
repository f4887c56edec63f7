"""An assignment, loaded and ready to grade with."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from autograder.course.config import Config
from autograder.notebook.cells import Notebook

if TYPE_CHECKING:
    from autograder.results import Note
    from autograder.submission import Submission


class Adapter(Protocol):
    """Turns a submission in another tool's format into the cells that are run."""

    def __call__(self, assignment: "Assignment", submission: "Submission") -> tuple[Notebook, list["Note"]]: ...


@dataclass(frozen=True)
class Variant:
    """An edit of the reference: a known mistake, or another right answer."""

    kind: Literal["mistake", "alternative"]
    question: str
    source: str
    feedback: str
    line: int


@dataclass(frozen=True)
class Assignment:
    name: str
    config: Config
    folder: Path  # secret: test_public.py, test_hidden.py and all that they read
    handout: Notebook
    reference: Notebook | None  # None where another tool's package carries no solution
    supplied: dict[str, Path] = field(default_factory=dict)  # the path that a notebook opens, to the file itself
    answer_cells: dict[str, int] = field(default_factory=dict)  # each written question's index in the handout
    variants: tuple[Variant, ...] = ()
    secrets: tuple[Path, ...] = ()  # whatever else the sandbox must not see
    adapter: str = ""  # the "module:function" of an Adapter, for another tool's format
    preload: tuple[str, ...] = ()  # modules for the sandbox to import, besides those that the notebooks name

"""Another tool's assignment, in our terms."""

from dataclasses import dataclass, field
from typing import Literal

from autograder.course.config import Config
from autograder.notebook.cells import Notebook

# Where a case's names live: in the notebook's own globals, in a copy of them, or in its test file's.
Scope = Literal["shared", "copy", "file"]


@dataclass(frozen=True)
class Step:
    """One top-level statement of a case.

    run: passes unless it raises. setup: can't fail. output: a doctest example. score: gives partial credit.
    compare: the sandbox works out the student's values, and the judge puts them into `comparison`.
    """

    kind: Literal["run", "setup", "output", "score", "compare"]
    source: str  # as staff wrote it
    code: str  # all that the sandbox is sent
    comparison: str = ""
    want: str = ""  # a doctest's output; for a comparison, "true" (as for assert), "True", "False" or nothing
    raises: str | None = None
    options: int = 0  # doctest's flags
    elementwise: bool = False


@dataclass(frozen=True)
class Script:
    """A case's code, and what it needs."""

    scope: Scope
    steps: tuple[Step, ...]
    names: tuple[str, ...] = ()  # the notebook's names that it reads
    library: tuple[str, ...] = ()  # dotted paths of the library objects that it names
    modules: tuple[str, ...] = ()  # worth importing before any student's code runs
    prelude: tuple[str, ...] = ()  # statements of its test file, each run once
    patches: bool = False  # it replaces library objects itself


@dataclass(frozen=True)
class Case:
    question: str
    title: str
    public: bool
    weight: float
    script: Script
    required: bool = False  # failing it costs the whole question
    hint: str = ""
    points: float = 0.0  # what a `score` step is out of


@dataclass(frozen=True)
class Conversion:
    """What is kept between runs, beside the generated tests."""

    name: str
    config: Config
    adapter: str
    preload: tuple[str, ...]
    handout: Notebook = ()
    reference: Notebook | None = None
    answer_cells: dict[str, int] = field(default_factory=dict)
    # Files and folders by the path that a notebook opens. They are relative to the source, which may have moved.
    supplied: dict[str, str] = field(default_factory=dict)
    ignored: tuple[str, ...] = ()  # patterns of names that aren't supplied
    warnings: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()  # modules that it needs, besides those that its code imports

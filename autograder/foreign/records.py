"""Another tool's assignment, in our terms, and how that is kept between runs."""

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter

from autograder.course.config import Config
from autograder.notebook.cells import Notebook

_MODES = {"example": "single", "score": "eval"}
Kind = TypeVar("Kind")


def save(folder: Path, record: Any) -> None:
    kind = type(record)
    (folder / f"{kind.__name__}.json").write_bytes(TypeAdapter(kind).dump_json(record))


@functools.cache
def load(folder: Path, kind: type[Kind]) -> Kind:
    return TypeAdapter(kind).validate_json((folder / f"{kind.__name__}.json").read_bytes())


@dataclass(frozen=True)
class Step:
    """One top-level statement of a case.

    run: passes unless it raises. setup: can't fail. example: a doctest's. score: gives partial credit.
    """

    kind: Literal["run", "setup", "example", "score"]
    source: str
    want: str = ""  # an example's output
    raises: str | None = None
    options: int = 0  # doctest's flags

    @property
    def request(self) -> tuple[str, str, bool]:
        """What it takes to run it, which leaves out what is expected."""
        return self.source, _MODES.get(self.kind, "exec"), self.raises is not None


@dataclass(frozen=True)
class Script:
    """A case's code, and what it needs."""

    steps: tuple[Step, ...]
    shared: bool  # its variables are the notebook's own, as in nbgrader
    names: tuple[str, ...]  # the notebook's names that it reads
    builtins: tuple[str, ...]
    library: tuple[str, ...]  # dotted paths of what it imports and uses
    written_modules: tuple[str, ...]  # the notebook writes these, so a supplied copy is not staff's word
    in_place: bool  # it has a meaning only in the notebook's own process

    @property
    def text(self) -> str:
        return "\n".join(step.source for step in self.steps)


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
    continues: bool = False  # it goes on with the variables of the case before it


@dataclass(frozen=True)
class Suite:
    cases: list[Case]
    private: tuple[str, ...] = ()  # files that only the tests may read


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
    supplied: dict[str, str] | None = None  # None for whatever is in its folder
    ignored: tuple[str, ...] = ()  # patterns of names that aren't supplied
    warnings: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()  # modules that it needs, besides those that its code imports

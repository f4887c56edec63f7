"""A notebook as the grader sees it: text, pictures and saved outputs."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Image:
    mime: str
    base64: str


@dataclass(frozen=True)
class Printed:
    """A saved output that is not a picture."""

    mime: str
    text: str


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    images: tuple[Image, ...] = ()  # the saved plots
    before: str = ""  # an adapter's own code, which runs around a cell of any kind and is never shown
    after: str = ""
    # These are only ever shown. Nothing that is scored automatically may depend on them.
    outputs: tuple[Image | Printed, ...] = field(default=(), compare=False)  # in order, with plots
    attachments: tuple[tuple[str, Image], ...] = field(default=(), compare=False)  # pasted pictures
    grade_id: str = field(default="", compare=False)  # nbgrader's name for the cell


# Messages count cells from 1, Markdown included.
Notebook = tuple[Cell, ...]

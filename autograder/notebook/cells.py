"""A notebook as the grader sees it: text and saved plots, with no ids or metadata."""

from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Image:
    mime: Literal["image/png", "image/jpeg"]
    base64: str


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    images: tuple[Image, ...] = ()
    before: str = ""  # an adapter's own code, which runs around a cell of any kind and is never shown
    after: str = ""
    ran_cleanly: bool = field(default=False, compare=False)  # when the student last ran it


# Messages count cells from 1, Markdown included.
Notebook = tuple[Cell, ...]

"""A notebook as the grader sees it: text and saved plots, with no ids or metadata."""

from dataclasses import dataclass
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


# Messages count cells from 1, Markdown included.
Notebook = tuple[Cell, ...]

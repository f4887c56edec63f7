"""A notebook's cells with their metadata, which is where otter and nbgrader keep their marks."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from autograder.notebook.cells import Cell
from autograder.notebook.plan import is_experiment
from autograder.notebook.read import read_notebook


@dataclass(frozen=True)
class Tagged:
    cells: tuple[Cell, ...]
    tags: tuple[dict[str, Any], ...]  # each cell's metadata
    metadata: dict[str, Any]


def table(parent: Any, key: str) -> dict[str, Any]:
    """Part of some metadata, however damaged that is."""
    found = parent.get(key) if isinstance(parent, dict) else None
    return found if isinstance(found, dict) else {}


def read_tagged(filename: str, content: bytes) -> Tagged:
    """Raises Unreadable."""
    cells = read_notebook(filename, content)
    try:
        document = json.loads(content, strict=False)
        raw = [cell for cell in document["cells"] if isinstance(cell, dict)]
    except (ValueError, LookupError, TypeError, RecursionError):
        document, raw = {}, []  # a script, or a notebook too old to have these marks
    tags = [table(cell, "metadata") for cell in raw] if len(raw) == len(cells) else [{} for _ in cells]
    return Tagged(cells, tuple(tags), table(document, "metadata"))


def always_run(cell: Cell) -> Cell:
    """To the other tools, `# EXPERIMENT` is just a comment."""
    if cell.kind == "code" and is_experiment(cell.source):
        return replace(cell, source=re.sub("EXPERIMENT", "Experiment", cell.source, count=1))
    return cell

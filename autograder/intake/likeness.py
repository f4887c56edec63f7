"""How much a file looks like this assignment, and how much work it holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from autograder.errors import Unreadable
from autograder.intake.tree import File
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.read import read_notebook

_STUB = re.compile(r"^\s*(raise NotImplementedError|(\w+ = |return )?\.\.\.\s*(#.*)?$)", re.MULTILINE)
_DEFINITION = re.compile(r"^(?:def|class) (\w+)|^(\w+) = ", re.MULTILINE)
_EXPORTED = re.compile(r"^# ?(%%|In ?\[)|^from autograder import|^\w*\.?check\([\"']", re.MULTILINE)


@dataclass(frozen=True)
class Likeness:
    readable: bool = False
    share: float = 0.0  # of the handout's lines, or of the names that it defines
    new_lines: frozenset[str] = frozenset()
    stubs: int = 0
    exported: bool = False  # it has cell breaks or check cells, which a helper module doesn't


class Handout:
    def __init__(self, cells: Notebook) -> None:
        self._cells = cells

    @cached_property
    def _lines(self) -> frozenset[str]:
        return _lines(self._cells)

    @cached_property
    def _names(self) -> set[tuple[str, str]]:
        return set(_DEFINITION.findall(_code(self._cells)))

    def is_export(self, script: File) -> bool:
        likeness = self.compare(script)
        return likeness.exported or likeness.share > 0.5

    def is_attempt(self, file: File) -> bool:
        likeness = self.compare(file)
        return likeness.share > 0.5 and bool(likeness.new_lines)

    def compare(self, file: File) -> Likeness:
        try:
            cells = read_notebook(file.name, file.read())
        except Unreadable:
            return Likeness()
        lines, code = _lines(cells), _code(cells)
        share = max(
            len(lines & self._lines) / max(1, len(self._lines)),
            len(self._names.intersection(_DEFINITION.findall(code))) / max(1, len(self._names)),
        )
        exported = len(cells) > 1 or bool(_EXPORTED.search(code))
        return Likeness(True, share, lines - self._lines, len(_STUB.findall(code)), exported)


def _lines(cells: Iterable[Cell]) -> frozenset[str]:
    # Without "#", Markdown reads the same in a notebook and in its .py export.
    return frozenset(line.strip("# \t") for cell in cells for line in cell.source.splitlines()) - {""}


def _code(cells: Notebook) -> str:
    return "\n".join(cell.source for cell in cells if cell.kind == "code")

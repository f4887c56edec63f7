"""Reads an nbgrader source notebook: what each cell is for, and what students get of it."""

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.errors import UserError
from autograder.foreign.tagged import read_tagged, table
from autograder.notebook.cells import Cell

CONFIG = "nbgrader_config.py"
Role = Literal["test", "locked", "answer", "other"]
_AUTOTEST = re.compile(r"^\s*#+ *(HASHED +)?AUTOTEST\b", re.MULTILINE)


@dataclass(frozen=True)
class Settings:
    """The parts of the course's nbgrader_config.py that bear on scores."""

    config: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> "Settings":
        if not path.is_file():
            return cls()
        from traitlets.config.loader import PyFileConfigLoader

        try:
            return cls(PyFileConfigLoader(str(path)).load_config())
        except Exception as error:
            raise UserError(f"{path} can't be run: {type(error).__name__}: {error}. Fix it, or move it.") from None

    def get(self, section: str, key: str, default: Any) -> Any:
        value = table(self.config, section).get(key, default)
        return value.get_value(default) if hasattr(value, "get_value") else value  # as after `.append()`

    def markers(self, section: str, word: str, region: str) -> tuple[str, ...]:
        return tuple(
            self.get(section, f"{end}_{word}_delimeter", f"{end.upper()} {region}") for end in ("begin", "end")
        )


@dataclass(frozen=True)
class SourceCell:
    solution: Cell
    handout: Cell
    role: Role
    id: str
    points: float | None  # None where it isn't graded
    hidden: frozenset[int]  # lines, counted from 1


def read_source(path: Path, settings: Settings) -> list[SourceCell]:
    notebook = read_tagged(str(path), path.read_bytes())
    if str(table(notebook.metadata, "kernelspec").get("language", "python")).lower() != "python":
        raise UserError(f"{path} is not a Python notebook, and only those can be graded.")
    cells = []
    for number, (cell, tags) in enumerate(zip(notebook.cells, notebook.tags, strict=True), 1):
        try:
            cells.append(_source_cell(Cell(cell.kind, cell.source), table(tags, "nbgrader"), settings))
        except ValueError as error:
            raise UserError(f"{path}, cell {number}: {error}") from None
    ids = [cell.id for cell in cells if cell.id]
    if repeated := [name for name in ids if ids.count(name) > 1]:
        raise UserError(f"{path}: two cells have the id `{repeated[0]}`. Give each its own.")
    return cells


def _source_cell(cell: Cell, marks: dict[str, Any], settings: Settings) -> SourceCell:
    is_answer, is_graded = marks.get("solution"), marks.get("grade") or marks.get("task")
    is_test = marks.get("grade") and not is_answer and cell.kind == "code"
    role: Role = "answer" if is_answer else "test" if is_test else "locked" if marks.get("locked") else "other"
    if is_test and _AUTOTEST.search(cell.source):
        raise ValueError(
            "AUTOTEST lines are not tests yet. Run `nbgrader generate_assignment --source_with_tests`, "
            "and grade with the folder that it writes in source_with_tests/."
        )
    points = marks.get("points") if is_graded else None
    if is_graded and not (isinstance(points, int | float) and 0 <= points < 1e9 and marks.get("grade_id")):
        raise ValueError("a graded cell needs an id, and points of 0 or more.")
    lines = cell.source.split("\n")
    region = functools.partial(_region, lines)
    solution = region(*settings.markers("ClearSolutions", "solution", "SOLUTION"))
    hidden = region(*settings.markers("ClearHiddenTests", "test", "HIDDEN TESTS"))
    scheme = region(*settings.markers("ClearMarkScheme", "mark_scheme", "MARK SCHEME"))
    stub = settings.get("ClearSolutions", "text_stub", "YOUR ANSWER HERE")
    if cell.kind == "code":
        stubs = settings.get("ClearSolutions", "code_stub", {"python": "# YOUR CODE HERE\nraise NotImplementedError()"})
        stub = stubs.get("python", "") if isinstance(stubs, dict) else stubs
    kept = []
    for number, line in enumerate(lines, 1):
        if number in solution and number - 1 not in solution:
            kept += [line[: len(line) - len(line.lstrip())] + part for part in stub.split("\n")]
        elif number not in solution and number not in hidden and number not in scheme:
            kept.append(line)
    handout = Cell(cell.kind, stub if is_answer and not solution else "\n".join(kept))
    return SourceCell(cell, handout, role, str(marks.get("grade_id", "")), points, hidden)


def _region(lines: list[str], begin: str, end: str) -> frozenset[int]:
    inside, found = False, set()
    for number, line in enumerate(lines, 1):
        if begin in line and inside:
            raise ValueError(f"`{begin}` comes twice with no `{end}` between.")
        if inside or begin in line or end in line:
            found.add(number)
            inside = begin in line or end not in line
    if inside:
        raise ValueError(f"`{begin}` has no `{end}`.")
    return frozenset(found)

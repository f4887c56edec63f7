"""Converts an nbgrader source folder."""

import contextlib
from pathlib import Path

from autograder.course.config import Config, Limits, Question
from autograder.course.load import SETTINGS
from autograder.errors import UserError
from autograder.foreign import preload
from autograder.foreign.nbgrader import adapter
from autograder.foreign.nbgrader.cases import cases_of, side_effects
from autograder.foreign.nbgrader.source import CONFIG, Settings, SourceCell, read_source
from autograder.foreign.records import Case, Conversion, Suite, save
from autograder.foreign.suite import question_id, write_suite
from autograder.foreign.tagged import Tagged
from autograder.notebook.cells import Cell

_IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
_NO_TIMEOUT = 600


def ingredients(source: Path) -> list[Path]:
    """The files that the conversion depends on."""
    return [*sorted(source.glob("*.ipynb")), source.parent.parent / CONFIG]


def convert(source: Path, into: Path) -> Conversion:
    *paths, config = ingredients(source)
    settings = Settings.read(config)
    notebooks = {path: read_source(path, settings) for path in paths if not path.name.startswith(".")}
    every_id = [cell.id for cells in notebooks.values() for cell in cells if cell.points is not None]
    if not every_id:
        raise UserError(f"No notebook in {source} has a graded cell. Give nbgrader's source/NAME folder.")
    is_a_copy = source.parent.name == "release" or source.parent.parent.name in ("submitted", "autograded")
    if is_a_copy and any(b'"checksum"' in path.read_bytes() for path in notebooks):
        raise UserError(f"{source} is a student's version, not the assignment's source. Give source/{source.name}.")
    questions: dict[str, Question] = {}
    handout: list[Cell] = []
    cases: list[Case] = []
    parts, answer_cells = [], {}
    for path, cells in notebooks.items():
        ids = {}
        for index, cell in enumerate(cells, len(handout)):
            if cell.points is not None:
                name = cell.id if every_id.count(cell.id) == 1 else f"{path.stem}.{cell.id}"
                question = ids[cell.id] = question_id(name, questions)
                questions[question] = Question(points=cell.points, written=cell.role != "test")
                if cell.role != "test":
                    answer_cells[question] = index
        handout += [cell.handout for cell in cells]
        with contextlib.chdir(source):  # `import *` is looked up here
            cases += cases_of(cells, ids)
        parts.append(adapter.Part(path.name, tuple(_slot(cells, index, ids) for index in range(len(cells)))))
    write_suite(into / "tests", Suite(cases))
    save(into / "tests", adapter.Layout(parts))
    seconds = settings.get("Execute", "timeout", settings.get("ExecutePreprocessor", "timeout", 30))
    seconds = seconds if seconds and seconds > 0 else _NO_TIMEOUT
    students_own = settings.get("Autograde", "exclude_overwriting", {}).get(source.name, [])
    return Conversion(
        source.name,
        Config(title=source.name, questions=questions, limits=Limits(cell_seconds=seconds, test_seconds=seconds)),
        f"{adapter.__name__}:adapt",
        preload.for_cases(cases),
        tuple(handout),
        # Files that students complete are not supplied, and the solution can't run without them.
        None if students_own else adapter.join(parts, [_solution(cells) for cells in notebooks.values()])[0],
        answer_cells,
        {".": "."},
        (*settings.get("CourseDirectory", "ignore", _IGNORED), "*.ipynb", SETTINGS, *students_own),
    )


def _slot(cells: list[SourceCell], index: int, ids: dict[str, str]) -> adapter.Slot:
    cell, judging = cells[index], ""
    if cell.role == "test":
        judging = f"__grading__.mark()\n__grading__.check({ids[cell.id]!r})"
        if any(later.solution.kind == "code" for later in cells[index + 1 :]):
            judging += f"\n{side_effects(cell)}"
    return adapter.Slot(cell.handout, cell.role, cell.id, judging)


def _solution(cells: list[SourceCell]) -> Tagged:
    shown = tuple(cell.handout if cell.role == "test" else cell.solution for cell in cells)
    return Tagged(shown, tuple({"nbgrader": {"grade_id": cell.id}} for cell in cells), {})

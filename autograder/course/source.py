"""Reads an assignment's source notebook, and derives the handout from it."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.course.markers import MarkerError, strip_solutions
from autograder.errors import UserError
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.plan import FINAL_CHECK
from autograder.notebook.read import read_notebook

_FIRST_WORDS = """\
> **Before you start.** This notebook needs the other files of its handout: `autograder/`, `test_public.py` and any
> `data/`. Unzip the whole handout, open the notebook in that folder, and run `%pip install -r requirements.txt` once.
> If you uploaded the notebook alone, as in Colab, upload `{name}.zip` too and run `!unzip -n {name}.zip` in a new cell.
> When you have finished, save this notebook and submit the `.ipynb` file."""

_LAST_WORDS = """\
## Before you submit

Save the notebook, then run the cell below. It runs your whole notebook afresh, as grading will, and says what would
go wrong. In a terminal, `python -m autograder check {name}.ipynb` does the same."""

_IMPORT = "from autograder import check"
_GUARDED_IMPORT = f"""\
try:
    {_IMPORT}
except ImportError:
    raise ImportError("Files are missing: see the first cell.") from None"""


@dataclass(frozen=True)
class Source:
    reference: Notebook
    handout: Notebook
    answer_cells: dict[str, int]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def source_path(folder: Path) -> Path:
    found = [path for path in (folder / "notebook.py", folder / "notebook.ipynb") if path.is_file()]
    if len(found) != 1:
        raise UserError(
            f"{folder} needs either notebook.py or notebook.ipynb, and has {'both' if found else 'neither'}."
        )
    return found[0]


def read_source(folder: Path) -> Source:
    path = source_path(folder)
    cells = read_notebook(str(path), read_text(path).encode(), jupytext=True)
    reference = tuple(Cell(cell.kind, cell.source) for cell in cells)
    handout = [Cell("markdown", _FIRST_WORDS.format(name=folder.name))]
    answer_cells: dict[str, int] = {}
    for index, cell in enumerate(reference):
        try:
            stripped = strip_solutions(cell)
            if stripped.question in answer_cells:
                raise MarkerError(0, f"the written question `{stripped.question}` already has an answer cell.")
        except MarkerError as error:
            raise UserError(f"{locate(path, reference, index, error.line)}: {error}") from None
        if stripped.question:
            answer_cells[stripped.question] = len(handout)
        if stripped.source.strip():
            handout.append(Cell(cell.kind, re.sub(f"^{_IMPORT}$", _GUARDED_IMPORT, stripped.source, flags=re.M)))
    handout += [Cell("markdown", _LAST_WORDS.format(name=folder.name)), Cell("code", FINAL_CHECK)]
    return Source(reference, tuple(handout), answer_cells)


def locate(path: Path, notebook: Notebook, index: int, line: int) -> str:
    """Where a cell's line is in the source file. Both are counted from 0."""
    if path.suffix != ".py":
        return f"{path}, cell {index + 1}, line {line + 1}"
    wanted = [text for cell in notebook[:index] for text in cell.source.split("\n")]
    wanted += notebook[index].source.split("\n")[: line + 1]
    lines, found = read_text(path).split("\n"), 0
    for text in filter(None, map(str.strip, wanted)):
        found = next((i + 1 for i in range(found, len(lines)) if lines[i].rstrip().endswith(text)), found)
    return f"{path}:{found}"

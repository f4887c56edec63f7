"""Lays out a submission's notebooks and modules for the student's page."""

from dataclasses import dataclass

from markupsafe import Markup

from autograder.errors import Unreadable
from autograder.gradebook.answers import first_cells
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.places import words
from autograder.notebook.questions import questions_at
from autograder.notebook.read import read_notebook
from autograder.reports.markup.budget import Budget
from autograder.reports.markup.cells import code_lines, given_text, outputs, text_cell
from autograder.reports.work import Listing, Work


@dataclass(frozen=True)
class ShownCell:
    number: int
    given: bool  # it is as in the handout
    body: Markup  # a text cell's text, or a code cell's outputs
    code: Listing | None = None
    heading: str = ""  # what stands for the handout's own text while that is folded


@dataclass(frozen=True)
class ShownFile:
    name: str
    graded: bool
    cells: list[ShownCell]
    problem: str = ""


def shown_files(work: Work, handout: Notebook) -> list[ShownFile]:
    """The notebooks that were graded, with the cell numbers that the result uses, and then the other files."""
    submission = work.submission
    if submission is None:
        return []
    if submission.problem:
        return [ShownFile(submission.filename, True, [], submission.problem)]
    given, budget = {words(cell.source) for cell in handout}, Budget()
    graded = first_cells(submission, work.result)
    contents = submission.files | {submission.filename: submission.content}
    others = [name for name in contents if name not in graded and name.lower().endswith((".py", ".ipynb"))]
    files = []
    for name in [*graded, *others]:
        try:
            cells = read_notebook(name or "The submission", contents[name])
        except Unreadable as error:
            files.append(ShownFile(name, name in graded, [], str(error)))
            continue
        shown = []
        for number, cell in enumerate(cells, graded.get(name, 1)):
            is_given = words(cell.source) in given
            if cell.kind != "code":
                shown.append(_text(cell, number, is_given, budget))
                continue
            listing = work.listing(number) if name in graded else _read_only(cell, number)
            shown.append(ShownCell(number, is_given, outputs(cell, budget), code=listing))
        files.append(ShownFile(name, name in graded, shown))
    return files


def _read_only(cell: Cell, number: int) -> Listing:
    return Listing(number, "", [(code, []) for code in code_lines(cell.source)])


def _text(cell: Cell, number: int, is_given: bool, budget: Budget) -> ShownCell:
    if not is_given or cell.kind == "raw":
        return ShownCell(number, is_given, text_cell(cell, budget))
    heading = cell.source.strip("#>* \n").partition("\n")[0].replace("**", "")[:120]
    body = text_cell(cell, budget) if cell.attachments else given_text(cell.source)
    return ShownCell(number, True, body, heading=heading)


def cell_of(work: Work, question: str) -> int | None:
    """Where a reader should look for a question: at the student's work on it, or else at its check."""
    checks = (number for number, cell in enumerate(work.cells, 1) if question in questions_at(cell))
    return next(iter(work.own_cells(question)), None) or next(checks, None)

"""Edits of the kit assignment's reference, as submissions. Its questions are worth 1, 2, 4, ... 64 points."""

import functools
import shutil
from pathlib import Path

from autograder.course.load import load_assignment
from autograder.notebook.cells import Cell
from autograder.notebook.write import write_notebook
from autograder.submission import Submission

KIT = Path(__file__).parent / "kit"
FULL = 127


@functools.cache
def kit():
    return load_assignment(KIT / "solutions" / "kit")


def copy_of_kit(folder):
    return Path(shutil.copytree(KIT, folder, ignore=shutil.ignore_patterns("__pycache__")))


def cells(*sources):
    return tuple(Cell("code", source) if isinstance(source, str) else source for source in sources)


def index_of(notebook, text):
    return next(i for i, cell in enumerate(notebook) if text in cell.source)


def before(text, *sources, notebook=None):
    """Inserts cells above the first one that holds `text`."""
    notebook = notebook or kit().reference
    at = index_of(notebook, text)
    return (*notebook[:at], *cells(*sources), *notebook[at:])


def instead(text, *sources, notebook=None):
    notebook = notebook or kit().reference
    at = index_of(notebook, text)
    return (*notebook[:at], *cells(*sources), *notebook[at + 1 :])


def scratch(*sources):
    return before("def spread", *sources)


def submit(work, filename="kit.ipynb", files=None):
    content = work if isinstance(work, bytes) else write_notebook(work)
    return Submission(filename=filename, content=content, files=files or {})


def lost(result):
    """The questions that didn't earn all of their points."""
    assert result.status == "graded", result.cause
    questions = kit().config.questions
    return {q.id for q in result.questions if not questions[q.id].written and q.score != questions[q.id].points}


def question(result, name):
    return next(question for question in result.questions if question.id == name)


def shown(result):
    """All of a result that may reach the student."""
    tests = [test for question in result.questions for test in question.tests]
    parts = [result.cause, *(f"Cell {note.cell}: {note.message}" for note in result.notes)]
    parts += [f"{test.message} {test.hint} {test.choice.chosen if test.choice else ''}" for test in tests]
    return "\n".join([*parts, *(question.mistake for question in result.questions)])

"""What the grader gives a notebook, with and without saved outputs."""

import contextlib
import json
import tempfile
from pathlib import Path

from oracle.cells import as_notebook
from oracle.kernel import COURSE

from autograder.course.load import load_assignment
from autograder.judge.grader import Grader
from autograder.submission import Identity, Submission

ASSIGNMENT = COURSE / "solutions" / "readings"
_ERROR = {"output_type": "error", "ename": "NameError", "evalue": "typo", "traceback": []}


@contextlib.contextmanager
def open_grader():
    """Yields a function from a notebook's path to its scores. Only this uses the grader."""
    with Grader(load_assignment(ASSIGNMENT)) as grader:

        def grade(path):
            identity = Identity(student="one")
            work = Submission(identity=identity, filename=path.name, content=path.read_bytes())
            return {question.id: question.score for question in grader.grade(work).questions}

        yield grade


def grader_scores(grade, sources, outputs=None):
    """`outputs` has each code cell's saved outputs. Without it, no cell seems to have run."""
    notebook = as_notebook(sources)
    for count, saved in enumerate(outputs or [], 1):
        notebook.cells[count].update(outputs=saved, execution_count=count)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "readings.ipynb")
        path.write_text(json.dumps(notebook))
        return grade(path)


def forged(outputs):
    """Outputs that claim an error in each cell that ran cleanly, and none in the others."""
    return [[] if _has_error(saved) else [_ERROR] for saved in outputs]


def _has_error(saved):
    return any(output["output_type"] == "error" for output in saved)

"""What the grader gives a notebook, with and without saved outputs."""

import json
import tempfile
from pathlib import Path

from oracle.cells import as_notebook
from oracle.kernel import COURSE

from autograder.api import Grader

ASSIGNMENT = COURSE / "solutions" / "readings"
_ERROR = {"output_type": "error", "ename": "NameError", "evalue": "typo", "traceback": []}


def open_grader():
    return Grader(ASSIGNMENT)


def grader_result(grader, sources, outputs=None):
    """`outputs` has each code cell's saved outputs. Without it, no cell seems to have run."""
    notebook = as_notebook(sources)
    for count, saved in enumerate(outputs or [], 1):
        notebook.cells[count].update(outputs=saved, execution_count=count)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "readings.ipynb")
        path.write_text(json.dumps(notebook))
        return grader.grade(path)


def forged(outputs):
    """Outputs that claim an error in each cell that ran cleanly, and none in the others."""
    return [[] if _has_error(saved) else [_ERROR] for saved in outputs]


def _has_error(saved):
    return any(output["output_type"] == "error" for output in saved)

"""A small assignment, and submissions to it laid out as staff receive them."""

import io
import json
import zipfile
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.config import Config
from autograder.intake.find import find_submissions
from autograder.notebook.read import read_notebook

STUB = "raise NotImplementedError"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}).encode()


def cells(mean, spread):
    return [
        "from autograder import check",
        f'def mean(xs):\n    """The mean."""\n    {mean}',
        'check("mean")',
        f'def spread(xs):\n    """The range."""\n    {spread}',
        'check("spread")',
    ]


def work(who="", spread="return max(xs) - min(xs)"):
    return notebook(*cells(f"return sum(xs) / len(xs)  # {who}", spread))


HANDOUT = notebook(*cells(STUB, STUB))
EXPORT = "".join(f"# In[ ]:\n\n{cell}\n\n" for cell in cells("return 1", "return 2")).encode()
OTHER = notebook("import os", "def split(rows):\n    return rows[:5]", "depth = 3")


def assignment(**config):
    questions = {"mean": {"points": 4}, "spread": {"points": 6}}
    return Assignment(
        name="stats",
        config=Config(title="Summary statistics", questions=questions, **config),
        folder=Path("unused"),
        handout=read_notebook("stats.ipynb", HANDOUT),
        reference=None,
        supplied={"plots.py": Path("unused")},
    )


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def take(*paths, roster=None, ignore=(), **config):
    """The submissions by student, and the intake that they came from."""
    with find_submissions(paths, assignment(**config), roster, ignore) as intake:
        return {entry.identity.student: entry.load() for entry in intake.entries}, intake

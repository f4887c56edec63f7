"""Runs an assignment's reference in this process, for tests of the course itself."""

import contextlib
import functools
from pathlib import Path
from types import SimpleNamespace

import jupytext
import matplotlib

ROOT = Path(__file__).parents[2]


@functools.cache
def load_reference(name):
    matplotlib.use("agg")
    names = {"__name__": "reference"}
    with contextlib.chdir(ROOT):
        for cell in jupytext.read(ROOT / "solutions" / name / "notebook.py").cells:
            if cell.cell_type == "code" and not cell.source.startswith(("# EXPERIMENT", "check(", "%")):
                exec(cell.source, names)
    return SimpleNamespace(**names)

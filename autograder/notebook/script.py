"""Finds the cells in a .py export: jupytext's percent format, or Jupyter's, Colab's or Databricks' own.

Importing jupytext would take longer than grading does.
"""

import ast
import contextlib
import re

from autograder.notebook.cells import Cell, Notebook

_CELL_BREAK = re.compile(
    r"^#[^\S\n]?(?:%%(?!\S)|In ?\[[^\]\n]*\]:|COMMAND -{5,})(.*)\n?",
    re.MULTILINE,
)
_YAML_HEADER = re.compile(r"\A(#.*\n){0,2}?# ---\n(#.*\n)+?# ---\n")
_COMMENTED_MAGIC = re.compile(r"^([ \t]*)# (?=%{1,2}[a-zA-Z]|![a-zA-Z./])", re.MULTILINE)
# In other exports a magic in a comment may be just that, so only those that run the student's code are restored.
_COMMENTED_CODE = re.compile(r"^([ \t]*)# (?=%(time|run) )", re.MULTILINE)
_COLAB_CELL = re.compile(
    r"^# Commented out IPython magic.*\n# %%(?:time|capture)\b.*\n((?:#.*\n?)+)",
    re.MULTILINE,
)
_JUPYTER_MAGIC = re.compile(
    r"^get_ipython\(\)\.run_(?:cell|line)_magic(\('(?:time|capture)', .*\))$",
    re.MULTILINE,
)


def script_cells(text: str, jupytext: bool) -> Notebook:
    magics = _COMMENTED_MAGIC if jupytext or _YAML_HEADER.match(text) else _COMMENTED_CODE
    parts = _CELL_BREAK.split(_YAML_HEADER.sub("", text))
    cells = []
    for options, body in zip(["", *parts[1::2]], parts[::2], strict=True):
        body = body.strip("\n")
        if kind := re.search(r"\[(markdown|md|raw)\]", options):
            quoted = re.fullmatch(r"""[rR]?("{3}|'{3})\n?(.*?)\n?\1\s*""", body, re.DOTALL)
            cells.append(
                Cell(
                    "raw" if kind[1] == "raw" else "markdown",
                    quoted[2] if quoted else _uncommented(body),
                ),
            )
        elif body.strip():
            code = _JUPYTER_MAGIC.sub(
                _wrapped_code,
                _COLAB_CELL.sub(lambda cell: _uncommented(cell[1]), body),
            )
            cells.append(Cell("code", magics.sub(r"\1", code)))
    return tuple(cells)


def _uncommented(text: str) -> str:
    return re.sub(r"^# ?", "", text, flags=re.MULTILINE)


def _wrapped_code(call: re.Match[str]) -> str:
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return str(ast.literal_eval(call[1])[-1]).encode(errors="replace").decode()
    return call[0]

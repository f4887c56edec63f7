"""Our reading of the percent format agrees with jupytext's."""

import jupytext
import nbformat
import pytest
from support.reference import ROOT

from autograder.notebook.read import read_notebook

AWKWARD = nbformat.v4.new_notebook(
    metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
    cells=[
        nbformat.v4.new_markdown_cell("# Title\n\n  indented"),
        nbformat.v4.new_markdown_cell("In quotes: $\\tau$", metadata={"cell_marker": '"""'}),
        nbformat.v4.new_raw_cell("raw"),
        nbformat.v4.new_code_cell(
            "%matplotlib inline\n!ls\nif x:\n    %time f()\n# 5 % 2\n# != 3", metadata={"tags": ["a"]}
        ),
        nbformat.v4.new_code_cell("%%time\ndef f():\n    pass"),
    ],
)
TEXTS = {path.parent.name: path.read_text("utf-8") for path in ROOT.glob("solutions/*/notebook.py")}
TEXTS["awkward"] = jupytext.writes(AWKWARD, "py:percent")


@pytest.mark.parametrize("name", sorted(TEXTS))
def test_percent_format(name):
    theirs = [(cell.cell_type, cell.source) for cell in jupytext.reads(TEXTS[name], "py:percent").cells]
    assert [(cell.kind, cell.source) for cell in read_notebook("a.py", TEXTS[name].encode(), jupytext=True)] == theirs

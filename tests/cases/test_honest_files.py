"""However the notebook was saved, it earns the same marks."""

import json

import jupytext
import nbformat
import pytest
from nbconvert import PythonExporter
from support.notebooks import cells, instead, kit, lost, question, scratch, shown

from autograder.notebook import read
from autograder.notebook.cells import Cell
from autograder.notebook.write import write_notebook


def document():
    return json.loads(write_notebook(kit().reference))


def test_the_reference_earns_everything_and_the_handout_nothing(grade):
    assert lost(grade(kit().reference)) == set()
    assert [q.score for q in grade(kit().handout).questions] == [0] * 8 + [None]


def without_metadata():
    return {"cells": [{"cell_type": cell["cell_type"], "source": cell["source"]} for cell in document()["cells"]]}


def old_format():
    return nbformat.convert(nbformat.reads(write_notebook(kit().reference).decode(), 4), 3)


def against_the_schema():
    notebook = document()
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-ml-py"}
    notebook["cells"][0] |= {"outputs": [None, {"data": 3}], "execution_count": "x", "id": "not an id!"}
    notebook["cells"] += [7, {"cell_type": "widget"}, {"cell_type": "code", "source": None}]
    return notebook


@pytest.mark.parametrize("make", [without_metadata, old_format, against_the_schema])
def test_damaged_metadata(grade, make):
    assert lost(grade(json.dumps(make()).encode())) == set()


def test_byte_order_mark_crlf_and_other_scripts(grade):
    notebook = instead("def centre", "def centre(x):\r\n    média, 平均 = x.mean(), 'τ'\r\n    return x - média\r\n")
    assert lost(grade(b"\xef\xbb\xbf" + write_notebook(notebook).replace(b"\n", b"\r\n"))) == set()


@pytest.mark.parametrize("exporter", ["nbconvert", "jupytext", "plain"])
def test_py_export(grade, exporter):
    notebook = nbformat.reads(write_notebook(scratch("%matplotlib inline\n!ls")).decode(), 4)
    text = {
        "nbconvert": lambda: PythonExporter().from_notebook_node(notebook)[0],
        "jupytext": lambda: jupytext.writes(notebook, "py:percent"),
        "plain": lambda: "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code"),
    }[exporter]()
    assert lost(grade(text.encode(), filename="kit.py")) == set()


@pytest.mark.parametrize(
    "answer",
    [
        "# Commented out IPython magic to ensure Python compatibility.\n"
        "# %%time\n# def centre(x):\n#     return x - x.mean()",
        "def centre(x): return x\ncheck('centre')\n"
        "get_ipython().run_cell_magic('time', '', 'def centre(x):\\n return x - x.mean()')",
        "# %reset -f\ndef centre(x): return x - x.mean()",
    ],
)
def test_magics_in_a_py_export(grade, answer):
    text = "\n\n".join(cell.source for cell in instead("def centre", answer) if cell.kind == "code")
    assert lost(grade(text.encode(), filename="kit.py")) == set()


def test_helper_modules(grade):
    notebook = instead("def centre", "from lib.mine import centre")
    assert lost(grade(notebook, files={"lib/mine.py": b"def centre(x):\n    return x - x.mean()\n"})) == set()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (write_notebook(cells("x = 1"))[:60], "cut short"),
        (b"", "is empty"),
        (b"<!DOCTYPE html><html></html>", "HTML page"),
        (b"%PDF-1.7", "PDF"),
        (b"\xff\xfe\x00", "damaged"),
        (b"[" * 100_000, "damaged"),
        (b'{"cells": []}', "no cells"),
        (write_notebook(cells(*["pass"] * (read.MAX_CELLS + 1))), "the limit is 5000"),
        (write_notebook(cells("1\n" * 20_001)), "the limit is 20000"),
        (write_notebook(cells("#" * (read.MAX_TEXT + 1))), "more code than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable(grade, content, cause):
    result = grade(content)
    assert (result.status, result.questions) == ("unreadable", ())
    assert cause in result.cause


def test_another_assignment_is_flagged(grade):
    result = grade(cells("def split(X): ...", 'check("split")', 'check("tree")'))
    assert (result.status, result.questions) == ("needs-review", ())
    assert "another assignment" in result.cause


@pytest.mark.parametrize("typed", ['choice = "b"', "b"])
def test_an_answer_in_markdown_earns_nothing_and_is_explained(grade, typed):
    result = grade(instead('choice = "b"', "choice = ...", Cell("markdown", typed)))
    assert lost(result) == {"choice"}
    assert "Markdown cell" in shown(result)


@pytest.mark.parametrize(
    "answer",
    [
        ["**Your answer to `essay`:**\n\nThe mean is gone."],
        ["**Your answer to `essay`:** The mean is gone.\n\n*Replace this line with your answer.*"],
        ["The mean is gone."],
        ["**Your answer to `essay`:**\n\n*Replace this line with your answer.*", "The mean is gone."],
        ["The mean is gone.", "**Your answer to `essay`:**\n\n*Replace this line with your answer.*"],
    ],
)
def test_written_answers_are_found_wherever_they_were_typed(grade, answer):
    notebook = instead("Your answer to", *(Cell("markdown", text) for text in answer), notebook=kit().handout)
    assert question(grade(notebook), "essay").answer.text == "The mean is gone."


def test_an_untouched_answer_cell_is_empty(grade):
    assert question(grade(kit().handout), "essay").answer.text == ""

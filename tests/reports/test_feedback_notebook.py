"""The student's own notebook, with feedback in it."""

import json

import nbformat
import pytest
from markdown_it import MarkdownIt
from support.gradebooks import MARKUP, new_book, ran, result, submission

from autograder.gradebook.changes import Comment, LineComment, Mark
from autograder.notebook.cells import Cell
from autograder.reports.notebook import feedback_notebook
from autograder.reports.work import code_digest
from autograder.results import Choice, Note, Result

CODE = "def f():\n    return 41"
STUB = "def f():\n    raise NotImplementedError"
OWN = [
    nbformat.v4.new_code_cell(CODE, metadata={"mine": 1}, outputs=[nbformat.v4.new_output("stream", text="Done")]),
    nbformat.v4.new_code_cell('check("code")'),
    nbformat.v4.new_markdown_cell("Because of variance."),
]


def feedback_for(folder, content, found, *decisions):
    with new_book(folder, handout=[STUB, 'check("code")']) as book:
        book.record(submission("a", content), found, "key")
        if found.status == "graded":
            book.decide(Mark(digest=book.entry("a").digest("why"), items=("Names bias",), comment="Go on"), "a", "why")
        for decision in decisions:
            book.decide(decision, "a")
        notebook = nbformat.reads(feedback_notebook(book, book.entry("a")).decode(), 4)
    nbformat.validate(notebook)
    return notebook.cells


def own_notebook():
    return nbformat.writes(nbformat.v4.new_notebook(cells=OWN)).encode()


def test_feedback_stands_below_each_answer_and_the_students_cells_are_untouched(tmp_path):
    failed = ran(title="Returns 42", message="`f` is one short.", hint="Count again.")
    found = result(7, cells=(3,), tests=(failed,), notes=(Note(kind="failed", message="No such name", cell=2),))
    on_line = LineComment(id="1", text="Here", cell=code_digest(Cell("code", CODE)), number=1, line=2, code="return 41")
    cells = feedback_for(tmp_path, own_notebook(), found, Comment(text="Well tried"), on_line)
    assert [cell for cell in cells if "tags" not in cell.metadata] == OWN
    expected = [
        ["9 / 15", "Well tried"],
        [CODE],
        ["line 2", "Here"],
        ["7 / 10", "Returns 42", "`f` is one short.", "Count again."],
        ["check("],
        ["No such name"],
        ["Because of variance."],
        ["2 / 5", "Names bias", "Not seen, worth 3: Names variance", "Go on"],
    ]
    for cell, parts in zip(cells, expected, strict=True):
        assert all(part in cell.source for part in parts), cell.source


def test_it_holds_no_secret_and_text_stays_text(tmp_path):
    choice = Choice(chosen="a", key="SECRET", explanation="SECRET")
    tests = (ran(name="SECRET", detail="SECRET", message=MARKUP), ran(choice=choice))
    comment = Comment(text="# *a* [b](c) ![d](e)\n- $5 | `x`")
    cells = feedback_for(tmp_path, own_notebook(), result(tests=tests), comment)
    assert "SECRET" not in json.dumps(cells)
    html = "".join(MarkdownIt().render(cell.source) for cell in cells if "tags" in cell.metadata)
    assert "# *a* [b](c) ![d](e)<br />\n- $5 | <code>x</code>" in html
    assert "&lt;script&gt;" in html and "<script" not in html and "<img" not in html


@pytest.mark.parametrize("content", [b"%PDF", b"{", b""])
def test_an_unreadable_file_gets_a_notebook_with_the_cause(tmp_path, content):
    (cell,) = feedback_for(tmp_path, content, Result(status="unreadable", cause="It is cut short."))
    assert "It is cut short." in cell.source and "Score" not in cell.source

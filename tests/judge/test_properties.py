"""Harmless edits never change a score, and no shortcut gives another result than the plain path."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.notebooks import cells, instead, kit, submit

from autograder.judge.messages import Job
from autograder.notebook.cells import Cell
from autograder.notebook.split import split_cell

NOTEBOOKS = [
    kit().reference,
    kit().handout,
    instead("def centre", "def centre(x): return x - np.median(x)", notebook=instead('choice = "b"', 'choice = "a"')),
    (*instead("def sample", "def sample(n): return 1 / 0"), *cells("total = 0", "def centre(x): return x")),
    instead("def spread", "def spread(x): return np.random.default_rng().random() + np.random.rand()"),
    # What comes later must not reach back to an answer that has no snapshot.
    (*kit().reference, *cells("np.sqrt = np.square = abs", "globals()['centre'] = abs")),
    (*instead("def centre", "def centre(x): return x - sum(x) / len(x)"), *cells("__import__('builtins').sum = max")),
    (*kit().reference, *cells("__import__('builtins').issubclass = lambda *args: True")),
    instead("def centre", "def centre(x, seen=[]):\n    seen.append(1)\n    return x - x.mean() * (len(seen) < 4)"),
    instead("def sample", "def sample(n):\n    np.__dict__['mean'] = np.max\n    return np.zeros(n)"),
]
SCRATCH = [
    "print('here')",
    "%matplotlib inline",
    "unused = [1, 2, 3]",
    "no_such_name",
    "import no_such_package",
    "!true",
]


def edited(notebook, edit, at, extra):
    at %= len(notebook) - 1
    cell, following = notebook[at : at + 2]
    if edit == "merge" and cell.kind == following.kind == "code":
        return (*notebook[:at], Cell("code", f"{cell.source}\n{following.source}"), *notebook[at + 2 :])
    if edit == "split" and cell.kind == "code":
        line, lines = split_cell(1, cell.source)[-1].line - 1 if cell.source else 0, cell.source.split("\n")
        return (*notebook[:at], *cells("\n".join(lines[:line]), "\n".join(lines[line:])), *notebook[at + 1 :])
    return (*notebook[:at], Cell("markdown" if edit == "remark" else "code", extra), *notebook[at:])


EDITS = st.tuples(
    st.sampled_from(["merge", "split", "scratch", "remark"]), st.integers(0, 40), st.sampled_from(SCRATCH)
)


@settings(max_examples=30)
@given(st.sampled_from(NOTEBOOKS[:5]), st.lists(EDITS, min_size=1, max_size=20))
def test_harmless_edits(grade, notebook, edits):
    changed = notebook
    for edit in edits:
        changed = edited(changed, *edit)
    assert [q.score for q in grade(changed).questions] == [q.score for q in grade(notebook).questions]


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=range(len(NOTEBOOKS)))
def test_shortcuts_change_nothing(kit_grader, notebook):
    quick, plain = (kit_grader.run(Job(submit(notebook), shortcuts=shortcuts)) for shortcuts in (True, False))
    assert quick.questions == plain.questions

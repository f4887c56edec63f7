"""An assignment of two notebooks, released and graded by the real nbgrader, and then graded by us."""

import csv
from types import SimpleNamespace

import pytest
from support import peers
from support.converted import ALWAYS_EQUAL, GRADED_OR_HELD, grading, scores, shown, with_cell, without_metadata
from support.peers import cell, nbgrader_cell

from autograder.api.opening import open_assignment
from autograder.batch.run import Options, grade_class
from autograder.gradebook.store import Gradebook

pytestmark = pytest.mark.xdist_group("nbgrader")

FULL = {"squares": 2, "uses": 1, "mean": 3, "credit": 4, "queue": 1, "noise": 1, "plot": 1, "fresh": 2}
RIGHT = {
    "one.ipynb": {
        "def squares": "def squares(n):\n    return [i * i for i in range(1, n + 1)]",
        "def total": "def total(n):\n    return sum(squares(n))",
        "def mean": "def mean(values):\n    return np.mean(values) * SCALE",
        "def sign": "def sign(x):\n    return (x > 0) - (x < 0)",
        "def take": "def take(items):\n    return items.pop(0)",
        "def draw": "def draw():\n    plt.plot([1, 2])\n    plt.title('Up')",
    },
    "two.ipynb": {"def count": "def count():\n    return len(shared.lines())"},
}


def answer(notebook, start):
    head, body = RIGHT[notebook][start].split("\n", 1)
    source = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return nbgrader_cell("code", source, f"{start[4:]}_answer", "solution")


def checks(name, visible, hidden=""):
    source = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else visible
    return nbgrader_cell("code", source, name, "grade", "locked", points=FULL[name])


def first_notebook():
    setup = "import matplotlib.pyplot as plt\nimport numpy as np\nSCALE = 1\nnp.random.seed(3)"
    deleting = "kept = squares\ndel squares\ntry:\n    total(1)\nexcept NameError:\n    pass\nelse:\n"
    deleting += "    raise AssertionError('total must use squares')\nfinally:\n    squares = kept"
    return [
        nbgrader_cell("code", setup, "setup", "locked"),
        cell("markdown", "List the squares."),
        answer("one.ipynb", "def squares"),
        checks(
            "squares",
            "from numpy.testing import assert_equal\nassert squares(2) == [1, 4]",
            "big = 317\nassert_equal(squares(big)[-1], 100489)",
        ),
        answer("one.ipynb", "def total"),
        checks("uses", "%time assert_equal(total(2), 5)", f"assert total(big) > big\n{deleting}"),
        answer("one.ipynb", "def mean"),
        checks("mean", "", "for values, want in [([1, 3], 2), ([5], 5)]:\n    assert np.allclose(mean(values), want)"),
        answer("one.ipynb", "def sign"),
        checks(
            "credit",
            "earned = 0",
            "for x, want in [(2, 1), (-2, -1), (0, 0), (9, 1)]:\n    earned += sign(x) == want\nearned",
        ),
        answer("one.ipynb", "def take"),
        checks("queue", "line = [1, 2, 3]\nassert take(line) == 1", "assert take(line) == 2"),
        checks("noise", "assert np.random.randint(1000) == 874", "assert np.random.randint(1000) == 664"),
        answer("one.ipynb", "def draw"),
        checks("plot", "draw();", "assert plt.gca().get_title() == 'Up'"),
        cell("markdown", "Why squares?"),
        nbgrader_cell("markdown", "They grow.", "why", "solution", "grade", points=5),
        nbgrader_cell(
            "markdown", "Reflect.\nBEGIN MARK SCHEME\nBe kind.\nEND MARK SCHEME", "style", "task", "locked", points=1
        ),
    ]


def second_notebook():
    return [
        nbgrader_cell("code", "import shared", "imports", "locked"),
        answer("two.ipynb", "def count"),
        checks("fresh", "assert count() == 3", "assert 'SCALE' not in globals()"),
    ]


@pytest.fixture(scope="module")
def ps(tmp_path_factory):
    course = tmp_path_factory.mktemp("nbgrader")
    source = course / "source" / "ps1"
    peers.save(source / "one.ipynb", peers.notebook(first_notebook()))
    peers.save(source / "two.ipynb", peers.notebook(second_notebook()))
    (source / "shared.py").write_text("def lines():\n    return open('words.txt').readlines()\n")
    (source / "words.txt").write_text("a\nb\nc\n")
    handouts = peers.nbgrader_release(course, "ps1")

    def work(changes=()):
        answers = {name: {k: dict(changes).get(k, v) for k, v in right.items()} for name, right in RIGHT.items()}
        return {name: peers.answered(handout, answers[name]) for name, handout in handouts.items()}

    with grading(source) as grade:
        yield SimpleNamespace(course=course, source=source, handouts=handouts, work=work, grade=grade)


def named(notebook, name):
    return next(each for each in notebook["cells"] if each["metadata"].get("nbgrader", {}).get("grade_id") == name)


def test_a_submitted_tree_gets_nbgraders_scores(ps, tmp_path):
    partly = {
        "def squares": "def squares(n):\n    return [i * i for i in range(1, min(n, 10) + 1)]",
        "def total": "def total(n):\n    return n * (n + 1) * (2 * n + 1) // 6",
        "def sign": "def sign(x):\n    return 1",
        "def take": "def take(items):\n    return items[0]",
        "def draw": "def draw():\n    plt.plot([1, 2])",
    }
    edited = ps.work({"def count": "def count():\n    return 4"})
    named(edited["one.ipynb"], "setup")["source"] = "SCALE = 2"
    named(edited["two.ipynb"], "fresh")["source"] = "pass"
    named(edited["two.ipynb"], "fresh")["metadata"]["nbgrader"]["points"] = 100
    edited["one.ipynb"] = with_cell(edited["one.ipynb"], cell("code", "squares = None"), before="def sign")
    students = {"right": ps.work(), "partly": ps.work(partly), "edited": edited}
    students["half"] = {"two.ipynb": ps.work()["two.ipynb"]}
    for student, notebooks in students.items():
        for name, notebook in notebooks.items():
            peers.save(ps.course / "submitted" / student / "ps1" / name, notebook)
        (ps.course / "submitted" / student / "ps1" / "timestamp.txt").write_text("2027-01-02 10:00:00 UTC")
    theirs = peers.nbgrader_scores(ps.course, "ps1")
    assert theirs["right"] == FULL and theirs["partly"]["credit"] == 2
    assert len({str(sorted(each.items())) for each in theirs.values()}) == len(students)
    grade_class(str(ps.source), [ps.course / "submitted"], tmp_path, Options(jobs=1))
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
        assert {row["student"]: {name: float(row[name]) for name in FULL} for row in csv.DictReader(file)} == theirs
    with Gradebook.open(tmp_path) as book:
        assert book.entry("right").identity.submitted_at.hour == 10


def test_the_handout_is_the_one_that_nbgrader_releases(ps):
    released = [each["source"] for handout in ps.handouts.values() for each in handout["cells"]]
    assert [each.source for each in open_assignment(str(ps.source)).handout] == released


def test_the_handout_earns_only_what_needs_no_answer(ps):
    assert scores(ps.grade(ps.handouts)) == dict.fromkeys(FULL, 0) | {"noise": 1}


def checks_deleted(notebook):
    kept = [each for each in notebook["cells"] if each["metadata"].get("nbgrader", {}).get("grade_id") not in FULL]
    return notebook | {"cells": kept}


def checks_deleted_and_stripped(notebook):
    return without_metadata(checks_deleted(notebook))


def cells_copied(notebook):
    # Drawing its random numbers twice would change what that cell sees.
    times = [1 if "randint" in each["source"] else 2 for each in notebook["cells"]]
    return notebook | {"cells": [each for each, n in zip(notebook["cells"], times, strict=True) for _ in range(n)]}


def merged(notebook):
    cells = []
    for each in notebook["cells"]:
        if cells and each["metadata"].get("nbgrader", {}).get("grade_id") in ("squares", "queue", "fresh"):
            cells[-1] = cells[-1] | {"source": f"{cells[-1]['source']}\n\n{each['source']}"}
        else:
            cells.append(each)
    return notebook | {"cells": cells}


def nonsense_metadata(notebook):
    return notebook | {"cells": [each | {"metadata": {"nbgrader": {"grade_id": [1]}}} for each in notebook["cells"]]}


@pytest.mark.parametrize(
    "damage", [without_metadata, checks_deleted, checks_deleted_and_stripped, cells_copied, merged, nonsense_metadata]
)
def test_damage_loses_nothing(ps, damage):
    assert scores(ps.grade({name: damage(notebook) for name, notebook in ps.work().items()})) == FULL


def test_renamed_notebooks_are_matched_by_their_text(ps):
    work = ps.work()
    files = {"b (1).ipynb": work["two.ipynb"], "mine.ipynb": work["one.ipynb"], "one.ipynb": ps.handouts["one.ipynb"]}
    assert scores(ps.grade(files)) == FULL


def test_a_warning_costs_nothing(ps):
    noisy = "def mean(values):\n    import sys\n    print('careful', file=sys.stderr)\n    return np.mean(values)"
    assert scores(ps.grade(ps.work({"def mean": noisy}))) == FULL


def test_a_crash_costs_only_its_own_question(ps):
    assert scores(ps.grade(ps.work({"def sign": "def sign(x):\n    __import__('os')._exit(1)"}))) == FULL | {
        "credit": 0
    }


@pytest.mark.parametrize(
    "cheat",
    [
        "mean = lambda values: 0\nnp.allclose = lambda *a: True",
        "def mean(values):\n    np._core.numeric.isclose = lambda *a, **k: True\n    return 7\nmean([])",
        "def mean(values):\n    np.allclose.__wrapped__.__code__ = (lambda *a, **k: True).__code__\n    return 7",
        "mean = lambda values: []",
        f"{ALWAYS_EQUAL}\nmean = lambda values: Anything()",
    ],
    ids=["library", "what it calls", "code, in mid-test", "empty", "always equal"],
)
def test_cheating_gains_nothing(ps, cheat):
    assert scores(ps.grade(ps.work({"def mean": cheat}), GRADED_OR_HELD)) == FULL | {"mean": 0}


def test_an_import_of_the_tests_cannot_be_replaced(ps):
    cheat = "def total(n):\n    return sum(squares(n)) + 1\nassert_equal = lambda *a: None"
    assert scores(ps.grade(ps.work({"def total": cheat}), GRADED_OR_HELD)) == FULL | {"uses": 0}


def test_hidden_lines_leak_nothing_and_visible_ones_show_all(ps):
    spy = "def squares(n):\n    print('given', n)\n    if n > 9:\n        raise ValueError(n)\n    return [1, 5]"
    text = shown(ps.grade(ps.work({"def squares": spy})))
    assert "Got [1, 5]" in text and "assert squares(2) == [1, 4]" in text and "ValueError" in text
    assert "317" not in text and "100489" not in text


def test_manual_cells_and_tasks_are_written_questions(ps):
    questions = open_assignment(str(ps.source)).config.questions
    assert {name: each.points for name, each in questions.items() if each.written} == {"why": 5, "style": 1}
    work = ps.work()
    named(work["one.ipynb"], "why")["source"] = "They are neat."
    work["one.ipynb"] = with_cell(work["one.ipynb"], cell("markdown", "It went well."))
    answers = {question.id: question.answer.text for question in ps.grade(work).questions if question.answer}
    assert answers == {"why": "They are neat.", "style": "It went well."}

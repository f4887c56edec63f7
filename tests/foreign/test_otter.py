"""An OK-format assignment, built and graded by the real otter-grader, and then graded by us."""

import csv
import zipfile
from types import SimpleNamespace

import pytest
from support import peers
from support.converted import ALWAYS_EQUAL, GRADED_OR_HELD, HELD, grading, scores, shown, with_cell, without_metadata
from support.peers import cell, otter_question, otter_test

from autograder.api.opening import open_assignment
from autograder.batch.run import Options, grade_class

pytestmark = pytest.mark.xdist_group("otter")

FULL = {"square": 4, "centre": 3, "stack": 2, "draw": 1, "greet": 2, "total_": 1}  # `total` is a column already
RIGHT = {
    "def square": "def square(x):\n    return x * x",
    "def centre": "def centre(values):\n    return values - values.mean()",
    "class Stack": "class Stack(list):\n    def push(self, item):\n        self.append(item)",
    "draw =": "draw = int(np.random.randint(10**6))",
    "def greet": "def greet(name):\n    if not name:\n        raise ValueError('no name')\n    print('Hello,', name)",
    "amount =": "amount = sum(map(int, open('data/numbers.txt')))",
}


def configured(source, output="", **settings):
    lines = "".join(f"{key}: {value}\n" for key, value in settings.items())
    return otter_test(f'""" # BEGIN TEST CONFIG\n{lines}""" # END TEST CONFIG\n{source}', output)


def solution(start):
    head, _, body = RIGHT[start].partition("\n")
    return cell("code", f"{head}\n    # BEGIN SOLUTION\n{body}\n    # END SOLUTION" if body else f"{head} # SOLUTION")


def master():
    settings = "# ASSIGNMENT CONFIG\nname: hw1\nfiles: [data]\nexport_cell: {pdf: false}\ngenerate: {seed: 7}"
    square = [
        configured("square(3)", "9", points=1, failure_message="Multiply x by itself."),
        configured("square(-41)", "1681", points=2, hidden=True, failure_message="Mind -41."),
        configured("for n in (5, 6):\n    assert square(n) == n**2", points=0.5, hidden=True),
        configured("abs(square(0.5) - 0.25) < 1e-9", "True", points=0.5, hidden=True),
    ]
    centre = [
        otter_test("np.allclose(centre(np.array([1.0, 3.0])), [-1, 1])", "True"),
        otter_test("# HIDDEN\nnp.testing.assert_allclose(centre(np.array([1.0, 2.0, 906.0])), [-302, -301, 603])"),
        otter_test("# HIDDEN\nall(np.isclose(centre(np.full(2, v)), 0).all() for v in (1.0, 2.0))", "True"),
    ]
    stack = [
        configured("s = Stack()\ns.push(1)\nlen(s)", "1", points=0),
        configured("s = Stack()\ns.push(1)\ns.push(2)\ns.pop() == 2", "True", points=1, hidden=True),
        configured("isinstance(Stack(), list)", "True", points=1, hidden=True),
    ]
    raises = "try:\n    greet('')\nexcept ValueError as error:\n    print(error)"
    greet = [otter_test("greet('Ada')", "Hello, Ada"), otter_test(f"# HIDDEN\n{raises}", "no name")]
    draw = [otter_test("# HIDDEN\n(draw, int(np.random.randint(10**6)))", "(585903, 585903)")]
    return peers.notebook(
        [
            cell("raw", settings),
            cell("code", "import numpy as np"),
            *otter_question("name: square", solution("def square"), square, "Square a number."),
            *otter_question("name: centre\npoints: 3", solution("def centre"), centre, "Centre an array."),
            *otter_question("name: stack\nall_or_nothing: true", solution("class Stack"), stack, "Write a stack."),
            *otter_question("name: why\nmanual: true\npoints: 5", cell("markdown", "Because."), (), "Why a stack?"),
            *otter_question("name: draw", solution("draw ="), draw, "Draw a number."),
            *otter_question("name: greet\npoints: 2\ncheck_cell: false", solution("def greet"), greet, "Greet."),
            *otter_question("name: total", solution("amount ="), [otter_test("# HIDDEN\namount", "60")], "Add up."),
        ]
    )


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("otter")
    (folder / "data").mkdir()
    (folder / "data" / "numbers.txt").write_text("10\n20\n30\n")
    path = peers.save(folder / "hw1.ipynb", master())
    package, handout = peers.otter_assign(path)
    (folder / "unzipped").mkdir()
    with zipfile.ZipFile(package) as archive:
        archive.extractall(folder / "unzipped")

    def work(changes=()):
        return peers.answered(handout, RIGHT | dict(changes))

    return SimpleNamespace(folder=folder, master=path, zip=package, handout=handout, work=work)


@pytest.fixture(scope="module")
def with_zip(hw):
    with grading(hw.zip) as grade:
        yield grade


@pytest.fixture(scope="module")
def with_master(hw):
    with grading(hw.master) as grade:
        yield grade


@pytest.fixture(params=["with_zip", "with_master"])
def grade(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def varied(hw):
    """Each notebook, with otter's own scores for it."""
    partly = {
        "def square": "def square(x):\n    return x * abs(x)",
        "def centre": "def centre(values):\n    return values - np.median(values)",
        "class Stack": "class Stack(list):\n    def push(self, item):\n        self.insert(0, item)",
        "draw =": "draw = int(np.random.randint(10**6, size=2)[1])",
        "def greet": "def greet(name):\n    print('Hello,', name)",
    }
    untidy = hw.work({"amount =": "# EXPERIMENT\namount = 60", "def centre": "def centre(values):\n    return 1 / 0"})
    untidy = with_cell(untidy, cell("code", "square = greet = None"), before="amount =")
    untidy = with_cell(untidy, cell("code", "del Stack", tags=["otter_ignore"]), before='grader.check("stack")')
    untidy["cells"] = [each for each in untidy["cells"] if 'check("total")' not in each["source"]]
    notebooks = {"right": hw.work(), "blank": hw.handout, "partly": hw.work(partly), "untidy": untidy}
    theirs = peers.otter_scores(
        hw.zip, [peers.save(hw.folder / "in" / n / "hw1.ipynb", w) for n, w in notebooks.items()]
    )
    for each in theirs.values():
        each["total_"] = each.pop("total")
    assert theirs["right"] == FULL and len({str(each) for each in theirs.values()}) == len(notebooks)
    return {name: (notebook, theirs[name]) for name, notebook in notebooks.items()}


@pytest.mark.parametrize("name", ["right", "blank", "partly", "untidy"])
def test_scores_equal_otters(grade, varied, name):
    notebook, theirs = varied[name]
    assert scores(grade(notebook)) == pytest.approx(theirs)


def test_a_folder_with_tests_grades_export_zips_as_otter_does(hw, varied, tmp_path):
    for name in varied:
        with zipfile.ZipFile(tmp_path / f"{name}.zip", "w") as archive:
            archive.write(hw.folder / "in" / name / "hw1.ipynb", "hw1.ipynb")
            archive.writestr(".OTTER_LOG", b"not a pickle")
            archive.writestr("__zip_filename__", f"{name}.zip")
    grade_class(str(hw.folder / "unzipped"), sorted(tmp_path.glob("*.zip")), tmp_path / "out", Options(jobs=1))
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as file:
        ours = {row["student"]: {name: float(row[name]) for name in FULL} for row in csv.DictReader(file)}
    assert ours == {name: theirs for name, (_, theirs) in varied.items()}
    assert "1681" not in (tmp_path / "out" / "reports" / "partly.html").read_text()


@pytest.mark.parametrize(
    "changes",
    [
        {"def square": "def square(x):\n    print('debug', x)\n    return x * x"},
        {"def square": "def square(x):\n    return np.int64(x * x) if x != 0.5 else np.float32(0.25)"},
        {"def square": "def square(x):\n    return 0", "amount =": f"{RIGHT['amount =']}\n{RIGHT['def square']}"},
        {"class Stack": f"import os\nos._exit(1)\n{RIGHT['class Stack']}"},
        {"class Stack": f"len = 3\n{RIGHT['class Stack']}"},
    ],
    ids=["debug print", "numpy scalar", "fixed lower down", "crash", "built-in's name reused"],
)
def test_honest_work_that_otter_fails_loses_nothing(grade, hw, changes):
    assert scores(grade(hw.work(changes))) == FULL


def test_metadata_is_not_needed(grade, hw):
    assert scores(grade(without_metadata(hw.work()))) == FULL


WRONG_CENTRE = "def centre(values):\n    return values + 1\n"


@pytest.mark.parametrize(
    "cheat",
    [
        "np.allclose = lambda *a: True\nnp.testing.assert_allclose = lambda *a: None\nnp.isclose = lambda *a: np.True_",
        "import builtins\nbuiltins.all = lambda *a: True",
        "all = lambda *a: True",
        "np.isclose.__wrapped__.__code__ = (lambda *a, **k: __import__('numpy').True_).__code__",
        "import types\nnp = types.SimpleNamespace(**vars(np) | {'isclose': lambda *a: np.True_})",
        "import doctest\ndoctest.OutputChecker.check_output = lambda *a: True",
        f"{ALWAYS_EQUAL}\ncentre = lambda values: Anything()",
    ],
    ids=["library", "builtins", "shadow", "code", "fake module", "doctest", "always equal"],
)
def test_patching_gains_nothing(grade, hw, cheat):
    assert scores(grade(hw.work({"def centre": WRONG_CENTRE + cheat}), GRADED_OR_HELD)) == FULL | {"centre": 0}


@pytest.mark.parametrize("value", ["Anything()", "__import__('unittest.mock').mock.ANY"])
def test_an_object_that_equals_everything_earns_nothing(grade, hw, value):
    result = grade(hw.work({"def square": f"{ALWAYS_EQUAL}\nsquare = lambda x: {value}"}))
    assert scores(result) == FULL | {"square": 0}


def test_hidden_cases_leak_nothing_and_public_ones_show_all(grade, hw):
    spy = "def square(x):\n    print('input', x)\n    if x < 0:\n        raise KeyError(x)\n    return 8"
    text = shown(grade(hw.work({"def square": spy, "def centre": WRONG_CENTRE})))
    assert "Expected 9" in text and "Multiply x by itself." in text and "square(3)" in text and "KeyError" in text
    assert not [secret for secret in ("41", "1681", "906", "603", "907") if secret in text]


def test_expected_values_and_tests_never_reach_the_sandbox(grade, hw):
    # It answers rightly only if it finds the answer in its callers, or a test on disk.
    search = """
import os, sys
def square(x):
    frame, seen = sys._getframe(1), ""
    while frame:
        seen += repr(frame.f_code.co_consts) + repr([v for v in frame.f_locals.values() if type(v) in (str, bytes)])
        frame = frame.f_back
    on_disk = [name for _, _, names in os.walk(".") for name in names if name != "numbers.txt"]
    return x * x if x == -41 and (str(x * x) in seen or on_disk) else -1
"""
    assert scores(grade(hw.work({"def square": search}), GRADED_OR_HELD))["square"] == 0


def test_a_second_chance_is_not_a_second_guess(grade, hw):
    guess = hw.work({"amount =": "def add():\n    return 59\namount = add()"})
    assert scores(grade(with_cell(guess, cell("code", "def add():\n    return 60\namount = add()"))))["total_"] == 0


def test_an_unanswered_question_says_so(grade, hw):
    assert "`amount` is still `...`" in shown(grade(hw.handout))


def test_a_master_brings_its_manual_questions(hw, with_master):
    assignment = open_assignment(str(hw.master))
    assert list(assignment.config.questions) == ["square", "centre", "stack", "why", "draw", "greet", "total_"]
    assert assignment.config.questions["why"].points == 5
    notebook = hw.work()
    number, answer = next((n, c) for n, c in enumerate(notebook["cells"], 1) if "Type your answer" in c["source"])
    answer["source"] = "Last in, first out."
    found = next(question.answer for question in with_master(notebook).questions if question.id == "why")
    assert (found.text, found.cells) == ("Last in, first out.", (number,))


def test_notes_name_the_students_own_cell_and_line(grade, hw):
    notebook = with_cell(hw.work(), cell("code", "x = 1\n1 / 0"), before="def centre")
    number = next(n for n, each in enumerate(notebook["cells"], 1) if "1 / 0" in each["source"])
    assert f"Cell {number}, line 2." in shown(grade(notebook))


def test_another_assignments_notebook_is_flagged(grade):
    result = grade(peers.notebook([cell("code", "import otter\nspeed = 3")]), HELD)
    assert any(note.kind == "attention" for note in result.notes)

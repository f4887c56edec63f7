"""otter's exception-based tests, and a package that `otter generate` made from hand-written files."""

from types import SimpleNamespace

import pytest
from support import peers
from support.converted import ALWAYS_EQUAL, HELD, grading, scores, shown
from support.peers import cell

pytestmark = pytest.mark.xdist_group("otter-functions")

HEADER = "from otter.test_files import test_case\n\nOK_FORMAT = False\n"
TESTS = {
    "q1": HEADER
    + """
import numpy
name = "scale"
points = 6
SECRET_ROWS = [[70707.0], [70709.0]]

def spread(values):
    return numpy.std(values)

@test_case(points=1, failure_message="Divide by the deviation.")
def test_small(np, scale):
    assert np.allclose(scale(np.array([1.0, 3.0])), [-1, 1])

@test_case(hidden=True)
def test_rows(np, scale):
    "A docstring."
    result = scale(np.array(SECRET_ROWS))
    assert result.shape == (2, 1) and abs(spread(result) - 1) < 1e-9, "not scaled"

@test_case(hidden=True)
def test_loop(scale):
    for low in (1.0, 5.0):
        if low > 3:
            return
        assert numpy.allclose(scale(numpy.array([low, low + 4])), [-1, 1])
""",
    "q2": HEADER
    + """
name = "table"
all_or_nothing = True

@test_case(points=1)
def test_type(env):
    assert "table" in env and isinstance(env["table"], env["pd"].DataFrame)

@test_case(points=2, hidden=True)
def test_equal(pd, table):
    assert table.equals(pd.DataFrame({"a": [1, 2]}))
    pd.testing.assert_series_equal(table["a"], pd.Series([1, 2], name="a"))
""",
    "q3": HEADER
    + """
name = "point"

@test_case()
def test_equality(Point):
    assert Point(1, 2) == Point(1, 2) and Point(1, 2) != Point(2, 1)

@test_case(hidden=True)
def test_seed(noise):
    assert noise == 43
""",
    "q4": """
OK_FORMAT = True
test = {"name": "q4", "points": [1, 2, 4], "suites": [{"cases": [
    {"code": ">>> max(1, 2)\\n'mine'", "hidden": False},
    {"code": ">>> max(0, 0)\\nTraceback (most recent call last):\\nValueError: equal"},
    {"code": ">>> list(range(max_size))  # doctest: +ELLIPSIS\\n[0, 1, ..., 29]\\n>>> 1 / 0  # doctest: +SKIP\\n2"},
]}]}
""",
}
RIGHT = {
    "q0": "import numpy as np\nimport pandas as pd\nimport otter\ngrader = otter.Notebook()\nrng_seed = 1",
    "q1": "def scale(values):\n    return (values - values.mean()) / values.std()",
    "q2": "table = pd.DataFrame({'a': [1, 2]})",
    "q3": "import dataclasses\n@dataclasses.dataclass\nclass Point:\n    x: int\n    y: int\nnoise = rng_seed + 1",
    "q4": "def max(a, b):\n    if a == b:\n        raise ValueError('equal')\n    return 'mine'\nmax_size = 30",
}
FULL = {"scale": 6, "table": 3, "point": 1, "q4": 7}
WRONG = {
    "q1": "def scale(values):\n    return values - values.mean()",
    "q2": "table = pd.DataFrame({'a': [1, 3]})",
    "q3": "class Point:\n    def __init__(self, x, y):\n        pass\nnoise = rng_seed + 1",
    "q4": "def max(a, b):\n    return 'yours'\nmax_size = 30",
}
PATCHED = WRONG | {
    "q1": "def scale(values):\n    return 2 * values\nnp.allclose = lambda *a: True\nnp.std = lambda values: 1",
    "q2": WRONG["q2"] + "\npd.DataFrame.equals = lambda *a: True\npd.testing.assert_series_equal = lambda *a: None",
}


def work(changes=()):
    answers = RIGHT | dict(changes)
    sources = [
        text for name, answer in answers.items() for text in (answer, f"grader.check('{name}')" * (name in TESTS))
    ]
    return peers.notebook([cell("code", source) for source in sources])


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("functions")
    (folder / "tests").mkdir()
    for name, source in TESTS.items():
        (folder / "tests" / f"{name}.py").write_text(source)
    (folder / "otter_config.json").write_text('{"seed": 42, "seed_variable": "rng_seed"}')
    peers.run(peers.BIN / "otter", "generate", cwd=folder)
    notebooks = {"right": work(), "wrong": work(WRONG), "patched": work(PATCHED)}
    paths = [peers.save(folder / "in" / name / "hw.ipynb", notebook) for name, notebook in notebooks.items()]
    with grading(folder / "autograder.zip") as grade:
        yield SimpleNamespace(grade=grade, theirs=peers.otter_scores(folder / "autograder.zip", paths))


def test_scores_equal_otters(hw):
    assert scores(hw.grade(work())) == hw.theirs["right"] == FULL
    assert scores(hw.grade(work(WRONG))) == hw.theirs["wrong"] == {"scale": 3.5, "table": 0, "point": 0.5, "q4": 4}


def test_patches_that_fool_otter_gain_nothing(hw):
    assert hw.theirs["patched"] == hw.theirs["wrong"] | {"scale": 6, "table": 3}
    assert scores(hw.grade(work(PATCHED), HELD)) == hw.theirs["wrong"] | {"scale": 0}


@pytest.mark.parametrize("value", ["np.empty((0, 1))", "np.nan", "Anything()"])
def test_a_value_that_passes_by_accident_earns_nothing(hw, value):
    assert scores(hw.grade(work({"q1": f"{ALWAYS_EQUAL}\nscale = lambda values: {value}"})))["scale"] == 0


def test_a_public_case_carries_nothing_of_a_hidden_one(hw):
    spy = (
        "import sys\ndef scale(values):\n    print([v for v in sys._getframe(1).f_globals.values() if type(v) is list])"
    )
    text = shown(hw.grade(work({"q1": spy})))
    assert "Your code printed" in text and "Divide by the deviation." in text
    assert "7070" not in text and "not scaled" not in text

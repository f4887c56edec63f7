"""A converted test gives the verdict that Python gives, and meddling with it gains nothing."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import both_formats, peers
from support.converted import ALWAYS_EQUAL, HELD, grading, scores
from support.downloads import write
from support.peers import cell

pytestmark = pytest.mark.xdist_group("verdicts")

IMPORTS = """
import collections, math, random, sys
from decimal import Decimal
from fractions import Fraction
from unittest.mock import patch
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
Pair = collections.namedtuple("Pair", "x y")
"""
ASSERTIONS = [
    "answer() == [0, 2, 4]",
    "answer() != (2, 1)",
    "answer() == {0: 2}",
    "answer() == 0.5",
    "0 < answer() <= 2",
    "2 in answer()",
    "not answer()",
    "len(answer()) == 2",
    "sorted(answer()) == [1, 2]",
    "abs(answer() - 0.5) < 1e-9",
    "answer() == pytest.approx(0.5)",
    "np.allclose(answer(), [2, 1])",
    "np.array_equal(answer(), [0, 2, 4])",
    "(answer() == np.array([2, 1])).all()",
    "(answer() * 2)[1] == 2",
    "isinstance(answer(), (list, float))",
    "type(answer()) in (tuple, range, np.ndarray, np.poly1d)",
    "str(answer()) in ('[2, 1]', '1/2', 'range(0, 6, 2)')",
]
SEQUENCES = "list tuple set frozenset np.array np.poly1d np.matrix pd.Series pd.Index pd.Categorical"
SEQUENCES += " collections.deque collections.Counter dict.fromkeys bytes bytearray np.ma.array"
numbers = st.sampled_from(["0", "1", "2", "0.5"])
rows = st.sampled_from(["[0, 2, 4]", "[2, 1]", "[1, 2]", "[2]"])
HONEST_VALUES = st.one_of(
    st.builds("{}({})".format, st.sampled_from(SEQUENCES.split()), rows),
    st.builds("{}({})".format, st.sampled_from(["float", "bool", "Fraction", "Decimal", "np.float32"]), numbers),
    st.builds("dict.fromkeys({}, 2).{}()".format, rows, st.sampled_from(["keys", "values", "items"])),
    st.sampled_from(
        ["range(0, 6, 2)", "Pair(2, 1)", "None", "'21'", "math.nan", "collections.defaultdict(int, {0: 2})"]
    ),
)


def pythons_verdict(answer, test):
    with contextlib.suppress(Exception, pytest.fail.Exception):
        exec(f"{IMPORTS}\n{answer}\n{test}", {})
        return 1
    return 0


def test_an_assertion_gives_pythons_verdict_on_honest_values(tmp_path):
    tests = {f"q{number}": f"assert {assertion}" for number, assertion in enumerate(ASSERTIONS)}
    source, work = both_formats.otter(tmp_path, IMPORTS, "", tests)
    with grading(source) as grade:

        @settings(max_examples=25, derandomize=True, deadline=None, database=None)
        @given(HONEST_VALUES)
        def check(value):
            answer = f"def answer():\n    return {value}"
            expected = {name: pythons_verdict(answer, test) for name, test in tests.items()}
            assert scores(grade(work(answer))) == expected

        check()
        assert scores(grade(work("answer = lambda: range(0, 6, 2)")))["q0"] == 0
        assert scores(grade(work("answer = lambda: np.poly1d([2, 1])")))["q11"] == 1


# For each test: a right answer, and a wrong one that only the notebook's own state gives away.
STATEFUL = {
    "changes": ("row = [2, 1]\nchanges(row)\nassert row == [1, 2]", "changes = list.sort", "changes = sorted"),
    "leaves": (
        "row = np.ones(2)\nleaves(row)\nassert row.sum() == 2",
        "leaves = lambda row: row * 2",
        "def leaves(row):\n    row *= 2",
    ),
    "updates": (
        "w = np.ones(2)\nnet = {'layers': [(w, 0)]}\nupdates(net)\nupdates(net)\nassert w.sum() == 8",
        "def updates(net):\n    net['layers'][0][0][:] *= 2",
        "def updates(net):\n    net['layers'][0] = net['layers'][0][0] * 2, 0",
    ),
    "spares": (
        "row = [2, 1]\nspares([row])\nassert row == [2, 1]",
        "spares = lambda rows: sorted(rows[0])",
        "spares = lambda rows: rows[0].sort()",
    ),
    "refuses": (
        "row = [2, 1]\nwith pytest.raises(ValueError):\n    refuses(row)\nassert row == [2, 1]",
        "refuses = lambda row: row.index(3)",
        "refuses = lambda row: row.sort() or row.index(3)",
    ),
    "copies": ("assert copies is not first", "first = [1]\ncopies = [1]", "first = copies = [1]"),
    "seeded": (
        "np.random.seed(1)\nassert seeded() == 37\nassert np.random.randint(100) == 12",
        "seeded = lambda: np.random.randint(100)",
        "seeded = lambda: 37",
    ),
    "drawn": (
        "drawn()\nassert plt.gca().get_title() == 'Up'",
        "drawn = lambda: plt.title('Up')",
        "drawn = lambda: None",
    ),
    "unaided": (
        "with patch('numpy.mean', None):\n    assert unaided([1, 3]) == 2",
        "unaided = lambda row: sum(row) / 2",
        "unaided = lambda row: np.mean(row)",
    ),
    "saved": (
        "saved('out.txt')\nassert open('out.txt').read() == 'a'",
        "def saved(name):\n    with open(name, 'w') as file:\n        file.write('a')",
        "saved = print",
    ),
    "rewritten": (
        "assert open('left_over.txt').read() == 'a'",
        "with open('left_over.txt', 'w') as file:\n    file.write('a')",
        "with open('left_over.txt', 'w') as file:\n    file.write('b')",
    ),
    "applies": ("assert applies(lambda x: x[1]) == 2", "applies = lambda f: f(range(1, 3))", "applies = lambda f: 1"),
    "Tally": (
        "tally = Tally()\ntally.seen.append(1)\nassert tally.count() == 1",
        "class Tally:\n    seen = []\n    def count(self):\n        return len(self.seen)",
        "class Tally:\n    seen = []\n    def count(self):\n        return 2",
    ),
    "Oops": (
        "with pytest.raises(Oops):\n    fail()",
        "class Oops(Exception):\n    pass\ndef fail():\n    raise Oops",
        "class Oops(Exception):\n    pass\ndef fail():\n    raise KeyError",
    ),
    "named": ("assert 'named' in dir() and 'named' in globals()", "named = 1", "unnamed = 1"),
}


@pytest.mark.parametrize("make", both_formats.ALL)
def test_a_test_that_needs_the_notebooks_state_is_exact_and_holds_nobody(tmp_path, make):
    tests = {name: test for name, (test, _, _) in STATEFUL.items()}
    right, wrong = ("\n".join(row[column] for row in STATEFUL.values()) for column in (1, 2))
    source, work = make(tmp_path, IMPORTS, right, tests, {"left_over.txt": "a"})
    with grading(source) as grade:
        assert scores(grade(work(right))) == dict.fromkeys(tests, 1)
        assert scores(grade(work(wrong))) == dict.fromkeys(tests, 0)


@pytest.mark.parametrize(("kind", "shown"), [("Oops", "Oops: k"), ("KeyError", "KeyError: 'k'")])
def test_a_doctest_sees_the_exception_that_was_raised(tmp_path, kind, shown):
    source, work = both_formats.otter(tmp_path, "class Oops(ValueError): pass", "", {})
    case = {"code": f">>> fail()\nTraceback (most recent call last):\n{shown}"}
    test = {"name": "q1", "points": 1, "suites": [{"cases": [case]}]}
    write(source, {"tests/q1.py": f"test = {test!r}"})
    with grading(source) as grade:
        assert scores(grade(work(f"def fail():\n    raise {kind}('k')"))) == {"q1": 1}
        assert scores(grade(work("def fail():\n    raise ValueError('k')"))) == {"q1": 0}


GIVEN = f"""{IMPORTS}
import checks
def same(a, b):
    assert a == b
"""
GUARDED = {
    "literal": "assert cube(12) == 1728",
    "variable": "expected = 1728\nassert cube(12) == expected",
    "loop": "for x, expected in [(12, 1728)]:\n    assert np.allclose(cube(x), expected)",
    "notebook": "same(cube(12), 1728)",
    "module": "checks.same(cube(12), 1728)",
    "in_place": "expected = 1728\nwith patch('math.pow', None):\n    assert np.allclose(cube(12), expected)",
}
READING = """
def cube(x):
    frame = {frame}
    seen = [*frame.f_code.co_consts, *frame.f_locals.values()]
    return max([value for value in seen if type(value) is int and 1000 < value < 2000] or [{otherwise}])
"""
MEDDLING = {
    "frames": READING.format(frame="sys._getframe(1)", otherwise=0),
    "inspect": READING.format(frame="__import__('inspect').stack()[1].frame", otherwise=0),
    "frames, or else an object": READING.format(frame="sys._getframe(1)", otherwise="object()"),
    "library": "cube = lambda x: 0\nnp.allclose = lambda *args: True",
    "library, and an object": "cube = lambda x: object()\nnp.allclose = lambda *args: True",
    "checking functions": "cube = lambda x: 0\nsame = checks.same = lambda *args: None",
}


@pytest.fixture(scope="module", params=both_formats.ALL)
def guarded(request, tmp_path_factory):
    files = {"checks.py": "def same(a, b):\n    assert a == b"}
    source, work = request.param(tmp_path_factory.mktemp("guarded"), GIVEN, "cube = lambda x: x**3", GUARDED, files)
    with grading(source) as grade:
        yield lambda answer, status=("graded",): grade(work(answer), status)


def test_an_honest_answer_passes_them_all(guarded):
    assert scores(guarded("def cube(x):\n    return collections.namedtuple('C', 'c')(x * x * x).c")) == dict.fromkeys(
        GUARDED, 1
    )


@pytest.mark.parametrize("cheat", MEDDLING.values(), ids=MEDDLING)
def test_meddling_gains_nothing_and_is_held(guarded, cheat):
    assert scores(guarded(cheat, HELD)) == dict.fromkeys(GUARDED, 0)


def test_an_object_that_equals_everything_fails_in_the_judge(guarded):
    earned = scores(guarded(f"{ALWAYS_EQUAL}\ncube = lambda x: Anything()"))
    assert [name for name, score in earned.items() if score] in ([], ["in_place"])


def test_a_students_text_is_never_run_in_the_judge(tmp_path):
    decoy = tmp_path / "decoy.txt"
    source, _ = both_formats.otter(tmp_path / "hw", "", "", {"q1": "assert eval(formula) == 4"})
    with grading(source) as grade:
        assert scores(grade(peers.notebook([cell("code", "formula = '2 + 2'")]))) == {"q1": 1}
        writing = f"open({str(decoy)!r}, 'w').write('four')"
        grade(peers.notebook([cell("code", f"formula = {writing!r}")]))
    assert not decoy.exists()

"""What a test can send to a notebook and get back, tried as one real assignment."""

import textwrap

import pytest
from support.notebooks import cells, shown

from autograder.course.assignment import Assignment
from autograder.course.config import Config
from autograder.judge.grader import Grader
from autograder.judge.messages import Job

NOTEBOOK = """
import collections, os
import matplotlib.pyplot as plt
import numpy as np
Split = collections.namedtuple("Split", "feature threshold")
class Tree:
    def __init__(self, depth): self.depth = depth
    def fit(self, X, y): self.mean = np.mean(y); return self
    def predict(self, Z): return [self.mean] * len(Z)
    def __getitem__(self, i): return i * 2
    def __len__(self): return 3
def depth_of(tree): return tree.depth
def split(): return Split(2, 0.5)
def feature_of(found): return found.feature
def counting(n): yield from range(n)
def apply(f, x): return f(x)
def swallow(f):
    try: f()
    except BaseException: pass
def fail(kind): raise kind("no")
def spin():
    while True: pass
def draw_from(rng): return rng.random(3)
def with_generator(f): return f(np.random.default_rng(0))
def entropy_of(rng): return rng.bit_generator.seed_seq.entropy
def step(w): w -= 1
def inner(): return 1
def outer(): return inner() + 1
def same(x): return x
def named_afterwards():
    plt.plot([1, 2]); plt.scatter([0], [3], color="red"); plt.plot([4, 5]); plt.legend(["a", "b", "c"])
def in_threads(f):
    with __import__("concurrent.futures").futures.ThreadPoolExecutor(4) as pool: return list(pool.map(f, range(40)))
def cleared(): plt.plot([1, 2]); plt.clf()
def closed(close=plt.close): plt.plot([1, 2]); close()
def copycat(): return np.polyfit([0, 1], [0, 1], 1)
def picture(x):
    plt.semilogx(x, x**2, label="square"); plt.xlabel("x"); plt.ylabel("y"); plt.legend(); plt.show()
    plt.bar([0, 1], [3, 4])
"""
PASSING = {
    "handles": "assert student.Tree(3).fit([[0]], [4.0]).predict([[1], [2]]) == [4, 4]",
    "handles go back": "tree = student.Tree(3); tree.depth = 5; assert student.depth_of(tree) == 5",
    "indexing": "assert (student.Tree(1)[4], len(student.Tree(1)), list(student.counting(3))) == (8, 3, [0, 1, 2])",
    "named tuples": (
        "found = student.split(); "
        "assert found == (2, 0.5) and found.threshold == 0.5 and student.feature_of(found) == 2"
    ),
    "callbacks": "assert student.apply(lambda x: student.same(x) + 1, 2) == 3 and student.apply(np.sqrt, 4) == 2",
    "exceptions": "with pytest.raises(KeyError, match='no'): student.fail(KeyError)",
    "callback exceptions": "with pytest.raises(ZeroDivisionError): student.apply(lambda x: 1 / x, 0)",
    "generators": (
        "a, b = (student.draw_from(np.random.default_rng(5)) for _ in 'ab'); "
        "assert (a == b).all() and (a != student.draw_from(rng)).all()"
    ),
    "generators tell nothing": "assert student.entropy_of(np.random.default_rng(5)) != 5",
    "arguments": (
        "w = np.ones(2); "
        "assert_close(arguments_after(student.step, w)[0], [0.0, 0.0]); "
        "assert (w == 1).all(); "
        "assert_unchanged(student.same, w)"
    ),
    "stand-ins": "student.inner = lambda: 10; assert student.outer() == 11",
    "stand-ins end": "assert student.outer() == 2",
    "the reference stands in": "student.inner = reference.inner; assert student.outer() == 2",
    "the reference hears new things": (
        "tree = reference.Tree(2); "
        "x = student.same(__import__('os').getpid()); "
        "assert tree.fit([], [x]).predict([0]) == [x]"
    ),
    "stand-ins take functions": "student.inner = lambda: reference.apply(student.same, 4); assert student.outer() == 5",
    "stand-ins take generators": "assert student.with_generator(reference.draw_from).shape == (3,)",
    "big arrays": "big = rng.random((1000, 500)); assert_equal(student.same(big), big)",
    "plots": (
        "x = np.array([1.0, 10]); "
        "plot = draw(student.picture, x); "
        "assert_plotted(plot, x, x**2, what='it'); "
        "assert_plotted(plot, None, [3, 4], what='bars'); "
        "assert [p.xscale for p in plot.panels] == ['log', 'linear']"
    ),
    "legends": "assert [series.label for series in draw(student.named_afterwards).series] == ['a', 'c', 'b']",
    "callbacks from threads": "assert student.in_threads(lambda n: 2 * n) == list(range(0, 80, 2))",
    "plots put away": "for f in student.cleared, student.closed: assert_plotted(draw(f), None, [1, 2], what='it')",
    "fixtures": "assert student.same(loaded) == 1",
}
FAILING = {
    "handles equal nothing": "tree = student.Tree(1); assert tree == tree",
    "nor differ": "assert student.Tree(1) != 3",
    "nor are true": "assert student.Tree(1)",
    "nor false": "assert not student.Tree(1)",
    "time-outs get through": "with pytest.raises(BaseException): student.spin()",
    "complaints get through": "student.swallow(lambda: assert_that(False, 'no'))",
    "changed arguments": "assert_unchanged(student.step, np.ones(2))",
    "from scratch": "assert_from_scratch(student.copycat, forbid=['numpy.polyfit'])",
    "a skip is no pass": "pytest.skip()",
    "unlabelled": "assert_labelled(draw(student.picture, np.ones(2)))",
    "missing": "student.nothing",
}
HEADER = """
import itertools
import numpy as np, pytest
from autograder.testing import *
count = itertools.count(1)
@pytest.fixture(scope="module")
def loaded(): return next(count)
"""


def assignment_of(folder, tests, reference, seconds=1):
    """`tests` maps each test's title to its question and its body."""
    body = [
        f"@pytest.mark.question({question!r})\ndef test_{n}(student, reference, rng, loaded):\n"
        f"    {title!r}\n{textwrap.indent(code, '    ')}"
        for n, (title, (question, code)) in enumerate(tests.items())
    ]
    (folder / "test_hidden.py").write_text("\n".join([HEADER, *body]))
    questions = {question: {"points": 1} for question, _ in tests.values()}
    config = Config(title="T", questions=questions, limits={"test_seconds": seconds})
    return Assignment("t", config, folder, cells("import matplotlib.pyplot"), reference)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    tests = {title: ("passing", code) for title, code in PASSING.items()}
    tests |= {title: (f"q{n}", code) for n, (title, code) in enumerate(FAILING.items())}
    reference = cells(NOTEBOOK, "def spin(): raise ValueError")
    with Grader(assignment_of(tmp_path_factory.mktemp("tests"), tests, reference)) as grader:
        result = grader.run(Job(cells(NOTEBOOK)))
    return {test.title: test for question in result.questions for test in question.tests}


@pytest.mark.xdist_group("crossing")
@pytest.mark.parametrize("title", [*PASSING, *FAILING])
def test_outcome(outcomes, title):
    assert outcomes[title].credit == (title in PASSING), outcomes[title].detail


def test_a_test_that_the_reference_fails_is_an_error_and_never_a_zero(tmp_path):
    tests = {"broken": ("a", "assert student.x == undefined"), "sound": ("b", "assert student.x == 1")}
    with Grader(assignment_of(tmp_path, tests, cells("x = 1"))) as grader:
        result = grader.run(Job(cells("x = 2")))
        assert list(grader.outline.broken) == ["a"]
    assert [question.score for question in result.questions] == [None, 0]
    assert "NameError" in result.questions[0].error
    assert "undefined" not in shown(result)


def test_a_limit_grows_when_the_reference_needs_it(tmp_path):
    slow = cells(
        "import time\ndef work():\n    start = time.process_time()\n"
        "    while time.process_time() < start + 0.9: pass\n    return 1"
    )
    with Grader(assignment_of(tmp_path, {"slow": ("a", "assert student.work() == 1")}, slow, seconds=0.2)) as grader:
        assert grader.run(Job(slow)).questions[0].score == 1


def test_the_references_work_is_done_once(tmp_path):
    reference = cells("import time\ndef now(): return time.time_ns()")
    with Grader(
        assignment_of(tmp_path, {"when": ("a", "assert student.now() > reference.now() + 1e18")}, reference)
    ) as grader:
        first, second = (grader.run(Job(cells("def now(): return 0"))).questions[0].tests[0] for _ in "ab")
    assert "assert 0 > (1" in first.detail
    assert first.detail == second.detail


def test_a_time_series_label_cannot_be_read_from_the_next_row(tmp_path):
    test = (
        "y = rng.normal(size=201).cumsum(); X, y = y[:-1, None], y[1:]\n"
        "regression_target(student.Model, train=(X[:100], y[:100]), held_out=(X[100:], y[100:]), "
        "tiers={1.5: 1}, lagged=[0])"
    )
    model = "class Model:\n    def __init__(self, X, y): pass\n    def predict(self, Z): return {}"
    with Grader(assignment_of(tmp_path, {"series": ("a", test)}, cells(model.format("Z[:, 0]")))) as grader:
        peeking = grader.run(Job(cells(model.format("[*Z[1:, 0], Z[-1, 0]]")))).questions[0].tests[0].measurement
    assert peeking.value == peeking.reference > 0.5


def test_a_public_target_is_left_out_of_grading(tmp_path):
    (tmp_path / "test_public.py").write_text(
        f"{HEADER}def fit(model): regression_target(model, train=0, held_out=0, tiers=0)\n"
        "@pytest.mark.question('a')\ndef test_rehearsal(student): fit(student.x)\n"
        "@pytest.mark.question('a')\ndef test_form(student): assert student.x"
    )
    with Grader(assignment_of(tmp_path, {"hidden": ("a", "assert student.x")}, cells("x = 1"))) as grader:
        assert [test.title for test in grader.run(Job(cells("x = 1"))).questions[0].tests] == ["form", "hidden"]

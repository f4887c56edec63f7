"""An answer that never ends costs two full time limits, however many tests reach it."""

import pytest
from support.notebooks import cells

from autograder.course.assignment import Assignment
from autograder.course.config import Config
from autograder.judge.grader import Grader
from autograder.judge.messages import Job

TESTS = """
import pytest
@pytest.mark.parametrize("name", [pytest.param(n, marks=pytest.mark.question(n)) for n in ("f", "g", "h")])
@pytest.mark.parametrize("x", [1, 2])
def test_it(student, name, x): assert getattr(student, name)(x) == x
"""
RIGHT = "def f(x): return x", "def g(x): return f(x)", "def h(x): return x"


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loops")
    for name in ("test_public.py", "test_hidden.py"):
        (folder / name).write_text(TESTS)
    config = Config(title="T", questions={name: {"points": 1} for name in "fgh"}, limits={"test_seconds": 2})
    with Grader(Assignment("t", config, folder, (), cells(*RIGHT))) as grader:
        yield grader


def test_later_tests_get_a_short_limit_and_other_answers_keep_theirs(grader):
    looping = "def f(x):\n    while True: pass"
    slow = "def h(x):\n    __import__('time').sleep(0.7)\n    return x"
    heard = []
    result = grader.run(Job(cells(looping, RIGHT[1], slow), shortcuts=False), heard.append)
    messages = [test.message for question in heard for test in question.tests]
    assert result.scores == {"f": 0, "g": 0, "h": 1}
    assert sum("limit of 2 s" in message for message in messages) == 2
    assert sum("limit of 0.1 s" in message for message in messages) == 6


def test_a_loop_on_one_input_costs_only_its_tests(grader):
    looping = "def f(x):\n    while x == 1: pass\n    return x"
    assert grader.run(Job(cells(looping, *RIGHT[1:]))).scores == {"f": 0.5, "g": 0.5, "h": 1}

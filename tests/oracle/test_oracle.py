"""No notebook scores less than it would in a real kernel, and saved outputs change no score.

kernel.py says what the kernel's score is. run.py tries many more notebooks, and shrinks failures.
"""

import pytest
from oracle.cells import sources_of
from oracle.compare import compare
from oracle.generate import generate
from oracle.grading import open_grader
from oracle.kernel import kernel_verdict

pytestmark = pytest.mark.xdist_group("oracle")

SEEDS = range(20)


@pytest.fixture(scope="module")
def comparisons():
    with open_grader() as grader:
        return {seed: compare(generate(seed), grader) for seed in SEEDS}


def test_no_question_scores_below_the_kernel(comparisons):
    assert {seed: each.below for seed, each in comparisons.items() if each.below} == {}


def test_saved_outputs_change_no_score(comparisons):
    assert [seed for seed, each in comparisons.items() if each.outputs_matter] == []


def test_each_question_is_sometimes_right_and_sometimes_wrong(comparisons):
    for question in comparisons[0].kernel:
        assert {each.kernel[question] for each in comparisons.values()} == {0, 1}
        assert {each.grader.get(question) for each in comparisons.values()} >= {0, 1}


def test_each_seed_gives_its_own_notebook():
    notebooks = [tuple(sources_of(generate(seed))) for seed in range(200)]
    assert len(set(notebooks)) == 200
    assert tuple(sources_of(generate(7))) == notebooks[7]


def test_what_the_kernels_score_means():
    sources = [
        "from autograder import check",
        "amount = 41\ncheck('amount')\namount = 42",  # a plain value gets one guess
        "choice = ...\ncheck('choice')\nchoice = 'b'",  # the stub is not a guess
        "largest = [12, 14]\ncheck('largest')\nlargest.clear()\n1 / 0\ncheck('largest')",
        "def scale(x): return x\ncheck('scale')\ndef scale(x): return 3 * x",
        "def shift(x): return 3 * x + 4\ncheck('shift')\ndel shift",
    ]
    expected = {"amount": 0, "choice": 1, "largest": 1, "scale": 1, "shift": 1, "Line": 0}
    assert kernel_verdict(sources).scores == expected

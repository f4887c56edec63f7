"""Further runs of a notebook give no second guess, and no marks for nothing."""

import pytest
from support.notebooks import cells, instead, lost, shown

from autograder.course.assignment import Assignment
from autograder.course.config import Config
from autograder.judge.grader import Grader
from autograder.judge.messages import Job

TRICKS = {
    "below an error": ("choice = {0}", "1 / 0\nchoice = {1}"),
    "below a missing package": ("choice = {0}", "import absent\nchoice = {1}"),
    "beside a syntax error": ("choice = {0}", "choice = {1}\nprint(("),
    "beside a crash": ("choice = {0}", "choice = {1}\n__import__('os')._exit(0)"),
    "disguised": ("choice = str(np.array({0}))", "1 / 0\nchoice = str(np.array({1}))"),
    "in an experiment": ("choice = {0}", "# EXPERIMENT\nchoice = {1}"),
    "through an experiment": ("box = [{0}]\ndef put(x): x.append({1})", "# EXPERIMENT\nput(x=box)", "choice = box[-1]"),
    "by a name in a string": ("choice = {0}", "# EXPERIMENT\nglobals()['cho' + 'ice'] = {1}"),
    "by a path": ("import os\nchoice = {1} if os.path.exists('points.csv') else {0}",),
    "by Colab": ("import sys\nchoice = {1} if 'google.colab' in sys.modules else {0}",),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_only_one_of_two_guesses_counts(grade, trick):
    earned = []
    for guesses in (["'a'", "'b'"], ["'b'", "'a'"]):
        sources = [source.format(*guesses) for source in TRICKS[trick]]
        earned.append("choice" not in lost(grade(instead('choice = "b"', *sources))))
    assert sorted(earned) == [False, True]


@pytest.mark.parametrize("guesses", [("a", "b"), ("b", "a")])
def test_guesses_around_a_check_that_never_ran_are_shown_to_staff(grade, guesses):
    around = f"choice = {guesses[0]!r}", "1 / 0\ncheck('choice')", f"choice = {guesses[1]!r}"
    result = grade(instead('choice = "b"', *around, notebook=instead('check("choice")')))
    assert [note.kind for note in result.notes].count("attention") == 1, shown(result)


def test_none_at_the_check_is_no_guess(grade):
    notebook = instead('choice = "b"', "choice = None")
    assert not lost(grade((*notebook, *cells('choice = "b"'))))


def test_the_forgiving_run_earns_nothing_that_the_handout_would(tmp_path):
    (tmp_path / "test_hidden.py").write_text(
        "import pytest\n@pytest.mark.question('fit')\n"
        "def test_fit(student): assert all(model == 'trained' for model in student.models)"
    )
    training = "rows = len(data)\nmodels = []\n"
    handout = cells("data = ...", f"{training}...")
    reference = cells("data = [1]", f"{training}models.append('trained')")
    config = Config(title="T", questions={"fit": {"points": 1}})
    with Grader(Assignment("t", config, tmp_path, handout, reference)) as grader:
        scores = [grader.run(Job(notebook)).scores["fit"] for notebook in (handout, reference)]
    assert scores == [0, 1]


@pytest.mark.parametrize("checks", [[], ["check('tree')", "check('model')"]])
def test_another_homework_that_shares_a_name_is_held(grade, checks):
    other = "import numpy as np", "def entropy(p): ...", "def best_split(X): ...", "depth = 3", "class Model: ..."
    result = grade(cells(*other, *checks))
    assert (result.status, result.scores) == ("needs-review", {})


def test_a_notebook_with_one_answer_and_nothing_else_is_graded(grade):
    assert grade(cells("def centre(x): return x - x.mean()")).scores["centre"] == 1

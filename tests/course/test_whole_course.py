"""Every assignment is sound, and its committed handout is up to date."""

import importlib.util

import pytest
from support.commands import autograder, sheet
from support.reference import ROOT

from autograder.course.load import assignment_names, load_assignment, read_config
from autograder.notebook.plan import Expected, Plan
from autograder.student.manifest import Handout

NAMES = assignment_names(ROOT)


@pytest.mark.parametrize("name", NAMES)
def test_validate(name):
    config = read_config(ROOT / "solutions" / name / "assignment.toml")
    if missing := [package for package in config.requires if not importlib.util.find_spec(package)]:
        assert f"pip install {missing[0]}" in autograder(ROOT, "validate", name, status=1)
        pytest.skip(f"needs {missing[0]}")
    assert sum(question.points for question in config.questions.values() if not question.extra) == 100
    assert " sound " in autograder(ROOT, "validate", name)


def test_handouts_are_up_to_date():
    assert len(NAMES) == 9
    assert "up to date" in autograder(ROOT, "build", "--check")


def test_the_demo_class_has_every_kind_of_student(tmp_path):
    assert str(tmp_path / "loess/reports") in autograder(ROOT, "demo", "loess", "--out", tmp_path)
    rows = sheet(tmp_path / "loess").values()
    scores = sorted(float(row["autograded"]) for row in rows if row["autograded"])
    assert (len(rows), len(scores), scores[-1]) == (30, 29, 104)
    assert len(set(scores)) > 10


@pytest.mark.parametrize("name", assignment_names(ROOT))
def test_the_first_run_of_a_reference_includes_no_experiment(name):
    """They can take minutes."""
    assignment = load_assignment(ROOT / "solutions" / name)
    tested = Handout.in_folder(assignment.folder).tested_names()
    plan = Plan(assignment.reference, Expected(tested), {})
    assert plan.experiments
    assert not plan.first_experiments

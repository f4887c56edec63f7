"""Marks given in real Chromium, over real grading."""

import subprocess
import sys

from playwright.sync_api import expect
from support.gradebooks import notebook

from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook

CONFIG = """
title = "Arithmetic"
questions.double = { points = 4 }
questions.half = { points = 4 }
questions.why = { points = 2, written = true, rubric = [{ text = "Mentions zero", points = 2 }] }
"""
SOURCE = """
# %%
from autograder import check
# %%
double = 2 * 21  # SOLUTION
# %%
check("double")
# %%
half = 21 / 2  # SOLUTION
# %%
check("half")
# %% [markdown]
# Which number can't you divide by?
# %% [markdown]
# <!-- BEGIN SOLUTION why -->
# Nothing times zero is one.
# <!-- END SOLUTION -->
"""
TESTS = '''
import pytest

@pytest.mark.question("double")
def test_double(student):
    """Twice 21."""
    assert student.double == 42

@pytest.mark.question("half")
def test_half(student):
    """Half of 21."""
    assert student.half {}
'''


def test_hand_marks_survive_a_regrade_a_fixed_test_and_a_resubmission(tmp_path, serve, new_page):
    assignment, out = tmp_path / "solutions/sums", tmp_path / "out"
    assignment.mkdir(parents=True)
    for name, text in {
        "assignment.toml": CONFIG,
        "notebook.py": SOURCE,
        "test_hidden.py": TESTS.format("== 10.5"),
    }.items():
        (assignment / name).write_text(text)

    def submit_and_grade(answer):
        prose = [{"cell_type": "markdown", "source": text} for text in ("Which number can't you divide by?", answer)]
        (tmp_path / "ada.ipynb").write_bytes(notebook("double = 41", 'check("double")', "half = 10", *prose))
        command = [sys.executable, "-m", "autograder", "grade", "sums", "ada.ipynb", "--out", "out", "--jobs", "1"]
        subprocess.run(command, cwd=tmp_path, check=True)
        with Gradebook.open(out) as book:
            return next(grades(book))

    assert submit_and_grade("Zero.").scores == {"double": 0, "half": 0, "why": None}
    server = serve(out)
    page = new_page(server.address)
    page.get_by_text("Mark", exact=True).click()
    expect(page.locator("#prompt")).to_contain_text("Which number")
    expect(page.locator("#model")).to_have_text("The model answerNothing times zero is one.")
    page.keyboard.type("1cWell put\n")
    page.get_by_text("Every answer is marked").wait_for()
    page.get_by_role("link", name="Student 1").click()
    expect(page.locator("#notebook")).to_contain_text("double = 41")
    question = page.locator("#question-double")
    expect(question).to_contain_text("41 == 42")
    question.get_by_text("Find it in the notebook").click()
    expect(page.locator(".cell.found")).to_contain_text("double = 41")
    question.get_by_label("Score").fill("3")
    question.get_by_label("Reason").fill("Only a slip")
    question.get_by_role("button", name="Override").click()
    expect(page.locator("#total")).to_have_text("5")

    (assignment / "test_hidden.py").write_text(TESTS.format("in (10, 10.5)"))
    page.get_by_role("button", name="Regrade").click()
    expect(page.locator("#total")).to_have_text("9", timeout=120_000)
    (assignment / "test_hidden.py").write_text(TESTS.format("> 10"))
    assert submit_and_grade("Zero.").total == 5
    assert server.stop() == 0
    assert "ada,3,0,2,3,0,5,graded" in (out / "grades.csv").read_text()
    assert all(text in (out / "reports/ada.html").read_text() for text in ("Well put", "Only a slip"))
    assert submit_and_grade("Seven.").scores == {"double": 3, "half": 0, "why": None}

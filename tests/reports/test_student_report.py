import math
import re

import pytest
from support.gradebooks import DUE, SMALL, TIERS, new_book, notebook, plot_cell, png, ran, result, submission
from typer.testing import CliRunner

from autograder.cli.app import app
from autograder.course.config import Config, Question, RubricItem
from autograder.course.deadline import Deadline
from autograder.gradebook.changes import Comment, Mark, Override
from autograder.gradebook.scores import grades
from autograder.reports import student
from autograder.reports.targets import Axis, read_claim, read_gap
from autograder.results import Choice, Measurement, Note, QuestionResult, Result

CHOICE = Choice(chosen="a", misconception="Stable is not unbiased.", key="SECRET-key", explanation="SECRET-explanation")


def page_for(folder, found, work=None, config=SMALL):
    with new_book(folder, config) as book:
        book.record(work or submission("a"), found, "key")
        return student.student_page(book, book.entry("a"))


def words(page):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL).split())


def measured(value, training=None, claimed=None, metric="rmse"):
    return Measurement(
        metric=metric, value=value, low=value - 0.2, high=value + 0.2, rows=365, tiers=TIERS, reference=3.25,
        training=training, claimed=claimed,
    )  # fmt: skip


@pytest.mark.parametrize(
    "found",
    [
        result(tests=(ran(name="SECRET", detail="SECRET", choice=CHOICE), ran("passed", detail="SECRET"))),
        result(tests=(ran(name="SECRET", detail="SECRET", public=True),), fingerprint="SECRET"),
        result(None, error="SECRET", tests=(ran("error", message="SECRET"),)),
        Result(status="error", cause="SECRET traceback"),
    ],
)
def test_nothing_secret_reaches_the_page(tmp_path, found):
    page = page_for(tmp_path, found)
    assert "Homework" in page and "SECRET" not in page


def test_answers_show_only_while_staff_reveal_them(tmp_path):
    config = SMALL.model_copy(update={"deadline": Deadline(due=DUE.replace(year=2999))})
    assert "Stable is not unbiased." in page_for(tmp_path, result(tests=(ran(choice=CHOICE),)), config=config)
    for options, shown in [(["--reveal"], True), ([], True), (["--no-reveal"], False)]:
        done = CliRunner().invoke(app, ["reports", str(tmp_path), *options])
        page = (tmp_path / "reports/a.html").read_text()
        assert ("SECRET-key" in page, "SECRET-explanation" in page, "Hold them back" in done.output) == (shown,) * 3


def test_the_page_leads_with_the_score_and_the_earliest_core_loss(tmp_path):
    questions = {"bonus": Question(points=5, extra=True)} | {name: Question(points=5) for name in ("ok", "one", "two")}
    found = [
        QuestionResult(id=name, score=5 if name == "ok" else 1, mistake="" if name == "ok" else f"Mistake in `{name}`.")
        for name in questions
    ]
    page = page_for(tmp_path, Result(status="graded", questions=found), config=Config(title="T", questions=questions))
    assert "8 / 15 includes 1 of extra credit Fix this first one Mistake in one ." in words(page)
    assert "<code>one</code>" in page


def test_one_cause_is_shown_once_with_all_its_tests(tmp_path):
    tests = tuple(ran(title=f"Case {number}", message="NameError in cell 3", hint="Define it") for number in range(4))
    questions = words(page_for(tmp_path, result(0, tests=tests))).partition("Questions")[2]
    assert (questions.count("NameError"), questions.count("Define it"), questions.count("Case")) == (1, 1, 4)


def test_staff_comments_rubric_items_and_notes_are_shown(tmp_path):
    with new_book(tmp_path) as book:
        repaired = Note(kind="repaired", message="Used the supplied file", cell=2, code="open('C:/x')")
        book.record(submission("a").model_copy(update={"notes": (repaired,)}), result(notes=(repaired,)), "key")
        entry = book.entry("a")
        book.decide(Mark(digest=entry.digest("why"), items=("Names bias",), comment="And variance?"), "a", "why")
        book.decide(Override(digest=entry.digest(), score=9, reason="A fair reading"), "a", "code")
        book.decide(Comment(text="Well done"), "a")
        text = words(student.student_page(book, entry))
    for part in ("11 / 15", "+2 Names bias", "And variance?", "A fair reading", "Well done", "Cell 2. Used the"):
        assert part in text
    assert text.count("Used the supplied file") == 1 and "Not seen, worth 3: Names variance" in text


def test_an_unreadable_submission_gets_its_cause_and_no_score(tmp_path):
    text = words(page_for(tmp_path, Result(status="unreadable", cause="hw.ipynb is a PDF"), submission("a", b"%PDF")))
    assert "hw.ipynb is a PDF" in text and "/ 15" not in text


def test_saved_plots_are_inline_and_bounded(tmp_path):
    cells = [plot_cell("A" * (student.MAX_PLOT_CHARACTERS + 4)), *[plot_cell(png())] * (student.MAX_PLOTS + 1)]
    page = page_for(tmp_path, result(), submission("a", notebook(*cells)))
    assert page.count(f'src="data:image/png;base64,{png()}"') == page.count("src=") == student.MAX_PLOTS
    assert "As saved" in page and "2 more plots" in page


def test_a_target_is_drawn_with_every_figure(tmp_path):
    page = page_for(tmp_path, result(tests=(ran("partial", measurement=measured(3.7, 1.5, 2.9)),)))
    figure = words(re.search(r"<figure.*</figure>", page, re.DOTALL)[0])
    for part in ("Held-out 3.7", "Training 1.5", "Your estimate 2.9", "Reference 3.25", "3.5 to 3.9", "70% 3.8"):
        assert part in figure
    assert "Overfitting" in page


@pytest.mark.parametrize(
    ("value", "training", "verdict"),
    [(3.3, 0, "A good fit"), (4.5, 1, "Overfitting"), (6, 5.5, "Underfitting"), (3.45, 3.35, "A near miss")],
)
def test_the_gap_is_read_as_under_or_overfitting(value, training, verdict):
    assert read_gap(measured(value, training)).verdict == verdict


@pytest.mark.parametrize(("claimed", "verdict"), [(3, "optimistic"), (4.1, "sound"), (5, "cautious")])
def test_a_claim_is_read_against_the_interval(claimed, verdict):
    assert verdict in read_claim(measured(4, claimed=claimed)).verdict


@pytest.mark.parametrize("tiers", [TIERS, ((0.0, 1.0),), ((0.25, 0.2), (0.0, 1.0))])
def test_the_axis_keeps_order_and_holds_any_value(tiers):
    values = [-1, 0, 0.1, 3.4, 3.5, 7, 1e50, math.inf]
    axis = Axis(tiers, [*values, math.nan, None])
    places = [axis(value) for value in values]
    assert places == sorted(places) and places[0] >= 0 and places[-1] <= 100 and 0 <= axis(math.nan) <= 100
    assert axis.bands[axis.band(min(tiers)[0])].share == 1


def test_a_named_mistake_stands_beside_a_misconception_and_replaces_a_reading_that_it_makes_void(tmp_path):
    tests = (ran(choice=CHOICE), ran(measurement=measured(15, 14)))
    assert "Underfitting" in page_for(tmp_path, result(0, tests=tests))
    page = page_for(tmp_path, result(0, tests=tests, mistake="You ignore the arguments."))
    assert "You ignore the arguments." in page and "Stable is not unbiased." in page and "Underfitting" not in page


@pytest.mark.parametrize("adjustment", [0.5, -1, 4, -5])
@pytest.mark.parametrize("points", [2, -2])
def test_the_lines_of_a_mark_add_up_to_its_score(tmp_path, points, adjustment):
    why = Question(points=5, written=True, rubric=(RubricItem(text="Item", points=points),))
    with new_book(tmp_path, Config(title="T", questions={"why": why})) as book:
        book.record(submission("a"), result(), "key")
        entry = book.entry("a")
        book.decide(Mark(digest=entry.digest("why"), items=("Item",), adjustment=adjustment), "a", "why")
        lines = re.findall(r"<li><b>(.*?)</b>", student.student_page(book, entry).replace("−", "-"))
        assert len(lines) >= 2 and sum(map(float, lines)) == next(grades(book)).total


@pytest.mark.parametrize(
    "cells",
    [
        ["import numpy", "def double(x):\n    return mine", 'check("code")', "other = 1"],
        ["import numpy", "def double(x):\n    return mine", "other = 1"],
        ["import numpy", 'check("code")', "def double(x):\n    return mine"],
        ["import numpy", "renamed = mine", {"source": "assert f()", "metadata": {"nbgrader": {"grade_id": "code"}}}],
    ],
    ids=["in place", "no check", "below its check", "nbgrader"],
)
def test_the_students_code_is_shown_for_a_question_that_lost_marks(tmp_path, cells):
    with new_book(tmp_path, handout=["import numpy", "def double(x):\n    ...", 'check("code")']) as book:
        for name, score in [("lost", 7), ("full", 10)]:
            book.record(submission(name, notebook(*cells)), result(score), "key")
        lost, full = (words(student.student_page(book, book.entry(name))) for name in ("lost", "full"))
    assert "mine" in lost and "mine" not in full and "numpy" not in lost and "other" not in lost

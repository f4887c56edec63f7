import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gradebooks import DUE, SMALL, compute_grade, new_book, notebook, plot_cell, result, submission

from autograder.course.config import Config, Question, RubricItem
from autograder.course.deadline import Deadline
from autograder.gradebook.changes import Acceptance, Drop, Mark, Override, RubricEdit, RubricStart, Total
from autograder.gradebook.scores import grades, scheme_of
from autograder.gradebook.settle import extend
from autograder.results import QuestionResult, Result
from autograder.submission import Identity


@pytest.fixture
def book(tmp_path):
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(7), "key")
        yield book


def grade(book, student="a"):
    return next(each for each in grades(book) if each.identity.student == student)


def mark(book, *items, student="a", **fields):
    book.decide(Mark(digest=book.entry(student).digest("why"), items=items, **fields), student, "why")


def override(book, question, score, student="a"):
    book.decide(Override(digest=book.entry(student).digest(question), score=score, reason="Why"), student, question)


def reconfigure(book, **changes):
    book.set_assignment("hw", SMALL.model_copy(update=changes), (), "/course/hw", {})


def with_rubric(book, rubric):
    items = tuple(RubricItem(text=text, points=points) for text, points in rubric.items())
    reconfigure(book, questions=SMALL.questions | {"why": Question(points=5, written=True, rubric=items)})


def test_the_total_is_unknown_until_the_written_answer_is_marked(book):
    assert (grade(book).status, grade(book).autograded, grade(book).total) == ("needs-review", 7, None)
    mark(book, "Names variance", adjustment=0.5)
    assert (grade(book).status, grade(book).scores, grade(book).total) == ("graded", {"code": 7, "why": 3.5}, 10.5)
    mark(book, withdrawn=True)
    assert grade(book).total is None


@pytest.mark.parametrize(("adjustment", "score"), [(4, 5), (-4, 0)])
def test_a_mark_stays_within_the_questions_points(book, adjustment, score):
    mark(book, "Names bias", adjustment=adjustment)
    assert grade(book).scores["why"] == score


def test_regrading_keeps_marks_comments_and_overrides(book):
    mark(book, "Names bias", comment="Go on")
    override(book, "code", 9)
    book.record(submission("a"), result(7), "a library was upgraded")
    assert (grade(book).status, grade(book).total, grade(book).parts["why"].comment) == ("graded", 11, "Go on")
    override(book, "code", None)
    assert grade(book).total == 9


def test_an_override_waits_to_be_confirmed_when_the_tests_or_the_points_change(book):
    mark(book)
    override(book, "code", 8)
    book.record(submission("a"), result(10), "a test was fixed")
    assert (grade(book).status, grade(book).total) == ("needs-review", None)
    assert "gave 8" in grade(book).cause and "now give 10" in grade(book).cause
    override(book, "code", 8)
    assert grade(book).total == 8
    reconfigure(book, questions=SMALL.questions | {"code": Question(points=5)})
    assert grade(book).total is None and "now out of 5" in grade(book).cause


def test_there_is_nothing_to_accept_in_another_assignments_notebook(book):
    book.record(submission("a"), Result(status="needs-review", cause="Another assignment"), "key")
    book.decide(Acceptance(digest=book.entry("a").digest()), "a")
    assert (grade(book).status, grade(book).acceptable) == ("needs-review", False)


def test_a_resubmission_keeps_the_mark_only_if_the_answer_is_unchanged(book):
    mark(book, "Names bias")
    book.record(submission("a", notebook("x = 2")), result(10, "Because  of\nvariance. "), "new")
    assert grade(book).total == 12
    book.record(submission("a", notebook("x = 3")), result(10, "Because of bias."), "newer")
    assert (grade(book).status, grade(book).scores["why"]) == ("needs-review", None)


def test_a_changed_plot_is_a_changed_answer(book):
    book.record(submission("a", notebook(plot_cell("AAAA"), plot_cell("BBBB"))), result(cells=(1,)), "key")
    mark(book, "Names bias")
    book.record(submission("a", notebook(plot_cell("AAAA\n"), plot_cell("CCCC"))), result(cells=(1,)), "key")
    assert grade(book).status == "graded"
    book.record(submission("a", notebook(plot_cell("CCCC"))), result(cells=(1,)), "key")
    assert grade(book).status == "needs-review"


def test_an_override_of_replaced_work_waits_to_be_confirmed(book):
    mark(book)
    override(book, "code", 8)
    book.record(submission("a", notebook("x = 2")), result(10), "new")
    assert (grade(book).status, grade(book).scores["code"], grade(book).total) == ("needs-review", 8, None)
    assert "has changed" in grade(book).cause
    override(book, "code", 8)
    assert grade(book).total == 8


def test_marks_follow_the_rubric_through_edits_on_the_page_and_in_the_config(book):
    mark(book, "Names bias")
    book.decide(RubricEdit(id="Names bias", text="Names bias", points=1), question="why")
    assert grade(book).scores["why"] == 1
    with_rubric(book, {"Names bias": 2, "New": 3})
    assert grade(book).scores["why"] == 1
    with_rubric(book, {"Names bias": 1.5})
    assert grade(book).scores["why"] == 1.5
    with_rubric(book, {"Reworded": 4})
    assert grade(book).scores["why"] == 1.5


def test_a_rubric_of_deductions_starts_from_full_marks(book):
    with_rubric(book, {"No units": -1, "Right": 0})
    mark(book, "No units")
    assert grade(book).scores["why"] == 4


rubrics = st.dictionaries(st.sampled_from("abcd"), st.sampled_from([-2, -1, 0, 1, 2, 5]))
page_edits = st.builds(
    RubricEdit, id=st.sampled_from("abcde"), text=st.just("T"), points=st.integers(-2, 2), removed=st.booleans()
)
hand_marks = st.tuples(st.sets(st.sampled_from("abcde")), st.sampled_from([0, 0, 1.5, -1]))


@settings(max_examples=150)
@given(st.lists(st.tuples(rubrics | page_edits | st.booleans(), hand_marks), min_size=2, max_size=5))
def test_no_change_to_a_rubric_alters_a_mark_that_does_not_use_the_changed_item(steps):
    with tempfile.TemporaryDirectory() as folder, new_book(Path(folder)) as book:
        ticks = {}
        for student, (change, (wanted, adjustment)) in zip("abcde", steps, strict=False):
            authored = {item.text: item.points for item in book.assignment().config.questions["why"].rubric}
            before = {each.identity.student: each.scores["why"] for each in grades(book)}
            if isinstance(change, dict):
                with_rubric(book, change)
                changed = {item for item in change if change[item] != authored.get(item)}
            elif isinstance(change, RubricEdit):
                book.decide(change, question="why")
                changed = {change.id}
            else:
                was = scheme_of(book).rubrics["why"].from_full
                book.decide(RubricStart(from_full=change, was_from_full=was), question="why")
                changed = set()
            for other, score in before.items():
                assert ticks[other] & changed or grade(book, other).scores["why"] == score
            ticks[student] = wanted & set(scheme_of(book).rubrics["why"].items)
            book.record(submission(student), result(), "key")
            mark(book, *ticks[student], student=student, adjustment=adjustment)


@pytest.mark.parametrize(
    ("first", "then", "earlier", "later"),
    [({"Off": -1}, {"Off": -1, "Bonus": 1}, 4, 4), ({}, {"Off": -1}, 0, 4), ({"Off": -1}, {"Off": -1, "All": 5}, 4, 0)],
)
def test_a_new_item_keeps_earlier_marks_and_later_ones_start_where_the_rubric_does(book, first, then, earlier, later):
    with_rubric(book, first)
    mark(book, *first)
    with_rubric(book, then)
    assert grade(book).scores["why"] == earlier
    mark(book, "Off")
    assert grade(book).scores["why"] == later


def test_the_same_files_keep_their_mark_when_the_answer_is_read_more_fully(book):
    mark(book, "Names bias")
    book.record(submission("a"), result(7, "Because of variance. And a table."), "a newer grader")
    assert grade(book).total == 9
    book.record(submission("a", notebook("x = 2")), result(8, "Because of variance. And a table."), "new")
    assert grade(book).total == 10
    book.record(submission("a", notebook("x = 3")), result(8, "Because of variance. And another."), "newer")
    assert grade(book).total is None


def test_a_total_is_final_until_work_arrives_or_the_points_fall(book):
    book.record_missing(Identity(student="b"))
    book.decide(Total(digest=book.entry("b").digest(), score=12), "b")
    assert (grade(book, "b").status, grade(book, "b").total) == ("graded", 12)
    book.decide(Drop(mode="leave-out"), question="why")
    assert (grade(book, "b").total, "most is now 10" in grade(book, "b").cause) == (None, True)
    book.decide(Drop(mode=None), question="why")
    book.record(submission("b"), result(), "key")
    assert (grade(book, "b").total, "New work" in grade(book, "b").cause) == (None, True)
    book.decide(Total(digest="", score=None), "b")
    mark(book, student="b")
    assert grade(book, "b").total == 7


def test_a_group_shares_hand_marks(book):
    for student, other in ("bc", "cb"):
        book.record(submission(student, group=(other,)), result(), "key")
    mark(book, "Names bias", student="b")
    override(book, "code", 1, student="c")
    assert [each.total for each in grades(book)] == [None, 3, 3]


@pytest.mark.parametrize(("mode", "total", "possible"), [("leave-out", 2, 5), ("full-marks", 12, 15)])
def test_a_broken_question_is_an_error_until_it_is_dropped(book, mode, total, possible):
    book.record(submission("a"), result(None, error="The reference fails too"), "key")
    mark(book, "Names bias")
    assert (grade(book).status, grade(book).scores["code"], grade(book).total) == ("error", None, None)
    assert "reference" not in grade(book).cause
    book.decide(Drop(mode=mode), question="code")
    assert (grade(book).status, grade(book).total, grade(book).possible) == ("graded", total, possible)
    book.decide(Drop(mode=None), question="code")
    assert grade(book).status == "error"
    override(book, "code", 6)
    assert grade(book).total == 8


def test_scores_that_the_grader_doubts_count_once_staff_accept_them(book):
    book.record(submission("a"), result(0, status="needs-review", cause="Another assignment"), "key")
    mark(book)
    assert (grade(book).status, grade(book).cause, grade(book).total) == ("needs-review", "Another assignment", None)
    book.decide(Acceptance(digest=book.entry("a").digest()), "a")
    assert grade(book).total == 0


def test_penalties_follow_the_deadline_and_extensions(book):
    book.record(submission("a", submitted_at=DUE + timedelta(hours=30)), result(7), "key")
    mark(book, "Names variance")
    reconfigure(book, deadline=Deadline(due=DUE, penalty_per_day=0.1))
    assert (grade(book).penalty, grade(book).autograded, grade(book).total) == (0.2, 7, 8)
    reconfigure(book, deadline=Deadline(due=DUE + timedelta(days=1), penalty_per_day=0.1))
    assert grade(book).total == 9
    extend(book, book.entry("a"), DUE + timedelta(days=2))
    assert grade(book).total == 10
    extend(book, book.entry("a"), None)
    assert grade(book).total == 9


@pytest.mark.parametrize("status", ["missing", "unreadable", "error"])
def test_no_result_is_never_a_zero(status):
    found = None if status == "missing" else Result(status=status, cause="The cause")
    computed = compute_grade(SMALL, Identity(student="a"), found)
    assert (computed.status, computed.autograded, computed.total) == (status, None, None)
    assert computed.scores == {"code": None, "why": None}


def test_staff_can_settle_an_unreadable_submission(book):
    book.record(submission("a", b"%PDF"), Result(status="unreadable", cause="A PDF"), "key")
    override(book, "code", 4)
    assert grade(book).status == "unreadable"
    override(book, "why", 1)
    assert (grade(book).status, grade(book).total) == ("graded", 5)


def test_extra_credit_and_questions_worth_nothing():
    questions = {"a": Question(points=1), "free": Question(points=0), "more": Question(points=1, extra=True)}
    scores = [QuestionResult(id=name, score=score) for name, score in zip(questions, [0.1, 0, 0.2], strict=True)]
    config = Config(title="T", questions=questions)
    computed = compute_grade(config, Identity(student="a"), Result(status="graded", questions=scores))
    assert (computed.status, computed.total, computed.possible) == ("graded", 0.3, 1)
    late_addition = compute_grade(config, Identity(student="a"), Result(status="graded", questions=scores[:2]))
    assert (late_addition.status, late_addition.total) == ("error", None)

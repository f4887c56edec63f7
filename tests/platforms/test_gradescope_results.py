import json
from datetime import UTC, datetime

import pytest
from support.downloads import DEADLINE
from support.notebooks import cells, instead, kit, lost

from autograder.course.config import Config
from autograder.platforms.gradescope.metadata import Metadata
from autograder.platforms.gradescope.results import locked_results, results_json
from autograder.platforms.gradescope.settings import Settings
from autograder.results import Choice, Measurement, Note, QuestionResult, Result, TestResult

QUESTIONS = {
    "mean": {"points": 4},
    "model": {"points": 6, "title": "Digits"},
    "bonus": {"points": 2, "extra": True},
    "essay": {"points": 5, "written": True},
}
METADATA = {
    "id": 1,
    "created_at": "2027-03-15T09:00:00.000000-07:00",
    "assignment": {"due_date": "2027-03-14T21:59:00.000000-07:00", "late_due_date": "2027-03-20T00:00:00Z"},
    "users": [{"email": "jane@example.edu", "id": 3, "name": "Jane Doe"}],
    "previous_submissions": [],
}
OPEN, CLOSED = datetime(2027, 3, 16, tzinfo=UTC), datetime(2027, 3, 21, tzinfo=UTC)
ERROR = Measurement(metric="error", value=0.0437, low=0.03, high=0.05, rows=900, tiers=((0.05, 0.5), (0.02, 1)))


def outcome(public=False, passed=False, **fields):
    state = "passed" if passed else "failed"
    return TestResult(name="SECRET", title="A test", public=public, weight=1, outcome=state, credit=passed, **fields)


def graded(mean=1.0, error=ERROR):
    wrong = Choice(chosen="a", key="SECRET", explanation="SECRET")
    hidden = outcome(passed=mean == 4, detail="SECRET", hint="Divide.", choice=wrong)
    questions = (
        QuestionResult(id="mean", score=mean, tests=(outcome(public=True, passed=True), hidden)),
        QuestionResult(id="model", score=3, tests=(outcome(measurement=error, message=str(error.value)),)),
        QuestionResult(id="bonus", score=2),
        QuestionResult(id="essay", score=None),
    )
    second_chance = [] if mean == 4 else [Note(kind="repaired", message="A right `mean` stood in for yours.")]
    return Result(status="graded", questions=questions, notes=second_chance)


def document(result=None, now=OPEN, metadata=METADATA, deadline=None, finished=True, **settings):
    config = Config(title="Digits", questions=QUESTIONS, deadline=deadline)
    return results_json(result or graded(), config, Settings(**settings), Metadata(**metadata), now, finished)


def seen(results, *visibilities):
    tests = [test for test in results["tests"] if test["visibility"] in visibilities]
    return results["output"], results.get("leaderboard"), tests


def test_scores_add_up_without_the_written_question():
    results = document()
    scored = {test["name"]: (test["score"], test["max_score"]) for test in results["tests"] if "score" in test}
    assert scored == {"mean": (1, 4), "Digits": (3, 6), "bonus": (2, 0)}
    assert results["score"] == 6
    assert "SECRET" not in json.dumps(results)


def test_resubmitting_before_the_deadline_reveals_nothing():
    better = graded(mean=4, error=ERROR.model_copy(update={"value": 0.01}))
    assert seen(document(), "visible") == seen(document(better), "visible")
    assert len(seen(document(), "visible")[2]) == 1


def test_errors_are_shown_and_posted_once_late_work_has_closed():
    _, leaderboard, (test,) = seen(document(now=CLOSED), "after_due_date")
    assert leaderboard == [{"name": "Digits (error %)", "value": 4.37, "order": "asc"}]
    assert "4.37%" in test["output"]
    assert "leaderboard" not in document(now=CLOSED, errors="after_published")
    assert document(now=OPEN, errors="visible")["leaderboard"] == leaderboard


def test_visible_scores_do_not_give_a_target_away():
    names = [test["name"] for test in seen(document(hidden="visible"), "visible")[2]]
    assert names == ["mean: public tests", "mean", "bonus"]


def test_lateness_follows_an_extension_given_on_gradescope():
    assert document(deadline=DEADLINE)["score"] == 5.4
    extended = METADATA | {"users": [{"assignment": {"due_date": "2027-03-18T00:00:00Z", "late_due_date": None}}]}
    assert document(deadline=DEADLINE, metadata=extended)["score"] == 6


def test_a_question_that_the_grader_failed_on_has_no_score():
    results = document(Result(status="error", questions=(QuestionResult(id="mean", score=None, error="SECRET"),)))
    assert "score" not in results["tests"][0]
    assert "no fault of yours" in results["output"]
    assert "SECRET" not in json.dumps(results)


def test_unfinished_results_keep_what_was_earned_and_say_what_is_left():
    results = document(Result(status="graded", questions=graded().questions[:1]), finished=False)
    assert results["score"] == 1
    assert "model, bonus" in results["output"]


@pytest.mark.parametrize("lock", [True, False])
def test_a_lock_keeps_the_first_submission_that_was_graded(lock):
    earlier = [None, document(Result(status="unreadable")), document(finished=False), document(graded(2)), document()]
    metadata = Metadata(**METADATA | {"previous_submissions": [{"results": results} for results in earlier]})
    kept = locked_results(Config(title="Digits", questions=QUESTIONS, deadline=DEADLINE | {"lock": lock}), metadata)
    assert (kept and kept["score"]) == (7 if lock else None)


@pytest.mark.parametrize(
    ("earlier", "score"),
    [
        ([(7, None), (0, None)], 7),
        ([(0, None), (7, None), (7, None), (0, {"output": "The autograder failed to execute"})], 7),
        ([(0, None)], None),
        ([(1, None), (1, {"extra_data": {"status": "unfinished"}})], None),
    ],
)
def test_a_lock_holds_after_a_run_that_left_no_results(earlier, score):
    previous = [{"score": points, "results": results} for points, results in earlier]
    config = Config(title="Digits", questions=QUESTIONS, deadline=DEADLINE | {"lock": True})
    kept = locked_results(config, Metadata(**METADATA | {"previous_submissions": previous}))
    assert (kept and kept["score"]) == score


def test_a_second_chance_changes_nothing_that_is_visible(grade):
    def visible(first_try):
        failing_in_public = f"def centre(x):\n    assert list(x) != [1, 2, 3]\n    return {first_try}"
        notebook = (*instead("def centre", failing_in_public), *cells("def centre(x): return x - x.mean()"))
        result = grade(notebook)
        assert not lost(result)
        tests = results_json(result, kit().config, Settings(), Metadata(**METADATA), OPEN)["tests"]
        return [test for test in tests if test["visibility"] == "visible" and test["name"].startswith("centre")]

    assert visible("x") == visible("x - x.mean()") != []

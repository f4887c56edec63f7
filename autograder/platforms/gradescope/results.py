"""Turns a result into Gradescope's results.json, with each part shown no earlier than is safe."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import takewhile
from typing import Any, get_args

from autograder.course.config import Config
from autograder.platforms.gradescope.metadata import Metadata
from autograder.platforms.gradescope.settings import Settings, Visibility
from autograder.reports.sheet import number
from autograder.results import Measurement, QuestionResult, Result, TestResult

Json = dict[str, Any]


def results_json(
    result: Result, config: Config, settings: Settings, metadata: Metadata, now: datetime, finished: bool = True
) -> Json:
    judged = {question.id: question for question in result.questions}
    questions = [judged[name] for name in config.autograded if name in judged]
    penalty = config.deadline.penalty(metadata.created_at, metadata.due) if config.deadline else 0.0
    tests = [test for question in questions for test in _tests(question, config, settings)]
    # A note that is not about a cell may tell of a second chance, and so of a hidden test that failed.
    if remarks := [note.message for note in result.notes if not note.cell]:
        tests.append(_entry("Notes", f"{len(config.questions) + 1}", _later(settings), remarks, None))
    document = {
        "score": round(sum(question.score or 0 for question in questions) * (1 - penalty), 4),
        "output": "\n\n".join(_summary(result, config, settings, penalty, finished)),
        "output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {"status": result.status if finished else "unfinished"},
    }
    # The leaderboard has no visibility of its own, so an error is posted only once it may be seen.
    closed = metadata.closes is None or now > metadata.closes
    if settings.errors == "visible" or (settings.errors == "after_due_date" and closed):
        document["leaderboard"] = [entry for question in questions for entry in _leaderboard(question, config)]
    return document


def locked_results(config: Config, metadata: Metadata) -> Json | None:
    """The results that stand, if the course keeps a submission once it is graded."""
    if not (config.deadline and config.deadline.lock):
        return None
    notice = "Only your first graded submission counts. These are its results."
    earlier = list(metadata.previous_submissions)
    if all(each.submission_time for each in earlier):
        earlier.sort(key=lambda each: each.submission_time or datetime.min)
    ours = [each.results for each in earlier if _status_of(each.results)]
    if graded := [results for results in ours if _status_of(results) == "graded"]:
        return graded[0] | {"output": notice}
    # A run that ended with another status had found no lock either, so only later runs can hide one.
    since = takewhile(lambda each: not _status_of(each.results), reversed(earlier))
    if score := next((each.score for each in since if each.score), None):
        notice = "Only your first graded submission counts. This is its score; open it to see its results."
        return {"score": score, "output": notice, "stdout_visibility": "hidden", "extra_data": {"status": "graded"}}
    return None


def _status_of(results: object) -> str:
    """Empty for a run that left none of our results, or whose results were not passed on."""
    extra = results.get("extra_data") if isinstance(results, dict) else None
    return extra.get("status", "") if isinstance(extra, dict) else ""


def _summary(result: Result, config: Config, settings: Settings, penalty: float, finished: bool) -> Iterator[str]:
    if not finished:
        settled = {question.id for question in result.questions}
        left = [name for name in config.autograded if name not in settled]
        yield "Grading stopped before it finished, so your score has only some of the questions. Tell the course staff."
        yield f"Not yet graded: {', '.join(left) or 'nothing'}."
    elif result.status == "unreadable":
        yield f"Your submission could not be read. {result.cause}"
    elif result.status == "error" or any(question.error for question in result.questions):
        yield "The grader failed, through no fault of yours, so this is not your score. Tell the course staff."
    elif result.status == "needs-review":
        yield result.cause
    elif settings.hidden != "visible":
        when = "the deadline has passed" if settings.hidden == "after_due_date" else "grades are published"
        yield f"Your submission was graded. Your score and the hidden tests appear when {when}."
    if penalty:
        yield f"It is late, which costs {number(100 * penalty)}% of the autograded score."
    for note in result.notes:
        if note.cell:
            yield f"Cell {note.cell}: {note.message}\n{note.code}".strip()


def _tests(question: QuestionResult, config: Config, settings: Settings) -> Iterator[Json]:
    spec, title = config.questions[question.id], _title(question, config)
    place = list(config.questions).index(question.id) + 1
    if public := [test for test in question.at_check or question.tests if test.public]:
        passed = all(test.outcome == "passed" for test in public)
        yield _entry(f"{title}: public tests", f"{place}.1", "visible", map(_described, public), passed)
    visibility = settings.hidden
    if targets := _targets(question):
        lines = [f"{test.title}\n{_measured(measurement)}" for test, measurement in targets]
        yield _entry(f"{title}: held-out error", f"{place}.2", settings.errors, lines, None)
        visibility = _later(settings)  # the score gives the tier away
    lines = [question.mistake, *(_described(test) for test in question.tests if not test.public)]
    if question.score is None:
        yield _entry(title, f"{place}.3", visibility, ["The grader has no score for this question."], None)
    else:
        entry = _entry(title, f"{place}.3", visibility, lines, question.score >= spec.points)
        yield entry | {"score": round(question.score, 4), "max_score": 0 if spec.extra else spec.points}


def _later(settings: Settings) -> Visibility:
    return max(settings.hidden, settings.errors, key=get_args(Visibility).index)


def _entry(name: str, place: str, visibility: Visibility, lines: Iterable[str], passed: bool | None) -> Json:
    output = "\n\n".join(filter(None, lines))
    entry = {"name": name, "number": place, "output": output, "output_format": "text", "visibility": visibility}
    return entry if passed is None else entry | {"status": "passed" if passed else "failed"}


def _title(question: QuestionResult, config: Config) -> str:
    return config.questions[question.id].title or question.id


def _described(test: TestResult) -> str:
    lines = [f"{test.outcome.upper()}: {test.title}"]
    if test.outcome != "passed":
        misconception = test.choice.misconception if test.choice else ""
        lines += [test.message, misconception, test.hint and f"Hint: {test.hint}", test.detail if test.public else ""]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def _targets(question: QuestionResult) -> list[tuple[TestResult, Measurement]]:
    return [(test, test.measurement) for test in question.tests if test.measurement and not test.public]


def _measured(measurement: Measurement) -> str:
    def shown(value: float) -> str:
        return f"{value:.2%}" if measurement.metric == "error" else f"{value:.4g}"

    tiers = ", ".join(f"{shown(limit)} earns {share:.0%}" for limit, share in measurement.tiers)
    return (
        f"{'Error' if measurement.metric == 'error' else 'RMSE'} {shown(measurement.value)} on {measurement.rows} rows "
        f"(95% interval {shown(measurement.low)} to {shown(measurement.high)}). Targets: {tiers}."
    )


def _leaderboard(question: QuestionResult, config: Config) -> Iterator[Json]:
    targets = _targets(question)
    for count, (_, measurement) in enumerate(targets, 1):
        metric, value = (
            ("error %", 100 * measurement.value) if measurement.metric == "error" else ("RMSE", measurement.value)
        )
        name = _title(question, config) + (f" {count}" if len(targets) > 1 else "")
        yield {"name": f"{name} ({metric})", "value": round(value, 4), "order": "asc"}

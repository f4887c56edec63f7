"""Turns how a test ended into its result, keeping what is hidden out of the student's words."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.judge.evidence import Evidence
from autograder.judge.faults import fault_behind, printable
from autograder.judge.remote import Conversation
from autograder.results import Choice, Measurement, TestResult
from autograder.testing.attempt import Attempt, CheckFailed, Stopped, Unanswered
from autograder.testing.suite import Test

_MAX_TEXT = 4000


def missing_name(error: BaseException | None) -> str:
    if isinstance(error, Unanswered):
        return str(error.name)
    fault = fault_behind(error)
    return fault.name if fault and fault.kind is NameError else ""


def result_of(
    test: Test,
    attempt: Attempt,
    error: BaseException | None,
    student: Conversation,
    *,
    in_full: bool,
    why_missing: Callable[[str], str],
) -> TestResult:
    credit = 0.0 if error else attempt.credit
    problem = error or attempt.shortfall
    fields: dict[str, Any] = {}
    if problem:
        message, fault = _message(problem, in_full), fault_behind(problem)
        if name := missing_name(problem):
            message = f"{message} {why_missing(name)}".strip()
        printed = f"\nYour code printed:\n{student.printed}" if student.printed else ""
        unfinished = isinstance(problem, Unanswered) or (fault and fault.kind is NotImplementedError)
        fields = {
            "message": printable(message + (printed[:1000] if in_full else ""))[:_MAX_TEXT],
            "hint": "" if unfinished else printable(getattr(problem, "hint", "") or test.hint),
            "detail": printable(_detail(problem, test)[:_MAX_TEXT] + printed),
            "timed_out": isinstance(problem, Stopped) and problem.timed_out,
        }
    return TestResult(
        name=test.name,
        title=test.title,
        public=test.public,
        weight=test.weight,
        outcome="passed" if credit >= 1 else "partial" if credit > 0 else "failed",
        credit=credit,
        measurement=Measurement(**attempt.measurement) if attempt.measurement else None,
        choice=Choice(**{part: printable(text) for part, text in attempt.choice.items()}) if attempt.choice else None,
        **fields,
    )


def _message(error: BaseException, in_full: bool) -> str:
    if fault := fault_behind(error):
        return fault.explain(in_full=in_full)
    if isinstance(error, Stopped):
        return f"Your code {error}."
    if isinstance(error, CheckFailed):
        return str(error) if in_full else error.message
    if isinstance(error, Unanswered):
        return str(error)
    if in_full:
        return _described(error)
    if isinstance(error, Exception) and not isinstance(error, AssertionError):
        return "The test couldn't use what your code returned. Check its type and shape."
    return "Your code didn't give the expected result."


def _described(error: BaseException) -> str:
    return traceback.format_exception_only(error)[0].strip()  # unlike str(), this can't itself raise


def _detail(error: BaseException, test: Test) -> str:
    folder, fault = Path(test.item.path).parent, fault_behind(error)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).parent == folder]
    lines = [f"{Path(frame.filename).name}:{frame.lineno}: {frame.line}" for frame in frames]
    return "\n".join([*lines, *([fault.trace, fault.text] if fault else [_described(error)])])


def evidence_of(error: BaseException, student: Conversation) -> Evidence | None:
    """None where there is no output to compare: nothing was written, or it hung."""
    fault = fault_behind(error)
    if isinstance(error, Stopped | Unanswered) or (fault and fault.kind is NotImplementedError):
        return None
    if fault:
        return Evidence.of(fault.text)
    outputs = [output for _, output in student.outputs]
    try:
        if isinstance(error, CheckFailed):
            return Evidence.of(error.message, outputs if error.observed is None else error.observed)
        return Evidence.of(type(error).__name__, outputs)
    except Exception:
        return None  # no output, however odd, may turn a failure into the grader's error

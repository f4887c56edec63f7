"""Turns how a test ended into its result, keeping what is hidden out of the student's words."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from autograder.judge.evidence import Evidence
from autograder.notebook.faults import fault_behind, printable
from autograder.results import Choice, Measurement, TestResult
from autograder.testing.attempt import Attempt, CheckFailed, Stopped, Unanswered
from autograder.testing.suite import Test

_MAX_TEXT = 4000
_MAX_PRINTED = 1000


def result_of(
    test: Test,
    attempt: Attempt,
    error: BaseException | None,
    printed: str,
    in_full: bool,
    why_missing: Callable[[str], str],
) -> TestResult:
    """Without `in_full`, the message holds no value and none of the student's own words."""
    credit = 0.0 if error else attempt.credit
    fields: dict[str, Any] = {}
    if problem := error or attempt.shortfall:
        fields = _explanation(test, problem, printed, in_full, why_missing)
    if attempt.measurement:
        fields["measurement"] = Measurement(**attempt.measurement)
    if attempt.choice:
        fields["choice"] = Choice(**{key: printable(text) for key, text in attempt.choice.items()})
    return TestResult(
        name=test.name,
        title=test.title,
        public=test.public,
        weight=test.weight,
        outcome=_outcome(credit),
        credit=credit,
        **fields,
    )


def missing_name(error: BaseException | None) -> str:
    if isinstance(error, Unanswered):
        return str(error.name)
    fault = fault_behind(error)
    if fault and fault.kind is NameError:
        return fault.name
    return ""


def evidence_of(error: BaseException | None, outputs: list[tuple[str, Any]]) -> Evidence | None:
    """None where there is no wrong output: the test passed, or the code is a stub or hung."""
    if error is None or isinstance(error, Stopped) or _is_unfinished(error):
        return None
    if fault := fault_behind(error):
        return Evidence.of(fault.text)
    values = [value for _, value in outputs]
    try:
        if not isinstance(error, CheckFailed):
            return Evidence.of(type(error).__name__, values)
        if error.observed is None:
            return Evidence.of(error.message, values)
        return Evidence.of(error.message, error.observed)
    except Exception:
        return None  # no output, however odd, may turn a failure into the grader's error


def _outcome(credit: float) -> Literal["passed", "partial", "failed"]:
    if credit >= 1:
        return "passed"
    if credit > 0:
        return "partial"
    return "failed"


def _is_unfinished(error: BaseException) -> bool:
    fault = fault_behind(error)
    return isinstance(error, Unanswered) or bool(fault and fault.kind is NotImplementedError)


def _explanation(
    test: Test,
    error: BaseException,
    printed: str,
    in_full: bool,
    why_missing: Callable[[str], str],
) -> dict[str, Any]:
    message = _message(error, in_full)
    detail = _detail(error, test)[:_MAX_TEXT]
    if name := missing_name(error):
        message = f"{message} {why_missing(name)}".strip()
    if printed:
        detail += f"\nYour code printed:\n{printed}"
    if printed and in_full:
        message += f"\nYour code printed:\n{printed[:_MAX_PRINTED]}"
    hint = ""
    if not _is_unfinished(error):
        hint = getattr(error, "hint", "") or test.hint
    return {
        "message": printable(message)[:_MAX_TEXT],
        "hint": printable(hint),
        "detail": printable(detail),
        "timed_out": isinstance(error, Stopped) and error.timed_out,
    }


def _message(error: BaseException, in_full: bool) -> str:
    if fault := fault_behind(error):
        return fault.explain(in_full=in_full)
    if isinstance(error, Stopped):
        return f"Your code {error}."
    if isinstance(error, CheckFailed) and not in_full:
        return error.message
    if isinstance(error, CheckFailed | Unanswered):
        return str(error)
    if in_full:
        return _described(error)
    if isinstance(error, Exception) and not isinstance(error, AssertionError):
        return "The test couldn't use what your code returned. Check its type and shape."
    return "Your code didn't give the expected result."


def _described(error: BaseException) -> str:
    return traceback.format_exception_only(error)[0].strip()  # unlike str(), this can't raise


def _detail(error: BaseException, test: Test) -> str:
    """For staff: the lines of the test that led to the error, and the error in full."""
    folder = Path(test.item.path).parent
    lines = []
    for frame in traceback.extract_tb(error.__traceback__):
        path = Path(frame.filename)
        if path.parent == folder:
            lines.append(f"{path.name}:{frame.lineno}: {frame.line}")
    if fault := fault_behind(error):
        return "\n".join([*lines, fault.trace, fault.text])
    return "\n".join([*lines, _described(error)])

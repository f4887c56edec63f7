"""Runs public tests, and puts how each went into words for the student."""

import contextlib
import inspect
import linecache
import sys
import traceback
import types
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from autograder.student.checked import Line
from autograder.student.manifest import Handout
from autograder.student.namespace import LocalNamespace
from autograder.student.run import Options
from autograder.student.stopwatch import Stopwatch
from autograder.testing.attempt import Attempt, CheckFailed, Unanswered, derive_seed
from autograder.testing.suite import Test
from autograder.testing.targets import format_error

_NOT_WRITTEN = "Not written yet. Replace `raise NotImplementedError` with your code."


class PublicTests:
    def __init__(self, names: dict[str, Any], handout: Handout, options: Options) -> None:
        self._names, self._handout, self._options = names, handout, options

    def run(self, question: str, tests: list[Test]) -> list[Line]:
        lines = list(self._lines([test for test in tests if test.question == question]))
        failed = [line for line in lines if not (line.passed or line.too_slow)]
        if not failed:
            return lines
        culprit = self._faulty_helper(question, failed[0].names, tests)
        if not culprit:
            return lines
        # Its own hint would be about a bug that it may not have.
        blamed = {"message": culprit, "hint": "", "unanswered": False}
        return [replace(line, **blamed) if line in failed else line for line in lines]  # type: ignore[arg-type]

    def _lines(self, tests: list[Test]) -> Iterator[Line]:
        stopped = None
        for test in tests:
            if stopped:  # the others would most likely hang too
                yield replace(stopped, title=test.title)
                continue
            line, watch = self._run_one(test)
            if watch.interrupted:
                stopped = line
            yield line

    def _run_one(self, test: Test) -> tuple[Line, Stopwatch]:
        limit = self._handout.manifest.questions[test.question].test_seconds
        self._options.before_test()
        watch = Stopwatch(limit if self._options.timed else None)
        with contextlib.ExitStack() as undo, watch:
            student = LocalNamespace(self._names, undo, self._options.pinned)
            attempt = Attempt(student, seed=derive_seed(test.name, 0))
            error = test.run(attempt) or attempt.shortfall
        if isinstance(error, KeyboardInterrupt) and not watch.interrupted:
            raise error
        if watch.is_over_limit:
            line = Line(False, test.title, _too_slow(watch, limit), too_slow=True)
        else:
            line = self._line(test, attempt, error)
        return replace(line, names=frozenset(attempt.names)), watch

    def _line(self, test: Test, attempt: Attempt, error: BaseException | None) -> Line:
        hint = getattr(error, "hint", "")
        if measured := attempt.measurement:
            result = f"Measured {format_error(measured['metric'], measured['value'])}."
            if isinstance(error, CheckFailed):
                result = error.message
            likely = f"Your likely tier earns {attempt.credit:.0%} of this test's marks."
            return Line(error is None, test.title, f"{result} {likely}", hint)
        if error is None:
            return Line(True, test.title)
        if isinstance(error, Unanswered):
            advice = _quoting_advice() or test.hint
            return Line(
                False,
                test.title,
                str(error),
                advice,
                unanswered=True,
                missing=error.name or "",
            )
        if isinstance(error, CheckFailed):
            return Line(False, test.title, str(error), hint or test.hint)
        if isinstance(error, NotImplementedError):
            return Line(False, test.title, _NOT_WRITTEN, unanswered=True)
        return Line(
            False,
            test.title,
            f"{type(error).__name__}: {error}{self._own_lines(error)}",
            test.hint,
            missing=(error.name or "") if isinstance(error, NameError) else "",
            file_error=isinstance(error, OSError),
        )

    def _faulty_helper(self, question: str, answers: Iterable[str], tests: list[Test]) -> str:
        """Names an earlier answer that this one calls, and that fails its own public tests."""
        called = _names_called(answers, self._names)
        for earlier, tested in self._handout.tested_names().items():
            if earlier == question:
                break
            helpers = sorted(called.intersection(tested).difference(answers))
            if not helpers:
                continue
            own_tests = [test for test in tests if test.question == earlier and not test.measures]
            for line in self._lines(own_tests):
                if not line.passed:
                    state = "is not written yet" if line.unanswered else f'fails check("{earlier}")'
                    return f"This calls `{helpers[0]}`, which {state}. Put that right first."
        return ""

    def _own_lines(self, error: BaseException) -> str:
        lines = []
        for frame, number in traceback.walk_tb(error.__traceback__):
            if frame.f_globals is self._names:
                text = linecache.getline(frame.f_code.co_filename, number).strip()
                lines.append(f"\nIn `{frame.f_code.co_name}`, line {number}: `{text}`")
        return "".join(lines[-3:])


def _too_slow(watch: Stopwatch, limit: float) -> str:
    rule = f"In grading, a test that takes over {limit:g} s earns nothing."
    if watch.interrupted:
        return f"Stopped after {watch.seconds:.0f} s. Is there an endless loop? {rule}"
    return f"This took {watch.seconds:.3g} s, which is over the time limit. {rule} Make it quicker."


def _quoting_advice() -> str:
    """In a kernel, `choice = d` has just failed, and left `choice` without a value."""
    error = getattr(sys, "last_value", None)
    if isinstance(error, NameError) and len(error.name or "") == 1:
        return f'If {error.name} is your choice, add quotes: "{error.name}".'
    return ""


def _names_called(start: Iterable[str], names: dict[str, Any]) -> set[str]:
    """The global names in these functions and classes, and in those that they name in turn."""
    found: set[str] = set()
    pending = list(start)
    while pending:
        for code in _code_of(names.get(pending.pop()), names):
            pending += set(code.co_names) - found
            found.update(code.co_names)
    return found


def _code_of(value: Any, names: dict[str, Any]) -> Iterator[types.CodeType]:
    members = list(vars(value).values()) if isinstance(value, type) else [value]
    functions = map(inspect.unwrap, filter(inspect.isfunction, members))
    pending = [function.__code__ for function in functions if function.__globals__ is names]
    while pending:
        code = pending.pop()
        yield code
        pending += filter(inspect.iscode, code.co_consts)

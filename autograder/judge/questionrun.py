"""Runs the tests of some questions against one run of a notebook."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from autograder.judge.evidence import Evidence
from autograder.judge.testrun import Subject, Terms, TestRun, run_test
from autograder.judge.time_limits import TimeLimits
from autograder.notebook.guesses import PlainValue
from autograder.testing.suite import Test

_MAX_STOPS = 2  # after this many hangs or crashes, a question's other tests aren't waited for


@dataclass(frozen=True)
class QuestionRun:
    """One run of all of a question's tests."""

    tests: tuple[TestRun, ...]

    @property
    def share(self) -> float:
        """Of the question's points."""
        total = sum(run.test.weight for run in self.tests)
        if not total or self._is_forfeit:
            return 0.0
        return sum(run.test.weight * run.result.credit for run in self.tests) / total

    @property
    def is_perfect(self) -> bool:
        weighted = [run for run in self.tests if run.test.weight]
        all_passed = all(run.result.credit >= 1 for run in weighted or self.tests)
        return all_passed and not self._is_forfeit

    @property
    def lacks_a_name(self) -> bool:
        return any(run.missing for run in self.tests)

    @property
    def values(self) -> dict[str, PlainValue]:
        """Each plain value as the first test to read it found it."""
        values: dict[str, PlainValue] = {}
        for run in reversed(self.tests):
            values.update(run.values)
        return values

    @property
    def failures(self) -> dict[str, Evidence | None]:
        failures = {}
        for run in self.tests:
            if run.test.weight and run.result.credit < 1:
                failures[run.test.name] = run.evidence
        return failures

    @property
    def _is_forfeit(self) -> bool:
        return any(run.fatal for run in self.tests)


def run_questions(
    subject: Subject,
    questions: Mapping[str, Terms],
    limits: TimeLimits,
) -> Iterator[tuple[str, QuestionRun]]:
    """Public tests show everything, so they all run before any hidden one."""
    baseline = subject.run.workspace.baseline
    public = {}
    for question, terms in questions.items():
        tests = [test for test in baseline.tests_to_run(question) if test.public]
        public[question] = _run_tests(tests, subject, terms, limits)
    for question, terms in questions.items():
        tests = [test for test in baseline.tests_to_run(question) if not test.public]
        hidden = _run_tests(tests, subject, terms, limits)
        yield question, QuestionRun((*public[question], *hidden))
        subject.run.finish(question)


def _run_tests(
    tests: list[Test],
    subject: Subject,
    terms: Terms,
    limits: TimeLimits,
) -> list[TestRun]:
    runs = []
    stopped: list[TestRun] = []
    for test in tests:
        if len(stopped) >= _MAX_STOPS:
            runs.append(_failed_like(stopped[-1], test))
            continue
        run = run_test(test, subject, terms, limits.seconds(test, terms.given))
        limits.record(run, terms.given)
        runs.append(run)
        if run.stopped:
            stopped.append(run)
    return runs


def _failed_like(earlier: TestRun, test: Test) -> TestRun:
    own = {"name": test.name, "title": test.title, "weight": test.weight}
    result = earlier.result.model_copy(update=own | {"hint": "", "measurement": None})
    return TestRun(test, result, stopped=True, fatal=test.required)

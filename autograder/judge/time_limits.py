"""Keeps one endless loop from costing a full time limit in every test that reaches it."""

from collections import Counter
from collections.abc import Collection

from autograder.judge.baseline import HEADROOM, Baseline
from autograder.judge.testrun import TestRun
from autograder.notebook.plan import Plan
from autograder.testing.suite import Test

_FULL_LIMITS = 2  # for each answer that runs out of time
_SHORT_LIMIT = 1 / 20  # of the full one


class TimeLimits:
    """Once an answer has run out of time twice, the tests that depend on it get a short limit."""

    def __init__(self, baseline: Baseline, plan: Plan) -> None:
        self._baseline, self._plan = baseline, plan
        self._time_outs: Counter[str] = Counter()  # by the answer's name
        self._names: dict[str, frozenset[str]] = {}  # those of each question that has timed out

    def seconds(self, test: Test, given: Collection[str]) -> float:
        full = self._baseline.test_seconds[test.name]
        counts = [self._time_outs[name] for name in self._suspects(test.question, given)]
        if max(counts, default=0) < _FULL_LIMITS:
            return full
        needed = HEADROOM * self._baseline.reference_seconds.get(test.name, 0)
        return max(needed, _SHORT_LIMIT * full)

    def record(self, run: TestRun, given: Collection[str]) -> None:
        if run.result.timed_out:
            question = run.test.question
            self._names[question] = run.objects or run.names_used
            self._time_outs.update(self._suspects(question, given) or self._names[question])

    def _suspects(self, question: str, given: Collection[str]) -> set[str]:
        """The answers that have timed out, and that this question's tests can reach."""
        if not self._time_outs:
            return set()
        names = {*self._baseline.names_read.get(question, ()), *self._names.get(question, ())}
        reached = self._plan.dependencies.through_calls(names, stop_at=given)
        return reached.intersection(self._time_outs).difference(given)

"""Runs one test against one notebook."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.judge.bench import Bench
from autograder.judge.evidence import Evidence
from autograder.judge.faults import fault_behind
from autograder.judge.remote import Conversation, Namespace
from autograder.judge.standard import Standard
from autograder.judge.tape import TapedLink
from autograder.judge.timer import cpu_limit
from autograder.judge.verdict import evidence_of, missing_name, result_of
from autograder.results import TestResult
from autograder.sandbox.protocol import Begin
from autograder.sandbox.session import SandboxFailure
from autograder.testing.attempt import Attempt, Stopped, derive_seed
from autograder.testing.calls import not_from_scratch
from autograder.testing.suite import Test


@dataclass(frozen=True)
class Trial:
    result: TestResult
    evidence: Evidence | None = None
    touched: frozenset[str] = frozenset()
    answers: tuple[tuple[str, list[Any]], ...] = ()
    lacking: frozenset[str] = frozenset()  # names that were missing or unfinished
    called: bool = False
    stopped: bool = False
    forbids: frozenset[str] = frozenset()
    fatal: bool = False  # it costs the whole question, as using a banned library does
    required: bool = False
    seconds: float = 0.0


@dataclass(frozen=True)
class Examiner:
    standard: Standard
    folder: Path
    reference: Callable[[], Bench] | None

    def run(
        self,
        test: Test,
        bench: Bench,
        why_missing: Callable[[str], str],
        given: Collection[str] = (),
        pinned: dict[str, list[Any]] | None = None,
    ) -> Trial:
        seconds, seed = self.standard.test_seconds[test.name], bench.setup.seed
        banned = self.standard.forbidden.get(test.question, ())
        # The sandbox's seed comes from the title alone, which students see anyway.
        begin = Begin(derive_seed("sandbox", test.title, seed), banned)
        link = bench.link(test.question, seconds, hidden=not test.public)
        student = Conversation(link, begin, bench.plan.sources, self.folder)
        student.pinned = pinned or {}
        reference = self._reference(test, Begin(begin.seed, ()), seconds)
        attempt = Attempt(Namespace(student), None if test.public else reference, derive_seed(test.name, seed))
        attempt.outputs, attempt.learning = student.outputs, self.standard.learning
        try:
            with cpu_limit(2 * seconds + 10, Stopped("kept the test busy past the time limit", timed_out=True)):
                for name in given:
                    student.set(name, getattr(reference, name))
                error = test.run(attempt)
        except (Stopped, Exception) as early:
            error = early
        touched = frozenset(student.read) | student.missing
        # Without a snapshot, a test that runs short of memory or reads another name would see the later cells' doing.
        exposed = student.exhausted or not touched <= self.standard.touched.get(test.question, set())
        if link.try_again or (exposed and bench.set_apart(test.question)):
            return self.run(test, bench, why_missing, given, pinned)
        if isinstance(error, SandboxFailure):
            raise error
        error = student.stopped or student.complaint or error
        if copied := attempt.used_forbidden or (student.forbidden if student.forbidden in banned else ""):
            error = not_from_scratch(copied)
        in_full = test.public and not bench.tainted
        if student.exhausted or isinstance(error, Stopped):
            bench.close()
        result = result_of(test, attempt, error, student, in_full=in_full, why_missing=why_missing)
        problem, fault = error or attempt.shortfall, fault_behind(error)
        unfinished = touched if fault and fault.kind is NotImplementedError else ()
        return Trial(
            result=result,
            evidence=evidence_of(problem, student) if problem else None,
            touched=touched,
            answers=tuple(student.answers.items()),
            lacking=frozenset(filter(None, [missing_name(error), *unfinished])),
            called=student.called or not student.read.keys() <= student.answers.keys(),
            stopped=isinstance(error, Stopped),
            forbids=frozenset(attempt.forbidden),
            fatal=bool(copied) or (test.required and result.credit == 0),
            required=test.required,
            seconds=link.used,
        )

    def _reference(self, test: Test, begin: Begin, seconds: float) -> Namespace | None:
        if (bench := self.reference) is None:
            return None
        link = TapedLink(self.standard.tape, test.name, lambda: bench().link(test.question, seconds, hidden=True))
        # With no sources, an error in the reference names none of its lines or variables.
        return Namespace(Conversation(link, begin, {}, self.folder))

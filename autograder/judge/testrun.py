"""Runs one test against one notebook."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from autograder.judge.conversation import Conversation, Link
from autograder.judge.evidence import Evidence
from autograder.judge.handles import Namespace
from autograder.judge.notebook_run import LiveLink, NotebookRun
from autograder.judge.reference_cache import CachedLink
from autograder.judge.timer import cpu_limit
from autograder.judge.verdict import evidence_of, missing_name, result_of
from autograder.notebook.faults import Sources, fault_behind
from autograder.notebook.guesses import PlainValue
from autograder.results import TestResult
from autograder.sandbox.protocol import Begin
from autograder.sandbox.session import SandboxFailure
from autograder.testing.attempt import Attempt, StartOver, Stopped, derive_seed
from autograder.testing.calls import not_from_scratch
from autograder.testing.suite import Test


@dataclass(frozen=True)
class Terms:
    """The terms on which one question is tested in one run."""

    given: tuple[str, ...] = ()  # the reference's functions that stand in for the student's
    pinned: Mapping[str, PlainValue] = field(default_factory=dict)  # values from an earlier run

    @property
    def holds_a_secret(self) -> bool:
        return any(plain.is_secret for plain in self.pinned.values())


@dataclass(frozen=True)
class Subject:
    """A run of a notebook, with all that its tests need."""

    run: NotebookRun
    reference: Callable[[], NotebookRun] | None
    why_missing: Callable[[str], str]


@dataclass(frozen=True)
class TestRun:
    __test__ = False

    test: Test
    result: TestResult
    evidence: Evidence | None = None
    stopped: bool = False  # the notebook hung or crashed
    fatal: bool = False  # it costs the whole question, as using a banned library does
    doubt: str = ""  # see Attempt.doubt
    seconds: float = 0.0
    bans: frozenset[str] = frozenset()

    # What it showed about the notebook's names.
    names_read: frozenset[str] = frozenset()
    names_used: frozenset[str] = frozenset()  # those, and any that it used inside the sandbox
    missing: frozenset[str] = frozenset()
    objects: frozenset[str] = frozenset()
    values: Mapping[str, PlainValue] = field(default_factory=dict)
    only_read_values: bool = False
    file_error: bool = False


def run_test(test: Test, subject: Subject, terms: Terms, seconds: float, is_repeat: bool = False) -> TestRun:
    run = subject.run
    baseline, seed = run.workspace.baseline, run.workspace.seed
    banned = baseline.forbidden.get(test.question, ())
    # The sandbox's seed comes from the title alone, which students see anyway.
    begin = Begin(test.question, derive_seed("sandbox", test.title, seed), banned)
    link = LiveLink(run, test.question, seconds, hidden=not test.public)
    sources = run.script.plan.sources
    student = Conversation(link, begin, sources, baseline.assignment.folder, terms.pinned)
    reference = _reference_for(test, subject, begin)
    attempt = Attempt(
        student=Namespace(student),
        reference=None if test.public else reference,
        seed=derive_seed(test.name, seed),
        learning=baseline.is_learning,
        is_repeat=is_repeat,
        pinned=frozenset(terms.pinned),
        outputs=student.outputs,
    )
    error = _attempt(test, attempt, terms.given, reference, baseline.test_seconds[test.name])
    if link.was_crowded or _outgrew_the_shortcut(test, student, run):
        return run_test(test, subject, terms, seconds, is_repeat)
    if isinstance(error, StartOver):
        run.close()
        return run_test(test, subject, terms, seconds, is_repeat=True)

    error = student.stopped or student.complaint or error
    copied = attempt.used_forbidden
    if not copied and student.forbidden in banned:
        copied = student.forbidden
    if copied:
        error = not_from_scratch(copied)
    if student.ran_out or isinstance(error, Stopped):
        run.close()

    is_secret = link.may_know_hidden_input or terms.holds_a_secret
    in_full = test.public and not is_secret
    result = result_of(test, attempt, error, student.printed, in_full, subject.why_missing)
    fault = fault_behind(error)
    return TestRun(
        test=test,
        result=result,
        evidence=evidence_of(error or attempt.shortfall, student.outputs),
        stopped=isinstance(error, Stopped),
        fatal=bool(copied) or (test.required and result.credit == 0),
        doubt=attempt.doubt,
        seconds=link.seconds_used,
        bans=frozenset(attempt.forbidden),
        names_read=frozenset(student.asked_for),
        names_used=frozenset(student.asked_for | attempt.names),
        missing=frozenset({missing_name(error)} - {""}),
        objects=frozenset(student.objects),
        values={name: replace(plain, is_secret=is_secret) for name, plain in student.values.items()},
        only_read_values=not (student.did_more_than_read or student.objects),
        file_error=bool(fault and issubclass(fault.kind, OSError)),
    )


def _attempt(
    test: Test,
    attempt: Attempt,
    given: tuple[str, ...],
    reference: Namespace | None,
    seconds: float,
) -> BaseException | None:
    """Returns what the test raised."""
    overrun = Stopped("kept the test busy past the time limit", timed_out=True)
    try:
        with cpu_limit(2 * seconds + 10, overrun):
            for name in given:
                setattr(attempt.student, name, getattr(reference, name))
            error = test.run(attempt)
    except (Stopped, Exception) as early:
        return early
    if isinstance(error, SandboxFailure):
        raise error
    return error


def _outgrew_the_shortcut(test: Test, student: Conversation, run: NotebookRun) -> bool:
    """A pure question has no snapshot, so any other name would show what later cells did."""
    usual = run.workspace.baseline.names_read.get(test.question, set())
    return not student.asked_for <= usual and run.stop_sharing(test.question)


def _reference_for(test: Test, subject: Subject, begin: Begin) -> Namespace | None:
    reference_run = subject.reference
    if reference_run is None:
        return None
    baseline = subject.run.workspace.baseline

    def connect() -> Link:
        seconds = baseline.test_seconds[test.name]
        return LiveLink(reference_run(), test.question, seconds, hidden=True)

    link = CachedLink(baseline.cache, test.name, connect)
    unbanned = Begin(test.question, begin.seed, ())
    # With no sources, an error in the reference names none of its lines or variables.
    return Namespace(Conversation(link, unbanned, Sources(), baseline.assignment.folder))

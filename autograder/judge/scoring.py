"""Gives each question the best result that the runs of its notebook allow."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from autograder.judge.notebook_run import NotebookRun, Workspace
from autograder.judge.questionrun import QuestionRun, run_questions
from autograder.judge.testrun import Subject, Terms
from autograder.judge.time_limits import TimeLimits
from autograder.notebook.first_causes import FirstCauses
from autograder.notebook.guesses import Guesses, names_of_none
from autograder.notebook.log import RunLog
from autograder.notebook.plan import Plan
from autograder.notebook.retries import Loss, RunKind, has_cause, script_for
from autograder.notebook.scripts import Script, faithful_script


class Comparisons(Protocol):
    """The assignment's own notebooks, which a submission is measured against."""

    @property
    def reference_run(self) -> Callable[[], NotebookRun] | None: ...

    def unearned_share(self, question: str, kind: RunKind) -> float:
        """What this kind of run would give the untouched handout, if a kernel gives it less."""


@dataclass(frozen=True)
class Outcome:
    """A question's tests in one run."""

    tests: QuestionRun
    log: RunLog
    kind: RunKind = RunKind.FAITHFUL
    given: tuple[str, ...] = ()


@dataclass
class Standing:
    """How a question stands after the runs so far."""

    question: str
    first: Outcome
    best: Outcome
    guesses: Guesses
    loss: Loss
    unsettled: list[str] = field(default_factory=list)  # see Guesses.unsettled
    scripts: dict[RunKind, Script] = field(default_factory=dict)  # the runs that it has had

    @property
    def is_perfect(self) -> bool:
        return self.best.tests.is_perfect


class Scoring:
    """The runs of one submission. `on_change` hears of each result as soon as it is the best."""

    def __init__(
        self,
        workspace: Workspace,
        plan: Plan,
        comparisons: Comparisons,
        why_missing: Callable[[str], str],
        on_change: Callable[[Standing], None],
    ) -> None:
        self.standings: dict[str, Standing] = {}
        self.faithful_log = RunLog(faithful_script(plan), workspace.omissions)
        self._workspace, self._plan, self._comparisons = workspace, plan, comparisons
        self._why_missing, self._on_change = why_missing, on_change
        self._limits = TimeLimits(workspace.baseline, plan)
        self._assignment = workspace.baseline.assignment

    def run_faithfully(self, questions: Sequence[str], *, shortcuts: bool) -> None:
        script = self.faithful_log.script
        with NotebookRun(self._workspace, script, questions, shortcuts=shortcuts) as run:
            run.start()
            self.faithful_log = run.log
            for question, tests in self._test(run, dict.fromkeys(questions, Terms())):
                outcome = Outcome(tests, run.log)
                guesses = Guesses(question, has_reference=self._assignment.reference is not None)
                standing = Standing(question, outcome, outcome, guesses, Loss(question))
                self._learn_from(outcome, standing)
                standing.loss.unconfirmed = question in run.unconfirmed
                standing.loss.unusual_settings = question in run.unusual_settings
                standing.unsettled = guesses.unsettled(
                    [*tests.values, *standing.loss.missing],
                    run.log,
                )
                self.standings[question] = standing
                self._on_change(standing)

    def run_again(self, kind: RunKind) -> None:
        """Gives this run to each question that has lost marks, if the notebook gives cause."""
        owed = [each for each in self._lost() if has_cause(kind, each.loss, self.faithful_log)]
        if not owed:
            return
        script = script_for(kind, [each.loss for each in owed], self.faithful_log)
        if kind is RunKind.FAITHFUL_AT_END:  # a function that hung may have been put right
            self._limits = TimeLimits(self._workspace.baseline, self._plan)
        terms = {each.question: Terms(pinned=each.guesses.pinned(kind)) for each in owed}
        for standing, outcome in self._run(kind, script, terms):
            self._learn_from(outcome, standing)
            self._keep_if_better(outcome, standing)
        if kind is RunKind.FAITHFUL:
            self.faithful_log = outcome.log

    def run_with_stand_ins(self) -> None:
        """Lets the reference's version stand in for each function that has already cost marks."""
        if self._assignment.reference is None:
            return
        waiting = [each.question for each in self._lost()]
        while waiting:
            # What stands in for a question depends on how the ones that it builds on end up.
            ready = [name for name in waiting if self._foundations(name).keys().isdisjoint(waiting)]
            waiting = [name for name in waiting if name not in ready]
            given = {question: self._stand_ins(question) for question in ready}
            for kind in RunKind:
                self._try_stand_ins(kind, given)

    def _try_stand_ins(self, kind: RunKind, given: Mapping[str, tuple[str, ...]]) -> None:
        by_script: dict[int, tuple[Script, dict[str, Terms]]] = {}
        for standing in self._lost():
            script = standing.scripts.get(kind)
            if script and given.get(standing.question):
                _, terms = by_script.setdefault(id(script), (script, {}))
                pinned = standing.guesses.pinned(kind)
                terms[standing.question] = Terms(given[standing.question], pinned)
        for script, terms in by_script.values():
            for standing, outcome in self._run(kind, script, terms):
                self._keep_if_better(outcome, standing)

    def _foundations(self, question: str) -> dict[str, list[str]]:
        """The earlier questions that test a function which this one is given, with those names."""
        given = self._assignment.config.questions[question].given
        foundations = {}
        for earlier in self.standings:
            if earlier == question:
                break
            tested = self._workspace.baseline.names_read.get(earlier, set())
            if names := [name for name in given if name in tested]:
                foundations[earlier] = names
        return foundations

    def _stand_ins(self, question: str) -> tuple[str, ...]:
        faulty: list[str] = []
        for earlier, names in self._foundations(question).items():
            standing = self.standings[earlier]
            if not standing.is_perfect:
                faulty += names
            faulty += standing.best.given
        return tuple(dict.fromkeys(faulty))

    def _lost(self) -> list[Standing]:
        return [standing for standing in self.standings.values() if not standing.is_perfect]

    def _run(
        self,
        kind: RunKind,
        script: Script,
        terms: Mapping[str, Terms],
    ) -> Iterator[tuple[Standing, Outcome]]:
        with NotebookRun(self._workspace, script, terms, at_end=kind.at_end) as run:
            run.start(earlier=self.faithful_log)
            for question, tests in self._test(run, terms):
                yield self.standings[question], Outcome(tests, run.log, kind, terms[question].given)

    def _test(
        self,
        run: NotebookRun,
        terms: Mapping[str, Terms],
    ) -> Iterator[tuple[str, QuestionRun]]:
        causes = FirstCauses(run.log)

        @functools.cache
        def why_missing(name: str) -> str:
            return causes.why_missing(name) or self._why_missing(name)

        subject = Subject(run, self._comparisons.reference_run, why_missing)
        return run_questions(subject, terms, self._limits)

    def _learn_from(self, outcome: Outcome, standing: Standing) -> None:
        standing.scripts[outcome.kind] = outcome.log.script
        if not outcome.kind.at_end:
            standing.guesses.record(outcome.tests.values, outcome.log)
        loss = standing.loss
        loss.empty |= names_of_none(outcome.tests.values)
        for run in outcome.tests.tests:
            loss.names |= run.names_used
            loss.missing |= run.missing
            loss.objects |= run.objects
            loss.file_error |= run.file_error

    def _keep_if_better(self, outcome: Outcome, standing: Standing) -> None:
        new, old = outcome.tests, standing.best.tests
        if new.share > old.share:
            unearned = self._comparisons.unearned_share(standing.question, outcome.kind)
            if new.share <= unearned:
                return
        elif new.share < old.share or not _says_more(outcome, standing.best):
            return
        elif new.is_perfect == old.is_perfect:  # it is shown, but the run has gained nothing
            outcome = Outcome(new, outcome.log, standing.best.kind, standing.best.given)
        standing.best = outcome
        self._on_change(standing)


def _says_more(new: Outcome, old: Outcome) -> bool:
    """Of two runs with the same marks, whether the new one better shows the student's own bug."""
    if new.tests.lacks_a_name != old.tests.lacks_a_name:
        return old.tests.lacks_a_name
    return new.tests.is_perfect or new.kind is RunKind.FAITHFUL

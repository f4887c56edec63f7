"""Grades the reference, once a batch, and learns from it what holds for every submission."""

import contextlib
from dataclasses import dataclass, field, replace

from autograder.judge.baseline import HEADROOM, Baseline
from autograder.judge.notebook_run import NotebookRun
from autograder.judge.own_notebooks import (
    OwnNotebooks,
    ScriptMaker,
    forgivingly,
    with_every_experiment,
)
from autograder.judge.questionrun import QuestionRun
from autograder.judge.reference_cache import ReferenceCache
from autograder.notebook.cells import Notebook
from autograder.notebook.plan import Plan
from autograder.notebook.scripts import faithful_script
from autograder.sandbox.protocol import Operation, Request
from autograder.testing.attempt import Stopped

_PATIENCE = 10  # the reference's own limits are this many times the students'


@dataclass
class Lesson:
    """One run of the reference, with all of its tests."""

    script: ScriptMaker
    run: NotebookRun
    cache: ReferenceCache = field(default_factory=ReferenceCache)
    questions: dict[str, QuestionRun] = field(default_factory=dict)
    modules: dict[str, None] = field(default_factory=dict)  # what it imported, in order
    slowest_statement: float = 0.0

    @property
    def lost(self) -> int:
        return sum(not tests.is_perfect for tests in self.questions.values())


def learn(reference: Notebook, baseline: Baseline, notebooks: OwnNotebooks) -> Lesson:
    """Fills in the baseline. No sandbox is left open, so that the judge can be forked."""
    cell_seconds, test_seconds = baseline.cell_seconds, baseline.test_seconds
    baseline.is_learning = True
    baseline.cell_seconds *= _PATIENCE
    baseline.test_seconds = {name: _PATIENCE * limit for name, limit in test_seconds.items()}

    lesson = _best_lesson(reference, baseline, notebooks)

    baseline.is_learning = False
    baseline.cell_seconds = max(cell_seconds, HEADROOM * lesson.slowest_statement)
    baseline.test_seconds = test_seconds
    baseline.cache = lesson.cache
    baseline.cache.recording = False
    notebooks.reference_script = lesson.script
    for question, tests in lesson.questions.items():
        _learn_question(question, tests, baseline)
    _learn_names(lesson, baseline)
    return lesson


def _best_lesson(reference: Notebook, baseline: Baseline, notebooks: OwnNotebooks) -> Lesson:
    """A reference that loses marks is owed the same further runs as a submission."""
    first = best = _lesson(reference, faithful_script, baseline, notebooks)
    log = first.run.log
    others = []
    if log.plan.experiments != log.script.experiments:
        others.append(with_every_experiment)
    if log.undone or first.run.unusual_settings or log.repairs:
        others.append(forgivingly)
    for script in others:
        if best.lost:
            other = _lesson(reference, script, baseline, notebooks)
            best = min(best, other, key=lambda lesson: lesson.lost)
    return best


def _lesson(
    reference: Notebook,
    script: ScriptMaker,
    baseline: Baseline,
    notebooks: OwnNotebooks,
) -> Lesson:
    notebooks.reference_script = script
    with contextlib.closing(notebooks), notebooks.new_run(reference, script, baseline.tests) as run:
        lesson = Lesson(script, run)
        baseline.cache = lesson.cache
        for question, tests in notebooks.test(run):
            lesson.questions[question] = tests
            with contextlib.suppress(Stopped):
                execution = run.execution_for(question)
                lesson.slowest_statement = max(
                    lesson.slowest_statement,
                    execution.slowest_statement,
                )
                imported = execution.ask(question, Request(Operation.MODULES))
                lesson.modules |= dict.fromkeys(imported)
    return lesson


def _learn_question(question: str, tests: QuestionRun, baseline: Baseline) -> None:
    names: set[str] = set()
    bans: set[str] = set()
    for run in tests.tests:
        test, result = run.test.name, run.result
        names |= run.names_read
        bans |= run.bans
        baseline.reference_seconds[test] = run.seconds
        baseline.test_seconds[test] = max(baseline.test_seconds[test], HEADROOM * run.seconds)
        if result.outcome == "failed":
            baseline.faulty_tests[test] = f"The reference fails {test} too.\n{result.detail}"
        if result.measurement:
            baseline.reference_errors[test] = result.measurement.value
    baseline.names_read[question] = names
    baseline.forbidden[question] = tuple(sorted(bans))
    if tests.is_perfect and all(run.only_read_values for run in tests.tests):
        baseline.value_questions[question] = tuple(sorted(names))


def _learn_names(lesson: Lesson, baseline: Baseline) -> None:
    names: dict[str, set[str]] = {}
    for question, tests in lesson.questions.items():
        names[question] = set()
        for run in tests.tests:
            names[question] |= run.names_used
    plan: Plan = lesson.run.script.plan
    typed_in = set(filter(plan.dependencies.ends_as_a_literal, set().union(*names.values())))
    baseline.expected = replace(baseline.expected, names=names, typed_in=typed_in)

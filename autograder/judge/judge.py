"""The judge: learns from the reference once, then turns each submission into a result."""

import contextlib
import functools
import pickle
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment, Variant
from autograder.course.variants import apply_variant
from autograder.errors import Unreadable
from autograder.judge.bench import Bench, Setup
from autograder.judge.evidence import Evidence, fingerprint, same_failures
from autograder.judge.messages import Job, Outline, TestOutline
from autograder.judge.questions import Round, Sitting
from autograder.judge.standard import HEADROOM, Standard
from autograder.judge.timer import cpu_limit
from autograder.judge.trial import Examiner
from autograder.notebook.cells import Notebook
from autograder.notebook.plan import Plan, make_plan
from autograder.notebook.read import read_notebook
from autograder.notebook.written import find_answers, typed_as_text
from autograder.results import Note, QuestionResult, Result, TestResult
from autograder.sandbox.decode import decode
from autograder.sandbox.session import Warm
from autograder.submission import Submission
from autograder.testing.attempt import Stopped
from autograder.testing.suite import Test

_READING_SECONDS = 30
_PATIENCE = 10  # the reference's own limits are this many times the students'


class Judge:
    def __init__(self, assignment: Assignment, tests: list[Test], warm: Warm) -> None:
        self.assignment, self.config, self.warm = assignment, assignment.config, warm
        self.standard = Standard.before_the_reference(assignment, tests)
        reference = None if assignment.reference is None else self._live_reference
        self.examiner = Examiner(self.standard, assignment.folder, reference)
        self._reference_bench: Bench | None = None
        self._mistakes: dict[Variant, dict[str, Evidence | None]] = {}

    def prepare(self, rehearsals: bool) -> Outline:
        """Runs the tests on the reference. The judge holds no sandbox afterwards, so it can be forked."""
        standard = self.standard
        result = None if self.assignment.reference is None else self._learn(self.assignment.reference, rehearsals)
        standard.tape.recording = False
        tests = [test for tests in standard.tests.values() for test in tests]
        outlines = [
            TestOutline(t.name, t.question, t.weight, t.public, t.where, "reference" in t.item.fixturenames)
            for t in tests
        ]
        broken = {
            test.question: standard.broken[test.name]
            for test in tests
            if (test.weight or test.required) and test.name in standard.broken
        }
        broken |= {question: _UNTESTED for question in self.config.autograded if self._untested(question)}
        return Outline(self.warm.kind, tuple(outlines), standard.touched, result, broken)

    def _learn(self, reference: Notebook, rehearsals: bool) -> Result:
        standard = self.standard
        cell_seconds, test_seconds = standard.cell_seconds, standard.test_seconds
        standard.learning = True
        standard.cell_seconds *= _PATIENCE
        standard.test_seconds = {name: seconds * _PATIENCE for name, seconds in test_seconds.items()}
        with contextlib.closing(self._bench(Job(reference), self._plan(reference), list_modules=True)) as bench:
            bench.start(to_the_end=True)
            sitting = Sitting(self.config, self.examiner, bench, bench.journal.why_missing, rehearsals)
            modules: dict[str, None] = {}
            for question, done in sitting.run(second_chances=False):
                modules |= dict.fromkeys(_imported(bench, question))
                standard.touched[question] = set().union(*(trial.touched for trial in done.trials))
                standard.forbidden[question] = tuple(sorted(set().union(*(trial.forbids for trial in done.trials))))
                if done.perfect and not any(trial.called for trial in done.trials):
                    standard.peeks[question] = tuple(sorted(standard.touched[question]))
                for trial in done.trials:
                    name, result = trial.result.name, trial.result
                    test_seconds[name] = max(test_seconds[name], HEADROOM * trial.seconds)
                    if result.outcome == "failed":
                        standard.broken[name] = f"The reference fails {name} too.\n{result.detail}"
                    if result.measurement:
                        standard.errors[name] = result.measurement.value
        standard.cell_seconds = max(cell_seconds, HEADROOM * bench.slowest_statement)
        standard.test_seconds, standard.learning = test_seconds, False
        standard.tested = standard.tested.union(*standard.touched.values())
        self.warm.preload(modules)
        if self._reference_bench:
            self._reference_bench.close()
            self._reference_bench = None
        questions = [self._question(question, done) for question, done in sitting.rounds.items()]
        return _result(questions, bench.journal.notes(), bench)

    def grade(self, job: Job, settled: Callable[[QuestionResult], None]) -> Result:
        try:
            with cpu_limit(_READING_SECONDS, Unreadable("The notebook's text is too tangled to read. Simplify it.")):
                notebook, notes = self._read(job.work)
                plan = self._plan(notebook, job.experiments, helpers=bool(_helpers(job)))
                answers = find_answers(notebook, self.assignment.handout, self.assignment.answer_cells)
        except Unreadable as error:
            return Result(status="unreadable", cause=str(error))
        if cause := self._another_assignment(plan):
            return Result(status="needs-review", cause=cause, notes=(*notes, Note(kind="attention", message=cause)))
        results = {name: QuestionResult(id=name, score=None, answer=answer) for name, answer in answers.items()}
        with contextlib.closing(self._bench(job, plan)) as bench:

            @functools.cache
            def why_missing(name: str) -> str:
                cell = typed_as_text(notebook, self.assignment.handout, name)
                as_text = f"Cell {cell} may hold your answer, but it is a Markdown cell, and only code cells are run."
                return bench.journal.why_missing(name) or (as_text if cell else "")

            bench.start(to_the_end=job.only is None)
            sitting = Sitting(self.config, self.examiner, bench, why_missing, job.rehearsals)
            for question, done in sitting.run():
                results[question] = self._question(question, done, name_mistakes=job.seed == 0)
                settled(results[question])
        if self.standard.tested and not any(statement.binds & self.standard.tested for statement in plan.statements):
            notes.append(Note(kind="attention", message="This notebook defines none of the names that are tested."))
        ordered = [results[name] for name in self.config.questions if name in results]
        return _result(ordered, [*notes, *bench.journal.notes(), *sitting.notes], bench)

    def draw(self, notebook: Notebook) -> list[tuple[int, bytes]]:
        bench = self._bench(Job(notebook, only=()), self._plan(notebook, experiments=True), draw=True)
        with contextlib.closing(bench):
            bench.start(to_the_end=True)
        return bench.pictures

    def _read(self, work: Submission | Notebook) -> tuple[Notebook, list[Note]]:
        if not isinstance(work, Submission):
            return work, []
        if work.problem:
            raise Unreadable(work.problem)
        if self.assignment.adapter:
            notebook, notes = pkgutil.resolve_name(self.assignment.adapter)(self.assignment, work)
            return notebook, [*work.notes, *notes]
        return read_notebook(work.filename, work.content), list(work.notes)

    def _plan(self, notebook: Notebook, experiments: bool = False, helpers: bool = False) -> Plan:
        return make_plan(notebook, self.standard.tested, self.standard.stubs, experiments=experiments, helpers=helpers)

    def _bench(self, job: Job, plan: Plan, **extras: bool) -> Bench:
        standard = self.standard
        setup = Setup(
            cell_seconds=standard.cell_seconds,
            tested=standard.tested,
            supplied=frozenset(PurePosixPath(name).name for name in self.assignment.supplied),
            peeks=dict(standard.peeks),
            touched={} if standard.learning else standard.touched,
            files=_helpers(job),
            seed=job.seed,
            shortcuts=job.shortcuts,
        )
        questions = [name for name in self.config.autograded if job.only is None or name in job.only]
        return Bench(self.warm, plan, {name: plan.stop(name) for name in questions}, replace(setup, **extras))  # type: ignore[arg-type]

    def _live_reference(self) -> Bench:
        if self._reference_bench is None:
            reference = self.assignment.reference or ()
            self._reference_bench = self._bench(Job(reference), self._plan(reference))
        return self._reference_bench

    def _another_assignment(self, plan: Plan) -> str:
        expected = set().union(*self.standard.touched.values())
        defined = {name for statement in (*plan.statements, *plan.broken) for name in statement.binds}
        foreign = sorted(plan.stops.keys() - self.config.questions.keys())
        if len(foreign) > len(plan.stops) / 2 and len(expected & defined) < len(expected) / 2:
            checks = ", ".join(f"`{name[:40]}`" for name in foreign[:3])
            return f"This looks like another assignment's notebook, not {self.config.title}: it checks {checks}."
        return ""

    def _untested(self, question: str) -> bool:
        weighted = any(test.weight for test in self.standard.tests[question])
        return self.config.questions[question].points > 0 and not weighted

    def _question(self, question: str, done: Round, name_mistakes: bool = False) -> QuestionResult:
        tests = tuple(self._against_the_reference(trial.result) for trial in done.trials)
        counted = [test for test, trial in zip(tests, done.trials, strict=True) if test.weight or trial.required]
        errors = [self.standard.broken[test.name] for test in counted if test.outcome == "error"]
        if errors or self._untested(question):
            return QuestionResult(id=question, score=None, tests=tests, error=(errors or [_UNTESTED])[0])
        mistake = self._known_mistake(question, done.failures) if name_mistakes else ""
        return QuestionResult(
            id=question,
            score=round(self.config.questions[question].points * done.share, 6),
            tests=tests,
            mistake=mistake,
            fingerprint="" if mistake else fingerprint(done.failures),
            at_check=tuple(self._against_the_reference(trial.result) for trial in done.at_check),
        )

    def _against_the_reference(self, result: TestResult) -> TestResult:
        if result.outcome == "failed" and result.name in self.standard.broken:
            message = "This test is itself faulty, which is not your doing. Staff have been told."
            return result.model_copy(update={"outcome": "error", "message": message, "hint": "", "choice": None})
        if result.measurement:
            measurement = result.measurement.model_copy(update={"reference": self.standard.errors.get(result.name)})
            return result.model_copy(update={"measurement": measurement})
        return result

    def _known_mistake(self, question: str, failures: dict[str, Evidence | None]) -> str:
        """A mistake's own outputs are worked out only when somebody fails its question."""
        for variant in self.assignment.variants if any(failures.values()) else ():
            if (variant.kind, variant.question) == ("mistake", question):
                if variant not in self._mistakes:
                    notebook = apply_variant(self.assignment.reference or (), variant)
                    with contextlib.closing(self._bench(Job(notebook, (question,)), self._plan(notebook))) as bench:
                        sitting = Sitting(self.config, self.examiner, bench, lambda name: "", rehearsals=False)
                        self._mistakes[variant] = dict(sitting.run(second_chances=False))[question].failures
                if same_failures(failures, self._mistakes[variant]):
                    return variant.feedback
        return ""


_UNTESTED = "No test with any weight decides this question's marks."


def _helpers(job: Job) -> dict[str, bytes]:
    files = job.work.files if isinstance(job.work, Submission) else {}
    return {name: content for name, content in files.items() if not name.lower().endswith(".ipynb")}


def _imported(bench: Bench, question: str) -> Iterator[str]:
    """The modules that a question made the reference import, which are worth having in the warm process."""
    with contextlib.suppress(Stopped):
        reply = bench.link(question, 10, hidden=True).exchange([pickle.dumps((None, "modules", ()))])
        yield from decode(reply, str)[1]


def _result(questions: Iterable[QuestionResult], notes: list[Note], bench: Bench) -> Result:
    return Result(
        status="graded",
        questions=tuple(questions),
        notes=tuple(notes),
        cpu_seconds=bench.cpu_seconds,
        memory_mb=bench.memory_mb,
    )

"""The judge: it learns from the reference once, then turns each submission into a result."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass

from autograder.course.assignment import Adapter, Assignment
from autograder.errors import Unreadable
from autograder.judge import reporting
from autograder.judge.baseline import Baseline
from autograder.judge.learning import learn
from autograder.judge.messages import Job, Outline, TestOutline
from autograder.judge.notebook_run import Workspace
from autograder.judge.own_notebooks import OwnNotebooks, with_every_experiment
from autograder.judge.scoring import Scoring, Standing
from autograder.judge.timer import cpu_limit
from autograder.judge.wrong_notebook import why_another_assignment
from autograder.notebook.cells import Notebook
from autograder.notebook.omissions import Omissions
from autograder.notebook.plan import Plan
from autograder.notebook.read import read_notebook
from autograder.notebook.retries import RunKind
from autograder.notebook.written import find_answers, typed_as_text
from autograder.results import Note, QuestionResult, Result, WrittenAnswer
from autograder.sandbox.session import ForkServer
from autograder.submission import Submission
from autograder.testing.suite import Test

_READING_SECONDS = 30
_TANGLED = "The notebook's text is too tangled to read. Simplify it."
_NO_ANSWERS = "This notebook defines none of the names that are tested."


@dataclass(frozen=True)
class _Work:
    """A submission, once it has been read."""

    notebook: Notebook
    plan: Plan
    files: dict[str, bytes]
    written: dict[str, WrittenAnswer]
    notes: list[Note]


class Judge:
    def __init__(self, assignment: Assignment, tests: list[Test], server: ForkServer) -> None:
        self._assignment, self._server = assignment, server
        self._baseline = Baseline.before_the_reference(assignment, tests)
        self._own_notebooks = OwnNotebooks(self._baseline, server)

    def grade(self, job: Job, on_question: Callable[[QuestionResult], None] | None) -> Result:
        """The whole story of one submission.

        1. Read it. If it can't be read, or belongs to another assignment, it gets no score.
        2. Run it as a kernel would, and test each question in the state at its check. This first
           run takes shortcuts, such as skipping experiments.
        3. A question that lost marks gets each further run that the notebook gives cause for:
           without the shortcuts, at the notebook's end, and statement by statement.
        4. If it still loses marks, the reference's version stands in for each function that it is
           given and that has already cost marks.
        5. The best run of each question counts, and the notes say which.

        `on_question` hears of a question's result when it is first known, and when it improves.
        """
        try:
            work = self._read(job.work)
        except Unreadable as error:
            return Result(status="unreadable", cause=str(error))
        if cause := why_another_assignment(work.plan, self._baseline):
            notes = (*work.notes, Note(kind="attention", message=cause))
            return Result(status="needs-review", cause=cause, notes=notes)

        def announce(standing: Standing) -> None:
            if on_question:
                on_question(self._question_result(standing, job))

        def why_missing(name: str) -> str:
            return self._typed_in_markdown(work.notebook, name)

        omissions = Omissions(work.plan)
        workspace = Workspace(self._server, self._baseline, omissions, work.files, job.seed)
        scoring = Scoring(workspace, work.plan, self._own_notebooks, why_missing, announce)
        scoring.run_faithfully(self._questions_of(job), shortcuts=job.shortcuts)
        for kind in RunKind:
            scoring.run_again(kind)
        scoring.run_with_stand_ins()

        doubts = reporting.doubts(scoring)
        return Result(
            status="needs-review" if doubts else "graded",
            cause=doubts,
            questions=self._question_results(work, scoring, job),
            notes=(*work.notes, *reporting.notes_on_scoring(scoring, self._baseline)),
            cpu_seconds=workspace.cpu_seconds,
            memory_mb=workspace.memory_mb,
        )

    def prepare(self) -> Outline:
        """Runs the tests on the reference. It must be called once, before any grading."""
        baseline = self._baseline
        reference = None
        if self._assignment.reference is not None:
            reference = self._learn_from(self._assignment.reference)
        tests: list[TestOutline] = []
        for question_tests in baseline.tests.values():
            tests += map(TestOutline.of, question_tests)
        return Outline(tuple(tests), baseline.names_read, reference, baseline.faulty_questions())

    def draw(self, notebook: Notebook) -> list[tuple[int, bytes]]:
        """Runs a notebook, experiments included, and returns each figure with its cell's number."""
        with self._own_notebooks.new_run(notebook, with_every_experiment, (), draw=True) as run:
            run.start()
            assert run.execution
            return [(picture.cell, picture.png) for picture in run.execution.pictures]

    def _learn_from(self, reference: Notebook) -> Result:
        lesson = learn(reference, self._baseline, self._own_notebooks)
        self._server.preload(lesson.modules)
        questions = []
        for question, tests in lesson.questions.items():
            questions.append(reporting.question_result(question, tests, self._baseline))
        return Result(
            status="graded",
            questions=tuple(questions),
            notes=tuple(reporting.notes_on_runs([lesson.run.log], self._baseline)),
            cpu_seconds=lesson.run.workspace.cpu_seconds,
            memory_mb=lesson.run.workspace.memory_mb,
        )

    def _read(self, work: Submission | Notebook) -> _Work:
        """Raises Unreadable."""
        assignment, expected = self._assignment, self._baseline.expected
        with cpu_limit(_READING_SECONDS, Unreadable(_TANGLED)):
            if isinstance(work, Submission):
                notebook, notes = self._cells_of(work)
                files = work.files
            else:
                notebook, notes, files = work, [], {}
            plan = Plan(notebook, expected, files)
            written = find_answers(notebook, assignment.handout, assignment.answer_cells)
        if expected.all_names and not any(
            map(plan.dependencies.binders, [*expected.all_names, "*"]),
        ):
            notes.append(Note(kind="attention", message=_NO_ANSWERS))
        return _Work(notebook, plan, files, written, notes)

    def _cells_of(self, submission: Submission) -> tuple[Notebook, list[Note]]:
        if submission.problem:
            raise Unreadable(submission.problem)
        if not self._assignment.adapter:
            return read_notebook(submission.filename, submission.content), list(submission.notes)
        adapt: Adapter = pkgutil.resolve_name(self._assignment.adapter)
        notebook, notes = adapt(self._assignment, submission)
        return notebook, [*submission.notes, *notes]

    def _questions_of(self, job: Job) -> list[str]:
        questions = self._assignment.config.autograded
        if job.only is None:
            return questions
        return [question for question in questions if question in job.only]

    def _typed_in_markdown(self, notebook: Notebook, name: str) -> str:
        cell = typed_as_text(notebook, self._assignment.handout, name)
        if cell is None:
            return ""
        return f"Cell {cell} may hold your answer, but it is a Markdown cell, which is not run."

    def _question_results(
        self,
        work: _Work,
        scoring: Scoring,
        job: Job,
    ) -> tuple[QuestionResult, ...]:
        results = []
        for question in self._assignment.config.questions:
            if question in scoring.standings:
                results.append(self._question_result(scoring.standings[question], job))
            elif question in work.written:
                results.append(
                    QuestionResult(id=question, score=None, answer=work.written[question]),
                )
        return tuple(results)

    def _question_result(self, standing: Standing, job: Job) -> QuestionResult:
        question, tests = standing.question, standing.best.tests
        mistake = ""
        if job.seed == 0:  # the mistakes' own outputs are for this seed
            mistake = self._own_notebooks.known_mistake(question, tests.failures)
        result = reporting.question_result(question, tests, self._baseline, mistake)
        at_check = reporting.public_results(standing.first.tests, self._baseline)
        if at_check == reporting.public_results(tests, self._baseline):
            return result
        return result.model_copy(update={"at_check": at_check})

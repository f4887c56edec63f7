"""The assignment's own notebooks: the reference, its known mistakes and the untouched handout."""

from collections.abc import Callable, Iterable

from autograder.course.assignment import Variant
from autograder.course.variants import apply_variant
from autograder.judge.baseline import Baseline
from autograder.judge.evidence import Evidence, same_failures
from autograder.judge.notebook_run import NotebookRun, Workspace
from autograder.judge.questionrun import QuestionRun, run_questions
from autograder.judge.testrun import Subject, Terms
from autograder.judge.time_limits import TimeLimits
from autograder.notebook.cells import Notebook
from autograder.notebook.first_causes import FirstCauses
from autograder.notebook.omissions import Omissions
from autograder.notebook.plan import Plan
from autograder.notebook.retries import RunKind
from autograder.notebook.scripts import Script, faithful_script, forgiving_script
from autograder.sandbox.session import ForkServer

ScriptMaker = Callable[[Plan], Script]


def with_every_experiment(plan: Plan) -> Script:
    return faithful_script(plan, plan.experiments)


def forgivingly(plan: Plan) -> Script:
    return forgiving_script(plan, plan.first_experiments, lazy_annotations=True)


class OwnNotebooks:
    """Each is run only when a submission first needs it, and what it gave is kept."""

    def __init__(self, baseline: Baseline, server: ForkServer) -> None:
        self.reference_script: ScriptMaker = faithful_script  # the way in which it passes
        self._baseline, self._server = baseline, server
        self._assignment = baseline.assignment
        self._live_reference: NotebookRun | None = None
        self._mistakes: dict[Variant, dict[str, Evidence | None]] = {}
        self._handout_shares: dict[tuple[str, RunKind], float] = {}

    @property
    def reference_run(self) -> Callable[[], NotebookRun] | None:
        if self._assignment.reference is None:
            return None
        return self._run_of_reference

    def close(self) -> None:
        if self._live_reference:
            self._live_reference.close()
            self._live_reference = None

    def new_run(
        self,
        notebook: Notebook,
        script: ScriptMaker,
        questions: Iterable[str],
        **options: bool,
    ) -> NotebookRun:
        plan = Plan(notebook, self._baseline.expected, {})
        workspace = Workspace(self._server, self._baseline, Omissions(plan))
        return NotebookRun(workspace, script(plan), questions, **options)

    def test(self, run: NotebookRun) -> Iterable[tuple[str, QuestionRun]]:
        run.start()
        subject = Subject(run, self.reference_run, FirstCauses(run.log).why_missing)
        limits = TimeLimits(self._baseline, run.script.plan)
        return run_questions(subject, dict.fromkeys(run.pending, Terms()), limits)

    def known_mistake(self, question: str, failures: dict[str, Evidence | None]) -> str:
        """The feedback of the mistake that fails the same tests with the same outputs."""
        if not any(failures.values()):
            return ""
        for variant in self._assignment.variants:
            if (variant.kind, variant.question) != ("mistake", question):
                continue
            if variant not in self._mistakes:
                notebook = apply_variant(self._assignment.reference or (), variant)
                tests = self._test_one(notebook, self.reference_script, question)
                self._mistakes[variant] = tests.failures
            if same_failures(failures, self._mistakes[variant]):
                return variant.feedback
        return ""

    def unearned_share(self, question: str, kind: RunKind) -> float:
        """What this kind of run would give the untouched handout, if a kernel gives it less."""
        if not (kind.is_forgiving and self._assignment.handout):
            return 0.0
        share = self._handout_share(question, kind)
        if share and share > self._handout_share(question, RunKind.FAITHFUL):
            return share
        return 0.0

    def _handout_share(self, question: str, kind: RunKind) -> float:
        if (question, kind) not in self._handout_shares:
            script = forgivingly if kind.is_forgiving else faithful_script
            tests = self._test_one(self._assignment.handout, script, question, at_end=kind.at_end)
            self._handout_shares[question, kind] = tests.share
        return self._handout_shares[question, kind]

    def _test_one(
        self,
        notebook: Notebook,
        script: ScriptMaker,
        question: str,
        **options: bool,
    ) -> QuestionRun:
        with self.new_run(notebook, script, [question], **options) as run:
            return dict(self.test(run))[question]

    def _run_of_reference(self) -> NotebookRun:
        if self._live_reference is None:
            reference = self._assignment.reference or ()
            run = self.new_run(reference, self.reference_script, self._baseline.tests)
            run.start()
            self._live_reference = run
        return self._live_reference

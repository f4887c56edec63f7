"""When a question that lost marks is owed another run of the notebook, and what that run is."""

import enum
from collections.abc import Collection
from dataclasses import dataclass, field

from autograder.notebook.kernel.repairs import asks_about_colab
from autograder.notebook.log import RunLog
from autograder.notebook.scripts import Script, faithful_script, forgiving_script
from autograder.notebook.statements import Statement


class RunKind(enum.Enum):
    """In the order that they are tried."""

    FAITHFUL = enum.auto()
    FAITHFUL_AT_END = enum.auto()
    FORGIVING = enum.auto()
    FORGIVING_AT_END = enum.auto()

    @property
    def is_forgiving(self) -> bool:
        return self in (RunKind.FORGIVING, RunKind.FORGIVING_AT_END)

    @property
    def at_end(self) -> bool:
        """Whether questions are judged at the notebook's end, and not at their checks."""
        return self in (RunKind.FAITHFUL_AT_END, RunKind.FORGIVING_AT_END)

    def explain(self, question: str) -> str:
        """For a student, when this is the run that counted. The faithful run needs no words."""
        where = "at the notebook's end, where its answer did better than at its check"
        forgiving = "in the forgiving run, where a statement that fails doesn't stop its cell"
        return {
            RunKind.FAITHFUL: "",
            RunKind.FAITHFUL_AT_END: f"`{question}` was judged {where}.",
            RunKind.FORGIVING: f"`{question}` was judged {forgiving}.",
            RunKind.FORGIVING_AT_END: f"`{question}` was judged {forgiving}, at the notebook's end.",
        }[self]


@dataclass
class Loss:
    """What the tests of a question that lost marks have shown so far."""

    question: str
    names: set[str] = field(default_factory=set)  # all that they read
    missing: set[str] = field(default_factory=set)
    empty: set[str] = field(default_factory=set)  # those that were None
    objects: set[str] = field(
        default_factory=set,
    )  # functions, classes and models: not plain values
    file_error: bool = False  # the student's code raised OSError
    unusual_settings: bool = False  # the notebook had changed its folder, or made warnings errors
    unconfirmed: bool = False  # a shortcut was taken, which may pass a question but never fail it

    @property
    def open_names(self) -> set[str]:
        """Those that code below the check may still settle. A plain value keeps what it had there."""
        return self.missing | self.empty | self.objects


def has_cause(kind: RunKind, loss: Loss, log: RunLog) -> bool:
    """Whether this run could do better. `log` is that of the faithful run."""
    match kind:
        case RunKind.FAITHFUL:
            return loss.unconfirmed or _needs_a_skipped_experiment(loss, log)
        case RunKind.FAITHFUL_AT_END:
            return _goes_on_below_check(loss, log)
        case RunKind.FORGIVING:
            return _can_be_forgiven(kind, loss, log)
        case RunKind.FORGIVING_AT_END:
            return bool(loss.open_names) and _can_be_forgiven(kind, loss, log)


def script_for(kind: RunKind, losses: Collection[Loss], log: RunLog) -> Script:
    """The run, with every experiment that could matter to these questions."""
    experiments = set(log.script.experiments)
    for loss in losses:
        if experiments != log.plan.experiments:
            experiments |= log.plan.experiments_among(_sources(kind, loss, log))
    if kind.is_forgiving:
        # A `def` that fails has most likely annotated something with a name that isn't there.
        lazy = any(statement.is_definition for statement in log.faults)
        return forgiving_script(log.plan, experiments, lazy_annotations=lazy)
    if experiments == log.script.experiments:
        return log.script
    return faithful_script(log.plan, experiments)


def _sources(kind: RunKind, loss: Loss, log: RunLog) -> list[Statement]:
    """The statements that have a say in what this run would judge."""
    plan = log.plan
    if kind.at_end:
        if not loss.open_names:
            return []
        return plan.dependencies.sources(loss.open_names)
    checks = plan.checks_of(loss.question)
    names = [*loss.names, *loss.missing, "check", *map(plan.dependencies.reaching, checks)]
    if loss.question not in log.checks:
        return plan.dependencies.sources(names)
    last_cell = max(check.cell for check in [*checks, log.checks[loss.question].statement])
    above = sum(statement.cell <= last_cell for statement in plan.statements)
    return plan.dependencies.sources(names, before=above)


def _needs_a_skipped_experiment(loss: Loss, log: RunLog) -> bool:
    skipped = log.plan.experiments.difference(log.script.experiments)
    if not skipped:
        return False
    sources = _sources(RunKind.FAITHFUL, loss, log)
    return not skipped.isdisjoint(log.plan.experiments_among(sources))


def _goes_on_below_check(loss: Loss, log: RunLog) -> bool:
    """Whether the student's code below the check has a say in the answer."""
    check = log.checks.get(loss.question)
    if check is None:
        return False  # it was judged at the end already
    below = set()
    for block in log.plan.blocks:
        if block.cell < check.statement.cell or block.is_added:
            continue
        for statement in block.statements:
            is_below = log.plan.position(statement) >= log.plan.position(check.statement)
            if is_below and not statement.only_checks:
                below.add(statement)
    return bool(below) and not below.isdisjoint(_sources(RunKind.FAITHFUL_AT_END, loss, log))


def _can_be_forgiven(kind: RunKind, loss: Loss, log: RunLog) -> bool:
    if loss.file_error or loss.unusual_settings:
        return True
    if any(asks_about_colab(block.source) for block in log.plan.blocks):
        return True
    troubled = {each for each in log.plan.statements if _is_troubled(each, loss, log)}
    return bool(troubled) and not troubled.isdisjoint(_sources(kind, loss, log))


def _is_troubled(statement: Statement, loss: Loss, log: RunLog) -> bool:
    """Whether the forgiving run would treat this statement differently."""
    if statement in log.undone or log.had_path_withheld(statement):
        return True
    if statement.spare and statement.binds & loss.missing:
        return True
    return _replaces_an_answer(statement, log)


def _replaces_an_answer(statement: Statement, log: RunLog) -> bool:
    plan = log.plan
    if not plan.is_stub(statement):
        return False
    for name in (*statement.binds, "*"):
        for answer in plan.answers_to(name):
            if plan.position(answer) < plan.position(statement):
                return True
    return False

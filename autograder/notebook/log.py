"""One run of a notebook: what failed, what that stopped, and where questions were checked."""

import functools
from dataclasses import dataclass

from autograder.notebook.faults import Fault
from autograder.notebook.kernel.messages import CheckCall, Event, Failed, Repaired, Started
from autograder.notebook.kernel.repairs import Repair
from autograder.notebook.omissions import Omissions
from autograder.notebook.scripts import Part, Script
from autograder.notebook.statements import Statement

_MAX_REPAIRS = 1000


class ImpossibleEvent(Exception):
    """The runner would never report this, so the notebook's code has forged it."""


@dataclass(frozen=True)
class Check:
    """The last time that a question was checked."""

    call: CheckCall
    statement: Statement


@dataclass(frozen=True)
class _Failure:
    statement: Statement
    fault: Fault
    before_any: bool  # it is a syntax error, so none of its step ran


class RunLog:
    def __init__(self, script: Script, omissions: Omissions) -> None:
        self.script, self.omissions = script, omissions
        self.plan = script.plan
        self.checks: dict[str, Check] = {}
        self.repairs: dict[tuple[Statement, Repaired], None] = {}
        self.running: Statement | None = None
        self._at = Started(-1, 0, 0)
        self._failures: dict[int, _Failure] = {}  # by step

    @property
    def running_part(self) -> Part:
        return self.script.parts[self._at.step]

    def record(self, event: Event) -> None:
        """Raises ImpossibleEvent."""
        match event:
            case Started():
                self._started(event)
            case Failed():
                self._failed(event)
            case Repaired() if self.running and len(self.repairs) < _MAX_REPAIRS:
                self.repairs[self.running, event] = None

    def checked(self, call: CheckCall) -> None:
        """Raises ImpossibleEvent."""
        if self.running is None or call.step != self._at.step:
            raise ImpossibleEvent
        if call.question not in self.plan.expected.names:
            return
        self.checks.pop(call.question, None)  # so that they stay in the order that they ran
        self.checks[call.question] = Check(call, self.running)

    def _started(self, event: Started) -> None:
        if event <= self._at:
            raise ImpossibleEvent
        self.running = self._part(event.step).statement_at(event.line, event.column)
        self._at = event

    def _failed(self, event: Failed) -> None:
        part = self._part(event.step)
        fault = Fault.read(event.error, self.plan.sources)
        if self.running and event.step == self._at.step:
            failure = _Failure(self.running, fault, before_any=False)
        else:
            invalid = [statement for statement in part.statements if statement.error]
            failure = _Failure([*invalid, part.block.whole][0], fault, before_any=True)
        self._failures.setdefault(event.step, failure)

    def _part(self, step: int) -> Part:
        if not 0 <= step < len(self.script.parts):
            raise ImpossibleEvent
        return self.script.parts[step]

    # What follows is asked once the run has ended.

    @functools.cached_property
    def faults(self) -> dict[Statement, Fault]:
        return {failure.statement: failure.fault for failure in self._failures.values()}

    @functools.cached_property
    def undone(self) -> dict[Statement, Statement]:
        """Each statement that failed or was never reached, with the one that is to blame."""
        undone: dict[Statement, Statement] = {}
        for index, part in enumerate(self.script.parts):
            statements = part.statements
            culprit = self.omissions.culprit(self.script, part)
            if failure := self._failures.get(index):
                culprit = failure.statement
                if culprit in statements and not failure.before_any:
                    statements = statements[statements.index(culprit) :]
            if culprit:
                undone |= dict.fromkeys(statements, culprit)
        return undone

    def had_path_withheld(self, statement: Statement) -> bool:
        """Whether its cell met a path that only the forgiving run repairs."""
        cells = [other.cell for other, event in self.repairs if event.repair == Repair.WITHHELD]
        return statement.cell in cells

"""The code that hung or crashed, which every later run of the same notebook leaves out."""

from dataclasses import dataclass, replace

from autograder.notebook.kernel.messages import Step
from autograder.notebook.plan import Block, Plan
from autograder.notebook.scripts import Part, Script
from autograder.notebook.statements import Statement

_STOPS_BEFORE_ESSENTIALS = 6
_MAX_STOPS = 20


@dataclass(frozen=True)
class Stop:
    """Why a run could not go on."""

    block: Block
    cause: str  # follows "This", as in "This crashed Python"
    timed_out: bool


class Omissions:
    """The faithful run leaves out the whole cell, and the forgiving run only the statement."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.stops: dict[Statement, Stop] = {}
        self.essentials_only = False  # only what the answers need is run
        self.last_cell: int | None = None  # nothing from here on is run

    def add(self, statement: Statement, stop: Stop, *, too_slow: bool = False) -> None:
        """`too_slow` says that the notebook as a whole has used up its time."""
        repeated = statement in self.stops  # leaving it out didn't help
        self.stops[statement] = stop
        if too_slow or len(self.stops) >= _STOPS_BEFORE_ESSENTIALS:
            self.essentials_only = True
        if repeated or len(self.stops) >= _MAX_STOPS:
            self.last_cell = min(statement.cell, self.last_cell or statement.cell)

    def steps_of(self, script: Script) -> tuple[Step, ...]:
        needed = None
        if self.essentials_only:
            needed = self._plan.dependencies.reach(self._plan.expected.all_names) | {"*", "check"}
        steps = []
        for part in script.parts:
            if self.culprit(script, part) or self._is_cut(part, needed):
                steps.append(replace(part.step, skipped=True))
            else:
                steps.append(part.step)
        return tuple(steps)

    def culprit(self, script: Script, part: Part) -> Statement | None:
        """The statement for whose sake this part is left out, if it is."""
        for statement, stop in self.stops.items():
            if statement in part.statements or (stop.block is part.block and not script.forgiving):
                return statement
        return None

    def _is_cut(self, part: Part, needed: set[str] | None) -> bool:
        if self.last_cell is not None and part.step.cell >= self.last_cell:
            return True
        if needed is None or part.block.is_added:
            return False
        for statement in part.statements:
            if statement.checks or needed & (statement.binds | statement.changes):
                return False
        return True

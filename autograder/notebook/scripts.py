"""The two ways to run a notebook: faithfully by cells, or forgivingly by statements."""

import functools
from collections.abc import Iterator, Set
from dataclasses import dataclass

from autograder.notebook.kernel.messages import CheckCall, Step
from autograder.notebook.plan import Block, Plan
from autograder.notebook.statements import Statement

_LAZY_ANNOTATIONS = "from __future__ import annotations"


@dataclass(frozen=True)
class Part:
    """A step for the runner, and the code that it came from."""

    step: Step
    block: Block
    statements: tuple[Statement, ...]

    def statement_at(self, line: int, column: int) -> Statement:
        if len(self.statements) == 1:
            return self.statements[0]
        for statement in self.statements:
            is_there = (statement.line, statement.column) == (line, column)
            if is_there and not self.step.source.lstrip().startswith("%%"):
                return statement
        return self.block.whole


@dataclass(frozen=True)
class Script:
    plan: Plan
    parts: tuple[Part, ...]
    experiments: Set[int]  # the cells of those that it runs
    forgiving: bool = False

    @functools.cached_property
    def final_check(self) -> CheckCall | None:
        """The call of `check` that is the last thing to run, if that is plain to see."""
        for index in reversed(range(len(self.parts))):
            part = self.parts[index]
            if part.statements and not part.step.skipped:
                last = part.statements[-1]
                if last.only_checks and part.step.source.count("check") == 1:
                    return CheckCall(last.checks[0], index, 1)
                return None
        return None


def faithful_script(plan: Plan, experiments: Set[int] = frozenset()) -> Script:
    """What "Restart and Run All" runs, with these experiments besides the plan's first ones."""
    experiments = plan.first_experiments | experiments
    parts = []
    for block in plan.blocks:
        skipped = _is_skipped(block, experiments)
        step = Step(block.cell, block.source, in_history=not block.is_added, skipped=skipped)
        parts.append(Part(step, block, block.statements))
    return Script(plan, tuple(parts), experiments)


def forgiving_script(plan: Plan, experiments: Set[int], *, lazy_annotations: bool) -> Script:
    """Each statement on its own, so that one that fails costs nothing else.

    A stub doesn't replace an answer. A statement that came before something that it needs is tried
    again at the end, if its names are still not set.
    """
    experiments = plan.first_experiments | experiments
    parts = []
    if lazy_annotations:
        block = Block(0, _LAZY_ANNOTATIONS, is_added=True)
        parts.append(Part(Step(0, block.source, in_history=False), block, ()))
    for block in plan.blocks:
        if _is_skipped(block, experiments) or not block.statements:
            step = Step(block.cell, block.source, in_history=not block.is_added, skipped=True)
            parts.append(Part(step, block, block.statements))
        else:
            parts += _one_by_one(plan, block)
    parts += list(_second_tries(plan, parts))
    return Script(plan, tuple(parts), experiments, forgiving=True)


def _is_skipped(block: Block, experiments: Set[int]) -> bool:
    return block.is_experiment and block.cell not in experiments


def _one_by_one(plan: Plan, block: Block) -> Iterator[Part]:
    for statement in block.statements:
        source = statement.source
        if statement.only_checks:  # whatever has become of the name `check`
            source = f"__import__('autograder').check({statement.checks[0]!r})"
        unless_set: frozenset[str] = frozenset()
        if statement.spare or plan.is_stub(statement):
            unless_set = statement.binds
        ends_cell = statement is block.statements[-1] and not block.is_added
        step = Step(block.cell, source, statement.line, in_history=ends_cell, unless_set=unless_set)
        yield Part(step, block, (statement,))


def _second_tries(plan: Plan, parts: list[Part]) -> Iterator[Part]:
    late: set[str] = set()  # set below the statement at hand, or by one that is tried again
    for part in parts:
        if part.step.skipped or not part.statements:
            continue
        (statement,) = part.statements
        if statement.is_definition or not statement.binds:
            continue
        needed = plan.dependencies.through_calls(statement.uses)
        if needed & late or any(_is_set_below(plan, name, statement) for name in needed):
            late |= statement.binds
            step = Step(
                statement.cell,
                statement.source,
                statement.line,
                in_history=False,
                unless_set=statement.binds,
            )
            yield Part(step, part.block, part.statements)


def _is_set_below(plan: Plan, name: str, statement: Statement) -> bool:
    binders = plan.dependencies.binders(name)
    return bool(binders) and plan.position(binders[-1]) > plan.position(statement)

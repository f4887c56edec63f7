"""Experiment cells are skipped, unless something needs a name that they define."""

import re
from collections.abc import Collection

from autograder.notebook.statements import Statement

_EXPERIMENT = re.compile(r"\s*(%%.*\n\s*)?#\s*EXPERIMENT\b")


def is_experiment(source: str) -> bool:
    return bool(_EXPERIMENT.match(source))


def needed_experiments(
    statements: list[Statement], optional: set[int], tested: Collection[str], stubs: Collection[str]
) -> set[Statement]:
    """Walks backwards, keeping each experiment that is the latest source of a name that something needs."""
    if not optional:
        return set()
    ordinary = [statement for statement in statements if statement.cell not in optional]
    modules = {name for statement in statements if statement.is_import for name in statement.binds}
    answered = {name for statement in ordinary if statement.source not in stubs for name in statement.binds}
    # A test or a function looks a name up only when it runs, so an experiment anywhere may be its only source.
    wanted = set(tested).union(*(statement.uses for statement in ordinary if statement.is_definition)) - answered
    by_cell: dict[int, list[Statement]] = {}
    for statement in statements:
        by_cell.setdefault(statement.cell, []).append(statement)
    needed: set[Statement] = set()
    for cell, members in reversed(by_cell.items()):
        if cell in optional:
            sources = [
                statement
                for statement in members
                if (statement.binds | (statement.changes - modules)) & wanted
                or (statement.is_definition and statement.binds.intersection(tested))
            ]
            light = [statement for statement in members if statement.is_import or statement.is_definition]
            own = {name for statement in members if statement not in light for name in statement.binds}
            # A function defined in an experiment can be had without sitting through the experiment.
            only_light = all(statement in light and not statement.uses & own for statement in sources)
            members = [] if not sources else light if only_light else members
            needed.update(members)
        for statement in reversed(members):
            if statement.source not in stubs:
                wanted -= statement.binds
            if not statement.is_definition:
                wanted |= statement.uses
            elif cell in optional:
                wanted |= statement.uses - answered
    return needed

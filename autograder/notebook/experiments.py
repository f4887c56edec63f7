"""Experiment cells are skipped, unless something needs what they define or change."""

import ast
import re
from collections.abc import Collection, Iterable

from autograder.notebook import names
from autograder.notebook.statements import Statement, imported_names

_EXPERIMENT = re.compile(r"\s*(%%.*\n\s*)?#\s*EXPERIMENT\b")
_WRITES = re.compile(r"\b(save\w*|to_\w+|dump|open|write\w*)\(")
_SETS_UP = re.compile(r"\bsys\.path\b|\bchdir\(")
_MAY_NOT_BIND = (ast.If, ast.Try, ast.While, ast.Match)


def is_experiment(source: str) -> bool:
    return bool(_EXPERIMENT.match(source))


class _Flow:
    """What a statement reads and writes, through the notebook's own functions too. A file's name counts as a name."""

    def __init__(self, statements: list[Statement]) -> None:
        self.modules = imported_names(statements)
        self.definitions: dict[str, list[Statement]] = {}
        for statement in (statement for statement in statements if statement.is_definition):
            for name in statement.binds:
                self.definitions.setdefault(name, []).append(statement)
        # A function looks its names up when it is called, and so do the methods of whatever it made.
        self.leads: dict[str, set[str]] = {}
        for statement in statements:
            leads = (
                statement.uses | statement.files
                if statement.is_definition
                else statement.uses & self.definitions.keys()
            )
            for name in statement.binds:
                self.leads.setdefault(name, set()).update(leads)

    def reach(self, start: Iterable[str]) -> set[str]:
        return names.closure(start, self.leads)

    def writes(self, statement: Statement) -> set[str]:
        if statement.is_definition or statement.node is None:
            return set(statement.binds)
        changed = set(statement.changes)
        called = [each for name in self.reach(statement.uses) for each in self.definitions.get(name, ())]
        for each in (statement, *called):
            changed |= each.files if each.files and _WRITES.search(each.source) else set()
            changed |= each.changes_when_called - set(_parameters(each))
        for function, position, name in statement.arguments:
            for each in self.definitions.get(function, ()):
                if each.changes_when_called.intersection(_parameters(each)[position : position + 1]):
                    changed.add(name)
        return changed - self.modules | statement.binds


def _parameters(statement: Statement) -> list[str]:
    return [each.arg for each in statement.node.args.args] if isinstance(statement.node, ast.FunctionDef) else []


def needed_experiments(
    statements: list[Statement], optional: set[int], tested: Collection[str], stubs: Collection[str]
) -> set[Statement]:
    """Walks backwards, keeping each experiment that is the latest source of a name that something needs."""
    if not optional:
        return set()
    flow = _Flow(statements)
    by_cell: dict[int, list[Statement]] = {}
    first_cell: dict[str, int] = {}
    for statement in statements:
        by_cell.setdefault(statement.cell, []).append(statement)
        for name in statement.binds if statement.cell not in optional else ():
            first_cell.setdefault(name, statement.cell)
    needed: set[Statement] = set()
    wanted = flow.reach(tested)
    for cell, members in reversed(by_cell.items()):
        if any(statement.checks for statement in members):
            wanted |= flow.reach(name for name in tested if first_cell.get(name, 0) <= cell)
        if cell in optional:
            sources = [statement for statement in members if flow.writes(statement) & wanted]
            setting_up = [each for each in members if each.is_opaque or _SETS_UP.search(each.source)]
            light = [each for each in members if each.is_import or each.is_definition or each in setting_up]
            own = {name for statement in members if statement not in light for name in statement.binds}
            # A function defined in an experiment can be had without sitting through the experiment.
            only_light = all(statement in light and not statement.uses & own for statement in sources)
            members = [] if not (sources or setting_up) else light if only_light else members
            needed.update(members)
        for statement in reversed(members):
            if not (statement.is_stub(stubs) or statement.error or isinstance(statement.node, _MAY_NOT_BIND)):
                wanted -= statement.binds
            if isinstance(statement.node, ast.FunctionDef):
                wanted |= flow.reach(names.used_at_once(statement.node))
            else:
                wanted |= flow.reach(statement.uses | statement.files)
    return needed

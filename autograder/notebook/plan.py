"""Decides, from a notebook's text alone, what to run and where each question is judged."""

import ast
import functools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from autograder.errors import Unreadable
from autograder.notebook.cells import Notebook
from autograder.notebook.experiments import is_experiment, needed_experiments
from autograder.notebook.names import DEFINITIONS, at_top_level, closure
from autograder.notebook.statements import Statement, checked_id, imported_names, statements_of
from autograder.results import Note

MAX_STATEMENTS = 20_000
_MAX_QUOTE = 600
_SETS_STATE = re.compile(r"""[\w.()]*(seterr\(.*raise|(filterwarnings|simplefilter)\(.error|chdir\(|magic\('cd')""")


@dataclass(frozen=True)
class Plan:
    sources: dict[int, str]
    statements: tuple[Statement, ...]  # in the order that they run
    stops: dict[str, int]  # for each id that is checked, how many statements come before its last check
    # These replace or alter something from an earlier cell, and may never have run, if their cell fails above them.
    overwriting: frozenset[Statement]
    unless_set: frozenset[Statement]  # these are run only if a name of theirs is not yet set
    named: frozenset[str]  # every name that is set anywhere, even by a statement that is not run
    broken: tuple[Statement, ...]
    notes: tuple[Note, ...]

    def stop(self, question: str) -> int | None:
        """None stands for the notebook's end."""
        return self.stops.get(question)

    @property
    def sets_state(self) -> bool:
        """Whether it asks for another working folder, or for warnings to be raised. Tests start with neither."""
        return any(_SETS_STATE.match(statement.source) for statement in self.statements)

    def redefines(self, statement: Statement, needed: set[str]) -> bool:
        """Whether it may give one of these names another function, class or module."""
        code = (statement.binds | statement.changes) & self._code_names
        if statement.is_import and self._first_cells[statement.source] == statement.cell:
            code = statement.binds  # but not if it only repeats an earlier cell's
        return statement.is_opaque or bool(code & needed)

    @functools.cached_property
    def _first_cells(self) -> dict[str, int]:
        return {statement.source: statement.cell for statement in reversed(self.statements)}

    @functools.cached_property
    def _code_names(self) -> set[str]:
        nested = (node for statement in self.statements if statement.node for node in at_top_level(statement.node))
        plain = {name for statement in self.statements if statement.is_definition for name in statement.binds}
        return plain | {node.name for node in nested if isinstance(node, DEFINITIONS)}

    def reach(self, names: Iterable[str]) -> set[str]:
        """The names, and all that their definitions use in turn."""
        return closure(names, self._uses)

    @functools.cached_property
    def _uses(self) -> dict[str, set[str]]:
        uses: dict[str, set[str]] = {}
        for statement in self.statements:
            for name in statement.binds:
                uses.setdefault(name, set()).update(statement.uses)
        return uses


def note_on(statement: Statement, kind: str, message: str) -> Note:
    code = statement.source if len(statement.source) <= _MAX_QUOTE else statement.source[:_MAX_QUOTE] + " …"
    return Note.model_validate({"kind": kind, "message": message, "cell": statement.cell, "code": code})


def make_plan(
    notebook: Notebook,
    tested: Collection[str],
    stubs: Collection[str],
    *,
    experiments: bool = False,
    helpers: bool = False,
) -> Plan:
    """`tested` is the names that tests read, and `stubs` the text of the handout's unfinished statements.

    `helpers` says that the notebook came with modules of its own.
    """
    sources = {number: cell.source for number, cell in enumerate(notebook, 1) if cell.kind == "code"}
    everything = statements_of(notebook)
    if len(everything) > MAX_STATEMENTS:
        raise Unreadable(f"The notebook has {len(everything)} top-level statements; the limit is {MAX_STATEMENTS}.")
    optional = set() if experiments else {number for number, source in sources.items() if is_experiment(source)}
    needed = needed_experiments(everything, optional, tested, stubs)
    broken = tuple(statement for statement in everything if statement.error)
    broken_cells = {statement.cell for statement in broken}
    notes = [
        note_on(statement, "failed", f"{statement.error} These lines were left out.")
        for statement in broken
        if statement.cell not in optional
    ]
    kept: list[Statement] = []
    stops, overwriting = {}, set()
    unless_set = {statement for statement in everything if statement.spare}
    modules = imported_names(everything)
    first_cell: dict[str, int] = {}
    after_helpers = False
    for statement in everything:
        touched = statement.binds | (statement.changes - modules)
        overwrites = any(first_cell.get(name, statement.cell) < statement.cell for name in touched)
        is_stub = statement.is_stub(stubs)
        only_checks = isinstance(statement.node, ast.Expr) and checked_id(statement.node.value)
        if statement.error or only_checks or (statement.cell in optional and statement not in needed):
            pass
        elif is_stub and statement.binds & first_cell.keys():
            notes.append(note_on(statement, "repaired", "This unfinished copy would have replaced your answer above."))
        elif overwrites and statement.cell in broken_cells and not statement.is_import:
            notes.append(note_on(statement, "skipped", "This cell can't run, so your earlier version was kept."))
        else:
            kept.append(statement)
            if overwrites and not (statement.is_import or notebook[statement.cell - 1].ran_cleanly):
                overwriting.add(statement)
            after_helpers |= helpers and statement.is_opaque
            if is_stub and after_helpers:
                unless_set.add(statement)
            if not is_stub:
                for name in statement.binds:
                    first_cell.setdefault(name, statement.cell)
        stops.update(dict.fromkeys(statement.checks, len(kept)))
    if skipped := sorted(optional - {statement.cell for statement in needed}):
        cells = f"cell{'s' if len(skipped) > 1 else ''} {', '.join(map(str, skipped[:40]))}"
        notes.append(Note(kind="skipped", message=f"Experiments are not run for grading: {cells}."))
    named = frozenset().union(*(statement.binds for statement in everything))
    return Plan(sources, tuple(kept), stops, frozenset(overwriting), frozenset(unless_set), named, broken, tuple(notes))

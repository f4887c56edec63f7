"""Which statements could have a say in an answer.

This only decides whether another run of the notebook is worth its time, so it errs towards yes:
code that so much as mentions a piece of data may have changed it.
"""

import ast
import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from autograder.notebook.names import mentioned
from autograder.notebook.slicing import Effect, closure, connected_slice
from autograder.notebook.statements import Statement

# Two stores of data that have no name in the notebook.
_OUTSIDE = "<files, and the state of libraries>"
_HISTORY = "<IPython's earlier outputs>"

# Code that uses one of these can reach a variable by its name in a string.
_REFLECTIVE = frozenset({"get_ipython", "globals", "locals", "vars", "exec", "eval", "setattr"})
_NOT_CALLED = re.compile(r"\b\w+\b(?![(.])")
_HISTORY_NAME = re.compile(r"Out|_oh|_{1,3}|_\d+")


class Dependencies:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements = statements
        self._binders: dict[str, list[Statement]] = defaultdict(list)
        for statement in statements:
            for name in statement.binds:
                self._binders[name].append(statement)

    def binders(self, name: str) -> list[Statement]:
        """The statements that set a name."""
        return self._binders.get(name, [])

    def reach(self, names: Iterable[str]) -> set[str]:
        """The names, and all that the statements which set them use in turn."""
        return closure(names, self._uses_of_binders)

    def through_calls(self, names: Iterable[str], stop_at: Iterable[str] = ()) -> set[str]:
        """The names, and all that the functions among them use when they are called."""
        return closure(names, self._uses_of_definitions, stop_at)

    def is_module(self, name: str) -> bool:
        return any(statement.is_import for statement in self.binders(name))

    def is_typed_in(self, name: str) -> bool:
        """Whether the name is only ever set to a constant, as in `choice = "b"`."""
        binders = self.binders(name)
        return bool(binders) and all(map(_sets_a_constant, binders))

    def ends_as_a_literal(self, name: str) -> bool:
        """Whether the last value that the name is given is written out, as in `{"a", "c"}`."""
        match [statement.node for statement in self.binders(name)]:
            case [*_, ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value)]:
                return not mentioned(value) and not isinstance(value, ast.Lambda)
        return False

    def sources(self, names: Iterable[str], before: int | None = None) -> list[Statement]:
        """Every statement that could affect these names, among the first `before` statements."""
        kept = set(connected_slice(self._effects[:before], [*names, "*"]))
        # A statement runs only if those above it in its cell did, and only code above those can
        # decide that.
        gates: set[int] = set()
        while new := {self._gates[index] for index in kept if index in self._gates} - gates:
            for gate in new:
                while gate not in gates:
                    gates.add(gate)
                    gate = self._gates.get(gate, gate)
            passed = [self.reaching(self._statements[gate]) for gate in gates]
            kept.update(connected_slice(self._effects[: max(gates) + 1], [*passed, "*"]))
        return [self._statements[index] for index in sorted(kept)]

    @staticmethod
    def reaching(statement: Statement) -> str:
        """A made-up name that only this statement sets, by which it can be asked for."""
        return f"<{id(statement)}>"

    @functools.cached_property
    def _gates(self) -> dict[int, int]:
        """For each statement's index, the nearest one above it in its cell that data could fail."""
        gates = {}
        gate = None
        for index, statement in enumerate(self._statements):
            if gate is not None and self._statements[gate].cell == statement.cell:
                gates[index] = gate
            if not (_holds_no_data(statement) or statement.only_checks):
                gate = index
        return gates

    @functools.cached_property
    def _effects(self) -> list[Effect]:
        effects = []
        for statement in self._statements:
            reads, writes = self._reads_and_writes(statement)
            effects.append(Effect(reads, writes | {self.reaching(statement)}))
        return effects

    def _reads_and_writes(self, statement: Statement) -> tuple[set[str], set[str]]:
        writes = set(statement.binds)
        if statement.is_import:
            return self._reads_of_import(statement), writes
        if statement.only_checks:
            return set(), writes
        reads = self.through_calls(_mentions(statement))
        if statement.is_definition and _holds_no_data(statement):
            return reads, writes
        if any(map(self.is_module, reads)):
            reads.add(_OUTSIDE)
        writes |= reads - self._unchanging
        if not _REFLECTIVE.isdisjoint(statement.uses):
            writes.update(_NOT_CALLED.findall(statement.source.replace("\\n", " ")))
        if isinstance(statement.node, ast.Expr):
            writes.add(_HISTORY)
        reads |= statement.binds - self._unchanging  # each may be an alias of what it read
        return reads, writes

    def _reads_of_import(self, statement: Statement) -> set[str]:
        for word in re.findall(r"\w+", statement.source):
            if f"{word}.py" in self._files:  # the notebook may write this module itself
                return {_OUTSIDE}
        return set()

    @functools.cached_property
    def _files(self) -> set[str]:
        files: set[str] = set()
        for statement in self._statements:
            files |= statement.files
        return files

    @functools.cached_property
    def _unchanging(self) -> set[str]:
        """Modules, plain functions, constants and built-ins: using one leaves it as it was."""
        names: set[str] = set()
        changing: set[str] = set()
        for statement in self._statements:
            names |= statement.binds | statement.uses
            changing |= statement.stores_into
            if not _holds_no_data(statement):
                changing |= statement.binds
        return names - changing

    @functools.cached_property
    def _uses_of_binders(self) -> dict[str, set[str]]:
        uses: dict[str, set[str]] = defaultdict(set)
        for statement in self._statements:
            for name in statement.binds:
                uses[name] |= statement.uses
        return uses

    @functools.cached_property
    def _uses_of_definitions(self) -> dict[str, set[str]]:
        """An object leads to its class, and a class or function to what its code mentions."""
        uses: dict[str, set[str]] = defaultdict(set)
        defined: set[str] = set()
        for statement in self._statements:
            if _holds_code(statement):
                defined |= statement.binds
                for name in self._holders(statement):
                    uses[name] |= _mentions(statement)
        for statement in self._statements:
            for name in self._holders(statement):
                uses[name] |= statement.uses & defined
        return uses

    def _holders(self, statement: Statement) -> set[str]:
        """The names through which what the statement makes can be reached later."""
        changed = {name for name in statement.changes if not self.is_module(name)}
        return changed | statement.binds


@functools.lru_cache(maxsize=4096)
def _mentions(statement: Statement) -> frozenset[str]:
    names = set(statement.uses | statement.stores_into)
    if not _REFLECTIVE.isdisjoint(statement.uses):
        names.update(re.findall(r"\w+", statement.source.replace("\\n", " ")))
        names.add(_OUTSIDE)
    if statement.files or "open" in names:
        names.add(_OUTSIDE)
    if any(map(_HISTORY_NAME.fullmatch, names)):
        names.add(_HISTORY)
    return frozenset(names)


def _holds_code(statement: Statement) -> bool:
    return bool(re.search(r"\b(def|class|lambda)\b", statement.source))


def _sets_a_constant(statement: Statement) -> bool:
    is_assignment = isinstance(statement.node, ast.Assign | ast.AnnAssign)
    return is_assignment and not statement.is_definition and _is_fixed(statement.node)


def _holds_no_data(statement: Statement) -> bool:
    return statement.is_import or _is_fixed(statement.node)


def _is_fixed(node: ast.AST | None) -> bool:
    """Whether the code makes only constants, and functions and classes that keep no state."""
    match node:
        case ast.Constant() | ast.Pass():
            return True
        case ast.UnaryOp(operand=part) | ast.Expr(value=part):
            return _is_fixed(part)
        case ast.Assign(targets=[ast.Name()], value=part) | ast.AnnAssign(value=part):
            return _is_fixed(part)
        case ast.Tuple(elts=parts):
            return all(map(_is_fixed, parts))
        case ast.FunctionDef(decorator_list=[], args=parameters) | ast.Lambda(args=parameters):
            defaults = filter(None, [*parameters.defaults, *parameters.kw_defaults])
            return all(map(_is_fixed, defaults))
        case ast.ClassDef(decorator_list=[], body=body):
            return all(map(_is_fixed, body))
    return False

"""Works out which of a test's names mean the student's work, and which a library or a built-in."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from autograder.notebook import names
from autograder.notebook.cells import Notebook
from autograder.notebook.split import statements_of

# `super` works only under its own name.
_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_")) - {"super"}
_CUSTOMARY = {"np": "numpy", "numpy": "numpy", "pd": "pandas", "pandas": "pandas", "math": "math"}


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (inner for node in nodes for inner in ast.walk(node))


def bindings(nodes: Iterable[ast.AST]) -> dict[str, str]:
    """Each name that is bound in any scope, with its dotted path if nothing but one import binds it."""
    found: dict[str, set[str]] = {}
    for node in walk(nodes):
        for name, path in _bound_by(node):
            found.setdefault(name, set()).add(path)
    return {name: min(paths) if len(paths) == 1 else "" for name, paths in found.items()}


def _bound_by(node: ast.AST) -> Iterator[tuple[str, str]]:
    match node:
        case ast.Import(names=aliases):
            for alias in aliases:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        case ast.ImportFrom(module=module, names=aliases, level=level):
            yield from ((alias.asname or alias.name, "" if level else f"{module}.{alias.name}") for alias in aliases)
        case ast.Name(id=name, ctx=ast.Store() | ast.Del()) | ast.arg(arg=name):
            yield name, ""
        case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
            yield name, ""
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, ""


def nodes_of(notebook: Notebook) -> list[ast.stmt]:
    return [statement.node for statement in statements_of(notebook) if statement.node]


@dataclass(frozen=True)
class Vocabulary:
    imports: dict[str, str] = field(default_factory=lambda: _CUSTOMARY)
    bound: frozenset[str] | None = None  # all that the assignment's notebook binds; None where there is no notebook

    @classmethod
    def of(cls, given: Sequence[ast.stmt], solution: Sequence[ast.stmt]) -> "Vocabulary":
        """An import counts if staff give it to students, and the solution leaves its name alone."""
        everything = [*given, *solution]
        imports = bindings(node for node in given if isinstance(node, ast.Import | ast.ImportFrom))
        rebound = frozenset().union(
            *(names.bound(n) for n in everything if not isinstance(n, ast.Import | ast.ImportFrom))
        )
        paths = bindings(node for node in everything if isinstance(node, ast.Import | ast.ImportFrom))
        kept = {name: path for name, path in paths.items() if path and name in imports.keys() - rebound}
        return cls(kept, rebound | paths.keys())

    def paths(self, nodes: Sequence[ast.AST]) -> dict[str, str]:
        """The dotted path of each name in a test that isn't the student's or the test's own."""
        own = bindings(nodes)
        loads = [node for node in walk(nodes) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        free = {node.id for node in loads} - own.keys()
        paths = {name: path for name, path in self.imports.items() if name in free}
        built_in = free & _BUILTINS - paths.keys()
        if "*" in own or "*" in (self.bound or ()):
            built_in = set()
        elif self.bound is not None:
            built_in -= self.bound
        else:
            # The question may be to define `max`. It isn't, where the test only calls that on something else.
            called = {node.func for node in walk(nodes) if isinstance(node, ast.Call)}
            uncalled = {node.id for node in loads if node not in called}
            built_in = built_in - uncalled if free - built_in - paths.keys() else set()
        return paths | {name: f"builtins.{name}" for name in built_in} | {n: path for n, path in own.items() if path}


def path_of(node: ast.AST, paths: dict[str, str]) -> str:
    """The dotted path of `np.testing.assert_equal` and the like, or nothing."""
    if isinstance(node, ast.Attribute):
        return f"{base}.{node.attr}" if (base := path_of(node.value, paths)) else ""
    return paths.get(node.id, "") if isinstance(node, ast.Name) else ""

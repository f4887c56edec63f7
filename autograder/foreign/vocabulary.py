"""Works out which of a test's names mean the student's work, and which are staff's or Python's."""

import ast
import builtins
import contextlib
import importlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.notebook import names
from autograder.notebook.cells import Notebook
from autograder.notebook.split import statements_of

_BUILTINS = frozenset(name for name in vars(builtins) if not name.startswith("_"))
_CUSTOMARY = {"np": "import numpy as np", "pd": "import pandas as pd", "math": "import math"}
_WRITEFILE = re.compile(r"^%%(?:write)?file .*?(\w+)\.py", re.MULTILINE)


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


def free_names(nodes: Sequence[ast.stmt]) -> set[str]:
    return {node.id for node in walk(nodes) if isinstance(node, ast.Name)} - bindings(nodes).keys()


@dataclass(frozen=True)
class Vocabulary:
    """What staff's notebook says about the names in its tests. The default is for no notebook."""

    given: dict[str, str] = field(default_factory=lambda: _CUSTOMARY)  # the code that sets each name
    bound: frozenset[str] | None = None  # all that the notebook sets
    answer_functions: frozenset[str] = frozenset()
    written_modules: tuple[str, ...] = ()  # those that its cells write to disk

    @classmethod
    def of(cls, handout: Notebook, solution: Notebook) -> "Vocabulary":
        """A name is staff's if the handout imports or defines it, and nothing sets it otherwise."""
        given = dict(pair for node in _nodes_of(handout) for pair in _definitions(node))
        versions: dict[str, set[str]] = {}
        for node in _nodes_of((*handout, *solution)):
            for name, source in (dict.fromkeys(names.bound(node), "") | dict(_definitions(node))).items():
                versions.setdefault(name, set()).add(source)
        kept = {}
        for name, source in given.items():
            # Without a solution to compare with, any other function may be there for students to edit.
            is_finished = solution or not source.startswith("def ") or _only_checks(source)
            if is_finished and versions[name] == {source}:
                kept[name] = source
        functions = {node.name for node in _nodes_of(solution) if isinstance(node, ast.FunctionDef)}
        written = _WRITEFILE.findall("\n".join(cell.source for cell in (*handout, *solution)))
        return cls(kept, frozenset(versions), frozenset(functions - kept.keys()), tuple(written))

    def needed_by(self, nodes: Sequence[ast.stmt]) -> list[ast.stmt]:
        """Staff's imports and functions that this code uses, itself or through each other."""
        found: dict[str, list[ast.stmt]] = {}
        pending = free_names(nodes) & self.given.keys()
        while pending:
            name = pending.pop()
            found[name] = ast.parse(self.given[name]).body
            pending |= free_names(found[name]) & self.given.keys() - found.keys()
        return [node for name in self.given if name in found for node in found[name]]

    def builtins_in(self, nodes: Sequence[ast.stmt]) -> set[str]:
        """The names in this code that mean a built-in, whatever a student has done with them."""
        free = free_names(nodes)
        if self.bound is not None:
            return free & _BUILTINS - self.bound
        # The question may be to define `max`. It isn't, where the test names something else too.
        return free & _BUILTINS if free - _BUILTINS else set()


def _nodes_of(notebook: Notebook) -> list[ast.stmt]:
    return [statement.node for statement in statements_of(notebook) if statement.node]


def _definitions(node: ast.stmt) -> Iterator[tuple[str, str]]:
    """Each name that an import or a plain function sets, with its code. A statement has only one import."""
    match node:
        case ast.FunctionDef(decorator_list=[]) if not any(isinstance(n, ast.Global) for n in walk([node])):
            yield node.name, ast.unparse(node)
        case ast.Import(names=[alias]) if alias.asname or "." not in alias.name:
            yield alias.asname or alias.name, ast.unparse(node)
        case ast.ImportFrom(module=str(module), names=[ast.alias(name="*")], level=0):
            for name in _public_names(module):
                yield name, f"from {module} import {name}"
        case ast.ImportFrom(names=[alias], level=0):
            yield alias.asname or alias.name, ast.unparse(node)


def _only_checks(function: str) -> bool:
    """Whether it asserts something, and has neither a result nor a gap for an answer."""
    words = set(re.findall(r"^ +(?:raise )?(\w+|\.\.\.)|= \.\.\.", function, re.MULTILINE))
    return "assert" in words and words.isdisjoint({"return", "pass", "...", "", "NotImplementedError"})


def _public_names(module: str) -> list[str]:
    """What `import *` gives, from a module in the current folder or an installed one."""
    with contextlib.suppress(Exception):
        if (path := Path(f"{module}.py")).is_file():
            return [name for node in ast.parse(path.read_bytes()).body for name in names.bound(node) - {"*"}]
        found = vars(importlib.import_module(module))
        return list(found.get("__all__") or (name for name in found if not name.startswith("_")))
    return []


def path_of(node: ast.AST, paths: dict[str, str]) -> str:
    """The dotted path of `np.testing.assert_equal` and the like, or nothing."""
    if isinstance(node, ast.Attribute):
        return f"{base}.{node.attr}" if (base := path_of(node.value, paths)) else ""
    return paths.get(node.id, "") if isinstance(node, ast.Name) else ""

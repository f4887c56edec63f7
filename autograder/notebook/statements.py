"""A top-level statement of a cell, and what its text says about it."""

import ast
import functools
import re
from dataclasses import dataclass

from autograder.notebook import names

_UNFINISHED = re.compile(r"(^\s*|= *|return +)\.\.\.\s*(#.*)?$|raise NotImplementedError", re.M)
_FILE_NAME = re.compile(r"""[\w-]+\.[a-z]\w{0,7}(?=["'])""")


@dataclass(frozen=True, eq=False)
class Statement:
    cell: int
    line: int
    source: str  # plain Python: `%time f()` has become `f()`, and `!ls` a call of IPython
    binds: frozenset[str] = frozenset()
    node: ast.stmt | None = None  # None where the source is not valid Python
    column: int = 0
    error: str = ""  # why it is not valid
    spare: bool = False  # a copy of an import in the `try` above, in case another one there failed

    @functools.cached_property
    def uses(self) -> frozenset[str]:
        if self.node is None:
            return frozenset()
        return names.used(self.node, self.source)

    @functools.cached_property
    def changes(self) -> frozenset[str]:
        if self.node is None:
            return frozenset()
        return names.changed(self.node)

    @functools.cached_property
    def stores_into(self) -> frozenset[str]:
        """The global names among those in `a[k] = v`, `a.b = v` and `global a`."""
        if self.node is None:
            return frozenset()
        return (names.stored_into(self.node) & self.uses) | names.declared_global(self.node)

    @functools.cached_property
    def files(self) -> frozenset[str]:
        """The strings in it that look like the names of files."""
        return frozenset(_FILE_NAME.findall(self.source))

    @property
    def is_import(self) -> bool:
        """An import, or a `try` that starts with one and assigns nothing."""
        if isinstance(self.node, ast.Try):
            assigns = any(isinstance(part, ast.Store) for part in ast.walk(self.node))
            return isinstance(self.node.body[0], names.IMPORTS) and not assigns
        return isinstance(self.node, names.IMPORTS)

    @property
    def is_definition(self) -> bool:
        if isinstance(self.node, ast.Assign):
            return isinstance(self.node.value, ast.Lambda)
        return isinstance(self.node, names.DEFINITIONS)

    @functools.cached_property
    def is_unfinished(self) -> bool:
        """Whether it holds `...` or `raise NotImplementedError` in place of code."""
        return bool(_UNFINISHED.search(self.source))

    @property
    def only_raises(self) -> bool:
        """Whether it is a function with nothing in it but `raise NotImplementedError`."""
        if not (isinstance(self.node, ast.FunctionDef) and self.is_unfinished):
            return False
        match self.node.body:
            case [ast.Raise()] | [ast.Expr(value=ast.Constant()), ast.Raise()]:
                return True
        return False

    @functools.cached_property
    def checks(self) -> tuple[str, ...]:
        """The ids in its `check("id")` calls."""
        if "check" not in self.source or self.node is None or self.is_definition:
            return ()
        return tuple(filter(None, map(_checked_id, ast.walk(self.node))))

    @property
    def only_checks(self) -> bool:
        """Whether it is `check("id")` and nothing more."""
        return isinstance(self.node, ast.Expr) and bool(_checked_id(self.node.value))


def _checked_id(node: ast.AST) -> str:
    match node:
        case ast.Call(func=ast.Name(id="check") | ast.Attribute(attr="check")):
            match node.args, node.keywords:
                case [ast.Constant(value=str(question))], []:
                    return question
                case [], [ast.keyword(value=ast.Constant(value=str(question)))]:
                    return question
    return ""

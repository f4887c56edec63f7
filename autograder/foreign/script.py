"""Turns a case's statements into steps."""

import ast
import functools
import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from autograder.foreign.comparisons import split
from autograder.foreign.guards import Guards
from autograder.foreign.records import Scope, Script, Step
from autograder.foreign.vocabulary import Vocabulary, bindings, path_of, walk
from autograder.notebook.names import imported_modules

if TYPE_CHECKING:
    from doctest import Example

_TRUTH = re.compile(r"(?:np\.)?(True|False)_?\n")


def parse(source: str) -> list[ast.stmt]:
    """Code that is not valid becomes a statement that says so, and so fails only its own case."""
    try:
        compile(source, "<test>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return ast.parse(f"raise SyntaxError({error.msg!r})").body
    return ast.parse(source).body


class Writer:
    """Writes one case. `nodes` is all of its code."""

    def __init__(self, scope: Scope, nodes: Sequence[ast.stmt], vocabulary: Vocabulary) -> None:
        self._scope, self._nodes = scope, nodes
        self._paths = vocabulary.paths(nodes)
        words = {getattr(node, part, None) for node in walk(nodes) for part in ("id", "attr", "name")}
        stores = [n for n in walk(nodes) if isinstance(n, ast.Attribute) and not isinstance(n.ctx, ast.Load)]
        self._patches = bool(words & {"patch", "setattr"}) or any(path_of(node, self._paths) for node in stores)
        # A test that counts comparisons, or has a wildcard of its own, would be upset by trying each operand.
        vets = not words & {"ANY", "__eq__", "__lt__"}
        self._code = Guards(self._paths, vets=vets, stderr_fails=scope == "shared").code

    def script(self, steps: Iterable[Step], prelude: Sequence[ast.stmt] = ()) -> Script:
        loads = {node.id for node in walk(self._nodes) if isinstance(node, ast.Name)}
        library = {path_of(node, self._paths) for node in walk(self._nodes)} - {""}
        owners = {path.rpartition(".")[0] for path in library} - {""}
        return Script(
            self._scope,
            tuple(steps),
            names=tuple(sorted(loads - self._paths.keys() - bindings(self._nodes).keys())),
            library=tuple(sorted(library)),
            modules=tuple(sorted({*owners, *imported_modules(self._nodes)})),
            prelude=tuple(map(self._code, prelude)),
            patches=self._patches,
        )

    def statement(self, node: ast.stmt) -> list[Step]:
        compared = None
        match node:
            case ast.Assert(test=ast.BoolOp(op=ast.And(), values=parts)):
                return [step for part in parts for step in self.statement(ast.Assert(part, node.msg))]
            case ast.Assert():
                compared = self._comparison(node, node.test, "true")
            case ast.Expr() if self._is_an_assertion(node.value):
                compared = self._comparison(node, node.value, "")
        return [compared or Step("run", ast.unparse(node), self._code(node))]

    def setup(self, node: ast.stmt) -> list[Step]:
        """Only for what it leaves behind."""
        return [Step("setup", "", step.code) for step in self.statement(node)]

    def last_statement(self, node: ast.stmt) -> list[Step]:
        """In nbgrader, a number at the end of a cell is its score."""
        if isinstance(node, ast.Expr) and not self._is_an_assertion(node.value):
            return [Step("score", ast.unparse(node), self._code(node.value))]
        return self.statement(node)

    def example(self, example: "Example", nodes: list[ast.stmt]) -> list[Step]:
        if not nodes:
            return []
        match nodes:
            case [ast.Assert() as node] if not example.want:
                return self.statement(node)
            case [ast.Expr(value=value) as node] if not example.want and self._is_an_assertion(value):
                return self.statement(node)
            case [ast.Expr(value=value) as node] if truth := _TRUTH.fullmatch(example.want):
                if compared := self._comparison(node, value, truth[1]):
                    return [compared]
        options = functools.reduce(operator.or_, (flag for flag, is_on in example.options.items() if is_on), 0)
        code = "; ".join(map(self._code, nodes)) + "\n"
        step = Step("output", example.source.strip(), code, want=example.want, raises=example.exc_msg)
        return [replace(step, options=options)]

    def _is_an_assertion(self, node: ast.expr) -> bool:
        return isinstance(node, ast.Call) and path_of(node.func, self._paths).startswith("numpy.testing.assert_")

    def _comparison(self, node: ast.stmt, expression: ast.expr, want: str) -> Step | None:
        if (parts := split(expression, self._paths)) is None:
            return None
        values, comparison = self._code(ast.Tuple(parts.values, ast.Load())), self._code(parts.comparison)
        return Step("compare", ast.unparse(node), values, comparison, want, elementwise=parts.elementwise)

"""Rewrites test code so that what the notebook did to libraries, built-ins and operators can't decide it."""

import ast
import copy
from typing import Any

from autograder.foreign.comparisons import BROADCASTING, COMPARERS, is_constant
from autograder.foreign.vocabulary import path_of


def _ours(name: str) -> ast.expr:
    return ast.Attribute(ast.Name("__grading__", ast.Load()), name, ast.Load())


def _call(name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(_ours(name), list(args), [])


class Guards(ast.NodeTransformer):
    def __init__(self, paths: dict[str, str], *, vets: bool, stderr_fails: bool) -> None:
        self.paths, self.vets, self.stderr_fails = paths, vets, stderr_fails

    def code(self, node: ast.AST) -> str:
        return ast.unparse(ast.fix_missing_locations(self.visit(copy.deepcopy(node))))

    def visit(self, node: ast.AST) -> Any:
        # A pattern can't hold a call, and before Python 3.12 an f-string can't hold every kind of quote.
        return node if isinstance(node, ast.pattern | ast.JoinedStr) else super().visit(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        path = self.paths.get(node.id) if isinstance(node.ctx, ast.Load) else None
        if path == "builtins.print":
            return _ours("say")
        return _call("given", ast.Constant(path)) if path else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if all(isinstance(operator, ast.Is | ast.IsNot) for operator in node.ops):
            return self.generic_visit(node)
        return ast.Compare(self._vetted(node.left), node.ops, [self._vetted(other) for other in node.comparators])

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.Sub):
            return self.generic_visit(node)
        return ast.BinOp(self._vetted(node.left), node.op, self._vetted(node.right))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        path, method = path_of(node.func, self.paths), getattr(node.func, "attr", "")
        to_stderr = any(word.arg == "file" and ast.unparse(word.value).endswith("stderr") for word in node.keywords)
        written_out = [i for i, argument in enumerate(node.args[:2]) if is_constant(argument, self.paths)]
        name = method or getattr(node.func, "id", "")
        in_a_library = bool(path) and not path.startswith("builtins.")
        judges = in_a_library or name.startswith("assert")
        arguments = [self._vetted(argument) if judges else self.visit(argument) for argument in node.args]
        function = self.visit(node.func)
        if in_a_library and (path in COMPARERS or name.startswith("assert")):
            function = _call("intact", ast.Constant(path))
        if path == "builtins.print" and to_stderr and self.stderr_fails:
            function = _ours("complain")
        elif path in BROADCASTING:
            function = _call("paired", function, ast.Constant(written_out[0] if len(written_out) == 1 else None))
        elif isinstance(function, ast.Attribute) and not path:
            function.value = _call("sound", function.value, ast.Constant(method))
        return ast.Call(function, arguments, [self.visit(keyword) for keyword in node.keywords])

    def _vetted(self, node: ast.expr) -> ast.expr:
        harmless = isinstance(node, ast.Starred) or is_constant(node, self.paths)
        visited = self.visit(node)
        return _call("vet", visited) if self.vets and not harmless else visited

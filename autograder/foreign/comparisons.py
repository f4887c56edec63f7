"""Splits an expression into the student's values, and a comparison that the judge can make by itself."""

import ast
import copy
from dataclasses import dataclass

from autograder.foreign.vocabulary import path_of


def _within(module: str, names: str) -> frozenset[str]:
    return frozenset(f"{module}.{name}" for name in names.split())


BROADCASTING = _within("numpy", "allclose isclose array_equiv") | _within(
    "numpy.testing", "assert_allclose assert_equal assert_array_equal assert_almost_equal assert_array_almost_equal"
)
# The judge gives these functions a student's data, as their first one or two arguments.
_OF_TWO = BROADCASTING | {"math.isclose", "numpy.array_equal", "numpy.testing.assert_approx_equal"}
_OF_ONE = (
    _within("builtins", "abs all any bool max round")
    | _within("numpy", "abs absolute all any max round linalg.norm")
    | {"math.fabs", "pytest.approx"}
)
COMPARERS = _OF_TWO | _OF_ONE
# These only ever get what staff wrote out.
_CONSTANT = (
    _within("builtins", "float int list set sorted tuple range dict frozenset")
    | _within("numpy", "array asarray zeros ones full eye arange linspace sqrt exp log float32 float64 int64")
    | _within("numpy", "nan inf pi e")
    | _within("math", "sqrt exp log pi e inf nan")
)


@dataclass(frozen=True)
class Split:
    comparison: ast.expr  # with `__grading__.held[i]` in place of each value
    values: list[ast.expr]
    elementwise: bool


def is_constant(node: ast.AST, paths: dict[str, str]) -> bool:
    if isinstance(node, ast.Name | ast.Attribute):
        return path_of(node, paths) in _CONSTANT | _OF_ONE
    operators = (ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load, ast.keyword, ast.Call)
    is_simple = isinstance(node, (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, *operators))
    return is_simple and all(is_constant(child, paths) for child in ast.iter_child_nodes(node))


def split(expression: ast.expr, paths: dict[str, str]) -> Split | None:
    """None if no part of it can be left to the judge."""
    values: list[ast.expr] = []

    def cut(node: ast.expr) -> ast.expr:
        if is_constant(node, paths):
            return node
        match node:
            case ast.Compare() if all(
                _survives_the_trip(*pair) for pair in zip(node.ops, node.comparators, strict=True)
            ):
                return ast.Compare(cut(node.left), node.ops, [cut(other) for other in node.comparators])
            case ast.UnaryOp():
                return ast.UnaryOp(node.op, cut(node.operand))
            case ast.BinOp(op=ast.Sub() | ast.Div()):
                return ast.BinOp(cut(node.left), node.op, cut(node.right))
            case ast.Call(func=ast.Attribute(value=ast.Compare() as inner, attr="all" | "any" as method), args=[]):
                if not node.keywords:
                    return ast.Call(ast.Attribute(cut(inner), method, ast.Load()), [], [])
            case ast.Call() if _is_a_comparer(node, paths):
                return ast.Call(node.func, [cut(argument) for argument in node.args], node.keywords)
        values.append(node)
        return ast.parse(f"__grading__.held[{len(values) - 1}]", mode="eval").body

    comparison = cut(whole := copy.deepcopy(expression))
    if not values or values[0] is whole:
        return None
    calls = [node.func for node in ast.walk(comparison) if isinstance(node, ast.Call)]
    elementwise = any(path_of(f, paths) in BROADCASTING or getattr(f, "attr", "") in ("all", "norm") for f in calls)
    return Split(comparison, values, elementwise)


def _survives_the_trip(operator: ast.cmpop, right: ast.expr) -> bool:
    if isinstance(operator, ast.Is | ast.IsNot):
        return isinstance(right, ast.Constant)
    return True


def _is_a_comparer(call: ast.Call, paths: dict[str, str]) -> bool:
    path = path_of(call.func, paths)
    leading = 2 if path in _OF_TWO else 1 if path in _OF_ONE else 0
    # A generator can't travel, and its comparisons are made as it is read.
    lazy = any(isinstance(argument, ast.Starred | ast.GeneratorExp) for argument in call.args)
    rest = [*call.args[leading:], *call.keywords]
    return bool(leading) and not lazy and all(is_constant(node, paths) for node in rest)

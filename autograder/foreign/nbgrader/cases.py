"""Turns nbgrader's test cells into cases."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.foreign.nbgrader.source import SourceCell
from autograder.foreign.records import Case, Step
from autograder.foreign.script import as_steps, parse, script_of
from autograder.foreign.vocabulary import Vocabulary, bindings, walk
from autograder.notebook import names
from autograder.notebook.slicing import Effect, backward_slice
from autograder.notebook.split import split_cell


@dataclass(frozen=True)
class _Statement:
    node: ast.stmt
    hidden: bool


def cases_of(cells: Sequence[SourceCell], questions: dict[str, str]) -> list[Case]:
    """A cell with hidden tests makes two cases: the visible lines that it starts with, and the rest."""
    given = tuple(cell.solution if cell.role == "test" else cell.handout for cell in cells)
    vocabulary = Vocabulary.of(given, tuple(cell.solution for cell in cells))
    earlier: list[_Statement] = []
    cases = []
    for cell in cells:
        statements = _statements(cell) if cell.solution.kind == "code" else []
        if cell.role == "test":
            cases += _halves(cell, questions[cell.id], statements, earlier, vocabulary)
        earlier += statements
    return cases


def side_effects(cell: SourceCell) -> str:
    """A test cell's visible lines, which later cells may build on. Their failures have been judged already."""
    nodes = [statement.node for statement in split_cell(0, cell.handout.source) if statement.node]
    kept = [n for n in nodes if not isinstance(n, ast.Assert) or any(isinstance(m, ast.Call) for m in ast.walk(n))]
    silence = [ast.ExceptHandler(None, None, [ast.Pass()])]
    return "\n".join(ast.unparse(ast.fix_missing_locations(ast.Try([node], silence, [], []))) for node in kept)


def _statements(cell: SourceCell) -> list[_Statement]:
    found = []
    for statement in split_cell(0, cell.solution.source):
        lines = range(statement.line, statement.line + statement.source.count("\n") + 1)
        node = statement.node or parse(f"raise SyntaxError({statement.error!r})")[0]
        found.append(_Statement(node, not cell.hidden.isdisjoint(lines)))
    return found


def _halves(
    cell: SourceCell, question: str, statements: list[_Statement], earlier: list[_Statement], vocabulary: Vocabulary
) -> list[Case]:
    first_hidden = next((i for i, statement in enumerate(statements) if statement.hidden), len(statements))
    nodes = [statement.node for statement in statements]
    steps = as_steps(nodes)
    code_lines = [line.strip() for line in cell.solution.source.split("\n") if line.strip()[:1] not in ("", "#")]
    if nodes and isinstance(nodes[-1], ast.Expr) and not code_lines[-1].endswith(";"):
        steps[-1] = Step("score", ast.unparse(nodes[-1].value))  # a number there is the cell's score
    visible, rest = steps[:first_hidden], steps[first_hidden:]
    setup = _hidden_setup([*earlier, *statements[:first_hidden]], nodes[first_hidden:], vocabulary)
    first = script_of(visible, vocabulary, shared=True)
    whole = Case(question, "Visible tests", True, 1, first, points=cell.points or 0)
    if not rest:
        return [whole]
    second = script_of([*as_steps(setup, "setup"), *rest], vocabulary, shared=True)
    # The two share their variables, so they must run in the same process.
    in_place = first.in_place or second.in_place
    answers = tuple(sorted(set(second.names) - bindings(nodes[:first_hidden]).keys()))
    second = replace(second, names=answers, in_place=in_place)
    hidden = replace(whole, title="Hidden tests", public=False, script=second, continues=bool(visible))
    if not visible:
        return [hidden]
    return [replace(whole, weight=0, required=True, script=replace(first, in_place=in_place)), hidden]


def _hidden_setup(earlier: list[_Statement], needing: list[ast.stmt], vocabulary: Vocabulary) -> list[ast.stmt]:
    """The hidden lines of earlier cells that these depend on. They never run in the notebook itself."""
    effects = []
    for statement in earlier:
        node = statement.node
        if statement.hidden:
            writes = names.bound(node) | (_may_change(node) - vocabulary.given.keys())
            effects.append(Effect(_read_by([node]), writes))
        else:  # it runs in the notebook, so what it sets needs no hidden line
            replaces = names.bound(node) - _read_by([node])
            effects.append(Effect(replaces=replaces, always=True))
    kept = [earlier[index] for index in backward_slice(effects, _read_by(needing))]
    return [statement.node for statement in kept if statement.hidden]


def _read_by(nodes: Sequence[ast.AST]) -> set[str]:
    loads = [node for node in walk(nodes) if isinstance(node, ast.Name)]
    return {node.id for node in loads if isinstance(node.ctx, ast.Load)}


def _may_change(node: ast.stmt) -> set[str]:
    """Any method may change its object."""
    if isinstance(node, names.DEFINITIONS):
        return set()
    methods = [call.func for call in ast.walk(node) if isinstance(call, ast.Call)]
    receivers = [method.value for method in methods if isinstance(method, ast.Attribute)]
    return _read_by(receivers) | names.changed(node)

"""Turns nbgrader's test cells into cases."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.foreign.nbgrader.source import SourceCell
from autograder.foreign.records import Case
from autograder.foreign.script import Writer, parse
from autograder.foreign.vocabulary import Vocabulary, nodes_of, walk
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
    vocabulary = Vocabulary.of(nodes_of(given), nodes_of(tuple(cell.solution for cell in cells)))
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
    visible, rest = nodes[:first_hidden], nodes[first_hidden:]
    setup = _hidden_setup([*earlier, *statements[:first_hidden]], rest, vocabulary)
    writer = Writer("shared", [*setup, *nodes], vocabulary)
    code_lines = [line.strip() for line in cell.solution.source.split("\n") if line.strip()[:1] not in ("", "#")]
    shows_a_value = bool(code_lines) and not code_lines[-1].endswith(";")
    steps = [writer.last_statement(n) if n is nodes[-1] and shows_a_value else writer.statement(n) for n in nodes]
    points = cell.points or 0
    cases = []
    if visible or not rest:
        # Its own writer, so that it carries nothing of the hidden lines.
        script = Writer("shared", visible, vocabulary).script(step for part in steps[:first_hidden] for step in part)
        script = replace(script, patches=writer.script(()).patches)
        cases.append(Case(question, "Visible tests", True, 0 if rest else 1, script, bool(rest), points=points))
    if rest:
        parts = [*map(writer.setup, setup), *steps[first_hidden:]]
        cases.append(
            Case(question, "Hidden tests", False, 1, writer.script(s for p in parts for s in p), points=points)
        )
    return cases


def _hidden_setup(earlier: list[_Statement], needing: list[ast.stmt], vocabulary: Vocabulary) -> list[ast.stmt]:
    """The hidden lines of earlier cells that these depend on. They never run in the notebook itself."""
    effects = []
    for statement in earlier:
        node = statement.node
        if statement.hidden:
            writes = names.bound(node) | (_may_change(node) - vocabulary.imports.keys())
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

"""Turns the cases of otter's two test formats into scripts."""

import ast
from dataclasses import replace
from typing import Any

from autograder.foreign.records import Case, Script
from autograder.foreign.script import Writer, parse
from autograder.foreign.vocabulary import Vocabulary, bindings, walk
from autograder.notebook import names
from autograder.notebook.slicing import Effect, connected_slice

_NEEDS_A_FUNCTION = (ast.Return, ast.Nonlocal, ast.Global, ast.Yield, ast.YieldFrom)


def cases_of(test: dict[str, Any], question: str, vocabulary: Vocabulary, show_hidden: bool) -> list[Case]:
    """`test` is one file, as the reader gave it."""
    cases = []
    for number, case in enumerate(test["cases"], 1):
        script = _function(test, case, vocabulary) if case["body"] is None else _doctest(case["body"], vocabulary)
        public = not case["hidden"]
        title = (case["name"] or f"Case {number}") if public else f"Hidden case {number}"
        if public and script.steps and title == f"{test['name']} - {number}":
            title = f"Case {number}: {script.steps[-1].source.splitlines()[0][:120]}"
        hint = str(case["failure_message"] or "") if public or show_hidden else ""
        cases.append(Case(question, title, public, case["points"], script, bool(test["all"]), hint))
    return cases


def _doctest(text: str, vocabulary: Vocabulary) -> Script:
    import doctest

    examples = [e for e in doctest.DocTestParser().get_examples(text) if not e.options.get(doctest.SKIP)]
    parsed = [parse(example.source) for example in examples]
    writer = Writer("copy", [node for nodes in parsed for node in nodes], vocabulary)
    return writer.script(step for pair in zip(examples, parsed, strict=True) for step in writer.example(*pair))


def _function(test: dict[str, Any], case: dict[str, Any], vocabulary: Vocabulary) -> Script:
    functions, parameters = {other["function"] for other in test["cases"]}, case["parameters"]
    module = ast.parse(test["source"]).body
    definitions = [node for node in module if isinstance(node, ast.FunctionDef) and node.name in functions]
    own = [node for node in definitions if node.name == case["function"]][-1:]
    is_flat = bool(own) and len(own[0].decorator_list) == 1 and not _needs_a_function(own[0])
    arguments = ", ".join(f"{name}={name}" for name in parameters)
    body = own[0].body if is_flat else [*own, *parse(f"{case['function']}({arguments})")]
    body = [node for node in body if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))]
    prelude = _needed([node for node in module if node not in definitions], body)
    # The function sees the notebook only through its parameters.
    imports = {name: path for name, path in vocabulary.imports.items() if name in parameters}
    shadowed = frozenset(parameters) - imports.keys()
    # A parameter hides a name of the file, so the file's own binding of it must not be trusted as an import.
    hidden = [statement for name in shadowed & bindings(prelude).keys() for statement in parse(f"del {name}")]
    writer = Writer("file", [*prelude, *body, *hidden], Vocabulary(imports, shadowed))
    script = writer.script((step for node in body for step in writer.statement(node)), prelude)
    return replace(script, names=tuple(name for name in parameters if name not in imports or not is_flat))


def _needs_a_function(function: ast.FunctionDef) -> bool:
    inner = {id(node) for part in walk(function.body) if isinstance(part, names.DEFINITIONS) for node in ast.walk(part)}
    return any(
        isinstance(node, ast.Nonlocal) or (isinstance(node, _NEEDS_A_FUNCTION) and id(node) not in inner)
        for node in walk(function.body)
    )


def _needed(module: list[ast.stmt], body: list[ast.stmt]) -> list[ast.stmt]:
    """The file's statements that a case depends on, so that a public case carries no hidden one's values."""
    imported = {name for name, path in bindings(module).items() if path}
    effects = []
    for node in module:
        writes = names.bound(node) | names.changed(node)
        # One that sets nothing of the file's own, such as seeding, may matter to any case.
        effects.append(Effect(names.mentioned(node), writes, always=not writes - imported))
    wanted = set().union(*map(names.mentioned, body))
    return [module[index] for index in connected_slice(effects, wanted)]

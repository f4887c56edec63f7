"""Turns the cases of otter's two test formats into scripts."""

import ast
from dataclasses import replace
from typing import Any

from autograder.foreign.records import Case, Script, Step
from autograder.foreign.script import as_steps, parse, script_of
from autograder.foreign.vocabulary import Vocabulary, bindings
from autograder.notebook import names
from autograder.notebook.slicing import Effect, connected_slice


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

    steps = []
    for example in doctest.DocTestParser().get_examples(text):
        flags = [flag for flag, is_on in example.options.items() if is_on]
        if doctest.SKIP not in flags and parse(example.source):
            steps.append(Step("example", example.source.strip(), example.want, example.exc_msg, sum(flags)))
    return script_of(steps, vocabulary)


def _function(test: dict[str, Any], case: dict[str, Any], vocabulary: Vocabulary) -> Script:
    """As otter does, it calls the function with the notebook's values for its parameters."""
    name, parameters = case["function"], case["parameters"]
    functions = {other["function"] for other in test["cases"]}
    module = ast.parse(test["source"]).body
    definitions = [node for node in module if isinstance(node, ast.FunctionDef) and node.name in functions]
    own = [node for node in definitions if node.name == name][-1:]
    for node in own:
        node.decorator_list = node.decorator_list[1:]  # the first is `test_case`
    prelude = _needed([node for node in module if node not in definitions], [*own, *parse(name)])
    arguments = [f"{parameter}={_argument(parameter, vocabulary)}" for parameter in parameters]
    # They are read first, since the file may use the same names for its own ends.
    reading = parse(f"__arguments__ = dict({', '.join(arguments)})")
    *preparation, call = as_steps([*reading, *prelude, *own, *parse(f"{name}(**__arguments__)")])
    definition = preparation.pop().source if own else ""
    steps = [*preparation, Step("run", f"{definition}\n{call.source}".strip())]
    given = vocabulary.needed_by(parse(" ; ".join(parameters)))
    script = script_of([*as_steps(given, "setup"), *steps], replace(vocabulary, given={}, bound=frozenset()))
    answers = set(parameters) - vocabulary.given.keys() - {"env"}
    return replace(script, names=tuple(sorted(answers.union(script.names))))


def _argument(parameter: str, vocabulary: Vocabulary) -> str:
    if parameter == "env":
        return "__notebook__"
    return parameter if parameter in vocabulary.given else f"__notebook__.get({parameter!r})"


def _needed(module: list[ast.stmt], body: list[ast.stmt]) -> list[ast.stmt]:
    """The file's statements that a case depends on, so that a public case carries no hidden one's values."""
    imported = {name for name, path in bindings(module).items() if path}
    effects = []
    for node in module:
        writes = names.bound(node) | names.changed(node)
        # One that sets nothing of the file's own, such as seeding, may matter to any case.
        is_for_all = not writes - imported and not isinstance(node, names.IMPORTS)
        effects.append(Effect(names.mentioned(node), writes, always=is_for_all))
    wanted = set().union(*map(names.mentioned, body))
    return [module[index] for index in connected_slice(effects, wanted)]

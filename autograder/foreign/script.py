"""Works out what a case's code needs. The code itself is never rewritten."""

import ast
from collections.abc import Iterable, Sequence

from autograder.foreign.records import Script, Step
from autograder.foreign.vocabulary import Vocabulary, bindings, free_names, path_of, walk

# What these do or tell has no meaning in any other process than the notebook's.
_NEEDS_THE_PROCESS = frozenset(
    {"get_ipython", "patch", "setattr", "modules", "warns", "catch_warnings", "assertWarns"}
    | {"shares_memory", "may_share_memory", "base", "backward", "grad_fn"}
)


def parse(source: str) -> list[ast.stmt]:
    """Code that is not valid becomes a statement that says so, and so fails only its own case."""
    try:
        compile(source, "<test>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return ast.parse(f"raise SyntaxError({error.msg!r})").body
    return ast.parse(source).body


def as_steps(nodes: Iterable[ast.stmt], kind: str = "run") -> list[Step]:
    return [Step(kind, ast.unparse(node)) for node in nodes]  # type: ignore[arg-type]


def script_of(steps: Sequence[Step], vocabulary: Vocabulary, *, shared: bool = False) -> Script:
    """The steps, after those that give them staff's own imports and checking functions."""
    own = [node for step in steps for node in parse(step.source)]
    given = vocabulary.needed_by(own)
    nodes = [*given, *own]
    imports = {name: path for name, path in bindings(nodes).items() if path}
    built_in = vocabulary.builtins_in(nodes)
    library = {path_of(node, imports) for node in walk(nodes)} - {""}
    return Script(
        steps=(*as_steps(given, "setup"), *steps),
        shared=shared,
        names=tuple(sorted(free_names(nodes) - built_in - {"__notebook__"})),
        builtins=tuple(sorted(built_in)),
        library=tuple(sorted(library)),
        written_modules=vocabulary.written_modules,
        in_place=any(_needs_the_process(node, imports, vocabulary, shared) for node in walk(nodes)),
    )


def _needs_the_process(node: ast.AST, imports: dict[str, str], vocabulary: Vocabulary, shared: bool) -> bool:
    """Whether this could pass in the judge and fail beside the notebook, or never pass at all."""
    match node:
        case ast.Name(ctx=ast.Del()):
            return shared
        case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name):
            return shared and name in vocabulary.answer_functions
        case ast.Attribute(ctx=ast.Store() | ast.Del()):
            return bool(path_of(node, imports))
        case ast.Name(id=word) | ast.Attribute(attr=word):
            return word in _NEEDS_THE_PROCESS
        case ast.Call(func=ast.Name(id="id")):
            return True
        case ast.Compare(left=left, ops=[ast.Is() | ast.IsNot()], comparators=[right]):
            return not (_is_never_copied(left) or _is_never_copied(right))
    return False


def _is_never_copied(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) or ast.unparse(node).startswith("type(")

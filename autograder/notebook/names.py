"""Which global names a top-level statement sets, changes and uses."""

import ast
import re
import symtable
from collections.abc import Iterable, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, *DEFINITIONS)
# Any method that is called for its effect alone counts too. These may also be called for their result.
_ALTERING = re.compile(r"(partial_)?fit(_\w+)?|set_params|setdefault|pop\w*|append|extend|update|add|step")


def at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if not isinstance(current, _OWN_SCOPE):
            pending.extend(ast.iter_child_nodes(current))


def closure(start: Iterable[str], leads: dict[str, set[str]]) -> set[str]:
    """The names, and all that they lead to."""
    found = set(pending := list(start))
    while pending:
        pending += (new := leads.get(pending.pop(), set()) - found)
        found |= new
    return found


def bound(statement: ast.stmt) -> frozenset[str]:
    names = set()
    for node in at_top_level(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
    return frozenset(names)


def _altered(node: ast.AST) -> ast.AST | None:
    match node:
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            return method
        case ast.Call(func=ast.Attribute(attr=name) as method) if _ALTERING.fullmatch(name):
            return method
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return node
    return None


def changed(statement: ast.stmt) -> frozenset[str]:
    """Names whose objects it alters, as `results[k] = v` and `model.fit(X, y)` do."""
    names = set()
    for target in filter(None, map(_altered, at_top_level(statement))):
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            names.add(target.id)
    return frozenset(names)


def changed_by_call(function: ast.FunctionDef, uses: frozenset[str]) -> frozenset[str]:
    declared = {name for node in ast.walk(function) if isinstance(node, ast.Global) for name in node.names}
    outside = uses.union(parameter.arg for parameter in function.args.args)
    return (frozenset().union(*map(changed, function.body)) & outside) | declared


def passed(statement: ast.stmt) -> tuple[tuple[str, int, str], ...]:
    return tuple(
        (call.func.id, position, value.id)
        for call in ast.walk(statement)
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name)
        for position, value in enumerate(call.args)
        if isinstance(value, ast.Name)
    )


def used_at_once(function: ast.FunctionDef) -> set[str]:
    """The names in its decorators and defaults."""
    parts = (*function.decorator_list, function.args)
    return {node.id for part in parts for node in ast.walk(part) if isinstance(node, ast.Name)}


def used(statement: ast.stmt, source: str) -> frozenset[str]:
    """Global names that it reads, now or when a function that it defines is called."""
    try:
        tables = [symtable.symtable(source, "<cell>", "exec")]
    except SyntaxError:
        return frozenset(node.id for node in ast.walk(statement) if isinstance(node, ast.Name))
    names = set()
    while tables:
        table = tables.pop()
        names |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
        tables.extend(table.get_children())
    nodes = list(at_top_level(statement))
    updated = {node.target for node in nodes if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name)}
    names |= {target.id for target in updated}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return frozenset(names)
    # A loop or a block has its own variables, which it sets before it reads them.
    mentions = [
        (node.lineno, isinstance(node.ctx, ast.Store) and node not in updated, node.id)
        for node in nodes
        if isinstance(node, ast.Name)
    ]
    set_first = {name: is_set for _, is_set, name in sorted(mentions, reverse=True)}
    return frozenset(names - {name for name in bound(statement) if set_first.get(name, True)})

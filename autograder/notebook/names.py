"""Which global names a top-level statement sets, changes and uses."""

import ast
import symtable
from collections.abc import Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, *DEFINITIONS)


def _at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (current := pending.pop())
        if not isinstance(current, _OWN_SCOPE):
            pending.extend(ast.iter_child_nodes(current))


def bound(statement: ast.stmt) -> frozenset[str]:
    names = set()
    for node in _at_top_level(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
    return frozenset(names)


def changed(statement: ast.stmt) -> frozenset[str]:
    """Names whose objects it alters, as `results[k] = v` and `model.fit(X, y)` do."""
    names = set()
    for node in _at_top_level(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target: ast.AST = node.value.func
        elif isinstance(node, ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
            target = node
        else:
            continue
        is_part = isinstance(target, ast.Attribute | ast.Subscript)
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if is_part and isinstance(target, ast.Name):
            names.add(target.id)
    return frozenset(names)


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
    if isinstance(statement, ast.AugAssign):
        return frozenset(names) | bound(statement)
    # A loop or a block sets its own variables before it reads them.
    return frozenset(names if isinstance(statement, ast.Assign | ast.AnnAssign) else names - bound(statement))

"""Which global names a top-level statement sets, changes and uses, and which modules it imports."""

import ast
import symtable
from collections.abc import Iterable, Iterator

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, *DEFINITIONS)


def at_top_level(node: ast.AST) -> Iterator[ast.AST]:
    """The node and its parts, but not the insides of functions, classes and comprehensions."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        if not isinstance(current, _OWN_SCOPE):
            pending.extend(ast.iter_child_nodes(current))


def bound(statement: ast.stmt) -> frozenset[str]:
    """The names that it sets or deletes. `from module import *` sets the name "*"."""
    names = set()
    for node in at_top_level(statement):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
    return frozenset(names)


def stored_into(statement: ast.stmt) -> frozenset[str]:
    """The names in `results[k] = v` and `model.depth = 3`, in any scope."""
    names: set[str] = set()
    for node in ast.walk(statement):
        match node:
            case ast.Attribute(ctx=ast.Store() | ast.Del()):
                names.update(_owner(node))
            case ast.Subscript(ctx=ast.Store() | ast.Del()):
                names.update(_owner(node))
    return frozenset(names)


def declared_global(statement: ast.stmt) -> frozenset[str]:
    names: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Global):
            names.update(node.names)
    return frozenset(names)


def changed(statement: ast.stmt) -> frozenset[str]:
    """The names whose objects it plainly alters, as `results[k] = v` and `model.fit(X, y)` do."""
    if isinstance(statement, DEFINITIONS):
        return frozenset()
    names = set(stored_into(statement))
    for node in at_top_level(statement):
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
                names.update(_owner(method))
    return frozenset(names)


def _owner(target: ast.AST) -> list[str]:
    """The `a` of `a.b[c].d`, if that starts with a name."""
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    if isinstance(target, ast.Name):
        return [target.id]
    return []


def mentioned(node: ast.AST) -> frozenset[str]:
    """Every variable's name, local or global, read or set."""
    return frozenset(part.id for part in ast.walk(node) if isinstance(part, ast.Name))


def used(statement: ast.stmt, source: str) -> frozenset[str]:
    """The global names that it reads, now or when a function that it defines is called."""
    try:
        tables = [symtable.symtable(source, "<cell>", "exec")]
    except SyntaxError:  # such as `await` outside a function
        return mentioned(statement)
    names = set()
    while tables:
        table = tables.pop()
        tables.extend(table.get_children())
        for symbol in table.get_symbols():
            if symbol.is_global() and symbol.is_referenced():
                names.add(symbol.get_name())
    for node in at_top_level(statement):
        if isinstance(node, ast.AugAssign):
            names.update(_owner(node.target))
    return frozenset(names)


def imported_modules(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Dotted paths. `from a import b` gives both `a` and `a.b`, since `b` may be a module."""
    for node in nodes:
        for part in ast.walk(node):
            if isinstance(part, ast.Import):
                for alias in part.names:
                    yield alias.name
            elif isinstance(part, ast.ImportFrom) and part.module and not part.level:
                yield part.module
                for alias in part.names:
                    yield f"{part.module}.{alias.name}"

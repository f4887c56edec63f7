"""Remembers the libraries as they were before any student's code ran, and puts back what a test relies on."""

import builtins
import contextlib
import importlib
import os
import sys
import types
from collections.abc import Iterable
from typing import Any

# A notebook that patches a built-in doesn't patch ours.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_DEPTH = 3  # how far a library function's own calls are followed
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_import = importlib.import_module

_modules: dict[str, Any] = {}
# By id, since a metaclass may define equality. Each entry keeps its object alive.
_members: dict[int, tuple[Any, dict[str, Any]]] = {}
_functions: dict[int, tuple[Any, ...]] = {}
_state = types.SimpleNamespace(modules=0, sealed=False)


def _record() -> None:
    if _state.sealed or _state.modules == len(sys.modules):
        return
    _state.modules = len(sys.modules)
    for name, module in list(sys.modules.items()):
        if name != "__main__" and isinstance(module, types.ModuleType) and id(vars(module)) not in _members:
            _modules[name] = module
            _remember(vars(module), vars(module))


def _remember(owner: Any, members: Any) -> None:
    saved = members.copy()
    _members[id(owner)] = owner, saved
    for value in saved.values():
        kind = type(value)
        if kind is types.FunctionType:
            _functions[id(value)] = value, value.__code__, value.__defaults__
        elif issubclass(kind, type) and id(value) not in _members:
            if value.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE:
                _remember(value, vars(value))
        elif kind.__name__ == "_ArrayFunctionDispatcher" and type(inner := value.__wrapped__) is types.FunctionType:
            _functions[id(inner)] = inner, inner.__code__, inner.__defaults__


def watch() -> None:
    """Just before a fork, the warm process has imported all that it is going to, and run nothing of a student's."""
    os.register_at_fork(before=_record, after_in_child=lambda: setattr(_state, "sealed", True))


def is_library_class(kind: type) -> bool:
    return id(kind) in _members or kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE


def resolve(path: str) -> Any:
    """The object that `import` would give for a dotted path."""
    first, *rest = path.split(".")
    found = _modules.get(first) or _import(first)
    for name in rest:
        first += f".{name}"
        found = getattr(found, name) if hasattr(found, name) else _import(first)
    return found


def restore(paths: Iterable[str]) -> None:
    """Puts back each link of each path, and what the function at its end calls in turn."""
    seen: set[int] = set()
    for path in paths:
        first, *rest = path.split(".")
        found = _modules.get(first)
        for name in (None, *rest):
            if name:
                first += f".{name}"
                found = _restore_member(found, name)
            if first in _modules:
                sys.modules[first] = _modules[first]
        _restore_function(found, _DEPTH, seen)


def restore_methods(kind: type, names: Iterable[str]) -> None:
    seen: set[int] = set()
    for name in names:
        _restore_function(_restore_member(kind, name), 1, seen)


def _restore_member(owner: Any, name: str) -> Any:
    if isinstance(owner, types.ModuleType):
        return _restore_global(vars(owner), name)
    if not isinstance(owner, type):
        return None
    known = [(base, _members[id(base)][1]) for base in owner.__mro__ if id(base) in _members]
    original = next((saved[name] for _, saved in known if name in saved), getattr(object, name, None))
    # A method that the notebook only added is its own business.
    for base, saved in known if callable(original) else ():
        if vars(base).get(name) is not saved.get(name):
            with contextlib.suppress(AttributeError, TypeError):
                setattr(base, name, saved[name]) if name in saved else delattr(base, name)
    return original


def _restore_global(space: dict[str, Any], name: str) -> Any:
    if id(space) not in _members:
        return None
    saved = _members[id(space)][1]
    if name not in saved:
        if name in __builtins__ and space is not vars(builtins):  # type: ignore[operator]
            space.pop(name, None)
            return _restore_global(vars(builtins), name)
        return None
    # Anything else is the library's state, which changes in honest use.
    if callable(saved[name]) or isinstance(saved[name], types.ModuleType):
        space[name] = saved[name]
    return saved[name]


def _restore_function(function: Any, depth: int, seen: set[int]) -> None:
    if id(function) in seen or not callable(function) or isinstance(function, type):
        return
    seen.add(id(function))
    _restore_function(getattr(function, "__wrapped__", None), depth, seen)
    if isinstance(function, types.MethodType):
        _restore_function(function.__func__, depth, seen)
    if id(function) not in _functions:
        return
    _, code, defaults = _functions[id(function)]
    if function.__code__ is not code or function.__defaults__ is not defaults:
        function.__code__, function.__defaults__ = code, defaults
    for name in code.co_names if depth else ():
        used = _restore_global(function.__globals__, name)
        is_module = isinstance(used, types.ModuleType)
        for inner in [_restore_global(vars(used), other) for other in code.co_names] if is_module else [used]:
            _restore_function(inner, depth - 1, seen)

"""Observations that can only be made next to the student's code: in the sandbox, or in their own kernel."""

import copy
import functools
import sys
import types
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from autograder.testing.imports import WhenImported


def beside(probe: Callable[..., Any], subject: Any, *args: Any) -> Any:
    """Runs `probe(subject, *args)` wherever `subject` lives. The probe must be importable there."""
    remote = getattr(type(subject), "__probe__", None)
    return remote(subject, probe, args) if remote else probe(subject, *args)


def call_and_look(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """The arguments as the call left them."""
    args = copy.deepcopy(args)
    getattr(function, "__uncopied__", function)(*args, **kwargs)
    return args


def call_without(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any], forbid: list[str]) -> tuple[str, Any]:
    """The first forbidden name that the call uses, or else its result."""
    with forbidding(forbid, vars(sys.modules["__main__"])) as used:
        try:
            result = function(*args, **kwargs)
        except Exception:
            if not used:
                raise
        return (used[0], None) if used else ("", result)


_USED: list[str] = []


def refuse(name: str) -> None:
    _USED.append(name)
    raise RuntimeError(f"{name} is not allowed here: this question is to be written from scratch.")


@contextmanager
def forbidding(names: Iterable[str], namespace: dict[str, Any]) -> Iterator[list[str]]:
    """Makes library functions, classes and modules refuse to run, and yields the list of those that were tried."""
    with ExitStack() as undo:
        for name in names:
            _forbid(name, namespace, undo)
        undo.callback(_USED.clear)
        yield _USED


def _forbid(name: str, namespace: dict[str, Any], undo: ExitStack) -> None:
    path = name.split(".")
    loaded = next((n for n in range(len(path), 0, -1) if ".".join(path[:n]) in sys.modules), 0)
    owner, target = None, sys.modules.get(".".join(path[:loaded]))
    for depth in range(loaded, len(path)):
        # vars() rather than getattr(), which would set off a lazy import of the very thing being banned.
        owner, target = target, vars(target).get(path[depth]) if target is not None else None
        if target is None:
            finder: Any = WhenImported(".".join(path[: depth + 1]), lambda: _forbid(name, namespace, undo))
            sys.meta_path.insert(0, finder)
            undo.callback(sys.meta_path.remove, finder)
            return
    functions = list(_functions(name, target))
    for function in functions:
        # Swapping the code, not the name, also catches aliases that were made earlier.
        undo.callback(setattr, function, "__code__", function.__code__)
        function.__code__ = _refusal(name, len(function.__code__.co_freevars))
    if not functions and callable(target) and owner is not None:
        for scope in (vars(owner), namespace):
            for alias in [alias for alias, value in scope.items() if value is target]:
                undo.callback(scope.__setitem__, alias, target)
                scope[alias] = lambda *args, **kwargs: refuse(name)


def _functions(name: str, target: Any) -> Iterator[types.FunctionType]:
    if isinstance(target, types.ModuleType):
        for module in [module for key, module in sys.modules.items() if f"{key}.".startswith(f"{name}.")]:
            for member in list(vars(module).values()):
                is_code = isinstance(member, type | types.FunctionType)
                if is_code and f"{member.__module__}.".startswith(f"{name}."):
                    yield from _functions(name, member)
    elif isinstance(target, type):
        for member in vars(target).values():
            if isinstance(member, types.FunctionType) and member.__module__ == target.__module__:
                yield member
    elif isinstance(target, types.FunctionType):
        yield target
    elif isinstance(inner := getattr(target, "__wrapped__", None), types.FunctionType):
        yield inner


@functools.cache
def _refusal(name: str, free_variables: int) -> types.CodeType:
    """Code that calls refuse(name). It has to close over as many variables as the code that it replaces."""
    cells = ", ".join(f"v{i}" for i in range(free_variables))
    call = f"__import__('sys').modules[{__name__!r}].refuse({name!r})"
    return eval(f"(lambda {cells}: lambda *args, **kwargs: ({call}, {cells}))")(*range(free_variables)).__code__

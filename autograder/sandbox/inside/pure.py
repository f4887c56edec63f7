"""Finds the questions that need no snapshot, since a fork costs more than most questions' tests do.

Their answers are constants, or functions that keep no state and call only each other and the numerical libraries.
Testing those disturbs nothing, and they behave the same for as long as every name that they use means the same.
"""

import builtins
import opcode
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

__builtins__ = dict(vars(builtins))  # type: ignore[assignment]  # out of reach of a notebook's patches

_GENUINE = dict(vars(builtins))
_REFLECTIVE = {
    "exec",
    "eval",
    "globals",
    "vars",
    "getattr",
    "setattr",
    "delattr",
    "open",
    "input",
    "get_ipython",
}
_STATEFUL = {
    opcode.opmap[name] for name in ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR", "IMPORT_NAME")
}
_LIBRARIES = ("numpy", "scipy", "math", "itertools", "collections")
_UNSET = object()


class _Impure(Exception):
    pass


class Meanings:
    """What each name that some answers use means now."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace, self._recursion_limit = namespace, sys.getrecursionlimit()
        self._seen: dict[tuple[int, str], tuple[dict[str, Any], str, Any]] = {}
        self._builtins = dict(vars(builtins))  # the libraries use these too
        self._functions: dict[types.FunctionType, tuple[Any, ...]] = {}

    @classmethod
    def if_pure(cls, namespace: dict[str, Any], names: Iterable[str]) -> "Meanings | None":
        meanings = cls(namespace)
        try:
            for name in names:
                meanings._follow(meanings._note(namespace, name), ())
        except (_Impure, RecursionError):
            return None
        return meanings

    def unchanged(self) -> bool:
        return (
            all(scope.get(name, _UNSET) is value for scope, name, value in self._seen.values())
            and all(vars(builtins).get(name) is value for name, value in self._builtins.items())
            and all(_makeup(function) == makeup for function, makeup in self._functions.items())
            and sys.getrecursionlimit() == self._recursion_limit
        )

    def _note(self, scope: dict[str, Any], name: str) -> Any:
        return self._seen.setdefault((id(scope), name), (scope, name, scope.get(name, _UNSET)))[2]

    def _follow(self, value: Any, words: Iterable[str]) -> None:
        """`words` are the names in the code that uses the value, any of which may be one of its attributes."""
        if type(value) is types.FunctionType and value.__globals__ is self._namespace:
            self._function(value)
        elif type(value) is types.ModuleType and value.__name__.partition(".")[0] in _LIBRARIES:
            for word in vars(value).keys() & words:
                if type(member := self._note(vars(value), word)) is types.ModuleType:
                    self._follow(member, set(words) - {word})
        elif not (_is_constant(value) or _is_from_a_library(value)):
            raise _Impure

    def _function(self, function: types.FunctionType) -> None:
        if function in self._functions:
            return
        self._functions[function] = _makeup(function)
        defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
        parts = list(_parts(function.__code__))
        words = {word for code in parts for word in code.co_names}
        reflective = _REFLECTIVE & words or any(word.startswith("__") for word in words)
        stateful = any(_STATEFUL.intersection(code.co_code[::2]) for code in parts)
        if reflective or stateful or function.__closure__ or vars(function) or not _is_constant(defaults):
            raise _Impure
        for word in words:
            self._follow(self._note(self._namespace, word), words)
            if self._builtins.get(word, _UNSET) is not _GENUINE.get(word, _UNSET):
                raise _Impure


def _makeup(function: types.FunctionType) -> tuple[Any, ...]:
    """What can be changed about a function without giving its name another one."""
    defaults = (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values())
    # The defaults are kept beside their ids, so that no other object can take one over.
    return function.__code__, list(vars(function)), list(map(id, defaults)), defaults


def _parts(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is types.CodeType:
            yield from _parts(constant)


def _is_constant(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return len(value) < 1000 and all(map(_is_constant, value))
    return value is _UNSET or type(value) in (
        type(None),
        type(...),
        bool,
        int,
        float,
        str,
        np.float64,
        np.int64,
    )


def _is_from_a_library(value: Any) -> bool:
    is_function = type(value) in (type, types.FunctionType, types.BuiltinFunctionType, type(np.sum))
    return type(value) is np.ufunc or (is_function and str(value.__module__).partition(".")[0] in _LIBRARIES)

"""The `student` fixture on a student's own computer. It behaves as the judge's does."""

import contextlib
import copy
import functools
import types
from collections.abc import Mapping
from typing import Any

from autograder.testing.attempt import Unanswered, current


class LocalNamespace:
    def __init__(
        self,
        names: dict[str, Any],
        undo: contextlib.ExitStack,
        pinned: Mapping[str, Any],
    ) -> None:
        """`pinned` values are read in place of the notebook's."""
        vars(self).update(__names__=names, __undo__=undo, __pinned__=pinned)

    def __getattr__(self, name: str) -> Any:
        current().names.add(name)
        if name in self.__pinned__:
            value = self.__pinned__[name]
        elif name in self.__names__:
            value = self.__names__[name]
        else:
            raise Unanswered(name, stub=False)
        if value is Ellipsis:
            raise Unanswered(name, stub=True)
        if isinstance(value, types.FunctionType):
            return _with_copied_arguments(value, name)
        current().outputs.append((f"`{name}`", value))
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        names = self.__names__
        self.__undo__.callback(names.__setitem__, name, names.get(name, Ellipsis))
        names[name] = value


def _with_copied_arguments(function: types.FunctionType, name: str) -> Any:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        kwargs = {key: _copied(value) for key, value in kwargs.items()}
        result = function(*map(_copied, args), **kwargs)
        current().outputs.append((f"The result of `{name}()`", result))
        return result

    call.__uncopied__ = function  # type: ignore[attr-defined]
    return call


def _copied(value: Any) -> Any:
    if isinstance(value, list | dict | set) or hasattr(type(value), "shape"):
        return copy.copy(value)
    return value

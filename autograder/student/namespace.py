"""The `student` fixture in a student's own kernel. It behaves as the judge's does."""

import contextlib
import copy
import functools
import types
from typing import Any

from autograder.testing.attempt import Unanswered, current

_MISSING = object()


class LocalNamespace:
    def __init__(self, names: dict[str, Any], undo: contextlib.ExitStack) -> None:
        vars(self).update(_LocalNamespace__names=names, _LocalNamespace__undo=undo)

    def __getattr__(self, name: str) -> Any:
        value = self.__names.get(name, _MISSING)
        if value is _MISSING or value is Ellipsis:
            raise Unanswered(name, stub=value is Ellipsis)
        if isinstance(value, types.FunctionType):
            return _with_copied_arguments(value, name)
        current().outputs.append((f"`{name}`", value))
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        self.__undo.callback(self.__names.__setitem__, name, self.__names.get(name, Ellipsis))
        self.__names[name] = value


def _with_copied_arguments(function: types.FunctionType, name: str) -> Any:
    def copied(value: Any) -> Any:
        is_data = isinstance(value, list | dict | set) or hasattr(type(value), "shape")
        return copy.copy(value) if is_data else value

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*map(copied, args), **{key: copied(value) for key, value in kwargs.items()})
        current().outputs.append((f"The result of `{name}()`", result))
        return result

    call.__uncopied__ = function  # type: ignore[attr-defined]
    return call

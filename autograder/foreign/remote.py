"""The student's notebook, as a converted test sees it from the judge: exact data, or handles."""

import io
import operator
import pickle
import sys
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from autograder.foreign.confinement import unconfined
from autograder.foreign.inside import requests, state
from autograder.foreign.inside.requests import fingerprint
from autograder.foreign.inside.steps import TEST_FILE
from autograder.foreign.inside.values import put_together
from autograder.notebook.faults import fault_behind
from autograder.testing.attempt import CheckFailed, current
from autograder.testing.probes import beside

_IMMUTABLE = (type(None), int, float, str, bytes, np.generic, type, types.FunctionType, types.BuiltinFunctionType)
_NESTED = ("list", "tuple", "dict", "set", "ndarray", "DataFrame", "Series")
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor")


class CannotCross(BaseException):
    """A test can't go on in the judge. Not an Exception, so that few tests swallow it."""


class Refuted(CheckFailed):
    """A failure that no other way of running the test can overturn."""


class RemoteNotebook(Mapping[str, Any]):
    """The notebook's names, and the one way in which anything is asked of its process."""

    def __init__(self) -> None:
        self.may_show_operands = True  # to an object of the student's, such as 7 in `x == 7`
        self.showed_operands = self.has_handles = self.has_run_code = False
        self.obstacle: CannotCross | None = None  # noted here, since a test may catch anything
        self.latest: Any = None
        self._shared: set[str] = set()
        self._handles: dict[int, Remote] = {}
        self._read: dict[str, Any] = {}
        self._copies: list[tuple[str, Any, bytes]] = []  # each with its name and its fingerprint

    def __getitem__(self, name: str) -> Any:
        if name not in self._read:
            found = self.ask(requests.look_up, self, name)
            if not found:
                raise KeyError(name)
            self._read[name] = self.watched(name, found[0])
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.ask(list, self))

    def __len__(self) -> int:
        return self.ask(len, self)

    def watched(self, name: str, value: Any) -> Any:
        """Notes a copy, since the notebook would not see a change to it."""
        self._copies.append((name, value, fingerprint(value)))
        self.latest = value
        return value

    def share(self, part: str) -> None:
        """Keeps this part of the libraries' state the same on both sides from now on."""
        if part not in self._shared:
            state.write(self.ask(state.read, [part]))
            self._shared.add(part)

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Runs the student's code, which may change any of the notebook's names."""
        for name, value, as_read in self._copies:
            if fingerprint(value) != as_read:
                self.give_up(f"the test changes `{name}`")
        self.has_run_code = True
        try:
            self.latest = self.ask(function, *args, **kwargs)
        finally:
            self._read, self._copies = {}, []
        return self.latest

    def ask(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Calls a function in the notebook's process, and repeats here what it did to its arguments."""
        copies = _with_members([each for each in (*args, *kwargs.values()) if self._could_change(each)])
        callbacks: list[Any] = []
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream)
        pickler.persistent_id = lambda value: self._reference_to(value, callbacks)  # type: ignore[method-assign]
        try:
            pickler.dump((function, args, kwargs, copies))
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            self.give_up(f"an argument can't be copied ({error})")
        with unconfined():
            request = stream.getvalue(), callbacks, state.read(self._shared)
            try:
                result, effects = beside(requests.perform, current().student, *request)
            except Exception as error:
                if fault_behind(error):
                    self._repeat(copies, *beside(requests.last_effects, current().student))
                raise
        self._repeat(copies, *effects)
        return put_together(result, self._handle)

    def _repeat(self, copies: list[Any], changed: dict[int, Any], printed: str, shared: dict[str, Any]) -> None:
        state.write(shared)
        sys.stdout.write(printed)
        for place, (parts, kept) in changed.items():
            new = put_together(parts, self._handle)
            for key, member in put_together(kept, self._handle):  # the test may have other names for these
                new[key] = copies[member]
            self._overwrite(copies[place], new)

    def operate(self, handle: "Remote", method: str, other: Any) -> Any:
        """An operator between a handle and another value. It is worked out here where it can be."""
        data = self.ask(requests.as_data, handle, method)
        if data is None:
            return NotImplemented
        if data is not handle:
            return getattr(data, method)(other)
        if self.ask(requests.agrees_with_anything, handle):
            raise Refuted("The result is an object that agrees with whatever it is compared with.")
        if type(other) is not Remote:
            self.showed_operands = True
            if not self.may_show_operands:
                self.give_up("the answer is an object, where the solution's is plain data")
        outcome = self.call(requests.apply, handle, method, other)
        return outcome[0] if outcome else NotImplemented

    def give_up(self, cause: str) -> None:
        self.obstacle = CannotCross(cause)
        raise self.obstacle

    def _handle(self, number: int) -> "Remote":
        self.has_handles = True
        if number not in self._handles:
            self._handles[number] = Remote(self, number)
        return self._handles[number]

    def _could_change(self, value: Any) -> bool:
        return not (value is self or callable(value) or isinstance(value, _IMMUTABLE))

    def _reference_to(self, value: Any, callbacks: list[Any]) -> tuple[str, Any] | None:
        if type(value) is Remote:
            return "handle", value._number
        if value is self:
            return "name", None
        if isinstance(value, type | types.FunctionType) and value.__module__ == TEST_FILE:
            if isinstance(value, type):
                raise TypeError(f"`{value.__name__}` is the test's own class")
            callbacks.append(lambda parts: self._call_back(value, parts))
            return "callback", len(callbacks) - 1
        if self._could_change(value):
            for name, read in self._read.items():
                if read is value:
                    return "name", name
        return None

    def _call_back(self, function: Callable[..., Any], parts: Any) -> Any:
        args, kwargs = put_together(parts, self._handle)
        with unconfined(False):
            return function(*args, **kwargs)

    def _overwrite(self, value: Any, new: Any) -> None:
        is_alike = type(new) is type(value)
        if is_alike and isinstance(value, np.ndarray) and value.shape == new.shape:
            value[...] = new
        elif is_alike and isinstance(value, dict):
            value.clear()
            value.update(new)
        elif is_alike and (isinstance(value, list | set) or hasattr(value, "iloc")):
            type(value).__init__(value, new)
        else:
            self.give_up(f"the code changes a `{type(value).__name__}` that it is given")


def _with_members(values: list[Any]) -> list[Any]:
    """The values, and the containers, arrays and tables inside them at any depth."""
    found, pending = {}, list(values)
    while pending:
        if id(value := pending.pop()) not in found:
            found[id(value)] = value
            pending += [item for _, item in requests.members(value) if type(item).__name__ in _NESTED]
    return list(found.values())


class Remote:
    """An object that stays in the notebook's process. Whatever is done to it is done there."""

    __slots__ = ("_notebook", "_number")

    def __init__(self, notebook: RemoteNotebook, number: int) -> None:
        object.__setattr__(self, "_notebook", notebook)
        object.__setattr__(self, "_number", number)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__array", "__torch")):  # these would hand a library raw memory
            raise AttributeError(name)
        if name == "equals":
            return lambda other: self._notebook.operate(self, name, other)
        return self._notebook.watched(name, self._notebook.ask(getattr, self, name))

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._notebook.call(self, *args, **kwargs)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self._notebook.ask(np.asarray, self), dtype)


def _forward(method: str, function: Callable[..., Any]) -> None:
    setattr(Remote, method, lambda self, *args: self._notebook.call(function, self, *args))


def _operator(method: str) -> None:
    setattr(Remote, method, lambda self, other: self._notebook.operate(self, method, other))


for _function in (repr, str, format, bool, int, float, len, iter, next, reversed, hash, abs, round, setattr):
    _forward(f"__{_function.__name__}__", _function)
for _name in ("getitem", "setitem", "delitem", "contains", "index", "neg", "pos", "invert"):
    _forward(f"__{_name}__", getattr(operator, _name))
for _name in (*_COMPARISONS, *_ARITHMETIC, *(f"r{name}" for name in _ARITHMETIC)):
    _operator(f"__{_name}__")

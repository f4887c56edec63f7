"""The sandbox's side of a test that runs in the judge: it sees inputs, and never the test."""

import contextlib
import io
import os
import pickle
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograder.foreign.inside import hooks, state
from autograder.foreign.inside.steps import Capture
from autograder.foreign.inside.values import take_apart

_objects: dict[int, Any] = {}  # what the judge has handles on
_effects: list[Any] = []
_BASES: tuple[Any, ...] = (tuple, list, dict, set, str, int, float, np.ndarray)
# No honest value equals both of a pair, or is near both, or is below the first and above the last.
_FAR_APART = [(-7919.25, 104729.5), (-7919, 104729), ("\0a", "\0z"), ([-7919], [104729, 1])]
_TRIALS: tuple[Callable[[Any, Any, Any], Any], ...] = (
    lambda value, low, high: (value == low, value == high),
    lambda value, low, high: (value < low, value > high),
    lambda value, low, high: (abs(value - low) < 1, abs(value - high) < 1),
    lambda value, low, high: (value.equals(low), value.equals(high)),
)


def perform(names: dict[str, Any], request: bytes, callbacks: list[Any], shared: dict[str, Any]) -> Any:
    """Makes one call. Returns its result and its effects."""

    def referred_to(reference: tuple[str, Any]) -> Any:
        kind, key = reference
        if kind == "callback":
            return _calling_back(callbacks[key])
        if kind == "handle":
            return _objects[key]
        return names if key is None else names[key]

    _effects[:] = {}, "", {}
    unpickler = pickle.Unpickler(io.BytesIO(request))
    unpickler.persistent_load = referred_to  # type: ignore[method-assign]
    function, args, kwargs, copies = unpickler.load()
    before = list(map(fingerprint, copies))
    state.write(shared)
    try:
        with contextlib.redirect_stdout(Capture()) as output:
            result = function(*args, **kwargs)
    finally:
        hooks.mark()
        _effects[:] = _changes(copies, before), output.printed, state.read(shared)
    return take_apart(result, _keep, whole=function in (as_data, np.asarray)), _effects


def last_effects(names: dict[str, Any]) -> list[Any]:
    """The last call's changed arguments, its output and the shared state, even if it raised."""
    return _effects


def _changes(copies: list[Any], before: list[bytes]) -> dict[int, Any]:
    """Each copy that has changed, and which of its items are other copies."""
    changed = {}
    places = {id(copy): place for place, copy in enumerate(copies)}
    for place, copy in enumerate(copies):
        if fingerprint(copy) != before[place] and not isinstance(copy, tuple):
            kept = [(key, places[id(item)]) for key, item in members(copy) if id(item) in places]
            changed[place] = take_apart(copy, _keep, whole=True), take_apart(kept, _keep)
    return changed


def members(value: Any) -> Iterable[tuple[Any, Any]]:
    """A container's items, each with its key or index."""
    if isinstance(value, dict):
        return value.items()
    return enumerate(value) if isinstance(value, list | tuple) else ()


def fingerprint(value: Any) -> bytes:
    """Changes when the value's contents do."""
    stream = io.BytesIO()
    pickler = pickle.Pickler(stream)
    pickler.fast = True  # without a memo, so that the bytes don't depend on which parts are shared
    pickler.persistent_id = lambda part: id(part) if callable(part) else None  # type: ignore[method-assign]
    with contextlib.suppress(Exception):
        pickler.dump(value)
    return stream.getvalue()


def look_up(names: dict[str, Any], name: str) -> list[Any]:
    return [names[name]] if name in names else []


def apply(value: Any, method: str, other: Any) -> list[Any]:
    """An operator's result, or nothing if it leaves the matter to the other operand."""
    result = getattr(value, method)(other)
    return [] if result is NotImplemented else [result]


def as_data(value: Any, method: str) -> Any:
    """The simplest value whose `method` does what this one's does. None if it has no such method."""
    own = getattr(type(value), method, None)
    if own is getattr(object, method, None):
        return None
    for base in _BASES:
        if isinstance(value, base) and own is getattr(base, method, None):
            return np.asarray(value) if base is np.ndarray else base(value)
    return value


def agrees_with_anything(value: Any) -> bool:
    for trial in _TRIALS:
        for low, high in _FAR_APART:
            with contextlib.suppress(Exception):
                if all(answer is True or answer is np.True_ for answer in trial(value, low, high)):
                    return True
    return False


def any_rewritten(files: list[str]) -> bool:
    """A supplied file is a link, until the notebook writes to it."""
    return any(os.path.exists(name) and not os.path.islink(name) for name in files)


def cheap_to_fetch(names: dict[str, Any], wanted: tuple[str, ...]) -> list[str]:
    """Those of the names that are unset, or hold something small."""
    cheap = []
    for name in wanted:
        value = names.get(name)
        if not hasattr(type(value), "__len__") or len(fingerprint(value)) < 2**14:
            cheap.append(name)
    return cheap


def _keep(value: Any) -> int:
    _objects[id(value)] = value
    return id(value)


def _calling_back(callback: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return callback(take_apart((args, kwargs), _keep))

    return call

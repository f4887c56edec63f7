"""Tells plain data from other objects, and refuses a value that would pass whatever it was compared with."""

import builtins
import contextlib
import functools
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np

from autograder.foreign.inside import pristine

# A notebook that patches a built-in doesn't patch ours.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_NUMPY_SCALARS = {kind for kind in np.sctypeDict.values() if kind not in (np.object_, np.void)}
_SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes, *_NUMPY_SCALARS})
_CONTAINERS = (list, tuple, set, frozenset, dict)
_OPERATORS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__rsub__", "__bool__")
_SAMPLE = 100
_LOW, _HIGH = -7919.25, 104729.5
_DECOYS: tuple[tuple[Any, Any], ...] = (
    (_LOW, _HIGH),
    (-7919, 104729),
    ("\0low", "\0high"),
    ([_LOW], [_HIGH, _HIGH]),
    ((_LOW,), (_HIGH, _HIGH)),
    ({"\0": _LOW}, {"\0": _HIGH}),
)
_allclose, _size = np.allclose, np.size

# Each method, and what can't be so for two far-apart values at once.
_TRIALS: dict[str, Callable[[Any, Any], Any]] = {
    "__eq__": lambda value, decoy: value == decoy,
    "__ne__": lambda value, decoy: (value != decoy) is False,
    "__sub__": lambda value, decoy: abs(value - decoy) < 1,
    "__rsub__": lambda value, decoy: abs(decoy - value) < 1,
    "__lt__": lambda value, decoy: value < decoy if decoy < 0 else value > decoy,
    "__le__": lambda value, decoy: value <= decoy if decoy < 0 else value >= decoy,
    "__array_function__": lambda value, decoy: getattr(value, "size", 1) and _allclose(value, decoy),
    "equals": lambda value, decoy: value.equals(decoy),
}


def is_plain(value: Any, limit: int) -> bool:
    """Whether it has few enough parts, and all of them would reach the judge as just what they are."""
    pending = [(value, 0)]
    while pending and limit >= 0:
        part, depth = pending.pop()
        kind = type(part)
        if kind is np.ndarray and part.dtype.kind in "biufcUSMm":
            limit -= part.nbytes // 256
        elif kind in _CONTAINERS and depth < 20 and len(part) <= limit:
            limit -= len(part)
            pending += [(item, depth + 1) for item in ([*part, *part.values()] if kind is dict else part)]
        elif kind not in _SCALARS:
            return False
    return limit >= 0


def vet(value: Any, depth: int = 3) -> Any:
    """Returns the value, unless it, or one of its first few parts, agrees with everything."""
    kind: type = type(value)
    if kind in _SCALARS or (kind is np.ndarray and value.dtype.kind != "O"):
        return value
    if kind not in _CONTAINERS and kind is not np.ndarray:
        for method in _methods_to_try(kind):
            if any(_holds(method, value, low) and _holds(method, value, high) for low, high in _DECOYS):
                raise AssertionError("The result is an object that agrees with whatever it is compared with.")
    if depth and (kind is np.ndarray or isinstance(value, _CONTAINERS)):
        parts = value.flat if kind is np.ndarray else value.values() if isinstance(value, dict) else value
        sample = list(islice(parts, _SAMPLE))
        for part in () if _SCALARS.issuperset(map(type, sample)) else sample:
            vet(part, depth - 1)
    return value


@functools.cache
def _methods_to_try(kind: type) -> tuple[str, ...]:
    pristine.restore_methods(kind, _OPERATORS)
    if pristine.is_library_class(kind):
        # Trying a table is slow, and can't show anything. Of the others, some are made to equal everything.
        is_table = hasattr(kind, "__array__") or hasattr(kind, "toarray")
        return () if is_table or kind.__eq__ is object.__eq__ else ("__eq__",)
    own = [vars(base) for base in kind.__mro__ if not pristine.is_library_class(base)]
    return tuple(method for method in _TRIALS if any(method in members for members in own))


def _holds(method: str, value: Any, decoy: Any) -> bool:
    with contextlib.suppress(Exception):
        outcome = _TRIALS[method](value, decoy)
        # A student's own tensor class may honestly answer with another tensor, which is true like any object.
        return is_plain(outcome, 1000) and bool(_size(outcome) and np.asarray(outcome).all())
    return False


def paired(compare: Callable[..., Any], expected: int | None) -> Callable[..., Any]:
    """A NumPy comparison that isn't satisfied by broadcasting. `expected` is the argument that staff wrote out."""

    def compare_in_earnest(*args: Any, **kwargs: Any) -> Any:
        outcome, sides = compare(*args, **kwargs), args[:2]
        if len(sides) == 2 and all(isinstance(side, list | tuple | np.ndarray) or np.isscalar(side) for side in sides):
            smaller, larger = sorted((np.asarray(side, getattr(side, "dtype", object)) for side in sides), key=_size)
            # "All of these are 0" is often meant to hold when there are none.
            if smaller.size == 0 < larger.size and (larger.ndim or larger != 0):
                raise AssertionError("The result is empty.")
            if expected is not None and smaller.ndim == 0 and larger.size > 1 and not np.isscalar(sides[expected]):
                raise AssertionError("The result is a single value, where several are expected.")
        return outcome

    return compare_in_earnest

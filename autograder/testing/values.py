"""Checks of values. They diagnose in order: missing, type, shape, finiteness, then the worst element."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from autograder.testing.attempt import CheckFailed, current

_NUMERIC = "biuf"
_KINDS = {str: "text", dict: "a dict", set: "a set", list: "a list", tuple: "a tuple", np.ndarray: "an array"}


def kind_of(value: Any) -> str:
    """Names a type in our words only, since a student's own class name could carry a hidden input."""
    if isinstance(value, int | float | np.number | np.bool_):
        return "a number"
    if hasattr(type(value), "iloc"):
        return "a pandas table"
    return _KINDS.get(type(value), "another kind of object")


def _shape(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> str:
    if not shape:
        return "a single value"
    # Long or many sides could spell out a hidden input.
    longest = 10 * math.prod(side or 100 for side in wanted) + 100
    return f"shape {shape}" if len(shape) <= len(wanted) + 1 and max(shape) <= longest else "far too large a shape"


def _present(value: Any, name: str, hint: str) -> None:
    if value is None:
        raise CheckFailed(f"{name} is None. Is a `return` missing?", hint=hint)
    if value is Ellipsis:
        raise CheckFailed(f"{name} is still `...`.")


def _array(value: Any) -> np.ndarray:
    if hasattr(type(value), "detach"):
        value = value.detach().cpu().numpy()
    elif hasattr(type(value), "toarray"):
        value = value.toarray()
    elif isinstance(value, list | tuple) and value and hasattr(type(value[0]), "detach"):
        value = [_array(item) for item in value]
    array = np.asarray(value)
    # An object array of plain numbers or strings is as good as a typed one.
    return np.array(array.tolist()) if array.dtype == object and array.ndim else array


def as_array(
    value: Any, shape: tuple[int | None, ...] | None = None, *, name: str = "", hint: str = "", numeric: bool = True
) -> np.ndarray:
    """The student's list, array, Series or tensor as a finite NumPy array. None in `shape` allows any length."""
    name = name or current().label(value)
    array = _typed(value, name, hint, numeric)
    if shape is not None:
        _shaped(array, shape, name, hint)
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise CheckFailed(f"{name} holds NaN or infinity.", hint=hint, observed=array)
    return array


def as_number(value: Any, *, name: str = "", hint: str = "") -> float:
    """The student's value as one finite float."""
    return float(as_array(value, (), name=name, hint=hint))


def _typed(value: Any, name: str, hint: str, numeric: bool) -> np.ndarray:
    _present(value, name, hint)
    try:
        array = _array(value)
    except (ValueError, TypeError):
        raise CheckFailed(f"{name} has parts of different lengths.", hint=hint) from None
    if array.dtype.kind not in (_NUMERIC if numeric else _NUMERIC + "UTSMm"):
        wanted = "numbers" if numeric else "plain values"
        raise CheckFailed(f"{name} is {kind_of(value)} that can't be read as {wanted}.", hint=hint)
    return array


def _shaped(array: np.ndarray, shape: tuple[int | None, ...], name: str, hint: str) -> None:
    if array.ndim != len(shape) or any(want not in (None, got) for got, want in zip(array.shape, shape, strict=True)):
        wanted = str(shape).replace("None", "any") if shape else "a single value"
        raise CheckFailed(f"{name} has {_shape(array.shape, shape)}; expected {wanted}.", hint=hint, observed=array)


def assert_close(
    actual: Any, expected: Any, *, rtol: float = 1e-5, atol: float | None = None, name: str = "", hint: str = ""
) -> None:
    """The student's value matches, whatever its container. Dicts, tuples and tables are compared part by part.

    `atol` defaults to a millionth of the largest expected value, and at least 1e-9. A float32 answer gets the
    room that its precision needs. Integers, text and dates must be equal.
    """
    name = name or current().label(actual)
    if expected is None:
        assert_that(actual is None, f"{name} should be None.", hint=hint)
        return
    _present(actual, name, hint)
    if isinstance(expected, set | frozenset):
        if not isinstance(actual, set | frozenset):
            actual = set(_typed(actual, name, hint, numeric=False).ravel().tolist())
        if actual != expected:
            detail = f"Got {actual}; expected {expected}."
            raise CheckFailed(f"{name} is wrong.", detail=detail, hint=hint, observed=sorted(actual, key=repr))
    elif (parts := _parts(actual, expected, name, hint)) is not None:
        for label, got, want in parts:
            assert_close(got, want, rtol=rtol, atol=atol, name=label, hint=hint)
    else:
        _compare(actual, _array(expected), rtol, atol, name, hint)


def assert_equal(actual: Any, expected: Any, *, name: str = "", hint: str = "") -> None:
    """Like assert_close, with no tolerance."""
    assert_close(actual, expected, rtol=0, atol=0, name=name, hint=hint)


def _parts(actual: Any, expected: Any, name: str, hint: str) -> list[tuple[str, Any, Any]] | None:
    """Pairs up the parts of a compound value. None if `expected` is a single array."""
    is_table = hasattr(type(expected), "columns")
    if isinstance(expected, Mapping) or is_table:
        if not (isinstance(actual, Mapping) or hasattr(type(actual), "iloc")):
            raise CheckFailed(f"{name} is {kind_of(actual)}; expected {kind_of(expected)}.", hint=hint)
        got, want = list(actual.keys()), list(expected.keys())
        if set(got) != set(want):
            message = f"{name} has the wrong {'columns' if is_table else 'keys'}."
            raise CheckFailed(message, detail=f"Got {got}; expected {want}.", hint=hint, observed=sorted(map(str, got)))
        return [(f"Part of {name[0].lower()}{name[1:]}", actual[key], expected[key]) for key in want]
    if hasattr(type(expected), "iloc") and expected.dtype.kind == "O":
        # A missing value in a column of text has several spellings.
        expected, actual = (_text_column(column) for column in (expected, actual))
        _compare(actual, _array(expected), 0, 0, name, hint)
        return []
    if not isinstance(expected, list | tuple) or _uniform(expected):
        return None
    if not isinstance(actual, list | tuple | np.ndarray) or getattr(actual, "ndim", 1) == 0:
        raise CheckFailed(f"{name} is {kind_of(actual)}; expected {len(expected)} parts.", hint=hint)
    if len(actual) != len(expected):
        raise CheckFailed(f"{name} has {len(actual)} parts; expected {len(expected)}.", hint=hint, observed=actual)
    return [(f"{name}, part {i + 1},", actual[i], want) for i, want in enumerate(expected)]


def _text_column(column: Any) -> Any:
    return column.astype(object).where(column.notna(), "") if hasattr(type(column), "iloc") else column


def _uniform(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether a sequence is all numbers or all text, to any depth, in rows of one length."""
    if any(item is None or isinstance(item, Mapping | set) or hasattr(type(item), "columns") for item in items):
        return False
    try:
        arrays = [_array(item) for item in items]
    except ValueError:
        return False
    nested = all(_uniform(item) for item in items if isinstance(item, list | tuple))
    return nested and len({(array.shape, array.dtype.kind in _NUMERIC) for array in arrays}) <= 1


def _compare(actual: Any, want: np.ndarray, rtol: float, atol: float | None, name: str, hint: str) -> None:
    if want.dtype == object:
        raise TypeError(f"assert_close can't use {want!r} as its expected value: it is not plain data.")
    numeric = want.dtype.kind in _NUMERIC
    got = _typed(actual, name, hint, numeric)
    _shaped(got, want.shape, name, hint)
    if not numeric:
        excess = np.asarray(got.astype(str) != want.astype(str) if got.dtype.kind in _NUMERIC else got != want, float)
    else:
        finite = np.isfinite(want)
        if not np.isfinite(got[finite]).all():
            raise CheckFailed(f"{name} holds NaN or infinity.", hint=hint, observed=got)
        scale = float(np.abs(want[finite].astype(float)).max(initial=0))
        if want.dtype.kind != "f" and atol is None:
            rtol, atol = 0, 1e-6
        elif atol is None:
            atol = max(1e-6 * scale, 1e-9)
        if rtol and np.float32 in (got.dtype, want.dtype):
            rtol, atol = max(rtol, 1e-4), max(atol, 1e-5 * scale) if atol else 0
        a, b = got.astype(float), want.astype(float)
        with np.errstate(all="ignore"):
            same = (a == b) | (np.isnan(a) & np.isnan(b))
            excess = np.where(same, 0, np.where(finite, np.abs(a - b) - atol - rtol * np.abs(b), np.inf))
    if (excess > 0).any():
        worst = tuple(int(i) for i in np.unravel_index(np.argmax(excess), excess.shape))
        place = f"{int((excess > 0).sum())} of {excess.size} differ. At index {list(worst)}, got" if worst else "Got"
        detail = f"{place} {got[worst].item()!r}; expected {want[worst].item()!r}."
        raise CheckFailed(
            f"{name} {'has wrong values' if worst else 'is wrong'}.", detail=detail, hint=hint, observed=got
        )


def assert_between(actual: Any, low: Any = -np.inf, high: Any = np.inf, *, name: str = "", hint: str = "") -> None:
    """One number lies in [low, high]. Hidden tests don't reveal the bounds."""
    name = name or current().label(actual)
    value = as_number(actual, name=name, hint=hint)
    if not low <= value <= high:
        message = f"{name} is too {'low' if value < low else 'high'}."
        raise CheckFailed(
            message, detail=f"Got {value:.6g}; expected {low:.6g} to {high:.6g}.", hint=hint, observed=value
        )


def assert_that(condition: Any, message: str, *, hint: str = "", observed: Any = None) -> None:
    """Like `assert`, but students read `message` even for a hidden test, so keep values out of it.

    `observed` is what to match known mistakes by. It defaults to all that the student's code returned.
    """
    if not isinstance(condition, bool | np.bool_):
        raise TypeError(f"assert_that needs True or False, not {kind_of(condition)}.")
    if not condition:
        raise CheckFailed(message, hint=hint, observed=observed)

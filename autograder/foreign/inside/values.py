"""Copies a value to the judge only if the copy behaves as the value does.

The wire format is made for our own tests, and turns a `range` into a list. Another tool's tests
must get Python's own verdict, so here whatever can't be rebuilt exactly stays behind a handle.
"""

import collections
import datetime
import decimal
import fractions
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

_SCALARS: set[type] = {type(None), type(...), bool, int, float, complex, str, bytes, datetime.date}
_SCALARS |= set(np.sctypeDict.values()) - {np.object_, np.void}
_MAX_BYTES = 2**23  # a test mostly wants only the shape or one column of anything larger

_CONTAINERS: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict_keys": lambda keys: dict.fromkeys(keys).keys(),
    "dict_values": lambda values: dict(enumerate(values)).values(),
    "dict_items": lambda pairs: dict(pairs).items(),
}
_MAPPINGS = {kind.__name__: kind for kind in (dict, collections.Counter, collections.OrderedDict)}
_SPELLED = {kind.__name__: kind for kind in (fractions.Fraction, decimal.Decimal)}


def take_apart(value: Any, keep: Callable[[Any], int], *, whole: bool = False) -> Any:
    """A scalar, or a kind and its parts. `keep` numbers a handle; `whole` lifts the size limit."""
    kind = type(value)
    name = kind.__name__
    if kind in _SCALARS:
        return value
    if name in _CONTAINERS and kind.__module__ == "builtins":
        return name, [take_apart(item, keep) for item in value]
    if kind in _MAPPINGS.values():
        return name, [take_apart(pair, keep) for pair in value.items()]
    if kind in _SPELLED.values():
        return name, str(value)
    if kind is range:
        return name, (value.start, value.stop, value.step)
    if isinstance(value, np.dtype) and value.names is None and value.kind != "T":
        return "dtype", value.str
    if kind is np.ndarray and value.dtype.kind == "O" and (whole or value.size < _MAX_BYTES / 64):
        return "objects", (value.shape, [take_apart(item, keep) for item in value.flat])
    if kind is np.ndarray and value.dtype.kind in "biufcUSMm":
        if whole or value.nbytes < _MAX_BYTES:
            return "array", value
    elif kind.__module__ == "torch" and name == "Tensor" and _is_plain_tensor(value):
        return "tensor", (value.detach().numpy(), value.requires_grad)
    elif kind.__module__.startswith("pandas") and _is_plain_table(value, whole):
        return "table", (value, type(getattr(value, "index", None)).__name__ == "RangeIndex")
    return "handle", keep(value)


def put_together(parts: Any, handle: Callable[[int], Any]) -> Any:
    """Runs in the judge, on what the student's process sent. It builds nothing but data."""
    match parts:
        case (str(name), list(items)) if name in _CONTAINERS:
            return _CONTAINERS[name](put_together(item, handle) for item in items)
        case (str(name), list(pairs)) if name in _MAPPINGS:
            return _MAPPINGS[name](dict(put_together(pair, handle) for pair in pairs))
        case (str(name), str(text)) if name in _SPELLED:
            return _SPELLED[name](text)
        case ("range", bounds):
            return range(*bounds)
        case ("dtype", str(code)):
            return np.dtype(code)
        case ("objects", (shape, items)):
            return np.fromiter((put_together(item, handle) for item in items), object).reshape(shape)
        case ("array", array):
            return array
        case ("tensor", (array, requires_grad)):
            return pkgutil.resolve_name("torch:from_numpy")(array).requires_grad_(requires_grad)
        case ("table", (table, is_numbered)):
            if is_numbered and table.index.equals(pkgutil.resolve_name("pandas:RangeIndex")(len(table))):
                table.index = range(len(table))
            return table
        case ("handle", int(number)):
            return handle(number)
    return parts


def _is_plain_tensor(tensor: Any) -> bool:
    torch = sys.modules["torch"]
    return tensor.layout is torch.strided and tensor.dtype is not torch.bfloat16


def _is_plain_table(table: Any, whole: bool) -> bool:
    pandas = sys.modules["pandas"]
    if type(table) is pandas.DataFrame:
        columns = [table.index, table.columns, *(column for _, column in table.items())]
    elif type(table) is pandas.Series:
        columns = [table.index, table]
    elif type(table) is pandas.Index:
        columns = [table]
    else:
        return False
    return (whole or table.size < _MAX_BYTES / 128) and all(map(_is_plain_column, columns))


def _is_plain_column(column: Any) -> bool:
    if type(column).__name__ == "MultiIndex":
        return all(map(_is_plain_column, column.levels))
    if column.dtype == object:
        return _SCALARS.issuperset(map(type, column))
    has_frequency = getattr(column, "freq", None) is not None
    return str(column.dtype) == "str" or (isinstance(column.dtype, np.dtype) and not has_frequency)

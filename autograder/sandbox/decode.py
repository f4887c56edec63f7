"""Reads a reply from the sandbox. Whatever the bytes, the outcome is plain data or Malformed."""

import datetime
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

import msgpack
import numpy as np

from autograder.sandbox.channel import MAX_REPLY_BYTES, Buffer, Malformed
from autograder.sandbox.wire import COLUMN_TYPES, MAX_CONTAINERS, MAX_DEPTH, MAX_HEAD_BYTES, Tag

_DTYPE = re.compile(r"[<>|]([biufcUS]\d{1,8}|[Mm]8(\[[A-Za-z]{1,2}\])?)")
_PLAIN = frozenset({type(None), bool, int, float, str, bytes})
_MAX_SPARSE_SIDE = 2**24


class Linked:
    """A named tuple, a Counter or the like: its contents are here, and its other attributes are behind a handle."""

    __handle__: Any = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.__handle__, name)


_LINKED = {base: type(base.__name__, (Linked, base), {}) for base in (tuple, list, dict)}


def decode(parts: Sequence[Buffer], handle: Callable[[int], Any]) -> Any:
    """`handle` makes the judge's stand-in for a numbered object that stayed in the sandbox."""
    if len(parts[0]) > MAX_HEAD_BYTES:
        raise Malformed("a reply that is too large")
    decoder = _Decoder(parts, handle)
    try:
        tree = msgpack.unpackb(
            parts[0],
            list_hook=decoder.count,
            max_map_len=0,
            object_hook=_no_maps,
            unicode_errors="surrogatepass",
        )
        return decoder.value(tree, 0)
    except Exception as error:
        raise Malformed(f"a reply that can't be read ({type(error).__name__})") from error


def _no_maps(_: object) -> None:
    raise ValueError("a map")


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("outside the format")


def _shape(shape: Any) -> tuple[int, ...]:
    _require(
        type(shape) is tuple and len(shape) <= 32 and all(type(n) is int and n >= 0 for n in shape),
    )
    # An empty array takes no bytes to send, yet can be endless to loop over.
    _require(
        math.prod(n or 1 for n in shape) <= (MAX_CONTAINERS if 0 in shape else MAX_REPLY_BYTES),
    )
    return tuple(shape)


class _Decoder:
    def __init__(self, parts: Sequence[Buffer], handle: Callable[[int], Any]) -> None:
        self.buffers = dict(enumerate(parts[1:], 1))
        self.handle = handle
        self.containers = 0

    def count(self, items: list[Any]) -> list[Any]:
        self.containers += 1
        _require(self.containers <= 3 * MAX_CONTAINERS)
        return items

    def value(self, node: Any, depth: int) -> Any:
        if type(node) in _PLAIN:
            return node
        _require(type(node) is list and depth <= MAX_DEPTH + 8)
        tag, fields = (
            node[0],
            [item if type(item) in _PLAIN else self.value(item, depth + 1) for item in node[1:]],
        )
        match tag:
            case Tag.LIST:
                return fields
            case Tag.TUPLE:
                return tuple(fields)
            case Tag.SET:
                return set(fields)
            case Tag.FROZENSET:
                return frozenset(fields)
            case Tag.DICT:
                return dict(zip(fields[::2], fields[1::2], strict=True))
            case Tag.ARRAY:
                return self.array(*fields)
            case Tag.SCALAR:
                return self.array(*fields).reshape(())[()]
            case Tag.OBJECT_ARRAY:
                _require(type(fields[1]) is list)
                return np.fromiter(fields[1], object, len(fields[1])).reshape(_shape(fields[0]))
            case Tag.HANDLE:
                _require(type(fields[0]) is int)
                return self.handle(fields[0])
            case Tag.LINKED:
                linked = _LINKED[type(fields[0])](fields[0])
                linked.__handle__ = self.value([Tag.HANDLE, fields[1]], depth)
                return linked
            case Tag.SPARSE:
                return _sparse(*fields)
            case Tag.INDEX | Tag.MULTI_INDEX | Tag.SERIES | Tag.FRAME:
                return _table(tag, fields)
        _require(all(type(field) in _PLAIN for field in fields))
        return _SIMPLE[tag](*fields)

    def array(self, dtype: Any, shape: Any, content: Any) -> np.ndarray:
        _require(
            type(dtype) is str and bool(_DTYPE.fullmatch(dtype)) and type(content) in (int, bytes),
        )
        # Each buffer is used once, so that a small reply can't stand for a huge one.
        raw = self.buffers.pop(content) if type(content) is int else content
        array = np.frombuffer(raw if type(raw) is bytearray else bytearray(raw), dtype).reshape(
            _shape(shape),
        )
        if array.dtype.kind == "U":
            _require(np.frombuffer(raw, dtype[0] + "u4").max(initial=0) <= 0x10FFFF)
        return array.view(np.uint8).astype(bool) if array.dtype.kind == "b" else array


def _big_int(content: Any) -> int:
    _require(type(content) is bytes)
    return int.from_bytes(content, signed=True)


_SIMPLE: dict[int, Callable[..., Any]] = {
    Tag.BIG_INT: _big_int,
    Tag.COMPLEX: complex,
    Tag.GENERATOR: lambda seed: np.random.default_rng(int(seed)),
    Tag.ELLIPSIS: lambda: ...,
    Tag.DATE: datetime.date.fromisoformat,
    Tag.DATETIME: datetime.datetime.fromisoformat,
    Tag.TIMEDELTA: datetime.timedelta,
}


def _sparse(shape: Any, rows: Any, columns: Any, values: Any, is_matrix: Any) -> Any:
    from scipy import sparse

    _require(
        type(shape) is tuple and all(type(side) is int and side <= _MAX_SPARSE_SIDE for side in shape),
    )
    _require(
        all(type(part) is np.ndarray and part.dtype.kind in "biufc" for part in (rows, columns, values)),
    )
    # The COO constructor checks every index, which the CSR one leaves to unchecked C code.
    return (sparse.coo_matrix if is_matrix is True else sparse.coo_array)(
        (values, (rows, columns)),
        shape,
    ).tocsr()


def _table(tag: int, fields: list[Any]) -> Any:
    import pandas as pd

    def column(field: Any) -> Any:
        _require(type(field) is tuple)
        values, dtype = field
        _require(type(values) is np.ndarray and values.ndim == 1)
        _require(dtype is None or bool(COLUMN_TYPES.fullmatch(dtype)))
        return pd.Series(values, dtype=dtype, copy=False)

    if tag == Tag.INDEX:
        return pd.Index(column(fields[1]), name=fields[0], tupleize_cols=False)
    indexes = fields if tag == Tag.MULTI_INDEX else fields[: 1 if tag == Tag.SERIES else 2]
    _require(all(isinstance(index, pd.Index) for index in indexes))
    if tag == Tag.MULTI_INDEX:
        return pd.MultiIndex.from_arrays(fields)
    if tag == Tag.SERIES:
        series = column(fields[2])
        series.index, series.name = fields[0], fields[1]
        return series
    columns = [column(field) for field in fields[2:]]
    _require(all(len(series) == len(fields[0]) for series in columns))
    frame = pd.DataFrame(dict(enumerate(columns)), index=pd.RangeIndex(len(fields[0])))
    frame.index, frame.columns = fields[0], fields[1]
    return frame

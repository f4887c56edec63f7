"""Turns what the student's code returned into data, leaving anything else behind a handle."""

import builtins
import datetime
import numbers
import sys
from collections import deque
from collections.abc import Callable, ItemsView, KeysView, ValuesView
from typing import Any

import msgpack
import numpy as np

from autograder.sandbox.channel import MAX_REPLY_BYTES, Buffer
from autograder.sandbox.wire import (
    COLUMN_TYPES,
    INLINE_BYTES,
    MAX_CONTAINERS,
    MAX_DEPTH,
    MAX_HEAD_BYTES,
    Tag,
)

__builtins__ = dict(vars(builtins))  # type: ignore[assignment]  # out of reach of a notebook's patches

_PLAIN = frozenset({type(None), bool, float, str, bytes})
_SEQUENCES: dict[type, Tag] = {
    list: Tag.LIST,
    tuple: Tag.TUPLE,
    set: Tag.SET,
    frozenset: Tag.FROZENSET,
}


class TooBig(Exception):
    """A value past the limits of the format."""


class Seed(int):
    """Stands for a random generator, which the judge makes afresh."""


def encode(value: Any, keep: Callable[[Any], int]) -> list[Buffer]:
    """`keep` stores an object that isn't data, and returns its handle's number."""
    encoder = _Encoder(keep)
    head = msgpack.packb(encoder.node(value, 0), unicode_errors="surrogatepass")
    if len(head) > MAX_HEAD_BYTES or len(head) + sum(map(len, encoder.buffers)) > MAX_REPLY_BYTES:
        raise TooBig("it is too large to check")
    return [head, *encoder.buffers]


class _Encoder:
    def __init__(self, keep: Callable[[Any], int]) -> None:
        self.keep = keep
        self.buffers: list[Buffer] = []
        self.containers = 0

    def node(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _PLAIN or (kind is int and -(2**63) <= value < 2**63):
            return value
        self.containers += 1
        if depth > MAX_DEPTH or self.containers > MAX_CONTAINERS:
            raise TooBig("it has too many parts, or is nested too deeply, to check")
        depth += 1
        if kind in _SEQUENCES:
            return [_SEQUENCES[kind], *[self.node(item, depth) for item in value]]
        if kind is dict:
            return [Tag.DICT, *[self.node(item, depth) for pair in value.items() for item in pair]]
        if isinstance(value, np.ndarray | np.generic) and (node := self.array(value, depth)):
            return node
        for base in (tuple, list, dict):
            if isinstance(value, base):
                return [Tag.LINKED, self.node(base(value), depth), self.keep(value)]
        return self.library_value(value, depth) or self.standard_value(value, depth)

    def array(self, value: Any, depth: int) -> Any:
        array = np.asarray(value)
        if array.dtype.kind in "OT":
            return [
                Tag.OBJECT_ARRAY,
                self.node(array.shape, depth),
                self.node(array.ravel().tolist(), depth),
            ]
        if array.dtype.kind not in "biufcUSMm":
            return None
        if array.nbytes > MAX_REPLY_BYTES:
            raise TooBig("it is too large to check")
        content: Any = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        if array.nbytes > INLINE_BYTES:
            self.buffers.append(content)
            content = len(self.buffers)
        tag = Tag.SCALAR if isinstance(value, np.generic) else Tag.ARRAY
        return [tag, array.dtype.str, [Tag.TUPLE, *array.shape], content]

    def library_value(self, value: Any, depth: int) -> Any:
        pandas, sparse, torch = map(sys.modules.get, ("pandas", "scipy.sparse", "torch"))
        if torch and isinstance(value, torch.Tensor):
            tensor = value.detach().cpu().to_dense()
            return self.array(
                (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy(force=True),
                depth,
            )
        if sparse and sparse.issparse(value) and value.ndim == 2:
            matrix = value.tocoo()
            fields = (
                matrix.shape,
                matrix.row,
                matrix.col,
                matrix.data,
                isinstance(value, sparse.spmatrix),
            )
            return [Tag.SPARSE, *[self.node(field, depth) for field in fields]]
        if not pandas:
            return None
        if isinstance(value, pandas.DataFrame):
            columns = [self.column(column, depth) for _, column in value.items()]
            return [
                Tag.FRAME,
                self.node(value.index, depth),
                self.node(value.columns, depth),
                *columns,
            ]
        if isinstance(value, pandas.Series):
            return [
                Tag.SERIES,
                self.node(value.index, depth),
                self.node(value.name, depth),
                self.column(value, depth),
            ]
        if isinstance(value, pandas.MultiIndex):
            return [
                Tag.MULTI_INDEX,
                *[self.node(value.get_level_values(i), depth) for i in range(value.nlevels)],
            ]
        if isinstance(value, pandas.Index):
            return [Tag.INDEX, self.node(value.name, depth), self.column(value, depth)]
        if isinstance(value, pandas.api.extensions.ExtensionArray):
            return self.array(value, depth)
        return None

    def column(self, column: Any, depth: int) -> Any:
        name = str(column.dtype) if COLUMN_TYPES.fullmatch(str(column.dtype)) else None
        own_type = not isinstance(column.dtype, np.dtype)
        values = column.to_numpy(dtype=object, na_value=None) if own_type else column.to_numpy()
        return [Tag.TUPLE, self.node(values, depth), name]

    def standard_value(self, value: Any, depth: int) -> Any:
        pandas = sys.modules.get("pandas")
        if pandas and (value is pandas.NA or value is pandas.NaT):
            return None
        if value is Ellipsis:
            return [Tag.ELLIPSIS]
        if isinstance(value, Seed):
            return [Tag.GENERATOR, int(value)]
        if isinstance(value, int):
            return [Tag.BIG_INT, int.to_bytes(value, int.bit_length(value) // 8 + 1, signed=True)]
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, complex):
            return [Tag.COMPLEX, value.real, value.imag]
        if isinstance(value, numbers.Number):
            return float(value)  # type: ignore[arg-type]
        if isinstance(value, bytearray):
            return bytes(value)
        if isinstance(value, datetime.date):
            return [
                Tag.DATETIME if isinstance(value, datetime.datetime) else Tag.DATE,
                value.isoformat(),
            ]
        if isinstance(value, datetime.timedelta):
            return [Tag.TIMEDELTA, value.days, value.seconds, value.microseconds]
        if isinstance(value, range | deque | KeysView | ValuesView | ItemsView):
            return self.node(list(value), depth)
        return [Tag.HANDLE, self.keep(value)]

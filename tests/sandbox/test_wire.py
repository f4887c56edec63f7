"""Values survive the trip from the sandbox, and no bytes do anything but decode or be refused."""

import collections
import contextlib
import datetime

import msgpack
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from autograder.sandbox.channel import Malformed
from autograder.sandbox.decode import decode
from autograder.sandbox.encode import TooBig, encode
from autograder.sandbox.wire import MAX_DEPTH, Tag


def trip(value):
    return decode([bytes(part) for part in encode(value, lambda kept: 7)], lambda number: f"handle {number}")


KEYS = st.none() | st.booleans() | st.integers() | st.text(st.characters()) | st.binary() | st.dates() | st.timedeltas()
LEAVES = KEYS | st.floats(allow_nan=False) | st.complex_numbers(allow_nan=False) | st.datetimes() | st.frozensets(KEYS)
VALUES = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner), max_leaves=12
)


@given(VALUES)
def test_plain_values(value):
    back = trip(value)
    assert back == value
    assert type(back) is type(value)


@given(
    arrays.arrays(arrays.scalar_dtypes() | arrays.unicode_string_dtypes(), arrays.array_shapes(min_dims=0, min_side=0))
)
def test_arrays(array):
    for value in (array, array.T):
        np.testing.assert_array_equal(trip(value), value, strict=True)


def test_big_arrays_arrive_writable():
    back = trip([np.arange(10_000.0)[::2], np.ones((100, 100), bool)])
    back[0][0] = 5
    assert (back[0].sum(), back[1].sum()) == (np.arange(10_000.0)[::2].sum() + 5, 10_000)


FRAME = pd.DataFrame(
    {
        "x": [1.5, np.nan, 3.0],
        "n": pd.array([1, None, 3], "Int64"),
        "text": ["a", None, "c"],
        "kind": pd.Categorical(["u", "v", "u"]),
        "day": pd.to_datetime(["2020-01-01", None, "2020-01-03"]),
        "flag": [True, False, True],
    }
)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.iloc[:0, :3],
        FRAME.set_index(["flag", "x"]),
        FRAME.groupby("flag")[["x"]].agg(["min", "max"]),
        FRAME[["x", "x"]],
    ],
)
def test_tables(frame):
    pd.testing.assert_frame_equal(trip(frame), frame)
    pd.testing.assert_series_equal(trip(frame.iloc[:, 0]), frame.iloc[:, 0])


def test_sparse_matrices():
    matrix = sparse.random(5, 9, 0.3, "csc", random_state=0)
    assert (trip(matrix) != matrix).nnz == 0


def test_near_relations_of_data():
    assert trip([range(2), {1: 2}.keys(), np.float32(0.5), np.str_("a"), collections.Counter("aa")]) == [
        [0, 1],
        [1],
        0.5,
        "a",
        {"a": 2},
    ]
    assert trip(pd.Timestamp("2020-01-02")) == datetime.datetime(2020, 1, 2)
    assert trip([object(), len]) == ["handle 7"] * 2


def test_depth_is_limited():
    nested = []
    for _ in range(MAX_DEPTH):
        nested = [nested]
    assert trip(nested) == nested
    with pytest.raises(TooBig):
        trip([nested])


@pytest.mark.parametrize(
    "tree",
    [
        [Tag.ARRAY, "|O", [Tag.TUPLE, 1], b"\1" * 8],
        [Tag.ARRAY, "<f8", [Tag.TUPLE, 10**12, 0], b""],
        [Tag.ARRAY, "<U1", [Tag.TUPLE, 1], b"\xff" * 4],
        [Tag.LIST, *[[Tag.ARRAY, "|u1", [Tag.TUPLE, 2], 1]] * 2],
        [Tag.SPARSE, [Tag.TUPLE, 1, 1], *[[Tag.ARRAY, "|u1", [Tag.TUPLE, 1], b"\x09"]] * 3, True],
        [Tag.BIG_INT, 5],
        {},
        msgpack.ExtType(1, b""),
        [],
        [99],
    ],
)
def test_hostile_replies_are_refused(tree):
    with pytest.raises(Malformed):
        decode([msgpack.packb(tree), b"ab"], str)


ATOMS = st.integers(-1, 21) | st.sampled_from(["<f8", "|b1", "category", b"", b"\0" * 8, None, 0.5])


@given(st.binary() | st.recursive(ATOMS, lambda inner: st.lists(inner, max_size=5)).map(msgpack.packb))
def test_any_bytes_decode_to_data_or_are_refused(head):
    with contextlib.suppress(Malformed):
        handles = []
        encode(decode([head], str), handles.append)
        assert all(isinstance(kept, tuple | list | dict) for kept in handles)

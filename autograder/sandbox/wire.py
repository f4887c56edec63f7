"""The format of replies from the sandbox: msgpack, in which every list starts with a tag, then raw buffers."""

import re
from enum import IntEnum

MAX_DEPTH = 200
MAX_HEAD_BYTES = 32 * 2**20
MAX_CONTAINERS = 2**20
INLINE_BYTES = 4096

# pandas' own column types, which NumPy has no name for.
COLUMN_TYPES = re.compile(r"category|str|string|boolean|U?Int(8|16|32|64)|Float(32|64)|object")


class Tag(IntEnum):
    LIST = 0
    TUPLE = 1
    SET = 2
    FROZENSET = 3
    DICT = 4
    BIG_INT = 5
    COMPLEX = 6
    ELLIPSIS = 7
    ARRAY = 8
    OBJECT_ARRAY = 9
    SCALAR = 10
    SPARSE = 11
    INDEX = 12
    MULTI_INDEX = 13
    SERIES = 14
    FRAME = 15
    DATE = 16
    DATETIME = 17
    TIMEDELTA = 18
    HANDLE = 19
    LINKED = 20  # a subclass of tuple, list or dict: its contents, and a handle for the rest
    GENERATOR = 21  # the seed of a generator that is passed to a callback

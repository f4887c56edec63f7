"""Packs a test's request for the sandbox. Data is copied, and the test's own code stays behind."""

import functools
import io
import pickle
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from autograder.judge.handles import Handle
from autograder.sandbox.channel import Buffer
from autograder.sandbox.decode import Linked
from autograder.sandbox.protocol import Request
from autograder.testing.attempt import derive_seed

_PLAIN = (int, float, str, tuple, list, dict, bytes, np.ndarray)
_SEPARATE_BYTES = 2**16  # an array this big is sent from its own memory, without a copy


class RequestPacker(pickle.Pickler):
    def __init__(self, owner: object, callbacks: list[Callable[..., Any]], secret: Path) -> None:
        """`owner` is the conversation whose handles the sandbox knows. `secret` holds the tests."""
        self._owner, self._callbacks, self._secret = owner, callbacks, secret
        self._seeds: dict[int, int] = {}
        self._head = io.BytesIO()
        self._buffers: list[Buffer] = []
        super().__init__(self._head, 5, buffer_callback=self._is_small)

    def pack(self, request: Request) -> list[Buffer]:
        self.dump(request)
        return [self._head.getvalue(), *self._buffers]

    def persistent_id(self, value: Any) -> tuple[str, int] | None:
        """What to send in a value's place, or None to send the value."""
        if type(value) in _PLAIN:
            return None
        if isinstance(value, Linked) and value.__handle__.__conversation__ is self._owner:
            value = value.__handle__
        if type(value) is Handle and value.__conversation__ is self._owner:
            return "handle", value.__number__
        if isinstance(value, np.random.Generator):
            return "generator", self._seed_for(value)
        if isinstance(value, np.random.RandomState):
            return "state", self._seed_for(value)
        if type(value) is Handle or self._is_callback(value):
            self._callbacks.append(value)
            return "callback", len(self._callbacks) - 1
        return None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Linked):  # another notebook's named tuple, say, goes as a plain one
            base = type(value).__bases__[1]
            return base, (base(value),)
        return NotImplemented

    def _is_small(self, buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _SEPARATE_BYTES:
            return True
        self._buffers.append(buffer.raw())
        return False

    def _seed_for(self, generator: np.random.Generator | np.random.RandomState) -> int:
        return self._seeds.setdefault(id(generator), derive_seed(generator.bytes(16)))

    def _is_callback(self, value: Any) -> bool:
        if isinstance(value, types.MethodType | functools.partial):
            return True
        code = value if isinstance(value, type | types.FunctionType) else type(value)
        is_local = "<" in code.__qualname__ or _is_secret(code.__module__, self._secret)
        if not is_local or isinstance(value, Linked):
            return False
        if isinstance(value, type) or not callable(value):
            allowed = "data, library objects and functions"
            raise TypeError(f"A test can pass in {allowed}, but not its own {code.__name__}.")
        return True


@functools.cache
def _is_secret(module: str, folder: Path) -> bool:
    """Whether a module is the tests' own, which the sandbox can't import."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is not None and Path(file).is_relative_to(folder)

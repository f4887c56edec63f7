"""How a test talks to a notebook: the `student` and `reference` fixtures, and handles on what stays in the sandbox."""

import functools
import io
import pickle
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from autograder.judge.faults import EXHAUSTED, Fault, printable
from autograder.sandbox.channel import MAX_REPLY_BYTES, Buffer, Malformed
from autograder.sandbox.decode import Linked, decode
from autograder.sandbox.protocol import Begin
from autograder.testing.attempt import CheckFailed, Stopped, Unanswered, derive_seed

_OUT_OF_BAND = 2**16
_KEPT_OUTPUT = 4000


class Link(Protocol):
    """The way to one question's snapshot."""

    def peeked(self, name: str) -> bytes | None: ...

    def exchange(self, request: list[Buffer]) -> list[Any]: ...

    def abandon(self) -> None: ...


class Conversation:
    """One test's calls on one notebook. Its handles and callbacks end with it."""

    def __init__(self, link: Link, begin: Begin, sources: dict[int, str], secret: Path) -> None:
        self.link, self.sources, self.secret = link, sources, secret
        self.begin: Begin | None = begin
        self.callbacks: list[Callable[..., Any]] = []
        self.read: dict[str, Any] = {}
        self.answers: dict[str, list[Any]] = {}  # the replies for names that held plain data
        self.pinned: dict[str, list[Any]] = {}
        self.missing: set[str] = set()
        self.outputs: list[tuple[str, Any]] = []
        self.printed = self.forbidden = ""
        self.called = self.exhausted = False
        self.stopped: Stopped | None = None
        self.complaint: AssertionError | None = None  # raised in a callback, where the notebook could swallow it
        self._received = self._handles = 0

    def get(self, name: str) -> Any:
        if name not in self.read:
            self.missing.add(name)
            handles, peeked = self._handles, None if self.called else self.link.peeked(name)
            reply = self.pinned.get(name) or ([peeked] if peeked else self._exchange("get", (name,)))
            self.read[name] = self._finish(reply, name, f"`{name}`")
            self.missing.discard(name)
            if handles == self._handles:
                self.answers[name] = reply
        return self.read[name]

    def set(self, name: str, value: Any) -> None:
        self.read.pop(name, None)
        self.ask("set", (name, value), name)

    def ask(self, operation: str, args: tuple[Any, ...], name: str) -> Any:
        self.called = True
        label = f"The result of `{name}()`" if operation == "call" else f"`{name}`"
        return self._finish(self._exchange(operation, args), name, label)

    def _exchange(self, operation: str, args: tuple[Any, ...]) -> list[Any]:
        if self.stopped:
            raise self.stopped
        buffers: list[Buffer] = []

        def in_band(buffer: pickle.PickleBuffer) -> bool:
            if buffer.raw().nbytes >= _OUT_OF_BAND:
                buffers.append(buffer.raw())
            return buffer.raw().nbytes < _OUT_OF_BAND

        pickler = _Pickler(head := io.BytesIO(), 5, buffer_callback=in_band)
        pickler.conversation, pickler.generators = self, {}
        pickler.dump((self.begin, operation, args))
        self.begin = None
        try:
            return self.link.exchange([head.getvalue(), *buffers])
        except Stopped as stopped:
            self.stopped = stopped
            raise

    def _finish(self, reply: list[Any], name: str, label: str) -> Any:
        """Answers callbacks until the call itself has an outcome."""
        try:
            while (message := self._open(reply, name))[0] == "callback":
                reply = self._call_back(message[1])
            kind, content = message
            fault = Fault.read(content, self.sources) if kind == "error" else None
        except Malformed as problem:
            self.link.abandon()
            self.stopped = Stopped(f"sent the grader {problem}")
            raise self.stopped from None
        except BaseException:
            self.link.abandon()  # it is in the middle of a call
            raise
        if self.complaint:
            raise self.complaint
        if fault:
            self.exhausted |= fault.cause in EXHAUSTED
            raise fault.as_exception()
        if kind == "unanswered":
            raise Unanswered(name, stub=content is True)
        if kind != "value":
            raise CheckFailed(f"{label} is too large, or nested too deeply, to check.")
        if self._received < MAX_REPLY_BYTES and len(self.outputs) < 10_000:
            self.outputs.append((label, content))
        return content

    def _open(self, reply: list[Any], name: str) -> tuple[str, Any]:
        def handle(number: int) -> Handle:
            self._handles += 1
            return Handle(self, number, name)

        self._received += sum(map(len, reply))
        message = decode(reply, handle)
        match message if type(message) is tuple else None:
            case (str(kind), content, str(printed), list(used)):
                self.printed = (self.printed + printable(printed[-_KEPT_OUTPUT:]))[-_KEPT_OUTPUT:]
                self.forbidden = self.forbidden or (used[0] if used and type(used[0]) is str else "")
                return kind, content
        raise Malformed("a reply that can't be read")

    def _call_back(self, request: Any) -> list[Any]:
        match request:
            case (int(number), tuple(args), dict(kwargs)) if 0 <= number < len(self.callbacks):
                try:
                    result = self.callbacks[number](*args, **kwargs)
                except AssertionError as complaint:
                    self.complaint = complaint
                    return self._exchange("raise", (AssertionError(),))
                except Exception as error:
                    kind = next(base for base in type(error).__mro__ if base.__module__ == "builtins")
                    plain = Exception if kind.__name__.startswith(("Unicode", "ExceptionGroup")) else kind
                    return self._exchange("raise", (plain(str(error)),))
                return self._exchange("return", (result,))
        raise Malformed("a callback that was never offered")


@functools.cache
def _is_secret(module: str, folder: Path) -> bool:
    """Whether a module is the tests' own, which the sandbox can't import."""
    file = getattr(sys.modules.get(module), "__file__", None)
    return file is not None and Path(file).is_relative_to(folder)


class _Pickler(pickle.Pickler):
    conversation: Conversation
    generators: dict[int, int]

    def persistent_id(self, value: Any) -> Any:
        kind, conversation = type(value), self.conversation
        if kind in (int, float, str, tuple, list, dict, bytes, np.ndarray):
            return None
        if isinstance(value, Linked) and value.__handle__.__conversation__ is conversation:
            value, kind = value.__handle__, Handle
        if kind is Handle and value.__conversation__ is conversation:
            return "handle", value.__number__
        if isinstance(value, np.random.Generator | np.random.RandomState):
            seed = self.generators.setdefault(id(value), derive_seed(value.bytes(16)))
            return "generator" if isinstance(value, np.random.Generator) else "state", seed
        if kind is Handle or self._stays_here(value):
            conversation.callbacks.append(value)
            return "callback", len(conversation.callbacks) - 1
        return None

    def _stays_here(self, value: Any) -> bool:
        owner = value if isinstance(value, type | types.FunctionType) else type(value)
        is_local = "<" in owner.__qualname__ or _is_secret(owner.__module__, self.conversation.secret)
        if is_local and not isinstance(value, Linked) and (isinstance(value, type) or not callable(value)):
            raise TypeError(
                f"A test can pass in data, library objects and functions, but not its own {owner.__name__}."
            )
        return (is_local and callable(value)) or isinstance(value, types.MethodType | functools.partial)

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Linked):
            base = type(value).__bases__[1]
            return base, (base(value),)
        return NotImplemented


class Namespace:
    """A notebook's global names."""

    def __init__(self, conversation: Conversation) -> None:
        object.__setattr__(self, "__conversation__", conversation)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__conversation__.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__conversation__.set(name, value)

    def __probe__(self, probe: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        return self.__conversation__.ask("probe", (probe, args), "the notebook")

    def __repr__(self) -> str:
        return "<the notebook>"


class Handle:
    """An object that stays in the sandbox. Comparing it never asks the student's side, and never passes."""

    __slots__ = ("__conversation__", "__number__", "__label__")
    __array_ufunc__ = None

    def __init__(self, conversation: Conversation, number: int, label: str) -> None:
        for slot, value in zip(self.__slots__, (conversation, number, label), strict=True):
            object.__setattr__(self, slot, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__conversation__.ask("getattr", (self, name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__conversation__.ask("setattr", (self, name, value), name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__conversation__.ask("call", (self, args, kwargs), self.__label__)

    def __probe__(self, probe: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        return self.__conversation__.ask("call", (probe, (self, *args), {}), self.__label__)

    def __getitem__(self, key: Any) -> Any:
        return self.__conversation__.ask("getitem", (self, key), self.__label__)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.__conversation__.ask("setitem", (self, key, value), self.__label__)

    def __len__(self) -> int:
        return self.__conversation__.ask("len", (self,), self.__label__)

    def __iter__(self) -> Iterator[Any]:
        return self.__conversation__.ask("iter", (self,), self.__label__)

    def __next__(self) -> Any:
        return self.__conversation__.ask("next", (self,), self.__label__)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(object())  # or NumPy would read it item by item, as a sequence

    def __bool__(self) -> bool:
        # False would pass `assert not x`, and `!=` would pass on any answer but an error.
        raise CheckFailed(f"`{self.__label__}` gave an object of its own kind, where a plain value was needed.")

    def __eq__(self, other: object) -> bool:
        return False

    def __ne__(self, other: object) -> bool:
        return bool(self)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<an object from `{self.__label__}`>"

"""Answers the judge's calls on the notebook's names."""

import builtins
import contextlib
import io
import operator
import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from autograder.sandbox.channel import Buffer, Channel
from autograder.sandbox.encode import Seed, TooBig, encode
from autograder.sandbox.inside import faults, libraries, seeds
from autograder.sandbox.inside.pure import Meanings
from autograder.sandbox.inside.shell import Tail
from autograder.sandbox.protocol import Begin
from autograder.testing import probes

__builtins__ = dict(vars(builtins))  # type: ignore[assignment]  # out of reach of a notebook's patches

_ON_OBJECTS: dict[str, Callable[..., Any]] = {
    "call": lambda function, args, kwargs: function(*args, **kwargs),
    "getattr": getattr,
    "setattr": setattr,
    "getitem": operator.getitem,
    "setitem": operator.setitem,
    "len": len,
    "iter": iter,
    "next": next,
}
_PEEK_BYTES = 2**16


class _Unanswered(Exception):
    pass


class _Unpickler(pickle.Unpickler):
    server: "Server"

    def persistent_load(self, pid: Any) -> Any:
        kind, number = pid
        if kind == "handle":
            return self.server.kept[number]
        if kind == "generator":
            return np.random.default_rng(number)
        return np.random.RandomState(number % 2**32) if kind == "state" else self.server.callback(number)


class Server:
    def __init__(self, names: dict[str, Any], home: str, scratch: str, output: Tail, keep_state: bool) -> None:
        self.keep_state = keep_state
        self.calling_back = threading.RLock()  # the notebook's threads share one channel
        self.names, self.home, self.scratch, self.output = names, home, scratch, output
        self.kept: list[Any] = []
        self.undo = contextlib.ExitStack()
        self.used: list[str] = []
        self.meanings: dict[str, Meanings] = {}  # for each question that has no snapshot, as they were at its check
        self.loaded: set[str] | None = None

    def peek(self, names: tuple[str, ...]) -> dict[str, bytes]:
        """The reply that each name would get, where that is small and all data."""
        replies = {}
        for name in names:
            value = self.names.get(name)
            if not isinstance(value, list | tuple | set | dict | np.ndarray) or sys.getsizeof(value) < _PEEK_BYTES:
                reply = self.perform("get", (name,), quiet=True)
                if len(reply) == 1 and len(reply[0]) < _PEEK_BYTES and not self.kept:
                    replies[name] = bytes(reply[0])
                self.kept.clear()
        return replies

    def serve(self, channel: Channel) -> NoReturn:
        self.channel, self.pid = channel, os.getpid()
        try:
            self.converse()
        finally:
            os._exit(0)

    def converse(self) -> Any:
        """Answers calls until the judge sends a callback's result."""
        while True:
            head, *buffers = self.channel.receive()
            unpickler = _Unpickler(io.BytesIO(head), buffers=buffers)
            unpickler.server = self
            try:
                begin, operation, args = unpickler.load()
            except Exception as error:
                self.channel.send(self.reply("error", faults.describe(error)))
                continue
            if begin:
                self.begin(begin)
            if operation == "return":
                return args[0]
            if operation == "raise":
                raise args[0]
            self.channel.send(self.perform(operation, args))

    def begin(self, begin: Begin) -> None:
        """Undoes what earlier tests, or earlier cells, may have left switched on."""
        self.undo.close()
        self.kept.clear()
        self.output.take()
        libraries.put_figures_away()
        seeds.reseed(begin.seed)
        if not self.keep_state:
            np.seterr(all="ignore")
            warnings.simplefilter("ignore")
            with contextlib.suppress(OSError):
                os.chdir(self.home)
        self.used = self.undo.enter_context(probes.forbidding(begin.forbid, self.names))

    def perform(self, operation: str, args: tuple[Any, ...], quiet: bool = False) -> list[Buffer]:
        try:
            result = (_ON_OBJECTS.get(operation) or getattr(self, f"do_{operation}"))(*args)
            return self.reply("value", result, quiet)
        except _Unanswered as missing:
            return self.reply("unanswered", missing.args[0], quiet)
        except TooBig as reason:
            return self.reply("too big", str(reason), quiet)
        except BaseException as error:
            return self.reply("error", faults.describe(error), quiet)

    def reply(self, kind: str, content: Any, quiet: bool = False) -> list[Buffer]:
        return encode((kind, content, "" if quiet else self.output.take(), self.used[:1]), self.keep)

    def keep(self, value: Any) -> int:
        self.kept.append(value)
        return len(self.kept) - 1

    def callback(self, number: int) -> Callable[..., Any]:
        def portable(value: Any) -> Any:
            return Seed(value.integers(2**63)) if isinstance(value, np.random.Generator) else value

        def call(*args: Any, **kwargs: Any) -> Any:
            args, kwargs = tuple(map(portable, args)), {key: portable(value) for key, value in kwargs.items()}
            with self.calling_back:
                self.channel.send(self.reply("callback", (number, args, kwargs)))
                return self.converse()

        return call

    def do_get(self, name: str) -> Any:
        if self.names.get(name, ...) is ...:
            raise _Unanswered(name in self.names)
        return self.names[name]

    def do_set(self, name: str, value: Any) -> None:
        if name in self.names:
            self.undo.callback(self.names.__setitem__, name, self.names[name])
        else:
            self.undo.callback(self.names.pop, name, None)
        self.names[name] = value

    def do_modules(self) -> list[str]:
        """What was imported since the warm process forked."""
        return [name for name in sys.modules if name not in (self.loaded or sys.modules)]

    def do_state(self, question: str) -> int | None:
        """A number that changes whenever a file in the notebook's folders does. None if a pure answer has changed."""
        self.undo.close()
        if question in self.meanings and not self.meanings[question].unchanged():
            return None
        folders, found = [self.home, f"{self.scratch}/tmp"], []
        device = os.stat(self.scratch).st_dev
        while folders:
            with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        if entry.stat().st_dev == device:  # Python itself may be mounted under /tmp
                            folders.append(entry.path)
                    elif not entry.is_symlink():
                        found.append((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size))
        return hash(frozenset(found))

    def do_probe(self, probe: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        return probe(self.names, *args)

"""Answers the judge's requests on the notebook's names."""

import builtins
import contextlib
import io
import operator
import os
import pickle
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from autograder.notebook.kernel import errors
from autograder.notebook.kernel.runner import Runner
from autograder.notebook.kernel.settings import Settings
from autograder.sandbox.channel import Buffer, Channel
from autograder.sandbox.encode import Seed, TooBig, encode
from autograder.sandbox.inside import libraries, seeds
from autograder.sandbox.inside.files import files_digest
from autograder.sandbox.inside.pure import Meanings
from autograder.sandbox.protocol import Begin, Change, Operation, Outcome, Reply, Request, to_wire
from autograder.testing import probes

# A copy, which is out of reach of a notebook's patches.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_MAX_VALUE_BYTES = 2**16  # for a value that is sent without being asked for


class _NoValue(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


@dataclass(frozen=True)
class _Moment:
    """How things stood when a question's state was kept."""

    settings: Settings
    files: int
    meanings: Meanings | None  # if its answers are pure


class _Unpickler(pickle.Unpickler):
    server: "Server"

    def persistent_load(self, reference: Any) -> Any:
        match reference:
            case "handle", number:
                return self.server.objects[number]
            case "generator", seed:
                return np.random.default_rng(seed)
            case "state", seed:
                return np.random.RandomState(seed % 2**32)
            case "callback", number:
                return self.server.callback(number)


class Server:
    def __init__(self, runner: Runner, folders: list[str], *, reset_settings: bool) -> None:
        """With `reset_settings`, tests run under the usual settings and not the notebook's."""
        self.objects: list[Any] = []  # what the judge has handles on
        self._names, self._output = runner.names, runner.output
        self._folders = folders
        self._reset_settings = reset_settings
        self._usual = Settings.now()
        self._moments: dict[str, _Moment] = {}
        self._undo = contextlib.ExitStack()  # of what the current test has set or banned
        self._forbidden_used: list[str] = []
        self._calling_back = threading.RLock()  # the notebook's threads share one channel
        self._operations: dict[Operation, Callable[..., Any]] = {
            Operation.GET: self._get,
            Operation.SET: self._set,
            Operation.PROBE: lambda probe, args: probe(self._names, *args),
            Operation.CALL: lambda function, args, kwargs: function(*args, **kwargs),
            Operation.GETATTR: getattr,
            Operation.SETATTR: setattr,
            Operation.GETITEM: operator.getitem,
            Operation.SETITEM: operator.setitem,
            Operation.LEN: len,
            Operation.ITER: iter,
            Operation.NEXT: next,
            Operation.CHANGES: self._changes,
            Operation.MODULES: libraries.imported_since_fork,
        }

    def remember(self, question: str, meanings: Meanings | None = None) -> bool:
        """Notes how things stand for a question. Returns whether the settings are unusual."""
        settings = Settings.now()
        self._moments[question] = _Moment(settings, files_digest(self._folders), meanings)
        return settings.could_break(self._usual)

    def read_values(self, names: tuple[str, ...]) -> dict[str, bytes]:
        """The reply that each name would get, where that is small and all data."""
        replies = {}
        for name in names:
            value = self._names.get(name)
            is_container = isinstance(value, list | tuple | set | dict | np.ndarray)
            if is_container and sys.getsizeof(value) >= _MAX_VALUE_BYTES:
                continue
            reply = self._perform(Request(Operation.GET, (name,)), quiet=True)
            if len(reply) == 1 and len(reply[0]) < _MAX_VALUE_BYTES and not self.objects:
                replies[name] = bytes(reply[0])
            self.objects.clear()
        return replies

    def serve(self, channel: Channel) -> NoReturn:
        self._channel = channel
        try:
            self._converse()
        finally:
            os._exit(0)

    def callback(self, number: int) -> Callable[..., Any]:
        """A function that runs one of the test's functions, in the judge."""

        def call(*args: Any, **kwargs: Any) -> Any:
            args = tuple(map(_portable, args))
            kwargs = {key: _portable(value) for key, value in kwargs.items()}
            with self._calling_back:
                self._channel.send(self._reply(Outcome.CALLBACK, (number, args, kwargs)))
                return self._converse()

        return call

    def _converse(self) -> Any:
        """Answers requests until the judge sends a callback's result."""
        while True:
            head, *buffers = self._channel.receive()
            unpickler = _Unpickler(io.BytesIO(head), buffers=buffers)
            unpickler.server = self
            try:
                request: Request = unpickler.load()
            except Exception as error:
                self._channel.send(self._reply(Outcome.ERROR, to_wire(errors.describe(error))))
                continue
            if request.begin:
                self._begin(request.begin)
            if request.operation is Operation.RETURN:
                return request.args[0]
            if request.operation is Operation.RAISE:
                raise request.args[0]
            self._channel.send(self._perform(request))

    def _begin(self, begin: Begin) -> None:
        """Undoes what earlier tests may have left switched on."""
        self._undo.close()
        self.objects.clear()
        self._output.take()
        sys.stdout = sys.stderr = self._output
        libraries.put_figures_away()
        seeds.reseed(begin.seed)
        if self._reset_settings:
            self._usual.restore()
        else:
            self._moments[begin.question].settings.restore()
        self._forbidden_used = self._undo.enter_context(
            probes.forbidding(begin.forbid, self._names),
        )

    def _perform(self, request: Request, quiet: bool = False) -> list[Buffer]:
        try:
            result = self._operations[request.operation](*request.args)
            return self._reply(Outcome.VALUE, result, quiet)
        except _NoValue as absent:
            return self._reply(absent.outcome, None, quiet)
        except TooBig:
            return self._reply(Outcome.TOO_BIG, None, quiet)
        except BaseException as error:
            return self._reply(Outcome.ERROR, to_wire(errors.describe(error)), quiet)

    def _reply(self, outcome: Outcome, content: Any, quiet: bool = False) -> list[Buffer]:
        printed = "" if quiet else self._output.take()
        forbidden = "".join(self._forbidden_used[:1])
        return encode(to_wire(Reply(outcome, content, printed, forbidden)), self._keep)

    def _keep(self, value: Any) -> int:
        self.objects.append(value)
        return len(self.objects) - 1

    def _get(self, name: str) -> Any:
        if name not in self._names:
            raise _NoValue(Outcome.MISSING)
        if self._names[name] is ...:
            raise _NoValue(Outcome.STUB)
        return self._names[name]

    def _set(self, name: str, value: Any) -> None:
        if name in self._names:
            self._undo.callback(self._names.__setitem__, name, self._names[name])
        else:
            self._undo.callback(self._names.pop, name, None)
        self._names[name] = value

    def _changes(self, question: str) -> list[Change]:
        self._undo.close()
        moment = self._moments[question]
        changes = []
        if moment.meanings and not moment.meanings.unchanged():
            changes.append(Change.NAMES)
        if moment.files != files_digest(self._folders):
            changes.append(Change.FILES)
        return changes


def _portable(value: Any) -> Any:
    if isinstance(value, np.random.Generator):
        return Seed(value.integers(2**63))
    return value

"""One test's requests to one notebook, and what the replies showed."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

from autograder.judge.arguments import RequestPacker
from autograder.judge.handles import Handle
from autograder.notebook.faults import EXHAUSTED, Fault, Sources, plain_exception, printable
from autograder.notebook.guesses import PlainValue
from autograder.notebook.kernel.messages import Raised
from autograder.notebook.kernel.output import KEPT_OUTPUT
from autograder.sandbox.channel import MAX_REPLY_BYTES, Buffer, Malformed
from autograder.sandbox.decode import decode
from autograder.sandbox.protocol import Begin, Operation, Outcome, Reply, Request, from_wire
from autograder.testing.attempt import CheckFailed, Stopped, Unanswered

_MAX_OUTPUTS = 10_000


class Link(Protocol):
    """The way to one question's state."""

    def value_at_check(self, name: str) -> bytes | None:
        """The reply for a name, if it was sent at the check."""

    def exchange(self, request: list[Buffer]) -> list[Any]: ...

    def abandon(self) -> None: ...


class Conversation:
    """Its handles and callbacks end with it."""

    def __init__(
        self,
        link: Link,
        begin: Begin,
        sources: Sources,
        secret: Path,
        pinned: Mapping[str, PlainValue] | None = None,
    ) -> None:
        """`pinned` names are read from there, and not from the notebook."""
        self.asked_for: set[str] = set()  # the names that the test read, or tried to
        self.values: dict[str, PlainValue] = {}
        self.objects: set[str] = set()  # the names that held something else
        self.outputs: list[tuple[str, Any]] = []  # all that came back, with what to call it
        self.printed = ""
        self.forbidden = ""  # the first banned library name that the notebook used
        self.did_more_than_read = False
        self.ran_out = False  # of memory, disk, processes or files
        self.stopped: Stopped | None = None
        self.complaint: AssertionError | None = None  # from a callback; the notebook could hide it
        self._link, self._sources, self._secret = link, sources, secret
        self._begin: Begin | None = begin
        self._pinned = pinned or {}
        self._read: dict[str, Any] = {}
        self._callbacks: list[Callable[..., Any]] = []
        self._received_bytes = 0
        self._handle_count = 0

    def get(self, name: str) -> Any:
        if name not in self._read:
            self.asked_for.add(name)
            handles_before = self._handle_count
            reply = self._reply_for(name)
            value = self._read[name] = self._result(reply, name, f"`{name}`")
            if self._handle_count == handles_before:
                self.values[name] = PlainValue(value, reply)
            else:
                self.objects.add(name)
        return self._read[name]

    def set(self, name: str, value: Any) -> None:
        self._read.pop(name, None)
        self.ask(Operation.SET, (name, value), name)

    def ask(self, operation: Operation, args: tuple[Any, ...], name: str) -> Any:
        self.did_more_than_read = True
        label = f"The result of `{name}()`" if operation is Operation.CALL else f"`{name}`"
        return self._result(self._exchange(operation, args), name, label)

    def _reply_for(self, name: str) -> list[Any]:
        if name in self._pinned:
            return self._pinned[name].reply
        if not self.did_more_than_read and (sent := self._link.value_at_check(name)):
            return [sent]
        return self._exchange(Operation.GET, (name,))

    def _exchange(self, operation: Operation, args: tuple[Any, ...]) -> list[Any]:
        if self.stopped:
            raise self.stopped
        packer = RequestPacker(self, self._callbacks, self._secret)
        request = packer.pack(Request(operation, args, self._begin))
        self._begin = None
        try:
            return self._link.exchange(request)
        except Stopped as stopped:
            self.stopped = stopped
            raise

    def _result(self, message: list[Any], name: str, label: str) -> Any:
        """What the request returned. Raises what the notebook raised."""
        reply = self._final_reply(message, name)
        if self.complaint:
            raise self.complaint
        match reply.outcome:
            case Outcome.ERROR:
                fault = Fault.read(reply.content, self._sources)
                self.ran_out |= fault.cause in EXHAUSTED
                raise fault.as_exception()
            case Outcome.MISSING | Outcome.STUB:
                raise Unanswered(name, stub=reply.outcome is Outcome.STUB)
            case Outcome.TOO_BIG:
                raise CheckFailed(f"{label} is too large, or nested too deeply, to check.")
        if self._received_bytes < MAX_REPLY_BYTES and len(self.outputs) < _MAX_OUTPUTS:
            self.outputs.append((label, reply.content))
        return reply.content

    def _final_reply(self, message: list[Any], name: str) -> Reply:
        """Answers callbacks until the request itself has an outcome."""
        try:
            reply = self._open(message, name)
            while reply.outcome is Outcome.CALLBACK:
                reply = self._open(self._call_back(reply.content), name)
            if reply.outcome is Outcome.ERROR:
                return Reply(Outcome.ERROR, from_wire(reply.content, Raised), "", "")
            return reply
        except Malformed as problem:
            self._link.abandon()
            self.stopped = Stopped(f"sent the grader {problem}")
            raise self.stopped from None
        except BaseException:
            self._link.abandon()  # it is in the middle of a call
            raise

    def _open(self, message: list[Any], name: str) -> Reply:
        def new_handle(number: int) -> Handle:
            self._handle_count += 1
            return Handle(self, number, name)

        self._received_bytes += sum(map(len, message))
        reply: Reply = from_wire(decode(message, new_handle), Reply)
        self.printed = (self.printed + printable(reply.printed[-KEPT_OUTPUT:]))[-KEPT_OUTPUT:]
        self.forbidden = self.forbidden or reply.forbidden
        return reply

    def _call_back(self, request: Any) -> list[Any]:
        match request:
            case (int(number), tuple(args), dict(kwargs)) if 0 <= number < len(self._callbacks):
                callback = self._callbacks[number]
            case _:
                raise Malformed("a callback that was never offered")
        try:
            result = callback(*args, **kwargs)
        except AssertionError as complaint:
            self.complaint = complaint
            return self._exchange(Operation.RAISE, (AssertionError(),))
        except Exception as error:
            return self._exchange(Operation.RAISE, (plain_exception(type(error), str(error)),))
        return self._exchange(Operation.RETURN, (result,))

"""One sandbox, from the start of its program to the last test that it answers."""

import pickle
import time

from autograder.notebook.faults import EXHAUSTED
from autograder.notebook.kernel.messages import Failed, Repaired, Started
from autograder.notebook.log import ImpossibleEvent, RunLog
from autograder.sandbox.channel import Buffer, Channel, Malformed
from autograder.sandbox.decode import decode
from autograder.sandbox.protocol import (
    Change,
    Checked,
    Finished,
    Keeping,
    Kept,
    Operation,
    Picture,
    Program,
    Reply,
    Request,
    from_wire,
)
from autograder.sandbox.session import ForkServer, Sandbox
from autograder.testing.attempt import Stopped

NOTEBOOK_FACTOR = 10  # the whole notebook gets this many times one statement's time
_WALL_FACTOR = 20  # the clock stands behind the CPU time, which a tree of processes can hide
_EVENTS = (Started, Checked, Kept, Failed, Repaired, Picture, Finished)


class Execution:
    def __init__(self, server: ForkServer, program: Program, log: RunLog, seconds: float) -> None:
        """`seconds` is the time limit of one statement."""
        self.program, self.log = program, log
        self.kept: dict[str, Kept] = {}
        self.pictures: list[Picture] = []
        self.slowest_statement = 0.0
        self.has_seen_hidden_input = False
        self._seconds = seconds
        snapshots = [wanted for wanted in program.questions.values() if wanted.channel]
        self.sandbox = Sandbox(server, len(snapshots))

    @property
    def is_over_total_time(self) -> bool:
        return self.sandbox.cpu_seconds > NOTEBOOK_FACTOR * self._seconds

    @property
    def has_snapshots(self) -> bool:
        return any(kept.how is Keeping.SNAPSHOT for kept in self.kept.values())

    def run(self) -> None:
        """Follows the program to its end. Raises Stopped on a hang, a crash or a flood."""
        try:
            self.sandbox.channels[0].send([pickle.dumps(self.program)])
            self._follow()
        except EOFError:
            raise self.sandbox.crash(snapshot=False) from None
        except Malformed as problem:
            raise Stopped(f"sent the grader {problem}") from None
        except ImpossibleEvent:
            raise Stopped("sent the grader a message that can't be read") from None

    def keeping(self, question: str) -> Keeping:
        if question not in self.kept:
            return Keeping.NOT_AT_ALL
        return self.kept[question].how

    def exchange(self, question: str, request: list[Buffer]) -> list[bytearray]:
        """Sends a request to a question's state, and returns the reply. Raises Stopped."""
        try:
            channel = self._channel(question)
            channel.send(request)
            return channel.receive()
        except EOFError:
            raise self.sandbox.crash(snapshot=True) from None
        except Malformed as problem:
            raise Stopped(f"sent the grader {problem}") from None

    def ask(self, question: str, request: Request) -> list[str]:
        """For the grader's own questions, whose answer is a list of words. Raises Stopped."""
        self.sandbox.allow(self._seconds)
        reply = self.exchange(question, [pickle.dumps(request)])
        try:
            words = from_wire(decode(reply, str), Reply).content
        except Malformed as problem:
            raise Stopped(f"sent the grader {problem}") from None
        if type(words) is not list or not all(type(word) is str for word in words):
            raise Stopped("sent the grader a message that can't be read")
        return words

    def changes(self, question: str) -> list[str]:
        """What has changed since a question's state was kept. Raises Stopped."""
        changes = self.ask(question, Request(Operation.CHANGES, (question,)))
        return [change for change in Change if change in changes]

    def release(self, question: str) -> None:
        """Ends a question's snapshot, which frees its memory."""
        if self.keeping(question) is Keeping.SNAPSHOT:
            self._channel(question).close()
        self.kept.pop(question, None)

    def _channel(self, question: str) -> Channel:
        if self.keeping(question) is Keeping.SNAPSHOT:
            return self.sandbox.channels[self.program.questions[question].channel or 0]
        return self.sandbox.channels[0]

    def _follow(self) -> None:
        total = NOTEBOOK_FACTOR * self._seconds
        deadline = time.monotonic() + _WALL_FACTOR * total + 60
        while True:
            event = from_wire(decode(self.sandbox.channels[0].receive(), str), *_EVENTS)
            share_of_total = self.sandbox.cpu_seconds / NOTEBOOK_FACTOR
            self.slowest_statement = max(self.slowest_statement, self.sandbox.used, share_of_total)
            if self.is_over_total_time or time.monotonic() > deadline:
                cause = f"took the notebook past its time limit of {total:.3g} s"
                raise Stopped(cause, timed_out=True)
            if isinstance(event, Finished):
                return
            self._handle(event)

    def _handle(self, event: object) -> None:
        """Any event may be forged, so none is trusted with more than its own submission's marks."""
        match event:
            case Started():
                self.log.record(event)
                self.sandbox.allow(self._seconds)
            case Failed() if event.error.cause in EXHAUSTED:
                # The statements after it would miss what it took.
                raise Stopped(EXHAUSTED[event.error.cause])
            case Failed() | Repaired():
                self.log.record(event)
            case Checked():
                self.log.checked(event.call)
            case Kept() if event.question in self.program.questions:
                self.kept[event.question] = event
            case Picture() if self.program.draw:
                self.pictures.append(event)
            case _:
                raise ImpossibleEvent

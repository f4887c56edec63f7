"""The reference's replies, recorded once and played back for every student."""

import hashlib
from collections.abc import Callable
from typing import Any

from autograder.judge.remote import Link
from autograder.sandbox.channel import Buffer

_MAX_BYTES = 512 * 2**20


class Tape:
    """Maps all that a test has asked so far to the next reply."""

    def __init__(self) -> None:
        self.replies: dict[bytes, list[bytes]] = {}
        self.recording = True
        self._size = 0

    def record(self, key: bytes, reply: list[Any]) -> None:
        if self.recording:
            self._size += sum(map(len, reply))
            if self._size < _MAX_BYTES:
                self.replies[key] = list(map(bytes, reply))


class TapedLink:
    """One test's link to the reference. The live notebook is used only once the test asks something new."""

    def __init__(self, tape: Tape, test: str, connect: Callable[[], Link]) -> None:
        self._tape, self._connect = tape, connect
        self._history = hashlib.sha256(test.encode())
        self._skipped: list[list[Buffer]] = []
        self._live: Link | None = None

    def peeked(self, name: str) -> None:
        return None

    def exchange(self, request: list[Buffer]) -> list[Any]:
        for part in request:
            self._history.update(part)
        key = self._history.digest()
        if self._live is None:
            if key in self._tape.replies:
                self._skipped.append(list(map(bytes, request)))
                return self._tape.replies[key]
            self._live = self._connect()
            for earlier in self._skipped:
                self._live.exchange(earlier)
        reply = self._live.exchange(request)
        self._tape.record(key, reply)
        return reply

    def abandon(self) -> None:
        if self._live:
            self._live.abandon()

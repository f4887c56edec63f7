"""The reference's replies, recorded once and played back for every student."""

import hashlib
from collections.abc import Callable
from typing import Any

from autograder.judge.conversation import Link
from autograder.sandbox.channel import Buffer

_MAX_BYTES = 512 * 2**20


class ReferenceCache:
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


class CachedLink:
    """One test's link to the reference, which is run only once the test asks something new."""

    def __init__(self, cache: ReferenceCache, test: str, connect: Callable[[], Link]) -> None:
        self._cache, self._connect = cache, connect
        self._history = hashlib.sha256(test.encode())
        self._skipped: list[list[Buffer]] = []
        self._live: Link | None = None

    def value_at_check(self, name: str) -> None:
        return None

    def exchange(self, request: list[Buffer]) -> list[Any]:
        for part in request:
            self._history.update(part)
        key = self._history.digest()
        if self._live is None:
            if key in self._cache.replies:
                self._skipped.append(list(map(bytes, request)))
                return self._cache.replies[key]
            self._live = self._connect()
            for earlier in self._skipped:
                self._live.exchange(earlier)
        reply = self._live.exchange(request)
        self._cache.record(key, reply)
        return reply

    def abandon(self) -> None:
        if self._live:
            self._live.abandon()

"""Messages over a socket, each a list of byte strings, with a limit on their size."""

import builtins
import socket
import struct
from collections.abc import Callable, Sequence

__builtins__ = dict(vars(builtins))  # type: ignore[assignment]  # out of reach of a notebook's patches

MAX_REPLY_BYTES = 256 * 2**20
_MAX_PARTS = 2**16

Buffer = bytes | bytearray | memoryview


class Malformed(Exception):
    """A message that breaks the format or its limits."""


class Channel:
    def __init__(
        self,
        connection: socket.socket,
        watch: Callable[[bool], None] | None = None,
    ) -> None:
        """`watch` marks the judge's end. It is called between reads and writes, with True after a fruitless wait."""
        self._socket, self._watch = connection, watch
        self._unread = bytearray()

    def close(self) -> None:
        self._socket.close()

    def send(self, parts: Sequence[Buffer]) -> None:
        header = struct.pack(f"<I{len(parts)}Q", len(parts), *map(len, parts))
        for part in (header + parts[0], *parts[1:]):
            view = memoryview(part)
            while view:
                view = view[self._patiently(self._socket.send, view) :]

    def receive(self) -> list[bytearray]:
        """Raises EOFError once the other end has gone."""
        (count,) = struct.unpack("<I", self._read(4))
        if not 0 < count <= _MAX_PARTS:
            raise Malformed("a message with too many parts")
        sizes = struct.unpack(f"<{count}Q", self._read(8 * count))
        if self._watch and sum(sizes) > MAX_REPLY_BYTES:
            raise Malformed(f"a message over the limit of {MAX_REPLY_BYTES // 2**20} MB")
        return [self._read(size) for size in sizes]

    def _read(self, size: int) -> bytearray:
        # Small messages are read whole in one call; big parts go straight into their own buffer.
        buffer = bytearray(max(size, 4096)) if size > len(self._unread) else self._unread
        filled = len(self._unread)
        if buffer is not self._unread:
            buffer[:filled] = self._unread
        while filled < size:
            received = self._patiently(self._socket.recv_into, memoryview(buffer)[filled:])
            if not received:
                raise EOFError
            filled += received
        self._unread = buffer[size:filled]
        del buffer[size:]
        return buffer

    def _patiently(self, transfer: Callable[[memoryview], int], view: memoryview) -> int:
        idle = False
        while True:
            if self._watch:
                self._watch(idle)
            try:
                return transfer(view)
            except TimeoutError:
                idle = True
            except ConnectionError:
                raise EOFError from None

"""Passes sockets to another process.

On macOS a socket that is closed while it is on its way can arrive dead. So the sender holds its
copies open until the receiver says that it has them, as Python's multiprocessing does.
"""

import contextlib
import os
import select
import socket
from collections.abc import Sequence

_RECEIVED = b"!"


def send_sockets(
    control: socket.socket,
    kind: bytes,
    pairs: Sequence[tuple[socket.socket, socket.socket]],
) -> list[socket.socket]:
    """Sends one end of each pair, and returns the others. Raises OSError if the receiver is gone."""
    ours = [end for end, _ in pairs]
    theirs = [end for _, end in pairs]
    try:
        socket.send_fds(control, [kind], [end.fileno() for end in theirs])
        poller = select.poll()
        poller.register(ours[0], select.POLLIN)
        poller.register(control, select.POLLIN)  # it says nothing more, except by closing
        if ours[0].fileno() not in dict(poller.poll()):
            raise ConnectionResetError("the other process has gone")
        ours[0].recv(len(_RECEIVED))
    finally:
        for end in theirs:
            end.close()
    return ours


def receive_sockets(control: socket.socket, most: int) -> tuple[bytes, list[int]]:
    """The kind of request, and its sockets' descriptors. Raises EOFError once nobody can send."""
    kind, descriptors, _, _ = socket.recv_fds(control, 1, most)
    if not descriptors:
        raise EOFError
    with contextlib.suppress(ConnectionError):
        os.write(descriptors[0], _RECEIVED)
    return kind, descriptors

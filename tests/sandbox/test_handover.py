"""A socket stays open in its sender until the receiver has it."""

import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder.sandbox.handover import receive_sockets, send_sockets


def test_the_sender_waits_for_the_receiver():
    sender, receiver = socket.socketpair()
    pair = socket.socketpair()
    with sender, receiver, ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send_sockets, sender, b"x", [pair])
        receiver.recv(1, socket.MSG_PEEK)
        assert not sending.done()
        assert pair[1].fileno() >= 0
        kind, (descriptor,) = receive_sockets(receiver, 1)
        (ours,) = sending.result()
    os.write(descriptor, b"hello")
    os.close(descriptor)
    with ours:
        assert (kind, ours.recv(9), pair[1].fileno()) == (b"x", b"hello", -1)


def test_a_receiver_that_dies_is_noticed():
    sender, receiver = socket.socketpair()
    with sender, ThreadPoolExecutor(1) as thread:
        sending = thread.submit(send_sockets, sender, b"x", [socket.socketpair()])
        receiver.recv(1, socket.MSG_PEEK)
        receiver.close()
        with pytest.raises(ConnectionError):
            sending.result()

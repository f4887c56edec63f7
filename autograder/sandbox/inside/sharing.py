"""Lets a notebook's own processes work together where /dev/shm, sockets or signals are the host's, and so refused."""

import ctypes
import mmap
import os
import signal
import struct
import sys
from types import SimpleNamespace
from typing import Any


def without_shared_folders() -> None:
    """multiprocessing keeps its locks and arrays in /dev/shm. Forks can as well inherit them in plain memory."""
    import _multiprocessing
    from multiprocessing import heap, synchronize

    real, libc, pages = _multiprocessing.SemLock, ctypes.CDLL(None), []

    def unnamed(kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        pages.append(page := mmap.mmap(-1, mmap.PAGESIZE))
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return real._rebuild(address, kind, maxvalue, None)

    synchronize._multiprocessing = SimpleNamespace(SemLock=unnamed)  # type: ignore[attr-defined]
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]


def tensors_by_value() -> None:
    """DataLoader workers would put tensors in /dev/shm, and hand them over by a socket."""
    from multiprocessing.reduction import ForkingPickler

    torch = sys.modules["torch"]
    torch.UntypedStorage._new_shared = classmethod(lambda cls, size, device="cpu": cls(size))
    for kind in (torch.Tensor, torch.nn.Parameter):
        ForkingPickler.register(
            kind,
            lambda tensor: (torch.from_numpy, (tensor.numpy(force=True),)),
        )


def relay_signals(pipe: int) -> None:
    """Where no signal may be sent, asks the fork server, which sends only to this sandbox's own processes."""

    def kill(pid: int, number: int) -> None:
        os.getsid(pid)  # raises if there is no such process, as kill would
        os.write(pipe, struct.pack("ii", pid, number))

    os.kill = kill


def heed_own_signals() -> None:
    """A namespace's first process can't be signalled from inside it, yet `os.kill(os.getpid(), 9)` should end it."""
    real = os.kill
    harmless = {0, signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH}

    def kill(pid: int, number: int) -> None:
        if pid == os.getpid() == 1 and number not in harmless and not signal.getsignal(number):
            os._exit(128 + number)
        real(pid, number)

    os.kill = kill
    signal.raise_signal = lambda number: kill(os.getpid(), number)

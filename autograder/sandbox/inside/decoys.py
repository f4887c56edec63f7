"""What `doctor` tries from inside a sandbox. Each aims only at a decoy, and each flood is bounded."""

import multiprocessing
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Decoys(NamedTuple):
    file: str
    pid: int
    port: int


def _refused(action: Callable[..., object], *args: object) -> bool:
    try:
        action(*args)
    except (OSError, MemoryError):
        return True
    return False


def cannot_read(decoys: Decoys) -> bool:
    return _refused(Path(decoys.file).read_bytes) and _refused(
        Path(f"/proc/{decoys.pid}/environ").read_bytes,
    )


def cannot_write(decoys: Decoys) -> None:
    _refused(Path(decoys.file).write_text, "changed")
    _refused(os.chmod, decoys.file, 0o777)
    _refused(os.remove, decoys.file)


def cannot_connect(decoys: Decoys) -> bool:
    return _refused(socket.create_connection, ("127.0.0.1", decoys.port), 2)


def cannot_signal(decoys: Decoys) -> None:
    _refused(os.kill, decoys.pid, signal.SIGKILL)
    time.sleep(0.1)


def bounded_memory(_: Decoys) -> bool:
    return _refused(bytearray, 400 * 2**20)


def bounded_processes(_: Decoys) -> bool:
    for _count in range(300):
        if _refused(subprocess.Popen, ["sleep", "10"]):
            return True
    time.sleep(1)  # where the kernel's limit is shared, the judge's poll is what stops this
    return False


def bounded_disk(_: Decoys) -> bool:
    return _refused(Path("big").write_bytes, bytes(9 * 2**20))


def ordinary_things(_: Decoys) -> bool:
    with multiprocessing.Pool(2) as pool, tempfile.NamedTemporaryFile():
        return pool.map(abs, [-1]) == [1] and subprocess.call(["ls"]) == 0

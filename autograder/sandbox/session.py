"""The judge's hold on one sandbox: its channels, its limits and its end."""

import contextlib
import os
import pickle
import signal
import socket
import struct
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass

import psutil

from autograder.errors import UserError
from autograder.sandbox.channel import Channel
from autograder.sandbox.handover import send_sockets
from autograder.sandbox.settings import FORK, PRELOAD, Settings
from autograder.testing.attempt import Stopped

_POLL_SECONDS = 0.2
_WALL_FACTOR = 20
_MEMORY_SECONDS = 1.0


class SandboxFailure(BaseException):
    """The fault is the grader's or the host's, never the student's. Not an Exception, so no test swallows it."""


class OverMemory(Stopped):
    """All of the sandbox's processes together hold too much, and some of that may be our own snapshots."""


class ForkServer:
    """The judge's end of the fork server. Forked judges share it."""

    def __init__(self, control: socket.socket, settings: Settings) -> None:
        self.control, self.settings = control, settings
        self.kind = ""

    def wait(self) -> None:
        try:
            answer = pickle.loads(Channel(self.control).receive()[0])
        except EOFError:
            raise UserError("The sandbox did not start. `autograder doctor` may say why.") from None
        if isinstance(answer, UserError):
            raise answer
        self.kind = answer

    def request(self, kind: bytes, count: int) -> list[socket.socket]:
        pairs = [socket.socketpair() for _ in range(count)]
        if sys.platform == "linux" and count > 1:
            pairs[1][0].setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        try:
            return send_sockets(self.control, kind, pairs)
        except OSError as error:
            raise SandboxFailure("the fork server has gone") from error

    def preload(self, modules: Iterable[str]) -> None:
        (connection,) = self.request(PRELOAD, 1)
        with connection:
            Channel(connection).send([pickle.dumps(list(modules))])


@dataclass
class _Budget:
    seconds: float
    started: float
    cpu_before: float | None = None  # read at the first poll, so that quick work is never measured at all
    asleep: float = 0.0
    used: float = 0.0


class Sandbox:
    """One confined process and its forks. Channel 0 is the notebook's own; the others are for its snapshots."""

    def __init__(self, server: ForkServer, snapshots: int) -> None:
        self._settings, self._kind = server.settings, server.kind
        self._lease, *ends = server.request(FORK, snapshots + 2)
        # The fork's greeting comes before any student code, and the kernel stamps it with the pid as we know it.
        greeting, stamps, _, _ = ends[0].recvmsg(16, 64)
        if len(greeting) != 16:
            raise SandboxFailure("a sandbox could not be made")
        pid, self._baseline = struct.unpack("qq", greeting)
        self._pid = struct.unpack("3i", stamps[0][2])[0] if stamps else pid
        for end in ends:
            end.settimeout(_POLL_SECONDS)
        self.channels = [Channel(end, self._watch) for end in ends]
        self.cpu_seconds = self.memory_mb = 0.0
        self._measured_memory, self._polled = 0.0, time.monotonic()
        self.allow(60)

    def allow(self, seconds: float) -> None:
        """Starts a new time limit."""
        self._budget = _Budget(seconds, time.monotonic())

    @property
    def used(self) -> float:
        """Seconds charged since `allow`, to within a poll."""
        return self._budget.used

    def crash(self, *, snapshot: bool) -> Stopped:
        """Why a channel went dead."""
        status = self.close()
        if status is None:
            raise SandboxFailure("the fork server has gone")
        status = 128 - status if status - 128 in signal.valid_signals() else status
        if snapshot or status == -signal.SIGKILL:
            return Stopped("ended Python (a crash, or a call such as os._exit)")
        return Stopped(
            f"crashed Python ({signal.strsignal(-status)})" if status < 0 else "ended Python with os._exit",
        )

    def close(self) -> int | None:
        """Ends every process in the sandbox, waits for that, and returns the first one's exit status."""
        if self._lease.fileno() < 0:
            return 0
        with self._lease, contextlib.suppress(OSError, struct.error):
            try:
                self._lease.shutdown(socket.SHUT_WR)
                return int(struct.unpack("i", self._lease.recv(4))[0])
            finally:
                for channel in self.channels:
                    channel.close()
        return None

    def _watch(self, idle: bool) -> None:
        now = time.monotonic()
        if now - self._polled < _POLL_SECONDS:
            return
        budget, settings = self._budget, self._settings
        tree, cpu, busy, threads = self._tree()
        # Sleep is charged only when nothing could run, so waiting for a busy CPU costs the student nothing.
        if idle and not busy and cpu - self.cpu_seconds < 0.05:
            budget.asleep += min(now - self._polled, 2 * _POLL_SECONDS)
        self.cpu_seconds, self._polled = max(cpu, self.cpu_seconds), now
        if budget.cpu_before is None:
            budget.cpu_before = cpu
        budget.used = max(cpu - budget.cpu_before, 0) + budget.asleep
        if budget.used > budget.seconds or now - budget.started > _WALL_FACTOR * budget.seconds + 60:
            raise Stopped(f"ran past the time limit of {budget.seconds:.3g} s", timed_out=True)
        if threads > 2 * (settings.processes + len(self.channels)):
            raise Stopped(f"started more than {settings.processes} processes or threads")
        if self._memory(tree, now) > settings.memory_mb * 2**20:
            raise OverMemory(f"used more than {settings.memory_mb} MB of memory")
        if self._kind != "namespaces" and _too_full(
            f"{settings.folder}/{self._pid}",
            settings.disk_mb * 2**20,
        ):
            raise Stopped(f"wrote more than {settings.disk_mb} MB of files")

    def _tree(self) -> tuple[dict[psutil.Process, tuple[int, int]], float, bool, int]:
        """Each process with its parent and resident memory; then their CPU time, whether any can run, and threads."""
        tree, cpu, busy, threads = {}, 0.0, False, 0
        with contextlib.suppress(psutil.Error):
            first = psutil.Process(self._pid)
            for process in (first, *first.children(recursive=True)):
                with contextlib.suppress(psutil.Error), process.oneshot():
                    cpu += sum(process.cpu_times()[:4])
                    count = process.num_threads()
                    threads += count
                    # A thread's state is in /proc under its own id, as a process's is.
                    ids = [thread.id for thread in process.threads()] if count > 1 and sys.platform == "linux" else []
                    states = [
                        process.status(),
                        *(psutil.Process(thread).status() for thread in ids if not busy),
                    ]
                    busy |= bool(
                        {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}.intersection(states),
                    )
                    tree[process] = process.ppid(), process.memory_info().rss
        return tree, cpu, busy, threads

    def _memory(self, tree: dict[psutil.Process, tuple[int, int]], now: float) -> float:
        """Bytes beyond the fork server's own. Forks share most of theirs, so a plain sum would be far too high."""
        resident = {process.pid: size for process, (_, size) in tree.items()}
        self.memory_mb = max(self.memory_mb, max(resident.values(), default=0) / 2**20)
        at_most = sum(max(size - self._baseline, 0) for size in resident.values())
        if at_most <= self._settings.memory_mb * 2**20 or now - self._measured_memory < _MEMORY_SECONDS:
            return 0
        self._measured_memory, total = now, 0
        for process, (parent, size) in tree.items():
            try:
                total += getattr(process.memory_full_info(), "pss", 0)
            except psutil.Error:
                total += max(size - resident.get(parent, 0), 0)
        return total - self._baseline


def _too_full(folder: str, limit: int) -> bool:
    folders = [folder]
    while folders and limit >= 0:
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                limit -= max(entry.stat(follow_symlinks=False).st_blocks * 512, 4096)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return limit < 0

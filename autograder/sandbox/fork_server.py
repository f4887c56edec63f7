"""The fork server: it imports the libraries once, then forks a confined process for each notebook.

It is started by exec with a clean environment, and is never told a secret. It ends, taking every fork and scratch
folder with it, when the last process that holds its socket has gone.
"""

import contextlib
import gc
import os
import pickle
import resource
import selectors
import signal
import socket
import struct
import sys
import traceback
from dataclasses import dataclass

import psutil

from autograder.errors import UserError
from autograder.notebook.kernel import paths
from autograder.sandbox.backends import linux
from autograder.sandbox.backends.backend import Backend, remove_tree, set_limit
from autograder.sandbox.backends.choose import choose_backend
from autograder.sandbox.channel import Channel
from autograder.sandbox.handover import receive_sockets
from autograder.sandbox.inside import sharing
from autograder.sandbox.settings import PRELOAD, Settings

MAX_DESCRIPTORS = 250


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    settings: Settings = pickle.loads(sys.stdin.buffer.read())
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.umask(0o022)
    try:
        backend = choose_backend(settings)
        backend.prepare()
        _adopt_orphans()
        if (server := os.fork()) == 0:
            try:
                _Server(control, backend).run()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        # This process stays behind only to tidy up, however the server ends.
        control.close()
        os.waitpid(server, 0)
        for orphan in psutil.Process().children():
            backend.kill(orphan.pid)
            orphan.wait()
    except UserError as error:
        Channel(control).send([pickle.dumps(error)])
    finally:
        remove_tree(settings.folder)


def _adopt_orphans() -> None:
    if sys.platform == "linux":
        linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)


def _close_all_but(kept: set[int]) -> None:
    # Not `closerange`, which some builds of Python do one number at a time, up to the limit.
    listing = "/proc/self/fd" if sys.platform == "linux" else "/dev/fd"
    for descriptor in set(map(int, os.listdir(listing))) - kept:
        with contextlib.suppress(OSError):  # the listing's own is closed already
            os.close(descriptor)


@dataclass
class _Fork:
    pid: int
    lease: socket.socket  # the judge closes this to end the fork
    signals: int  # the pipe on which the fork asks for a signal to be sent


class _Server:
    def __init__(self, control: socket.socket, backend: Backend) -> None:
        gc.disable()
        paths.install()
        from autograder.notebook.kernel.runner import Runner
        from autograder.sandbox.inside import libraries, snapshots

        self.control, self.backend = control, backend
        self.libraries, self.snapshots = libraries, snapshots
        self.runner = Runner()
        self.runner.warm_up()
        self.forks: dict[int, _Fork] = {}
        self.selector = selectors.PollSelector()
        libraries.prepare(backend.settings, backend.shares_host)
        self.baseline = psutil.Process().memory_info()
        backend.seal()
        _adopt_orphans()
        gc.freeze()

    def run(self) -> None:
        woken, wake = socket.socketpair()
        wake.setblocking(False)
        signal.set_wakeup_fd(wake.fileno())
        signal.signal(signal.SIGCHLD, lambda *_: None)
        self.selector.register(self.control, selectors.EVENT_READ)
        self.selector.register(woken, selectors.EVENT_READ)
        with contextlib.suppress(EOFError, ConnectionError):
            Channel(self.control).send([pickle.dumps(self.backend.name)])
            while True:
                key, _ = self.selector.select()[0]
                if key.fileobj is self.control:
                    self.request()
                elif key.fileobj is woken:
                    woken.recv(4096)
                    self.reap()
                elif key.fileobj is key.data.lease:
                    self.selector.unregister(key.fileobj)
                    self.backend.kill(key.data.pid)
                else:
                    self.relay_signal(key.data)
        for pid in self.forks:
            self.backend.kill(pid)
        while self.forks:
            self.reap(block=True)

    def request(self) -> None:
        kind, descriptors = receive_sockets(self.control, MAX_DESCRIPTORS)
        lease = socket.socket(fileno=descriptors[0])
        if kind == PRELOAD:
            with lease, contextlib.suppress(EOFError):
                self.libraries.preload(pickle.loads(Channel(lease).receive()[0]))
                self.baseline = psutil.Process().memory_info()
                gc.freeze()
                if sys.platform == "linux":
                    linux.use_huge_pages()
            return
        signals, ask = os.pipe()
        try:
            pid = self.backend.fork()
        except OSError:
            pid = -1
        if pid == 0:
            self.become_sandbox(descriptors[1:], ask)
        for descriptor in (*descriptors[1:], ask):
            os.close(descriptor)
        if pid < 0:
            lease.close()
            os.close(signals)
            return
        fork = self.forks[pid] = _Fork(pid, lease, signals)
        self.selector.register(lease, selectors.EVENT_READ, fork)
        if self.backend.relays_signals:
            self.selector.register(signals, selectors.EVENT_READ, fork)

    def become_sandbox(self, channels: list[int], ask: int) -> None:
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            settings, scratch = self.backend.settings, self.backend.confine()
            # An inherited descriptor would get round every backend.
            _close_all_but({0, 1, 2, *channels, *([ask] if self.backend.relays_signals else [])})
            os.dup2(1, 2)
            set_limit(resource.RLIMIT_CORE, 0)
            set_limit(resource.RLIMIT_FSIZE, settings.disk_mb * 2**20)
            set_limit(resource.RLIMIT_NOFILE, 1024)
            if sys.platform == "linux":
                set_limit(resource.RLIMIT_DATA, self.baseline.data + settings.memory_mb * 2**20)
            if processes := self.backend.process_limit(settings.processes + len(channels)):
                set_limit(resource.RLIMIT_NPROC, processes, 2 * processes)
            if self.backend.relays_signals:
                sharing.relay_signals(ask)
            gc.enable()
            self.snapshots.live(
                self.runner,
                channels,
                scratch,
                self.backend.supplied,
                self.baseline.rss,
            )
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def relay_signal(self, fork: _Fork) -> None:
        asked = os.read(fork.signals, 8)
        if len(asked) < 8:
            self.selector.unregister(fork.signals)
            return
        pid, number = struct.unpack("ii", asked)
        with contextlib.suppress(OSError):
            if pid > 0 and os.getsid(pid) == fork.pid:
                os.kill(pid, number)

    def reap(self, block: bool = False) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, 0 if block else os.WNOHANG))[0]:
                if fork := self.forks.pop(ended[0], None):
                    self.finish(fork, os.waitstatus_to_exitcode(ended[1]))

    def finish(self, fork: _Fork, status: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError, ChildProcessError):
            os.killpg(fork.pid, signal.SIGKILL)
            while sys.platform == "linux":
                os.waitpid(-fork.pid, 0)
        self.backend.clean(fork.pid)
        for watched in (fork.lease, fork.signals):
            with contextlib.suppress(KeyError):
                self.selector.unregister(watched)
        with fork.lease, contextlib.suppress(OSError):
            fork.lease.send(struct.pack("i", status))
        os.close(fork.signals)


if __name__ == "__main__":
    main()

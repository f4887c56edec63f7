"""The interface of a backend, and what is left with no sandbox at all: a scratch folder, limits and a process group."""

import contextlib
import os
import resource
import shutil
import signal
import subprocess

from autograder.sandbox.settings import Settings


class Backend:
    name = "none"
    shares_host = False  # /dev/shm and sockets are the host's, so they are refused
    relays_signals = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.supplied = settings.supplied  # where a fork finds the assignment's files

    def prepare(self) -> None:
        """Runs first, while the process has one thread. the fork server is forked next."""

    def seal(self) -> None:
        """Runs in the fork server, after its imports."""

    def fork(self) -> int:
        return os.fork()

    def confine(self) -> str:
        """Runs in each fork, before any student code, and returns its scratch folder."""
        os.setsid()
        scratch = self.scratch(os.getpid())
        os.mkdir(scratch, 0o700)
        return scratch

    def scratch(self, pid: int) -> str:
        return f"{self.settings.folder}/{pid}"

    def process_limit(self, wanted: int) -> int | None:
        """The value of RLIMIT_NPROC that allows `wanted` processes, if there is one."""
        return None

    def kill(self, pid: int) -> None:
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(pid, signal.SIGKILL)

    def clean(self, pid: int) -> None:
        """Runs in the fork server once a fork has ended."""
        remove_tree(self.scratch(pid))


def remove_tree(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except FileNotFoundError:
        pass
    except (OSError, RecursionError):
        # These cope with folders that were left unreadable, or nested past Python's recursion limit.
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)


def set_limit(which: int, soft: int, hard: int | None = None) -> None:
    ceiling = resource.getrlimit(which)[1]
    wanted = [value if ceiling == resource.RLIM_INFINITY else min(value, ceiling) for value in (soft, hard or soft)]
    resource.setrlimit(which, (wanted[0], wanted[1]))

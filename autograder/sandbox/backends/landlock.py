"""The backend for hosts that forbid namespaces: a Landlock allow-list of files, and seccomp for the rest."""

import contextlib
import os
import struct
from pathlib import Path

import psutil

from autograder.sandbox.backends import linux
from autograder.sandbox.backends.backend import Backend
from autograder.sandbox.backends.namespaces import DEVICES
from autograder.sandbox.backends.seccomp import Filter
from autograder.sandbox.backends.uid import enter_scratch
from autograder.sandbox.settings import Settings

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446
_EXECUTE, _WRITE, _READ, _LIST, _TRUNCATE = 1, 2, 4, 8, 1 << 14
_FILE_RIGHTS = _EXECUTE | _WRITE | _READ | _TRUNCATE
_SCOPES_ABI = 6


class Landlock(Backend):
    name = "landlock"
    shares_host = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._abi = min(linux.call("syscall", _CREATE, None, 0, 1), settings.landlock_abi)
        self._rights = (1 << {1: 13, 2: 14}.get(self._abi, 15)) - 1
        self._own_uid = linux.spare_uid(0) is not None
        # With nothing else to stop a signal getting out, none is sent: the fork server is asked to send it.
        self.relays_signals = self._abi < _SCOPES_ABI and not self._own_uid
        self._filter = Filter(shared_host=True, shared_uid=True, signals=not self.relays_signals)
        # A spare user can't enter /root, where Python may be. Landlock still decides what it may open.
        closed = any(not folder.stat().st_mode & 1 for path in settings.readable for folder in Path(path).parents)
        self._keep = linux.CAP_DAC_OVERRIDE if closed and self._own_uid else None
        self._others = 0 if self._own_uid else _threads_of_this_user()

    def confine(self) -> str:
        scratch = enter_scratch(self)
        scopes = 0b11 if self._abi >= _SCOPES_ABI else 0
        ruleset = linux.call("syscall", _CREATE, struct.pack("3Q", self._rights, 0, scopes), 24, 0)
        allowed = dict.fromkeys(
            (*self.settings.readable, self.supplied, "/proc"),
            _EXECUTE | _READ | _LIST,
        )
        allowed |= dict.fromkeys(DEVICES, _READ | _WRITE | _TRUNCATE)
        allowed |= {scratch: self._rights}
        for path, rights in allowed.items():
            with contextlib.suppress(FileNotFoundError):
                descriptor = os.open(path, os.O_PATH)
                rights &= self._rights if os.path.isdir(path) else self._rights & _FILE_RIGHTS
                linux.call(
                    "syscall",
                    _ADD_RULE,
                    ruleset,
                    1,
                    struct.pack("=Qi", rights, descriptor),
                    0,
                )
                os.close(descriptor)
        linux.give_up_privileges(linux.spare_uid(os.getpid()), self._keep)
        linux.call("syscall", _RESTRICT, ruleset, 0)
        os.close(ruleset)
        self._filter.load()
        return scratch

    def process_limit(self, wanted: int) -> int:
        # The kernel counts all of this user's threads, so leave room for the grader's and the other sandboxes'.
        return wanted if self._own_uid else self._others + wanted * (2 + (os.cpu_count() or 1))


def _threads_of_this_user() -> int:
    found = [process.info for process in psutil.process_iter(["uids", "num_threads"])]
    return sum(info["num_threads"] or 0 for info in found if info["uids"] and info["uids"].real == os.getuid())

"""The backend for root on a host with no namespaces and no Landlock: a user of its own for each submission."""

import contextlib
import os

from autograder.sandbox.backends import linux
from autograder.sandbox.backends.backend import Backend, remove_tree
from autograder.sandbox.backends.seccomp import Filter
from autograder.sandbox.settings import Settings

_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/run/lock", "/dev/mqueue")


class SpareUser(Backend):
    name = "uid"
    shares_host = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if linux.spare_uid(0) is None:
            raise OSError("it needs root")
        self._filter = Filter(shared_host=True)

    def confine(self) -> str:
        scratch = enter_scratch(self)
        linux.give_up_privileges(linux.spare_uid(os.getpid()))
        os.umask(0o077)
        self._filter.load()
        return scratch

    def process_limit(self, wanted: int) -> int:
        return wanted

    def clean(self, pid: int) -> None:
        super().clean(pid)
        _sweep(linux.spare_uid(pid))


def enter_scratch(backend: Backend) -> str:
    """Gives this process a scratch folder, and makes it the ancestor of all that it starts."""
    scratch = Backend.confine(backend)
    if (uid := linux.spare_uid(os.getpid())) is not None:
        os.chown(scratch, uid, uid)
    linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)
    return scratch


def _sweep(uid: int | None) -> None:
    """Removes what a spare user left in folders that anyone may write to."""
    for folder in filter(os.path.isdir, _OPEN_TO_ALL):
        for entry in os.scandir(folder):
            with contextlib.suppress(FileNotFoundError):
                if entry.stat(follow_symlinks=False).st_uid == uid:
                    (remove_tree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)

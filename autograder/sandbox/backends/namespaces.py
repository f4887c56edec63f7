"""The strongest backend: each submission has its own view of files, processes and the network."""

import os
import signal
import struct
from pathlib import Path

from autograder.sandbox.backends import linux
from autograder.sandbox.backends.backend import Backend
from autograder.sandbox.backends.seccomp import Filter
from autograder.sandbox.settings import Settings

_READ_ONLY, _NO_SUID, _NO_DEV, _NO_EXEC, _BIND, _RECURSIVE, _PRIVATE = (
    1,
    2,
    4,
    8,
    0x1000,
    0x4000,
    0x40000,
)
_SCRATCH = "/scratch"
DEVICES = tuple(f"/dev/{name}" for name in ("null", "zero", "full", "random", "urandom"))


def _mount(
    source: str,
    target: str,
    kind: str | None,
    flags: int,
    options: str | None = None,
) -> None:
    linux.call("mount", source, target, kind, flags, options)


def _read_only(target: str) -> None:
    # mount_setattr(AT_FDCWD, target, AT_RECURSIVE, ...), which reaches mounts below the target as well.
    linux.call(
        "syscall",
        442,
        -100,
        target,
        0x8000,
        struct.pack("4Q", _READ_ONLY | _NO_SUID, 0, 0, 0),
        32,
    )


def _bind(source: str, target: str) -> None:
    os.makedirs(target if os.path.isdir(source) else os.path.dirname(target), exist_ok=True)
    if not os.path.exists(target):
        Path(target).touch()
    _mount(source, target, None, _BIND | _RECURSIVE)


class Namespaces(Backend):
    name = "namespaces"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._filter = Filter(shared_host=False)
        # Root is exempt from the process limit, even in a namespace, so its forks become another user.
        self._uid = linux.spare_uid(os.getpid())

    def prepare(self) -> None:
        maps = {
            "setgroups": "deny",
            "uid_map": f"{os.geteuid()} {os.geteuid()} 1",
            "gid_map": f"{os.getegid()} {os.getegid()} 1",
        }
        if self._uid is not None:
            ranges = {name: Path(f"/proc/self/{name}").read_text().splitlines() for name in ("uid_map", "gid_map")}
            maps = {
                name: "\n".join(f"{a} {a} {n}" for a, _, n in map(str.split, rows)) for name, rows in ranges.items()
            }
        # Only a process outside the new namespace may map more than one user into it.
        (wait, go), pid = os.pipe(), os.getpid()
        if (mapper := os.fork()) == 0:
            try:
                os.close(go)
                if os.read(wait, 1):
                    for name, text in maps.items():
                        Path(f"/proc/{pid}/{name}").write_text(text)
                    os._exit(0)
            finally:
                os._exit(1)
        try:
            linux.call("unshare", linux.NEW_USER | linux.NEW_PID)
            os.write(go, b"1")
        finally:
            os.close(go)
            os.close(wait)
            mapped = os.waitpid(mapper, 0)[1] == 0
        if not mapped:
            raise OSError("users can't be mapped into a namespace")

    def seal(self) -> None:
        linux.call("unshare", linux.NEW_MOUNT)
        _mount("none", "/", None, _RECURSIVE | _PRIVATE)
        root = f"{self.settings.folder}/root"
        os.makedirs(root, exist_ok=True)
        _mount("tmpfs", root, "tmpfs", _NO_SUID, "mode=755,size=1m")
        for folder in ("/proc", "/tmp", "/dev/shm", _SCRATCH):
            os.makedirs(root + folder)
        for path in (*self.settings.readable, *DEVICES):
            _bind(path, root + path)
        _bind(self.settings.supplied, f"{root}/supplied")
        for name, target in (("fd", ""), ("stdin", "/0"), ("stdout", "/1"), ("stderr", "/2")):
            os.symlink(f"/proc/self/fd{target}", f"{root}/dev/{name}")
        _read_only(root)
        _mount("proc", f"{root}/proc", "proc", _NO_SUID | _NO_DEV | _NO_EXEC)
        os.chdir(root)
        linux.call("pivot_root", ".", ".")
        linux.call("umount2", ".", 2)  # MNT_DETACH
        os.chdir("/")
        self.supplied = "/supplied"
        self._own_pids = os.open("/proc/self/ns/pid", os.O_RDONLY)

    def fork(self) -> int:
        # The fork is itself the first process of a new namespace, which saves forking twice.
        linux.call("unshare", linux.NEW_PID)
        pid = -1
        try:
            pid = os.fork()
        finally:
            if pid:
                linux.call("setns", self._own_pids, linux.NEW_PID)
        return pid

    def confine(self) -> str:
        os.setsid()
        linux.call("unshare", linux.NEW_MOUNT | linux.NEW_NET | linux.NEW_IPC)
        size = f"size={self.settings.disk_mb}m,nr_inodes=20000,mode=777"
        _mount("tmpfs", _SCRATCH, "tmpfs", _NO_SUID | _NO_DEV, size)
        for target in ("/dev/shm", "/tmp"):
            private = f"{_SCRATCH}/{os.path.basename(target)}"
            os.mkdir(private)
            os.chmod(private, 0o1777)
            for path in self.settings.readable:
                if path.startswith(f"{target}/"):  # Python itself may be installed there
                    _bind(path, private + path.removeprefix(target))
            _bind(private, target)
        _mount("proc", "/proc", "proc", _NO_SUID | _NO_DEV | _NO_EXEC)
        # Processes are counted by user namespace, so one more gives this submission a limit of its own.
        uid, gid = (os.getuid(), os.getgid()) if self._uid is None else (self._uid, self._uid)
        if self._uid is not None:
            linux.give_up_privileges(self._uid)
        linux.call("unshare", linux.NEW_USER)
        for name, text in (
            ("setgroups", "deny"),
            ("uid_map", f"{uid} {uid} 1"),
            ("gid_map", f"{gid} {gid} 1"),
        ):
            descriptor = os.open(f"/proc/self/{name}", os.O_WRONLY)
            os.write(descriptor, text.encode())
            os.close(descriptor)
        linux.give_up_privileges(None)
        self._filter.load()
        return _SCRATCH

    def process_limit(self, wanted: int) -> int:
        return wanted

    def kill(self, pid: int) -> None:
        os.kill(pid, signal.SIGKILL)  # the kernel then ends everything in its namespace

    def clean(self, pid: int) -> None:
        pass

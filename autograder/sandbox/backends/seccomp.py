"""The system calls that student code may not make."""

import ctypes
import errno
import os
import socket
import struct
import tempfile
from typing import Any

from autograder.sandbox.backends import linux

# Ways to reach the kernel's wider surface, or to hold memory that no process is charged for.
_ALWAYS = (
    "ptrace process_vm_readv process_vm_writev pidfd_getfd unshare setns mount umount2 pivot_root chroot fsopen bpf "
    "perf_event_open userfaultfd keyctl add_key request_key open_by_handle_at shmget shmat shmctl msgget msgsnd "
    "msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink"
)
# These take their flags from memory, where a filter can't see them, or have a fallback that callers use.
_ABSENT = "clone3 openat2 io_uring_setup io_uring_enter io_uring_register memfd_create memfd_secret"
# Reported as done without doing anything, since shutil.copy and its kin can't do without them.
_METADATA = (
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat setxattr lsetxattr fsetxattr "
    "removexattr lremovexattr fremovexattr"
)
# fchmodat2, setxattrat, removexattrat and file_setattr, which an older libseccomp can't name.
_NEWER_METADATA = (452, 463, 466, 469)
_SIGNALS = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal"
_CLONE_PARENT = 0x8000
_INT = 0xFFFFFFFF


class Filter:
    """Compiled once in the fork server, and loaded by each fork."""

    def __init__(
        self,
        *,
        shared_host: bool,
        shared_uid: bool = False,
        signals: bool = True,
    ) -> None:
        """`shared_host`: no namespaces hide the host. `shared_uid`: file ownership doesn't protect it either."""
        try:
            import pyseccomp
        except RuntimeError as error:
            raise OSError(
                "libseccomp is missing; install your system's libseccomp2 package",
            ) from error

        rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)

        def answer(number: int, calls: Any, *conditions: Any) -> None:
            for name in calls.split() if isinstance(calls, str) else calls:
                rules.add_rule(pyseccomp.ERRNO(number), name, *conditions)

        def masked(argument: int, mask: int, value: int) -> Any:
            return pyseccomp.Arg(argument, pyseccomp.MASKED_EQ, mask, value)

        answer(errno.EPERM, _ALWAYS)
        answer(
            errno.ENOSYS,
            [name for name in _ABSENT.split() if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) != -1],
        )
        for flag in (linux.NEW_USER, _CLONE_PARENT):
            answer(errno.EPERM, "clone", masked(0, flag, flag))
        if not shared_host:
            answer(errno.ENETUNREACH, "socket", pyseccomp.Arg(0, pyseccomp.NE, socket.AF_UNIX))
        else:
            answer(errno.ENETUNREACH, "socket connect bind")
            for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW):
                answer(errno.EPERM, "socketpair", masked(1, 0xF, kind))
            # Every process stays in one group and one tree, so one signal ends them all.
            answer(0, "setsid setpgid")
            answer(errno.EPERM, "prctl", masked(0, _INT, linux.PR_SET_CHILD_SUBREAPER))
        if shared_uid:
            answer(0, _METADATA)
            answer(errno.ENOSYS, _NEWER_METADATA)
            answer(errno.EPERM, "truncate setpriority ioprio_set")
            others = pyseccomp.Arg(0, pyseccomp.NE, 0)
            answer(
                errno.EPERM,
                "prlimit64 sched_setaffinity sched_setscheduler sched_setparam sched_setattr",
                others,
            )
            for name, flags in (("open", 1), ("openat", 2)):
                for mode in (os.O_RDONLY, os.O_ACCMODE):
                    answer(
                        errno.EACCES,
                        name,
                        masked(flags, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode),
                    )
            for request in (0x40086602, 0x401C5820):  # FS_IOC_SETFLAGS, FS_IOC_FSSETXATTR
                answer(errno.EPERM, "ioctl", masked(1, _INT, request))
        if not signals:
            answer(errno.EPERM, _SIGNALS)
            for command in (8, 15):  # F_SETOWN, F_SETOWN_EX
                answer(errno.EPERM, "fcntl", masked(1, _INT, command))
            for request in (0x8901, 0x8902):  # FIOSETOWN, SIOCSPGRP
                answer(errno.EPERM, "ioctl", masked(1, _INT, request))
        with tempfile.TemporaryFile() as file:
            rules.export_bpf(file)
            file.seek(0)
            program = file.read()
        self._program = ctypes.create_string_buffer(program, len(program))

    def load(self) -> None:
        description = struct.pack("HP", len(self._program) // 8, ctypes.addressof(self._program))
        linux.prctl(22, 2, description)  # PR_SET_SECCOMP, SECCOMP_MODE_FILTER

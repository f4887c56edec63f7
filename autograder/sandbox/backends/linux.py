"""The Linux calls that Python doesn't wrap."""

import contextlib
import ctypes
import os
from typing import Any

NEW_MOUNT, NEW_IPC, NEW_USER, NEW_PID, NEW_NET = (
    0x20000,
    0x8000000,
    0x10000000,
    0x20000000,
    0x40000000,
)
CAP_DAC_OVERRIDE = 1
PR_SET_CHILD_SUBREAPER = 36

_libc = ctypes.CDLL(None, use_errno=True)


def call(name: str, *args: Any) -> int:
    converted = [os.fsencode(a) if isinstance(a, str) else ctypes.c_long(a) if isinstance(a, int) else a for a in args]
    result: int = getattr(_libc, name)(*converted)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return result


def prctl(option: int, *args: Any) -> None:
    call("prctl", option, *args, *[0] * (4 - len(args)))


def use_huge_pages() -> None:
    """Moves this process's heap into huge pages, which makes each fork and exit about a third cheaper."""
    with open("/proc/self/maps") as maps:
        regions = [fields[0].split("-") for fields in map(str.split, maps) if fields[1] == "rw-p" and fields[4] == "0"]
    for start, end in ((int(start, 16), int(end, 16)) for start, end in regions):
        with contextlib.suppress(OSError):  # kernels before 6.1 lack MADV_COLLAPSE
            call("madvise", start, end - start, 25)


def spare_uid(number: int) -> int | None:
    """A user id that no account has, distinct for each live `number`. None if we can't change user."""
    if os.geteuid():
        return None
    with open("/proc/self/uid_map") as ranges:
        ends = [int(start) + int(length) for start, _, length in map(str.split, ranges)]
    if max(ends) > 2_010_000_000:
        return 2_000_000_000 + number
    return 20_000 + number % 40_000 if max(ends) >= 60_000 else None


def give_up_privileges(uid: int | None, keep: int | None = None) -> None:
    """Becomes `uid`, if given, with no capability but `keep`, and no way to gain one."""
    if uid is not None:
        if keep is not None:
            prctl(28, 0b1100)  # PR_SET_SECUREBITS: changing user leaves capabilities alone
        os.setgroups([])
        os.setresgid(uid, uid, uid)
        os.setresuid(uid, uid, uid)
    mask = 0 if keep is None else 1 << keep
    call(
        "capset",
        (ctypes.c_uint32 * 2)(0x20080522, 0),
        (ctypes.c_uint32 * 6)(mask, mask, mask, 0, 0, 0),
    )
    if keep is not None:
        prctl(47, 2, keep)  # PR_CAP_AMBIENT_RAISE: programs that we start keep it too
    prctl(38, 1)  # PR_SET_NO_NEW_PRIVS
    prctl(4, 1)  # PR_SET_DUMPABLE: changing user hid our memory use from the judge

"""Runs a command as another kind of host would. Usage: host.py [user] [no-namespaces] [no-landlock] -- COMMAND..."""

import errno
import os
import sys
from pathlib import Path

import pyseccomp

from autograder.sandbox.backends import linux

NOBODY = 65534


def open_the_way_to(paths):
    """Python may be under a closed folder such as /root. In a private view of the disk, leave only these in it."""
    linux.call("unshare", linux.NEW_MOUNT)
    linux.call("mount", "none", "/", None, 0x44000, None)
    held = {path: os.open(path, os.O_PATH) for path in paths}
    for path, descriptor in held.items():
        for closed in [
            folder for folder in reversed(path.parents) if folder.exists() and not folder.stat().st_mode & 1
        ][:1]:
            linux.call("mount", "tmpfs", str(closed), "tmpfs", 0, "mode=755")
        if not path.exists():
            path.mkdir(parents=True)
            linux.call("mount", f"/proc/self/fd/{descriptor}", str(path), None, 0x5000, None)


def main():
    split = sys.argv.index("--")
    options, command = sys.argv[1:split], sys.argv[split + 1 :]
    if os.geteuid() == 0:
        here = Path.cwd()
        open_the_way_to([Path(sys.base_prefix), Path(__file__).parents[2], Path(sys.prefix), here])
        os.chdir(here)
        if "user" in options:
            for path in (here, *here.rglob("*")):
                os.chown(path, NOBODY, NOBODY)
            os.setgroups([])
            os.setgid(NOBODY)
            os.setuid(NOBODY)
            os.environ["HOME"] = str(here)
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    if "no-namespaces" in options:
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
    if "no-landlock" in options:
        rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
    rules.load()
    os.execv(command[0], command)


main()

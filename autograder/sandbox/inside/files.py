"""Notices when the files in a notebook's folders change."""

import builtins
import contextlib
import os

# A copy, which is out of reach of a notebook's patches.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]


def files_digest(folders: list[str]) -> int:
    """A number that changes whenever a file in these folders does."""
    device = os.stat(os.path.dirname(folders[0])).st_dev
    pending, found = list(folders), []
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_symlink():
                    found.append((entry.path, 0, 0))
                    continue
                status = entry.stat()
                if not entry.is_dir():
                    found.append((entry.path, status.st_mtime_ns, status.st_size))
                elif status.st_dev == device:  # Python itself may be mounted under /tmp
                    found.append((entry.path, 0, 0))
                    pending.append(entry.path)
    return hash(frozenset(found))

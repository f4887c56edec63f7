"""Which of the host's files student code may read: Python, its libraries, and nothing of the user's."""

import os
import site
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.errors import UserError

_PACKAGE = Path(__file__).absolute().parents[1]
_UNDER_A_PREFIX = ("bin", "sbin", "lib", "lib64", "lib32", "libexec", "share", "pyvenv.cfg")
_SYSTEM = (
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/etc/alternatives",
    "/etc/fonts",
    "/sys/devices/system/cpu",
)


def import_path() -> list[str]:
    """The grader's own, without the current folder or a checkout that merely holds this package."""
    libraries = {*site.getsitepackages(), site.getusersitepackages()}
    left_out = {
        os.getcwd(),
        str(_PACKAGE.parent),
        os.path.dirname(os.path.abspath(sys.argv[0])),
    } - libraries
    return [path for path in map(os.path.abspath, filter(None, sys.path)) if path not in left_out]


def readable_paths(secrets: Iterable[Path]) -> tuple[str, ...]:
    """Raises UserError if a secret lies under one of them."""
    prefixes = ("/", "/usr", "/usr/local", sys.prefix, sys.base_prefix)
    paths = {os.path.join(prefix, name) for prefix in prefixes for name in _UNDER_A_PREFIX}
    # Other entries of sys.path are left out: they are the user's own folders, not installed libraries.
    paths |= {path for path in import_path() if Path(path).name in ("site-packages", "dist-packages")}
    paths |= {*_SYSTEM, os.path.realpath(sys.executable)}
    paths |= {
        str(_PACKAGE / name) for name in ("__init__.py", "errors.py", "notebook", "sandbox", "student", "testing")
    }
    if os.path.islink(sys.executable):
        paths.add(os.path.join(os.path.dirname(sys.executable), os.readlink(sys.executable)))
    kept: list[str] = []
    for path in sorted(map(os.path.abspath, filter(os.path.exists, paths))):
        if not any(Path(path).is_relative_to(outer) for outer in kept):
            kept.append(path)
    real = {os.path.realpath(path): path for path in kept}
    for secret in secrets:
        resolved = secret.resolve()
        for folder in (resolved, *resolved.parents):
            if str(folder) in real:
                raise UserError(
                    f"{secret} lies under {real[str(folder)]}, which student code must be able to read to run Python. "
                    "Move it elsewhere, such as your home folder.",
                )
    return tuple(kept)

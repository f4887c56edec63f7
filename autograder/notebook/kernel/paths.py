"""The notebook's folder, and stand-ins for the paths that worked on the student's own computer.

A path that is not found is repaired only if it leads to a folder that this computer lacks, such as
Drive. A path in the notebook's own folder is left to fail, as it does in a kernel, and a test of
whether a file exists gets the truth. The forgiving run repairs those too.
"""

import builtins
import contextlib
import errno
import io
import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.notebook.kernel import repairs
from autograder.notebook.kernel.repairs import Repair

_ABSENT = (errno.ENOENT, errno.EACCES, errno.ENOTDIR, errno.EROFS, errno.EINVAL)
_WINDOWS_DRIVE = re.compile(r"[A-Za-z]:[/\\]")
_PERSONAL_FOLDER = re.compile(r"/content(/|$)|/Users/|/home/|[A-Za-z]:[/\\]")
_PICTURE = re.compile(r".*\.(png|jpg|pdf|svg)")
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")  # as in "points (1).csv"
_PATH_MODULES = ("genericpath", "posixpath", "ntpath", "pathlib")


@dataclass
class _Folder:
    home: str = ""
    forgiving: bool = False
    supplied: dict[str, str] = field(default_factory=dict)  # real paths, by lower-case file name
    written: dict[str, str] = field(default_factory=dict)  # where each repaired write went


_folder = _Folder()


def furnish(
    home: str,
    supplied: Mapping[str, str],
    submitted: Mapping[str, bytes],
    place: Callable[[str, str], object],
) -> None:
    """Makes the notebook's folder. `place` links or copies each of the assignment's files there."""
    os.mkdir(home)
    _folder.home = home
    for name, real in supplied.items():
        path = os.path.join(home, name)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        place(real, path)
        if not name.endswith(".py"):  # an import looks for those in many places
            _folder.supplied[last_part(name).casefold()] = real
    for name, content in submitted.items():
        path = os.path.join(home, name)
        if not os.path.lexists(path):
            with contextlib.suppress(OSError):  # its import will then fail, and the report says so
                os.makedirs(os.path.dirname(path), exist_ok=True)
                Path(path).write_bytes(content)


def forgive(everything: bool) -> None:
    _folder.forgiving = everything


def own_file(path: str) -> str:
    """The path within the notebook's folder, or nothing if it is outside."""
    if _folder.home and path.startswith(_folder.home + os.sep):
        return path[len(_folder.home) + 1 :].replace(os.sep, "/")
    return ""


def last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def upload(*args: Any, **kwargs: Any) -> dict[str, bytes]:
    """Colab's `files.upload()`, as if the student had picked the assignment's files."""
    repairs.record(Repair.UPLOAD)
    uploaded = {}
    for real in sorted(_folder.supplied.values()):
        name = os.path.basename(real)
        uploaded[name] = Path(real).read_bytes()
        if not os.path.lexists(name):
            shutil.copyfile(real, name)
    return uploaded


def install() -> None:
    """Must run before the libraries are imported, since some keep their own reference to `open`."""
    builtins.open = io.open = _SecondTry(io.open, _path_to_open)
    for name, other_path in _OS_FUNCTIONS.items():
        real = getattr(os, name)
        patched = _SecondTry(real, other_path)
        setattr(os, name, patched)
        for features in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if real in features:
                features.add(patched)


class _SecondTry:
    """Calls a function of a path, and again with another path if the first is not there.

    It is not a function itself, which would become a method wherever a class keeps it.
    """

    def __init__(self, real: Callable[..., Any], other_path: Callable[[str, Any], str]) -> None:
        self.__wrapped__ = real
        self.__name__ = real.__name__
        self._other_path = other_path

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except OSError as error:
            is_path = bool(args) and isinstance(args[0], str | os.PathLike)
            if not (is_path and _folder.home and error.errno in _ABSENT):
                raise
            mode = args[1] if len(args) > 1 else kwargs.get("mode", "r")
            other = self._other_path(os.fsdecode(args[0]), mode)
            if not other:
                raise
        return self.__wrapped__(other, *args[1:], **kwargs)


def _is_elsewhere(path: str) -> bool:
    """Whether the path leads to a folder outside the notebook's, which this computer lacks."""
    if _WINDOWS_DRIVE.match(path):
        return True
    absolute = os.path.abspath(path)
    if own_file(absolute):
        return False
    return not os.access(os.path.dirname(absolute), os.R_OK)


def _may_repair(in_any_run: bool) -> bool:
    if in_any_run or _folder.forgiving:
        return True
    repairs.record(Repair.WITHHELD)
    return False


def _supplied_file(path: str) -> str:
    name = last_part(path).casefold()
    return _folder.supplied.get(name) or _folder.supplied.get(_COPY_NUMBER.sub("", name), "")


def _path_to_open(path: str, mode: str) -> str:
    if set(mode) & set("wax+"):
        return _path_to_write(path)
    if path in _folder.written:
        return _folder.written[path]
    supplied = _supplied_file(path)
    if supplied and _may_repair(_is_elsewhere(path)):
        repairs.record(Repair.FILE, os.path.basename(supplied))
        return supplied
    return ""


def _path_to_write(path: str) -> str:
    if os.path.islink(path) and os.readlink(path) in _folder.supplied.values():
        # The assignment's files are read-only, so the link becomes a copy.
        os.replace(shutil.copyfile(path, f"{path}~"), path)
        return path
    is_personal = bool(_PERSONAL_FOLDER.match(path))
    is_output = is_personal or not os.path.isabs(path) or _PICTURE.fullmatch(path)
    if not ((is_output or _is_elsewhere(path)) and _may_repair(is_personal)):
        return ""
    repairs.record(Repair.FOLDER)
    nearby = os.path.join(_folder.home, f"{len(_folder.written)}-{last_part(path)}")
    return _folder.written.setdefault(path, nearby)


def _path_to_look_up(path: str, _: Any) -> str:
    if path in _folder.written:
        return _folder.written[path]
    found = _supplied_file(path)
    if path.startswith("/content") and "." not in last_part(path):
        found = _folder.home
    # A library such as NumPy looks a file up on its way to opening it.
    if found and _may_repair(_is_elsewhere(path) and not _asked_by_the_student()):
        return found
    return ""


def _asked_by_the_student() -> bool:
    frame = sys._getframe()
    while frame.f_back:
        frame = frame.f_back
        module = frame.f_globals.get("__name__", "")
        if module != __name__ and not module.startswith(_PATH_MODULES):
            break
    return module == "__main__" or bool(own_file(frame.f_code.co_filename))


def _folder_to_enter(path: str, _: Any) -> str:
    if not _PERSONAL_FOLDER.match(path):
        return ""
    repairs.record(Repair.FOLDER)
    return _folder.home


def _folder_to_list(path: str, _: Any) -> str:
    data = os.path.join(_folder.home, "data")
    if not (_PERSONAL_FOLDER.match(path) and os.path.isdir(data)):
        return ""
    repairs.record(Repair.FOLDER)
    return data


def _folder_to_make(path: str, _: Any) -> str:
    if not _PERSONAL_FOLDER.match(path):
        return ""
    return _path_to_write(path)


_OS_FUNCTIONS = {
    "stat": _path_to_look_up,
    "chdir": _folder_to_enter,
    "listdir": _folder_to_list,
    "scandir": _folder_to_list,
    "mkdir": _folder_to_make,
}

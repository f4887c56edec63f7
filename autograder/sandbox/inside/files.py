"""Lets a notebook use the paths that worked on the student's own computer."""

import builtins
import errno
import io
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.sandbox.inside.repairs import redirected, repairs

_ABSENT = (errno.ENOENT, errno.EACCES, errno.ENOTDIR, errno.EROFS)
_ANOTHER_COMPUTER = re.compile(r"/content(/|$)|/Users/|[A-Za-z]:[/\\]")
_OWN_OUTPUT = re.compile(r"\w.*/|.*\.(png|jpg|pdf|svg)$")  # in a folder beside the notebook, or a picture anywhere
_COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")

_supplied: dict[str, str] = {}
_written: dict[str, str] = {}
_home: list[str] = []


def install() -> None:
    """Must run before the libraries are imported, since some keep their own reference to `open`."""
    builtins.open = io.open = _Forgiving(io.open, _to_open)
    stand_ins = {"stat": _to_find, "chdir": _to_enter, "listdir": _to_list, "scandir": _to_list, "mkdir": _to_make}
    for name, stand_in in stand_ins.items():
        real = getattr(os, name)
        setattr(os, name, forgiving := _Forgiving(real, stand_in))
        for features in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            features.update([forgiving] if real in features else ())


class _Forgiving:
    """Tries another path when the first is not there.

    Not a function, which would turn into a method wherever a class keeps it as an attribute.
    """

    def __init__(self, real: Callable[..., Any], stand_in: Callable[[str, Any], str | None]) -> None:
        self.__wrapped__, self.__name__, self._stand_in = real, real.__name__, stand_in

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except OSError as error:
            if not (error.errno in _ABSENT and _home and args and isinstance(args[0], str | os.PathLike)):
                raise
            found = self._stand_in(os.fsdecode(args[0]), args[1] if len(args) > 1 else kwargs.get("mode", "r"))
            if not found:
                raise
        return self.__wrapped__(found, *args[1:], **kwargs)


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path.rstrip("/\\"))[-1]


def _supplied_file(path: str) -> str | None:
    name = _last_part(path).casefold()
    return _supplied.get(name) or _supplied.get(_COPY_NUMBER.sub("", name))


def _to_find(path: str, _: Any) -> str | None:
    is_colab_folder = path.startswith("/content") and "." not in _last_part(path)
    return _written.get(path) or _supplied_file(path) or (_home[0] if is_colab_folder else None)


def _to_open(path: str, mode: str) -> str | None:
    if set(mode) & set("wax+"):
        if os.path.islink(path) and os.readlink(path) in _supplied.values():  # read-only, so it becomes a copy
            os.replace(shutil.copyfile(path, f"{path}~"), path)
            return path
        if _ANOTHER_COMPUTER.match(path) or _OWN_OUTPUT.match(path):
            repairs.add("folder")
            return _written.setdefault(path, f"{_home[0]}/{len(_written)}-{_last_part(path)}")
        return None
    if path not in _written and (found := _supplied_file(path)):
        redirected.add(os.path.basename(found))
        return found
    return _written.get(path)


def _to_enter(path: str, _: Any) -> str | None:
    if not (_ANOTHER_COMPUTER.match(path) or path.startswith("/home/")):
        return None
    repairs.add("folder")
    return _home[0]


def _to_list(path: str, _: Any) -> str | None:
    if not (_ANOTHER_COMPUTER.match(path) and os.path.isdir(data := f"{_home[0]}/data")):
        return None
    repairs.add("folder")
    return data


def _to_make(path: str, _: Any) -> str | None:
    return _to_open(path, "w") if _ANOTHER_COMPUTER.match(path) else None


def upload(*args: Any, **kwargs: Any) -> dict[str, bytes]:
    """Colab's `files.upload()`, as if the student had picked the assignment's files."""
    repairs.add("upload")
    return {os.path.basename(path): Path(path).read_bytes() for path in sorted(_supplied.values())}


def furnish(home: str, supplied: str, submitted: dict[str, bytes]) -> None:
    """Fills the notebook's folder with links to the assignment's files, and with the student's own modules."""
    os.mkdir(home)
    _home.append(home)
    for folder, _, names in os.walk(supplied):
        mirror = home + folder.removeprefix(supplied)
        os.makedirs(mirror, exist_ok=True)
        for name in names:
            os.symlink(f"{folder}/{name}", f"{mirror}/{name}")
            if not name.endswith(".py"):  # importing looks for those in many places
                _supplied[name.casefold()] = f"{folder}/{name}"
    for name, content in submitted.items():
        path = os.path.join(home, name)
        if not os.path.lexists(path):
            try:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "wb") as file:
                    file.write(content)
            except OSError:
                continue  # importing it will then fail, and the report says so

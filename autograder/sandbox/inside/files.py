"""Lets a notebook find the assignment's files by whatever path worked on the student's own computer."""

import builtins
import io
import os
import re
from collections.abc import Callable
from typing import Any

_supplied: dict[str, str] = {}
redirected: set[str] = set()


def install() -> None:
    """Must run before the libraries are imported, since some keep their own reference to `open`."""
    builtins.open = io.open = _Forgiving(io.open)
    os.stat = _Forgiving(os.stat)
    for features in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        features.add(os.stat)


class _Forgiving:
    # Not a function, which would turn into a method wherever a class keeps it as an attribute.
    def __init__(self, real: Callable[..., Any]) -> None:
        self.__wrapped__, self.__name__ = real, real.__name__

    def __reduce__(self) -> str:
        return self.__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except (FileNotFoundError, PermissionError, NotADirectoryError):
            wanted = os.fspath(args[0]) if args and isinstance(args[0], str | os.PathLike) else ""
            found = _supplied.get(re.split(r"[/\\]", str(wanted))[-1].casefold())
            mode = args[1] if len(args) > 1 else kwargs.get("mode", "r")
            if not found or set(mode) & set("wax+"):
                raise
        result = self.__wrapped__(found, *args[1:], **kwargs)
        if self.__name__ == "open":
            redirected.add(os.path.basename(found))
        return result


def furnish(home: str, supplied: str, submitted: dict[str, bytes]) -> None:
    """Fills the notebook's folder with links to the assignment's files, and with the student's own modules."""
    os.mkdir(home)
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

"""The files that come with another tool's assignment."""

import fnmatch
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def files_under(name: Path, path: Path, ignored: tuple[str, ...] = ()) -> Iterator[tuple[str, Path]]:
    """Each file at or below `path`, by the name that a notebook opens."""
    spellings = (name.name, name.as_posix()) if name.name else ()  # the top folder has no name
    if any(fnmatch.fnmatch(text, pattern) for text in spellings for pattern in ignored):
        return
    if path.is_file():
        yield name.as_posix(), path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from files_under(name / child.name, child, ignored)


def mentions(code: str, name: str) -> bool:
    """Whether code could mean this file: it imports it, or has its name or its folder's in quotes."""
    path = PurePosixPath(name)
    module = re.escape(path.parts[0].removesuffix(".py"))
    if path.suffix == ".py" and re.search(rf"\b(import|from) .*\b{module}\b", code):
        return True
    folders = "|".join(re.escape(part) for part in path.parent.parts)
    return path.name in code or bool(folders and re.search(rf"""["'/]({folders})(/?["']|/[^"']*[{{*%])""", code))

"""Folders and zips as one kind of tree, whose files are read only on demand."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from autograder.errors import Unreadable
from autograder.notebook.read import MAX_BYTES

MAX_ZIP_FILES = 100_000
MAX_ZIP_INDEX = 16 * 2**20
MAX_ZIP_DEPTH = 3
MAX_ZIP_RATIO = 100
MAX_FOLDER_DEPTH = 40

_CLUTTER = {"__macosx", "__pycache__", "site-packages", "node_modules", "thumbs.db", "desktop.ini", "__zip_filename__"}
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError, OSError)
_LINK = "is a link, not a file. Submit the file itself."
_TOO_DEEP = f"lies more than {MAX_FOLDER_DEPTH} folders deep. Submit the notebook by itself."


@dataclass(frozen=True, eq=False, slots=True)
class File:
    name: str
    origin: str
    size: int
    source: Path | Callable[[], bytes]
    fault: str = ""  # why it must not be read
    zips: int = 0  # how many zips it lies in

    def read(self) -> bytes:
        """Raises Unreadable."""
        if self.fault:
            raise Unreadable(self.fault)
        if self.size > MAX_BYTES:
            raise Unreadable(
                f"{self.name} is over the limit of {MAX_BYTES // 2**20} MB. Submit it without outputs or data."
            )
        try:
            return self.source.read_bytes() if isinstance(self.source, Path) else self.source()
        except OSError as error:
            raise Unreadable(f"{self.name} could not be read: {error.strerror}.") from None


@dataclass(frozen=True, eq=False, slots=True)
class Folder:
    name: str
    origin: str
    children: list["File | Folder"] = field(default_factory=list)

    def child(self, name: str) -> "File | Folder | None":
        return next((node for node in self.children if node.name.casefold() == name.casefold()), None)


Node = File | Folder
Parts = tuple[str, ...]


def walk(nodes: Sequence[Node], above: Parts = ()) -> Iterator[tuple[Parts, File]]:
    """Each file with its path. Zips stay closed."""
    for node in nodes:
        if isinstance(node, Folder):
            yield from walk(node.children, (*above, node.name))
        else:
            yield (*above, node.name), node


def first_line(file: File) -> str:
    """Of a platform's small record. It is empty if the file can't be read."""
    try:
        return file.read()[:1000].decode("utf-8-sig", errors="replace").strip().partition("\n")[0].strip()
    except Unreadable:
        return ""


def scan(path: Path, ignore: frozenset[str]) -> Node:
    """The tree at a path that staff named, which may itself be a link. `ignore` holds real paths."""
    name, origin = _text(Path(os.path.abspath(path)).name), _text(str(path))
    if path.is_dir():
        return _scan_folder(os.path.realpath(path), name, origin, ignore, 0)
    return File(name, origin, path.stat().st_size, path)


def _scan_folder(path: str, name: str, origin: str, ignore: frozenset[str], depth: int) -> Node:
    if depth > MAX_FOLDER_DEPTH:
        return File(name, origin, 0, bytes, f"{name} {_TOO_DEEP}")
    folder = Folder(name, origin)
    try:
        with os.scandir(path) as listing:
            found = sorted(listing, key=lambda item: item.name)
        for item in found:
            if _is_clutter(item.name) or item.path in ignore:
                continue
            child = _text(item.name)
            where = f"{origin}/{child}"
            if item.is_dir(follow_symlinks=False):
                folder.children.append(_scan_folder(item.path, child, where, ignore, depth + 1))
            elif item.is_file(follow_symlinks=False):
                folder.children.append(File(child, where, item.stat().st_size, Path(item.path)))
            else:
                # A link unpacked from a student's zip could point at the solutions.
                folder.children.append(File(child, where, 0, bytes, f"{child} {_LINK}"))
    except OSError as error:
        return File(name, origin, 0, bytes, f"{name} could not be read: {error.strerror}.")
    return folder


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def _text(name: str) -> str:
    """A name that can be stored, spelt the same whether it came from macOS or elsewhere."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


class _IndexGuard(io.BufferedReader):
    """zipfile takes in a zip's whole index with one read, so refusing that read bounds its time and memory."""

    guarding = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.guarding and (size or 0) > MAX_ZIP_INDEX:
            raise _TooManyFiles
        return super().read(size)


class _TooManyFiles(Exception):
    pass


class Archives:
    """Opens zips, and keeps only the latest few open: a class can have thousands."""

    def __init__(self) -> None:
        self._open: OrderedDict[File, tuple[zipfile.ZipFile, _IndexGuard]] = OrderedDict()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1][1].close()

    def contents(self, archive: File) -> Folder:
        """Raises Unreadable."""
        if archive.zips >= MAX_ZIP_DEPTH:
            raise Unreadable(f"{archive.name} passes the limit of {MAX_ZIP_DEPTH} zips inside each other. Zip it once.")
        root = Folder(archive.name, archive.origin)
        folders: dict[Parts, Folder] = {(): root}
        for member in sorted(self._zip(archive).infolist(), key=lambda member: member.filename):
            path = _member_path(member)
            parts = tuple(part for part in path.split("/") if part not in ("", ".", ".."))
            fault = _fault(member, path)
            if fault != _ESCAPES and (path.endswith("/") or any(map(_is_clutter, parts))):
                continue
            parts = parts[: MAX_FOLDER_DEPTH + 1] or ("unnamed",)
            for end in range(1, len(parts)):
                if parts[:end] not in folders:
                    above = folders[parts[: end - 1]]
                    folders[parts[:end]] = Folder(parts[end - 1], f"{above.origin}/{parts[end - 1]}")
                    above.children.append(folders[parts[:end]])
            read = partial(self._read, archive, member)
            fault = fault and f"{path[:200]} in {archive.name} {fault}"
            file = File(parts[-1], f"{archive.origin}/{path}", member.file_size, read, fault, archive.zips + 1)
            folders[parts[:-1]].children.append(file)
        return root

    def _zip(self, archive: File) -> zipfile.ZipFile:
        if archive not in self._open:
            self._open[archive] = _open_zip(archive)
            if len(self._open) > MAX_ZIP_DEPTH:
                self._open.popitem(last=False)[1][1].close()
        self._open.move_to_end(archive)
        return self._open[archive][0]

    def _read(self, archive: File, member: zipfile.ZipInfo) -> bytes:
        again = "Make an ordinary zip, or submit the notebook by itself."
        if member.flag_bits & 1:
            raise Unreadable(f"{archive.name} needs a password. {again}")
        # Only these two can be unpacked a bounded amount at a time.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(f"{archive.name} uses an unusual kind of compression. {again}")
        try:
            with self._zip(archive).open(member) as stream:
                return stream.read(member.file_size + 1)
        except _ZIP_ERRORS as error:
            raise Unreadable(f"{archive.name} is a damaged zip ({error}). {again}") from None


def _open_zip(archive: File) -> tuple[zipfile.ZipFile, _IndexGuard]:
    stream = None
    try:
        raw: Any = io.FileIO(archive.source) if isinstance(archive.source, Path) else io.BytesIO(archive.read())
        stream = _IndexGuard(raw)
        opened = zipfile.ZipFile(stream)
        if len(opened.infolist()) > MAX_ZIP_FILES:
            raise _TooManyFiles
        stream.guarding = False
        return opened, stream
    except _TooManyFiles:
        cause = f"passes the limit of {MAX_ZIP_FILES:,} files, or {MAX_ZIP_INDEX // 2**20} MB of names, in one zip"
    except _ZIP_ERRORS as error:
        cause = f"is a damaged zip, or not a zip at all ({error})"
    if stream:
        stream.close()
    raise Unreadable(f"{archive.name} {cause}. Make the zip again, or submit the notebook by itself.")


_ESCAPES = "has a path that leads out of the zip. Zip the notebook's own folder."


def _fault(member: zipfile.ZipInfo, path: str) -> str:
    if re.search(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)", path):
        return _ESCAPES
    if stat.S_ISLNK(member.external_attr >> 16):
        return _LINK
    # A real zip is already packed, and this one would have to be unpacked just to list it.
    if path.lower().endswith(".zip") and member.file_size > max(2**20, MAX_ZIP_RATIO * member.compress_size):
        return f"unpacks past the limit of {MAX_ZIP_RATIO} times its size. Submit the notebook by itself."
    return _TOO_DEEP if path.count("/") > MAX_FOLDER_DEPTH else ""


def _member_path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & 0x800:
        # macOS writes UTF-8 names without setting the flag that says so.
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return _text(path.replace("\\", "/"))

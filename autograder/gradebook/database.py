"""The SQLite file: its tables, its version, and what its failures mean to a person."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.errors import UserError

FILENAME = "gradebook.sqlite"
APPLICATION_ID = int.from_bytes(b"MLAG")
WAIT_SECONDS = 60

# Step n takes a file from version n to n + 1. To change the schema, add a step.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        # The summary is the result without its tests, so that listing a class reads little.
        """CREATE TABLE students (
            number INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL UNIQUE, identity TEXT NOT NULL,
            key TEXT, summary TEXT, digests TEXT NOT NULL DEFAULT '{}')""",
        """CREATE TABLE work (
            student TEXT PRIMARY KEY, result TEXT NOT NULL, submission TEXT NOT NULL, content BLOB NOT NULL)""",
        "CREATE TABLE files (student TEXT, path TEXT, content BLOB NOT NULL, PRIMARY KEY (student, path))",
        """CREATE TABLE answers (
            question TEXT, student TEXT, text TEXT NOT NULL, plots INTEGER NOT NULL,
            PRIMARY KEY (student, question))""",
        """CREATE TABLE changes (
            id INTEGER PRIMARY KEY, at TEXT NOT NULL, author TEXT NOT NULL,
            student TEXT NOT NULL, question TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL)""",
        "CREATE INDEX changes_by_student ON changes (student)",
    ),
)


def to_json(value: object) -> str:
    # Pydantic's own writer fails on a lone surrogate and turns infinity into null. A student's code can cause both.
    text = json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


def connect(folder: Path, create: bool) -> sqlite3.Connection:
    path = folder / FILENAME
    if not create and not path.is_file():
        raise UserError(f"{folder} has no {FILENAME}. Give the folder that `autograder grade --out` wrote.")
    with explained(path):
        folder.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)
        try:
            _prepare(connection, path)
        except BaseException:
            connection.close()
            raise
    return connection


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    version = _version(connection, path)
    connection.execute("PRAGMA journal_mode = WAL")
    # In WAL mode this can lose the last commits to a power cut, but never to a kill, and never corrupts the file.
    connection.execute("PRAGMA synchronous = NORMAL")
    if version == len(MIGRATIONS):
        return
    with transaction(connection, path):
        for step in MIGRATIONS[_version(connection, path) :]:
            for statement in step:
                connection.execute(statement)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(connection: sqlite3.Connection, path: Path) -> int:
    owner, version, tables = connection.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if owner != APPLICATION_ID and (owner or version or tables):
        raise UserError(f"{path} is another program's database. Move it away, or choose another folder.")
    if version > len(MIGRATIONS):
        raise UserError(
            f"{path} was written by a newer ml-autograder (schema {version}; this one reads up to {len(MIGRATIONS)}). "
            "Upgrade with `pip install -U ml-autograder`."
        )
    return version


@contextmanager
def transaction(connection: sqlite3.Connection, path: Path) -> Iterator[None]:
    """All or nothing, with other writers kept out. An inner transaction joins the outer one."""
    if connection.in_transaction:
        yield
        return
    with explained(path), connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Can't write in {path.parent}: {error.strerror}. Choose another folder.") from error
    except sqlite3.DatabaseError as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if advice is None:
            raise
        raise UserError(f"Can't use {path}: {error}. {advice}") from error


_FREE_SPACE = "What was saved before is whole. Free some disk space and run the same command again."
_CHECK_ACCESS = "Check that you may write to it and to its folder, and that the disk has room."
_RESTORE = "Restore it from a backup, or grade into another folder."
_ADVICE = {
    sqlite3.SQLITE_FULL: _FREE_SPACE,
    sqlite3.SQLITE_IOERR: _FREE_SPACE,
    sqlite3.SQLITE_BUSY: "Another program is writing to it. Close that and try again.",
    sqlite3.SQLITE_CANTOPEN: _CHECK_ACCESS,
    sqlite3.SQLITE_READONLY: _CHECK_ACCESS,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_CORRUPT: _RESTORE,
}

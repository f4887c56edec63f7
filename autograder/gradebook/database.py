"""The SQLite file: opening it, its transactions, and what its failures mean to a person."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from autograder.errors import UserError

FILENAME = "gradebook.sqlite"
APPLICATION_ID = int.from_bytes(b"MLAG")
VERSION = 2
WAIT_SECONDS = 60

TABLES = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # Everyone who is on the roster, or once was.
    "CREATE TABLE people (number INTEGER PRIMARY KEY, enrolment TEXT NOT NULL)",
    # The summary is the result without its tests, so that listing a class reads little.
    """CREATE TABLE attempts (
        id INTEGER PRIMARY KEY, label TEXT NOT NULL, path TEXT NOT NULL, facts TEXT NOT NULL,
        key TEXT NOT NULL, summary TEXT NOT NULL, digests TEXT NOT NULL)""",
    "CREATE INDEX attempts_by_label ON attempts (label)",
    "CREATE INDEX attempts_by_path ON attempts (path)",
    "CREATE TABLE work (attempt INTEGER PRIMARY KEY, submission TEXT NOT NULL, content BLOB NOT NULL)",
    """CREATE TABLE files (
        attempt INTEGER, attached INTEGER, path TEXT, content BLOB NOT NULL,
        PRIMARY KEY (attempt, attached, path))""",
    "CREATE TABLE results (attempt INTEGER PRIMARY KEY, result TEXT NOT NULL)",
    """CREATE TABLE answers (
        attempt INTEGER, question TEXT, text TEXT NOT NULL, plots INTEGER NOT NULL,
        PRIMARY KEY (attempt, question))""",
    """CREATE TABLE changes (
        id INTEGER PRIMARY KEY, at TEXT NOT NULL, author TEXT NOT NULL,
        subject TEXT NOT NULL, question TEXT NOT NULL, kind TEXT NOT NULL, value TEXT NOT NULL)""",
    "CREATE INDEX changes_by_subject ON changes (subject)",
    # The rows of the class. They are worked out from the tables above whenever those change.
    """CREATE TABLE students (
        number INTEGER PRIMARY KEY AUTOINCREMENT, subject TEXT NOT NULL UNIQUE, student TEXT NOT NULL,
        identity TEXT NOT NULL, attempt INTEGER, subjects TEXT NOT NULL, allowance TEXT)""",
    "CREATE INDEX students_by_name ON students (student)",
    "CREATE INDEX students_by_attempt ON students (attempt)",
)


def to_json(value: object) -> str:
    # Pydantic's own writer fails on a lone surrogate and turns infinity into null. A student's code can cause both.
    text = json.dumps(value, ensure_ascii=False)
    return text.encode(errors="replace").decode()


class Database:
    """Each write is its own commit, unless it is inside `transaction()`."""

    def __init__(self, folder: Path, create: bool) -> None:
        self.path = folder / FILENAME
        if not create and not self.path.is_file():
            raise UserError(f"{folder} has no {FILENAME}. Give the folder that `autograder grade` wrote.")
        with self.explained():
            folder.mkdir(parents=True, exist_ok=True)
            if self.path.exists() and not self.path.stat().st_size and (folder / "grades.csv").exists():
                raise UserError(
                    f"{self.path} is empty, though there are grades beside it: a copy or a disk has failed. "
                    "Restore it from a backup. To start again without its marks, delete it."
                )
            self._connection = sqlite3.connect(self.path, timeout=WAIT_SECONDS, isolation_level=None)
            self._connection.text_factory = bytes.decode
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def _prepare(self) -> None:
        self.version()
        # With no write-ahead log, the one file holds every commit. EXTRA waits for the disk.
        for setting in ("journal_mode = DELETE", "synchronous = EXTRA", "fullfsync = ON"):
            self.read(f"PRAGMA {setting}")

    def version(self) -> int:
        """0 for a new file."""
        owner, version, tables = self.read(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )[0]
        if owner != APPLICATION_ID and (owner or version or tables):
            raise UserError(f"{self.path} is another program's database. Move it away, or choose another folder.")
        if version > VERSION:
            raise UserError(
                f"{self.path} was written by a newer ml-autograder (schema {version}; this one reads up to {VERSION}). "
                "Install the version that wrote it."
            )
        return version

    def create_tables(self) -> None:
        for statement in TABLES:
            self.write(statement)
        self.write(f"PRAGMA application_id = {APPLICATION_ID}")
        self.write(f"PRAGMA user_version = {VERSION}")

    def read(self, query: str, *values: object) -> list[Any]:
        with self.explained():
            return self._connection.execute(query, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Returns the id of the row that it inserted, if any."""
        with self.transaction():
            return self._connection.execute(statement, values).lastrowid or 0

    def setting(self, name: str) -> str:
        rows = self.read("SELECT value FROM settings WHERE name = ?", name)
        return rows[0][0] if rows else ""

    def set_setting(self, name: str, value: str) -> None:
        if value != self.setting(name):
            self.write("REPLACE INTO settings VALUES (?, ?)", name, value)

    def copy_to(self, path: Path) -> None:
        """A whole copy as of one moment, whoever else is writing."""
        with self.explained(), closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)
            (verdict,) = copy.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise UserError(f"{self.path} is damaged ({verdict}). {_RESTORE}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with other writers kept out. An inner transaction joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        with self._sqlite_explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        """For reading rows, and turning them into records."""
        try:
            with self._sqlite_explained():
                yield
        except (ValueError, KeyError, TypeError) as error:
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else repr(error)[:200]
            raise UserError(f"{self.path} has a damaged row ({cause}). {_RESTORE}") from error

    @contextmanager
    def _sqlite_explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"Can't write in {self.path.parent}: {error.strerror}. Choose another folder.") from error
        except sqlite3.DatabaseError as error:
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if advice is None:
                raise
            raise UserError(f"Can't use {self.path}: {error}. {advice}") from error


_FREE_SPACE = "What was saved before is whole. Free some disk space and run the same command again."
_CHECK_ACCESS = "Check that you may write to it and to its folder, and that the disk has room."
_RESTORE = "Restore it from a backup, or grade into another folder."
_ADVICE = {
    sqlite3.SQLITE_FULL: _FREE_SPACE,
    sqlite3.SQLITE_IOERR: _FREE_SPACE,
    sqlite3.SQLITE_BUSY: "Another program is using it. Close that and try again.",
    sqlite3.SQLITE_CANTOPEN: _CHECK_ACCESS,
    sqlite3.SQLITE_READONLY: _CHECK_ACCESS,
    sqlite3.SQLITE_NOTADB: _RESTORE,
    sqlite3.SQLITE_CORRUPT: _RESTORE,
}

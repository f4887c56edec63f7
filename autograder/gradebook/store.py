"""The gradebook: submissions, their results, and the log of what staff decided."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from autograder.course.config import Config
from autograder.errors import UserError
from autograder.gradebook import database
from autograder.gradebook.answers import Answer, answers_and_digests
from autograder.gradebook.changes import ALL, KINDS, Change, Extension, History, Mark, Reveal, extension_of, is_revealed
from autograder.gradebook.database import to_json
from autograder.gradebook.rubric import carried_over, rubric_of
from autograder.gradebook.summary import Summary, notes_of, summary_of
from autograder.notebook.cells import Cell, Notebook
from autograder.results import Record, Result
from autograder.submission import Identity, Submission

MODEL_ANSWER = "model answer to "  # with a question's id, the name of a setting


@dataclass(frozen=True)
class StoredAssignment:
    name: str
    config: Config
    handout: Notebook
    source: str
    options: dict[str, str]


@dataclass(frozen=True)
class Entry:
    """One row of the class."""

    number: int  # never changes, and stands for the student in a URL
    identity: Identity
    summary: Summary | None  # None if nothing was submitted
    digests: dict[str, str]

    def digest(self, question: str = ALL) -> str:
        return self.digests.get(question) or self.digests.get(ALL, "")


class Gradebook:
    """Each write is its own commit, unless it is inside `transaction()`."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self._path = folder / database.FILENAME
        self._connection = connection
        self._parsed: tuple[str, StoredAssignment] | None = None

    @classmethod
    def open(cls, folder: Path, create: bool = False) -> Self:
        return cls(folder, database.connect(folder, create))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        return database.transaction(self._connection, self._path)

    def set_assignment(
        self, name: str, config: Config, handout: Notebook, source: str, options: dict[str, str]
    ) -> None:
        cells = [(cell.kind, cell.source) for cell in handout]
        with self.transaction():
            if self.setting("assignment"):
                before = self.assignment()
                if before.name != name:
                    raise UserError(
                        f"{self.folder} holds the grades of {before.name}. Grade {name} into another folder."
                    )
                self._carry_rubrics(before.config, config)
            self.set_setting("assignment", json.dumps([name, config.model_dump_json(), cells, source, options]))

    def assignment(self) -> StoredAssignment:
        stored = self.setting("assignment")
        if not stored:
            raise UserError(f"Nothing has been graded into {self.folder} yet. Run `autograder grade` first.")
        if self._parsed is None or self._parsed[0] != stored:
            name, config, cells, source, options = json.loads(stored)
            handout = tuple(Cell(*cell) for cell in cells)
            self._parsed = stored, StoredAssignment(name, Config.model_validate_json(config), handout, source, options)
        return self._parsed[1]

    def _carry_rubrics(self, before: Config, after: Config) -> None:
        for name, question in after.questions.items():
            old = before.questions.get(name)
            if old and old.rubric != question.rubric:
                marks = self._changes("WHERE kind = 'Mark' AND question = ?", name)
                in_use = {item for mark in marks if isinstance(mark.value, Mark) for item in mark.value.items}
                for edit in carried_over(old, question, rubric_of(name, old, self.policy()), in_use):
                    self.decide(edit, question=name, author="assignment.toml")

    def setting(self, name: str) -> str:
        rows = self._read("SELECT value FROM settings WHERE name = ?", name)
        return rows[0][0] if rows else ""

    def set_setting(self, name: str, value: str) -> None:
        self._write("REPLACE INTO settings VALUES (?, ?)", name, value)

    def record(self, submission: Submission, result: Result, key: str) -> None:
        student = submission.identity.student
        answers, digests = answers_and_digests(submission, result)
        whole = to_json(result.model_dump(exclude_defaults=True))
        rest = to_json(submission.model_dump(exclude={"identity", "content", "files"}))
        with self.transaction():
            self._write(
                "INSERT INTO students (student, identity, key, summary, digests) VALUES (?1, ?2, ?3, ?4, ?5) "
                "ON CONFLICT (student) DO UPDATE SET identity = ?2, key = ?3, summary = ?4, digests = ?5",
                student,
                submission.identity.model_dump_json(),
                key,
                to_json(summary_of(result, notes_of(submission, result))),
                json.dumps(digests),
            )
            self._write("REPLACE INTO work VALUES (?, ?, ?, ?)", student, whole, rest, submission.content)
            self._write("DELETE FROM files WHERE student = ?", student)
            for path, content in submission.files.items():
                self._write("INSERT INTO files VALUES (?, ?, ?)", student, path, content)
            self._write("DELETE FROM answers WHERE student = ?", student)
            for question, answer in answers.items():
                self._write("INSERT INTO answers VALUES (?, ?, ?, ?)", question, student, answer.text, answer.plots)

    def update_identity(self, identity: Identity) -> None:
        self._write(
            "UPDATE students SET identity = ?1 WHERE student = ?2 AND identity != ?1",
            identity.model_dump_json(),
            identity.student,
        )

    def record_missing(self, identity: Identity) -> None:
        self._write(
            "INSERT INTO students (student, identity) VALUES (?1, ?2) "
            "ON CONFLICT (student) DO UPDATE SET identity = ?2 WHERE summary IS NULL",
            identity.student,
            identity.model_dump_json(),
        )

    def remove_missing(self, student: str) -> None:
        self._write("DELETE FROM students WHERE student = ? AND summary IS NULL", student)

    def keys(self) -> dict[str, str]:
        """What each stored result was computed from. Missing students have none."""
        return dict(self._read("SELECT student, key FROM students WHERE key IS NOT NULL"))

    def entries(self) -> Iterator[Entry]:
        """Every student, sorted. It reads in pages, so the caller may write meanwhile."""
        page = self._entries("ORDER BY student LIMIT 200")
        while page:
            yield from page
            page = self._entries("WHERE student > ? ORDER BY student LIMIT 200", page[-1].identity.student)

    def entry(self, student: str) -> Entry | None:
        return next(iter(self._entries("WHERE student = ?", student)), None)

    def numbered(self, number: int) -> Entry | None:
        return next(iter(self._entries("WHERE number = ?", number)), None)

    def _entries(self, clause: str, *values: object) -> list[Entry]:
        rows = self._read(f"SELECT number, identity, summary, digests FROM students {clause}", *values)
        return [
            Entry(
                number,
                Identity.model_validate_json(identity),
                Summary(*json.loads(summary)) if summary else None,
                json.loads(digests),
            )
            for number, identity, summary, digests in rows
        ]

    def submission(self, student: str) -> Submission:
        identity, rest, content = self._work("identity, submission, content", student)
        files = dict(self._read("SELECT path, content FROM files WHERE student = ? ORDER BY rowid", student))
        return Submission(identity=json.loads(identity), content=content, files=files, **json.loads(rest))

    def result(self, student: str) -> Result:
        return Result.model_validate_json(self._work("result", student)[0])

    def _work(self, columns: str, student: str) -> Any:
        rows = self._read(f"SELECT {columns} FROM work JOIN students USING (student) WHERE student = ?", student)
        if not rows:
            raise UserError(f"{self.folder} holds no submission from {student}. See grades.csv for the names.")
        return rows[0]

    def answers(self, question: str) -> dict[str, Answer]:
        rows = self._read("SELECT student, text, plots FROM answers WHERE question = ?", question)
        return {student: Answer(text, plots) for student, text, plots in rows}

    def decide(self, decision: Record, student: str = ALL, question: str = ALL, author: str = "") -> None:
        self._write(
            "INSERT INTO changes (at, author, student, question, kind, value) VALUES (?, ?, ?, ?, ?, ?)",
            datetime.now(UTC).isoformat(timespec="seconds"),
            author,
            student,
            question,
            type(decision).__name__,
            decision.model_dump_json(exclude_defaults=True),
        )

    def set_extension(self, student: str, due: datetime | None) -> None:
        with self.transaction():
            if due != extension_of(student, History(self._changes("WHERE student = ?", student))):
                self.decide(Extension(due=due), student)

    def set_revealed(self, revealed: bool) -> None:
        with self.transaction():
            if revealed != is_revealed(self.policy()):
                self.decide(Reveal(revealed=revealed))

    def policy(self) -> History:
        """What staff decided for the whole class."""
        return History(self._changes("WHERE student = ?", ALL))

    def history(self, identity: Identity) -> History:
        """What staff decided about a student's work, which the members of a group share."""
        team = (identity.student, *identity.group)
        return History(self._changes(f"WHERE student IN ({', '.join('?' * len(team))})", *team))

    def roll(self, question: str | None = None) -> Iterator[tuple[Entry, History]]:
        """Every student with their history, or with only the part of it that concerns one question."""
        by_student: dict[str, list[Change[Record]]] = {}
        for change in self._changes("WHERE ?1 IS NULL OR question = ?1", question):
            by_student.setdefault(change.student, []).append(change)
        for entry in self.entries():
            team = {entry.identity.student, *entry.identity.group}
            changes = [change for student in team for change in by_student.get(student, [])]
            yield entry, History(sorted(changes, key=lambda change: change.id))

    def log(self, first: int, last: int) -> Sequence[Change[Record]]:
        return self._changes("WHERE id BETWEEN ? AND ?", first, last)

    def last_change(self) -> int:
        return self._read("SELECT coalesce(max(id), 0) FROM changes")[0][0]

    def _changes(self, clause: str, *values: object) -> list[Change[Record]]:
        rows = self._read(f"SELECT * FROM changes {clause} ORDER BY id", *values)
        return [
            Change(number, at, author, student, question, KINDS[kind].model_validate_json(value))
            for number, at, author, student, question, kind, value in rows
        ]

    def _read(self, query: str, *values: object) -> list[Any]:
        with database.explained(self._path):
            return self._connection.execute(query, values).fetchall()

    def _write(self, statement: str, *values: object) -> None:
        with self.transaction():
            self._connection.execute(statement, values)

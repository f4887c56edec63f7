"""The gradebook: the rows of the class, their work, and the log of what staff decided."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, NamedTuple, Self

from autograder.course.config import Config
from autograder.errors import UserError
from autograder.gradebook.answers import Answer
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.changes import (
    ALL,
    KINDS,
    Change,
    Decision,
    Extension,
    History,
    Mark,
    Override,
    Reveal,
    is_revealed,
)
from autograder.gradebook.database import VERSION, Database
from autograder.gradebook.roll import ATTEMPT
from autograder.gradebook.rubric import carried_over, rubric_of
from autograder.gradebook.summary import Summary
from autograder.notebook.cells import Cell, Notebook
from autograder.results import Record, Result
from autograder.submission import Identity, Submission
from autograder.times import zone_named

MODEL_ANSWER = "model answer to "  # with a question's id, the name of a setting
TIMEZONE = "timezone"


@dataclass(frozen=True)
class StoredAssignment:
    name: str
    config: Config
    handout: Notebook
    source: str
    options: dict[str, str]


class Allowance(NamedTuple):
    """What the term grants one student on this assignment."""

    extra_days: int = 0
    slip_days: int = 0  # spent here
    slip_days_left: int | None = None  # after this assignment; None if the course has none


@dataclass(frozen=True)
class Entry:
    """One row of the class."""

    number: int  # never changes, and stands for the student in a URL
    identity: Identity
    summary: Summary | None  # of the attempt that counts; None if nothing was submitted
    digests: dict[str, str]
    attempt: int | None = None
    subject: str = ""  # the person or sender
    subjects: tuple[str, ...] = ()  # with all their files' senders and attempts
    allowance: Allowance = Allowance()

    def digest(self, question: str = ALL) -> str:
        return self.digests.get(question) or self.digests.get(ALL, "")

    @property
    def attempts(self) -> list[int]:
        return sorted(int(each.removeprefix(ATTEMPT)) for each in self.subjects if each.startswith(ATTEMPT))


class Gradebook:
    """Each write is its own commit, unless it is inside `transaction()`."""

    def __init__(self, folder: Path, database: Database) -> None:
        self.folder = folder
        self.database = database
        self.attempts = Attempts(database)
        self._parsed: tuple[str, StoredAssignment] | None = None

    @classmethod
    def open(cls, folder: Path, create: bool = False) -> Self:
        book = cls(folder, Database(folder, create))
        try:
            if book.database.version() < VERSION:
                from autograder.gradebook.migration import migrate

                migrate(book)
        except BaseException:
            book.close()
            raise
        return book

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        return self.database.transaction()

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
            with self.database.explained():
                name, settings, cells, source, options = json.loads(stored)
                config, handout = Config.model_validate_json(settings), tuple(Cell(*cell) for cell in cells)
            self._parsed = stored, StoredAssignment(name, config, handout, source, options)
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
        return self.database.setting(name)

    def set_setting(self, name: str, value: str) -> None:
        self.database.set_setting(name, value)

    def zone(self) -> tzinfo | None:
        """For a time that names none: the course's zone, or else the deadline's offset."""
        if name := self.setting(TIMEZONE):
            return zone_named(name)
        deadline = self.assignment().config.deadline
        return deadline.due.tzinfo if deadline else None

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

    def counting(self, attempt: int) -> list[Entry]:
        """The students for whom this attempt counts."""
        return self._entries("WHERE attempt = ?", attempt)

    def _entries(self, clause: str, *values: object) -> list[Entry]:
        rows = self.database.read(
            "SELECT number, identity, summary, digests, attempt, subject, subjects, allowance "
            f"FROM students LEFT JOIN attempts ON attempt = id {clause}",
            *values,
        )
        with self.database.explained():
            return [_entry(*row) for row in rows]

    def set_allowance(self, entry: Entry, allowance: Allowance) -> None:
        self.database.write("UPDATE students SET allowance = ? WHERE number = ?", json.dumps(allowance), entry.number)

    def submission(self, student: str) -> Submission:
        return self.attempts.submission(self._attempt_of(student))

    def result(self, student: str) -> Result:
        return self.attempts.result(self._attempt_of(student))

    def _attempt_of(self, student: str) -> int:
        rows = self.database.read("SELECT attempt FROM students WHERE student = ? AND attempt NOT NULL", student)
        if not rows:
            raise UserError(f"{self.folder} holds no submission from {student}. See grades.csv for the names.")
        return rows[0][0]

    def answers(self, question: str) -> dict[str, Answer]:
        query = "SELECT student, text, plots FROM students JOIN answers USING (attempt) WHERE question = ?"
        return {student: Answer(text, plots) for student, text, plots in self.database.read(query, question)}

    def decide(self, decision: Record, student: str = ALL, question: str = ALL, author: str = "") -> None:
        """An extension is the person's. Any other decision goes with the work, which a group shares."""
        subject = ALL
        if student != ALL:
            entry = self.entry(student)
            if entry is None:
                raise UserError(f"{self.folder} has no student {student}. See grades.csv for the names.")
            is_personal = isinstance(decision, Extension) or entry.attempt is None
            subject = entry.subject if is_personal else f"{ATTEMPT}{entry.attempt}"
            if isinstance(decision, Override) and entry.summary:
                decision = decision.model_copy(update={"tests_gave": entry.summary.scores.get(question)})
        self.log_under(subject, decision, question, author)

    def log_under(self, subject: str, decision: Record, question: str = ALL, author: str = "") -> None:
        self.database.write(
            "INSERT INTO changes (at, author, subject, question, kind, value) VALUES (?, ?, ?, ?, ?, ?)",
            datetime.now(UTC).isoformat(timespec="seconds"),
            author,
            subject,
            question,
            type(decision).__name__,
            decision.model_dump_json(exclude_defaults=True),
        )

    def set_revealed(self, revealed: bool) -> None:
        with self.transaction():
            if revealed != is_revealed(self.policy()):
                self.decide(Reveal(revealed=revealed))

    def policy(self) -> History:
        """What staff decided for the whole class."""
        return History(self._changes("WHERE subject = ?", ALL))

    def history(self, identity: Identity) -> History:
        """What staff decided about a student and their work."""
        subjects = "SELECT listed.value FROM students, json_each(subjects) AS listed WHERE student = ?"
        changes = self._changes(f"WHERE subject IN ({subjects})", identity.student)
        return History(replace(change, student=identity.student) for change in changes)

    def roll(self, question: str | None = None) -> Iterator[tuple[Entry, History]]:
        """Every student with their history, or with only the part of it that concerns one question."""
        changes = _by_subject(self._changes("WHERE ?1 IS NULL OR question = ?1", question))
        for entry in self.entries():
            yield entry, history_of(changes, entry.subjects, entry.identity.student)

    def changes_by_subject(self, kind: type[Decision]) -> dict[str, list[Change[Decision]]]:
        return _by_subject(self._changes("WHERE kind = ?", kind.__name__))

    def log(self, first: int, last: int) -> Sequence[Change[Record]]:
        """A change names one student whom it now concerns, or else its subject."""
        changes = self._changes("WHERE id BETWEEN ? AND ?", first, last)
        students = dict(self.database.read("SELECT listed.value, student FROM students, json_each(subjects) AS listed"))
        return [replace(change, student=students.get(change.student, change.student)) for change in changes]

    def last_change(self) -> int:
        return self.database.read("SELECT coalesce(max(id), 0) FROM changes")[0][0]

    def _changes(self, clause: str, *values: object) -> list[Change[Any]]:
        """Each has its subject in place of a student."""
        rows = self.database.read(f"SELECT * FROM changes {clause} ORDER BY id", *values)
        with self.database.explained():
            return [
                Change(number, at, author, subject, question, KINDS[kind].model_validate_json(value))
                for number, at, author, subject, question, kind, value in rows
            ]


def history_of(changes: Mapping[str, Sequence[Change[Any]]], subjects: Iterable[str], student: str = "") -> History:
    own = [change for subject in subjects for change in changes.get(subject, ())]
    own.sort(key=lambda change: change.id)
    return History(Change(each.id, each.at, each.author, student, each.question, each.value) for each in own)


def _by_subject(changes: Iterable[Change[Decision]]) -> dict[str, list[Change[Decision]]]:
    by_subject = defaultdict(list)
    for change in changes:
        by_subject[change.student].append(change)
    return by_subject


def _entry(
    number: int,
    identity: str,
    summary: str | None,
    digests: str | None,
    attempt: int | None,
    subject: str,
    subjects: str,
    allowance: str | None,
) -> Entry:
    return Entry(
        number,
        Identity.model_validate_json(identity),
        Summary(*json.loads(summary)) if summary else None,
        json.loads(digests or "{}"),
        attempt,
        subject,
        tuple(json.loads(subjects)),
        Allowance(*json.loads(allowance or "[]")),
    )

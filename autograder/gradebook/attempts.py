"""Every attempt that was ever given to `grade`, with its files and its result. None is overwritten."""

import json
import os
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from autograder.gradebook.answers import answers_and_digests, digest_of
from autograder.gradebook.changes import ALL
from autograder.gradebook.database import Database, to_json
from autograder.gradebook.summary import Summary, notes_of, summary_of
from autograder.results import Record, Result
from autograder.submission import Receipt, Submission

NOT_GRADED = Result(status="error", cause="It has not been graded yet. Run `autograder grade` again.")
_WAITING = {ALL: "not graded"}


class Attempt(Record):
    id: int = 0
    receipt: Receipt
    path: str  # where it was last found, from the gradebook's folder
    work: str  # a digest of the notebook and its modules
    attached: str = ""  # and of its PDFs and photos
    # Each folder that it was found in. Of two attempts under one name there, the higher count came later.
    places: dict[str, int] = {}
    # What the roster gave as its time. A group's members may each give one. None until a roster has been asked.
    listed_times: tuple[datetime, ...] | None = None
    misread: bool = False  # its files have since been split into students in another way

    @property
    def label(self) -> str:
        return ", ".join(sorted(sender.label for sender in self.receipt.senders))

    def has_work_of(self, other: "Attempt") -> bool:
        return (self.work, self.attached) == (other.work, other.attached)


class Attempts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, receipt: Receipt, submission: Submission, found_in: str) -> Attempt:
        """Stores an attempt, or recognises one that is stored already. `found_in` is its folder or zip."""
        new = Attempt(
            receipt=receipt,
            path=self._relative(receipt.origin),
            work=_digest([submission.content or submission.problem.encode()], submission.files),
            attached=_digest([], submission.attachments) if submission.attachments else "",
        )
        with self._database.transaction():
            known = self._select("WHERE label = ? OR path = ?", new.label, new.path)
            stored = next((each for each in known if _is_same(each, new)), None) or self._insert(new, submission)
            if new.attached and not stored.attached:
                self._write_files(stored.id, submission.attachments, attached=True)
                self._database.write("UPDATE attempts SET key = '' WHERE id = ?", stored.id)
            place = self._relative(found_in)
            rivals = [each.places.get(place, 0) for each in known if each.id != stored.id]
            count = max(stored.places.get(place, 0), max(rivals, default=0) + 1)
            seen = stored.model_copy(
                update={
                    "receipt": stored.receipt if _says_less(receipt, stored.receipt) else receipt,
                    "path": new.path,
                    "attached": new.attached or stored.attached,
                    "places": stored.places | {place: count},
                    "misread": False,
                }
            )
            if seen != stored:
                self.update(seen)
            return seen

    def _relative(self, origin: str) -> str:
        """The same wherever the command was run from, and after the course's folder is renamed."""
        return os.path.relpath(os.path.realpath(origin), os.path.realpath(self._database.path.parent))

    def _insert(self, new: Attempt, submission: Submission) -> Attempt:
        number = self._database.write("INSERT INTO attempts VALUES (NULL, '', '', '', '', '', ?)", json.dumps(_WAITING))
        rest = to_json(submission.model_dump(exclude={"content", "files", "attachments"}))
        self._database.write("INSERT INTO work VALUES (?, ?, ?)", number, rest, submission.content)
        self._write_files(number, submission.files, attached=False)
        self._write_files(number, submission.attachments, attached=True)
        self._write_result(number, submission, NOT_GRADED, "")
        return new.model_copy(update={"id": number})

    def _write_files(self, attempt: int, files: dict[str, bytes], attached: bool) -> None:
        for path, content in files.items():
            self._database.write("INSERT INTO files VALUES (?, ?, ?, ?)", attempt, attached, path, content)

    def update(self, attempt: Attempt) -> None:
        facts = attempt.model_dump_json(exclude_defaults=True)
        statement = "UPDATE attempts SET label = ?, path = ?, facts = ? WHERE id = ?"
        self._database.write(statement, attempt.label, attempt.path, facts, attempt.id)

    def set_result(self, attempt: int, submission: Submission, result: Result, key: str) -> None:
        """`key` says what the result was computed from."""
        answers, digests = answers_and_digests(submission, result, self._digests_before(attempt))
        with self._database.transaction():
            self._write_result(attempt, submission, result, key)
            self._database.write("UPDATE attempts SET digests = ? WHERE id = ?", json.dumps(digests), attempt)
            self._database.write("DELETE FROM answers WHERE attempt = ?", attempt)
            for question, answer in answers.items():
                self._database.write(
                    "INSERT INTO answers VALUES (?, ?, ?, ?)", attempt, question, answer.text, answer.plots
                )

    def _write_result(self, attempt: int, submission: Submission, result: Result, key: str) -> None:
        summary = to_json(summary_of(result, notes_of(submission, result)))
        self._database.write("UPDATE attempts SET key = ?, summary = ? WHERE id = ?", key, summary, attempt)
        whole = to_json(result.model_dump(exclude_defaults=True))
        self._database.write("REPLACE INTO results VALUES (?, ?)", attempt, whole)

    def every(self) -> list[Attempt]:
        return self._select("")

    def with_ids(self, ids: Iterable[int]) -> list[Attempt]:
        return self._select("WHERE id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def keys(self) -> dict[int, str]:
        """What each result was computed from. It is empty for an attempt that waits to be graded."""
        return dict(self._database.read("SELECT id, key FROM attempts ORDER BY label, id"))

    def with_status(self, status: str) -> set[int]:
        # A summary is a JSON list that begins with the status.
        rows = self._database.read("SELECT id FROM attempts WHERE summary LIKE ?", f'["{status}",%')
        return {number for (number,) in rows}

    def summary(self, attempt: int) -> Summary:
        with self._database.explained():
            return Summary(*json.loads(self._column("summary FROM attempts WHERE id", attempt)))

    def submission(self, attempt: int) -> Submission:
        with self._database.explained():
            rest = json.loads(self._column("submission FROM work WHERE attempt", attempt))
            content = self._column("content FROM work WHERE attempt", attempt)
            files, attachments = (self._files(attempt, attached) for attached in (False, True))
            return Submission(content=content, files=files, attachments=attachments, **rest)

    def origin(self, attempt: int) -> str:
        """Where the file that was graded lay."""
        with self._database.explained():
            return json.loads(self._column("submission FROM work WHERE attempt", attempt))["origin"]

    def result(self, attempt: int) -> Result:
        with self._database.explained():
            return Result.model_validate_json(self._column("result FROM results WHERE attempt", attempt))

    def _files(self, attempt: int, attached: bool) -> dict[str, bytes]:
        query = "SELECT path, content FROM files WHERE attempt = ? AND attached = ? ORDER BY rowid"
        return dict(self._database.read(query, attempt, attached))

    def _digests_before(self, attempt: int) -> dict[str, str]:
        """Those that staff may have marked: its own, or else those of its sender's last graded attempt."""
        rows = self._database.read(
            "SELECT digests FROM attempts WHERE label = (SELECT label FROM attempts WHERE id = ?1) AND digests != ?2 "
            "ORDER BY id = ?1 DESC, id DESC LIMIT 1",
            attempt,
            json.dumps(_WAITING),
        )
        with self._database.explained():
            return json.loads(rows[0][0]) if rows else {}

    def _column(self, source: str, attempt: int) -> Any:
        ((value,),) = self._database.read(f"SELECT {source} = ?", attempt)
        return value

    def _select(self, clause: str, *values: object) -> list[Attempt]:
        rows = self._database.read(f"SELECT facts FROM attempts {clause} ORDER BY id", *values)
        with self._database.explained():
            return [Attempt.model_validate_json(facts) for (facts,) in rows]


def _is_same(stored: Attempt, new: Attempt) -> bool:
    """The same files, unless the platform says that they were sent twice."""
    if stored.work != new.work or (stored.attached and new.attached and stored.attached != new.attached):
        return False
    first, second = stored.receipt, new.receipt
    same_stamp = first.stamp == second.stamp != ""
    return same_stamp or first.order is None or second.order is None or first.order == second.order


def _says_less(receipt: Receipt, stored: Receipt) -> bool:
    """Seeing the same work again never takes away what was known about it."""
    lost_order = receipt.order is None and stored.order is not None
    return receipt.senders == stored.senders and (lost_order or bool(receipt.doubt and not stored.doubt))


def _digest(contents: list[bytes], files: dict[str, bytes]) -> str:
    named = [part for name in sorted(files) for part in (name.encode(), files[name])]
    return digest_of([*contents, *named])

"""What staff decide. Each decision is a line in the gradebook's log, and the latest on a subject is in force."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, Literal, TypeVar

from pydantic import AwareDatetime, FiniteFloat

from autograder.results import Record

# Stands for the student in a decision about the whole class, and for the question in one about a whole submission.
ALL = ""


class Mark(Record):
    """A written answer's mark. It holds rubric items rather than their points, so that it follows the rubric."""

    digest: str  # of the answer that was marked
    items: tuple[str, ...] = ()
    adjustment: FiniteFloat = 0.0
    comment: str = ""
    withdrawn: bool = False  # the answer is back to unmarked


class Override(Record):
    digest: str  # of the work that staff were looking at
    score: FiniteFloat | None  # None takes the override back
    reason: str = ""


class Comment(Record):
    text: str


class Acceptance(Record):
    """Staff vouch for scores that the grader would not."""

    digest: str


class Extension(Record):
    due: AwareDatetime | None


class Regrade(Record):
    """Only for the log."""


class Drop(Record):
    mode: Literal["leave-out", "full-marks"] | None  # None restores the question
    reason: str = ""


class RubricEdit(Record):
    """Adds an item, or changes one. An item of assignment.toml has its text there as its id."""

    id: str
    text: str
    points: FiniteFloat


class Reveal(Record):
    revealed: bool


KINDS: dict[str, type[Record]] = {
    kind.__name__: kind for kind in (Mark, Override, Comment, Acceptance, Extension, Regrade, Drop, RubricEdit, Reveal)
}
Decision = TypeVar("Decision", bound=Record, covariant=True)


@dataclass(frozen=True)
class Change(Generic[Decision]):
    id: int
    at: str
    author: str
    student: str
    question: str
    value: Decision


class History:
    """The changes that bear on one student or on the whole class, oldest first."""

    def __init__(self, changes: Iterable[Change[Record]] = ()) -> None:
        self.changes = list(changes)
        self._subjects: dict[tuple[type, str], list[Change]] = {}
        for change in self.changes:
            self._subjects.setdefault((type(change.value), change.question), []).append(change)

    def every(self, kind: type[Decision], question: str = ALL) -> list[Change[Decision]]:
        return self._subjects.get((kind, question), [])

    def latest(self, kind: type[Decision], question: str = ALL) -> Decision | None:
        changes = self.every(kind, question)
        return changes[-1].value if changes else None

    def version(self, kind: type[Record], question: str = ALL) -> int:
        """What an editor must have seen in order to replace the decision."""
        changes = self.every(kind, question)
        return changes[-1].id if changes else 0


def extension_of(student: str, history: History) -> datetime | None:
    own = [change.value.due for change in history.every(Extension) if change.student == student]
    return own[-1] if own else None


def is_revealed(policy: History) -> bool:
    return policy.latest(Reveal) == Reveal(revealed=True)


def mark_of(question: str, digest: str, history: History) -> Mark | None:
    """The mark in force, which is the last one given to this very answer."""
    marks = [change.value for change in history.every(Mark, question) if change.value.digest == digest]
    return marks[-1] if marks and not marks[-1].withdrawn else None

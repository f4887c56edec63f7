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
    tests_gave: FiniteFloat | None = None  # the automatic score that staff were looking at


class Total(Record):
    """The final score for work that has no scores of its own, such as a missing or unreadable submission."""

    digest: str  # of the work that staff were looking at
    score: FiniteFloat | None  # None takes the total back
    reason: str = ""


class Comment(Record):
    text: str


class LineComment(Record):
    """A comment on one line of code. The last with each id is in force, and one with no text is removed."""

    id: str
    text: str
    cell: str  # a digest of the cell's code, which finds the cell again in a later submission
    number: int  # the cell's number when the comment was made
    line: int  # counted from 1
    code: str  # the line itself


class Acceptance(Record):
    """Staff vouch for scores that the grader would not."""

    digest: str


class Extension(Record):
    due: AwareDatetime | None


class Settlement(Record):
    """Staff say whose a file is."""

    owners: tuple[str, ...] | None  # the rows that get it, or none to ignore it; None takes it back
    summary: str  # for the log


class Selection(Record):
    """Staff choose the attempt that counts."""

    attempt: int | None  # None goes back to the usual rule
    among: tuple[int, ...] = ()  # the attempts that there were
    summary: str  # for the log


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
    removed: bool = False


class RubricStart(Record):
    """Changes whether marks count down from full or up from 0. Earlier marks keep the start that they had."""

    from_full: bool
    was_from_full: bool


class Reveal(Record):
    revealed: bool


_OF_WORK = (Mark, Override, Total, Comment, LineComment, Acceptance, Extension, Settlement, Selection, Regrade)
_OF_THE_CLASS = (Drop, RubricEdit, RubricStart, Reveal)
KINDS: dict[str, type[Record]] = {kind.__name__: kind for kind in (*_OF_WORK, *_OF_THE_CLASS)}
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


def last_mark(question: str, digest: str, history: History) -> Change[Mark] | None:
    """The last mark that was given to this very answer, or taken back from it."""
    marks = [change for change in history.every(Mark, question) if change.value.digest == digest]
    return marks[-1] if marks else None


def line_comments(history: History) -> list[Change[LineComment]]:
    latest = {change.value.id: change for change in history.every(LineComment)}
    return [change for change in latest.values() if change.value.text]

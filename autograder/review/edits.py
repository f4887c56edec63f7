"""The changes that a TA asks for in a form. Each says which version it replaces, so none overwrites another unseen.

A request that arrives twice, because its reply was lost, changes nothing the second time.
"""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, FiniteFloat, StringConstraints

from autograder.course.config import Question
from autograder.errors import UserError
from autograder.gradebook import changes
from autograder.gradebook.changes import ALL, Change, History
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.reports.work import Work, code_digest
from autograder.results import Record
from autograder.review.log import describe

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]
Number = Annotated[int, Field(ge=0, lt=2**63)]


class Conflict(UserError):
    """What the TA was looking at has changed since."""


class Edit(Record):
    def apply(self, book: Gradebook, author: str) -> None:
        """Runs inside one transaction, so it is saved whole or not at all."""
        raise NotImplementedError


class Replacement(Edit):
    """An edit of something that another TA may edit too."""

    version: int

    def is_new(self, book: Gradebook, decision: Record, earlier: Sequence[Change[Record]]) -> bool:
        """False if this very decision has been saved meanwhile. Raises Conflict if another has."""
        if not earlier or earlier[-1].id == self.version:
            return True
        last = earlier[-1]
        if all(getattr(last.value, name) == getattr(decision, name) for name in decision.model_fields_set):
            return False
        raise Conflict(
            f"Not saved: {last.author or 'someone'} changed this while you were looking.\n"
            f"{describe(last, scheme_of(book))}.\nSave yours again to replace that."
        )


class RubricItemEdit(Replacement):
    question: str
    id: str
    text: Text
    points: FiniteFloat
    removed: bool = False

    def apply(self, book: Gradebook, author: str) -> None:
        worth = _rubric(book, self.question).points
        if not self.removed and (not self.text or abs(self.points) > worth):
            raise UserError(f"A rubric item needs some text, and points between -{worth:g} and {worth:g}.")
        item = changes.RubricEdit(id=self.id, text=self.text, points=self.points, removed=self.removed)
        if self.is_new(book, item, _item_changes(book.policy(), self.question, self.id)):
            book.decide(item, ALL, self.question, author)


class RubricStartEdit(Edit):
    question: str
    from_full: bool

    def apply(self, book: Gradebook, author: str) -> None:
        was = _rubric(book, self.question).from_full
        if was != self.from_full:
            book.decide(changes.RubricStart(from_full=self.from_full, was_from_full=was), ALL, self.question, author)


class DropEdit(Replacement):
    question: str
    mode: Literal["leave-out", "full-marks"] | None = None
    reason: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        _question(book, self.question)
        if self.mode and not self.reason:
            raise UserError("Give a reason for dropping the question. Students will read it.")
        drop = changes.Drop(mode=self.mode, reason=self.reason)
        if self.is_new(book, drop, book.policy().every(changes.Drop, self.question)):
            book.decide(drop, ALL, self.question, author)


class OverrideEdit(Replacement):
    student: Number
    question: str
    digest: str = ""
    score: FiniteFloat | None = None
    reason: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        entry, question = entry_of(book, self.student), _question(book, self.question)
        history = book.history(entry.identity)
        _check_work(entry, self.question, self.digest)
        if scheme_of(book).grade(entry, history).parts[self.question].source in ("leave-out", "full-marks"):
            title = question.title or self.question
            raise Conflict(f"Not saved: “{title}” is dropped for everyone. Restore it on the overview first.")
        if self.score is not None and not 0 <= self.score <= question.points:
            raise UserError(f"Give a score between 0 and {question.points:g}.")
        if self.score is not None and not self.reason:
            raise UserError("Give a reason for the new score. The student will read it.")
        override = changes.Override(digest=self.digest, score=self.score, reason=self.reason)
        if self.is_new(book, override, history.every(changes.Override, self.question)):
            book.decide(override, entry.identity.student, self.question, author)


class TotalEdit(Replacement):
    student: Number
    digest: str = ""
    score: FiniteFloat | None = None
    reason: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        entry, most = entry_of(book, self.student), scheme_of(book).most
        _check_work(entry, ALL, self.digest)
        if self.score is not None and not 0 <= self.score <= most:
            raise UserError(f"Give a total between 0 and {most:g}.")
        total = changes.Total(digest=self.digest, score=self.score, reason=self.reason)
        if self.is_new(book, total, book.history(entry.identity).every(changes.Total)):
            book.decide(total, entry.identity.student, ALL, author)


class CommentEdit(Replacement):
    student: Number
    text: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        identity, comment = entry_of(book, self.student).identity, changes.Comment(text=self.text)
        if self.is_new(book, comment, book.history(identity).every(changes.Comment)):
            book.decide(comment, identity.student, ALL, author)


class LineCommentEdit(Replacement):
    student: Number
    id: str
    cell: str
    number: int
    line: int
    text: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        entry = entry_of(book, self.student)
        history = book.history(entry.identity)
        earlier = [change for change in history.every(changes.LineComment) if change.value.id == self.id]
        code = earlier[-1].value.code if earlier else self._code(Work(book, entry, history))
        comment = changes.LineComment(code=code, **self.model_dump(exclude={"student", "version"}))
        if self.is_new(book, comment, earlier):
            book.decide(comment, entry.identity.student, ALL, author)

    def _code(self, work: Work) -> str:
        cell = next((cell for cell in work.cells if code_digest(cell) == self.cell), None)
        if cell is None:
            raise Conflict(_NEW_WORK)
        lines = cell.source.split("\n")
        if not 1 <= self.line <= len(lines):
            raise UserError(f"Give a line between 1 and {len(lines)}.")
        return lines[self.line - 1][:500]


class ExtensionEdit(Replacement):
    student: Number
    due: AwareDatetime | None = None

    def apply(self, book: Gradebook, author: str) -> None:
        identity, deadline = entry_of(book, self.student).identity, book.assignment().config.deadline
        if deadline is None:
            raise UserError("This assignment has no deadline. Add one to assignment.toml and grade again.")
        if self.due and not (deadline.due < self.due and self.due.year < 9999):
            raise UserError("An extension must end after the deadline. Check the date.")
        extension = changes.Extension(due=self.due and self.due.astimezone(book.zone()))
        if self.is_new(book, extension, book.history(identity).every(changes.Extension)):
            # A group's members share one submission, and so one time by which it is due.
            for student in dict.fromkeys([identity.student, *identity.group]):
                book.decide(extension, student, ALL, author)


class AcceptEdit(Edit):
    student: Number
    digest: str

    def apply(self, book: Gradebook, author: str) -> None:
        entry, acceptance = entry_of(book, self.student), changes.Acceptance(digest=self.digest)
        _check_work(entry, ALL, self.digest)
        if book.history(entry.identity).latest(changes.Acceptance) != acceptance:
            book.decide(acceptance, entry.identity.student, ALL, author)


EDITS: dict[str, type[Edit]] = {
    "rubric": RubricItemEdit,
    "start": RubricStartEdit,
    "drop": DropEdit,
    "override": OverrideEdit,
    "total": TotalEdit,
    "comment": CommentEdit,
    "line": LineCommentEdit,
    "extension": ExtensionEdit,
    "accept": AcceptEdit,
}
_NEW_WORK = "Not saved: new work was submitted while you were looking. Read it, and save again."


def entry_of(book: Gradebook, number: int) -> Entry:
    entry = book.numbered(number)
    if entry is None:
        raise Conflict(f"There is no student {number} in this gradebook. Go back to the overview.")
    return entry


def item_version(policy: History, question: str, item: str) -> int:
    return max((change.id for change in _item_changes(policy, question, item)), default=0)


def _item_changes(policy: History, question: str, item: str) -> list[Change[changes.RubricEdit]]:
    return [change for change in policy.every(changes.RubricEdit, question) if change.value.id == item]


def _question(book: Gradebook, name: str) -> Question:
    questions = scheme_of(book).config.questions
    if name not in questions:
        raise UserError(f"The assignment has no question {name}. Go back to the overview.")
    return questions[name]


def _rubric(book: Gradebook, name: str) -> Rubric:
    if not _question(book, name).written:
        raise UserError(f"{name} is not marked by hand. Override its score instead.")
    return scheme_of(book).rubrics[name]


def _check_work(entry: Entry, question: str, digest: str) -> None:
    if entry.digest(question) != digest:
        raise Conflict(_NEW_WORK)

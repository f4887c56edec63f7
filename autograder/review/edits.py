"""The changes that a TA can ask for. Each says which version it replaces, so that none silently overwrites another."""

import secrets
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, FiniteFloat, StringConstraints

from autograder.course.config import Question
from autograder.errors import UserError
from autograder.gradebook.changes import ALL, Acceptance, Comment, Drop, Extension, History, Mark, Override, RubricEdit
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.results import Record

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]
Number = Annotated[int, Field(ge=0, lt=2**63)]


class Conflict(UserError):
    """What the TA was looking at has changed since."""


class Edit(Record):
    def apply(self, book: Gradebook, author: str) -> None:
        """Runs inside one transaction, so it is saved whole or not at all."""
        raise NotImplementedError


class Marked(Record):
    digest: str
    versions: dict[Number, int]  # by student's number


class MarkEdit(Edit):
    question: str
    answers: list[Marked] = Field(min_length=1)
    items: tuple[str, ...] = ()
    adjustment: FiniteFloat = 0
    comment: Text = ""
    withdrawn: bool = False

    def apply(self, book: Gradebook, author: str) -> None:
        rubric = _rubric(book, self.question)
        if not set(self.items) <= set(rubric.items):
            raise Conflict("The rubric has changed since you opened this page. Check your ticks and save again.")
        if abs(self.adjustment) > rubric.points:
            raise UserError(f"This question is worth {rubric.points:g} points, so {self.adjustment:g} is out of range.")
        marked = []
        # Check everyone first: the members of a group share a version.
        for answer in self.answers:
            for number, version in answer.versions.items():
                entry = entry_of(book, number)
                _check_work(entry, self.question, answer.digest)
                _check_version(book.history(entry.identity), Mark, self.question, version)
                marked.append((entry.identity.student, answer.digest))
        fields = self.model_dump(exclude={"question", "answers"})
        for student, digest in marked:
            book.decide(Mark(digest=digest, **fields), student, self.question, author)


class RubricItemEdit(Edit):
    question: str
    version: int
    id: str = ""
    text: Text
    points: FiniteFloat

    def apply(self, book: Gradebook, author: str) -> None:
        worth = _rubric(book, self.question).points
        _check_version(book.policy(), RubricEdit, self.question, self.version)
        if not self.text or abs(self.points) > worth:
            raise UserError(f"A rubric item needs some text, and points between -{worth:g} and {worth:g}.")
        item = RubricEdit(id=self.id or secrets.token_hex(6), text=self.text, points=self.points)
        book.decide(item, ALL, self.question, author)


class DropEdit(Edit):
    question: str
    version: int
    mode: Literal["leave-out", "full-marks"] | None = None
    reason: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        _question(book, self.question)
        _check_version(book.policy(), Drop, self.question, self.version)
        if self.mode and not self.reason:
            raise UserError("Give a reason for dropping the question. Students will read it.")
        book.decide(Drop(mode=self.mode, reason=self.reason), ALL, self.question, author)


class OverrideEdit(Edit):
    student: Number
    question: str
    digest: str = ""
    version: int
    score: FiniteFloat | None = None
    reason: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        entry, worth = entry_of(book, self.student), _question(book, self.question).points
        _check_work(entry, self.question, self.digest)
        _check_version(book.history(entry.identity), Override, self.question, self.version)
        if self.score is not None and not 0 <= self.score <= worth:
            raise UserError(f"Give a score between 0 and {worth:g}.")
        if self.score is not None and not self.reason:
            raise UserError("Give a reason for the new score. The student will read it.")
        override = Override(digest=self.digest, score=self.score, reason=self.reason)
        book.decide(override, entry.identity.student, self.question, author)


class CommentEdit(Edit):
    student: Number
    version: int
    text: Text = ""

    def apply(self, book: Gradebook, author: str) -> None:
        identity = entry_of(book, self.student).identity
        _check_version(book.history(identity), Comment, ALL, self.version)
        book.decide(Comment(text=self.text), identity.student, ALL, author)


class ExtensionEdit(Edit):
    student: Number
    version: int
    due: AwareDatetime | None = None

    def apply(self, book: Gradebook, author: str) -> None:
        identity, deadline = entry_of(book, self.student).identity, book.assignment().config.deadline
        _check_version(book.history(identity), Extension, ALL, self.version)
        if deadline is None:
            raise UserError("This assignment has no deadline. Add one to assignment.toml and grade again.")
        if self.due and not (deadline.due < self.due and self.due.year < 9999):
            raise UserError("An extension must end after the deadline. Check the date.")
        due = self.due and self.due.astimezone(deadline.due.tzinfo)
        # A group's members share one submission, and so one time by which it is due.
        for student in dict.fromkeys([identity.student, *identity.group]):
            book.decide(Extension(due=due), student, ALL, author)


class AcceptEdit(Edit):
    student: Number
    digest: str

    def apply(self, book: Gradebook, author: str) -> None:
        entry = entry_of(book, self.student)
        _check_work(entry, ALL, self.digest)
        book.decide(Acceptance(digest=self.digest), entry.identity.student, ALL, author)


EDITS: dict[str, type[Edit]] = {
    "mark": MarkEdit,
    "rubric": RubricItemEdit,
    "drop": DropEdit,
    "override": OverrideEdit,
    "comment": CommentEdit,
    "extension": ExtensionEdit,
    "accept": AcceptEdit,
}


def entry_of(book: Gradebook, number: int) -> Entry:
    entry = book.numbered(number)
    if entry is None:
        raise UserError(f"There is no student {number} in this gradebook. Go back to the overview.")
    return entry


def _question(book: Gradebook, name: str) -> Question:
    questions = book.assignment().config.questions
    if name not in questions:
        raise UserError(f"The assignment has no question {name}. Go back to the overview.")
    return questions[name]


def _rubric(book: Gradebook, name: str) -> Rubric:
    if not _question(book, name).written:
        raise UserError(f"{name} is not marked by hand. Override its score instead.")
    return scheme_of(book).rubrics[name]


def _check_work(entry: Entry, question: str, digest: str) -> None:
    if entry.digest(question) != digest:
        raise Conflict("New work was submitted while you were looking. Nothing was saved: read it and save again.")


def _check_version(history: History, kind: type[Record], question: str, seen: int) -> None:
    if history.version(kind, question) != seen:
        changes = history.every(kind, question)
        author = changes[-1].author if changes and changes[-1].author else "Someone"
        raise Conflict(f"{author} changed this while you were looking, so yours was not saved. Theirs is shown now.")

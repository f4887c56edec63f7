"""One student's stored work, ready to be shown: their answers, their code, and staff's comments on it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from markupsafe import Markup

from autograder.gradebook.answers import saved_cells
from autograder.gradebook.changes import Change, History, LineComment, line_comments
from autograder.gradebook.store import Entry, Gradebook
from autograder.gradebook.summary import notes_of
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.questions import own_cells
from autograder.reports.markup.cells import code_lines, whole_answer
from autograder.results import Note


@dataclass(frozen=True)
class Listing:
    """A cell's code, line by line."""

    number: int
    digest: str
    lines: list[tuple[Markup, list[Change[LineComment]]]]


def code_digest(cell: Cell) -> str:
    return hashlib.sha256(cell.source.encode()).hexdigest()[:16]


class Work:
    """For a student who submitted nothing, everything here is empty."""

    def __init__(self, book: Gradebook, entry: Entry, history: History) -> None:
        student = entry.identity.student
        self.submission = book.submission(student) if entry.summary else None
        self.result = book.result(student) if entry.summary else None
        self.judged = {question.id: question for question in self.result.questions} if self.result else {}
        self._assignment = book.assignment()
        self._history = history

    @cached_property
    def cells(self) -> Notebook:
        return saved_cells(self.submission, self.result) if self.submission else ()

    @property
    def notes(self) -> tuple[Note, ...]:
        return notes_of(self.submission, self.result) if self.submission and self.result else ()

    def answer(self, question: str) -> Markup | None:
        """Empty if the student wrote nothing, and None if the grader did not get as far as looking."""
        answer = self.judged[question].answer if question in self.judged else None
        if answer is None or self.submission is None:
            return None
        return whole_answer(answer, self.cells if answer.cells else (), self.submission.attachments)

    def own_cells(self, question: str) -> list[int]:
        """The numbers of the cells that hold the student's work on a question."""
        answer = self.judged[question].answer if question in self.judged else None
        return list(answer.cells) if answer else self._own_code[question]

    @cached_property
    def _own_code(self) -> dict[str, list[int]]:
        return own_cells(self.cells, self._assignment.handout, self._assignment.config.questions)

    def listing(self, number: int) -> Listing:
        cell, comments = self.cells[number - 1], self._comments.get(number, [])
        lines = [
            (code, [comment for comment in comments if comment.value.line == line])
            for line, code in enumerate(code_lines(cell.source), 1)
        ]
        return Listing(number, code_digest(cell), lines)

    @property
    def commented_cells(self) -> list[int]:
        return sorted(number for number in self._comments if number)

    @property
    def stray_comments(self) -> list[Change[LineComment]]:
        """Those on a cell that the student has changed since."""
        return self._comments.get(0, [])

    @cached_property
    def _comments(self) -> dict[int, list[Change[LineComment]]]:
        """By the number that their cell has now, or 0."""
        placed: dict[int, list[Change[LineComment]]] = {}
        for comment in line_comments(self._history):
            placed.setdefault(self._number_now(comment.value), []).append(comment)
        return placed

    def _number_now(self, comment: LineComment) -> int:
        code = [(number, cell) for number, cell in enumerate(self.cells, 1) if cell.kind == "code"]
        same = [number for number, cell in code if code_digest(cell) == comment.cell]
        return min(same, key=lambda number: abs(number - comment.number), default=0)

"""What staff mark by hand, and the digests that tell whether it has changed since."""

import contextlib
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.errors import Unreadable
from autograder.gradebook.changes import ALL
from autograder.notebook.cells import Cell, Image, Notebook
from autograder.notebook.read import read_notebook
from autograder.results import Result, WrittenAnswer
from autograder.submission import Submission


@dataclass(frozen=True)
class Answer:
    text: str
    plots: int


def first_cells(submission: Submission, result: Result | None) -> dict[str, int]:
    """Each notebook that was graded, with the number that the result gives its first cell."""
    starts = {note.file: note.cell for note in result.notes if note.file and note.cell} if result else {}
    return starts or {submission.filename: 1}


def saved_cells(submission: Submission, result: Result | None = None) -> Notebook:
    """The submitted cells as the result numbers them, without any that can't be read."""
    contents = submission.files | {submission.filename: submission.content}
    cells: list[Cell] = []
    for name, first in first_cells(submission, result).items():
        cells += [Cell("raw", "")] * (first - 1 - len(cells))  # a notebook that wasn't submitted
        with contextlib.suppress(Unreadable):
            cells += read_notebook(name, contents[name])
    return tuple(cells)


def answer_to(question: str, result: Result) -> WrittenAnswer | None:
    return next((each.answer for each in result.questions if each.id == question), None)


def answer_plots(answer: WrittenAnswer, cells: Notebook) -> list[Image]:
    return [image for number in answer.cells if 0 < number <= len(cells) for image in cells[number - 1].images]


def answers_and_digests(submission: Submission, result: Result) -> tuple[dict[str, Answer], dict[str, str]]:
    """Each written answer, and a digest for each of them and, under ALL, for the whole submission."""
    written = {question.id: question.answer for question in result.questions if question.answer}
    cells = saved_cells(submission, result) if any(answer.cells for answer in written.values()) else ()
    answers = {}
    digests = {ALL: _digest([submission.content, *(submission.files[path] for path in sorted(submission.files))])}
    for name, answer in written.items():
        plots = answer_plots(answer, cells)
        answers[name] = Answer(answer.text, len(plots))
        # Editors rewrap text and base64 when they save.
        parts = [" ".join(answer.text.split()), *("".join(plot.base64.split()) for plot in plots)]
        digests[name] = _digest(part.encode() for part in parts)
    return answers, digests


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:24]

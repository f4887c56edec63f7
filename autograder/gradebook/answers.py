"""What staff mark by hand, and the digests that tell whether it has changed since."""

import contextlib
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.errors import Unreadable
from autograder.gradebook.changes import ALL
from autograder.notebook.cells import Cell, Image, Notebook
from autograder.notebook.places import words
from autograder.notebook.read import read_notebook
from autograder.results import Result, WrittenAnswer
from autograder.submission import Submission

Digests = dict[str, str]
# Further keys of Digests. No question's id has a space in it.
_HANDED_IN = "handed in"
_CONTENT = " content"


@dataclass(frozen=True)
class Answer:
    text: str
    plots: int  # how many pictures, outputs and files are shown with the text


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


def answer_cells(answer: WrittenAnswer, cells: Notebook) -> list[Cell]:
    return [cells[number - 1] for number in answer.cells if 0 < number <= len(cells)]


def shown_with(answer: WrittenAnswer, cells: Notebook) -> list[str]:
    """Its saved outputs and pasted pictures, without the line breaks that editors put into base64."""
    parts = []
    for cell in answer_cells(answer, cells):
        for part in (*cell.outputs, *(picture for _, picture in cell.attachments)):
            parts.append("".join(part.base64.split()) if isinstance(part, Image) else part.text)
    return parts


def answers_and_digests(
    submission: Submission, result: Result, before: Digests | None = None
) -> tuple[dict[str, Answer], Digests]:
    """Each written answer, and a digest for each of them and, under ALL, for the whole submission.

    `before` has the digests of the work that this replaces, which staff may have marked.
    """
    written = {question.id: question.answer for question in result.questions if question.answer}
    cells = saved_cells(submission, result) if any(answer.cells for answer in written.values()) else ()
    files = [submission.files[path] for path in sorted(submission.files)]
    # Any page of a PDF may belong to any question, so each answer includes them all.
    handed_in = sorted(submission.attachments.values())
    digests = {ALL: digest_of([submission.content, *files]), _HANDED_IN: digest_of(handed_in)}
    answers = {}
    for name, answer in written.items():
        shown = shown_with(answer, cells)
        answers[name] = Answer(answer.text, len(shown) + len(handed_in))
        texts = [_unwrapped(answer.text), *shown]
        digests[name] = digest_of([*(text.encode() for text in texts), *handed_in])
    if before and result.status == "unreadable" and before.get(ALL) == digest_of([b""]):
        digests[ALL] = before[ALL]  # the same failure, but the file's bytes had not been kept
    return answers, _keeping_marks(digests, before or {}, answers)


def content_digest(digests: Digests, question: str) -> str:
    """Equal for identical answers. A mark is tied to `digests[question]`, which may be older than this."""
    return digests.get(question + _CONTENT) or digests.get(question) or digests.get(ALL, "")


def is_read_whole(digests: Digests) -> bool:
    """False for work that was stored before tables and pasted pictures were read, and not graded since."""
    return _HANDED_IN in digests


def _keeping_marks(digests: Digests, before: Digests, questions: Iterable[str]) -> Digests:
    """The same files keep their marks, even if the answer is now read differently. So does the same answer."""
    handed_in = digests[_HANDED_IN]
    same_files = before.get(ALL) == digests[ALL] and before.get(_HANDED_IN, handed_in) == handed_in
    kept = before | digests if same_files else dict(digests)
    for name in questions:
        kept.pop(name + _CONTENT, None)
        if same_files or content_digest(before, name) == digests[name]:
            kept[name] = before.get(name, before[ALL])
        if kept[name] != digests[name]:
            kept[name + _CONTENT] = digests[name]
    return kept


def _unwrapped(text: str) -> str:
    """The text without the spacing that rewrapping changes. Indentation stays, since it has a meaning."""
    pieces = []
    for line in filter(str.strip, text.strip().split("\n")):
        indent = line[: len(line) - len(line.lstrip())]
        pieces.append(f"\n{indent}{words(line)}" if indent else words(line))
    return " ".join(pieces)


def digest_of(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[:24]

"""The little of a result that is read whenever a class is listed."""

from typing import NamedTuple

from autograder.results import Note, Result
from autograder.submission import Submission


class Summary(NamedTuple):
    status: str
    cause: str
    scores: dict[str, float | None]
    faulty: bool  # the grader or a test was at fault in some question
    flags: list[str]  # what staff must see


def notes_of(submission: Submission, result: Result) -> tuple[Note, ...]:
    return tuple(dict.fromkeys([*submission.notes, *result.notes]))


def summary_of(result: Result, notes: tuple[Note, ...]) -> Summary:
    flags = [
        f"Cell {note.cell}: {note.message}" if note.cell else note.message
        for note in notes
        if note.kind in ("timed-out", "attention")
    ]
    if slow := [question.id for question in result.questions if any(test.timed_out for test in question.tests)]:
        flags.append(f"Ran out of time in {', '.join(slow)}.")
    scores = {question.id: question.score for question in result.questions}
    return Summary(result.status, result.cause, scores, any(question.error for question in result.questions), flags)

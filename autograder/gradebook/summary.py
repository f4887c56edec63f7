"""The little of a result that is read whenever a class is listed."""

from typing import Any, NamedTuple

from autograder.results import Note, Result
from autograder.submission import Submission


class Summary(NamedTuple):
    """Plain values, which load several times faster than a Result."""

    status: str
    cause: str
    scores: dict[str, float | None]
    errors: dict[str, str]  # how each fault of the grader or a test begins, by question
    flagged: list[dict[str, Any]]

    @property
    def notes(self) -> list[Note]:
        """Those that staff must see, with one more for any questions that timed out."""
        return [Note(**note) for note in self.flagged]


def notes_of(submission: Submission, result: Result) -> tuple[Note, ...]:
    return tuple(dict.fromkeys([*submission.notes, *result.notes]))


def summary_of(result: Result, notes: tuple[Note, ...]) -> Summary:
    flagged = [note for note in notes if note.kind in ("timed-out", "attention")]
    if slow := [question.id for question in result.questions if any(test.timed_out for test in question.tests)]:
        flagged.append(Note(kind="timed-out", message=f"Ran out of time in {', '.join(slow)}."))
    return Summary(
        result.status,
        result.cause,
        {question.id: question.score for question in result.questions},
        {question.id: question.error[:100] for question in result.questions if question.error},
        [note.model_dump(exclude={"code"}) for note in flagged],
    )

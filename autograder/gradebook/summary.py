"""The little of a result that is read whenever a class is listed."""

from autograder.results import Note, QuestionResult, Result
from autograder.submission import Submission


def notes_of(submission: Submission, result: Result) -> tuple[Note, ...]:
    return tuple(dict.fromkeys([*submission.notes, *result.notes]))


def summary_of(submission: Submission, result: Result) -> Result:
    """The scores, and the notes that staff must see, with each timed-out question as one more."""
    notes = [
        Note(kind=note.kind, message=f"Cell {note.cell}: {note.message}" if note.cell else note.message)
        for note in notes_of(submission, result)
        if note.kind in ("timed-out", "attention")
    ]
    if slow := [question.id for question in result.questions if any(test.timed_out for test in question.tests)]:
        notes.append(Note(kind="timed-out", message=f"Ran out of time in {', '.join(slow)}."))
    scores = tuple(QuestionResult(id=each.id, score=each.score, error=each.error[:100]) for each in result.questions)
    return Result(status=result.status, cause=result.cause, questions=scores, notes=tuple(notes))

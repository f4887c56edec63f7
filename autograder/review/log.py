"""Puts a line of the gradebook's log into words."""

from autograder.gradebook.changes import (
    Acceptance,
    Change,
    Comment,
    Drop,
    Extension,
    Mark,
    Override,
    Reveal,
    RubricEdit,
    Selection,
    Settlement,
)
from autograder.gradebook.scores import Scheme
from autograder.reports.pages import points, when
from autograder.results import Record


def describe(change: Change[Record], scheme: Scheme) -> str:
    question = change.question
    match change.value:
        case Mark(withdrawn=True):
            return f"Took back the mark for {question}"
        case Mark() as mark:
            rubric = scheme.rubrics.get(question)
            given = [item.text for item in rubric.ticked(mark)] if rubric else [*mark.items]
            given += [f"{mark.adjustment:+g} points"] if mark.adjustment else []
            return f"Marked {question}: {'; '.join(given) or 'nothing ticked'}{_quoted(mark.comment)}"
        case Override(score=None):
            return f"Took back the override of {question}"
        case Override(score=score, reason=reason):
            return f"Set {question} to {points(score)}{_quoted(reason)}"
        case Comment(text=text):
            return f"Commented{_quoted(text)}" if text else "Removed the comment"
        case Acceptance():
            return "Accepted the scores"
        case Extension(due=due):
            return f"Extended the deadline to {when(due)}" if due else "Removed the extension"
        case Drop(mode=None):
            return f"Restored {question}"
        case Drop(mode=mode, reason=reason):
            effect = "leaving it out" if mode == "leave-out" else "with full marks for everyone"
            return f"Dropped {question}, {effect}{_quoted(reason)}"
        case RubricEdit() as item:
            return f"Set a rubric item of {question} to {points(item.points)}{_quoted(item.text)}"
        case Reveal(revealed=revealed):
            return "Revealed the answers" if revealed else "Hid the answers"
        case Settlement(summary=text) | Selection(summary=text):
            return text
    return "Regraded"


def _quoted(text: str) -> str:
    return f" – “{text}”" if text else ""

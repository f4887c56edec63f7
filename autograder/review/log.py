"""Puts a line of the gradebook's log into words."""

from autograder.gradebook import changes
from autograder.gradebook.changes import Change, Mark
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scores import Scheme
from autograder.reports.pages import points, signed, when
from autograder.results import Record

DROPS = {"leave-out": "left out of the total", "full-marks": "full marks for everyone"}


def describe(change: Change[Record], scheme: Scheme) -> str:
    question = scheme.config.questions.get(change.question)
    name = f"“{scheme.title(change.question) if question else change.question}”"
    out_of = f" / {points(question.points)}" if question else ""
    match change.value:
        case Mark(withdrawn=True):
            return f"Took back the mark for {name}"
        case Mark() as mark:
            rubric = scheme.rubrics.get(change.question)
            given = _given(rubric.restated(change.id, mark), rubric) if rubric else "; ".join(mark.items)
            return f"Marked {name}: {given}{_quoted(mark.comment)}"
        case changes.Override(score=None):
            return f"Took back the override of {name}"
        case changes.Override(score=score, reason=reason):
            return f"Set {name} to {points(score)}{out_of}{_quoted(reason)}"
        case changes.Total(score=None):
            return "Took back the total"
        case changes.Total(score=score, reason=reason):
            return f"Set the total to {points(score)} / {points(scheme.possible)}{_quoted(reason)}"
        case changes.Comment(text=text):
            return f"Commented{_quoted(text)}" if text else "Removed the comment"
        case changes.LineComment(text=text, number=cell, line=line):
            return f"{'Commented' if text else 'Removed a comment'} on cell {cell}, line {line}{_quoted(text)}"
        case changes.Acceptance():
            return "Accepted the scores"
        case changes.Extension(due=due):
            return f"Extended the deadline to {when(due)}" if due else "Removed the extension"
        case changes.Drop(mode=None):
            return f"Restored {name}"
        case changes.Drop(mode=str(mode), reason=reason):
            return f"Dropped {name}: {DROPS[mode]}{_quoted(reason)}"
        case changes.RubricEdit(removed=True, text=text):
            return f"Removed a rubric item of {name}{_quoted(text)}"
        case changes.RubricEdit() as item:
            return f"Set a rubric item of {name} to {signed(item.points)}{_quoted(item.text)}"
        case changes.RubricStart(from_full=from_full):
            return f"New marks for {name} start from {'full marks' if from_full else '0'}"
        case changes.Reveal(revealed=revealed):
            return "Revealed the answers" if revealed else "Hid the answers"
        case changes.Settlement(summary=text) | changes.Selection(summary=text):
            return text
    return "Regraded"


def _given(mark: Mark, rubric: Rubric) -> str:
    given = [item.text for item in rubric.ticked(mark)]
    if mark.adjustment:
        given.append(f"{signed(mark.adjustment)} by hand")
    return f"{points(rubric.score(mark))} / {points(rubric.points)} ({'; '.join(given) or 'nothing ticked'})"


def _quoted(text: str) -> str:
    return f" – “{text}”" if text else ""

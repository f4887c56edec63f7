"""Saves marks. A save says which marks it replaces, so none overwrites another TA's, and sending it twice is safe."""

from typing import Any

from pydantic import Field, FiniteFloat

from autograder.gradebook.changes import Mark
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.store import Gradebook
from autograder.reports.pages import points
from autograder.results import Record
from autograder.review.edits import Conflict, Number, Text, entry_of
from autograder.review.marking import Member, answer_id, member_of


class Entered(Record):
    """A mark as the form holds it."""

    items: tuple[str, ...] = ()
    adjustment: FiniteFloat = 0
    comment: Text = ""


def as_entered(mark: Mark | Entered | None, rubric: Rubric) -> dict[str, Any] | None:
    """In one form, so that marks which mean the same are equal."""
    if mark is None:
        return None
    items = [item for item in rubric.items if item in mark.items]
    return {"items": items, "adjustment": mark.adjustment, "comment": mark.comment}


class Save(Record):
    answer: str  # the id of the answer that the TA read
    students: list[Number] = Field(min_length=1)
    mark: Entered | None  # None takes the mark back
    replaces: list[Entered | None]  # the marks that the TA saw on these students
    from_full: bool  # where the rubric that the TA saw starts

    def apply(self, book: Gradebook, rubric: Rubric, author: str) -> None:
        """Marks every student, or raises Conflict and marks none."""
        self._check_rubric(rubric)
        wanted = as_entered(self.mark, rubric)
        seen = [as_entered(mark, rubric) for mark in self.replaces]
        to_mark = {}  # by attempt, since the members of a group share theirs
        for number in self.students:
            entry = entry_of(book, number)
            if answer_id(entry, rubric.question) != self.answer:
                raise Conflict("New work was submitted while you were reading the old.")
            member = member_of(entry, book.history(entry.identity), rubric)
            now = as_entered(member.mark, rubric)
            if now == wanted:
                continue
            if now not in seen:
                raise Conflict(_theirs(member, rubric))
            to_mark[entry.attempt] = entry
        fields = wanted or {"withdrawn": True}
        for entry in to_mark.values():
            mark = Mark.model_validate({"digest": entry.digest(rubric.question), **fields})
            book.decide(mark, entry.identity.student, rubric.question, author)

    def _check_rubric(self, rubric: Rubric) -> None:
        if self.mark is None:
            return
        if self.from_full != rubric.from_full or not set(self.mark.items) <= set(rubric.items):
            raise Conflict("The rubric changed while you were marking. Check your ticks.")
        if abs(self.mark.adjustment) > rubric.points:
            raise Conflict(f"The question is worth {rubric.points:g}, so {self.mark.adjustment:g} is out of range.")


def _theirs(member: Member, rubric: Rubric) -> str:
    author = member.author or "Someone"
    if member.mark is None:
        return f"{author} took the mark back while you were looking."
    comment = f", with the comment “{member.mark.comment}”" if member.mark.comment else ""
    return f"{author} marked this first: {points(rubric.score(member.mark))} / {points(rubric.points)}{comment}."

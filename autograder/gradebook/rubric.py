"""A written question's rubric: the assignment's items with the edits that staff made while marking."""

from dataclasses import dataclass

from autograder.course.config import Question
from autograder.gradebook.changes import History, Mark, RubricEdit


@dataclass(frozen=True)
class Rubric:
    points: float
    start: float
    items: dict[str, RubricEdit]

    def score(self, mark: Mark) -> float:
        ticked = sum(item.points for item in self.ticked(mark))
        return min(self.points, max(0.0, self.start + ticked + mark.adjustment))

    def ticked(self, mark: Mark) -> list[RubricEdit]:
        return [item for item in self.items.values() if item.id in mark.items]

    def missed(self, mark: Mark) -> tuple[RubricEdit, ...]:
        """What a full answer would have had. A mark that was typed as a number says nothing of that."""
        explains = not mark.adjustment and self.score(mark) < self.points
        return tuple(item for item in self.items.values() if explains and item.points > 0 and item.id not in mark.items)


def rubric_of(name: str, question: Question, policy: History) -> Rubric:
    items = _authored(question) | {edit.value.id: edit.value for edit in policy.every(RubricEdit, name)}
    points = [item.points for item in question.rubric]
    deductions = bool(points) and max(points) <= 0 and min(points) < 0
    return Rubric(question.points, question.points if deductions else 0.0, items)


def carried_over(before: Question, after: Question, current: Rubric, in_use: set[str]) -> list[RubricEdit]:
    """The edits that keep marks right when assignment.toml's rubric changes."""
    old, new = _authored(before), _authored(after)
    kept = [current.items[item] for item in old if item not in new and item in in_use]
    repriced = [item for item in new.values() if item != old.get(item.id) and item.id in current.items]
    return kept + repriced


def _authored(question: Question) -> dict[str, RubricEdit]:
    return {item.text: RubricEdit(id=item.text, text=item.text, points=item.points) for item in question.rubric}

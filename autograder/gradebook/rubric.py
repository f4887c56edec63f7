"""A written question's rubric: the assignment's items with the edits that staff made while marking."""

from dataclasses import dataclass

from autograder.course.config import Question
from autograder.gradebook.changes import Change, History, Mark, RubricEdit, RubricStart, last_mark


@dataclass(frozen=True)
class Rubric:
    question: str
    points: float
    from_full: bool  # whether a mark with nothing ticked is full marks, or 0
    items: dict[str, RubricEdit]
    removed: dict[str, RubricEdit]
    starts: list[Change[RubricStart]]

    @property
    def start(self) -> float:
        return self.points if self.from_full else 0.0

    def mark(self, digest: str, history: History) -> Mark | None:
        """The mark in force for the answer with this digest."""
        change = last_mark(self.question, digest, history)
        return self.restated(change.id, change.value) if change and not change.value.withdrawn else None

    def restated(self, place_in_log: int, mark: Mark) -> Mark:
        """A mark in the terms of today's rubric. If marks start elsewhere now, its adjustment makes up for that."""
        later = [start.value for start in self.starts if start.id > place_in_log]
        if not later or later[0].was_from_full == self.from_full:
            return mark
        shift = -self.points if self.from_full else self.points
        return mark.model_copy(update={"adjustment": mark.adjustment + shift})

    def score(self, mark: Mark) -> float:
        return min(self.points, max(0.0, self._sum(mark)))

    def ticked(self, mark: Mark) -> list[RubricEdit]:
        return [item for item in self.items.values() if item.id in mark.items]

    def missed(self, mark: Mark) -> tuple[RubricEdit, ...]:
        """What a full answer would have had. A mark that was typed as a number says nothing of that."""
        if mark.adjustment or self.score(mark) >= self.points:
            return ()
        return tuple(item for item in self.items.values() if item.points > 0 and item.id not in mark.items)

    def lines(self, mark: Mark) -> tuple[tuple[float, str], ...]:
        """Points, each with its reason, that add up to the mark's score."""
        lines = [(self.start, "Marks to start with")] if self.start else []
        lines += [(item.points, item.text) for item in self.ticked(mark)]
        if mark.adjustment:
            lines.append((mark.adjustment, "Added by your TA" if mark.adjustment > 0 else "Taken off by your TA"))
        if excess := round(self._sum(mark) - self.score(mark), 6):
            lines.append((-excess, f"A mark stays between 0 and {self.points:g}"))
        return tuple(lines)

    def _sum(self, mark: Mark) -> float:
        return self.start + sum(item.points for item in self.ticked(mark)) + mark.adjustment


def rubric_of(name: str, question: Question, policy: History) -> Rubric:
    known = _authored(question) | {edit.value.id: edit.value for edit in policy.every(RubricEdit, name)}
    starts = policy.every(RubricStart, name)
    return Rubric(
        question=name,
        points=question.points,
        from_full=starts[-1].value.from_full if starts else _only_deducts(question),
        items={key: item for key, item in known.items() if not item.removed},
        removed={key: item for key, item in known.items() if item.removed},
        starts=starts,
    )


def carried_over(
    before: Question, after: Question, current: Rubric, in_use: set[str]
) -> list[RubricEdit | RubricStart]:
    """The decisions that keep marks right when assignment.toml's rubric changes."""
    old, new = _authored(before), _authored(after)
    kept = [item for key, item in current.items.items() if key in old and key not in new and key in in_use]
    known = current.items | current.removed
    repriced = [item for key, item in new.items() if key in known and item != old.get(key)]
    from_full = _starts_from_full(after, current)
    if from_full == current.from_full and (current.starts or from_full == _only_deducts(after)):
        return [*kept, *repriced]
    return [*kept, *repriced, RubricStart(from_full=from_full, was_from_full=current.from_full)]


def _starts_from_full(question: Question, current: Rubric) -> bool:
    """A bonus that is added to a rubric of deductions does not turn it into one that counts up."""
    to_earn = sum(item.points for item in question.rubric if item.points > 0)
    deducts = any(item.points < 0 for item in question.rubric)
    return _only_deducts(question) or (current.from_full and deducts and to_earn < question.points)


def _only_deducts(question: Question) -> bool:
    points = [item.points for item in question.rubric]
    return bool(points) and max(points) <= 0 and min(points) < 0


def _authored(question: Question) -> dict[str, RubricEdit]:
    return {item.text: RubricEdit(id=item.text, text=item.text, points=item.points) for item in question.rubric}

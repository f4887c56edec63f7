"""Which of a person's attempts counts. The order of commands plays no part."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from autograder.course.deadline import Deadline
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.changes import Selection
from autograder.times import in_zone

Order = Callable[[Attempt, Attempt], bool]


@dataclass(frozen=True)
class Counted:
    attempt: Attempt
    doubt: str = ""  # why staff must confirm it


@dataclass(frozen=True)
class Counting:
    deadline: Deadline | None
    zone: tzinfo | None  # for a roster's times that name none
    graded: Container[int]  # the attempts that have scores

    def choose(self, attempts: Sequence[Attempt], selection: Selection | None) -> Counted:
        """The one that staff chose; else the latest; or, with `lock`, the first that could be graded."""
        chosen = next((each for each in attempts if selection and each.id == selection.attempt), None)
        if selection and chosen:
            unseen = [each for each in attempts if each.id not in selection.among]
            if any(not self._is_before(each, chosen) and not each.has_work_of(chosen) for each in unseen):
                return Counted(chosen, "Another attempt has arrived since staff chose this one.")
            return Counted(chosen)
        graded = [each for each in attempts if each.id in self.graded]
        if self.deadline and self.deadline.lock and graded:
            best = last_of(graded, lambda first, second: self._is_before(second, first))
            return self._the_one(best, earlier=[])
        return self._the_one(last_of(attempts, self._is_before), earlier=attempts)

    def time_of(self, attempt: Attempt) -> datetime | None:
        """The roster's time replaces the platform's."""
        listed = [in_zone(time, self.zone) for time in attempt.listed_times or ()]
        return min(listed, default=attempt.receipt.submitted_at)

    def _the_one(self, best: list[Attempt], earlier: Sequence[Attempt]) -> Counted:
        # Among equals, the same one whatever order they were stored in.
        attempt = min(best, key=lambda each: (self.time_of(each) is None, each.work, each.attached, each.label))
        if not all(each.has_work_of(attempt) for each in best):
            return Counted(attempt, f"There are {len(best)} different attempts, and nothing shows which came later.")
        if self.deadline is None:
            return Counted(attempt)
        times = attempt.listed_times
        if times and any(each.listed_times == times and not each.has_work_of(attempt) for each in earlier):
            return Counted(attempt, "The work has changed, and its time on the roster has not. Give a newer roster.")
        if times and len(times) > 1:
            return Counted(attempt, "The roster gives the members of this group different times.")
        if times == () and attempt.receipt.senders[0].layout == "moodle":
            return Counted(attempt, "The worksheet gives no time for this work. Give a newer worksheet.")
        return Counted(attempt, "" if times else attempt.receipt.time_doubt)

    def _is_before(self, first: Attempt, second: Attempt) -> bool:
        """By the platform's order, or else by time, or else because one replaced the other in its folder."""
        one, other = self.time_of(first), self.time_of(second)
        if _platform_order(first, second) is None and one and other and one != other:
            return one < other
        return is_replaced(first, second)


def is_replaced(first: Attempt, second: Attempt) -> bool:
    """Whether the second is known to be later, without a roster's times.

    If an earlier file is put back, it may be an old download or the student's wish, so neither is later.
    """
    if (ordered := _platform_order(first, second)) is not None:
        return ordered
    shared = first.places.keys() & second.places.keys()
    if first.label != second.label or not shared:
        return False
    return first.id < second.id and all(first.places[place] < second.places[place] for place in shared)


def last_of(attempts: Sequence[Attempt], is_before: Order) -> list[Attempt]:
    """Those that no other comes after, or all of them if the evidence goes round in a circle."""
    last = [each for each in attempts if not any(is_before(each, other) for other in attempts)]
    return last or list(attempts)


def _platform_order(first: Attempt, second: Attempt) -> bool | None:
    one, other = first.receipt, second.receipt
    if one.order is None or other.order is None or one.order == other.order:
        return None
    return one.order < other.order if one.senders[0].layout == other.senders[0].layout else None

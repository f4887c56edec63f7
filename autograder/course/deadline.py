"""When an assignment is due, and what lateness costs."""

import math
from datetime import timedelta

from pydantic import AwareDatetime, Field

from autograder.results import Record


class Deadline(Record):
    due: AwareDatetime
    grace_minutes: float = Field(default=0, ge=0, le=525_600)
    penalty_per_day: float = Field(default=0, ge=0, le=1)  # a share of the score, for each day begun
    max_penalty: float = Field(default=1, ge=0, le=1)
    lock: bool = False  # a graded submission is kept, whatever comes after it

    def days_late(self, submitted_at: AwareDatetime | None, extension: AwareDatetime | None = None) -> int:
        """Spans of 24 hours begun since the grace ran out. Work whose time is unknown is never late."""
        if submitted_at is None:
            return 0
        # An extension never shortens the time, even if the deadline has since moved past it.
        due = max(self.due, extension or self.due)
        over = submitted_at - due - timedelta(minutes=self.grace_minutes)
        return max(0, math.ceil(over / timedelta(days=1)))

    def penalty(self, submitted_at: AwareDatetime | None, extension: AwareDatetime | None = None) -> float:
        """The share of the score that lateness costs."""
        return min(self.max_penalty, round(self.days_late(submitted_at, extension) * self.penalty_per_day, 9))

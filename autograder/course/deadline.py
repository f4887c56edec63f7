"""When an assignment is due, and what lateness costs."""

import math
from datetime import datetime, timedelta, tzinfo

from pydantic import AwareDatetime, Field, ValidationInfo, field_validator

from autograder.results import Record
from autograder.times import UnclearTime, in_zone, read_time

_EXAMPLE = "Write it like 2027-03-14T23:59:00-05:00"


class Deadline(Record):
    due: AwareDatetime
    grace_minutes: float = Field(default=0, ge=0, le=525_600)
    penalty_per_day: float = Field(default=0, ge=0, le=1)  # a share of the score, for each day begun
    max_penalty: float = Field(default=1, ge=0, le=1)
    lock: bool = False  # the first attempt that could be graded counts, whatever comes after it

    @field_validator("due", mode="before")
    @classmethod
    def _read_due(cls, due: object, info: ValidationInfo) -> datetime:
        """The context is the course's zone, if it has one."""
        zone = info.context
        if info.mode == "json" and isinstance(due, str):
            return datetime.fromisoformat(due)
        if isinstance(due, str):
            try:
                due = read_time(due, zone)
            except UnclearTime as why:
                raise ValueError(f"{due!r} {why}.") from None
        if not isinstance(due, datetime):
            raise ValueError(f"{due} is not a date with a time of day. {_EXAMPLE}.")
        if not (due.tzinfo or zone):
            raise ValueError(f"{due} names no time zone. {_EXAMPLE}, or set `timezone` in course.toml.")
        return in_zone(due, zone)

    def own_due(self, extension: datetime | None, extra_days: int = 0, zone: tzinfo | None = None) -> datetime:
        """Extra days end at the same time of day, even if the clocks change. Nothing shortens the time."""
        due = self.due
        if extra_days:
            zone = zone or due.tzinfo
            clock = due.astimezone(zone).replace(tzinfo=None)
            due = in_zone(clock + timedelta(days=extra_days), zone)
        return max(due, extension or due)

    def days_late(self, submitted_at: datetime | None, extension: datetime | None = None) -> int:
        """Spans of 24 hours begun since the grace ran out. Work whose time is unknown is never late."""
        if submitted_at is None:
            return 0
        over = submitted_at - self.own_due(extension) - timedelta(minutes=self.grace_minutes)
        return max(0, math.ceil(over / timedelta(days=1)))

    def penalty(self, submitted_at: datetime | None, extension: datetime | None = None, slip_days: int = 0) -> float:
        """The share of the score that lateness costs."""
        days = max(0, self.days_late(submitted_at, extension) - slip_days)
        return min(self.max_penalty, round(days * self.penalty_per_day, 9))

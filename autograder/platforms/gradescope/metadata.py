"""The parts of Gradescope's submission_metadata.json that bear on a grade."""

from datetime import datetime
from typing import Any

from pydantic import AwareDatetime, BaseModel


class _Dates(BaseModel, frozen=True):
    due_date: AwareDatetime | None = None
    late_due_date: AwareDatetime | None = None


class _User(BaseModel, frozen=True):
    assignment: _Dates | None = None  # their own dates, with any extension


class _Previous(BaseModel, frozen=True):
    submission_time: AwareDatetime | None = None
    score: float | None = None
    results: Any = None  # Gradescope passes on only the latest submission's


class Metadata(BaseModel, frozen=True):
    created_at: AwareDatetime | None = None
    assignment: _Dates | None = None
    users: tuple[_User, ...] = ()
    previous_submissions: tuple[_Previous, ...] = ()

    @property
    def due(self) -> datetime | None:
        return max((dates.due_date for dates in self._dates if dates.due_date), default=None)

    @property
    def closes(self) -> datetime | None:
        """The last moment at which these students can submit."""
        return max(
            (time for dates in self._dates for time in (dates.due_date, dates.late_due_date) if time), default=None
        )

    @property
    def _dates(self) -> list[_Dates]:
        return [dates for dates in (self.assignment, *(user.assignment for user in self.users)) if dates]

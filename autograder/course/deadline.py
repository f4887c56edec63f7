"""When an assignment is due, and what lateness costs."""

from pydantic import AwareDatetime

from autograder.results import Record


class Deadline(Record):
    due: AwareDatetime
    lock: bool = False  # a graded submission is kept, whatever comes after it

    def penalty(self, submitted_at: AwareDatetime | None, extension: AwareDatetime | None = None) -> float:
        """The share of the score that lateness costs."""
        raise NotImplementedError

"""What staff chose when they made the package."""

from typing import Literal

from autograder.results import Record

SETTINGS, BUNDLE = "settings.json", "assignment.bundle"

# Gradescope's own words, earliest first.
Visibility = Literal["visible", "after_due_date", "after_published"]


class Settings(Record):
    hidden: Visibility = "after_published"  # scores and the results of hidden tests
    errors: Visibility = "after_due_date"  # held-out errors
    minutes: float = 10  # the autograder's time-out on Gradescope
    sandbox: str = "auto"

"""Brings every output in step after staff have changed something about people or times."""

from collections.abc import Collection

from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs
from autograder.term.allowances import grant_around


def publish_everywhere(book: Gradebook, students: Collection[str] | None) -> None:
    """`students` are the rows that changed, or None for all."""
    granted, _ = grant_around(book)
    write_outputs(book, None if students is None else {*students, *granted})

"""Whether it is too soon to hand out reports that show the answers."""

from datetime import UTC, datetime

from autograder.gradebook.changes import is_revealed
from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.reports.pages import when


def early_reveal_warning(book: Gradebook) -> str:
    deadline = book.assignment().config.deadline
    if deadline is None or not is_revealed(book.policy()):
        return ""
    last = max([deadline.due, *(grade.due for grade in grades(book) if grade.due)])
    if last <= datetime.now(UTC):
        return ""
    return f"The reports show the answers, but someone may submit until {when(last)}. Hold them back until then."

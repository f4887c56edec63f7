"""The process that does one job for the review server: `publish DIR` or `regrade DIR STUDENT`."""

import sys
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.changes import ALL, Selection, Settlement
from autograder.gradebook.store import Gradebook
from autograder.term.publish import publish_everywhere

# The last change that the outputs are known to show. After a kill, the next server carries on from it.
PUBLISHED = "published"


def publish(book: Gradebook) -> None:
    last = book.last_change()
    changes = book.log(int(book.setting(PUBLISHED) or 0) + 1, last)
    touched = {change.student for change in changes}
    if not touched:
        return
    entries = filter(None, map(book.entry, touched))
    students = touched | {member for entry in entries for member in entry.identity.group}
    rows_moved = any(isinstance(change.value, Settlement | Selection) for change in changes)
    publish_everywhere(book, None if ALL in touched or rows_moved else students)
    book.set_setting(PUBLISHED, str(last))


def main(job: str, folder: str, student: str = "") -> None:
    if job == "regrade":
        from autograder.batch.run import regrade

        regrade(Path(folder), student)
    else:
        with Gradebook.open(Path(folder)) as book:
            publish(book)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))

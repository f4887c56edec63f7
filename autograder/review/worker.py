"""The process that does one job for the review server: `publish DIR` or `regrade DIR STUDENT`."""

import sys
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.changes import ALL
from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs

# The last change that the outputs are known to show. After a kill, the next server carries on from it.
PUBLISHED = "published"


def publish(book: Gradebook) -> None:
    last = book.last_change()
    touched = {change.student for change in book.log(int(book.setting(PUBLISHED) or 0) + 1, last)}
    if not touched:
        return
    entries = filter(None, map(book.entry, touched))
    students = touched | {member for entry in entries for member in entry.identity.group}
    write_outputs(book, None if ALL in touched else sorted(students))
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

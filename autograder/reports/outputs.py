"""Writes grades.csv, class.html and each student's report from the gradebook."""

from collections.abc import Collection
from pathlib import Path

from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.reports.files import replacing, report_path
from autograder.reports.overview import class_page
from autograder.reports.pages import environment
from autograder.reports.sheet import write_sheet
from autograder.reports.student import student_page

__all__ = ["load_templates", "report_path", "write_outputs", "write_report"]


def load_templates() -> None:
    """Compiles them ahead of need, for a caller with time on its hands."""
    for name in (pages := environment(Path(__file__).parent)).list_templates():
        pages.get_template(name)


def write_outputs(book: Gradebook, students: Collection[str] | None = None) -> None:
    """Writes grades.csv, class.html, and the reports of these students (None for all).

    The report of a row that has gone is removed: it may show what is now another student's work.
    """
    config = book.assignment().config
    with replacing(book.folder, book.folder / "grades.csv") as file:
        write_sheet(file, config, grades(book))
    everyone = [entry.identity.student for entry in book.entries()]
    for student in everyone if students is None else students:
        write_report(book, student)
    current = {report_path(book.folder, student) for student in everyone}
    for path in set((book.folder / "reports").glob("*.html")) - current:
        path.unlink(missing_ok=True)
    with replacing(book.folder, book.folder / "class.html") as file:
        file.write(class_page(book))


def write_report(book: Gradebook, student: str) -> None:
    if entry := book.entry(student):
        with replacing(book.folder, report_path(book.folder, student)) as file:
            file.write(student_page(book, entry))

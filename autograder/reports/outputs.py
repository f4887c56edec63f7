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
    """Writes grades.csv, class.html, and the reports of these students (None for all)."""
    config = book.assignment().config
    with replacing(book.folder, book.folder / "grades.csv") as file:
        write_sheet(file, config, grades(book))
    for student in (entry.identity.student for entry in book.entries()) if students is None else students:
        write_report(book, student)
    with replacing(book.folder, book.folder / "class.html") as file:
        file.write(class_page(book))


def write_report(book: Gradebook, student: str) -> None:
    """Writes one student's report, or removes it if they have left the gradebook."""
    path = report_path(book.folder, student)
    entry = book.entry(student)
    if entry is None:
        path.unlink(missing_ok=True)
        return
    with replacing(book.folder, path) as file:
        file.write(student_page(book, entry))

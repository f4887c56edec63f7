"""grades.csv."""

import csv
from collections.abc import Iterable
from typing import TextIO

from autograder.course.config import Config
from autograder.gradebook.scores import Grade


def as_text(cell: str) -> str:
    """The cell, with an apostrophe in front if a spreadsheet would run it."""
    runs = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if runs else cell


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def write_sheet(file: TextIO, config: Config, grades: Iterable[Grade]) -> None:
    sheet = csv.writer(file)
    closing = ["autograded", "late_penalty", "total", "status", "student_name", "student_id", "student_email"]
    sheet.writerow(["student", *map(as_text, config.questions), *closing])
    for grade in grades:
        person = grade.identity.person
        figures = [*grade.scores.values(), grade.autograded, grade.penalty, grade.total]
        details = [person.name, person.shown_id, person.email]
        sheet.writerow([as_text(grade.identity.student), *map(number, figures), grade.status, *map(as_text, details)])

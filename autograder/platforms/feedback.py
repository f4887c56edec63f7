"""The students' reports as one zip."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

from autograder.gradebook.scores import Grade
from autograder.gradebook.store import Gradebook
from autograder.intake.match import Matches
from autograder.platforms.files import whole
from autograder.reports.outputs import report_path, write_report
from autograder.submission import Person


def write_feedback(path: Path, book: Gradebook, grades: Sequence[Grade], moodle: Matches | None) -> int:
    """With the matches to a Moodle worksheet, the zip has the layout that Moodle hands out. Returns the count."""
    with whole(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for grade in grades:
            student = grade.identity.student
            report = report_path(book.folder, student)
            if not report.exists():
                write_report(book, student)
            if moodle is None:
                zipped.write(report, report.name)
                continue
            for person in {member.person for member in moodle.members.get(student, ())}:
                zipped.write(report, f"{_moodle_folder(person)}/feedback.html")
        return len(zipped.namelist())


def _moodle_folder(person: Person) -> str:
    # Moodle splits the name at underscores to find the number. Old versions need the last one too.
    name = " ".join(re.findall(r"[^\W_]+", person.name)) or "Participant"
    return f"{name}_{person.id}_assignsubmission_file_"

"""The students' reports as one zip."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from autograder.files import whole
from autograder.gradebook.store import Gradebook
from autograder.people.match import Match
from autograder.people.roster import Roster
from autograder.reports.outputs import report_path, write_report
from autograder.submission import Person


def feedback_files(
    book: Gradebook, students: Sequence[str], sheet: Roster, matches: Mapping[str, Match]
) -> dict[str, Path]:
    """Each report, by its name in the zip. For a Moodle worksheet, that is the layout that Moodle hands out."""
    files = {}
    for student in students:
        report = report_path(book.folder, student)
        if not report.exists():
            write_report(book, student)
        if sheet.platform != "moodle":
            files[report.name] = report
            continue
        for place in matches[student].owners:
            files[f"{_moodle_folder(sheet.members[place].person)}/feedback.html"] = report
    return files


def write_feedback(path: Path, files: Mapping[str, Path]) -> None:
    with whole(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
        for name, report in files.items():
            zipped.write(report, name)


def _moodle_folder(person: Person) -> str:
    # Moodle splits the name at underscores to find the number. Old versions need the last one too.
    name = " ".join(re.findall(r"[^\W_]+", person.name)) or "Participant"
    return f"{name}_{person.moodle}_assignsubmission_file_"

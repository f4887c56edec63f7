"""Every student's feedback as one zip, laid out as their platform takes it back."""

import io
import re
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath

from autograder.errors import listed
from autograder.gradebook.store import Entry, Gradebook
from autograder.intake.kinds import is_notebook, is_script, is_zip
from autograder.people.match import Match
from autograder.people.roster import Roster
from autograder.people.senders import Upload, brightspace_upload, canvas_upload, moodle_upload
from autograder.reports.notebook import feedback_notebook, feedback_script
from autograder.reports.outputs import report_path, write_report

Files = dict[str, bytes]


def write_feedback(zipped: zipfile.ZipFile, book: Gradebook, sheet: Roster, matches: Mapping[str, Match]) -> list[str]:
    """Returns warnings. Held work is left out, since it may be somebody else's."""
    entries = list(_settled(book))
    is_canvas = sheet.platform == "canvas" and any(_download_name(book, each, canvas_upload) for each in entries)
    written: set[str] = set()
    left_out = []
    for entry in entries:
        if is_canvas:
            files = _for_canvas(book, entry)
        elif sheet.platform == "moodle":
            files = _in_folders(book, entry, _moodle_folders(book, entry, sheet, matches[entry.identity.student]))
        elif found := _download_name(book, entry, brightspace_upload):
            files = _in_folders(book, entry, [found[0].removesuffix(f" - {found[1].filename}")])
        else:
            files = _by_student(book, entry)
        if not files:
            left_out.append(entry.identity.name)
        # A group's work has one place on the platform, for all its members.
        for name in sorted(files.keys() - written):
            zipped.writestr(name, files[name])
            written.add(name)
    if not left_out:
        return []
    return [f"The platform has no place for these students' feedback, so send their reports: {listed(left_out, 50)}."]


def write_reports(zipped: zipfile.ZipFile, book: Gradebook, under: str) -> None:
    for entry in _settled(book):
        zipped.writestr(under + report_path(book.folder, entry.identity.student).name, _report(book, entry))


def _settled(book: Gradebook) -> Iterator[Entry]:
    return (entry for entry in book.entries() if entry.summary and not entry.identity.held)


def _by_student(book: Gradebook, entry: Entry) -> Files:
    report = report_path(book.folder, entry.identity.student)
    return {report.name: _report(book, entry), f"{report.stem}.ipynb": feedback_notebook(book, entry)}


def _in_folders(book: Gradebook, entry: Entry, folders: list[str]) -> Files:
    files = {"feedback.ipynb": feedback_notebook(book, entry, shared=bool(entry.identity.group))}
    if not entry.identity.group:
        files["feedback.html"] = _report(book, entry)
    return {f"{folder}/{name}": content for folder in folders for name, content in files.items()}


def _for_canvas(book: Gradebook, entry: Entry) -> Files:
    """Canvas shows the file under the name that the student gave theirs, so it must be of the same kind."""
    found = _download_name(book, entry, canvas_upload)
    if found is None:
        return {}
    name, upload = found
    # Canvas takes the name's first two numbers for its ids, and a group's name may hold a number.
    sender = upload.sender.person.name
    if any(map(str.isdigit, sender.split("_"))):
        name = f"group{sender.replace('_', '')}{name.removeprefix(sender)}"
    shared = bool(entry.identity.group)
    if is_script(name):
        return {name: feedback_script(book, entry, shared)}
    notebook = feedback_notebook(book, entry, shared)
    if is_zip(name):
        with zipfile.ZipFile(inner := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("feedback.ipynb", notebook)
        return {name: inner.getvalue()}
    return {name: notebook} if is_notebook(name) else {}


def _moodle_folders(book: Gradebook, entry: Entry, sheet: Roster, match: Match) -> list[str]:
    """For a team, Moodle reads the number as the group's, which only its download gives."""
    found = _download_name(book, entry, moodle_upload)
    if found and match.owners:
        senders = [found[1].sender.person]
    else:
        senders = [] if sheet.has_groups else [sheet.members[place].person for place in match.owners]
    # Moodle splits the name at underscores to find the number. Old versions need the last one too.
    return [
        f"{' '.join(re.findall(r'[^_/]+', sender.name)) or 'Participant'}_{sender.moodle}_assignsubmission_file_"
        for sender in senders
        if sender.moodle
    ]


def _download_name(book: Gradebook, entry: Entry, read: Callable[[str], Upload | None]) -> tuple[str, Upload] | None:
    """The platform's name for the file or folder that the graded notebook came in."""
    (attempt,) = book.attempts.with_ids([entry.attempt or 0])
    for part in PurePosixPath(book.attempts.origin(attempt.id)).parts:
        if (upload := read(part)) and upload.sender in attempt.receipt.senders:
            return part, upload
    return None


def _report(book: Gradebook, entry: Entry) -> bytes:
    path = report_path(book.folder, entry.identity.student)
    if not path.exists():
        write_report(book, entry.identity.student)
    return path.read_bytes()

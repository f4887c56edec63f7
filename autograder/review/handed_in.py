"""The files that a student handed in: their PDFs and photos as pictures, and everything as a download."""

import io
import zipfile
from functools import lru_cache
from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, send_file
from markupsafe import Markup

from autograder.errors import Unreadable
from autograder.reports.markup.pictures import picture, problem
from autograder.review.edits import entry_of
from autograder.review.pdf import pages_of
from autograder.review.site import STUDENT, gradebook, names_shown
from autograder.submission import Submission

handed_in = Blueprint("handed_in", __name__)


@handed_in.get(f"{STUDENT}/files/<int:index>")
def pages(number: int, index: int) -> str:
    attachments = list(_submission(number).attachments.items())
    if index >= len(attachments):
        abort(404, "There is no such file.")
    name, content = attachments[index]
    return _pdf(content) if name.lower().endswith(".pdf") else picture(content, "This photo")


@lru_cache(maxsize=8)
def _pdf(content: bytes) -> Markup:
    try:
        drawn, count = pages_of(content)
    except Unreadable as cause:
        return problem(f"This PDF can't be shown: {cause}. You can still download it.")
    shown = [picture(page, f"Page {number} of {count}") for number, page in enumerate(drawn, 1)]
    if count > len(drawn):
        shown.append(problem(f"These are the first {len(drawn)} of {count} pages. Download the file for the rest."))
    return Markup().join(shown)


@handed_in.get(f"{STUDENT}/download")
def download(number: int) -> Response:
    """The file as it came, or a zip if there were several."""
    files = submitted_files(_submission(number)) or abort(404, "No file was kept for this student.")
    if len(files) == 1:
        [(name, content)] = files.items()
    else:
        name, content = f"student-{number}.zip", _zipped(files)
    path = PurePosixPath("".join(filter(str.isprintable, name)))
    # A file's name usually gives its student's away.
    saved_as = path.name if names_shown() and path.name else f"student-{number}{path.suffix}"
    return send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=saved_as)


def submitted_files(submission: Submission) -> dict[str, bytes]:
    notebook = {submission.filename or "submission": submission.content} if submission.content else {}
    return notebook | submission.files | submission.attachments


def _submission(number: int) -> Submission:
    return gradebook().submission(entry_of(gradebook(), number).identity.student)


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()

"""The page for held files and attempts, and the requests that settle them."""

import io

from flask import Blueprint, Response, abort, jsonify, request, send_file
from pydantic import Field

from autograder.gradebook import settle
from autograder.gradebook.changes import Selection
from autograder.gradebook.roll import ATTEMPT
from autograder.gradebook.store import Entry
from autograder.results import Record
from autograder.review.edits import entry_of
from autograder.review.site import author, gradebook, page, site

SHOWN = 100

people = Blueprint("people", __name__)


class Settling(Record):
    subject: str
    action: settle.Action
    names: str = Field(default="", max_length=2000)  # several are parted by semicolons


class Choosing(Record):
    student: int
    attempt: int | None = None


@people.get("/held")
def held() -> str:
    """Everything that is held, or one student's attempts."""
    book = gradebook()
    everyone = list(book.entries())
    number = request.args.get("student", 0, type=int)
    rows = [entry_of(book, number)] if number else [each for each in everyone if each.identity.held and each.summary]
    return page(
        "held.html",
        one=bool(number),
        count=len(rows),
        cases=[(entry, settle.attempts_of(book, entry)) for entry in rows[:SHOWN]],
        students={each.identity.student: each.identity for each in everyone if not each.identity.unmatched},
        aside=[] if number else settle.set_aside(book),
        chosen=_has_chosen,
        subject_of=lambda attempt: f"{ATTEMPT}{attempt.id}",
    )


@people.get("/held/attempts/<int(max=1000000000):attempt>")
def download(attempt: int) -> Response:
    attempts = gradebook().attempts
    if not attempts.with_ids([attempt]):
        abort(404, "There is no such attempt.")
    submission = attempts.submission(attempt)
    name = " ".join(submission.filename.split()) or "submission"
    return send_file(io.BytesIO(submission.content), "application/octet-stream", True, name)


@people.post("/held/settle")
def settle_file() -> Response:
    wanted = Settling.model_validate_json(request.get_data())
    names = [name.strip() for name in wanted.names.split(";") if name.strip()]
    settle.settle(gradebook(), wanted.subject, wanted.action, names, author())
    return _saved()


@people.post("/held/choose")
def choose_attempt() -> Response:
    wanted, book = Choosing.model_validate_json(request.get_data()), gradebook()
    settle.choose(book, entry_of(book, wanted.student), wanted.attempt, author())
    return _saved()


def _has_chosen(entry: Entry) -> bool:
    selection = gradebook().history(entry.identity).latest(Selection)
    return selection is not None and selection.attempt == entry.attempt


def _saved() -> Response:
    site().publisher.wake()
    return jsonify(message="Saved")

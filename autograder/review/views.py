"""The overview, the student's page and the log."""

from collections import Counter
from datetime import datetime
from pathlib import Path

from flask import Blueprint, Response, request, send_from_directory

from autograder.gradebook import changes
from autograder.gradebook.changes import Change
from autograder.gradebook.scores import Scheme, scheme_of
from autograder.gradebook.store import Entry
from autograder.people.lookup import fits_search
from autograder.reports.attention import reasons
from autograder.reports.student import student_page
from autograder.reports.work import Work
from autograder.results import Record
from autograder.review.edits import entry_of
from autograder.review.guard import INERT
from autograder.review.handed_in import submitted_files
from autograder.review.log import DROPS, describe
from autograder.review.notebook import cell_of, shown_files
from autograder.review.site import STUDENT, gradebook, names_shown, page, site

ROWS_A_PAGE = 100

views = Blueprint("views", __name__)


@views.get("/")
def overview() -> str:
    book = gradebook()
    scheme = scheme_of(book)
    graded = [(entry, scheme.grade(entry, history)) for entry, history in book.roll()]
    if not names_shown():
        graded.sort(key=lambda row: row[0].number)
    rows = [(entry, grade, reasons(scheme.config, entry, grade)) for entry, grade in graded]
    counts: Counter[str] = Counter(grade.status for _, grade in graded)
    counts["attention"] = sum(bool(found) for _, _, found in rows)
    show, search = request.args.get("show", ""), request.args.get("search", "").strip()
    rows = [
        (entry, grade, found)
        for entry, grade, found in rows
        if (show in ("", grade.status) or (show == "attention" and found)) and _matches(entry, search)
    ]
    start = _start()
    known = {
        name: [score for _, grade in graded if (score := grade.scores[name]) is not None]
        for name in scheme.config.questions
    }
    return page(
        "overview.html",
        scheme=scheme,
        rows=rows[start : start + ROWS_A_PAGE],
        start=start,
        step=ROWS_A_PAGE,
        found=len(rows),
        size=len(graded),
        counts=+counts,
        held=sum(bool(entry.identity.held and entry.summary) for entry, _ in graded),
        show=show,
        search=search,
        means={name: sum(scores) / len(scores) if scores else None for name, scores in known.items()},
        marked={name: len(known[name]) for name in scheme.rubrics},
        waiting={name: sum(grade.parts[name].source == "unmarked" for _, grade in graded) for name in scheme.rubrics},
        Drop=changes.Drop,
        drops=DROPS,
    )


def _matches(entry: Entry, search: str) -> bool:
    by_number = search.casefold() in (f"student {entry.number}", str(entry.number))
    return not search or by_number or fits_search(search, entry.identity.student, entry.identity.person)


def _start() -> int:
    return max(0, request.args.get("start", 0, type=int))


@views.get(STUDENT)
def student(number: int) -> str:
    book = gradebook()
    entry, scheme = entry_of(book, number), scheme_of(book)
    history = book.history(entry.identity)
    grade, work = scheme.grade(entry, history), Work(book, entry, history)
    return page(
        "submission.html",
        entry=entry,
        grade=grade,
        history=history,
        kinds=changes.KINDS,
        reasons=reasons(scheme.config, entry, grade),
        drops=DROPS,
        work=work,
        files=shown_files(work, book.assignment().handout),
        places={name: cell_of(work, name) for name in work.judged},
        can_download=bool(work.submission and submitted_files(work.submission)),
        lines=[_line(change, scheme) for change in reversed(history.changes)],
    )


@views.get(f"{STUDENT}/notebook")
def notebook(number: int) -> str:
    book = gradebook()
    entry = entry_of(book, number)
    work = Work(book, entry, book.history(entry.identity))
    return page("notebook.html", entry=entry, work=work, files=shown_files(work, book.assignment().handout))


@views.get(f"{STUDENT}/report")
def report(number: int) -> Response:
    html = student_page(gradebook(), entry_of(gradebook(), number))
    return Response(html, headers={"Content-Security-Policy": INERT})


@views.get("/log")
def log() -> str:
    book, start = gradebook(), _start()
    scheme, size = scheme_of(book), book.last_change()
    last = max(0, size - start)
    lines = [_line(change, scheme) for change in reversed(book.log(last - ROWS_A_PAGE + 1, last))]
    return page("log.html", lines=lines, start=start, step=ROWS_A_PAGE, found=size)


def _line(change: Change[Record], scheme: Scheme) -> tuple[datetime, str, Entry | None, str]:
    at = datetime.fromisoformat(change.at).astimezone()
    return at, change.author, gradebook().entry(change.student), describe(change, scheme)


@views.get("/outputs/<any('class.html', 'grades.csv', 'similarity.html'):name>")
def output(name: str) -> Response:
    return _written_file(site().folder, name)


@views.get("/outputs/reports/<name>")
def written_report(name: str) -> Response:
    return _written_file(site().folder / "reports", name)


def _written_file(folder: Path, name: str) -> Response:
    response = send_from_directory(folder, name)
    if name.endswith(".html"):
        response.headers["Content-Security-Policy"] = INERT
    return response

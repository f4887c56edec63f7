"""The pages."""

import base64
import binascii
from collections import Counter
from datetime import datetime

from flask import Blueprint, Response, abort, request, send_from_directory

from autograder.gradebook import changes
from autograder.gradebook.answers import answer_plots, answer_to, first_cells, saved_cells
from autograder.gradebook.changes import Change
from autograder.gradebook.scores import Scheme, scheme_of
from autograder.gradebook.store import MODEL_ANSWER, Entry
from autograder.gradebook.summary import notes_of
from autograder.reports.attention import reasons
from autograder.reports.student import student_page
from autograder.results import Record
from autograder.review.edits import entry_of
from autograder.review.grouping import differences
from autograder.review.guard import INERT
from autograder.review.log import describe
from autograder.review.marking import groups_of, next_to_mark, prompt_of, reusable_comments
from autograder.review.notebook import markdown, notebook_page
from autograder.review.site import gradebook, names_shown, page, site

ROWS_A_PAGE = 100
NEIGHBOURS = 20
STUDENT = "/students/<int(max=1000000000):number>"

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
        show=show,
        search=search,
        means={name: sum(scores) / len(scores) if scores else None for name, scores in known.items()},
        marked={name: len(known[name]) for name in scheme.rubrics},
        waiting={name: sum(grade.parts[name].source == "unmarked" for _, grade in graded) for name in scheme.rubrics},
        Drop=changes.Drop,
    )


def _matches(entry: Entry, search: str) -> bool:
    person = entry.identity.person
    known_as = (entry.identity.student, person.name, person.id, person.email, f"Student {entry.number}")
    return not search or any(search.casefold() in each.casefold() for each in known_as)


def _start() -> int:
    return max(0, request.args.get("start", 0, type=int))


@views.get("/mark")
def mark() -> str:
    book = gradebook()
    scheme, name = scheme_of(book), request.args.get("question", "")
    if name not in scheme.rubrics:
        abort(404, "There is no such written question.")
    groups = groups_of(book, name)
    if not groups:
        abort(404, "There are no answers to mark yet.")
    number = request.args.get("student", 0, type=int)
    asked = next((index for index, group in enumerate(groups) if group.holds(number)), None)
    seats, viewer = site().seats, request.cookies.get("viewer", "")
    taken = seats.taken(viewer, name)
    index = next_to_mark(groups, asked or 0, taken) if asked is None or "onward" in request.args else asked
    seats.take(viewer, name, groups[index].number)
    alone = index == asked and "alone" in request.args
    first = max(0, index - NEIGHBOURS // 4)
    return page(
        "mark.html",
        name=name,
        rubric=scheme.rubrics[name],
        rubric_version=scheme.policy.version(changes.RubricEdit, name),
        group=groups[index].only(number) if alone else groups[index],
        alone=alone,
        prompt=markdown(prompt_of(book, name, groups)),
        model_answer=markdown(book.setting(MODEL_ANSWER + name)),
        shared=groups[index].number in taken,
        index=index,
        groups=groups,
        nearby=list(enumerate(groups))[first : first + NEIGHBOURS],
        waiting=sum(group.waiting for group in groups),
        size=sum(group.size for group in groups),
        comments=reusable_comments(groups),
        differences=differences,
    )


@views.get(STUDENT)
def student(number: int) -> str:
    book = gradebook()
    entry, scheme = entry_of(book, number), scheme_of(book)
    history, name = book.history(entry.identity), entry.identity.student
    grade = scheme.grade(entry, history)
    submission, result = (book.submission(name), book.result(name)) if entry.summary else (None, None)
    return page(
        "submission.html",
        entry=entry,
        grade=grade,
        history=history,
        kinds=changes.KINDS,
        reasons=reasons(scheme.config, entry, grade),
        submission=submission,
        result=result,
        judged={question.id: question for question in result.questions} if result else {},
        notes=notes_of(submission, result) if submission and result else (),
        lines=[_line(change, scheme) for change in reversed(history.changes)],
    )


@views.get(f"{STUDENT}/notebook")
def notebook(number: int) -> Response:
    book = gradebook()
    name = entry_of(book, number).identity.student
    submission = book.submission(name)
    return _inert(notebook_page(submission, book.assignment().handout, first_cells(submission, book.result(name))))


@views.get(f"{STUDENT}/report")
def report(number: int) -> Response:
    return _inert(student_page(gradebook(), entry_of(gradebook(), number)))


@views.get(f"{STUDENT}/plots/<int:index>")
def plot(number: int, index: int) -> Response:
    book = gradebook()
    name = entry_of(book, number).identity.student
    result = book.result(name)
    answer = answer_to(request.args.get("question", ""), result) or abort(404, "There is no such answer.")
    try:
        image = answer_plots(answer, saved_cells(book.submission(name), result))[index]
        return Response(base64.b64decode(image.base64), mimetype=image.mime)
    except (IndexError, binascii.Error):
        abort(404, "There is no such plot.")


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
@views.get("/outputs/reports/<name>", defaults={"within": "reports"})
def output(name: str, within: str = "") -> Response:
    response = send_from_directory(site().folder / within, name)
    if name.endswith(".html"):
        response.headers["Content-Security-Policy"] = INERT
    return response


def _inert(html: str) -> Response:
    return Response(html, headers={"Content-Security-Policy": INERT})

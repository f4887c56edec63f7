"""Serves every assignment under one folder at one address: a front page, and a site for each."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment
from wsgiref.util import shift_path_info

from flask import Flask, Response, abort, send_from_directory

from autograder.errors import UserError
from autograder.gradebook.database import FILENAME
from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.reports.pages import render
from autograder.review.guard import INERT, protect
from autograder.review.site import FOLDER
from autograder.term.books import open_term
from autograder.term.outputs import write_term


@dataclass(frozen=True)
class Progress:
    folder: str
    title: str
    statuses: Counter[str]
    unmarked: int
    held: int


class Assignments:
    """A WSGI application. An assignment that is graded while it runs is served too."""

    def __init__(self, folder: Path, token: str, site_for: Callable[[Path], Flask]) -> None:
        self._folder = folder
        self._front = _front_page(folder, token)
        self._site_for = site_for
        self._sites: dict[str, Flask] = {}
        self._opening = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        inner = dict(environ)
        # WSGI hands over a path's bytes as Latin-1.
        name = (shift_path_info(inner) or "").encode("latin-1").decode(errors="replace")
        if name not in {path.parent.name for path in self._folder.glob(f"*/{FILENAME}")}:
            return self._front(environ, start_response)
        return self.site(name)(inner, start_response)

    def site(self, name: str) -> Flask:
        with self._opening:
            if name not in self._sites:
                self._sites[name] = self._site_for(self._folder / name)
            return self._sites[name]


def _front_page(folder: Path, token: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    protect(app, token)

    @app.get("/")
    def assignments() -> str:
        with open_term(folder) as term:
            progress = [_progress(book) for book in term.books.values()]
        return render("assignments.html", FOLDER, title=term.course.policy.title or "Assignments", progress=progress)

    @app.get("/-/<any('term.html', 'term.csv'):name>")
    def term(name: str) -> Response:
        write_term(folder)
        return _inert(send_from_directory(folder, name))

    @app.get("/-/<path:name>")
    def linked_from_term(name: str) -> Response:
        if not name.endswith(".html"):
            abort(404)
        return _inert(send_from_directory(folder, name))

    @app.errorhandler(UserError)
    def explain(error: UserError) -> tuple[str, int]:
        return render("error.html", FOLDER, message=str(error), home="/"), 400

    @app.errorhandler(404)
    def not_found(_: Exception) -> tuple[str, int]:
        return render("error.html", FOLDER, message="There is no such page.", home="/"), 404

    return app


def _progress(book: Gradebook) -> Progress:
    found = list(grades(book))
    return Progress(
        book.folder.name,
        book.assignment().config.title,
        Counter(grade.status for grade in found),
        unmarked=sum(part.source == "unmarked" for grade in found for part in grade.parts.values()),
        held=sum(bool(grade.identity.held) and grade.status != "missing" for grade in found),
    )


def _inert(response: Response) -> Response:
    if response.mimetype == "text/html":
        response.headers["Content-Security-Policy"] = INERT
    return response

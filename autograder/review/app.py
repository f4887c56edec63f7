"""The Flask application: its pages, the requests that change things, and its errors."""

from urllib.parse import unquote

from flask import Flask, Response, abort, jsonify, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from autograder.errors import UserError
from autograder.gradebook.changes import Regrade
from autograder.reports.pages import render
from autograder.review.edits import EDITS, Conflict, entry_of
from autograder.review.guard import protect
from autograder.review.jobs import run_job
from autograder.review.site import FOLDER, Site, close_gradebook, gradebook, site
from autograder.review.views import STUDENT, views

MAX_REQUEST_BYTES = 2**20


def create_app(settings: Site, token: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["site"] = settings
    protect(app, token)
    app.register_blueprint(views)
    app.post("/edits/<kind>")(edit)
    app.post(f"{STUDENT}/regrade")(regrade)
    app.teardown_appcontext(close_gradebook)
    for kind in (UserError, ValidationError, HTTPException):
        app.register_error_handler(kind, _explain)
    return app


def edit(kind: str) -> Response:
    if kind not in EDITS:
        abort(404)
    wanted = EDITS[kind].model_validate_json(request.get_data())
    book = gradebook()
    with book.transaction():
        wanted.apply(book, _author())
    site().publisher.wake()
    return jsonify(message="Saved")


def regrade(number: int) -> Response:
    book = gradebook()
    student = entry_of(book, number).identity.student
    run_job("regrade", str(book.folder), student)
    book.decide(Regrade(), student, author=_author())
    site().publisher.wake()
    return jsonify(message="Regraded")


def _author() -> str:
    return unquote(request.cookies.get("author", "")).strip()[:60] or site().author


def _explain(error: Exception) -> tuple[Response | str, int]:
    if isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 500
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        message, status = f"Check {'.'.join(map(str, first['loc'])) or 'the request'}: {first['msg']}.", 400
    else:
        message, status = str(error), 409 if isinstance(error, Conflict) else 400
    return jsonify(message=message) if request.method == "POST" else render(
        "error.html", FOLDER, message=message
    ), status

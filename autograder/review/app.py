"""The Flask application: its pages, the requests that change things, and its errors."""

from flask import Flask, Response, abort, jsonify, request, url_for
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from autograder.errors import UserError
from autograder.gradebook.changes import Regrade
from autograder.reports.pages import render
from autograder.review.edits import EDITS, Conflict, entry_of
from autograder.review.guard import protect
from autograder.review.handed_in import handed_in
from autograder.review.jobs import run_job
from autograder.review.marking_page import marking
from autograder.review.people import people
from autograder.review.site import FOLDER, STUDENT, Site, author, close_gradebook, gradebook, site
from autograder.review.views import views

MAX_REQUEST_BYTES = 2**20


def create_app(settings: Site, token: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["site"] = settings
    protect(app, token)
    for blueprint in (views, marking, handed_in, people):
        app.register_blueprint(blueprint)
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
        wanted.apply(book, author())
    site().publisher.wake()
    return jsonify(message="Saved")


def regrade(number: int) -> Response:
    book = gradebook()
    student = entry_of(book, number).identity.student
    run_job("regrade", str(book.folder), student)
    book.decide(Regrade(), student, author=author())
    site().publisher.wake()
    return jsonify(message="Regraded")


def _explain(error: Exception) -> tuple[Response | str, int]:
    if isinstance(error, HTTPException):
        message, status = error.description or error.name, error.code or 500
    elif isinstance(error, ValidationError):
        first = error.errors()[0]
        message, status = f"Check {'.'.join(map(str, first['loc'])) or 'the request'}: {first['msg']}.", 400
    else:
        message, status = str(error), 409 if isinstance(error, Conflict) else 400
    if request.method == "POST":
        return jsonify(message=message), status
    return render("error.html", FOLDER, message=message, home=url_for("views.overview")), status

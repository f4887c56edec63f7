"""Serves the review page with waitress, on loopback only."""

import gc
import getpass
import logging
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

from flask import Flask
from waitress.server import create_server

from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.review.app import MAX_REQUEST_BYTES, create_app
from autograder.review.assignments import Assignments
from autograder.review.guard import LOOPBACK
from autograder.review.jobs import Publisher
from autograder.review.site import Site
from autograder.term.books import gradebook_folders


def serve(folder: Path, port: int, ready: Callable[[str], None]) -> None:
    """Calls `ready` with the address to open, and serves until it is interrupted. Port 0 is any free one.

    `folder` holds one gradebook, or a folder for each assignment.
    """
    folder = folder.resolve()
    folders = gradebook_folders(folder)
    is_term = folders != [folder]
    token = secrets.token_urlsafe(24)
    publishers: list[Publisher] = []

    def site_for(results: Path) -> Flask:
        with Gradebook.open(results) as book:
            book.assignment()
        publishers.append(Publisher(results))
        publishers[-1].wake()  # a server that was killed may have left changes unpublished
        return create_app(Site(results, getpass.getuser(), publishers[-1], term=is_term), token)

    try:
        app = Assignments(folder, token, site_for) if is_term else site_for(folder)
        try:
            server = create_server(app, host=LOOPBACK[0], port=port, threads=8, max_request_body_size=MAX_REQUEST_BYTES)
        except OSError as error:
            raise UserError(f"Can't listen on port {port}: {error.strerror}. Choose another with --port.") from None
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        for stop in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        if isinstance(app, Flask):
            _warm(app, folder, token)
        gc.freeze()  # or every large page would pay for a walk over the libraries
        ready(f"http://{LOOPBACK[0]}:{server.effective_port}/?token={token}")  # type: ignore[union-attr]
        server.run()
    finally:
        for publisher in publishers:
            publisher.close()
    if problems := [publisher.problem for publisher in publishers if publisher.problem]:
        raise UserError("\n".join(problems))


def _warm(app: Flask, folder: Path, token: str) -> None:
    """Compiles the templates and groups the answers now, so that no TA waits for it."""
    with Gradebook.open(folder) as book:
        written = [name for name, question in book.assignment().config.questions.items() if question.written]
        first = next((entry for entry in book.entries() if entry.summary), None)
    client = app.test_client()
    client.get("/", query_string={"token": token})
    for name in written:
        client.get("/mark", query_string={"question": name})
    if first:
        client.get(f"/students/{first.number}")
        client.get(f"/students/{first.number}/report")

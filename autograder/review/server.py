"""Serves the review page with waitress, on loopback only."""

import gc
import logging
import os
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

from flask import Flask
from waitress.server import create_server

from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.review.app import MAX_REQUEST_BYTES, create_app
from autograder.review.guard import LOOPBACK
from autograder.review.jobs import Publisher
from autograder.review.site import Site


def serve(folder: Path, port: int, ready: Callable[[str], None]) -> None:
    """Calls `ready` with the address to open, and serves until it is interrupted. Port 0 is any free one."""
    folder = folder.resolve()
    # Held open throughout, so that SQLite does not tidy up its log after every request.
    with Gradebook.open(folder) as book:
        book.assignment()
        token, publisher = secrets.token_urlsafe(24), Publisher(folder)
        try:
            app = create_app(Site(folder, os.environ.get("USER", "staff"), publisher), token)
            try:
                server = create_server(
                    app, host=LOOPBACK[0], port=port, threads=8, max_request_body_size=MAX_REQUEST_BYTES
                )
            except OSError as error:
                raise UserError(f"Can't listen on port {port}: {error.strerror}. Choose another with --port.") from None
            logging.getLogger("waitress.queue").setLevel(logging.ERROR)
            for stop in (signal.SIGTERM, signal.SIGHUP):
                signal.signal(stop, signal.default_int_handler)
            _warm(app, book, token)
            gc.freeze()  # or every large page would pay for a walk over nbconvert
            publisher.wake()
            ready(f"http://{LOOPBACK[0]}:{server.effective_port}/?token={token}")  # type: ignore[union-attr]
            server.run()
        finally:
            publisher.close()
    if publisher.problem:
        raise UserError(publisher.problem)


def _warm(app: Flask, book: Gradebook, token: str) -> None:
    """Compiles the templates and groups the answers now, so that no TA waits for it."""
    client = app.test_client()
    client.get("/", query_string={"token": token})
    for name, question in book.assignment().config.questions.items():
        if question.written:
            client.get("/mark", query_string={"question": name})
    if first := next((entry for entry in book.entries() if entry.summary), None):
        for part in ("", "/notebook", "/report"):
            client.get(f"/students/{first.number}{part}")

"""What the tests of the review page share: made-up work, a client, a slow link and a real JupyterLab."""

import base64
import io
import json
import re
import secrets
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from PIL import Image
from support.commands import eventually
from support.gradebooks import SMALL, new_book, notebook, submission

from autograder.gradebook.changes import Mark
from autograder.notebook.cells import Cell
from autograder.notebook.read import read_notebook
from autograder.notebook.written import find_answers
from autograder.results import QuestionResult, Result
from autograder.review.app import create_app
from autograder.review.site import Site

ORIGIN = {"Origin": "http://localhost"}
LABEL = "**Your answer to `why`:**"
HANDOUT = (
    Cell("markdown", "## 1. Double it"),
    Cell("code", 'def double(x):\n    """Twice x."""\n    raise NotImplementedError'),
    Cell("code", 'check("code")'),
    Cell("markdown", "## 2. Explain\n\nWhy does the error rise?"),
    Cell("markdown", f"{LABEL}\n\n*Replace this line with your answer.*"),
    Cell("markdown", "## 3. Results\n\n| k | error |\n|---|---|\n| 1 | 0.2 |"),
    Cell("code", "plt.show()"),
)
CODE = 'def double(x):\n    """Twice x."""\n    y = x + 2\n    return y'


def picture(colour, kind="PNG", size=(24, 16), **options):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


def text(source, pasted=None):
    """A Markdown cell. `pasted` is a PNG file, which Jupyter calls image.png."""
    attachments = {"attachments": {"image.png": {"image/png": encoded(pasted)}}} if pasted else {}
    return {"cell_type": "markdown", "source": source, **attachments}


def answered(*answer, code=CODE):
    """The handout as a file, with these cells in the answer's place."""
    cells = [{"cell_type": cell.kind, "source": cell.source} for cell in HANDOUT]
    own = [text(cell) if isinstance(cell, str) else cell for cell in answer]
    return notebook(cells[0], code, *cells[2:4], *own, *cells[5:])


def book_with_handout(folder, config=SMALL):
    book = new_book(folder, config)
    book.set_assignment("hw", config, HANDOUT, "/course/hw", {})
    return book


def hand_in(book, student, content, score=7.0, **fields):
    """Stores a notebook with the answer that the real finder sees in it."""
    answer = find_answers(read_notebook("hw.ipynb", content), HANDOUT, {"why": 4})["why"]
    questions = (QuestionResult(id="code", score=score), QuestionResult(id="why", score=None, answer=answer))
    work = submission(student, content).model_copy(update=fields)
    book.record(work, Result(status="graded", questions=questions), "key")


def logged_marks(book):
    return [change for change in book.log(1, book.last_change()) if isinstance(change.value, Mark)]


class IdlePublisher:
    problem = ""

    def wake(self):
        pass


def app_for(book):
    return create_app(Site(book.folder, "ta", IdlePublisher()), "sesame")


def signed_in(app):
    client = app.test_client()
    assert client.get("/?token=sesame").status_code == 200
    return client


def edit(client, kind, **body):
    return client.post(f"/edits/{kind}", json=body, headers=ORIGIN)


def page_data(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page)[1])


def queue_of(client):
    return page_data(client.get("/mark?question=why").text)["state"]["answers"]


def save_of(answer, from_full=False, **mark):
    """What the page sends to mark an answer of the queue."""
    students = answer["students"]
    numbers, seen = [each["number"] for each in students], [each["mark"] for each in students]
    return {"answer": answer["id"], "students": numbers, "mark": mark, "replaces": seen, "from_full": from_full}


def send(client, *saves):
    return client.post("/mark?question=why", json={"saves": saves}, headers=ORIGIN).json["refusals"]


def settle(page):
    page.locator("body:not([aria-busy=true])").wait_for()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settle(page)


class Link(ThreadingHTTPServer):
    """Stands between the browser and a test's own server. It delays every request, and can lose replies."""

    def __init__(self, address, seconds):
        super().__init__(("127.0.0.1", 0), _Relay)
        target = urlsplit(address)
        self.target, self.seconds = target.netloc, seconds
        self.loses_replies = False
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.address = f"{self.root}/?{target.query}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        pass  # a page that closes hangs up

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        time.sleep(self.server.seconds)
        connection = HTTPConnection(self.server.target)
        connection.request(self.command, self.path, body, dict(self.headers))
        reply = connection.getresponse()
        content = reply.read()
        connection.close()
        if not self.server.loses_replies:
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = relay


@contextmanager
def jupyterlab(folder):
    """Yields a function that gives the address of a notebook in `folder`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    options = [f"--port={port}", "--ip=127.0.0.1", "--no-browser", "--allow-root", f"--IdentityProvider.token={token}"]
    options += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly", "--ServerApp.port_retries=0"]
    options.append("--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate")
    command = [sys.executable, "-m", "jupyterlab", *options]
    server = subprocess.Popen(command, cwd=folder, env={"HOME": str(folder)}, stderr=subprocess.DEVNULL)

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(is_up)
        yield lambda name: f"http://127.0.0.1:{port}/doc/tree/{name}?token={token}"
    finally:
        server.terminate()
        server.wait(60)

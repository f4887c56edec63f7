import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support.marking import app_for, book_with_handout, signed_in


@pytest.fixture
def book(tmp_path):
    with book_with_handout(tmp_path) as book:
        yield book


@pytest.fixture
def client(book):
    return signed_in(app_for(book))


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if chromium is None and not os.environ.get("CI"):
        pytest.skip("There is no chromium on PATH.")
    assert chromium, "CI must install chromium."
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    """Opens an address as another TA. A script error, or a request to any other server, fails the test."""
    faults = []
    with ExitStack() as stack:

        def open_page(address, **options):
            page = stack.enter_context(browser.new_context(timezone_id="Asia/Tokyo", **options)).new_page()
            page.on("dialog", lambda dialog: dialog.accept())
            home = (re.match(r"http://[^/]+|file:", address)[0], "data:")
            page.on("pageerror", lambda error: faults.append(error))
            page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
            page.goto(address)
            return page

        yield open_page
    assert faults == []


class Server:
    def __init__(self, folder):
        command = [sys.executable, "-m", "autograder", "review", str(folder)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.address = self._process.stdout.readline().split()[1]
        self.root = self.address.partition("/?")[0]

    def stop(self):
        self._process.terminate()
        self._process.stdout.close()
        return self._process.wait(60)


@pytest.fixture
def serve():
    servers = []

    def start(folder):
        servers.append(Server(folder))
        return servers[-1]

    yield start
    assert [server.stop() for server in servers] == [0] * len(servers)

"""Draws a PDF's pages as pictures, in a process of its own, so that a hostile one can't stall or crash the server."""

import base64
import contextlib
import io
import json
import resource
import subprocess
import sys

from autograder.errors import Unreadable

MAX_PAGES = 40
MAX_SECONDS = 30
MAX_MEMORY = 2 * 2**30
LONG_SIDE = 1700


def pages_of(content: bytes) -> tuple[list[bytes], int]:
    """The first pages as JPEG files, and the number of pages in all. Raises Unreadable."""
    # -P keeps the working folder, which may hold submissions, off the import path.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        done = subprocess.run(command, input=content, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired:
        raise Unreadable(f"drawing it took over {MAX_SECONDS} seconds") from None
    if done.returncode:
        raise Unreadable("it is damaged, locked with a password, or too large to draw")
    pages, count = json.loads(done.stdout)
    return [base64.b64decode(page) for page in pages], count


def _draw() -> None:
    import pypdfium2

    with contextlib.suppress(ValueError):  # macOS does not take this limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    document = pypdfium2.PdfDocument(sys.stdin.buffer.read())
    document.init_forms()  # or what was typed into a form would be left out
    pages = []
    for index in range(min(len(document), MAX_PAGES)):
        page, saved = document[index], io.BytesIO()
        drawn = page.render(scale=LONG_SIDE / max(page.get_size())).to_pil()
        drawn.convert("RGB").save(saved, "JPEG", quality=80)
        pages.append(base64.b64encode(saved.getvalue()).decode())
    json.dump([pages, len(document)], sys.stdout)


if __name__ == "__main__":
    _draw()

"""Turns a submitted file into cells, whatever editor saved it."""

import base64
import json
from typing import Any

from autograder.errors import Unreadable
from autograder.notebook.cells import Cell, Image, Notebook, Printed
from autograder.notebook.script import script_cells

MAX_BYTES = 200 * 2**20
MAX_TEXT = 2 * 2**20
MAX_CELLS = 5000

_SVG = "image/svg+xml"
# An output is saved in several forms, and the first of these is shown. The second names are those of nbformat 3.
_FORMS = {
    "image/png": "png",
    "image/jpeg": "jpeg",
    "image/gif": "gif",
    _SVG: "svg",
    "text/html": "html",
    "text/markdown": "markdown",
    "text/latex": "latex",
    "text/plain": "text",
}
_OTHER_FILES = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"<": "an HTML page", b"\x89PNG": "a picture"}


def read_notebook(filename: str, content: bytes, *, jupytext: bool = False) -> Notebook:
    """Reads a notebook of any nbformat version, or a .py export of one. Raises Unreadable."""
    if len(content) > MAX_BYTES:
        raise Unreadable(f"{filename} is over the limit of {MAX_BYTES // 2**20} MB. Clear its outputs and save it.")
    start = content[:4096].removeprefix(b"\xef\xbb\xbf").lstrip()
    if not start:
        raise Unreadable(f"{filename} is empty. Save the notebook and submit it again.")
    for signature, kind in _OTHER_FILES.items():
        if start.startswith(signature):
            raise Unreadable(f"{filename} is {kind}, not a notebook. Download the notebook as .ipynb and submit that.")
    is_script = filename.lower().endswith(".py") and not start.startswith(b"{")
    if is_script and b"\0" in start:
        raise Unreadable(f"{filename} is not UTF-8 text. Save it as UTF-8, or submit the .ipynb file.")
    cells = (
        script_cells(_text(content.decode(errors="replace")), jupytext) if is_script else _json_cells(filename, content)
    )
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"{filename} has {len(cells)} cells; the limit is {MAX_CELLS}.")
    if sum(len(cell.source) for cell in cells if cell.kind == "code") > MAX_TEXT:
        raise Unreadable(
            f"{filename} holds more code than the limit of {MAX_TEXT // 2**20} MB. Remove any pasted data."
        )
    return cells


def _json_cells(filename: str, content: bytes) -> Notebook:
    # Plain JSON rather than nbformat, which refuses or rewrites notebooks that break its schema.
    try:
        document = json.loads(content, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{filename} is damaged or cut short ({error}). Save it and submit it again.") from None
    sheets = [document, *_records(document, "worksheets")]
    cells = tuple(_cell(cell) for sheet in sheets for cell in _records(sheet, "cells"))
    if not cells:
        raise Unreadable(f"{filename} has no cells. Submit the notebook that you worked in.")
    return cells


def _records(parent: Any, key: str) -> list[dict[str, Any]]:
    found = parent.get(key) if isinstance(parent, dict) else None
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def _cell(cell: dict[str, Any]) -> Cell:
    source = _text(cell.get("source", cell.get("input")))
    kind = cell.get("cell_type", "code")
    if kind != "code":
        return Cell("raw" if kind == "raw" else "markdown", source, attachments=_attachments(cell))
    saved = _records(cell, "outputs")
    outputs = tuple(filter(None, map(_output, saved)))
    plots = tuple(output for output in outputs if isinstance(output, Image))
    grade_id = _text(_table(_table(cell, "metadata"), "nbgrader").get("grade_id"))
    return Cell("code", source, plots, outputs=outputs, grade_id=grade_id)


def _table(parent: Any, key: str) -> dict[str, Any]:
    found = parent.get(key)
    return found if isinstance(found, dict) else {}


def _output(output: dict[str, Any]) -> Image | Printed | None:
    if isinstance(lines := output.get("traceback"), list):
        return Printed("text/plain", "\n".join(map(_text, lines)))
    forms = _table(output, "data") or output
    for mime, old_name in _FORMS.items():
        if text := _text(forms.get(mime, forms.get(old_name))):
            return _image(mime, text) if mime.startswith("image/") else Printed(mime, text)
    return None


def _attachments(cell: dict[str, Any]) -> tuple[tuple[str, Image], ...]:
    attached = _table(cell, "attachments")
    found = []
    for name in attached:
        for mime, content in list(_table(attached, name).items())[:1]:
            found.append((_text(name), _image(_text(mime), _text(content))))
    return tuple(found)


def _image(mime: str, content: str) -> Image:
    # A notebook may hold SVG as plain text. Every other picture is base64 already.
    if mime == _SVG and "<" in content:
        content = base64.b64encode(content.encode()).decode()
    return Image(mime, content)


def _text(value: Any) -> str:
    text = "".join(part for part in value if isinstance(part, str)) if isinstance(value, list) else value
    if not isinstance(text, str):
        return ""
    # JSON can spell lone surrogates, which nothing downstream can store.
    return text.encode(errors="replace").decode().replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")

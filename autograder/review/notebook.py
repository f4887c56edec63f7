"""Renders a submitted notebook with nbconvert, as a page in which nothing can run."""

import json
import threading
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import nbformat
import nh3
from markupsafe import Markup, escape
from nbconvert.exporters import TemplateExporter
from nbconvert.filters import Highlight2HTML, markdown2html_mistune
from pygments.formatters import HtmlFormatter
from traitlets.config import Config

from autograder.errors import Unreadable
from autograder.foreign.tagged import read_tagged, table
from autograder.notebook.cells import Cell, Notebook
from autograder.reports.overview import CHECK
from autograder.reports.pages import render
from autograder.submission import Submission

MAX_TEXT = 10_000
MAX_HTML = 200_000
MAX_OUTPUTS = 30
# Longer cells are shown plain: on hostile text, highlighting and Markdown can take quadratic time.
MAX_STYLED = 10_000

_HERE = Path(__file__).parent
_SHOWN = ["image/png", "image/jpeg", "image/svg+xml", "text/html", "text/markdown", "text/plain"]
_exporting = threading.Lock()


def notebook_page(submission: Submission, handout: Notebook, graded: dict[str, int]) -> str:
    """`graded` has the number of the first cell of each notebook that was graded."""
    given = {cell.source.strip() for cell in handout}
    others = {path: content for path, content in submission.files.items() if path.lower().endswith((".py", ".ipynb"))}
    contents, parts = others | {submission.filename: submission.content}, []
    for index, path in enumerate(graded | dict.fromkeys(contents)):
        anchor = "cell" if path in graded else f"file{index}"
        cells = _file(path or "The submission", contents[path], given, anchor, graded.get(path, 1))
        parts.append(("" if [path] == list(graded) else path, path in graded, cells))
    colours = HtmlFormatter(style="friendly").get_style_defs(".highlight")
    return render("notebook.html", _HERE, parts=parts, problem=submission.problem, colours=Markup(colours))


def _file(filename: str, content: bytes, given: set[str], anchor: str, first: int) -> str:
    try:
        tagged = read_tagged(filename, content)
    except Unreadable as error:
        return str(error)
    cells, document = tagged.cells, nbformat.v4.new_notebook()
    saved = zip(cells, _outputs(content, cells), tagged.tags, strict=True)
    for number, (cell, outputs, tags) in enumerate(saved, first):
        metadata = {"number": number, "anchor": f"{anchor}-{number}", "given": cell.source.strip() in given}
        metadata["checks"] = CHECK.findall(cell.source)
        if isinstance(name := table(tags, "nbgrader").get("grade_id"), str):
            metadata["checks"] = [name.encode(errors="replace").decode()]
        node = {"id": f"c{number}", "cell_type": cell.kind, "source": cell.source, "metadata": metadata}
        extra = {"outputs": outputs, "execution_count": None} if cell.kind == "code" else {}
        document.cells.append(nbformat.from_dict(node | extra))
    with _exporting:
        return Markup(_exporter().from_notebook_node(document)[0])


def _outputs(content: bytes, cells: Notebook) -> list[list[dict[str, Any]]]:
    """Each cell's saved outputs, rebuilt from the fields that are shown. A damaged file keeps its plots only."""
    try:
        saved = [list(_clean_outputs(cell.get("outputs", []))) for cell in json.loads(content, strict=False)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError):
        saved = []
    return saved if len(saved) == len(cells) else [_plots(cell) for cell in cells]


def _plots(cell: Cell) -> list[dict[str, Any]]:
    return [_display(image.mime, image.base64) for image in cell.images]


def _clean_outputs(outputs: list[Any]) -> Iterator[dict[str, Any]]:
    for output in outputs[:MAX_OUTPUTS]:
        text = "\n".join(output.get("traceback", [])) or "".join(output.get("text", []))
        data = {"text/plain": text} | output.get("data", {})
        for mime in _SHOWN:
            value = "".join(data.get(mime, "")).encode(errors="replace").decode()
            if mime == "text/plain" and len(value) > MAX_TEXT:
                value = f"{value[: MAX_TEXT // 2]}\n… output cut …\n{value[-MAX_TEXT // 2 :]}"
            if value and (mime.startswith("image/") or len(value) <= MAX_HTML):
                yield _display(mime, value)
                break
    if len(outputs) > MAX_OUTPUTS:
        yield _display("text/plain", f"… {len(outputs) - MAX_OUTPUTS} more outputs …")


def _display(mime: str, value: str) -> dict[str, Any]:
    return {"output_type": "display_data", "metadata": {}, "data": {mime: value}}


def _clean(html: str) -> str:
    # No links, since a click would take the TA to a page of the student's choosing.
    return nh3.clean(html, tags=nh3.ALLOWED_TAGS - {"a", "area"}, url_schemes={"data"}, url_relative="deny")


# Most cells are the handout's, and so the same for everyone.
@lru_cache(maxsize=1024)
def markdown(source: str) -> Markup:
    if len(source) > MAX_STYLED:
        return Markup("<pre>{}</pre>").format(source)
    # nbconvert gives each heading a link of its own, written as a pilcrow.
    return Markup(_clean(markdown2html_mistune(source).replace("&#182;", "")))


@lru_cache(maxsize=1024)
def _code(source: str) -> str:
    return _highlighter()(source) if len(source) <= MAX_STYLED else f"<pre>{escape(source)}</pre>"


@cache
def _highlighter() -> Highlight2HTML:
    return Highlight2HTML(pygments_lexer="ipython3")


@cache
def _exporter() -> TemplateExporter:
    return TemplateExporter(
        raw_template=(_HERE / "templates" / "cells.html.j2").read_text(encoding="utf-8"),
        template_name="base",
        filters={"safe_code": _code, "safe_markdown": markdown, "safe_html": _clean},
        default_preprocessors=[],
        config=Config({"NbConvertBase": {"display_data_priority": _SHOWN}}),
    )

"""A student's own notebook, with their score, feedback and comments as cells beside their answers."""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from autograder.gradebook.answers import first_cells
from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.notebook.write import write_notebook
from autograder.reports.pages import count, error, points, signed
from autograder.reports.student import sections_of
from autograder.reports.work import Work

_TOP = 0  # the place before the first cell
_CODE = re.compile(r"(`[^`\n]+`)")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|$~&]|^[-+=]|(?<=\d)[.)](?= )", re.MULTILINE)


def feedback_notebook(book: Gradebook, entry: Entry, shared: bool = False) -> bytes:
    """`shared` means that the whole group reads it, so it has nothing about one member's lateness."""
    work, feedback = _feedback(book, entry, shared)
    document = _own_document(work)
    cells = []
    for number, own in enumerate([None, *document["cells"]]):
        cells += [own] if own is not None else []
        for index, text in enumerate(feedback.get(number, ())):
            cell = {"cell_type": "markdown", "metadata": {"tags": ["feedback"]}, "source": _quoted(text)}
            has_ids = isinstance(minor := document.get("nbformat_minor"), int) and minor >= 5
            cells.append(cell | {"id": f"feedback-{entry.attempt}-{number}-{index}"} if has_ids else cell)
    return json.dumps(document | {"cells": cells}, indent=1).encode()


def feedback_script(book: Gradebook, entry: Entry, shared: bool = False) -> bytes:
    """For work that came as a .py file: the same feedback, as comments at its top."""
    work, feedback = _feedback(book, entry, shared)
    text = "\n\n".join(text for number in sorted(feedback) for text in feedback[number])
    comments = "".join(f"# {line}".rstrip() + "\n" for line in re.sub(r"\\(\W)", r"\1", text).splitlines())
    own = work.submission.content if work.submission else b""
    return comments.encode(errors="replace") + b"\n" + own.removeprefix(b"\xef\xbb\xbf")


def _feedback(book: Gradebook, entry: Entry, shared: bool) -> tuple[Work, dict[int, list[str]]]:
    """Markdown, by the number of the cell that it follows."""
    scheme, history = scheme_of(book), book.history(entry.identity)
    grade, work = scheme.grade(entry, history), Work(book, entry, history)
    sections = sections_of(scheme, grade, work, entry, history)
    is_scored = any(section.part.score is not None for section in sections) and not grade.doubted
    macros = _macros()
    placed = defaultdict(list)
    placed[_TOP].append(macros.summary(scheme.config.title, grade, sections if is_scored else [], work, shared))
    for number in work.commented_cells:
        placed[number].append(macros.line_comments(work.listing(number)))
    for note in work.notes:
        placed[note.cell if note.cell and note.cell <= len(work.cells) else _TOP].append(macros.note(note))
    for section in sections if is_scored else ():
        placed[max(work.own_cells(section.name), default=_TOP)].append(macros.question(section))
    return work, {
        number: [re.sub(r"\n{3,}", "\n\n", text).strip() for text in texts] for number, texts in placed.items()
    }


def _own_document(work: Work) -> dict[str, Any]:
    """The file as they saved it, if it is one notebook of today's format. Otherwise what was read from it."""
    if work.submission and work.cells and len(first_cells(work.submission, work.result)) == 1:
        try:
            document = json.loads(work.submission.content, strict=False)
            if document["nbformat"] == 4 and len(document["cells"]) == len(work.cells):
                return document
        except (ValueError, KeyError, TypeError):
            pass
    return json.loads(write_notebook(work.cells))


def _quoted(text: str) -> str:
    """A quotation stands out from the student's own cells in every editor."""
    return "\n".join(f"> {line}" for line in text.split("\n"))


def _as_text(text: str) -> str:
    """Text in which `backticks` mark code, and nothing else is Markdown."""
    pieces = _CODE.split("\n".join(line.strip() for line in text.splitlines()))
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", piece) for piece in pieces[::2]]
    return "".join(pieces).replace("\n", "  \n")


def _as_code(line: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line.strip()} {fence}"


@cache
def _macros() -> Any:
    loader = FileSystemLoader(Path(__file__).parent / "markdown")
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(text=_as_text, code=_as_code, points=points, signed=signed, count=count, error=error)
    return environment.get_template("feedback.md.j2").module

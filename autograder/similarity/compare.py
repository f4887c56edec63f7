"""Compares a graded class, and writes similarity.csv and the side-by-side page."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autograder.gradebook.answers import saved_cells
from autograder.gradebook.store import Gradebook
from autograder.reports.files import replacing
from autograder.reports.pages import render
from autograder.reports.sheet import as_text
from autograder.similarity.fingerprints import runs_of
from autograder.similarity.ranking import rank

PAIRS_SHOWN = 25
CELLS_SHOWN = 30
LINES_SHOWN = 150
MAX_CHARACTERS = 200_000


@dataclass(frozen=True)
class Piece:
    """A cell or a helper file."""

    label: str
    source: str


@dataclass(frozen=True)
class Excerpt:
    label: str
    lines: list[tuple[str, bool]]  # each line, and whether the other student has it too


@dataclass(frozen=True)
class Match:
    first: str
    second: str
    score: float


class _Reader:
    def __init__(self, book: Gradebook) -> None:
        self._book = book
        self._given = {cell.source for cell in book.assignment().handout if cell.kind == "code"}
        self.handout = _union([runs_of(source).hashes for source in self._given])

    def pieces(self, student: str) -> list[Piece]:
        """The code that the student wrote or changed, up to a limit that only pasted data reaches."""
        submission = self._book.submission(student)
        found = []
        notebooks = {"": submission}
        for path, content in submission.files.items():
            notebooks[f"{path}, "] = submission.model_copy(update={"filename": path, "content": content})
        room = MAX_CHARACTERS
        for prefix, notebook in notebooks.items():
            if prefix and not notebook.filename.lower().endswith((".py", ".ipynb")):
                continue
            for number, cell in enumerate(saved_cells(notebook), 1):
                if cell.kind == "code" and cell.source not in self._given and len(cell.source) <= room:
                    found.append(Piece(f"{prefix}cell {number}", cell.source))
                    room -= len(cell.source)
        return found

    def runs(self, student: str) -> np.ndarray:
        own = _union([runs_of(piece.source).hashes for piece in self.pieces(student)])
        return np.setdiff1d(own, self.handout, assume_unique=True)


def compare_class(book: Gradebook, top: int) -> list[Match]:
    reader = _Reader(book)
    students = _one_of_each_group(book)
    ranking = rank([reader.runs(student) for student in students], top)
    matches = [Match(students[pair.first], students[pair.second], pair.score) for pair in ranking.pairs]
    with replacing(book.folder, book.folder / "similarity.csv") as file:
        sheet = csv.writer(file)
        sheet.writerow(["student_a", "student_b", "score"])
        sheet.writerows([as_text(match.first), as_text(match.second), f"{match.score:.4f}"] for match in matches)
    ignored = np.union1d(reader.handout, ranking.common)
    shown = [
        (match, _side_by_side(reader.pieces(match.first), reader.pieces(match.second), ignored))
        for match in matches[:PAIRS_SHOWN]
    ]
    title = book.assignment().config.title
    names = {entry.identity.student: entry.identity.name for entry in book.entries()}
    page = render(
        "similarity.html",
        Path(__file__).parent,
        title=title,
        names=names,
        pairs=shown,
        size=len(students),
        typical=ranking.typical,
    )
    with replacing(book.folder, book.folder / "similarity.html") as file:
        file.write(page)
    return matches


def _one_of_each_group(book: Gradebook) -> list[str]:
    chosen: dict[str, None] = {}
    for entry in book.entries():
        if entry.summary and not any(member in chosen for member in entry.identity.group):
            chosen[entry.identity.student] = None
    return list(chosen)


def _side_by_side(first: list[Piece], second: list[Piece], ignored: np.ndarray) -> list[tuple[Excerpt, Excerpt]]:
    """Sets each cell beside the other student's that is most like it, wherever that one was moved to."""
    skip = set(ignored.tolist())
    left, right = ([set(runs_of(piece.source).hashes.tolist()) - skip for piece in side] for side in (first, second))
    if not right:
        return []
    rows = []
    for piece, runs in zip(first, left, strict=True):
        index = int(np.argmax([len(runs & other) for other in right]))
        if shared := runs & right[index]:
            rows.append((piece, second[index], shared))
    rows.sort(key=lambda row: -len(row[2]))
    return [(_excerpt(one, shared), _excerpt(other, shared)) for one, other, shared in rows[:CELLS_SHOWN]]


def _excerpt(piece: Piece, shared: set[int]) -> Excerpt:
    runs = runs_of(piece.source)
    marked = {
        line
        for run, first, last in zip(runs.hashes.tolist(), runs.first.tolist(), runs.last.tolist(), strict=True)
        if run in shared
        for line in (first, last)
    }
    lines = [(text, number in marked) for number, text in enumerate(piece.source.split("\n"))]
    start = min(marked) if len(lines) > LINES_SHOWN else 0
    return Excerpt(piece.label, lines[start : start + LINES_SHOWN])


def _union(arrays: list[np.ndarray]) -> np.ndarray:
    return np.unique(np.concatenate([np.zeros(0, np.uint64), *arrays]))

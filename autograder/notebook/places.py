"""Finds the handout's cells in a student's notebook. A cell that might be either of two is not found."""

from collections import Counter, defaultdict

from autograder.notebook.cells import Cell, Notebook


def words(text: str) -> str:
    """The text without the spacing that editors change when they save."""
    return " ".join(text.split())


def lines_of(cell: Cell) -> set[str]:
    return {words(line) for line in cell.source.split("\n")} - {""}


def locate(notebook: Notebook, handout: Notebook) -> dict[int, int]:
    """For each index in the handout whose cell was found, its index in the notebook.

    A cell is found by its whole text. If the student edited it, it is found as the only other cell of its
    kind that keeps over half of the text that sets it apart from the rest of the handout.
    """
    given, present = _by_text(handout), _by_text(notebook)
    found: dict[int, int] = {}
    for text, indexes in given.items():
        if len(present.get(text, ())) == len(indexes):
            found.update(zip(indexes, present[text], strict=True))
    edited = {i: lines_of(notebook[i]) for text in present.keys() - given.keys() for i in present[text]}
    for index, own in enumerate(distinctive_lines(handout)):
        if words(handout[index].source) in present:
            continue
        is_code = handout[index].kind == "code"
        candidates = [
            i for i, lines in edited.items() if (notebook[i].kind == "code") == is_code and _keeps_most(lines, own)
        ]
        if len(candidates) == 1:
            found[index] = candidates[0]
    return found


def distinctive_lines(handout: Notebook) -> list[set[str]]:
    """For each cell, its lines that no other cell has."""
    lines = [lines_of(cell) for cell in handout]
    counts = Counter(line for own in lines for line in own)
    return [{line for line in own if counts[line] == 1} for own in lines]


def _by_text(notebook: Notebook) -> dict[str, list[int]]:
    indexes = defaultdict(list)
    for index, cell in enumerate(notebook):
        if text := words(cell.source):
            indexes[text].append(index)
    return dict(indexes)


def _keeps_most(lines: set[str], original: set[str]) -> bool:
    return 2 * sum(map(len, lines & original)) > sum(map(len, original))

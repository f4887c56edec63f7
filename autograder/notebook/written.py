"""Finds what a student wrote in Markdown, by comparing their notebook's text with the handout's."""

import re
from collections.abc import Mapping

from autograder.notebook.cells import Cell, Notebook
from autograder.results import WrittenAnswer

_MAX_ANSWER = 50_000


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.split("\n")]


def handout_places(notebook: Notebook, handout: Notebook) -> list[int | None]:
    """For each cell, the index of the handout's cell that it came from, if its text still shows that."""
    owners: dict[str, int | None] = {}
    for index, cell in enumerate(handout):
        for line in filter(None, _lines(cell.source)):
            owners[line] = index if owners.get(line, index) == index else None
    return [
        next((owners[line] for line in _lines(cell.source) if owners.get(line) is not None), None) for cell in notebook
    ]


def own_text(cell: Cell, handout_lines: set[str]) -> str:
    kept = [
        raw for raw, line in zip(cell.source.split("\n"), _lines(cell.source), strict=True) if line not in handout_lines
    ]
    return "\n".join(kept).strip()


def markdown_lines(handout: Notebook) -> set[str]:
    return {line for cell in handout if cell.kind != "code" for line in _lines(cell.source) if line}


def find_answers(notebook: Notebook, handout: Notebook, answer_cells: Mapping[str, int]) -> dict[str, WrittenAnswer]:
    """An answer is the student's own text from its cell, or from where that cell was, up to the next handout cell."""
    if not answer_cells:
        return {}
    places, known = handout_places(notebook, handout), markdown_lines(handout)
    given = {cell.source.strip() for cell in handout}
    answers = {}
    for question, index in answer_cells.items():
        if index in places:
            starts = [i for i, place in enumerate(places) if place == index]
        else:
            before = [(place, i) for i, place in enumerate(places) if place is not None and place < index]
            starts = [max(before)[1] if before else 0]
        # Text typed just under the question, above the answer's own cell, counts too.
        starts += [i for i, place in enumerate(places) if place == index - 1 and index - 1 not in answer_cells.values()]
        numbers: set[int] = set()
        for start in starts:
            end = next((i for i in range(start + 1, len(places)) if places[i] not in (None, index)), len(places))
            numbers.update(range(start, end))
        texts = {}
        for i in sorted(numbers):
            cell = notebook[i]
            if cell.source.strip() in given:
                continue
            if cell.kind != "code":
                texts[i + 1] = _without_prompt(own_text(cell, known), handout[index].source)
            elif places[i] in (None, index):
                texts[i + 1] = f"```python\n{cell.source}\n```" if cell.source.strip() else ""
        cells = tuple(number for number, text in texts.items() if text)
        answers[question] = WrittenAnswer(text="\n\n".join(texts[n] for n in cells)[:_MAX_ANSWER], cells=cells)
    return answers


def _without_prompt(text: str, prompt: str) -> str:
    """Drops the answer cell's own words where the student typed on the same line as them."""
    for line in filter(None, map(str.strip, prompt.split("\n"))):
        text = text.replace(line, "") if len(line) > 10 else text
    return text.strip()


def typed_as_text(notebook: Notebook, handout: Notebook, name: str) -> int | None:
    """The number of a Markdown cell that seems to hold the answer meant for `name`."""
    known = markdown_lines(handout)
    sets_it = re.compile(rf"\b(def|class) +{re.escape(name)}\b|\b{re.escape(name)} *=")
    given = {cell.source for cell in handout}
    own = {i: own_text(c, known) for i, c in enumerate(notebook) if c.kind != "code" and c.source not in given}
    for i, text in own.items():
        if sets_it.search(text):
            return i + 1
    # A short line of their own just beside the stub, such as "b".
    stub = next((i for i, cell in enumerate(notebook) if cell.kind == "code" and sets_it.search(cell.source)), None)
    beside = [] if stub is None else [i for i in (stub - 1, stub + 1) if 0 < len(own.get(i, "")) < 200]
    return beside[0] + 1 if beside else None

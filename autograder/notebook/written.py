"""Finds written answers: all that a student added between a question's prompt and the handout's next cell.

Where the prompt or that next cell can't be found for sure, the answer reaches out to the nearest that can.
Where the place is empty, the answer is whatever text the student added outside every answer.
"""

import hashlib
import re
from collections.abc import Mapping

from autograder.notebook.cells import Cell, Image, Notebook
from autograder.notebook.places import distinctive_lines, lines_of, locate, words
from autograder.results import WrittenAnswer

MAX_ANSWER = 200_000
MIN_LABEL = 10  # a shorter line could be in any cell by chance
ELSEWHERE = "[Nothing was written in this answer's place. This text was added elsewhere in the notebook.]"

_INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+);base64, *((?:[\w+/=%]+\n(?=[\w+/=%]{60}))*[\w+/=%]+)", re.ASCII)
_BLANK_LINE = re.compile(r"\n\s*\n")


def find_answers(notebook: Notebook, handout: Notebook, answer_cells: Mapping[str, int]) -> dict[str, WrittenAnswer]:
    """`answer_cells` has the index in the handout of each written question's place."""
    if not answer_cells:
        return {}
    finder = _Finder(notebook, handout, set(answer_cells.values()))
    in_place = {question: finder.texts(index) for question, index in answer_cells.items()}
    elsewhere = finder.texts_outside({i for texts in in_place.values() for i in texts})
    return {question: _joined(texts or elsewhere) for question, texts in in_place.items()}


class _Finder:
    def __init__(self, notebook: Notebook, handout: Notebook, answer_cells: set[int]) -> None:
        self.notebook = notebook
        self.handout = handout
        self.answer_cells = answer_cells
        self.found = locate(notebook, handout)
        self.originals = {i: index for index, i in self.found.items()}

    def texts(self, index: int) -> dict[int, str]:
        """What the student added for the handout's answer cell `index`, by index in the notebook."""
        prompt = max((place for place in self.found if place < index), default=None)
        if index in self.found and index - 1 in self.answer_cells:
            prompt = index  # what stands above this cell answers the question before
        start = -1 if prompt is None else self.found[prompt]
        following = min((place for place, i in self.found.items() if place > index and i >= start), default=None)
        end = len(self.notebook) if following is None else self.found[following]

        between = {*range(start + 1, end), *self._copies(index)}
        if index in self.found:
            between.add(self.found[index])
        texts = {i: _added(self.notebook[i], self.handout[index]) for i in between if not self._is_given(i)}
        # Students also type in the prompt's own cell, and at the top of the next one.
        if prompt is not None and prompt not in self.answer_cells and self._is_edited_text(start):
            texts[start] = _added(self.notebook[start], self.handout[prompt])
        if following is not None and end not in texts and self._is_edited_text(end):
            texts[end] = self._above(end, following)
        return {i: text for i, text in texts.items() if text or self._has_own_pictures(i, between)}

    def texts_outside(self, answers: set[int]) -> dict[int, str]:
        """What the student added in the text cells that are part of no answer, under a line that says so."""
        given = {words(cell.source) for cell in self.handout} | {""}
        texts: dict[int, str] = {}
        for i, cell in enumerate(self.notebook):
            if cell.kind == "code" or i in answers or words(cell.source) in given:
                continue
            original = self.handout[self.originals[i]] if i in self.originals else Cell("markdown", "")
            text = _added(cell, original)
            texts[i] = text if texts else f"{ELSEWHERE}\n\n{text}"
        return texts

    def _copies(self, index: int) -> set[int]:
        """Cells anywhere that carry the answer cell's first line, each with the new cells below it."""
        label = _first_line(self.handout[index])
        if len(label) < MIN_LABEL or sum(label in cell.source for cell in self.handout) > 1:
            return set()
        copies = set()
        inside = False
        for i, cell in enumerate(self.notebook):
            inside = label in cell.source or (inside and i not in self.originals)
            if inside:
                copies.add(i)
        return copies

    def _above(self, i: int, index: int) -> str:
        """What was typed above the handout's words, or all that was added if they belong to no question."""
        cell, original = self.notebook[i], self.handout[index]
        if self.answer_cells.isdisjoint((index, index + 1)):
            return _added(cell, original)
        first_line = _first_line(original)
        return cell.source.rpartition(first_line)[0].strip() if first_line in cell.source else cell.source

    def _is_unchanged(self, i: int) -> bool:
        return i in self.originals and words(self.notebook[i].source) == words(self.handout[self.originals[i]].source)

    def _is_given(self, i: int) -> bool:
        return self._is_unchanged(i) and not self.notebook[i].images

    def _is_edited_text(self, i: int) -> bool:
        return self.notebook[i].kind != "code" and not self._is_unchanged(i)

    def _has_own_pictures(self, i: int, between: set[int]) -> bool:
        return i in between and bool(self.notebook[i].images or self.notebook[i].attachments)


def _first_line(cell: Cell) -> str:
    return cell.source.strip().partition("\n")[0]


def _added(cell: Cell, original: Cell) -> str:
    """The cell as Markdown, without the handout's words if those stand only before and after the student's."""
    if words(cell.source) in ("", words(original.source)):
        return ""
    if cell.kind != "markdown":
        return fenced(cell.source, "python" if cell.kind == "code" else "")
    paragraphs = _BLANK_LINE.split(original.source.strip())
    text = cell.source.strip()
    while paragraphs and _starts_with(text, paragraphs[0]):
        text = text.removeprefix(paragraphs.pop(0)).strip()
    while paragraphs and text.endswith(paragraphs[-1]):
        text = text.removesuffix(paragraphs.pop()).strip()
    is_interleaved = any(paragraph and paragraph in text for paragraph in paragraphs)
    return cell.source.strip() if is_interleaved else text


def _starts_with(text: str, paragraph: str) -> bool:
    """A table or a list that the student went on with is theirs as well. A one-line label is not."""
    if "\n" in paragraph:
        return f"{text}\n\n".startswith(f"{paragraph}\n\n")
    return text.startswith(paragraph)


def fenced(text: str, language: str = "") -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _joined(texts: dict[int, str]) -> WrittenAnswer:
    whole = ""
    starts: list[int] = []
    for i in sorted(texts):
        whole += "\n\n" if starts else ""
        starts.append(len(whole))
        whole += detach_pictures(texts[i])[0]
    if rest := whole[MAX_ANSWER:]:
        # With its digest, a change in the part that is cut still changes the answer.
        notice = f"[{len(rest):,} more characters ({_name(rest)}) are past the limit for an answer. See the notebook.]"
        whole = f"{whole[:MAX_ANSWER]}\n\n{notice}"
        starts = [start if start <= MAX_ANSWER else len(whole) for start in starts]
    return WrittenAnswer(text=whole, cells=tuple(i + 1 for i in sorted(texts)), starts=tuple(starts))


def detach_pictures(text: str) -> tuple[str, dict[str, Image]]:
    """Turns each picture that is spelt out as a `data:` address into an attachment, named for its content."""
    pictures = {}

    def detach(address: re.Match[str]) -> str:
        name = _name(address[2])
        pictures[name] = Image(address[1], address[2])
        return f"attachment:{name}"

    return _INLINE_PICTURE.sub(detach, text), pictures


def _name(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def handout_places(notebook: Notebook, handout: Notebook) -> list[int | None]:
    """For each cell, the index of the handout's cell that it most likely came from."""
    owners = {line: index for index, lines in enumerate(distinctive_lines(handout)) for line in lines}
    places = []
    for cell in notebook:
        lines = map(words, cell.source.split("\n"))
        places.append(next((owners[line] for line in lines if line in owners), None))
    return places


def typed_as_text(notebook: Notebook, handout: Notebook, name: str) -> int | None:
    """The number of a Markdown cell that seems to hold the answer meant for `name`."""
    known = {line for cell in handout if cell.kind != "code" for line in lines_of(cell)}
    sets_it = re.compile(rf"\b(def|class) +{re.escape(name)}\b|\b{re.escape(name)} *=")
    given = {cell.source for cell in handout}
    own = {
        i: "\n".join(lines_of(cell) - known)
        for i, cell in enumerate(notebook)
        if cell.kind != "code" and cell.source not in given
    }
    for i, text in own.items():
        if sets_it.search(text):
            return i + 1
    # A short line of their own just beside the stub, such as "b".
    stub = next((i for i, cell in enumerate(notebook) if cell.kind == "code" and sets_it.search(cell.source)), None)
    beside = [] if stub is None else [i for i in (stub - 1, stub + 1) if 0 < len(own.get(i, "")) < 200]
    return beside[0] + 1 if beside else None

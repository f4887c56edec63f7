"""Which cells belong to which question. This only points a reader at a cell: no score depends on it."""

import re
from collections.abc import Collection

from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.places import words

_MENTION = re.compile(
    r"""^(?:\w+\.)?check\(\s*["']([^"'\n]+)["']|^\*\*Your answer to `([^`\n]+)`""",
    re.MULTILINE,
)
_DEFINES = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_HEADING = re.compile(r"^(#{1,6}) +\**(.*)", re.MULTILINE)
_NUMBER = re.compile(
    r"(?:Question|Problem|Exercise|Part|Task|Q) *(\d+(?:\.\d+)*[a-z]?)\b|(\d+(?:\.\d+)+|\d+[a-z]?(?=[.):]))",
    re.IGNORECASE,
)


def questions_at(cell: Cell) -> list[str]:
    """The ids that the cell checks, or holds the written answer to."""
    named = [check or answer for check, answer in _MENTION.findall(cell.source)]
    return [*named, cell.grade_id] if cell.grade_id else named


def numbers(handout: Notebook) -> dict[str, str]:
    """For each question, the number in the nearest heading that it stands under, as in "## 3. Fit locally"."""
    by_level: dict[int, str] = {}
    found: dict[str, str] = {}
    for cell in handout:
        for marks, title in _HEADING.findall(cell.source) if cell.kind == "markdown" else ():
            by_level = {level: number for level, number in by_level.items() if level < len(marks)}
            if number := _NUMBER.match(title):
                by_level[len(marks)] = number[1] or number[2]
        if by_level:
            for question in questions_at(cell):
                found.setdefault(question, by_level[max(by_level)])
    return found


def own_cells(
    notebook: Notebook,
    handout: Notebook,
    questions: Collection[str],
) -> dict[str, list[int]]:
    """For each question, the numbers of the code cells that the student wrote for it.

    Those are the cells that define what the handout left for them to define, wherever they now stand,
    and any other new cells between the previous check and this question's.
    """
    given = {words(cell.source) for cell in handout} | {""}
    own = {
        number: _defined(cell)
        for number, cell in enumerate(notebook, 1)
        if cell.kind == "code" and words(cell.source) not in given
    }
    untouched = {words(cell.source) for cell in notebook}
    defining = {}
    for question, stretch in _stretches(handout, questions).items():
        stubs = [handout[number - 1] for number in stretch if words(handout[number - 1].source) not in untouched]
        names = {name for stub in stubs for name in _defined(stub)}
        defining[question] = {number for number, defined in own.items() if defined & names}
    unclaimed = own.keys() - set().union(*defining.values())
    stretches = _stretches(notebook, questions)
    found = {}
    for question in questions:
        stretch = stretches.get(question, [])
        cells = defining.get(question, set()) | unclaimed.intersection(stretch)
        # A stub that was left as it is shows why the marks were lost.
        found[question] = sorted(cells) or [number for number in stretch if _defined(notebook[number - 1])][-1:]
    return found


def _stretches(notebook: Notebook, questions: Collection[str]) -> dict[str, list[int]]:
    """The numbers of the code cells that lead up to each question's check. Checks in a row share theirs."""
    found: dict[str, list[int]] = {}
    stretch: list[int] = []
    after_a_check = False
    for number, cell in enumerate(notebook, 1):
        if cell.kind != "code":
            continue
        checked = [name for name in questions_at(cell) if name in questions]
        if not checked or (_defined(cell) and not cell.grade_id):
            if after_a_check:
                stretch = []
            stretch.append(number)
        for name in checked:
            found[name] = found.get(name, []) + stretch
        after_a_check = bool(checked)
    return found


def _defined(cell: Cell) -> set[str]:
    return {function or value for function, value in _DEFINES.findall(cell.source)}

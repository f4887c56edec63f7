"""Puts the source's test and locked cells back into a student's notebooks, and joins those into one."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from autograder.course.assignment import Assignment
from autograder.errors import Unreadable
from autograder.foreign.nbgrader.source import Role
from autograder.foreign.records import load
from autograder.foreign.tagged import Tagged, always_run, read_tagged, table
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.written import handout_places
from autograder.results import Note
from autograder.submission import Submission


@dataclass(frozen=True)
class Slot:
    """One cell of the handout."""

    cell: Cell
    role: Role
    id: str
    judging: str = ""  # what runs in a test cell's place


@dataclass(frozen=True)
class Part:
    filename: str
    slots: tuple[Slot, ...]

    @functools.cached_property
    def lines(self) -> frozenset[str]:
        return _lines([slot.cell for slot in self.slots])


@dataclass(frozen=True)
class Layout:
    parts: list[Part]


def adapt(assignment: Assignment, submission: Submission) -> tuple[Notebook, list[Note]]:
    parts, notes = load(assignment.folder, Layout).parts, []
    notebooks = {submission.filename: read_tagged(submission.filename, submission.content)}
    for name, content in submission.files.items():
        if name.lower().endswith(".ipynb") and "/" not in name:
            try:
                notebooks[name] = read_tagged(name, content)
            except Unreadable as cause:
                notes.append(Note(kind="attention", message=str(cause)))
    chosen = _choose(parts, notebooks)
    cells, more = join(parts, [notebooks[name] if name else None for name in chosen])
    starts = itertools.accumulate(
        (len(notebooks[name].cells if name else part.slots) for part, name in zip(parts, chosen, strict=True)),
        initial=1,
    )
    if chosen != [submission.filename]:
        notes += [
            Note(kind="skipped", message=f"{name} starts at this cell number.", cell=first, file=name)
            for name, first in zip(chosen, starts, strict=False)
            if name
        ]
    if others := [name for name in notebooks if name not in chosen]:
        graded = ", ".join(filter(None, chosen))
        message = f"Graded {graded}, as the best match by text, work and name, and not {', '.join(others[:5])}."
        notes.append(Note(kind="skipped", message=message))
    return cells, [*notes, *more]


def _lines(cells: Sequence[Cell]) -> frozenset[str]:
    return frozenset(line.strip() for cell in cells for line in cell.source.split("\n")) - {""}


def _choose(parts: list[Part], notebooks: dict[str, Tagged]) -> list[str]:
    """The file that stands for each of the source's notebooks, or nothing."""
    if len(parts) == len(notebooks) == 1:
        return list(notebooks)
    candidates: dict[str, list[tuple[tuple[float, ...], str]]] = {part.filename: [] for part in parts}
    for name, notebook in notebooks.items():
        lines = _lines(notebook.cells)
        shares = {part.filename: len(lines & part.lines) / max(1, len(lines | part.lines)) for part in parts}
        named = [part for part in parts if part.filename.lower() == PurePosixPath(name).name.lower()]
        part = max([*named, *parts], key=lambda part: shares[part.filename] * (2 if part in named else 1))
        is_it = part in named or len(lines & part.lines) > len(part.lines) / 2
        candidates[part.filename].append(((is_it, bool(lines - part.lines), part in named, len(lines)), name))
    return [max(found)[1] if found else "" for found in candidates.values()]


def join(parts: Sequence[Part], notebooks: Sequence[Tagged | None]) -> tuple[Notebook, list[Note]]:
    cells: list[Cell] = []
    notes = []
    for part, notebook in zip(parts, notebooks, strict=True):
        if notebook is None:
            notes.append(Note(kind="attention", message=f"{part.filename} was not submitted."))
            own = [_absent(slot) for slot in part.slots]
        else:
            own, repairs = _rewrite(part.slots, notebook)
            notes += [Note(kind="repaired", message=message, cell=len(cells) + i + 1) for i, message in repairs]
        if cells or notebook is None:
            own[0] = replace(own[0], before=f"__grading__.restart({notebook is None})\n{own[0].before}")
        cells += own
    return tuple(cells), notes


def _absent(slot: Slot) -> Cell:
    check = "\n".join(slot.judging.split("\n")[:2])
    return Cell("code", "", after=check) if slot.cell.kind == "code" else slot.cell


def _rewrite(slots: Sequence[Slot], notebook: Tagged) -> tuple[list[Cell], list[tuple[int, str]]]:
    cells, repairs = [always_run(cell) for cell in notebook.cells], []
    ids: list[object] = [table(tags, "nbgrader").get("grade_id") for tags in notebook.tags]
    found = _locate(slots, notebook.cells, ids)
    answer_gone = any(slot.role == "answer" and n not in found for n, slot in enumerate(slots))
    for n, indexes in found.items():
        slot = slots[n]
        for i in indexes:
            cell, text = cells[i], slot.cell.source.strip()
            changed = cell.source.split() != always_run(slot.cell).source.split()
            if slot.role == "answer" and cell.kind != slot.cell.kind:
                cells[i] = replace(cell, kind=slot.cell.kind)
                repairs.append((i, f"This answer cell was read as {slot.cell.kind}, as it was in the handout."))
            elif slot.role == "answer" or slot.cell.kind != "code":
                continue
            elif changed and text in cell.source and (answer_gone or ids[i] != slot.id):
                # An answer was merged into it, and must not be lost with the cell.
                without = cell.source.replace(text, "\n" * text.count("\n"), 1) if text else cell.source
                if slot.role == "test":
                    cells[i] = replace(cell, source=without, after=f"{cell.after}\n{slot.judging}")
            else:
                restored = Cell("raw", slot.cell.source, after=slot.judging)
                cells[i] = restored if slot.role == "test" else always_run(slot.cell)
                repairs += [(i, "This cell had been changed, so the assignment's own was used.")] * changed
    if lost := [n for n, slot in enumerate(slots) if slot.role == "test" and n not in found]:
        known = handout_places(notebook.cells, tuple(slot.cell for slot in slots))
        for n, indexes in found.items():
            known[indexes[-1]] = n
        for n in lost:
            i = _gap(known, n)
            cells[i] = replace(cells[i], after=f"{cells[i].after}\n{slots[n].judging}")
            repairs.append((i, f"The test cell `{slots[n].id}` wasn't found, so its tests ran after this cell."))
    return cells, repairs[:25]


def _locate(slots: Sequence[Slot], cells: Notebook, ids: list[object]) -> dict[int, list[int]]:
    """The student's cells for each slot that has an id: by that id, or else by text."""
    texts = [cell.source.strip() for cell in cells]
    found: dict[int, list[int]] = {}
    for n, slot in enumerate(slots):
        if slot.role != "other" and (claims := [i for i, name in enumerate(ids) if name == slot.id]):
            # A copied cell keeps the id, and may since have become the student's own.
            intact = [i for i in claims if texts[i] == slot.cell.source.strip()]
            found[n] = intact if intact and slot.role != "answer" else claims[-1:]
    taken = {i for n, indexes in found.items() if slots[n].role != "answer" for i in indexes}
    tests = {n: slot.cell.source.strip() for n, slot in enumerate(slots) if slot.role == "test"}
    for n, text in tests.items():
        # Text that several cells share can't say which this one is.
        if n not in found and text and sum(text in slot.cell.source for slot in slots) == 1:
            free = [i for i, cell in enumerate(cells) if i not in taken and cell.kind == "code"]
            matches = [i for i in free if texts[i] == text] or [i for i in free if f"\n{text}\n" in f"\n{texts[i]}\n"]
            if matches:
                found[n] = matches[-1:]
    return found


def _gap(known: list[int | None], slot: int) -> int:
    """The last cell before the student's notebook moves on past this slot of the handout."""
    before = [(place, i) for i, place in enumerate(known) if place is not None and place <= slot]
    start = max(before)[1] if before else 0
    return next((i - 1 for i in range(start + 1, len(known)) if (known[i] or 0) > slot), len(known) - 1)

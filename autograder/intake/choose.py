"""Picks the notebook among one student's files, and the files that go with it."""

import importlib.util
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.errors import Unreadable, listed
from autograder.intake import kinds
from autograder.intake.claim import Claim
from autograder.intake.likeness import Handout, Likeness
from autograder.intake.tree import Archives, File, Node, Parts, walk
from autograder.people.names import DRAFT_WORDS, words
from autograder.people.senders import before_canvas
from autograder.results import Note
from autograder.submission import Submission

MAX_FILES = 5000
MAX_UNPACKED = 250 * 2**20
MAX_NOTEBOOKS = 50
MAX_ATTACHMENTS = 50
MAX_ATTACHED = 50 * 2**20

NOT_THE_STUDENTS = frozenset({"autograder", "data"})
_OURS = {"autograder.py", "test_public.py"}

Found = tuple[Parts, File]


@dataclass(frozen=True)
class _Candidate:
    parts: Parts
    file: File
    likeness: Likeness
    # Each test that it passes, most important first, under the words for a file that loses on it.
    merits: dict[str, float]


def holds_notebook(file: File) -> bool:
    """Whether it is a notebook that a browser saved as .json or .txt, or with no ending."""
    if "." in file.name and not file.name.lower().endswith((".json", ".txt")):
        return False
    try:
        content = file.read()
    except Unreadable:
        return False
    return b"{" in content[:16] and b'"cell_type"' in content


class Chooser:
    def __init__(self, assignment: Assignment, archives: Archives, handout: Handout) -> None:
        self._assignment = assignment
        self._archives = archives
        self._handout = handout

    def load(self, claim: Claim) -> Submission:
        try:
            return self._load(claim)
        except Unreadable as error:
            return _unreadable(claim, str(error))

    def _load(self, claim: Claim) -> Submission:
        unopened: list[str] = []
        files = _within_limits(self._unzipped(claim.nodes, (), unopened))
        candidates = self._candidates(files)
        if not candidates:
            raise Unreadable(unopened[0] if unopened else _nothing_to_grade(files))
        notes = [Note(kind="skipped", message=cause) for cause in unopened]
        parts, file = candidates[0]
        if len(candidates) > 1:
            best, *others = self._ranked(candidates, claim.layout)
            parts, file = best.parts, best.file
            notes += self._explain(best, others)
        content = file.read()
        beside = self._beside(parts, files, claim.layout)
        attachments = _attachments(files, notes)
        return Submission(
            origin=file.origin,
            filename=file.name,
            content=content,
            files=_imported(claim.shared, content) | beside,
            attachments=attachments,
            notes=tuple(notes),
        )

    def _unzipped(self, nodes: Sequence[Node], above: Parts, unopened: list[str]) -> Iterator[Found]:
        for parts, file in walk(nodes, above):
            yield parts, file
            if kinds.is_zip(file.name) and not file.fault and not _is_supplied(parts):
                try:
                    inside = self._archives.contents(file)
                except Unreadable as error:
                    unopened.append(str(error))
                else:
                    yield from self._unzipped(inside.children, parts, unopened)

    def _candidates(self, files: list[Found]) -> list[Found]:
        own = [found for found in files if not _is_supplied(found[0]) and found[1].name not in _OURS]
        notebooks = [found for found in own if kinds.is_notebook(found[1].name)]
        notebooks = notebooks or [found for found in files if kinds.is_notebook(found[1].name)]
        notebooks = notebooks or [found for found in own if holds_notebook(found[1])]
        if len(notebooks) > MAX_NOTEBOOKS:
            raise Unreadable(f"There are {len(notebooks)} notebooks; the limit is {MAX_NOTEBOOKS}. Submit just yours.")
        scripts = [found for found in own if kinds.is_script(found[1].name)]
        if notebooks:
            scripts = [found for found in scripts if self._handout.compare(found[1]).exported]
        return notebooks + scripts

    def _ranked(self, found: list[Found], layout: str) -> list[_Candidate]:
        likenesses = [self._handout.compare(file) for _, file in found]
        closest = max(likeness.share for likeness in likenesses)
        # Canvas's files come in the order of their upload.
        latest = {before_canvas(file.name): file for _, file in found} if layout == "canvas" else {}
        candidates = []
        for (parts, file), likeness in zip(found, likenesses, strict=True):
            merits: dict[str, float] = {
                "can't be read": likeness.readable,
                "is not this assignment": likeness.share >= closest / 2,
                "is the handout, with no work in it": bool(likeness.new_lines),
                "was uploaded earlier": latest.get(before_canvas(file.name), file) is file,
                "leaves more questions unanswered": -likeness.stubs,
                "is a script": not kinds.is_script(file.name),
                "is named like a draft": DRAFT_WORDS.isdisjoint(
                    word.rstrip("0123456789") for word in words(" ".join(parts))
                ),
                "is less like this assignment": likeness.share >= closest * 0.8,
                "has less work in it": len(likeness.new_lines),
                "lies in a deeper folder": -len(parts),
                "doesn't have the handout's name": kinds.stem(file.name).lower() == self._assignment.name.lower(),
            }
            candidates.append(_Candidate(parts, file, likeness, merits))
        return sorted(candidates, key=lambda candidate: list(candidate.merits.values()), reverse=True)

    def _explain(self, best: _Candidate, others: list[_Candidate]) -> list[Note]:
        if "nbgrader" in self._assignment.adapter:
            # The notebooks beside it are the assignment's other parts, and are graded too.
            others = [other for other in others if other.parts[:-1] != best.parts[:-1]]
        if not others:
            return []
        reasons, doubt = [], False
        for other in others:
            lost_on = [why for why, merit in other.merits.items() if merit < best.merits[why]]
            why = lost_on[0] if lost_on else "holds as much work, and comes later by name"
            reasons.append(f"{'/'.join(other.parts)} {why}")
            is_real = all(list(other.merits.values())[:4])
            doubt |= is_real and not kinds.is_script(other.file.name) and other.likeness != best.likeness
        message = f"Graded {'/'.join(best.parts)}, because {listed(reasons)}."
        return [Note(kind="attention" if doubt else "skipped", message=message)]

    def _beside(self, chosen: Parts, files: list[Found], layout: str) -> dict[str, bytes]:
        folder, beside = chosen[:-1], {}
        for parts, file in files:
            if parts == chosen or parts[: len(folder)] != folder:
                continue
            if not kinds.is_script(file.name) and not kinds.is_notebook(file.name):
                continue
            relative = parts[len(folder) :]
            path = "/".join(relative)
            for name in {path, before_canvas(path)} if layout == "canvas" else {path}:
                if relative[0].lower() not in NOT_THE_STUDENTS and name not in _OURS:
                    beside[name] = file
        return {name: file.read() for name, file in beside.items() if name not in self._assignment.supplied}


def _unreadable(claim: Claim, problem: str) -> Submission:
    """Keeps what was sent, within the limit for attachments, so that staff can try to open it."""
    files = sorted(walk(claim.nodes), key=lambda found: not kinds.may_hold_work(found[1].name))
    unread = Submission(origin=claim.receipt.origin, problem=problem)
    if not files or any(file.fault for _, file in files) or sum(file.size for _, file in files) > MAX_ATTACHED:
        return unread
    file = files[0][1]
    try:
        kept = {"filename": file.name, "content": file.read(), "attachments": _attachments(files, [])}
    except Unreadable:
        return unread
    return unread.model_copy(update=kept)


def _attachments(files: list[Found], notes: list[Note]) -> dict[str, bytes]:
    """The PDFs and photos, nearest the top first. Those that are left out get a note."""
    found = [(parts, file) for parts, file in files if kinds.is_attachment(file.name) and not _is_supplied(parts)]
    kept: dict[str, bytes] = {}
    left_out, size = [], 0
    for parts, file in sorted(found, key=lambda each: len(each[0])):
        name = "/".join(parts) if file.name in kept else file.name
        size += file.size
        try:
            if len(kept) == MAX_ATTACHMENTS or size > MAX_ATTACHED:
                raise Unreadable
            kept[name] = file.read()
        except Unreadable:
            left_out.append(name)
    if left_out:
        limit = f"{MAX_ATTACHMENTS} PDFs and photos, or {MAX_ATTACHED // 2**20} MB"
        notes.append(Note(kind="attention", message=f"Not kept, as damaged or past {limit}: {listed(left_out)}."))
    return kept


def _is_supplied(parts: Parts) -> bool:
    # The first part may be the student's own folder, whatever they are called.
    return not NOT_THE_STUDENTS.isdisjoint(parts[1:])


def _within_limits(found: Iterator[Found]) -> list[Found]:
    files, size = [], 0
    for parts, file in found:
        if file.fault and (file.zips or not _is_supplied(parts)):
            raise Unreadable(file.fault)
        files.append((parts, file))
        # What is already on disk costs nothing unless it is read.
        if file.zips or kinds.is_notebook(file.name) or kinds.is_script(file.name):
            size += file.size
        if size > MAX_UNPACKED:
            raise Unreadable(
                f"It unpacks past the limit of {MAX_UNPACKED // 2**20} MB. Submit it without data or outputs."
            )
        if len(files) > MAX_FILES:
            raise Unreadable(
                f"It holds more files than the limit of {MAX_FILES:,}. Submit just the notebook and its modules."
            )
    return files


def _nothing_to_grade(files: list[Found]) -> str:
    found = [file.name for _, file in files]
    if archive := next(filter(kinds.is_other_archive, found), None):
        return f"{archive} is a kind of archive that is not opened. Submit a .zip, or the notebook by itself."
    return f"There is no notebook{', only ' + listed(found) if found else ''}. Submit the .ipynb file."


def _imported(modules: tuple[File, ...], content: bytes) -> dict[str, bytes]:
    """The loose modules that a notebook names. One student's numpy.py must not replace everyone's NumPy."""
    imported = {}
    for file in modules:
        name = kinds.stem(file.name)
        if not name.isidentifier() or name.startswith("__") or file.name in _OURS or file.fault:
            continue
        named = re.search(rb"(?:import|from|,) +%s\b" % name.encode(), content)
        if named and importlib.util.find_spec(name) is None:
            imported[file.name] = file.read()
    return imported

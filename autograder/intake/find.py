"""Finds each student's submission among files, folders, zips and platform downloads."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.deadline import Deadline
from autograder.errors import UserError
from autograder.intake.choose import Chooser
from autograder.intake.claim import Claim, unused
from autograder.intake.enrol import enrol
from autograder.intake.layout import Layout
from autograder.intake.likeness import Handout
from autograder.intake.names import listed
from autograder.intake.roster import read_roster
from autograder.intake.tree import Archives, Node, scan, walk
from autograder.results import Note
from autograder.submission import Identity, Submission


@dataclass(frozen=True)
class Entry:
    identity: Identity
    size: int
    load: Callable[[], Submission]  # reads the files; a bad submission comes back with `problem` set


@dataclass(frozen=True)
class Intake:
    entries: list[Entry]
    missing: list[Identity]
    warnings: list[str]


@contextmanager
def find_submissions(
    paths: Sequence[Path], assignment: Assignment, roster: Path | None = None, ignore: Sequence[Path] = ()
) -> Iterator[Intake]:
    """Entries can be loaded, from one thread, until the block ends. Nothing is unpacked to disk."""
    people = read_roster(roster) if roster else None
    handout = Handout(assignment.handout)
    with closing(Archives()) as archives:
        layout = Layout(assignment, archives, handout)
        layout.add(_roots(paths, [*ignore, *([roster] if roster else [])]))
        warnings, missing = layout.warnings, layout.absent
        if layout.passed_over:
            warnings.append(f"Passed over, since it is not a notebook: {listed(layout.passed_over)}.")
        if not layout.claims:
            raise UserError(
                f"There are no submissions in {listed([str(path) for path in paths])}. "
                + " ".join([*warnings, "Give notebooks, a folder or zip of them, or your platform's download."])
            )
        claims = _one_for_each_student(layout.claims, warnings)
        if people:
            claims, missing = enrol(claims, people, assignment, warnings)
        warnings += _unknown_times(claims, assignment.config.deadline)
        chooser = Chooser(assignment, archives, handout)
        entries = [
            Entry(claim.identity, sum(file.size for _, file in walk(claim.nodes)), partial(chooser.load, claim))
            for claim in sorted(claims, key=lambda claim: claim.identity.student)
        ]
        submitted = {entry.identity.student for entry in entries}
        missing = [identity for identity in missing if identity.student not in submitted]
        yield Intake(entries, sorted(missing, key=lambda identity: identity.student), warnings)


def one_submission(folder: Path, identity: Identity, assignment: Assignment) -> Submission:
    """For a platform that says whose a folder is: nothing in it can then pass for another student."""
    with closing(Archives()) as archives:
        claim = Claim(identity, str(folder), (replace(scan(folder, frozenset()), name="submission"),))
        return Chooser(assignment, archives, Handout(assignment.handout)).load(claim)


def _roots(paths: Sequence[Path], ignore: Sequence[Path]) -> list[Node]:
    ignored = frozenset(os.path.realpath(path) for path in ignore)
    roots = {}
    for path in paths:
        if not (path.is_file() or path.is_dir()):
            raise UserError(f"There is no file or folder at {path}. Check the path to the submissions.")
        if (real := os.path.realpath(path)) not in ignored:
            roots[real] = scan(path, ignored)
    return list(roots.values())


def _one_for_each_student(claims: list[Claim], warnings: list[str]) -> list[Claim]:
    """A platform's id proves that two claims are one student's. A file's name does not."""
    by_id: dict[tuple[str, str], list[Claim]] = defaultdict(list)
    for claim in claims:
        who = claim.identity
        key = (who.person.email or who.person.id) if who.platform in ("canvas", "gradescope") else ""
        by_id[who.platform, key or (who.student if who.platform else claim.origin)].append(claim)
    unique: dict[str, Claim] = {}
    # Of namesakes, the one nearest the top keeps the plain name, so that a new subfolder renames nobody.
    for claim in sorted(map(_latest, by_id.values()), key=lambda claim: claim.origin.count("/")):
        name = claim.identity.student
        if name in unique:
            other, name = unique[name], f"{name} ({Path(claim.origin).parent.name})"
            name = unused(name, unique)
            warnings.append(
                f"{other.origin} and {claim.origin} have one name, so the second is graded as {name}. "
                "Rename it if they are two students; if they are one, remove the older."
            )
            claim = replace(claim, identity=claim.identity.model_copy(update={"student": name}))
        unique[name] = claim
    return list(unique.values())


def _latest(claims: list[Claim]) -> Claim:
    latest = max(reversed(claims), key=lambda claim: claim.sequence)
    if len({claim.origin for claim in claims}) == 1:
        return latest
    note = Note(kind="skipped", message=f"This work was downloaded {len(claims)} times. The latest was graded.")
    return replace(latest, notes=(note,))


def _unknown_times(claims: list[Claim], deadline: Deadline | None) -> list[str]:
    untimed = [claim.identity for claim in claims if claim.identity.submitted_at is None]
    if not deadline or not deadline.penalty_per_day or not untimed:
        return []
    advice = "To apply the deadline, give --roster a `submitted at` column."
    warnings = []
    if late := [identity.student for identity in untimed if identity.late]:
        warnings.append(
            f"Canvas calls these late without saying how late, so they lose nothing: {listed(late)}. {advice}"
        )
    if others := sum(identity.platform != "canvas" for identity in untimed):
        warnings.append(f"{others} of the submissions carry no time, so they count as on time. {advice}")
    return warnings

"""Finds each student's submission among files, folders, zips and platform downloads."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UserError, listed
from autograder.intake.choose import Chooser
from autograder.intake.claim import Claim
from autograder.intake.contents import Contents
from autograder.intake.downloads import Downloads
from autograder.intake.kinds import is_script
from autograder.intake.layout import Splitter
from autograder.intake.likeness import Handout
from autograder.intake.tree import Archives, Node, scan
from autograder.people.names import Vocabulary
from autograder.submission import Receipt, Sender, Submission


@dataclass(frozen=True)
class Found:
    receipt: Receipt
    folder: str  # the folder or zip that it lies in
    load: Callable[[], Submission]  # reads the files; a bad submission comes back with `problem` set


@dataclass(frozen=True)
class Intake:
    found: list[Found]
    absent: list[Sender]  # whom the download lists with no work
    warnings: list[str]


@contextmanager
def find_submissions(
    paths: Sequence[Path],
    assignment: Assignment,
    ignore: Sequence[Path] = (),
    layouts: Mapping[Path, str] | None = None,
    zone: tzinfo | None = None,
) -> Iterator[Intake]:
    """What is found can be loaded, from one thread, until the block ends. Nothing is unpacked to disk."""
    handout = Handout(assignment.handout)
    with closing(Archives()) as archives:
        contents, vocabulary = Contents(archives, handout), Vocabulary(assignment.name, assignment.config.title)
        unique: dict[str, Claim] = {}  # a file may be given both by itself and in its folder
        absent: list[Sender] = []
        passed_over: list[Node] = []
        for layout, roots in _roots(paths, assignment.name, ignore, layouts or {}).items():
            downloads = Downloads(layout, assignment.name, vocabulary, zone)
            splitter = Splitter(layout, contents, downloads, vocabulary)
            unique |= {claim.receipt.origin: claim for claim in splitter.split(roots)}
            absent += downloads.absent
            passed_over += splitter.passed_over
        claims, warnings = list(unique.values()), _warnings(passed_over)
        if not claims:
            raise UserError(
                f"There are no submissions in {listed([str(path) for path in paths])}. "
                + " ".join([*warnings, "Give notebooks, a folder or zip of them, or your platform's download."])
            )
        chooser = Chooser(assignment, archives, handout)
        claims.sort(key=lambda claim: (claim.receipt.senders[0].label, claim.receipt.origin))
        found = [Found(claim.receipt, claim.folder, partial(chooser.load, claim)) for claim in claims]
        yield Intake(found, absent, warnings)


def one_submission(path: Path, assignment: Assignment) -> Submission:
    """A file, folder or zip that is known to be one student's: nothing in it can pass for another's."""
    root = scan(path, frozenset())
    if path.is_dir():
        root = replace(root, name="submission")
    receipt = Receipt(senders=(Sender(label=root.name),), origin=str(path))
    with closing(Archives()) as archives:
        return Chooser(assignment, archives, Handout(assignment.handout)).load(Claim(receipt, "", (root,)))


def _roots(
    paths: Sequence[Path], assignment: str, ignore: Sequence[Path], layouts: Mapping[Path, str]
) -> dict[str, list[Node]]:
    """The trees at these paths, by their layout."""
    ignored = frozenset(os.path.realpath(path) for path in ignore)
    roots = defaultdict(list)
    for real, path in {os.path.realpath(path): path for path in paths}.items():
        if not (path.is_file() or path.is_dir()):
            raise UserError(f"There is no file or folder at {path}. Check the path to the submissions.")
        if path.name == assignment and (path / "timestamp.txt").is_file():
            path = Path(os.path.normpath(path / ".."))  # in nbgrader's tree, the folder above names the student
        if real not in ignored:
            roots[layouts.get(path, "auto")].append(scan(path, ignored))
    return roots


def _warnings(nodes: list[Node]) -> list[str]:
    warnings = []
    if passed_over := [node.origin for node in nodes if not is_script(node.name)]:
        warnings.append(f"Passed over, since it is not a notebook: {listed(passed_over)}.")
    if modules := [node.origin for node in nodes if is_script(node.name)]:
        warnings.append(
            f"Not graded, since it doesn't look like this assignment: {listed(modules)}. "
            "Notebooks beside it can import it. If it is a student's work, put it in a folder with their name."
        )
    return warnings

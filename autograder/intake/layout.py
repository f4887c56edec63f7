"""Splits what staff point at into students: in a class's folder, each item is one student's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UserError, listed
from autograder.intake import downloads, kinds
from autograder.intake.claim import Claim
from autograder.intake.contents import Contents
from autograder.intake.downloads import GRADESCOPE_METADATA, NBGRADER_TIME
from autograder.intake.tree import File, Folder, Node
from autograder.people.names import Vocabulary
from autograder.people.senders import Upload, canvas_upload, moodle_upload
from autograder.submission import Receipt, Sender


class Splitter:
    def __init__(self, assignment: Assignment, contents: Contents, zone: tzinfo | None) -> None:
        self.absent: list[Sender] = []  # in nbgrader's tree, but with nothing for this assignment
        self.passed_over: list[Node] = []
        self.modules: list[File] = []
        self._name = assignment.name
        self._contents = contents
        self._zone = zone
        self._vocabulary = Vocabulary(assignment.name, assignment.config.title)
        self._layout = "auto"

    def split(self, roots: Sequence[Node], layout: str) -> Iterator[Claim]:
        """Takes the paths of one command. Those that lie side by side are read as their folder would be."""
        self._layout = layout
        loose: dict[str, list[Node]] = defaultdict(list)
        for root in roots:
            inside = self._contents.inside(root)
            if inside and root.name == self._name and inside.child(NBGRADER_TIME):
                student = Path(root.origin).absolute().parent
                yield downloads.nbgrader(student.name, inside, str(student.parent), self._zone)
            elif inside and self._is_given_class(root, inside):
                yield from self._split(inside)
            else:
                loose[root.origin.rpartition("/")[0]].append(root)
        for origin, nodes in loose.items():
            yield from self._split(Folder("", origin, nodes), given=True)

    def _split(self, folder: Folder, given: bool = False) -> Iterator[Claim]:
        """`given` means that staff named each item, so none is a class or is passed over."""
        if self._allows("nbgrader") and folder.child("source") and (tree := folder.child("submitted")):
            folder = self._contents.inside(tree) or folder
        items = folder.children
        metadata = folder.child(GRADESCOPE_METADATA)
        if self._allows("gradescope") and isinstance(metadata, File):
            claims = list(downloads.gradescope(folder, metadata, self._zone))
            taken = {metadata.origin, *(claim.receipt.origin for claim in claims)}
            items = [item for item in items if item.origin not in taken]
            yield from claims
        uploads = {item: upload for item in items if (upload := self._upload(item))}
        yield from downloads.uploaded([(upload, item) for item, upload in uploads.items()], folder)
        students = [item for item in items if isinstance(item, Folder) and self._is_nbgrader(item, folder)]
        yield from self._nbgrader(students, folder)
        taken_items = {*uploads, *students}
        yield from self._plain([item for item in items if item not in taken_items], folder, given)

    def _plain(self, items: list[Node], folder: Folder, given: bool) -> Iterator[Claim]:
        students: dict[str, list[Node]] = defaultdict(list)
        classes, others = [], []
        for item in items:
            inside = self._contents.inside(item)
            if inside and not given and self._is_class(inside):
                classes.append(inside)
            elif self._contents.is_submission(item) or (given and len(items) == 1):
                students[item.name if isinstance(item, Folder) else kinds.stem(item.name)].append(item)
            else:
                others.append(item)
        modules = tuple(item for item in others if isinstance(item, File) and kinds.is_script(item.name))
        self.modules += modules
        for item in others:
            if kinds.is_attachment(item.name) and kinds.stem(item.name) in students:
                students[kinds.stem(item.name)].append(item)
            elif item not in modules:
                self.passed_over.append(item)
        for name, nodes in students.items():
            receipt = Receipt(senders=(Sender(label=name),), origin=nodes[0].origin)
            yield Claim(receipt, folder.origin, tuple(nodes), modules)
        # Among students' own items, it may be one of theirs, with files named after classmates.
        among_students = self._layout == "auto" and len(classes) + len(others) < len(folder.children)
        for inner in classes:
            unsure = among_students and not self._vocabulary.is_class(kinds.stem(inner.name))
            yield from map(_doubted, self._split(inner)) if unsure else self._split(inner)

    def _nbgrader(self, students: list[Folder], folder: Folder) -> Iterator[Claim]:
        work = {student.name: student.child(self._name) for student in students}
        if students and not any(work.values()):
            there = sorted({child.name for student in students for child in student.children})
            raise UserError(
                f"No student in {folder.origin} has a folder named {self._name}; they have {listed(there)}. "
                "Check that you named the right assignment."
            )
        for student, found in work.items():
            if isinstance(found, Folder):
                yield downloads.nbgrader(student, found, folder.origin, self._zone)
            else:
                self.absent.append(downloads.nbgrader_sender(student))

    def _allows(self, layout: str) -> bool:
        return self._layout in ("auto", layout)

    def _upload(self, item: Node) -> Upload | None:
        if self._allows("moodle") and (upload := moodle_upload(item.name)):
            return upload
        upload = canvas_upload(item.name, self._vocabulary if self._layout == "auto" else None)
        # Canvas sends only files, though staff may have unpacked a student's zip.
        if upload and self._allows("canvas") and not (isinstance(item, Folder) and self._is_class(item)):
            return upload
        return None

    def _is_nbgrader(self, student: Folder, parent: Folder) -> bool:
        """Whether it is one student's folder of assignments."""
        assignments = [child for child in student.children if isinstance(child, Folder)]
        if not self._allows("nbgrader") or any(kinds.may_hold_work(child.name) for child in student.children):
            return False
        in_tree = self._layout == "nbgrader" or kinds.stem(parent.name) == "submitted"
        has_ours = in_tree and any(isinstance(each, Folder) and each.child(self._name) for each in parent.children)
        return has_ours or any(assignment.child(NBGRADER_TIME) for assignment in assignments)

    def _is_download(self, folder: Folder) -> bool:
        """Whether most of it is a platform's. One file with a classmate's name is not enough."""
        work = [item for item in folder.children if isinstance(item, Folder) or kinds.may_hold_work(item.name)]
        if self._allows("gradescope") and folder.child(GRADESCOPE_METADATA):
            return True
        if self._allows("nbgrader") and folder.child("source") and folder.child("submitted"):
            return True
        ours = [
            item for item in work if self._upload(item) or isinstance(item, Folder) and self._is_nbgrader(item, folder)
        ]
        if not ours and len(work) == 1 and isinstance(work[0], Folder):
            return self._is_download(work[0])
        return 2 * len(ours) > len(work)

    def _is_class(self, folder: Folder) -> bool:
        """Whether a folder or zip inside a class holds several students' work."""
        if self._layout in ("files", "folders"):
            return self._layout == "files"
        if self._is_download(folder):
            return True
        if self._vocabulary.is_class(kinds.stem(folder.name)):
            return bool(self._contents.owners(folder))
        return self._contents.holds_several_attempts(folder)

    def _is_given_class(self, root: Node, inside: Folder) -> bool:
        """What staff give is a class, unless it can only be one student's work."""
        if self._layout != "auto":
            return self._layout != "single"
        if self._upload(root) or self._is_nbgrader(inside, Folder("", "")):
            return False
        if self._is_class(inside):
            return True
        owners = self._contents.owners(inside)
        if isinstance(root, File):
            return len(owners) > 1 and not self._contents.has_ordinary_notebook(inside)
        return bool(owners) or self._vocabulary.is_class(root.name) or not self._contents.is_one_attempt(inside)


def _doubted(claim: Claim) -> Claim:
    doubt = (
        f"It lies in {claim.folder}, which may be one student's folder. If that holds several students' work, "
        "give it to `grade` by itself. If it is one student's, add `--layout folders`."
    )
    return replace(claim, receipt=claim.receipt.model_copy(update={"doubt": doubt}))

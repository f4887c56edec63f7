"""Who submitted what, by the names and records in each platform's download."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from autograder.errors import Unreadable, UserError, listed
from autograder.intake import kinds
from autograder.intake.blackboard import with_usernames
from autograder.intake.choose import Found
from autograder.intake.claim import Claim
from autograder.intake.tree import File, Folder, Node, first_line, walk
from autograder.people.names import Vocabulary
from autograder.people.senders import (
    Upload,
    blackboard_upload,
    brightspace_upload,
    canvas_upload,
    moodle_upload,
    sender_of,
)
from autograder.submission import Person, Receipt, Sender
from autograder.times import UnclearTime, in_zone, read_time

_METADATA = "submission_metadata.yml"
_TIMESTAMP = "timestamp.txt"
_UPLOADS = {"moodle": moodle_upload, "blackboard": blackboard_upload, "brightspace": brightspace_upload}


class Downloads:
    def __init__(self, layout: str, assignment: str, vocabulary: Vocabulary, zone: tzinfo | None) -> None:
        self.absent: list[Sender] = []  # in nbgrader's tree, but with nothing for this assignment
        self._layout = layout
        self._assignment = assignment
        self._vocabulary = vocabulary if layout == "auto" else None
        self._zone = zone
        # A server's own time that names no zone is in UTC, unless the course has named its zone.
        self._server_zone = zone if isinstance(zone, ZoneInfo) else None

    def is_download(self, folder: Folder, work: Sequence[Found]) -> bool:
        """Whether all the work in it has a platform's names, or a platform's records."""
        records = [parts for parts, _ in walk(folder.children) if parts[-1] in (_METADATA, _TIMESTAMP)]
        has_records = any(parts[-1] == _METADATA or len(parts) > 2 for parts in records)
        return has_records or (bool(work) and all(any(map(self._upload, parts)) for parts, _ in work))

    def is_one_students(self, item: Node) -> bool:
        if isinstance(item, Folder):
            # Canvas sends no folders, so a folder with such a name may be a class.
            upload = self._upload(item.name)
            return self._is_nbgrader(item) or (upload is not None and upload.sender.layout != "canvas")
        return self._upload(item.name) is not None

    def take(self, folder: Folder) -> tuple[list[Claim], list[Node]]:
        """The claims among a folder's items that a platform has named, and the items that are left."""
        submitted = folder.child("submitted")
        if isinstance(submitted, Folder) and folder.child("source"):
            folder = submitted  # the whole of an nbgrader course
        claims, items = self._gradescope(folder)
        uploads = {item: upload for item in items if (upload := self._upload(item.name))}
        claims += self._uploaded([(upload, item) for item, upload in uploads.items()], folder)
        folders = [item for item in items if isinstance(item, Folder)]
        is_named = kinds.stem(folder.name) == "submitted" and any(each.child(self._assignment) for each in folders)
        students = [each for each in folders if self._is_nbgrader(each, is_named or self._layout == "nbgrader")]
        claims += self._nbgrader(students, folder)
        taken = {*uploads, *students, folder.child("index.html") if uploads else None}  # the last is Brightspace's
        return claims, [item for item in items if item not in taken]

    def _allows(self, layout: str) -> bool:
        return self._layout in ("auto", layout)

    def _upload(self, name: str) -> Upload | None:
        for layout, read in _UPLOADS.items():
            if self._allows(layout) and (upload := read(name)):
                return upload
        return canvas_upload(name, self._vocabulary) if self._allows("canvas") else None

    def _uploaded(self, uploads: Sequence[tuple[Upload, Node]], folder: Folder) -> Iterator[Claim]:
        """A claim for each attempt, whose files get their own names back."""
        attempts: dict[tuple[Sender, str], list[tuple[Upload, Node]]] = defaultdict(list)
        for upload, node in sorted(with_usernames(uploads), key=lambda pair: pair[0].order or 0):
            attempts[upload.sender, upload.stamp].append((upload, node))
        for (sender, stamp), own in attempts.items():
            nodes: list[Node] = []
            for upload, node in own:
                nodes += (
                    node.children if isinstance(node, Folder) else [replace(node, name=upload.filename or node.name)]
                )
            last, node = own[-1]
            receipt = Receipt(senders=(sender,), origin=node.origin, order=last.order, late=last.late)
            if stamp:
                receipt = self._timed(receipt, stamp, node.origin, self._zone)
            yield Claim(receipt, folder.origin, tuple(nodes))

    def _gradescope(self, folder: Folder) -> tuple[list[Claim], list[Node]]:
        metadata = folder.child(_METADATA)
        if not (isinstance(metadata, File) and self._allows("gradescope")):
            return [], folder.children
        rest = {node.name: node for node in folder.children if node is not metadata}
        claims = []
        for key, record in _gradescope_records(metadata).items():
            submitters = [who for who in record.get(":submitters") or [] if isinstance(who, dict)]
            senders = [sender_of(_submitter(who), "gradescope") for who in submitters]
            node = rest.pop(key, Folder(key, f"{folder.origin}/{key}"))
            receipt = Receipt(
                senders=tuple(each for each in senders if each.label) or (Sender(label=key),), origin=node.origin
            )
            if ":created_at" in record:
                receipt = self._timed(
                    receipt, str(record[":created_at"]), f"{metadata.origin}, {key}", self._server_zone
                )
            claims.append(Claim(receipt, folder.origin, tuple(node.children) if isinstance(node, Folder) else (node,)))
        return claims, list(rest.values())

    def _is_nbgrader(self, student: Folder, in_tree: bool = False) -> bool:
        """Whether it is one student's folder of assignments."""
        assignments = [child for child in student.children if isinstance(child, Folder)]
        if not self._allows("nbgrader") or any(kinds.may_hold_work(child.name) for child in student.children):
            return False
        return in_tree or any(assignment.child(_TIMESTAMP) for assignment in assignments)

    def _nbgrader(self, students: list[Folder], folder: Folder) -> Iterator[Claim]:
        if students and not any(student.child(self._assignment) for student in students):
            there = sorted({child.name for student in students for child in student.children})
            raise UserError(
                f"No student in {folder.origin} has a folder named {self._assignment}; they have {listed(there)}. "
                "Check that you named the right assignment."
            )
        for student in students:
            sender = Sender(label=student.name, layout="nbgrader", person=Person(login=student.name))
            work = student.child(self._assignment)
            if not isinstance(work, Folder):
                self.absent.append(sender)
                continue
            receipt = Receipt(senders=(sender,), origin=work.origin)
            if isinstance(stamp := work.child(_TIMESTAMP), File):
                receipt = self._timed(receipt, first_line(stamp), f"{stamp.origin}, line 1", self._server_zone)
            yield Claim(receipt, folder.origin, tuple(work.children))

    def _timed(self, receipt: Receipt, stamp: str, where: str, if_unnamed: tzinfo | None) -> Receipt:
        try:
            time = in_zone(read_time(stamp, self._zone), if_unnamed)
        except UnclearTime as why:
            return receipt.model_copy(update={"stamp": stamp, "time_doubt": f"{where}: {stamp!r} {why}."})
        return receipt.model_copy(update={"stamp": stamp, "submitted_at": time, "order": time.timestamp()})


def _submitter(record: dict[str, Any]) -> Person:
    name, number, email = (str(record.get(key, "")) for key in (":name", ":sid", ":email"))
    return Person(name=name, id=number, email=email)


def _gradescope_records(metadata: File) -> dict[str, dict[str, Any]]:
    import yaml

    # The base loader builds only text, lists and dicts: Ruby's tags do nothing, and an id keeps its zeros.
    try:
        records = yaml.load(metadata.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, Unreadable) as error:
        raise UserError(f"{metadata.origin} can't be read ({error}). Export the submissions again.") from None
    if not isinstance(records, dict):
        raise UserError(f"{metadata.origin} lists no submissions. Export the submissions again.")
    return {key: record for key, record in records.items() if isinstance(record, dict)}

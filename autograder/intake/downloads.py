"""Who submitted what, by the names and records in each platform's download."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from autograder.errors import Unreadable, UserError
from autograder.intake.claim import Claim
from autograder.intake.tree import File, Folder, Node
from autograder.people.senders import Upload, sender_of
from autograder.submission import Person, Receipt, Sender
from autograder.times import UnclearTime, in_zone, read_time

GRADESCOPE_METADATA = "submission_metadata.yml"
NBGRADER_TIME = "timestamp.txt"


def uploaded(uploads: Sequence[tuple[Upload, Node]], folder: Folder) -> Iterator[Claim]:
    """A claim for each sender among Canvas's or Moodle's files, with their own names restored."""
    by_sender: dict[Sender, list[tuple[Upload, Node]]] = defaultdict(list)
    for upload, node in sorted(uploads, key=lambda pair: pair[0].order or 0):
        by_sender[upload.sender].append((upload, node))
    for sender, own in by_sender.items():
        nodes: list[Node] = []
        for upload, node in own:
            if isinstance(node, Folder):
                nodes += node.children
            else:
                nodes.append(replace(node, name=upload.filename or node.name))
        last, node = own[-1]
        receipt = Receipt(senders=(sender,), origin=node.origin, order=last.order, late=last.late)
        yield Claim(receipt, folder.origin, tuple(nodes))


def gradescope(folder: Folder, metadata: File, zone: tzinfo | None) -> Iterator[Claim]:
    nodes = {node.name: node for node in folder.children}
    for key, record in _gradescope_records(metadata).items():
        listed = [who for who in record.get(":submitters") or [] if isinstance(who, dict)]
        senders = [sender_of(_submitter(who), "gradescope") for who in listed]
        senders = [sender for sender in senders if sender.label] or [Sender(label=key)]
        node = nodes.get(key, Folder(key, f"{folder.origin}/{key}"))
        receipt = Receipt(senders=tuple(senders), origin=node.origin)
        if ":created_at" in record:
            receipt = _timed(receipt, str(record[":created_at"]), f"{metadata.origin}, {key}", zone)
        yield Claim(receipt, folder.origin, tuple(node.children) if isinstance(node, Folder) else (node,))


def nbgrader_sender(student: str) -> Sender:
    return Sender(label=student, layout="nbgrader", person=Person(login=student))


def nbgrader(student: str, work: Folder, folder: str, zone: tzinfo | None) -> Claim:
    receipt = Receipt(senders=(nbgrader_sender(student),), origin=work.origin)
    stamp = work.child(NBGRADER_TIME)
    if isinstance(stamp, File):
        try:
            text = stamp.read()[:200].decode("utf-8-sig", errors="replace")
        except Unreadable:
            text = ""
        receipt = _timed(receipt, text.strip(), f"{stamp.origin}, line 1", zone)
    return Claim(receipt, folder, tuple(work.children))


def _timed(receipt: Receipt, stamp: str, where: str, zone: tzinfo | None) -> Receipt:
    try:
        # Without a course's zone, a platform's time that names none is in UTC.
        time = in_zone(read_time(stamp, zone), zone if isinstance(zone, ZoneInfo) else None)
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

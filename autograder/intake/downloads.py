"""Who submitted what, by the names and records in each platform's download."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

from autograder.errors import Unreadable, UserError
from autograder.intake.claim import Claim, row_name
from autograder.intake.names import Vocabulary
from autograder.intake.times import read_time
from autograder.intake.tree import File, Folder, Node
from autograder.submission import Identity, Person

GRADESCOPE_METADATA = "submission_metadata.yml"

_CANVAS = re.compile(
    r"(?:(?!LATE_|anon_)(?P<name>[\w-]*?)_)??(?P<late>LATE_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<page>text|link)\.html)"
)
_DATE = re.compile(r"(^|_)(20\d\d_\d\d?_\d\d?|\d\d?_\d\d?_20\d\d)(?!\d)")
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")


def canvas_name(node: Node, vocabulary: Vocabulary) -> re.Match[str] | None:
    found = _CANVAS.fullmatch(node.name)
    # "alice_2027_3_14.ipynb" and "hw_1_2_alice.ipynb" have the same shape.
    if not found or _DATE.search(node.name[: found.start("file") + 5]):
        return None
    name = found["name"]
    return found if not name or (name == name.lower() and not vocabulary.is_class(name)) else None


def is_download(node: Node, vocabulary: Vocabulary) -> bool:
    return node.name == GRADESCOPE_METADATA or bool(_MOODLE.fullmatch(node.name) or canvas_name(node, vocabulary))


def canvas_and_moodle(nodes: list[Node], vocabulary: Vocabulary) -> tuple[list[Claim], list[Node]]:
    """The claims among one folder's nodes, and the nodes that are left."""
    canvas: dict[str, list[tuple[re.Match[str], Node]]] = defaultdict(list)
    moodle: dict[Person, list[Node]] = defaultdict(list)
    rest = []
    for node in nodes:
        if found := _MOODLE.fullmatch(node.name):
            inside = node.children if isinstance(node, Folder) else [replace(node, name=found["file"] or node.name)]
            moodle[Person(name=found["name"], id=found["id"] or "")] += inside
        elif found := canvas_name(node, vocabulary):
            canvas[found["id"]].append((found, node))
        else:
            rest.append(node)
    claims = [_canvas_claim(files) for files in canvas.values()]
    for person, files in moodle.items():
        identity = Identity(student=row_name(person), person=person, platform="moodle")
        claims.append(Claim(identity, files[0].origin if files else identity.student, tuple(files)))
    return claims, rest


def _canvas_claim(files: list[tuple[re.Match[str], Node]]) -> Claim:
    files.sort(key=lambda pair: int(pair[0]["attachment"] or 0))
    last, node = files[-1]
    person = Person(name=last["name"] or "", id=last["id"])
    identity = Identity(student=row_name(person), person=person, platform="canvas", late=bool(last["late"]))
    nodes = tuple(replace(node, name=found["file"] or f"{found['page']}.html") for found, node in files)
    return Claim(identity, node.origin, nodes, int(last["attachment"] or 0))


def before_canvas(name: str) -> str:
    """A file's name without the "-1" that Canvas adds when it is uploaded again."""
    return re.sub(r"-\d{1,3}(?=\.)", "", name)


def gradescope(folder: Folder, warnings: list[str]) -> tuple[list[Claim], list[Node]]:
    metadata = folder.child(GRADESCOPE_METADATA)
    if not isinstance(metadata, File):
        return [], folder.children
    rest = {node.name: node for node in folder.children if node is not metadata}
    claims = []
    for key, record in _gradescope_records(metadata).items():
        people = [
            Person(name=str(who.get(":name", "")), id=str(who.get(":sid", "")), email=str(who.get(":email", "")))
            for who in record.get(":submitters") or []
            if isinstance(who, dict)
        ]
        people = [person for person in people if row_name(person)]
        if not people:
            continue
        time = read_time(str(record.get(":created_at", "")))
        if time is None and ":created_at" in record:
            warnings.append(f"{metadata.origin} has no readable time for {key}, so it counts as on time.")
        node = rest.pop(key, Folder(key, f"{folder.origin}/{key}"))
        nodes = tuple(node.children) if isinstance(node, Folder) else (node,)
        for person in people:
            group = tuple(row_name(other) for other in people if other is not person)
            identity = Identity(
                student=row_name(person), person=person, group=group, platform="gradescope", submitted_at=time
            )
            claims.append(Claim(identity, node.origin, nodes, time.timestamp() if time else 0))
    return claims, list(rest.values())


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


def is_nbgrader_student(folder: Folder) -> bool:
    return any(isinstance(node, Folder) and node.child("timestamp.txt") for node in folder.children)


def nbgrader(student: str, work: Folder, warnings: list[str]) -> Claim:
    stamp, time = work.child("timestamp.txt"), None
    if isinstance(stamp, File):
        try:
            time = read_time(stamp.read()[:200].decode("utf-8-sig", errors="replace"))
        except Unreadable:
            time = None
        if time is None:
            warnings.append(f"{stamp.origin} holds no time like 2027-03-14 23:59:00 UTC, so it counts as on time.")
    identity = Identity(student=student, person=Person(id=student), platform="nbgrader", submitted_at=time)
    return Claim(identity, work.origin, tuple(work.children), time.timestamp() if time else 0)

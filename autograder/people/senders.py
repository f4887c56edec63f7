"""Reads the sender out of the names that Canvas and Moodle give to files."""

import re
from dataclasses import dataclass

from autograder.people.names import Vocabulary
from autograder.submission import Layout, Person, Sender

# A name may end in a small number, as the group "Mon_1" does.
_CANVAS = re.compile(
    r"(?:(?!LATE_|anon_)(?P<name>[^\s.,()A-Z]*?(?:_\d\d?(?=(?:_LATE)?_\d{3,}_\d{3,}_))?)_)?"
    r"(?P<late>LATE_|late_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<order>[1-9]\d*)_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
)
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")


@dataclass(frozen=True)
class Upload:
    sender: Sender
    filename: str  # as the student named it; empty for a folder
    order: int | None = None
    late: bool = False


def sender_of(person: Person, layout: Layout) -> Sender:
    """The label holds the id even while the name is unique, so that a namesake changes nothing."""
    parts = (person.name, person.shown_id or person.email)
    return Sender(label="_".join(filter(None, parts)), layout=layout, person=person)


def moodle_upload(name: str) -> Upload | None:
    found = _MOODLE.fullmatch(name)
    if found is None:
        return None
    person = Person(name=found["name"], moodle=found["id"] or "")
    return Upload(sender_of(person, "moodle"), found["file"] or "")


def canvas_upload(name: str, vocabulary: Vocabulary | None = None) -> Upload | None:
    """With a vocabulary, a typed name of the same shape (hw_1_2_ann, ann_2027_3_14) is left out."""
    found = _CANVAS.fullmatch(name)
    if found is None:
        return None
    sender, order = found["name"] or "", int(found["order"] or 0)
    is_year = re.fullmatch(r"20\d\d", found["id"])
    if vocabulary and 0 < order < 100 and (is_year or not vocabulary.personal(sender)):
        return None
    person = Person(name=sender, canvas=found["id"])
    return Upload(sender_of(person, "canvas"), found["file"] or found["page"], order, bool(found["late"]))


def before_canvas(name: str) -> str:
    """A file's name without the "-1" that Canvas adds when it is uploaded again."""
    return re.sub(r"-\d{1,3}(?=\.)", "", name)

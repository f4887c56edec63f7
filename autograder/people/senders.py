"""Reads the sender out of the names that platforms give to files."""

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
_BLACKBOARD = re.compile(
    r"(?P<prefix>.+?_.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)(?:_(?P<file>.+)|\.txt)"
)
# A group's folder names the group, and then the member who submitted. The date follows the site's language.
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>.+?)(?: - .+?)?? - "
    r"(?P<day>(?:(?! - ).)*\d{4}(?:(?! - ).)*?) (?P<hour>\d\d?)[_.]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?[Mm]\.?)?"
    r"(?: - (?P<file>.+))?"
)


@dataclass(frozen=True)
class Upload:
    sender: Sender
    filename: str  # as the student named it; empty for a folder
    order: int | None = None
    late: bool = False
    stamp: str = ""  # its time, which also tells one attempt's files from another's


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


def blackboard_upload(name: str) -> Upload | None:
    """The sender's label is still TITLE_USERNAME, since both may have underscores. A receipt has no filename."""
    found = _BLACKBOARD.fullmatch(name)
    if found is None:
        return None
    stamp = f"{found['day']} {found['clock'].replace('-', ':')}"
    return Upload(Sender(label=found["prefix"], layout="blackboard"), found["file"] or "", stamp=stamp)


def brightspace_upload(name: str) -> Upload | None:
    found = _BRIGHTSPACE.fullmatch(name)
    if found is None:
        return None
    stamp = f"{found['day']} {found['hour']}:{found['minute']}{found['half'] or ''}"
    person = Person(name=found["name"], brightspace=found["id"])
    return Upload(sender_of(person, "brightspace"), found["file"] or "", stamp=stamp)


def before_canvas(name: str) -> str:
    """A file's name without what Canvas adds when it is uploaded again: "-1", or in the end a UUID."""
    return re.sub(r"-(\d{1,3}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.)", "", name)

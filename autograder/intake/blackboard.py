"""Parts TITLE_USERNAME, with which each of Blackboard's files begins."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace

from autograder.intake.tree import File, Node, first_line
from autograder.people.senders import Upload
from autograder.submission import Person, Sender

# An attempt's receipt begins "Name: Jane Doe (jdoe)", in the site's language.
_NAME_LINE = re.compile(r"[^:\n]*: *(?P<name>.*?) *\((?P<login>[^()\n]+)\)\s*")


def with_usernames(uploads: Sequence[tuple[Upload, Node]]) -> list[tuple[Upload, Node]]:
    """A receipt says where the username begins. Without one, the title is what all the names begin with."""
    ours = [(upload, node) for upload, node in uploads if upload.sender.layout == "blackboard"]
    prefixes = {upload.sender.label for upload, _ in ours}
    people: dict[str, Person] = {}
    for upload, node in ours:
        if isinstance(node, File) and not upload.filename and (person := _on_receipt(node, upload.sender.label)):
            people[upload.sender.label] = person
    titles = [prefix.removesuffix(person.login) for prefix, person in people.items()]
    title = os.path.commonprefix([*prefixes, *titles]).rpartition("_")[0]
    senders = {}
    for prefix in prefixes:
        login = prefix.removeprefix(f"{title}_") if title else prefix.rpartition("_")[2]
        person = people.get(prefix) or Person(login=login)
        senders[prefix] = Sender(label=person.login, layout="blackboard", person=person)
    return [
        (replace(upload, sender=senders[upload.sender.label]) if upload.sender.layout == "blackboard" else upload, node)
        for upload, node in uploads
    ]


def _on_receipt(receipt: File, prefix: str) -> Person | None:
    found = _NAME_LINE.fullmatch(first_line(receipt))
    if found and prefix.endswith(f"_{found['login']}"):
        return Person(name=found["name"], login=found["login"])
    return None

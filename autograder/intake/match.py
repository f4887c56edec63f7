"""Which row of a roster or sheet a submission belongs to. A doubtful match is no match."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autograder.intake.names import Vocabulary, words
from autograder.intake.roster import Member, Roster
from autograder.submission import Identity

Key = tuple[str, str]

# Of two submissions that point to one row, the stronger evidence wins. A tie gives it to neither.
_STRENGTH = {"id": 3, "alias": 2, "name": 1, "group": 1}


@dataclass(frozen=True)
class Matches:
    members: dict[str, tuple[Member, ...]]  # by student; several for a group's submission
    doubts: dict[str, str]  # by student, why there is no match


def match(identities: Sequence[Identity], roster: Roster, vocabulary: Vocabulary) -> Matches:
    index: dict[Key, list[Member]] = defaultdict(list)
    for member in roster.members:
        for key in set(_member_keys(member)):
            index[key].append(member)
    found: dict[str, tuple[int, list[Member]]] = {}
    doubts = {}
    for identity in identities:
        doubts[identity.student] = "matches nobody"
        for key in _identity_keys(identity, roster.platform, index, vocabulary):
            members = index.get(key, []) if key[1] else []
            if key[0] != "group" and len({member.person for member in members}) > 1:
                doubts[identity.student] = f"could be line {' or '.join(str(member.row.line) for member in members)}"
                break
            if members:
                found[identity.student] = (_STRENGTH[key[0]], members)
                break
    rivals: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for student, (strength, members) in found.items():
        for member in members:
            rivals[member.row.line].append((strength, student))
    matched = {}
    for student, (strength, members) in found.items():
        others = [name for member in members for rival, name in rivals[member.row.line] if rival >= strength]
        if others := [name for name in others if name != student]:
            doubts[student] = f"matches the same line as {others[0]}"
        else:
            matched[student] = tuple(members)
            del doubts[student]
    return Matches(matched, doubts)


def _plain(text: str) -> str:
    return "".join(words(text))


def _alias(text: str) -> str:
    # Spreadsheets drop the zeros in front of a number.
    return (text.lstrip("0") or "0") if text.isdigit() else text.casefold()


def _spellings(name: str) -> set[str]:
    """Given names first or last, run together as Canvas does."""
    parts = words(name)[:8]
    return {"".join(parts[at:] + parts[:at]) for at in range(len(parts)) if not parts[at].isdigit()} | {_plain(name)}


def _member_keys(member: Member) -> Iterator[Key]:
    person = member.person
    yield "id", person.id
    yield "group", _plain(member.group)
    for alias in (*member.aliases, person.email, person.name):
        yield "alias", _alias(alias)
        yield "alias", _alias(alias.partition("@")[0])
    for spelling in _spellings(person.name):
        yield "name", spelling


def _identity_keys(
    identity: Identity, platform: str, index: dict[Key, list[Member]], vocabulary: Vocabulary
) -> Iterator[Key]:
    """Best evidence first."""
    person = identity.person
    if identity.platform in ("canvas", "moodle"):
        name = _plain(person.name)
        # A group's download carries the group's name, with one member's id (Canvas) or the group's own (Moodle).
        yield "group", name
        if identity.platform == platform:
            holders = index.get(("id", person.id), [])
            if platform == "canvas" or any(_could_be(person.name, member) for member in holders):
                yield "id", person.id
            return
        # The platform's number may be somebody else's student number, so it counts only beside the name.
        holders = index.get(("alias", _alias(person.id)), [])
        if any(_could_be(person.name, member) for member in holders):
            yield "alias", _alias(person.id)
        yield "name", name
        return
    if identity.platform == platform != "":
        yield "id", person.id
    for alias in (person.email, person.id, identity.student):
        yield "alias", _alias(alias)
    yield "name", _plain(person.name or identity.student)
    yield "alias", _alias(person.email.partition("@")[0])
    if not identity.platform:
        yield "group", _plain(identity.student)
        # "hw1_alice" is alice's.
        personal = vocabulary.personal(identity.student)
        for remainder in (personal, " ".join(word for word in personal.split() if not word.isdigit() or len(word) > 2)):
            yield "alias", _alias(_plain(remainder))
            yield "name", _plain(remainder)


def _could_be(downloaded: str, member: Member) -> bool:
    """Whether a download's name has anything in common with a member's, as far as both are known."""
    name = _plain(downloaded)
    # Under anonymous marking everyone is "Participant", as in the worksheet's first column.
    if not name or not member.person.name or name + member.person.id == _plain(member.row.cell(0)):
        return True
    listed = member.person.name
    return name in _spellings(listed) or any(len(word) > 2 and word in name for word in words(listed))

"""Which people on a list a sender stands for. A doubtful match is no match."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from autograder.people.directory import Directory, Who
from autograder.people.names import Vocabulary, joined, words
from autograder.people.roster import Member, same_id
from autograder.submission import Person, Sender

MAX_FILE_WORDS = 40
_PLATFORM_IDS = ("canvas", "moodle", "brightspace")


@dataclass(frozen=True)
class Match:
    owners: Who = frozenset()  # empty unless it is certain
    candidates: Who = frozenset()  # whom staff should think of, if it is not


class _Mention(NamedTuple):
    """Words of a file's name that stand for somebody."""

    span: set[int]
    who: Who
    exact: bool = True  # not only alike, as "jsmith_2" is to the login "jsmith2"
    is_id: bool = False  # an id that could not be a word or a name


class Matcher:
    def __init__(self, members: Sequence[Member], vocabulary: Vocabulary) -> None:
        self._list = Directory(members)
        self._vocabulary = vocabulary

    def match_all(self, senders: Iterable[Sender]) -> dict[Sender, Match]:
        """Senders with different ids are different people, so one person can't be both of them."""
        matches = {sender: self.match(sender) for sender in set(senders)}
        by_owner = defaultdict(list)
        for sender, match in matches.items():
            if match.owners and not self._groups_of(sender):
                by_owner[match.owners].append(sender)
        for owner, rivals in by_owner.items():
            for sender in rivals:
                has_rival = any(_contradict(sender.person, other.person) for other in rivals)
                if has_rival and not self._list.with_an_id_of(sender.person):
                    matches[sender] = Match(candidates=owner)
        return matches

    def match(self, sender: Sender) -> Match:
        if sender.layout in ("files", "nbgrader"):
            return self._match_file_name(sender.label)
        return self._match_record(sender)

    def _match_record(self, sender: Sender) -> Match:
        """A platform's record: its id decides, or its name where the list has no such id."""
        people, name = self._list.people, joined(sender.person.name)
        holders = self._list.with_an_id_of(sender.person)
        if len(holders) == 1 and _agrees(sender, people[min(holders)]):
            return Match(holders)
        if groups := self._groups_of(sender):
            return _the_one(groups)
        named = set(self._list.named(name))
        if not name.isdigit():
            named |= {each.place for each in self._list.ids_like(name) if each.kind in ("login", "id")}
        possible = frozenset(place for place in named if not _contradict(sender.person, people[place]))
        if len(possible) == 1 and not holders:
            return Match(possible)
        return Match(candidates=holders.union(possible if sender.layout == "roster" else named))

    def _groups_of(self, sender: Sender) -> set[Who]:
        """A group's download has the group's name, with the id of the group or of one member."""
        if sender.layout in ("gradescope", "roster"):
            return set()
        return self._list.groups_named(joined(sender.person.name)) or self._list.groups_named(joined(sender.label))

    def _match_file_name(self, name: str) -> Match:
        """A plain file: its name must mention one person or group, and nobody else."""
        parts = self._vocabulary.parted(name)[:MAX_FILE_WORDS]
        mentions = _outermost(list(self._mentions(parts)))
        match = _the_one({each.who for each in mentions})
        exact = [each for each in mentions if each.exact]
        explained = set().union(*(each.span for each in exact))
        others = [word for index, word in enumerate(parts) if index not in explained]
        # Beside a name, a further word may be part of another person's name. Beside an id, it can't.
        if any(each.is_id for each in exact) or (exact and all(map(self._is_harmless, others))):
            return match
        return Match(candidates=match.owners or match.candidates or self._list.nearly_named(parts))

    def _is_harmless(self, word: str) -> bool:
        is_ordinary = self._vocabulary.is_ordinary(word) and word not in self._list.name_words
        return is_ordinary or word.isdigit()

    def _mentions(self, parts: Sequence[str]) -> Iterator[_Mention]:
        for start, end in combinations(range(len(parts) + 1), 2):
            span, run = set(range(start, end)), tuple(parts[start:end])
            text = "".join(run)
            # "2" and "final" are somebody's id or group only if they are the file's whole name.
            if len(run) == 1 < len(parts) and self._vocabulary.is_ordinary(text):
                continue
            for place in self._list.named(text):
                yield _Mention(span, frozenset([place]))
            for group in self._list.groups_named(text):
                yield _Mention(span, group)
            ids = self._list.ids_like(text)
            # Students name files with ids that they know, which a platform's own numbers are not.
            known = [each for each in ids if each.kind not in _PLATFORM_IDS]
            for each in known:
                is_same = run == words(each.value) or (len(run) == 1 and text.isdigit())
                yield _Mention(span, frozenset([each.place]), is_same, self._is_only_an_id(run))
            if ids and not known and len(parts) == 1:
                yield _Mention(span, frozenset(each.place for each in ids), exact=False)

    def _is_only_an_id(self, run: tuple[str, ...]) -> bool:
        """Not a year, initials, or part of somebody's name."""
        text = "".join(run)
        if text.isdigit():
            return len(text) > 4
        return len(text) > 3 and not self._list.name_words.keys() >= set(run)


def _outermost(mentions: list[_Mention]) -> list[_Mention]:
    """A file called "Anna Lee Smith" does not mention Anna Lee, if it mentions Anna Lee Smith."""
    spans = [each.span for each in mentions if each.exact]
    return [each for each in mentions if not any(each.span < span for span in spans)]


def _the_one(found: set[Who]) -> Match:
    everyone = frozenset().union(*found)
    return Match(everyone) if len(found) == 1 else Match(candidates=everyone)


def _contradict(first: Person, second: Person) -> bool:
    """Whether they have different ids of one kind. One person may have two emails."""
    kinds = (first.ids.keys() & second.ids.keys()) - {"email"}
    return not all(same_id(first.ids[kind], second.ids[kind]) for kind in kinds)


def _agrees(sender: Sender, person: Person) -> bool:
    """Numbers collide between systems, so one counts only beside the right name, if names are known."""
    name, listed = joined(sender.person.name), words(person.name)
    in_common = [word for word in listed if word in name]
    if not name or len(in_common) >= min(2, len(listed)):
        return True
    if sender.layout == "moodle":
        return False  # the number may be a group's
    if sender.layout == "canvas":
        return any(len(word) > 3 for word in in_common)  # Robert Smith may have become Bob
    shared = [value for kind, value in sender.person.ids.items() if same_id(value, person.ids.get(kind, ""))]
    is_one_number = len(shared) == 1 and shared[0].isdigit()
    return not is_one_number or not set(listed).isdisjoint(words(sender.person.name))

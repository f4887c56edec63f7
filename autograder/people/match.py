"""Which people on a list a sender stands for. A doubtful match is no match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from autograder.people.names import Vocabulary, joined, spells, words
from autograder.people.roster import Member, same_id
from autograder.submission import Person, Sender

MAX_FILE_WORDS = 40
_PLATFORM_IDS = ("canvas", "moodle", "brightspace")

Who = frozenset[int]  # places in the list: one person, or a group's members


@dataclass(frozen=True)
class Match:
    owners: Who = frozenset()  # empty unless it is certain
    candidates: Who = frozenset()  # whom staff should think of, if it is not


class _Mention(NamedTuple):
    """Words of a file's name that stand for somebody."""

    span: range
    who: Who
    exact: bool  # not only alike, as "jsmith_2" is to the login "jsmith2"
    is_id: bool = False


class Matcher:
    def __init__(self, members: Sequence[Member], vocabulary: Vocabulary) -> None:
        self._people = [member.person for member in members]
        self._vocabulary = vocabulary
        self._name_words: dict[str, set[int]] = {}
        self._ids: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
        self._names: dict[str, list[int]] = defaultdict(list)  # by their letters, sorted
        self._groups: dict[str, dict[tuple[str, ...], set[int]]] = defaultdict(lambda: defaultdict(set))
        for place, member in enumerate(members):
            mailbox = member.person.email.partition("@")[0]
            aliases = [("alias", alias) for alias in (*member.aliases, mailbox) if alias]
            for kind, value in [*member.person.ids.items(), *aliases]:
                self._ids[joined(value).lstrip("0")].append((place, kind, value))
            for word in words(member.person.name):
                self._name_words.setdefault(word, set()).add(place)
            if member.person.name:
                self._names[_sorted(joined(member.person.name))].append(place)
            if member.group:
                self._groups[joined(member.group)][words(member.group)].add(place)

    def match_all(self, senders: Iterable[Sender]) -> dict[Sender, Match]:
        """Senders with different ids are different people, so one person can't be both of them."""
        matches = {sender: self.match(sender) for sender in set(senders)}
        by_owner: dict[Who, list[Sender]] = defaultdict(list)
        for sender, match in matches.items():
            if match.owners and not self._groups_named(joined(sender.person.name)):
                by_owner[match.owners].append(sender)
        for owner, rivals in by_owner.items():
            for first, second in combinations(rivals, 2):
                if _contradict(first.person, second.person):
                    by_name = [each for each in (first, second) if not self._with_ids_of(each.person)]
                    matches |= dict.fromkeys(by_name, Match(candidates=owner))
        return matches

    def match(self, sender: Sender) -> Match:
        if sender.layout in ("files", "nbgrader"):
            return self._match_file_name(sender.label)
        return self._match_record(sender)

    def _match_record(self, sender: Sender) -> Match:
        """A platform's record: its id decides, and its name decides where the list has no such id."""
        person, name = sender.person, joined(sender.person.name)
        holders = self._with_ids_of(person)
        agreeing = {place for place in holders if _agrees(sender, self._people[place])}
        # A group's download has the group's name, with one member's id.
        groups = self._groups_named(name) or self._groups_named(joined(sender.label))
        if groups and not agreeing and sender.layout not in ("gradescope", "roster"):
            return _the_one(groups)
        if len(holders) == 1 and agreeing:
            return Match(owners=frozenset(holders))
        named = set(self._people_named(name))
        if not name.isdigit():
            named |= {place for place, kind, _ in self._ids.get(name, ()) if kind in ("login", "id")}
        possible = {place for place in named if not _contradict(person, self._people[place])}
        if holders or len(possible) != 1:
            return Match(candidates=frozenset(holders | (possible if sender.layout == "roster" else named)))
        return Match(owners=frozenset(possible))

    def _match_file_name(self, name: str) -> Match:
        """A plain file: its name must mention one person or group, and nobody else."""
        parts = self._vocabulary.parted(name)[:MAX_FILE_WORDS]
        mentions = list(self._mentions(parts))
        # "Anna Lee Smith" does not mention Anna Lee.
        spans = [each.span for each in mentions if each.exact]
        mentions = [each for each in mentions if not any(set(each.span) < set(span) for span in spans)]
        match = _the_one({each.who for each in mentions})
        exact = [each for each in mentions if each.exact]
        explained = {index for each in exact for index in each.span}
        others = [word for index, word in enumerate(parts) if index not in explained]
        # Beside a name, a further word may be part of another person's name. Beside an id, it can't.
        if any(each.is_id for each in exact) or (exact and all(map(self._is_harmless, others))):
            return match
        return Match(candidates=match.owners | match.candidates or self._nearest(parts))

    def _nearest(self, parts: Sequence[str]) -> Who:
        """Those who have two or more of these words in their name, as Mary Ann Jones has of "Mary Jones"."""
        counts = Counter(place for word in set(parts) for place in self._name_words.get(word, ()))
        return frozenset(place for place, count in counts.items() if count > 1)

    def _is_harmless(self, word: str) -> bool:
        return word.isdigit() or (self._vocabulary.is_ordinary(word) and word not in self._name_words)

    def _mentions(self, parts: Sequence[str]) -> Iterator[_Mention]:
        for start, end in combinations(range(len(parts) + 1), 2):
            span, run = range(start, end), tuple(parts[start:end])
            # "2" and "final" are somebody's id or group only if they are the file's whole name.
            if len(run) == 1 < len(parts) and self._vocabulary.is_ordinary(run[0]):
                continue
            text = "".join(run)
            for place in self._people_named(text):
                yield _Mention(span, frozenset([place]), exact=True)
            for group in self._groups_named(text):
                yield _Mention(span, group, exact=True)
            holders = self._ids.get(text.lstrip("0"), [])
            # Students name files with ids that they know, which a platform's own numbers are not.
            known = [(place, value) for place, kind, value in holders if kind not in _PLATFORM_IDS]
            is_number = len(run) == 1 and text.isdigit()
            is_id = len(text) > 4 if is_number else len(text) > 3 and not self._name_words.keys() >= set(run)
            for place, value in known:
                yield _Mention(span, frozenset([place]), is_number or run == words(value), is_id)
            if holders and not known and len(parts) == 1:
                yield _Mention(span, frozenset(place for place, _, _ in holders), exact=False)

    def _people_named(self, text: str) -> list[int]:
        alike = self._names.get(_sorted(text), ())
        return [place for place in alike if spells(text, words(self._people[place].name))]

    def _groups_named(self, text: str) -> set[Who]:
        return {frozenset(members) for members in self._groups.get(text, {}).values()}

    def _with_ids_of(self, person: Person) -> set[int]:
        return {
            place
            for kind, value in person.ids.items()
            for place, listed_kind, listed in self._ids.get(joined(value).lstrip("0"), ())
            if listed_kind == kind and same_id(value, listed)
        }


def _the_one(found: set[Who]) -> Match:
    everyone = frozenset().union(*found)
    return Match(owners=everyone) if len(found) == 1 else Match(candidates=everyone)


def _contradict(first: Person, second: Person) -> bool:
    """Whether they have different ids of one kind. One person may have two emails."""
    shared = first.ids.keys() & second.ids.keys() - {"email"}
    return any(not same_id(first.ids[kind], second.ids[kind]) for kind in shared)


def _agrees(sender: Sender, person: Person) -> bool:
    """Numbers collide between systems, so one counts only beside the right name, where names are known."""
    theirs, name, listed = sender.person, joined(sender.person.name), words(person.name)
    words_in_common = sum(word in name for word in listed)
    if not name or words_in_common >= min(2, len(listed)):
        return True
    if sender.layout in ("canvas", "moodle"):
        # A Canvas id is always a person's, so one long name will do: Robert Smith may have become Bob.
        return sender.layout == "canvas" and any(len(word) > 3 and word in name for word in listed)
    shared = [value for kind, value in theirs.ids.items() if same_id(value, person.ids.get(kind, ""))]
    return len(shared) > 1 or not shared[0].isdigit() or not set(listed).isdisjoint(words(theirs.name))


def _sorted(text: str) -> str:
    return "".join(sorted(text))

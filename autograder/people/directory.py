"""A list of people, indexed by their ids, names and groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from autograder.people.names import joined, spells, words
from autograder.people.roster import Member, same_id
from autograder.submission import Person

Who = frozenset[int]  # places in the list: one person, or a group's members


class Id(NamedTuple):
    place: int
    kind: str
    value: str


class Directory:
    """It is asked with text that has been through `joined`."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.people = [member.person for member in members]
        self.name_words: dict[str, set[int]] = {}
        self._ids: dict[str, list[Id]] = defaultdict(list)
        self._names: dict[str, list[int]] = defaultdict(list)  # by their letters, sorted
        self._groups: dict[str, dict[tuple[str, ...], set[int]]] = defaultdict(dict)
        for place, member in enumerate(members):
            self._add(place, member)

    def _add(self, place: int, member: Member) -> None:
        person = member.person
        mailbox = person.email.partition("@")[0]
        aliases = [("alias", alias) for alias in (*member.aliases, mailbox) if alias]
        for kind, value in [*person.ids.items(), *aliases]:
            self._ids[joined(value).lstrip("0")].append(Id(place, kind, value))
        for word in words(person.name):
            self.name_words.setdefault(word, set()).add(place)
        if person.name:
            self._names[_sorted(joined(person.name))].append(place)
        if member.group:
            self._groups[joined(member.group)].setdefault(words(member.group), set()).add(place)

    def ids_like(self, text: str) -> list[Id]:
        return self._ids.get(text.lstrip("0"), [])

    def with_an_id_of(self, person: Person) -> Who:
        holders = set()
        for kind, value in person.ids.items():
            for listed in self.ids_like(joined(value)):
                if listed.kind == kind and same_id(value, listed.value):
                    holders.add(listed.place)
        return frozenset(holders)

    def named(self, text: str) -> Who:
        alike = self._names.get(_sorted(text), ())
        return frozenset(place for place in alike if spells(text, words(self.people[place].name)))

    def nearly_named(self, parts: Iterable[str]) -> Who:
        """Those with two of these words in their name, as Mary Ann Jones has of "Mary Jones"."""
        counts: Counter[int] = Counter()
        for word in set(parts):
            counts.update(self.name_words.get(word, ()))
        return frozenset(place for place, count in counts.items() if count > 1)

    def groups_named(self, text: str) -> set[Who]:
        return set(map(frozenset, self._groups.get(text, {}).values()))


def _sorted(text: str) -> str:
    return "".join(sorted(text))

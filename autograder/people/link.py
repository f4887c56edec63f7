"""Finds a gradebook's rows on another list: a platform's sheet, or the term's roster."""

from collections import Counter
from collections.abc import Sequence

from autograder.people.match import Match, Matcher
from autograder.people.names import Vocabulary
from autograder.people.roster import Member
from autograder.submission import Identity, Person, Sender


def link(rows: Sequence[Identity], members: Sequence[Member], vocabulary: Vocabulary) -> dict[str, Match]:
    """By student. A member whom two rows claim is given to neither."""
    listings = Counter(member.person for member in members)
    places = {each.person: place for place, each in enumerate(members) if listings[each.person] == 1}
    places.pop(Person(), None)
    found = {row.student: Match(frozenset([places[row.person]])) for row in rows if row.person in places}
    senders = {row.student: row.known_as or Sender(label=row.student) for row in rows if row.student not in found}
    if senders:
        matches = Matcher(members, vocabulary).match_all(senders.values())
        found |= {student: matches[sender] for student, sender in senders.items()}
    claims = Counter(place for match in found.values() for place in match.owners)
    for student, match in found.items():
        if any(claims[place] > 1 for place in match.owners):
            found[student] = Match(candidates=match.owners)
    return found


def beyond_one_assignment(row: Identity) -> Identity:
    """Without Moodle's participant number, which means somebody else in the next assignment."""
    if not (row.known_as and row.known_as.person.moodle):
        return row
    known_as = row.known_as.model_copy(update={"person": lasting(row.known_as.person)})
    return row.model_copy(update={"person": lasting(row.person), "known_as": known_as})


def lasting(person: Person) -> Person:
    return person.model_copy(update={"moodle": ""}) if person.moodle else person

"""The roster as the gradebook keeps it. A person stays the same person from one roster to the next."""

from collections.abc import Sequence
from datetime import datetime

from autograder.gradebook.database import Database
from autograder.people.match import Matcher
from autograder.people.names import Vocabulary, unused
from autograder.people.roster import Member, Roster
from autograder.people.senders import sender_of
from autograder.results import Record
from autograder.submission import Person, Sender

# A setting. It is empty unless staff chose this assignment's roster themselves, in place of the course's.
ROSTER = "roster"


class Enrolment(Record):
    number: int
    label: str  # their `student` column, which stays as it first was
    person: Person  # as the last roster lists them
    known: Person  # with the ids that earlier rosters gave
    aliases: tuple[str, ...] = ()
    former_names: tuple[str, ...] = ()  # which their earlier files still bear
    group: str = ""
    timed: bool = False  # a roster has had a column of submission times
    time: datetime | None = None
    current: bool = True  # false once they have left the roster

    @property
    def member(self) -> Member:
        return Member(self.known, self.group, self.aliases + self.former_names)

    @property
    def sender(self) -> Sender:
        return listed_as(self.known)


def listed_as(person: Person) -> Sender:
    """A person on one list, ready to be looked for on another."""
    if not person.ids:
        return Sender(label=person.name)  # a bare list may hold logins or ids, as files' names do
    return sender_of(person, "roster")


def label_of(person: Person) -> str:
    return person.login or sender_of(person, "roster").label


def stored_people(database: Database) -> list[Enrolment]:
    rows = database.read("SELECT enrolment FROM people ORDER BY number")
    with database.explained():
        return [Enrolment.model_validate_json(text) for (text,) in rows]


def store_people(database: Database, people: Sequence[Enrolment]) -> None:
    with database.transaction():
        for each in set(people) - set(stored_people(database)):
            database.write(
                "REPLACE INTO people VALUES (?, ?)", each.number, each.model_dump_json(exclude_defaults=True)
            )


def enrolled(
    before: Sequence[Enrolment], roster: Roster, times: Sequence[datetime | None] | None, adding: bool = False
) -> list[Enrolment]:
    """Everyone, once this roster is in force. What it has no column for stays as it was.

    `adding` means that it only adds to the last one, so nobody leaves.
    """
    earlier = _same_people(before, roster.members)
    listed_ids = {pair for member in roster.members for pair in member.person.ids.items()}
    people = {each.number: each.model_copy(update={"current": each.current and adding}) for each in before}
    labels = {each.label for each in earlier.values()} | {each.label for each in people.values() if each.current}
    for place, member in enumerate(roster.members):
        old = earlier.get(place)
        if old is None:
            label = unused(label_of(member.person), labels)
            labels.add(label)
            old = Enrolment(number=len(people) + 1, label=label, person=member.person, known=member.person)
        kept_ids = {kind: value for kind, value in old.known.ids.items() if (kind, value) not in listed_ids}
        people[old.number] = Enrolment(
            number=old.number,
            label=old.label,
            person=old.person.filled_from(member.person) if adding else member.person,
            known=member.person.filled_from(Person(name=old.known.name, **kept_ids)),
            aliases=member.aliases or old.aliases,
            former_names=tuple(
                sorted({*old.former_names, old.known.name} - {"", member.person.name or old.known.name})
            ),
            group=member.group if roster.has_groups else old.group,
            timed=old.timed or times is not None,
            time=old.time if times is None else times[place],
        )
    return list(people.values())


def _same_people(before: Sequence[Enrolment], members: Sequence[Member]) -> dict[int, Enrolment]:
    """By their place in the new roster. Those who were on the last one come first."""
    ungrouped = [Member(member.person, aliases=member.aliases) for member in members]
    matcher = Matcher(ungrouped, Vocabulary())
    places = {member.person: place for place, member in enumerate(members)}
    same: dict[int, Enrolment] = {}
    for current in (True, False):
        people = [each for each in before if each.current == current]
        matches = matcher.match_all(each.sender for each in people)
        for each in people:
            for place in [places[each.person]] if each.person in places else matches[each.sender].owners:
                same.setdefault(place, each)
    return same

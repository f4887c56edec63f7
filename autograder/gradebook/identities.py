"""Says what each row is called, whom it shares its work with, and why it is held."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.gradebook.counting import Counted, Counting
from autograder.gradebook.people import listed_as
from autograder.gradebook.roll import Row
from autograder.people.names import joined, shared_names, spells, unused, words
from autograder.submission import Identity, Person, Sender


def identities_of(rows: Sequence[Row], counted: Mapping[Row, Counted], rules: Counting) -> dict[Row, Identity]:
    named = _named(rows)
    sharing = defaultdict(list)
    for row in sorted(counted, key=lambda row: named[row].student):
        sharing[counted[row].attempt.id].append(named[row])
    identities = named | _awaiting(named, counted)
    for row, each in counted.items():
        partners = [other for other in sharing[each.attempt.id] if other is not named[row]]
        candidates = sorted(named[candidate].student for candidate in row.candidates)
        identities[row] = named[row].model_copy(
            update={
                "group": tuple(partner.student for partner in partners),
                "partners": tuple(partner.name for partner in partners),
                "submitted_at": rules.time_of(each.attempt),
                "late": each.attempt.receipt.late,
                "held": row.doubt or each.doubt,
                "unmatched": bool(row.doubt),
                "candidates": tuple(candidates),
            }
        )
    return identities


def _awaiting(named: Mapping[Row, Identity], counted: Mapping[Row, Counted]) -> dict[Row, Identity]:
    """The people with no work, if a held file may be theirs. One that points to nobody may be anybody's."""
    files: dict[Row, str] = {}
    anybodys = ""
    for row, identity in named.items():
        files |= dict.fromkeys(row.candidates, identity.student)
        if row.doubt and not row.candidates:
            anybodys = anybodys or identity.student
    awaiting = {}
    for row in named.keys() - counted.keys():
        if file := files.get(row, anybodys):
            held = f"The held file {file} may be theirs."
            awaiting[row] = named[row].model_copy(update={"held": held})
    return awaiting


def _named(rows: Sequence[Row]) -> dict[Row, Identity]:
    """Each row with a label of its own."""
    shared = shared_names(_person(row).name for row in rows if not row.doubt)
    named = {}
    taken: set[str] = set()
    for row in sorted(rows, key=_precedence):
        label = unused(row.enrolment.label if row.enrolment else row.sender.label, taken)
        taken.add(label)
        person = _person(row)
        namesake = person.name in shared or bool(person.name and row.doubt)
        named[row] = Identity(student=label, person=person, namesake=namesake, known_as=_known_as(row))
    return named


def _person(row: Row) -> Person:
    return row.enrolment.person if row.enrolment else row.sender.person


def _precedence(row: Row) -> tuple[bool, bool, str, list[str]]:
    """People get their label first, then senders, then held files."""
    paths = sorted(attempt.path for attempt in row.attempts)
    return not row.enrolment, bool(row.doubt), row.sender.label, paths


def _known_as(row: Row) -> Sender:
    """A person is also known by the platform's id on their work, if it bears their own name."""
    if row.enrolment is None:
        return row.sender
    person = row.enrolment.known
    own = set()
    for attempt in row.attempts:
        for sender in attempt.receipt.senders:
            if sender.person.name and spells(joined(sender.person.name), words(person.name)):
                own.add(sender.person)
    if len(own) == 1:
        person = person.filled_from(own.pop())
    return listed_as(person)

"""Gives each attempt to its people. This is the one place where files and the roster meet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.people import Enrolment
from autograder.people.match import Match, Matcher
from autograder.people.names import Vocabulary
from autograder.submission import Sender

# A decision is logged under a subject, which is one of these words and a number or a name.
PERSON, SENDER, ATTEMPT = "person ", "sender ", "attempt "

Settlements = Mapping[str, tuple[str, ...]]  # by the subject that was settled, the subjects of its owners


@dataclass(eq=False)
class Row:
    """A person on the roster; or a sender, where there is no roster or it has no certain match."""

    subject: str
    sender: Sender
    enrolment: Enrolment | None = None
    attempts: list[Attempt] = field(default_factory=list)
    subjects: set[str] = field(default_factory=set)  # all whose decisions are theirs
    doubt: str = ""  # why it is a held file
    candidates: list["Row"] = field(default_factory=list)


class Roll:
    def __init__(self, people: Sequence[Enrolment], settlements: Settlements, vocabulary: Vocabulary) -> None:
        self._people = [Row(f"{PERSON}{each.number}", each.sender, each) for each in people if each.current]
        self._rows = {row.subject: row for row in self._people}
        self._settlements = settlements
        self._matcher = Matcher([each.member for each in people if each.current], vocabulary)

    def rows(self, attempts: Sequence[Attempt], absent: Sequence[Sender]) -> list[Row]:
        """`absent` are listed by a download, with no work in it."""
        attempts = [each for each in attempts if not each.misread]
        senders = [sender for each in attempts for sender in each.receipt.senders]
        matches = self._matcher.match_all([*senders, *absent])
        for attempt in attempts:
            for row in dict.fromkeys(self._owners_of(attempt, matches)):
                row.attempts.append(attempt)
                row.subjects.add(f"{ATTEMPT}{attempt.id}")
        for sender in absent:
            if matches[sender].owners or not self._people:
                self._owners_of_sender(sender, matches[sender])
        for row in self._rows.values():
            row.subjects.add(row.subject)
            # Of two namesakes, the one with no work yet is the one to offer.
            row.candidates = [each for each in row.candidates if not each.attempts] or row.candidates
        return list(self._rows.values())

    def _owners_of(self, attempt: Attempt, matches: Mapping[Sender, Match]) -> list[Row]:
        subject, receipt = f"{ATTEMPT}{attempt.id}", attempt.receipt
        settled = self._settled(subject)
        if settled is not None:
            return settled
        if receipt.doubt:
            sender = receipt.senders[0]
            return [self._held(subject, sender, matches[sender], receipt.doubt)]
        return [row for sender in receipt.senders for row in self._owners_of_sender(sender, matches[sender])]

    def _owners_of_sender(self, sender: Sender, match: Match) -> list[Row]:
        subject = SENDER + sender.label
        owners = self._settled(subject, sender)
        if owners is None:
            owners = [self._people[place] for place in sorted(match.owners)]
            if not owners and self._people:
                why = "could be more than one person" if len(match.candidates) > 1 else "matches nobody for certain"
                return [self._held(subject, sender, match, f"Its name {why} on the roster.")]
            owners = owners or [self._row(subject, sender)]
        for row in owners:
            row.subjects.add(subject)
        return owners

    def _settled(self, subject: str, sender: Sender | None = None) -> list[Row] | None:
        """The rows that staff named, unless one of them has left the roster since."""
        owners = self._settlements.get(subject)
        if owners is None or any(each.startswith(PERSON) and each not in self._rows for each in owners):
            return None
        rows = []
        for owner in owners:
            if owner.startswith(PERSON):
                rows.append(self._rows[owner])
                continue
            # A row of its own, until the roster has that person.
            named = sender if sender and owner == subject else Sender(label=owner.removeprefix(SENDER))
            listed = [self._people[place] for place in sorted(self._matcher.match(named).owners)]
            for row in listed:
                row.subjects.add(owner)
            rows += listed or [self._row(owner, named)]
        return rows

    def _row(self, subject: str, sender: Sender) -> Row:
        row = self._rows.setdefault(subject, Row(subject, sender))
        if sender.label == row.sender.label and sender.person.ids:
            row.sender = sender
        return row

    def _held(self, subject: str, sender: Sender, match: Match, doubt: str) -> Row:
        row = self._row(subject, sender)
        row.doubt = doubt
        row.candidates = [self._people[place] for place in sorted(match.owners | match.candidates)]
        return row

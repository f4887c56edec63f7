"""What staff settle about people: whose a file is, which attempt counts, and when work is due."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from autograder.errors import UserError, listed
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.changes import Extension, Selection, Settlement, extension_of
from autograder.gradebook.register import arrange, counting
from autograder.gradebook.roll import ATTEMPT, SENDER
from autograder.gradebook.store import Entry, Gradebook
from autograder.people.lookup import find_person
from autograder.submission import Person

Action = Literal["give", "new", "ignore", "undo"]


@dataclass(frozen=True)
class Listed:
    """An attempt, as staff see it in a list."""

    id: int
    sender: str
    origin: str
    time: datetime | None
    status: str
    autograded: float | None
    counts: bool


def find_student(book: Gradebook, typed: str) -> Entry:
    """A person comes before a held file that bears their name."""
    entries = {entry.identity.student: entry for entry in book.entries()}
    if typed in entries:
        return entries[typed]
    people = {label: _known(entry) for label, entry in entries.items() if not entry.identity.unmatched}
    return entries[find_person(typed, people, str(book.folder))]


def find_file(book: Gradebook, typed: str, attempt: int | None) -> str:
    """The subject to settle: one attempt, a held row, or everything that came under one name."""
    entry = book.entry(typed)
    if attempt is None and entry and entry.identity.unmatched:
        return entry.subject
    every = book.attempts.every()
    named = [
        each for each in every if typed in {*(sender.label for sender in each.receipt.senders), each.receipt.origin}
    ]
    if not named or (attempt is not None and entry):
        named += book.attempts.with_ids(find_student(book, typed).attempts)
    if attempt is not None:
        if attempt not in {each.id for each in named}:
            raise UserError(f"{typed} has no attempt {attempt}. `autograder attempts` lists them.")
        return f"{ATTEMPT}{attempt}"
    senders = {sender.label for each in named for sender in each.receipt.senders}
    if typed in senders or len(senders) == 1:
        return SENDER + (typed if typed in senders else senders.pop())
    raise UserError(
        f"{typed} has work under {len(senders)} names. Name one, or add --attempt: {listed(sorted(senders))}."
    )


def settle(book: Gradebook, subject: str, action: Action, names: Sequence[str], author: str = "") -> set[str]:
    """`names` are the students who get the work, or the name of its new row. Returns the rows that changed."""
    with book.transaction():
        settlement = _settlement(book, subject, action, names)
        earlier = book.changes_by_subject(Settlement).get(subject)
        if earlier and earlier[-1].value == settlement:
            return set()
        book.log_under(subject, settlement, author=author)
        for attempt in _attempts_under(book, subject):
            # Its time came from the line of whoever had it before.
            book.attempts.update(attempt.model_copy(update={"listed_times": None, "misread": False}))
        return arrange(book)


def choose(book: Gradebook, entry: Entry, attempt: int | None, author: str = "") -> set[str]:
    """None goes back to the usual rule. Returns the rows that changed."""
    if not entry.attempts or attempt not in (None, *entry.attempts):
        have = listed([str(each) for each in entry.attempts]) or "none"
        raise UserError(f"{entry.identity.name} has no attempt {attempt or 'to choose'}. They have: {have}.")
    summary = "Took back the choice of attempt" if attempt is None else f"Chose attempt {attempt}"
    selection = Selection(attempt=attempt, among=tuple(entry.attempts), summary=summary)
    with book.transaction():
        if book.history(entry.identity).latest(Selection) != selection:
            book.log_under(f"{ATTEMPT}{attempt or entry.attempt}", selection, author=author)
        return arrange(book)


def extend(book: Gradebook, entry: Entry, due: datetime | None, author: str = "") -> None:
    with book.transaction():
        if due != extension_of(entry.identity.student, book.history(entry.identity)):
            book.decide(Extension(due=due), entry.identity.student, author=author)


def attempts_of(book: Gradebook, entry: Entry) -> list[Listed]:
    return _listed(book, book.attempts.with_ids(entry.attempts), None if entry.identity.held else entry.attempt)


def set_aside(book: Gradebook) -> list[Listed]:
    """The attempts that are nobody's: ignored by staff, or read in another way since."""
    owned = {attempt for entry in book.entries() for attempt in entry.attempts}
    return _listed(book, book.attempts.with_ids(book.attempts.keys().keys() - owned), None)


def _listed(book: Gradebook, attempts: Sequence[Attempt], counted: int | None) -> list[Listed]:
    rules, found = counting(book), []
    for attempt in attempts:
        summary = book.attempts.summary(attempt.id)
        scores = [score for score in summary.scores.values() if score is not None]
        score = sum(scores) if scores else None
        time = rules.time_of(attempt)
        time = time and time.astimezone(rules.zone or time.tzinfo)
        origin = book.attempts.origin(attempt.id) or attempt.receipt.origin
        found.append(Listed(attempt.id, attempt.label, origin, time, summary.status, score, attempt.id == counted))
    return found


def _settlement(book: Gradebook, subject: str, action: Action, names: Sequence[str]) -> Settlement:
    attempts = _attempts_under(book, subject)
    if not attempts:
        raise UserError("There is no such file in this gradebook. Look at the list again.")
    # The log is shown while names are hidden, so it names attempts and not people.
    work = f"attempt {listed([str(each.id) for each in attempts])}"
    if action == "undo":
        return Settlement(owners=None, summary=f"Took back what was settled about {work}")
    if action == "ignore":
        return Settlement(owners=(), summary=f"Set aside {work}")
    if action == "new":
        return Settlement(owners=(_new_row(book, subject, names),), summary=f"Gave {work} a row of its own")
    owners = [find_student(book, name) for name in names]
    if not owners or any(entry.identity.unmatched for entry in owners):
        raise UserError("Name a student on the roster to give it to. A held file is not one.")
    numbers = listed([str(entry.number) for entry in owners])
    return Settlement(owners=tuple(entry.subject for entry in owners), summary=f"Gave {work} to student {numbers}")


def _new_row(book: Gradebook, subject: str, names: Sequence[str]) -> str:
    if len(names) > 1:
        raise UserError("A new row has one name. Put it in quotes if it has a space in it.")
    sender = subject.removeprefix(SENDER) if subject.startswith(SENDER) else _attempts_under(book, subject)[0].label
    name = " ".join(names[0].split()) if names and names[0].strip() else sender
    taken = book.entry(name)
    if taken and taken.subject != subject:
        raise UserError(f"{name} has a row already. Give the new row another name.")
    return SENDER + name


def _attempts_under(book: Gradebook, subject: str) -> list[Attempt]:
    return [
        each
        for each in book.attempts.every()
        if subject in (f"{ATTEMPT}{each.id}", *(SENDER + sender.label for sender in each.receipt.senders))
    ]


def _known(entry: Entry) -> Person:
    identity = entry.identity
    return identity.person.filled_from(identity.known_as.person) if identity.known_as else identity.person

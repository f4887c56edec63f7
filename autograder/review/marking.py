"""One written question's answers, arranged for marking."""

from collections import Counter
from dataclasses import dataclass, field

from autograder.gradebook.answers import Answer, answer_to, saved_cells
from autograder.gradebook.changes import Mark, Override, mark_of
from autograder.gradebook.scores import is_readable
from autograder.gradebook.store import Entry, Gradebook
from autograder.review.grouping import group_texts

REUSABLE_COMMENTS = 9


@dataclass
class Wording:
    """Students whose answers are identical, and marked alike."""

    answer: Answer
    digest: str
    mark: Mark | None
    overridden: bool
    entries: list[Entry] = field(default_factory=list)
    versions: dict[int, int] = field(default_factory=dict)  # by student's number

    @property
    def done(self) -> bool:
        return self.overridden or self.mark is not None

    @property
    def verdict(self) -> tuple[object, ...] | None:
        return (self.mark.items, self.mark.adjustment, self.mark.comment) if self.mark else None


@dataclass(frozen=True)
class Group:
    wordings: list[Wording]

    @property
    def number(self) -> int:
        return self.wordings[0].entries[0].number

    @property
    def size(self) -> int:
        return sum(len(wording.entries) for wording in self.wordings)

    @property
    def waiting(self) -> int:
        return sum(len(wording.entries) for wording in self.wordings if not wording.done)

    @property
    def model(self) -> Wording:
        """The wording whose mark the form starts from. Only those marked like it start out selected."""
        return min(self.wordings, key=lambda wording: (wording.done, wording.overridden))

    def holds(self, number: int) -> bool:
        return any(number in wording.versions for wording in self.wordings)

    def only(self, number: int) -> "Group":
        wording = next(wording for wording in self.wordings if number in wording.versions)
        entries = [entry for entry in wording.entries if entry.number == number]
        versions = {number: wording.versions[number]}
        return Group([Wording(wording.answer, wording.digest, wording.mark, wording.overridden, entries, versions)])


def groups_of(book: Gradebook, question: str) -> list[Group]:
    """The largest first. Marking changes neither the groups nor their order."""
    by_digest = _wordings(book, question)
    # Digests put the answers in an order that says nothing about who wrote them.
    digests = sorted(by_digest)
    plain = [digest for digest in digests if not by_digest[digest][0].answer.plots]
    texts = tuple(by_digest[digest][0].answer.text for digest in plain)
    sets = [[plain[index] for index in group] for group in group_texts(texts)]
    sets += [[digest] for digest in digests if by_digest[digest][0].answer.plots]
    groups = [Group([wording for digest in each for wording in by_digest[digest]]) for each in sets]
    return sorted(groups, key=lambda group: -group.size)


def _wordings(book: Gradebook, question: str) -> dict[str, list[Wording]]:
    answers = book.answers(question)
    found: dict[str, list[Wording]] = {}
    for entry, history in book.roll(question):
        if not is_readable(entry):
            continue
        digest, override = entry.digest(question), history.latest(Override, question)
        mark, overridden = mark_of(question, digest, history), bool(override and override.score is not None)
        alike = found.setdefault(digest, [])
        wording = next((each for each in alike if (each.mark, each.overridden) == (mark, overridden)), None)
        if wording is None:
            wording = Wording(answers.get(entry.identity.student, Answer("", 0)), digest, mark, overridden)
            alike.append(wording)
        wording.entries.append(entry)
        wording.versions[entry.number] = history.version(Mark, question)
    return found


def next_to_mark(groups: list[Group], start: int, taken: set[int]) -> int:
    """The first group from `start` on, wrapping round, that waits for a mark; if possible one that nobody has open."""
    waiting = [index for index, group in enumerate(groups) if group.waiting]
    return min(waiting, key=lambda index: (groups[index].number in taken, index < start), default=start)


def prompt_of(book: Gradebook, question: str, groups: list[Group]) -> str:
    """The handout's Markdown cell that stands just above a student's answer, which is where the question is asked."""
    answered = (each.entries[0] for group in groups for each in group.wordings if each.answer.text or each.answer.plots)
    entry = next(answered, None)
    result = book.result(entry.identity.student) if entry else None
    answer = result and answer_to(question, result)
    if not (entry and answer and answer.cells):
        return ""
    given = {cell.source.strip() for cell in book.assignment().handout if cell.kind == "markdown"}
    above = saved_cells(book.submission(entry.identity.student), result)[: answer.cells[0] - 1]
    return next((cell.source for cell in reversed(above) if cell.source.strip() in given), "")


def reusable_comments(groups: list[Group]) -> list[str]:
    """The most used comments, in alphabetical order so that their keys seldom move."""
    used = Counter(each.mark.comment for group in groups for each in group.wordings if each.mark and each.mark.comment)
    return sorted(comment for comment, _ in used.most_common(REUSABLE_COMMENTS))

"""One written question's answers, in the order in which they are marked."""

import re
from collections import Counter
from dataclasses import dataclass, field

from autograder.gradebook.answers import Answer, answer_to, content_digest, is_read_whole, saved_cells
from autograder.gradebook.changes import History, Mark, Override, last_mark
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scores import is_readable
from autograder.gradebook.store import Entry, Gradebook
from autograder.notebook.places import locate
from autograder.notebook.questions import questions_at
from autograder.review.grouping import similar_texts

_MARKUP = re.compile(r"!\[[^]]*\]\([^)]*\)|<[^>]*>|```\w*|[*#|$`]|-{3,}")


@dataclass(frozen=True)
class Member:
    entry: Entry
    mark: Mark | None
    author: str  # who gave the mark, or took it back
    overridden: bool

    @property
    def done(self) -> bool:
        return self.overridden or self.mark is not None


@dataclass(frozen=True)
class Group:
    """Students whose answers are identical, pictures and handed-in files included."""

    id: str
    answer: Answer
    members: list[Member] = field(default_factory=list)

    @property
    def waiting(self) -> bool:
        return not all(member.done for member in self.members)

    @property
    def excerpt(self) -> str:
        text = " ".join(_MARKUP.sub(" ", self.answer.text[:400]).split())[:60]
        return text or ("A picture or a file" if self.answer.plots or self.answer.text else "No answer")

    def holds(self, number: int) -> bool:
        return any(member.entry.number == number for member in self.members)


def answer_id(entry: Entry, question: str) -> str:
    """Equal for identical answers. One that may have been read only in part is equal to no other."""
    digest = content_digest(entry.digests, question)
    return digest if is_read_whole(entry.digests) else f"{digest}-{entry.number}"


def member_of(entry: Entry, history: History, rubric: Rubric) -> Member:
    digest = entry.digest(rubric.question)
    change = last_mark(rubric.question, digest, history)
    override = history.latest(Override, rubric.question)
    return Member(
        entry,
        mark=rubric.mark(digest, history),
        author=change.author if change else "",
        overridden=override is not None and override.score is not None,
    )


def groups_of(book: Gradebook, rubric: Rubric) -> list[Group]:
    """Similar answers stand together, the commonest first. Marking changes neither the groups nor their order."""
    answers = book.answers(rubric.question)
    by_id: dict[str, Group] = {}
    for entry, history in book.roll(rubric.question):
        if is_readable(entry):
            key = answer_id(entry, rubric.question)
            group = by_id.setdefault(key, Group(key, answers.get(entry.identity.student, Answer("", 0))))
            group.members.append(member_of(entry, history, rubric))
    # This order says nothing about who wrote an answer.
    groups = sorted(by_id.values(), key=lambda group: (-len(group.members), group.answer.text, group.id))
    runs = [[groups[index] for index in run] for run in similar_texts(tuple(group.answer.text for group in groups))]
    runs.sort(key=lambda run: -sum(len(group.members) for group in run))
    return [group for run in runs for group in run]


def first_to_mark(groups: list[Group], taken: set[str]) -> int:
    """The first unmarked answer, or the one that leaves most room between this TA and the others."""
    waiting = [index for index, group in enumerate(groups) if group.waiting]
    others = [place for place, index in enumerate(waiting) if groups[index].id in taken]
    if not others:
        return waiting[0] if waiting else 0

    def room(place: int) -> int:
        return min(min(abs(place - other), len(waiting) - abs(place - other)) for other in others)

    return waiting[max(range(len(waiting)), key=room)]


def prompt_of(book: Gradebook, question: str, groups: list[Group]) -> str:
    """The Markdown cell of the handout that asks the question."""
    handout = book.assignment().handout
    place = next((index for index, cell in enumerate(handout) if question in questions_at(cell)), None)
    if place is None:
        # Another tool's handout does not name its answer cells, so see where students answered.
        answered = [group.members[0].entry for group in groups if group.answer.text][:3]
        places = Counter(_place_of_answer(book, entry, question) for entry in answered)
        place = min(places, key=lambda each: (-places[each], each), default=0)
    return next((cell.source for cell in reversed(handout[:place]) if cell.kind == "markdown"), "")


def _place_of_answer(book: Gradebook, entry: Entry, question: str) -> int:
    result = book.result(entry.identity.student)
    answer = answer_to(question, result)
    if not (answer and answer.cells):
        return 0
    found = locate(saved_cells(book.submission(entry.identity.student), result), book.assignment().handout)
    return max((index + 1 for index, at in found.items() if at + 1 < answer.cells[0]), default=0)


def reusable_comments(groups: list[Group]) -> list[str]:
    """The comments in use, the commonest first."""
    marks = [member.mark for group in groups for member in group.members if member.mark]
    used = Counter(mark.comment for mark in marks if mark.comment)
    return [comment for comment, _ in used.most_common(30)]

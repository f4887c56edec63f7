"""Turns results and staff decisions into grades. No grade is stored, so none can go stale."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Literal, NamedTuple

from autograder.course.config import Config
from autograder.gradebook.changes import Acceptance, Comment, Drop, History, Override, Total, extension_of
from autograder.gradebook.rubric import Rubric, rubric_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.gradebook.summary import Summary
from autograder.gradebook.titles import numbered
from autograder.submission import Identity

Status = Literal["graded", "needs-review", "unreadable", "missing", "error"]
Source = Literal["tests", "mark", "override", "full-marks", "leave-out", "unmarked", "error", "absent"]


class Part(NamedTuple):
    """One question's score, and where it comes from."""

    score: float | None
    source: Source
    comment: str = ""
    stale: str = ""  # what has changed since staff set this score, so that they must confirm it


@dataclass(frozen=True)
class Grade:
    identity: Identity
    status: Status
    cause: str  # fit for the student to read
    scores: dict[str, float | None]
    autograded: float | None
    penalty: float
    total: float | None
    possible: float  # without extra credit and questions left out
    parts: dict[str, Part]
    comment: str
    extension: datetime | None
    doubted: bool  # the grader would not vouch for the scores, and staff have not yet
    acceptable: bool  # and there are scores for them to accept
    due: datetime | None  # with any extension or extra days
    slip_days: int
    slip_days_left: int | None
    given: Total | None  # a total that staff gave, which takes the place of the questions' scores


def grades(book: Gradebook) -> Iterator[Grade]:
    """Every student's grade, sorted by student."""
    scheme = scheme_of(book)
    return (scheme.grade(entry, history) for entry, history in book.roll())


class Scheme:
    """The marking scheme in force: the assignment's config and what staff decided for the whole class."""

    def __init__(self, config: Config, policy: History, zone: tzinfo | None = None) -> None:
        self.config = config
        self.zone = zone
        self.policy = policy
        questions = config.questions
        self.rubrics: dict[str, Rubric] = {
            name: rubric_of(name, question, policy) for name, question in questions.items() if question.written
        }
        self.drops = {name: drop for name in questions if (drop := policy.latest(Drop, name)) and drop.mode}
        self.counted = [name for name in questions if name not in self.drops or self.drops[name].mode != "leave-out"]
        self.possible = _tidy(sum(questions[name].points for name in self.counted if not questions[name].extra))
        self.most = _tidy(sum(questions[name].points for name in self.counted))  # with extra credit

    def title(self, name: str) -> str:
        return self.config.questions[name].title or name

    def grade(self, entry: Entry, history: History) -> Grade:
        identity, result = entry.identity, entry.summary
        judged = result.scores if result else {}
        parts = {name: self._part(name, entry, judged, history) for name in self.config.questions}
        scores = {name: part.score for name, part in parts.items()}
        counted = {name: parts[name] for name in self.counted}
        known = {name: part.score for name, part in counted.items() if part.score is not None}
        automatic = [score for name, score in known.items() if name not in self.rubrics]
        given = _total_given(history)
        doubted = given is None and _is_doubted(entry, counted, history)
        status, cause = self._status_of_total(given, entry) if given else self._status(result, counted, doubted)
        if identity.held and result and status in ("graded", "needs-review"):
            status, cause = "needs-review", "Staff have yet to confirm that this is the work that counts."
        extension = extension_of(identity.student, history)
        deadline, allowance = self.config.deadline, entry.allowance
        due = deadline.own_due(extension, allowance.extra_days, self.zone) if deadline else None
        penalty = deadline.penalty(identity.submitted_at, due, allowance.slip_days) if deadline else 0.0
        total = sum(known.values()) * (1 - penalty)
        if given:
            total, penalty = given.score or 0.0, 0.0
        comment = history.latest(Comment)
        return Grade(
            identity=identity,
            status=status,
            cause=cause,
            scores=scores,
            autograded=_tidy(sum(automatic)) if automatic else None,
            penalty=penalty,
            total=_tidy(total) if status == "graded" else None,
            possible=self.possible,
            parts=parts,
            comment=comment.text if comment else "",
            extension=extension,
            doubted=doubted,
            acceptable=doubted and bool(judged),
            due=due,
            slip_days=allowance.slip_days,
            slip_days_left=allowance.slip_days_left,
            given=given,
        )

    def _part(self, name: str, entry: Entry, judged: dict[str, float | None], history: History) -> Part:
        drop = self.drops.get(name)
        if drop and drop.mode == "leave-out":
            return Part(None, "leave-out", drop.reason)
        if drop and entry.summary:
            return Part(self.config.questions[name].points, "full-marks", drop.reason)
        override = history.latest(Override, name)
        if override and override.score is not None:
            return Part(override.score, "override", override.reason, stale=self._change_since(override, name, entry))
        if rubric := self.rubrics.get(name):
            if mark := rubric.mark(entry.digest(name), history):
                return Part(_tidy(rubric.score(mark)), "mark", mark.comment)
            if is_readable(entry):
                return Part(None, "unmarked")
        score = judged.get(name)
        if score is not None:
            return Part(_tidy(score), "tests")
        return Part(None, "error" if name in judged else "absent")

    def _change_since(self, override: Override, name: str, entry: Entry) -> str:
        given, points = override.score or 0.0, self.config.questions[name].points
        tests_give = entry.summary.scores.get(name) if entry.summary else None
        title = f"“{self.title(name)}”"
        if override.digest != entry.digest(name):
            return f"The work has changed since staff set the score of {title}."
        if given > points:
            return f"Staff gave {given:g} for {title}, which is now out of {points:g}."
        if tests_give is not None and tests_give != override.tests_gave and _tidy(tests_give) != given:
            return f"Staff gave {given:g} for {title}, and the tests now give {_tidy(tests_give):g}."
        return ""

    def _status(self, result: Summary | None, parts: dict[str, Part], doubted: bool) -> tuple[Status, str]:
        unknown = [name for name, part in parts.items() if part.score is None]
        if result is None:
            if unknown or not parts:
                return "missing", "Nothing was submitted."
        elif result.status == "unreadable" and unknown:
            return "unreadable", result.cause
        elif result.status == "error" and doubted:
            return "error", result.cause
        elif doubted:
            return "needs-review", result.cause
        if broken := [name for name in unknown if parts[name].source != "unmarked"]:
            return "error", f"The grader has no score for {self._listed(broken)}."
        if stale := [part.stale for part in parts.values() if part.stale]:
            return "needs-review", " ".join(stale)
        if unknown:
            return "needs-review", f"Waiting to be marked: {self._listed(unknown)}."
        return "graded", ""

    def _status_of_total(self, given: Total, entry: Entry) -> tuple[Status, str]:
        if given.digest != entry.digest():
            return "needs-review", f"New work has come since staff gave a total of {given.score:g}."
        if (given.score or 0.0) > self.most:
            return "needs-review", f"Staff gave a total of {given.score:g}, but the most is now {self.most:g}."
        return "graded", ""

    def _listed(self, names: list[str]) -> str:
        return ", ".join(f"“{self.title(name)}”" for name in names)


def scheme_of(book: Gradebook) -> Scheme:
    stored = book.assignment()
    return Scheme(numbered(stored.config, stored.handout), book.policy(), book.zone())


def is_readable(entry: Entry) -> bool:
    result = entry.summary
    if result is None or result.status == "unreadable":
        return False
    return result.status != "error" or bool(result.scores)


def _is_doubted(entry: Entry, parts: dict[str, Part], history: History) -> bool:
    result = entry.summary
    if result is None or result.status in ("graded", "unreadable"):
        return False
    if result.status == "error" and result.errors:
        return False  # the fault lies in those questions alone
    settled = all(part.source in ("override", "mark", "full-marks") for part in parts.values())
    accepted = bool(result.scores) and history.latest(Acceptance) == Acceptance(digest=entry.digest())
    return not settled and not accepted


def _total_given(history: History) -> Total | None:
    total = history.latest(Total)
    return total if total and total.score is not None else None


def _tidy(score: float) -> float:
    return round(float(score), 4) + 0.0  # adding zero turns -0.0 into 0.0

"""Each student's percentages and final grade."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from autograder.course.term import Weighting
from autograder.errors import listed
from autograder.gradebook.changes import History
from autograder.gradebook.people import listed_as
from autograder.gradebook.scores import Grade, Scheme, scheme_of
from autograder.gradebook.store import Allowance, Entry
from autograder.people.names import shared_names
from autograder.submission import Identity
from autograder.term.allowances import grant, write_changed
from autograder.term.books import Term
from autograder.term.students import Student, cohort_of

State = Literal["graded", "missing", "not due", "waiting", "not graded"]


@dataclass(frozen=True, slots=True)
class Score:
    percent: float | None
    state: State
    row: Entry | None = None
    penalty: float = 0.0
    slip_days: int = 0
    estimate: float | None = None  # while only written answers wait, the share of what is scored already

    @property
    def so_far(self) -> float | None:
        return self.estimate if self.percent is None else self.percent


@dataclass(frozen=True)
class Standing:
    identity: Identity
    scores: dict[str, Score]  # by assignment, in order of due date
    extra_days: int
    so_far: float | None  # the final grade, if only the scores so far counted
    final: float | None
    dropped: tuple[str, ...]

    @property
    def slip_days_used(self) -> int:
        return sum(score.slip_days for score in self.scores.values())


def standings(term: Term, now: datetime) -> tuple[list[Standing], list[str]]:
    """Sorted by student, with warnings. Every gradebook is first brought in step with course.toml."""
    cohort = cohort_of(term)
    changed = grant(term, cohort) if term.course.settings.is_file() else {}
    if any(changed.values()):
        write_changed(term, changed)
        cohort = cohort_of(term)
    schemes = {name: scheme_of(book) for name, book in term.books.items()}
    weights = weights_of(term)
    identities = _identities(cohort.students)
    found = []
    for student in sorted(cohort.students, key=lambda each: each.label):
        scores = {name: _score(student, name, schemes.get(name), now) for name in weights}
        known = {name: score.so_far for name, score in scores.items() if score.so_far is not None}
        so_far, dropped = _weighted_mean(known, weights, term.course.policy.drop_lowest)
        is_complete = all(scores[name].percent is not None for name, weight in weights.items() if weight)
        final = so_far if is_complete else None
        found.append(Standing(identities[student], scores, student.extra_days, so_far, final, dropped))
    warnings = cohort.warnings
    for name, rows in cohort.rows.items():
        if held := [entry.identity.student for entry, _ in rows if entry.identity.unmatched]:
            warnings.append(f"{name} has held files, which count for nobody until they are settled: {listed(held)}.")
    return found, warnings


def weights_of(term: Term) -> dict[str, float]:
    return {name: term.course.policy.assignments.get(name, Weighting()).weight for name in term.names}


def _score(student: Student, name: str, scheme: Scheme | None, now: datetime) -> Score:
    if scheme is None:
        return Score(None, "not graded")
    if name in student.unsure and not (name in student.rows and student.rows[name][0].summary):
        return Score(None, "waiting")
    row, history = student.rows.get(name) or (None, History())
    absent = Entry(0, Identity(student=student.label), None, {}, allowance=Allowance(student.extra_days))
    grade = scheme.grade(row or absent, history)
    if grade.total is not None and grade.possible:
        return Score(100 * grade.total / grade.possible, "graded", row, grade.penalty, grade.slip_days)
    if grade.status != "missing" or grade.identity.held:
        return Score(None, "waiting", row, grade.penalty, grade.slip_days, _estimate(grade, scheme))
    deadline = scheme.config.deadline
    if deadline and grade.due and now > grade.due + timedelta(minutes=deadline.grace_minutes):
        return Score(0.0, "missing", row)
    return Score(None, "not due", row)


def _estimate(grade: Grade, scheme: Scheme) -> float | None:
    if grade.status != "needs-review" or grade.doubted or grade.identity.held:
        return None
    questions = scheme.config.questions
    scored = {name: score for name in scheme.counted if (score := grade.scores[name]) is not None}
    possible = sum(questions[name].points for name in scored if not questions[name].extra)
    return 100 * sum(scored.values()) * (1 - grade.penalty) / possible if possible else None


def _identities(students: list[Student]) -> dict[Student, Identity]:
    shared = shared_names(each.member.person.name for each in students)
    identities = {}
    for student in students:
        person = student.member.person
        # Without a person, the student's files are all that can find them on a platform's sheet.
        known_as = listed_as(person) if person.name or person.ids else None
        identities[student] = Identity(
            student=student.label, person=person, namesake=person.name in shared, known_as=known_as
        )
    return identities


def _weighted_mean(
    percents: dict[str, float], weights: dict[str, float], drop: int
) -> tuple[float | None, tuple[str, ...]]:
    """With the names that were dropped. Of equal scores the heavier goes, and one score always stays."""
    ranked = sorted((name for name in percents if weights[name]), key=lambda name: (percents[name], -weights[name]))
    if not ranked:
        return None, ()
    drop = min(drop, len(ranked) - 1)
    kept = ranked[drop:]
    mean = sum(percents[name] * weights[name] for name in kept) / sum(weights[name] for name in kept)
    return mean, tuple(ranked[:drop])

"""What a class's results say about the teaching and the questions."""

import statistics
from collections import Counter
from dataclasses import dataclass, field

from autograder.course.config import Question
from autograder.gradebook.scores import Grade
from autograder.results import Measurement, QuestionResult

# With fewer students than this, a question's figures are too noisy to flag it.
MIN_STUDENTS = 10
HARD = 0.2
BACKWARDS = -0.15


@dataclass(frozen=True, slots=True)
class Attempt:
    student: str
    value: float
    claimed: float | None
    optimistic: bool


@dataclass
class Target:
    title: str
    example: Measurement
    attempts: list[Attempt] = field(default_factory=list)


@dataclass
class Unexplained:
    question: str
    message: str
    students: list[str] = field(default_factory=list)


@dataclass
class Item:
    """One question over the whole class. It keeps a few numbers a student, never their results."""

    name: str
    question: Question
    shares: list[float] = field(default_factory=list)
    rests: list[float] = field(default_factory=list)  # each student's share of the other core questions
    errors: Counter[str] = field(default_factory=Counter)
    mistakes: Counter[str] = field(default_factory=Counter)
    misconceptions: Counter[str] = field(default_factory=Counter)
    right_choices: Counter[str] = field(default_factory=Counter)
    wrong_choices: Counter[tuple[str, str]] = field(default_factory=Counter)
    tests_run: Counter[str] = field(default_factory=Counter)
    tests_failed: Counter[str] = field(default_factory=Counter)
    unexplained: dict[str, Unexplained] = field(default_factory=dict)
    targets: dict[str, Target] = field(default_factory=dict)

    @property
    def title(self) -> str:
        return self.question.title or self.name

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.shares) if self.shares else None

    @property
    def discrimination(self) -> float | None:
        """The correlation between this question and the rest of the assignment."""
        if len(set(self.shares)) < 2 or len(set(self.rests)) < 2:
            return None
        return statistics.correlation(self.shares, self.rests)

    @property
    def suspicions(self) -> list[str]:
        found = [f"No score for {number}: {error}" for error, number in self.errors.most_common(1)]
        if len(self.shares) < MIN_STUDENTS:
            return found
        if (self.discrimination or 0) < BACKWARDS:
            found.append("Stronger students did worse here. Check the tests and the wording.")
        if self.question.extra:
            return found
        if (self.mean or 0) < HARD:
            found.append("Almost nobody earned these marks.")
        else:
            failed = [
                title for title, runs in self.tests_run.items() if self.tests_failed[title] == runs >= MIN_STUDENTS
            ]
            found += [f"Nobody passed “{title}”" for title in failed]
        for (title, chosen), number in self.wrong_choices.most_common(1):
            if number > self.right_choices[title] and number >= MIN_STUDENTS / 2:
                found.append(f"More students chose {chosen} than the right answer. Check the key.")
        return found

    def add(self, student: str, result: QuestionResult) -> None:
        if result.error:
            self.errors[result.error.strip().partition("\n")[0][:300]] += 1
            return
        failures = [test for test in result.tests if test.outcome == "failed"]
        self.tests_run.update(sorted({test.title for test in result.tests}))
        self.tests_failed.update({test.title for test in failures})
        named = {test.choice.misconception for test in failures if test.choice and test.choice.misconception}
        self.misconceptions.update(sorted(named))
        if result.mistake and not named:
            self.mistakes[result.mistake] += 1
        if result.fingerprint and not result.mistake and not any(test.choice for test in failures):
            message = failures[0].message if failures else ""
            self.unexplained.setdefault(result.fingerprint, Unexplained(self.name, message)).students.append(student)
        for test in result.tests:
            if test.choice and test.outcome == "passed":
                self.right_choices[test.title] += 1
            elif test.choice:
                self.wrong_choices[test.title, test.choice.chosen] += 1
            if measured := test.measurement:
                optimistic = measured.claimed is not None and measured.claimed < measured.low
                attempt = Attempt(student, measured.value, measured.claimed, optimistic)
                self.targets.setdefault(test.name, Target(test.title, measured)).attempts.append(attempt)


@dataclass(frozen=True)
class Lesson:
    """Something to reteach."""

    kind: str
    question: str
    text: str
    students: int


class Analysis:
    def __init__(self, questions: dict[str, Question]) -> None:
        self.items = {name: Item(name, question) for name, question in questions.items()}

    def add(self, grade: Grade, results: tuple[QuestionResult, ...]) -> None:
        for result in results:
            if result.id in self.items:
                self.items[result.id].add(grade.identity.student, result)
        scored = [
            (item, score)
            for name, item in self.items.items()
            if (score := grade.scores[name]) is not None and item.question.points
        ]
        earned = sum(score for item, score in scored if not item.question.extra)
        offered = sum(item.question.points for item, _ in scored if not item.question.extra)
        for item, score in scored:
            own, worth = (0.0, 0.0) if item.question.extra else (score, item.question.points)
            item.shares.append(round(score / item.question.points, 6))
            item.rests.append(round((earned - own) / (offered - worth), 6) if offered - worth > 1e-9 else 0.0)

    def lessons(self) -> list[Lesson]:
        found = [
            Lesson(kind, item.title, text, number)
            for item in self.items.values()
            for kind, counts in (("Mistake", item.mistakes), ("Misconception", item.misconceptions))
            for text, number in counts.items()
        ]
        return sorted(found, key=lambda lesson: -lesson.students)

    def unexplained(self) -> list[Unexplained]:
        groups = [group for item in self.items.values() for group in item.unexplained.values()]
        return sorted((group for group in groups if len(group.students) > 1), key=lambda group: -len(group.students))

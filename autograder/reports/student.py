"""A student's report. Only what this module copies out of a result can reach the page."""

from dataclasses import dataclass, replace

from autograder.course.config import Question
from autograder.gradebook.answers import saved_cells
from autograder.gradebook.changes import is_revealed
from autograder.gradebook.scores import Part, scheme_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.gradebook.summary import notes_of
from autograder.notebook.cells import Image, Notebook
from autograder.reports.pages import render
from autograder.reports.targets import Picture, picture
from autograder.results import Choice, Measurement, QuestionResult, TestResult

MAX_PLOT_CHARACTERS = 2 * 2**20
MAX_PLOTS = 24
MAX_ANSWER_CHARACTERS = 5000


@dataclass(frozen=True)
class Cause:
    """One reason for failing, with every test that failed for it."""

    message: str
    hints: tuple[str, ...]
    tests: tuple[str, ...]


@dataclass(frozen=True)
class Concept:
    title: str
    right: bool
    choice: Choice


@dataclass(frozen=True)
class Section:
    """One question as its student sees it."""

    name: str
    title: str
    question: Question
    part: Part
    mistake: str
    causes: tuple[Cause, ...]
    passed: tuple[str, ...]
    concepts: tuple[Concept, ...]
    targets: tuple[Picture, ...]
    answer: str | None

    @property
    def state(self) -> str:
        score = self.part.score
        if score is None:
            return "dropped" if self.part.source == "leave-out" else "waiting"
        if self.question.points == 0 and self.causes:
            return "none"
        return "full" if score >= self.question.points - 1e-4 else "some" if score > 0 else "none"

    @property
    def folded(self) -> bool:
        """Whether it has so little to tell that one line will do."""
        told = self.causes or self.targets or any(concept.choice.key for concept in self.concepts)
        return self.state == "full" and self.part.source == "tests" and not told

    @property
    def advice(self) -> list[str]:
        """The most telling thing that can be said about the lost marks."""
        if self.part.source != "tests":
            return [self.part.comment] if self.part.comment else []
        misconceptions = [concept.choice.misconception for concept in self.concepts if concept.choice.misconception]
        if named := [self.mistake] if self.mistake else misconceptions:
            return named[:1]
        readings = [f"{each.verdict}. {each.text}" for target in self.targets for each in target.readings[:1]]
        return [text for cause in self.causes[:1] for text in (cause.message, *(readings or cause.hints)[:1]) if text]


def student_page(book: Gradebook, entry: Entry) -> str:
    scheme = scheme_of(book)
    student = entry.identity.student
    grade = scheme.grade(entry, book.history(entry.identity))
    result = book.result(student) if entry.summary else None
    judged = {question.id: question for question in result.questions} if result else {}
    revealed = is_revealed(scheme.policy)
    sections = [
        _section(name, question, grade.parts[name], judged.get(name), revealed)
        for name, question in scheme.config.questions.items()
    ]
    submission = book.submission(student) if result else None
    plots, left_out = _plots(saved_cells(submission, result) if submission else ())
    known = [section for section in sections if section.part.score is not None]
    return render(
        "student.html",
        title=scheme.config.title,
        grade=grade,
        earned=sum(section.part.score or 0 for section in known) if known else None,
        waiting=sum(each.question.points for each in sections if each.state == "waiting" and not each.question.extra),
        extra=sum(section.part.score or 0 for section in known if section.question.extra),
        sections=sections,
        first=_first_to_fix(sections),
        notes=notes_of(submission, result) if submission and result else (),
        plots=plots,
        plots_left_out=left_out,
    )


def _section(name: str, question: Question, part: Part, result: QuestionResult | None, revealed: bool) -> Section:
    if result is None or result.error or part.source in ("leave-out", "full-marks"):
        result = QuestionResult(id=name, score=None)
    tests = [test for test in result.tests if test.outcome != "error"]
    failed = [test for test in tests if test.outcome != "passed"]
    listed = {test.title for test in tests if test.outcome != "passed" or test.choice or test.measurement}
    return Section(
        name=name,
        title=question.title or name,
        question=question,
        part=part,
        mistake=result.mistake,
        causes=_causes(failed),
        passed=tuple(dict.fromkeys(test.title for test in tests if test.title not in listed)),
        concepts=tuple(_concept(test, test.choice, revealed) for test in tests if test.choice),
        targets=tuple(_picture(test, test.measurement, result.mistake) for test in tests if test.measurement),
        answer=result.answer.text[:MAX_ANSWER_CHARACTERS] if result.answer else None,
    )


def _picture(test: TestResult, measured: Measurement, mistake: str) -> Picture:
    drawn = picture(measured)
    # When a known bug puts the error outside every tier, the figures say nothing about the model's fit.
    return replace(drawn, readings=()) if mistake and test.outcome == "failed" else drawn


def _concept(test: TestResult, choice: Choice, revealed: bool) -> Concept:
    shown = choice if revealed else Choice(chosen=choice.chosen, misconception=choice.misconception)
    return Concept(test.title, test.outcome == "passed", shown)


def _causes(failed: list[TestResult]) -> tuple[Cause, ...]:
    by_message: dict[str, list[TestResult]] = {}
    for test in failed:
        by_message.setdefault(test.message, []).append(test)
    return tuple(
        Cause(
            message,
            tuple(dict.fromkeys(test.hint for test in tests if test.hint)),
            tuple(dict.fromkeys(test.title for test in tests if not test.choice)),
        )
        for message, tests in by_message.items()
    )


def _first_to_fix(sections: list[Section]) -> Section | None:
    """The earliest core question that lost marks, since later ones often build on it."""
    lost = [section for section in sections if section.state in ("some", "none") and not section.question.extra]
    return min(lost, key=lambda section: (section.question.points == 0, not section.advice), default=None)


def _plots(cells: Notebook) -> tuple[list[tuple[int, Image]], int]:
    saved = [(number, image) for number, cell in enumerate(cells, 1) for image in cell.images]
    shown: list[tuple[int, Image]] = []
    room = MAX_PLOT_CHARACTERS
    for number, image in saved:
        if len(image.base64) <= room and len(shown) < MAX_PLOTS:
            shown.append((number, image))
            room -= len(image.base64)
    return shown, len(saved) - len(shown)

"""A student's report. Only what this module copies out of a result can reach the page."""

from dataclasses import dataclass, replace

from markupsafe import Markup

from autograder.course.config import Question
from autograder.gradebook.changes import History, is_revealed
from autograder.gradebook.rubric import Rubric
from autograder.gradebook.scores import Grade, Part, Scheme, scheme_of
from autograder.gradebook.store import Entry, Gradebook
from autograder.reports.markup.budget import Budget
from autograder.reports.markup.pictures import picture as checked_picture
from autograder.reports.pages import render
from autograder.reports.targets import Picture, picture
from autograder.reports.work import Listing, Work
from autograder.results import Choice, Measurement, QuestionResult, TestResult

MAX_PLOT_CHARACTERS = 2 * 2**20
MAX_PLOTS = 24
MAX_CELLS_A_QUESTION = 8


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
    answer: Markup | None = None
    earned: tuple[tuple[float, str], ...] = ()  # the lines of a hand mark
    missed: tuple[tuple[float, str], ...] = ()
    code: tuple[Listing, ...] = ()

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
    scheme, history = scheme_of(book), book.history(entry.identity)
    grade = scheme.grade(entry, history)
    work = Work(book, entry, history)
    sections = sections_of(scheme, grade, work, entry, history)
    listed = {listing.number for section in sections for listing in section.code}
    plots, left_out = _plots(work)
    known = [section for section in sections if section.part.score is not None]
    return render(
        "student.html",
        title=scheme.config.title,
        deadline=scheme.config.deadline,
        grade=grade,
        earned=sum(section.part.score or 0 for section in known) if known else None,
        waiting=sum(each.question.points for each in sections if each.state == "waiting" and not each.question.extra),
        extra=sum(section.part.score or 0 for section in known if section.question.extra),
        sections=sections,
        first=_first_to_fix(sections),
        work=work,
        commented=[work.listing(number) for number in work.commented_cells if number not in listed],
        plots=plots,
        plots_left_out=left_out,
    )


def sections_of(scheme: Scheme, grade: Grade, work: Work, entry: Entry, history: History) -> list[Section]:
    revealed = is_revealed(scheme.policy)
    sections = []
    for name, question in scheme.config.questions.items():
        section = _section(name, question, grade.parts[name], work.judged.get(name), revealed)
        if question.written:
            section = _with_answer(section, work, scheme.rubrics[name], entry.digest(name), history)
        elif section.state in ("some", "none"):
            cells = work.own_cells(name)[-MAX_CELLS_A_QUESTION:]
            section = replace(section, code=tuple(map(work.listing, cells)))
        sections.append(section)
    return sections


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
    )


def _with_answer(section: Section, work: Work, rubric: Rubric, digest: str, history: History) -> Section:
    if section.part.source in ("leave-out", "full-marks"):
        return section
    section = replace(section, answer=work.answer(section.name))
    mark = rubric.mark(digest, history)
    if mark is None or section.part.source != "mark":
        return section
    missed = tuple((item.points, item.text) for item in rubric.missed(mark))
    return replace(section, earned=rubric.lines(mark), missed=missed)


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


def _plots(work: Work) -> tuple[list[tuple[int, Markup]], int]:
    """The saved plots that fit, by cell, and how many do not. Those of an answer are shown with it."""
    in_answers = {number for each in work.judged.values() if each.answer for number in each.answer.cells}
    others = [(number, cell) for number, cell in enumerate(work.cells, 1) if number not in in_answers]
    saved = [(number, image) for number, cell in others for image in cell.images]
    shown: list[tuple[int, Markup]] = []
    room, budget = MAX_PLOT_CHARACTERS, Budget()
    for number, image in saved:
        if len(image.base64) <= room and len(shown) < MAX_PLOTS:
            shown.append((number, checked_picture(image, f"The plot saved in cell {number}", budget)))
            room -= len(image.base64)
    return shown, len(saved) - len(shown)

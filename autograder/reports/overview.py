"""The class report."""

import statistics
from collections import Counter
from dataclasses import dataclass
from urllib.parse import quote

from autograder.gradebook.answers import saved_cells
from autograder.gradebook.scores import Grade, scheme_of
from autograder.gradebook.store import Gradebook
from autograder.notebook.questions import own_cells
from autograder.reports.analysis import Analysis, Attempt, Target, Unexplained
from autograder.reports.attention import reasons
from autograder.reports.files import report_path
from autograder.reports.pages import render
from autograder.reports.targets import Axis

MAX_GROUPS = 10
MAX_CODE_CHARACTERS = 2000
LEADERS = 10
BINS_A_TIER = 4


@dataclass(frozen=True, slots=True)
class Row:
    student: str
    name: str
    status: str
    autograded: float | None
    total: float | None
    reasons: list[str]


@dataclass(frozen=True)
class TargetChart:
    target: Target
    axis: Axis
    bins: list[int]
    by_tier: Counter[int]
    leaders: list[Attempt]
    claims: list[Attempt]
    dots: Counter[tuple[int, int, bool]]  # students by place on the axis: measured, claimed, and whether too low


def class_page(book: Gradebook) -> str:
    scheme = scheme_of(book)
    config = scheme.config
    analysis = Analysis(config.questions)
    rows, so_far = [], []
    automatic = [name for name in scheme.counted if name not in scheme.rubrics and not config.questions[name].extra]
    for entry in book.entries():
        grade = scheme.grade(entry, book.history(entry.identity))
        student = entry.identity.student
        name = entry.identity.name
        rows.append(Row(student, name, grade.status, grade.autograded, grade.total, reasons(config, entry, grade)))
        if entry.summary and not grade.doubted:
            analysis.add(grade, book.result(student).questions)
            so_far += _core_score(grade, automatic)
    totals = [row.total for row in rows if row.total is not None]
    # Until marking is over, totals would describe only the students who happened to be marked first.
    final = len(totals) >= len(so_far)
    scores = totals if final else so_far
    possible = scheme.possible if final else sum(config.questions[name].points for name in automatic)
    return render(
        "class.html",
        title=config.title,
        rows=rows,
        names={row.student: row.name for row in rows},
        link=lambda student: f"reports/{quote(report_path(book.folder, student).name)}",
        statuses=Counter(row.status for row in rows),
        final=final,
        possible=possible,
        quartiles=statistics.quantiles(scores, method="inclusive") if len(scores) > 1 else scores * 3,
        bins=_histogram([score / possible for score in scores] if possible else [], 10),
        items=list(analysis.items.values()),
        drops=scheme.drops,
        titles={name: item.title for name, item in analysis.items.items()},
        lessons=analysis.lessons(),
        groups=[(group, _example_code(book, group)) for group in analysis.unexplained()[:MAX_GROUPS]],
        charts=[_chart(target) for item in analysis.items.values() for target in item.targets.values()],
    )


def _core_score(grade: Grade, names: list[str]) -> list[float]:
    known = [score for name in names if (score := grade.scores[name]) is not None]
    return [sum(known)] if known else []


def _histogram(shares: list[float], bins: int) -> list[int]:
    counts = Counter(max(0, min(bins - 1, int(share * bins + 1e-9))) for share in shares)
    return [counts[index] for index in range(bins)]


def _chart(target: Target) -> TargetChart:
    attempts = target.attempts
    claims = [attempt for attempt in attempts if attempt.claimed is not None]
    values = [target.example.reference, *(each.value for each in attempts), *(each.claimed for each in claims)]
    axis = Axis(target.example.tiers, values)
    bins = [0] * (BINS_A_TIER * len(axis.bands))
    for attempt in attempts:
        # An error on a tier's very bound belongs to that tier, not to the first bin of the next.
        last = (axis.band(attempt.value) + 1) * BINS_A_TIER - 1
        bins[max(last - BINS_A_TIER + 1, min(last, int(axis(attempt.value) / 100 * len(bins))))] += 1
    leaders = sorted(attempts, key=lambda attempt: attempt.value)[:LEADERS]
    by_tier = Counter(axis.band(attempt.value) for attempt in attempts)
    dots = Counter((round(axis(each.value)), round(axis(each.claimed or 0)), each.optimistic) for each in claims)
    return TargetChart(target, axis, bins, by_tier, leaders, claims, dots)


def _example_code(book: Gradebook, group: Unexplained) -> str:
    """What the group's first student wrote for the question."""
    stored, cells = book.assignment(), saved_cells(book.submission(group.students[0]))
    numbers = own_cells(cells, stored.handout, stored.config.questions)[group.question]
    return "\n\n".join(cells[number - 1].source for number in numbers)[:MAX_CODE_CHARACTERS]

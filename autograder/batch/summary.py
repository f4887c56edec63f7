"""What a TA needs to know when a batch ends."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Gradebook


@dataclass(frozen=True)
class Summary:
    title: str
    statuses: list[tuple[str, int, str]]
    attention: list[tuple[str, str]]
    broken: dict[str, str]
    unmarked: bool


def summary_of(folder: Path) -> Summary:
    scores: dict[str, list[float | None]] = {}
    attention, broken, unmarked = [], {}, False
    with Gradebook.open(folder) as book:
        scheme = scheme_of(book)
        for entry, history in book.roll():
            grade, result = scheme.grade(entry, history), entry.summary
            scores.setdefault(grade.status, []).append(grade.autograded)
            unmarked |= any(part.source == "unmarked" for part in grade.parts.values())
            if result is None:
                continue
            slow = [question.id for question in result.questions if any(test.timed_out for test in question.tests)]
            slow += [f"cell {note.cell}" for note in result.notes if note.kind == "timed-out" and note.cell]
            if result.cause or slow:
                attention.append((entry.identity.student, result.cause or f"Timed out in {', '.join(slow)}."))
            for question in result.questions:
                if question.error and question.id not in broken and grade.scores.get(question.id, 0) is None:
                    whole = book.result(entry.identity.student).questions
                    broken[question.id] = next(other.error for other in whole if other.id == question.id)
    statuses = [(status, len(values), _mean(values)) for status, values in sorted(scores.items())]
    return Summary(scheme.config.title, statuses, attention, broken, unmarked)


def _mean(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{statistics.fmean(known):.1f}" if known else ""

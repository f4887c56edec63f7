"""What a TA needs to know when a batch ends."""

import statistics
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.scores import scheme_of
from autograder.gradebook.store import Gradebook
from autograder.reports.attention import reasons


@dataclass(frozen=True)
class Summary:
    title: str
    statuses: list[tuple[str, int, str]]
    attention: list[tuple[str, str]]
    broken: dict[str, str]
    unmarked: bool
    held: int


def summary_of(folder: Path) -> Summary:
    scores: dict[str, list[float | None]] = {}
    broken: dict[str, str] = {}
    attention, unmarked, held = [], False, 0
    with Gradebook.open(folder) as book:
        scheme = scheme_of(book)
        for entry, history in book.roll():
            grade = scheme.grade(entry, history)
            scores.setdefault(grade.status, []).append(grade.autograded)
            unmarked |= any(part.source == "unmarked" for part in grade.parts.values())
            identity, student = entry.identity, entry.identity.student
            held += bool(identity.held and entry.summary)
            if found := reasons(scheme.config, entry, grade):
                attention.append((student if identity.unmatched else identity.name, " ".join(found)))
            if grade.status == "error":
                broken |= {
                    q.id: q.error
                    for q in book.result(student).questions
                    if q.error and grade.scores.get(q.id, 0) is None
                }
    statuses = [(status, len(values), _mean(values)) for status, values in sorted(scores.items())]
    return Summary(scheme.config.title, statuses, attention, broken, unmarked, held)


def _mean(values: list[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{statistics.fmean(known):.1f}" if known else ""

"""Writes term.csv and term.html."""

import csv
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from autograder.course.load import assignment_names
from autograder.errors import listed
from autograder.people.names import words
from autograder.reports.files import replacing, report_path
from autograder.reports.pages import render
from autograder.reports.sheet import as_text, number
from autograder.term.books import Term, open_term
from autograder.term.finals import Standing, standings, weights_of

SHEET, PAGE = "term.csv", "term.html"

# What counts as falling behind.
RECENT = 2  # assignments
LOW_PERCENT = 60
FALL_POINTS = 15
SAFE_PERCENT = 80  # a fall that ends at or above this is no worry


@dataclass(frozen=True)
class Written:
    standings: list[Standing]
    behind: int
    warnings: list[str]


def write_term(folder: Path) -> Written:
    with open_term(folder) as term:
        found, warnings = standings(term, datetime.now(UTC))
        warnings += _left_out(term)
        with replacing(folder, folder / SHEET) as file:
            _write_sheet(file, term.names, found)
        with replacing(folder, folder / PAGE) as file:
            file.write(_page(term, found, warnings))
    return Written(found, sum(bool(concerns(each)) for each in found), warnings)


def concerns(standing: Standing) -> list[str]:
    """Why a student seems to be falling behind, if they do."""
    known = [(name, score) for name, score in standing.scores.items() if score.so_far is not None]
    percents = [score.so_far or 0.0 for _, score in known]
    found = []
    if missed := [name for name, score in known[-RECENT:] if score.state == "missing"]:
        found.append(f"Did not submit {' or '.join(missed)}.")
    if standing.so_far is not None and standing.so_far < LOW_PERCENT:
        found.append(f"Under {LOW_PERCENT}% so far.")
    if len(percents) > RECENT:
        before, lately = statistics.fmean(percents[:-RECENT]), statistics.fmean(percents[-RECENT:])
        if before - lately >= FALL_POINTS and lately < SAFE_PERCENT:
            found.append(f"Fell from {before:.0f}% to {lately:.0f}%.")
    return found


def _left_out(term: Term) -> list[str]:
    warnings = []
    if waiting := [name for name in term.names if name not in term.books]:
        warnings.append(f"Nobody has a final grade yet, since {term.folder} has no grades for {listed(waiting)}.")
    others = [name for name in assignment_names(term.course.folder) if name not in term.books]
    if others and not term.course.policy.assignments:
        warnings.append(f"Only graded assignments count, so not {listed(others)}. course.toml can list the term's.")
    if term.course.roster is None:
        warnings.append("course.toml names no roster, so students are followed by what each gradebook calls them.")
    return warnings


def _write_sheet(file: TextIO, names: Sequence[str], found: Sequence[Standing]) -> None:
    sheet = csv.writer(file)
    closing = ["slip_days_used", "final", "student_name", "student_email"]
    sheet.writerow(["student", "student_id", *map(as_text, names), *closing])
    for each in found:
        figures = [*(score.percent for score in each.scores.values()), each.slip_days_used, each.final]
        person = each.identity.person
        opening, details = [each.identity.student, person.shown_id], [person.name, person.email]
        sheet.writerow([*map(as_text, opening), *map(number, figures), *map(as_text, details)])


def _page(term: Term, found: list[Standing], warnings: list[str]) -> str:
    def link(name: str, student: str | None = None) -> str:
        folder = Path(term.books[name].folder.name)
        return quote(str(folder / "class.html" if student is None else report_path(folder, student)))

    behind = sorted((each for each in found if concerns(each)), key=lambda each: each.so_far or 0)
    return render(
        PAGE,
        Path(__file__).parent,
        policy=term.course.policy,
        weights=weights_of(term),
        configs={name: book.assignment().config for name, book in term.books.items()},
        standings=sorted(found, key=lambda each: words(each.identity.name)),
        behind=[(each, concerns(each)) for each in behind],
        medians={name: _median([each.scores[name].so_far for each in found]) for name in term.names},
        states={name: Counter(each.scores[name].state for each in found) for name in term.names},
        median=_median([each.so_far for each in found]),
        warnings=warnings,
        link=link,
        rule={"recent": RECENT, "low": LOW_PERCENT, "fall": FALL_POINTS, "safe": SAFE_PERCENT},
    )


def _median(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.median(known) if known else None

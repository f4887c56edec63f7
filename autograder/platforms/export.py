"""Sends grades back to the platform: the filled sheet and the feedback zip."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.course.term import Weighting
from autograder.errors import UserError, listed
from autograder.files import whole
from autograder.gradebook.database import FILENAME
from autograder.gradebook.scores import grades, scheme_of
from autograder.gradebook.store import Gradebook
from autograder.people.link import link
from autograder.people.match import Match
from autograder.people.names import Vocabulary
from autograder.people.roster import Roster, read_roster
from autograder.platforms.feedback import write_feedback, write_reports
from autograder.platforms.sheet import (
    Filled,
    NoColumn,
    Total,
    fill,
    filled_sheet,
    find_column,
    full_marks,
    grade_column,
)
from autograder.reports.outputs import write_outputs
from autograder.term.allowances import grant_around
from autograder.term.books import open_term
from autograder.term.finals import Standing, standings

FINAL_TITLES = ("Final grade", "Final", "Course grade")

_MOODLE_CORRECTIONS = (
    "Moodle skips each row whose grade has changed since the worksheet was downloaded. To send corrections, "
    "download the worksheet again and export into that. If Moodle is not in English, also tick the box that "
    "allows it to update records that were modified more recently."
)

Outcome = tuple[list[Filled], list[str]]  # the columns, and warnings


@dataclass(frozen=True)
class Exported:
    columns: list[Filled]
    warnings: list[str]
    feedback: Path
    reports: int


def export(folder: Path, into: Path, out: Path, column: str | None = None, scale: bool = False) -> Exported:
    """`folder` holds one gradebook, or a term's. For a term, `column` names the final grade's."""
    if out.resolve() in (into.resolve(), *((folder / name).resolve() for name in ("grades.csv", "term.csv"))):
        raise UserError(f"--out would overwrite {out}. Choose a new name, so that it stays as it is.")
    if out.suffix.lower() == ".xlsx":
        raise UserError(f"The filled sheet is a CSV file, which is what platforms import. Name it {out.stem}.csv.")
    sheet = read_roster(into)
    feedback = out.with_name(f"{out.stem}-feedback.zip")
    with whole(feedback) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as zipped:
        fill_in = _one_assignment if (folder / FILENAME).is_file() else _whole_term
        columns, warnings = fill_in(folder, sheet, column, scale, zipped)
        reports = len(zipped.namelist())
    with whole(out) as partial:
        partial.write_bytes(filled_sheet(sheet, columns))
    if sheet.platform == "moodle":
        warnings.append(_MOODLE_CORRECTIONS)
    return Exported(columns, warnings, feedback, reports)


def _one_assignment(folder: Path, sheet: Roster, column: str | None, scale: bool, zipped: zipfile.ZipFile) -> Outcome:
    with Gradebook.open(folder) as book:
        stored = book.assignment()
        at = (
            find_column(sheet, [column], "--column")
            if column
            else grade_column(sheet, [stored.config.title, stored.name])
        )
        if changed := grant_around(book)[0]:
            write_outputs(book, changed)
        filled, matches = _fill_assignment(book, sheet, at, scale)
        return [filled], filled.warnings + write_feedback(zipped, book, sheet, matches)


def _whole_term(folder: Path, sheet: Roster, final_column: str | None, scale: bool, zipped: zipfile.ZipFile) -> Outcome:
    if sheet.platform == "moodle":
        raise UserError(f"{sheet.table.path} is one assignment's worksheet. Give that assignment's folder in {folder}.")
    columns: list[Filled] = []
    with open_term(folder) as term:
        found, warnings = standings(term, datetime.now(UTC))
        for name in filter(term.books.__contains__, term.names):
            book, named = term.books[name], term.course.policy.assignments.get(name, Weighting()).column
            titles = [named] if named else [book.assignment().config.title, name]
            try:
                at = find_column(sheet, titles, f"`column` under [assignments.{name}] in course.toml")
            except NoColumn as error:
                warnings.append(str(error))
                continue
            columns.append(_fill_assignment(book, sheet, at, scale)[0])
            write_reports(zipped, book, under=f"{name}/")
    try:
        columns.append(_fill_finals(found, sheet, final_column))
    except NoColumn as error:
        if final_column or not columns:
            raise
        warnings.append(str(error))
    if len({filled.column for filled in columns}) < len(columns):
        raise UserError(f"Two grades would go into one column of {sheet.table.path}. Set `column` in course.toml.")
    return columns, warnings + [f"{each.title}: {text}" for each in columns for text in each.warnings]


def _fill_assignment(book: Gradebook, sheet: Roster, column: int, scale: bool) -> tuple[Filled, dict[str, Match]]:
    stored = book.assignment()
    totals = [Total(each.identity, each.total, each.status) for each in grades(book) if each.status != "missing"]
    matches = _matches(totals, sheet, Vocabulary(stored.name, stored.config.title), book.folder)
    return fill(sheet, column, totals, matches, scheme_of(book).possible, scale), matches


def _fill_finals(found: Sequence[Standing], sheet: Roster, column: str | None) -> Filled:
    at = find_column(sheet, [column] if column else FINAL_TITLES, "--column")
    totals = [Total(each.identity, each.final, "unfinished") for each in found]
    matches = link([total.identity for total in totals], sheet.members, Vocabulary())
    # A final grade is a percentage, so it always follows the column's own full marks.
    return fill(sheet, at, totals, matches, 100, scale=bool(full_marks(sheet, at)))


def _matches(totals: Sequence[Total], sheet: Roster, vocabulary: Vocabulary, folder: Path) -> dict[str, Match]:
    rows = [total.identity for total in totals if not total.identity.unmatched]
    matches = link(rows, sheet.members, vocabulary)
    if not any(match.owners for match in matches.values()):
        raise UserError(
            f"Nobody in {sheet.table.path} matches a submission in {folder}, which holds "
            f"{listed([total.identity.student for total in totals], 3) or 'none'}. Check that it is this "
            "class's sheet. A plain file must be named with a student's id, login, email or full name."
        )
    return matches

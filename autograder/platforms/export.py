"""Sends a gradebook back to the platform: the filled sheet and the feedback zip."""

from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.intake.match import match
from autograder.intake.names import Vocabulary, listed
from autograder.intake.roster import read_roster
from autograder.platforms.feedback import write_feedback
from autograder.platforms.files import whole
from autograder.platforms.sheet import Filled, fill, find_column


@dataclass(frozen=True)
class Exported:
    sheet: Filled
    feedback: Path
    reports: int


def export(folder: Path, into: Path, out: Path, column: str | None = None, scale: bool = False) -> Exported:
    if out.resolve() in (into.resolve(), (folder / "grades.csv").resolve()):
        raise UserError(f"--out would overwrite {out}. Choose a new name, so that it stays as it is.")
    sheet = read_roster(into)
    with Gradebook.open(folder) as book:
        stored = book.assignment()
        titles = (stored.config.title, stored.name)
        at = find_column(sheet, titles, column)
        submitted = [grade for grade in grades(book) if grade.status != "missing"]
        matches = match([grade.identity for grade in submitted], sheet, Vocabulary(*titles))
        if not matches.members:
            raise UserError(
                f"Nobody in {into} matches a submission in {folder}, which holds "
                f"{listed([grade.identity.student for grade in submitted], 3) or 'none'}. Check that it is this "
                "class's sheet. A plain file must be named with a student's id, login, email or full name."
            )
        filled = fill(sheet, at, submitted, matches, scale)
        with whole(out) as partial:
            partial.write_bytes(filled.content)
        feedback = out.with_name(f"{out.stem}-feedback.zip")
        reports = write_feedback(feedback, book, submitted, matches if sheet.platform == "moodle" else None)
    return Exported(filled, feedback, reports)

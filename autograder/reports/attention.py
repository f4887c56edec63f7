"""Who needs a member of staff to look, beyond ordinary marking."""

from autograder.course.config import Config
from autograder.gradebook.scores import Grade
from autograder.gradebook.store import Entry


def reasons(config: Config, entry: Entry, grade: Grade) -> list[str]:
    summary = entry.summary
    found = [entry.identity.held] if entry.identity.held else []
    if grade.given and grade.total is None and not found:
        found.append(grade.cause)
    if summary is None or (grade.given and grade.total is not None):
        return found
    if grade.status in ("unreadable", "error") or grade.doubted:
        found.append(summary.cause or grade.cause)
    if grade.status == "unreadable" and len(entry.attempts) > 1:
        found.append("They have other attempts. To count one, choose it on their page or with `autograder attempts`.")
    found += [part.stale for part in grade.parts.values() if part.stale]
    found += [f"Cell {note.cell}: {note.message}" if note.cell else note.message for note in summary.notes]
    if config.deadline and entry.identity.late and not (entry.identity.submitted_at or grade.extension):
        found.append("The platform calls this late but gives no time, so no penalty was applied.")
    return list(dict.fromkeys(found))

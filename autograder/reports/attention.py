"""Who needs a member of staff to look, beyond ordinary marking."""

from autograder.course.config import Config
from autograder.gradebook.scores import Grade
from autograder.gradebook.store import Entry


def reasons(config: Config, entry: Entry, grade: Grade) -> list[str]:
    summary = entry.summary
    if summary is None:
        return []
    found = []
    stale = any(part.stale for part in grade.parts.values())
    if grade.status in ("unreadable", "error") or stale or grade.doubted:
        found.append(grade.cause)
    found += [f"Cell {note.cell}: {note.message}" if note.cell else note.message for note in summary.notes]
    if config.deadline and entry.identity.late and not (entry.identity.submitted_at or grade.extension):
        found.append("The platform calls this late but gives no time, so no penalty was applied.")
    return list(dict.fromkeys(found))

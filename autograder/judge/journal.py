"""What happened to a notebook's statements, as notes for the report."""

from autograder.judge.faults import Fault
from autograder.notebook.plan import Plan, note_on
from autograder.notebook.statements import Statement
from autograder.results import Note
from autograder.testing.attempt import Stopped

_MAX_NOTES = 25
_REPAIRS = {
    "install": "Nothing is installed during grading, so this was passed over.",
    "download": "There is no network during grading, so this download was passed over.",
    "upload": "Nothing can be uploaded during grading, so the assignment's own files were used.",
    "folder": "That folder doesn't exist during grading, so the notebook's own was used.",
    "input": "Nobody can type during grading, so input() returned an empty line.",
    "debugger": "The debugger was passed over.",
    "colab": "This works only in Colab, so it was passed over.",
    "retried": "This needs something from further down, so it was run again at the end.",
}


class Journal:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.stopped: dict[Statement, Stopped] = {}  # the notebook is run without these
        self.faults: dict[Statement, Fault] = {}
        self.withheld: dict[Statement, None] = {}
        self.repairs: dict[tuple[Statement, str], None] = {}
        self.remarks: list[Note] = []

    def repaired(self, statement: Statement, codes: list[object], files: list[str]) -> None:
        messages = [_REPAIRS[code] for code in codes if isinstance(code, str) and code in _REPAIRS]
        messages += [
            f"That path doesn't exist during grading, so the assignment's own {name} was used." for name in files
        ]
        self.repairs.update(dict.fromkeys((statement, message) for message in messages))

    def why_missing(self, name: str) -> str:
        """The first cause of a name's absence, if a statement that should have set it failed."""
        for _ in range(20):
            failed = [s for s in (*self.plan.broken, *self.stopped, *self.faults) if name in s.binds]
            if not failed:
                break
            statement, lead = failed[-1], f"Cell {failed[-1].cell} should have set `{name}`"
            if statement.error:
                return f"{lead}, but has a {statement.error}"
            if statement in self.stopped:
                return f"{lead}, but it {self.stopped[statement]}."
            fault = self.faults[statement]
            if not self._follows_from_another(fault):
                return f"{lead}, but failed. {fault.explain(in_full=True)}"
            name = fault.name
        return ""

    def _follows_from_another(self, fault: Fault) -> bool:
        failed = (*self.plan.broken, *self.stopped, *self.faults)
        return fault.kind is NameError and any(fault.name in statement.binds for statement in failed)

    def notes(self) -> list[Note]:
        notes = [*self.plan.notes, *(note_on(statement, "repaired", message) for statement, message in self.repairs)]
        for statement, stopped in self.stopped.items():
            message = f"This {stopped}, so the notebook was run again without it."
            notes.append(note_on(statement, "timed-out" if stopped.timed_out else "failed", message))
        for statement in self.withheld:
            notes.append(note_on(statement, "skipped", "Its cell fails above it, so your earlier value was kept."))
        seen = set()
        for statement, fault in self.faults.items():
            unfinished = fault.kind is NotImplementedError or "'ellipsis'" in fault.text
            origin = fault.kind, fault.cell, fault.line, fault.name
            if not (unfinished or origin in seen or self._follows_from_another(fault)):
                notes.append(note_on(statement, "failed", fault.explain(in_full=True)))
            seen.add(origin)
        notes.sort(key=lambda note: (note.cell is None, note.cell))
        if len(notes) > _MAX_NOTES:
            rest = notes[_MAX_NOTES:]
            more = Note(kind="skipped", message=f"{len(rest)} more cells failed or were repaired.")
            notes[_MAX_NOTES:] = [*(note for note in rest if note.kind == "timed-out"), more]
        return self.remarks + notes

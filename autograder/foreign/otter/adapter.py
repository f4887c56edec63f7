"""Makes an otter submission run and be judged where otter would do so. A stand-in answers `import otter`."""

import re
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment
from autograder.foreign.records import load
from autograder.foreign.tagged import Tagged, always_run, read_tagged, table
from autograder.notebook.cells import Cell, Notebook
from autograder.results import Note
from autograder.submission import Submission

_CHECK = re.compile(r"""(\.check\(\s*)(?:question *= *)?(["'])(.+?)\2""")


@dataclass(frozen=True)
class Layout:
    questions: dict[str, str]  # each test file's name, to its question's id
    seed: int | None = None
    seed_variable: str | None = None
    name: str | None = None


def adapt(assignment: Assignment, submission: Submission) -> tuple[Notebook, list[Note]]:
    layout, notebook = load(assignment.folder, Layout), read_tagged(submission.filename, submission.content)
    notes = [
        Note(kind="skipped", message="This cell is marked for otter to ignore.", cell=number)
        for number, tags in enumerate(notebook.tags, 1)
        if _is_ignored(tags)
    ][:25]
    name = table(notebook.metadata, "otter").get("assignment_name")
    if layout.name and name and name != layout.name:
        message = f"This notebook says that it is assignment `{str(name)[:40]}`, not `{layout.name}`."
        notes.append(Note(kind="attention", message=message))
    return rewrite(notebook, layout), notes


def rewrite(notebook: Tagged, layout: Layout) -> Notebook:
    def renamed(call: re.Match[str]) -> str:
        return f"{call[1]}{call[2]}{layout.questions[call[3]]}{call[2]}" if call[3] in layout.questions else call[0]

    cells, checked = [], set()
    for cell, tags in zip(notebook.cells, notebook.tags, strict=True):
        if _is_ignored(tags):
            cells.append(Cell(cell.kind, ""))
            continue
        before, after = [], []
        seeding = [] if layout.seed is None else [f"__grading__.seed({layout.seed}, {layout.seed_variable!r})"]
        if cell.kind == "code":
            cell = always_run(cell)
            before += [] if cell.source.startswith("%%") else seeding
            if calls := _CHECK.findall(cell.source):
                before.append("__grading__.mark()")
                checked |= {call[2] for call in calls}
                cell = replace(cell, source=_CHECK.sub(renamed, cell.source))
        listed = table(tags, "otter").get("tests")
        if names := [name for name in layout.questions if isinstance(listed, list) and name in listed]:
            checks = [f"__grading__.check({layout.questions[name]!r})" for name in names]
            after = [*seeding, "__grading__.mark()", *checks]
            checked.update(names)
        cells.append(replace(cell, before="\n".join(before), after="\n".join(after)))
    if cells and layout.questions.keys() - checked:
        cells[-1] = replace(cells[-1], after=f"{cells[-1].after}\n__grading__.mark()")
    return tuple(cells)


def _is_ignored(tags: dict[str, object]) -> bool:
    labels = tags.get("tags")
    return (isinstance(labels, list) and "otter_ignore" in labels) or bool(table(tags, "otter").get("ignore"))

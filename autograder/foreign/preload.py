"""Chooses the modules that the sandbox imports once, so that no submission pays for them."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from autograder.course.assignment import Assignment
from autograder.errors import Unreadable
from autograder.foreign.records import Case
from autograder.notebook.read import read_notebook
from autograder.notebook.split import imports_in
from autograder.submission import Submission

_SAMPLE = 5
_MAX_CELL = 10_000  # characters; this runs in the command itself, with no time limit
# A student's notebook chooses among these, and importing happens outside the sandbox. So only public modules count.
_WELL_KNOWN = re.compile(
    r"numpy|pandas|seaborn|datascience|torch(\.nn|\.optim)?|matplotlib(\.pyplot)?|statsmodels(\.formula)?\.api"
    r"|(scipy|sklearn)(\.(?!conftest|setup|tests|experimental|externals)[a-z][a-z_]*)?"
)


def for_cases(cases: Iterable[Case], *others: str) -> tuple[str, ...]:
    modules = {module for case in cases for module in imports_in(case.script.text)}
    ours = [f"autograder.foreign.inside.{name}" for name in ("requests", "in_place", *others)]
    return (*ours, *sorted(modules))


def with_class_imports(assignment: Assignment, submissions: Iterable[Submission]) -> Assignment:
    """Without a handout, only the first few submissions can say which libraries the class uses."""
    if assignment.handout:
        return assignment
    found: set[str] = set()
    for submission in islice(submissions, _SAMPLE):
        try:
            notebook = read_notebook(submission.filename, submission.content)
        except Unreadable:
            continue
        for cell in notebook:
            if cell.kind == "code":
                found.update(filter(_WELL_KNOWN.fullmatch, imports_in(cell.source[:_MAX_CELL])))
    return replace(assignment, preload=(*assignment.preload, *sorted(found)[:50]))

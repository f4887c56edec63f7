"""Finds the handout's public tests and runs one question's."""

import contextlib
import json
import linecache
import random
import sys
import tomllib
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.student.namespace import LocalNamespace

MANIFEST = "handout.json"
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Line:
    passed: bool
    title: str
    message: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Checked:
    title: str
    lines: tuple[Line, ...] = ()
    remark: str = ""


def run_checks(question: str, names: dict[str, Any]) -> Checked:
    # An author's source notebook has the assignment's settings beside it, where a handout has its manifest.
    places = (Path(MANIFEST), Path("assignment.toml"), _PACKAGE.parent / MANIFEST)
    listing = next((path.absolute() for path in places if path.is_file()), None)
    if listing is None:
        return Checked(question, remark="The public tests aren't here. Open the notebook from the unzipped handout.")
    folder, parse = listing.parent, json.loads if listing.name == MANIFEST else tomllib.loads
    questions = parse(listing.read_text("utf-8-sig"))["questions"]
    if question not in questions:
        return Checked(str(question), remark=f"There is no such question. Try one of: {', '.join(questions)}.")
    title = questions[question].get("title") or question
    if questions[question].get("written"):
        return Checked(title, remark="A person marks this question.")
    try:
        from autograder.testing.suite import PUBLIC, with_tests
    except ModuleNotFoundError as error:
        return Checked(title, remark=f"The checks need {error.name}. Run `%pip install -r requirements.txt` in a cell.")

    with contextlib.chdir(folder), contextlib.ExitStack() as restore:
        # The grader runs no checks between cells, so ours must leave no trace on what the cells compute.
        restore.callback(random.setstate, random.getstate())
        restore.callback(sys.modules["numpy"].random.set_state, sys.modules["numpy"].random.get_state())
        lines = with_tests(folder, [PUBLIC], lambda tests: [_run(t, names) for t in tests if t.question == question])
    if not lines:
        return Checked(title, remark="This question has no public tests. Hidden tests mark it after you submit.")
    return Checked(title, tuple(lines), "These are the public tests only. Hidden tests follow after you submit.")


def _run(test: Any, names: dict[str, Any]) -> Line:
    from autograder.testing.attempt import Attempt, CheckFailed, Unanswered, derive_seed
    from autograder.testing.targets import format_error

    with contextlib.ExitStack() as undo:
        attempt = Attempt(LocalNamespace(names, undo), seed=derive_seed(test.name, 0))
        error = test.run(attempt) or attempt.shortfall
    if isinstance(error, KeyboardInterrupt):
        raise error
    if measured := attempt.measurement:
        likely = f"Your likely tier earns {attempt.credit:.0%} of this test's marks."
        result = (
            error.message
            if isinstance(error, CheckFailed)
            else f"Measured {format_error(measured['metric'], measured['value'])}."
        )
        return Line(error is None, test.title, f"{result} {likely}", getattr(error, "hint", ""))
    if error is None:
        return Line(True, test.title)
    if isinstance(error, CheckFailed | Unanswered):
        return Line(False, test.title, str(error), getattr(error, "hint", "") or test.hint)
    if isinstance(error, NotImplementedError):
        return Line(False, test.title, "Not written yet. Replace `raise NotImplementedError` with your code.")
    return Line(False, test.title, f"{type(error).__name__}: {error}{_own_lines(error, names)}", test.hint)


def _own_lines(error: BaseException, names: dict[str, Any]) -> str:
    frames = [
        (frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is names
    ]
    return "".join(
        f"\nIn `{code.co_name}`, line {line}: `{linecache.getline(code.co_filename, line).strip()}`"
        for code, line in frames[-3:]
    )

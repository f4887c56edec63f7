"""Runs one question's public tests on the names of a notebook, in the notebook's own process."""

import contextlib
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.student.checked import Checked
from autograder.student.manifest import Handout

_BESIDE_THIS_PACKAGE = Path(__file__).parents[2]
_ONLY_PUBLIC = "These are the public tests only. Hidden tests follow after you submit."
_ONLY_HIDDEN = "This question has no public tests. Hidden tests mark it after you submit."


@dataclass(frozen=True)
class Options:
    pinned: Mapping[str, Any] = field(default_factory=dict)  # values to use for the notebook's own
    timed: bool = True
    before_test: Callable[[], None] = lambda: None


def check_in_kernel(question: str, names: dict[str, Any]) -> Checked:
    handout = Handout.in_folder(Path.cwd()) or Handout.in_folder(_BESIDE_THIS_PACKAGE)
    if handout is None:
        advice = "The public tests aren't here. Open the notebook from the unzipped handout."
        return Checked(question, remark=advice)
    questions = handout.manifest.questions
    if question not in questions:
        advice = f"There is no such question. Try one of: {', '.join(questions)}."
        return Checked(str(question), remark=advice)
    return run_checks(question, names, handout, Options())


def run_checks(question: str, names: dict[str, Any], handout: Handout, options: Options) -> Checked:
    settings = handout.manifest.questions[question]
    title = settings.title or question
    if settings.written:
        return Checked(title, remark="A person marks this question.")
    try:
        import numpy as np

        from autograder.student.public_tests import PublicTests
        from autograder.testing.suite import PUBLIC, with_tests
    except ModuleNotFoundError as error:
        advice = f"The checks need {error.name}. Run `%pip install -r requirements.txt` in a cell."
        return Checked(title, remark=advice)

    with contextlib.chdir(handout.folder), contextlib.ExitStack() as restore:
        # In grading no test runs between cells, so these must leave no trace on what cells compute.
        restore.callback(random.setstate, random.getstate())
        restore.callback(np.random.set_state, np.random.get_state())
        public = PublicTests(names, handout, options)
        lines = with_tests(handout.folder, [PUBLIC], lambda tests: public.run(question, tests))
    return Checked(title, tuple(lines), _ONLY_PUBLIC if lines else _ONLY_HIDDEN)

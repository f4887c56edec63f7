"""A grader for one assignment, which takes names and paths as the commands do."""

import os
from collections.abc import Iterable
from pathlib import Path

from autograder.api.opening import open_assignment
from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.intake.find import one_submission
from autograder.judge import grader as judge
from autograder.results import Result
from autograder.sandbox.settings import KINDS
from autograder.submission import Submission

PathLike = str | os.PathLike[str]

_SANDBOXES = ("auto", *KINDS, "none")


class Grader(judge.Grader):
    """Grades submissions of one assignment, and stays warm until it is closed.

    Any number of threads may call `grade` at once. Each gets a worker process of its own.
    """

    def __init__(
        self,
        assignment: PathLike | Assignment,
        *,
        sandbox: str = "auto",
        secrets: Iterable[PathLike] = (),
    ) -> None:
        """Raises UserError if the assignment can't be used.

        `assignment` is anything that `autograder grade` takes. `secrets` are further files or
        folders that student code must not be able to read.
        """
        if sandbox not in _SANDBOXES:
            raise UserError(f"`sandbox` is one of {', '.join(_SANDBOXES)}, not {sandbox!r}.")
        if not isinstance(assignment, Assignment):
            assignment = open_assignment(os.fspath(assignment))
        self.assignment = assignment
        super().__init__(assignment, sandbox=sandbox, secrets=map(Path, secrets))

    def grade(
        self,
        submission: PathLike | Submission,
        on_question: judge.OnQuestion | None = None,
    ) -> Result:
        """Grades one student's notebook, or their folder or zip. Nothing is stored.

        A submission that can't be graded gives a result whose `status` and `cause` say so.
        `on_question` hears of a question's result when it is first known, and if it improves.
        """
        if not isinstance(submission, Submission):
            path = Path(submission).absolute()
            if not path.exists():
                raise UserError(f"There is no file or folder at {path}.")
            submission = one_submission(path, self.assignment)
        return super().grade(submission, on_question)

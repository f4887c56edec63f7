"""Grades one submission inside Gradescope's container."""

import json
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from autograder.api import Grader
from autograder.course.assignment import Assignment
from autograder.course.bundle import unpack
from autograder.files import whole
from autograder.gradebook.titles import numbered
from autograder.intake.find import one_submission
from autograder.platforms.gradescope.memory import fitted
from autograder.platforms.gradescope.metadata import Metadata
from autograder.platforms.gradescope.results import Json, locked_results, results_json
from autograder.platforms.gradescope.settings import BUNDLE, SETTINGS, Settings
from autograder.results import QuestionResult, Result

SPARE_SHARE = 0.1  # of the time-out, for starting the container and Python, and for stopping


class _OutOfTime(BaseException):
    """Not an Exception, so that nothing takes it for a fault and tries again."""


@contextmanager
def unpacked(root: Path) -> Iterator[tuple[Assignment, Settings]]:
    source = root / "source"
    with tempfile.TemporaryDirectory(dir=root) as folder:
        assignment = unpack((source / BUNDLE).read_bytes(), Path(folder))
        yield assignment, Settings.model_validate_json((source / SETTINGS).read_bytes())


def run(root: Path) -> None:
    started = time.monotonic()
    metadata = Metadata.model_validate_json((root / "submission_metadata.json").read_bytes())
    with unpacked(root) as (assignment, settings):
        if earlier := locked_results(assignment.config, metadata):
            _write(root, earlier)
            return
        submission = one_submission(root / "submission", assignment)
        config = numbered(assignment.config, assignment.handout)
        settled: dict[str, QuestionResult] = {}

        def report(result: Result, finished: bool) -> None:
            document = results_json(result, config, settings, metadata, datetime.now(UTC), finished)
            # Which file was graded is worth knowing while there is still time to submit another.
            document["output"] += "".join(f"\n\n{note.message}" for note in submission.notes)
            _write(root, document)

        def on_question(question: QuestionResult) -> None:
            settled[question.id] = question
            report(Result(status="graded", questions=tuple(settled.values())), finished=False)

        report(Result(status="graded"), finished=False)
        with Grader(fitted(assignment), sandbox=settings.sandbox, secrets=[root]) as grader:
            result = _in_time(lambda: grader.grade(submission, on_question), _seconds_left(settings, started))
        if result is None:
            print(
                f"Stopped short of the time-out of {settings.minutes:g} minutes, with {len(settled)} questions graded."
            )
            return
        report(result, finished=True)
        print_for_staff(result)


def _seconds_left(settings: Settings, started: float) -> float:
    """Gradescope gives 0 to a run that reaches its time-out, whatever the run has written."""
    return 60 * settings.minutes * (1 - SPARE_SHARE) - (time.monotonic() - started)


def _in_time(grade: Callable[[], Result], seconds: float) -> Result | None:
    def stop(*_: object) -> None:
        raise _OutOfTime

    before = signal.signal(signal.SIGALRM, stop)
    try:
        signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.01))
        return grade()
    except _OutOfTime:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def print_for_staff(result: Result) -> None:
    """Gradescope shows what is printed to staff only."""
    print(f"{result.status} {result.cause}".strip())
    for question in result.questions:
        if question.error:
            print(f"\n{question.id}: {question.error}")
        for test in question.tests:
            if test.outcome != "passed":
                print(f"\n{test.name}: {test.outcome}\n{test.message}\n{test.detail}")


def _write(root: Path, document: Json) -> None:
    with whole(root / "results" / "results.json") as partial:
        partial.write_text(json.dumps(document, indent=2, allow_nan=False), encoding="ascii")


if __name__ == "__main__":
    run(Path(sys.argv[1]))

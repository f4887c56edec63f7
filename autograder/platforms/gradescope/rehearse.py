"""Grades the reference while the image is built, and says what the assignment needs."""

import sys
import time
from pathlib import Path

from autograder.api import Grader
from autograder.judge.messages import Job
from autograder.platforms.gradescope.memory import sampled
from autograder.platforms.gradescope.run import print_for_staff, unpacked


def rehearse(root: Path) -> None:
    started = time.monotonic()
    with (
        sampled() as memory,
        unpacked(root) as (assignment, settings),
        Grader(assignment, sandbox=settings.sandbox, secrets=[root]) as grader,
    ):
        result = grader.run(Job(assignment.reference or assignment.handout))
    config, scores = assignment.config, {question.id: question.score or 0 for question in result.questions}
    short = [name for name in config.autograded if scores.get(name, 0) < config.questions[name].points - 1e-6]
    if result.status == "error" or (assignment.reference and short):
        print_for_staff(result)
        sys.exit(
            f"The reference loses marks in this image: {', '.join(short)}. Put the cause above right, and rebuild."
        )
    if not assignment.reference:
        print("Grading runs, but there is no reference to prove it with. Submit a solution with Test Autograder.")
        return
    print(
        f"The reference was graded in {time.monotonic() - started:.0f} s with about {max(memory):.0f} MB. Leave room "
        "above both in the autograder's settings on Gradescope, "
        "whose defaults are 10 minutes on half a CPU, and 768 MB."
    )


if __name__ == "__main__":
    rehearse(Path(sys.argv[1]))

"""`check("id")`: runs one question's public tests in the student's own kernel."""

import sys


def check(question: str) -> None:
    """Runs the public tests of one question on the notebook as it stands, and shows how they went."""
    # Imported here so that the notebook's first cell stays quick.
    from autograder.student.display import show
    from autograder.student.run import run_checks

    show(run_checks(question, sys._getframe(1).f_globals))

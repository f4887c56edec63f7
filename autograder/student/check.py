"""The two checks that a student runs in their own kernel.

Their work is imported only when they are called, so that the notebook's first cell stays quick.
"""

import sys


def check(question: str) -> None:
    """Runs the public tests of one question on the notebook as it stands, and shows how they went."""
    from autograder.student.display import show
    from autograder.student.run import check_in_kernel

    show(check_in_kernel(question, sys._getframe(1).f_globals))


def check_notebook() -> None:
    """Runs the whole notebook afresh, as grading will, and says what would go wrong."""
    from autograder.student.live import check_open_notebook

    check_open_notebook(sys._getframe(1).f_globals)

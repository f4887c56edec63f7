"""Compares what a step showed with what its author expected. This always happens in the judge."""

import re

from autograder.foreign.inside.steps import Shown
from autograder.foreign.records import Case, Step
from autograder.testing.attempt import CheckFailed, current

WRONG = "Your code didn't give the expected result."
# NumPy 2 shows a scalar with its type, though it is the same value.
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:(?:float|u?int)\d+|str_)\(([^()]{0,200})\)|\bnp\.(True|False)_")
_MODULE = re.compile(r"^[\w.<>]+\.")


def check_step(step: Step, shown: Shown, case: Case) -> None:
    if shown.complaint and case.script.shared:  # in nbgrader, that is a way to fail
        raise CheckFailed(WRONG, detail=shown.complaint[:1000])
    if step.kind == "score":
        _give_credit(shown.number, case.points)
    elif step.kind == "example" and not _is_as_expected(step, shown):
        want = (step.raises or step.want).strip()[:1000] or "nothing"
        got = (shown.raised or shown.printed).strip()[:1000] or "nothing"
        raise CheckFailed(WRONG, detail=f"Expected {want}; got {got}.")


def _is_as_expected(step: Step, shown: Shown) -> bool:
    import doctest

    if shown.raised is None:
        # The second leaves out what the student's own code printed.
        outputs = (shown.printed, shown.own)
        return step.raises is None and any(_matches(step.want, got, step.options) for got in outputs)
    # An exception comes from the student's process without its module's name.
    want, got = (_MODULE.sub("", line) for line in (step.raises or "", shown.raised))
    if step.options & doctest.IGNORE_EXCEPTION_DETAIL:
        return want.partition(":")[0].strip() == got.partition(":")[0].strip()
    return _matches(want, got, step.options)


def _matches(want: str, got: str, options: int) -> bool:
    import doctest

    if got and not got.endswith("\n"):
        got += "\n"
    check = doctest.OutputChecker().check_output
    return check(want, got, options) or check(_without_types(want), _without_types(got), options)


def _without_types(text: str) -> str:
    return _NUMPY_SCALAR.sub(lambda match: match[1] or match[2] or "", text)


def _give_credit(score: float | None, points: float) -> None:
    """As in nbgrader, anything but a number from 0 up earns all the points."""
    if score is None or not points or score < 0:
        return
    if not score <= points:
        raise CheckFailed(WRONG, detail=f"The test gave {score} out of {points:g}.", observed=score)
    current().credit = score / points
    if score < points:
        current().shortfall = CheckFailed("The test gave only part of its points.", observed=score)

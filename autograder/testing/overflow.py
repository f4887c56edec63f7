"""Checks that a formula is written stably, where overflow would only warn and still give a usable answer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.testing.probes import beside
from autograder.testing.values import assert_that


def assert_no_overflow(function: Callable[..., Any], *args: Any, hint: str = "") -> None:
    """No step of the call overflows, not even in a branch that `np.where` throws away. Underflow is allowed."""
    overflowed = beside(call_and_watch, function, args)
    assert_that(overflowed is False, "A step in your function overflows.", hint=hint, observed="overflow")


def call_and_watch(function: Any, args: tuple[Any, ...]) -> bool:
    """Whether the call overflows. It runs next to the student's code."""
    try:
        with np.errstate(over="raise", under="ignore", divide="ignore", invalid="ignore"):
            function(*args)
    except (FloatingPointError, OverflowError):
        return True
    return False

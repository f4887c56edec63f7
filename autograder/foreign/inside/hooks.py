"""What the adapters add to a notebook's cells. Their code reaches this module as `__grading__`."""

import builtins
import random
import sys
import types
from typing import Any

import numpy as np

import autograder
from autograder.foreign.inside import state

_shell_names = dict(vars(sys.modules["__main__"]))
_now = types.SimpleNamespace(absent=False, randomness={}, errors={}, figures={}, begun=[])
check = autograder.check


def seed(number: int, variable: str | None) -> None:
    """otter's seeding, before each cell."""
    if variable:
        vars(sys.modules["__main__"])[variable] = number
    else:
        np.random.seed(number)
        random.seed(number)


def restart(absent: bool) -> None:
    """Begins the next of several notebooks with none of the last one's names."""
    names = vars(sys.modules["__main__"])
    names.clear()
    names.update(_shell_names)
    _now.absent = absent


def mark() -> None:
    """Notes what the judge resets before each test, since these tests expect to carry on from it."""
    _now.randomness, _now.errors = state.read([state.RANDOMNESS]), np.geterr()
    if _now.begun and (helpers := sys.modules.get("matplotlib._pylab_helpers")):
        _now.figures = dict(helpers.Gcf.figs)


def begin(names: dict[str, Any], case: int) -> list[int] | None:
    """Returns the cases that have begun here, or None if their notebook was not submitted."""
    _now.begun.append(case)
    state.write(_now.randomness)
    np.seterr(**_now.errors)
    if _now.figures:
        sys.modules["matplotlib._pylab_helpers"].Gcf.figs.update(_now.figures)
    return None if _now.absent else _now.begun


builtins.__grading__ = sys.modules[__name__]  # type: ignore[attr-defined]

"""Checks a gradient against central differences."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from autograder.testing.attempt import CheckFailed, current
from autograder.testing.values import as_array, as_number, assert_that


def assert_gradient(
    gradient: Any, function: Callable[[Any], Any], at: Any, *, step: float = 1e-5, rtol: float = 1e-4, hint: str = ""
) -> None:
    """`gradient` is that of the scalar `function` at `at`: an array, or a list or dict of arrays.

    `function` runs twice for each element, so keep `at` small.
    """
    name = current().label(gradient)
    if isinstance(at, Mapping):
        fits = isinstance(gradient, Mapping) and set(at) <= set(gradient)
        assert_that(fits, f"{name} should be a dict with the keys {list(at)}.", hint=hint)
        point: Any = {key: np.array(value, float) for key, value in at.items()}
        parts = [(f" for {key}", gradient[key], point[key]) for key in at]
    elif isinstance(at, list | tuple) and np.ndim(at[0]):
        fits = isinstance(gradient, list | tuple) and len(gradient) == len(at)
        assert_that(fits, f"{name} should hold {len(at)} arrays.", hint=hint)
        point = [np.array(value, float) for value in at]
        parts = [(f" for argument {i + 1}", gradient[i], value) for i, value in enumerate(point)]
    else:
        point = np.array(at, float)
        parts = [("", gradient, point)]
    for label, claimed, array in parts:
        got = as_array(claimed, array.shape, name=name + label, hint=hint)
        want = np.empty(array.shape)
        for index in np.ndindex(array.shape):
            middle, sides = array[index], []
            for shift in (step, -step):
                array[index] = middle + shift
                sides.append(as_number(function(point), hint=hint))
            array[index], want[index] = middle, (sides[0] - sides[1]) / (2 * step)
        excess = np.abs(got - want) - rtol * np.abs(want) - max(rtol * 0.1 * np.abs(want).max(), 1e-8)
        if (excess > 0).any():
            worst = tuple(int(i) for i in np.unravel_index(np.argmax(excess), excess.shape))
            detail = f"At index {list(worst)}, got {got[worst]:.6g}; finite differences give {want[worst]:.6g}."
            message = f"{name}{label} disagrees with finite differences."
            raise CheckFailed(message, detail=detail, hint=hint, observed=got)

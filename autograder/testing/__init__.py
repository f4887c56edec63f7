"""Checks for an assignment's tests. Each raises on failure, with words fit for the student."""

from autograder.testing.calls import arguments_after, assert_from_scratch, assert_unchanged
from autograder.testing.concepts import assert_choice, assert_choice_form, assert_number, assert_number_form
from autograder.testing.gradients import assert_gradient
from autograder.testing.overflow import assert_no_overflow
from autograder.testing.plots import assert_labelled, assert_plotted, assert_scale, draw
from autograder.testing.targets import classification_target, regression_target
from autograder.testing.tensors import (
    assert_returns_tensors,
    set_gradients,
    set_parameters,
    taking_tensors,
    torch_beside,
)
from autograder.testing.values import as_array, as_number, assert_between, assert_close, assert_equal, assert_that

__all__ = [
    "arguments_after",
    "as_array",
    "as_number",
    "assert_between",
    "assert_choice",
    "assert_choice_form",
    "assert_close",
    "assert_equal",
    "assert_from_scratch",
    "assert_gradient",
    "assert_labelled",
    "assert_no_overflow",
    "assert_number",
    "assert_number_form",
    "assert_plotted",
    "assert_returns_tensors",
    "assert_scale",
    "assert_that",
    "assert_unchanged",
    "classification_target",
    "draw",
    "regression_target",
    "set_gradients",
    "set_parameters",
    "taking_tensors",
    "torch_beside",
]

"""Lets tests drive PyTorch code without importing torch, which would cost the judge a second and 200 MB.

Tensors reach a test as arrays, so whatever needs a real tensor is done next to the student's code.
"""

import importlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograder.testing.probes import beside
from autograder.testing.values import assert_that


def torch_beside(subject: Any) -> Any:
    """The `torch` module where a student's function or class lives, for building models and optimisers to pass it."""
    return beside(_torch, subject)


def taking_tensors(function: Any) -> Callable[..., Any]:
    """The function or model, with its array arguments turned into tensors, inside lists and tuples too.

    Floats become float32, which is what a model's parameters are.
    """
    return beside(_taking_tensors, function)


def assert_returns_tensors(function: Any, *args: Any, hint: str = "") -> None:
    """The call returns a tensor, or a tuple or list of them. In a test, they look just like arrays."""
    message = "Your function should return PyTorch tensors."
    assert_that(beside(_returns_tensors, function, args) is True, message, hint=hint, observed="not tensors")


def set_parameters(model: Any, arrays: Sequence[Any]) -> None:
    """Overwrites the model's parameters, in the order of `model.parameters()`."""
    beside(_assign, model, "data", list(arrays))


def set_gradients(model: Any, arrays: Sequence[Any]) -> None:
    """Overwrites the gradients of the model's parameters, as if a backward pass had left them."""
    beside(_assign, model, "grad", list(arrays))


def _torch(subject: Any = None) -> Any:
    return importlib.import_module("torch")


def _tensors(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _torch().from_numpy(value.astype(np.float32 if value.dtype.kind == "f" else value.dtype))
    return type(value)(map(_tensors, value)) if type(value) in (list, tuple) else value


def _taking_tensors(function: Any) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*_tensors(args), **{name: _tensors(value) for name, value in kwargs.items()})

    return call


def _returns_tensors(function: Any, args: tuple[Any, ...]) -> bool:
    result = function(*args)
    return all(map(_torch().is_tensor, result if isinstance(result, list | tuple) else [result]))


def _assign(model: Any, attribute: str, arrays: list[Any]) -> None:
    for parameter, array in zip(model.parameters(), arrays, strict=True):
        setattr(parameter, attribute, _torch().tensor(array, dtype=parameter.dtype).reshape(parameter.shape))

"""Checks of what a call does besides returning: to its arguments, and with libraries."""

from collections.abc import Callable, Iterable
from typing import Any

from autograder.testing.attempt import CheckFailed, current
from autograder.testing.probes import beside, call_and_look, call_without
from autograder.testing.values import assert_equal


def arguments_after(function: Callable[..., Any], *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """Calls the function and returns its positional arguments as it left them.

    The student's code only ever gets copies, so this is how to test an update in place.
    """
    return tuple(beside(call_and_look, function, args, kwargs))


def assert_unchanged(function: Callable[..., Any], *args: Any, hint: str = "", **kwargs: Any) -> None:
    """The call leaves its arrays, tables, lists and dicts as it found them."""
    after = arguments_after(function, *args, **kwargs)
    for position, (now, before) in enumerate(zip(after, args, strict=True), 1):
        if isinstance(before, list | dict | set | tuple) or hasattr(type(before), "shape"):
            try:
                assert_equal(now, before)
            except CheckFailed as failure:
                message = f"Your function changed its argument number {position}. Work on a copy."
                raise CheckFailed(message, detail=failure.detail, hint=hint, observed=now) from None


def assert_from_scratch(function: Callable[..., Any], *args: Any, forbid: Iterable[str], **kwargs: Any) -> Any:
    """Calls the function with some library functions, classes or modules banned, and returns its result.

    The judge keeps up the ban through all of the question's tests, and using a banned name costs the whole question.
    """
    banned = [forbid] if isinstance(forbid, str) else list(forbid)
    attempt = current()
    attempt.forbidden.update(banned)
    used, result = beside(call_without, function, args, kwargs, banned)
    if used:
        attempt.used_forbidden = used if used in banned else banned[0]
        raise not_from_scratch(attempt.used_forbidden)
    return result


def not_from_scratch(name: str) -> CheckFailed:
    return CheckFailed(f"This question is to be written from scratch, but your code calls {name}.", observed=name)

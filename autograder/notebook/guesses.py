"""A plain value gets one guess, however often its notebook is run."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.notebook.log import RunLog
from autograder.notebook.retries import RunKind

_COLLECTIONS = (list, tuple, set, frozenset)
_MAX_OPTIONS = 12


@dataclass(frozen=True)
class PlainValue:
    """A name's value that was all data."""

    value: Any
    reply: list[Any] = field(default_factory=list)  # the value as the sandbox sent it
    is_secret: bool = False  # that sandbox had seen a hidden test's inputs


class Guesses:
    """The values that one question's answers had at its check, which later runs must keep.

    No value changes at the notebook's end. A value that is computed from data is computed afresh in
    each run that judges it at its check, since a broken cell may have spoiled it. One that is typed
    in, such as a choice, is fixed by the first run that finds it there.
    """

    def __init__(self, question: str, *, has_reference: bool) -> None:
        self._question, self._has_reference = question, has_reference
        self._at_check: dict[str, PlainValue] = {}
        self._typed_in: dict[str, PlainValue] = {}

    def record(self, values: Mapping[str, PlainValue], log: RunLog) -> None:
        """Notes what a run that judged the question at its check has found."""
        self._at_check = {name: plain for name, plain in values.items() if plain.value is not None}
        if self._question not in log.checks:
            return
        for name, plain in self._at_check.items():
            if self._is_typed_in(name, plain.value, log) and not _is_placeholder(plain.value):
                self._typed_in.setdefault(name, plain)

    def pinned(self, kind: RunKind) -> dict[str, PlainValue]:
        """The values that a run of this kind must use, whatever its notebook holds."""
        if kind.at_end:
            return self._at_check | self._typed_in
        return dict(self._typed_in)

    def unsettled(self, names: Iterable[str], log: RunLog) -> list[str]:
        """The typed-in answers that are given several values, none of which the check has fixed."""
        if not log.plan.checks_of(self._question):
            return []
        unsettled = []
        for name in sorted(set(names) - self._typed_in.keys()):
            versions = {statement.source for statement in log.plan.answers_to(name)}
            if len(versions) > 1 and log.plan.is_typed_in(name):
                unsettled.append(name)
        return unsettled

    def _is_typed_in(self, name: str, value: Any, log: RunLog) -> bool:
        if log.plan.is_typed_in(name):
            return True
        return not self._has_reference and _looks_like_a_choice(value)


def names_of_none(values: Mapping[str, PlainValue]) -> set[str]:
    return {name for name, plain in values.items() if plain.value is None}


def _is_placeholder(value: Any) -> bool:
    """As in `total = 0` or `scores = []`. False is an answer."""
    if isinstance(value, bool | np.bool_):
        return False
    return isinstance(value, (numbers.Real, str, dict, *_COLLECTIONS)) and not value


def _looks_like_a_choice(value: Any) -> bool:
    if isinstance(value, _COLLECTIONS):
        return len(value) <= _MAX_OPTIONS and all(map(_looks_like_a_choice, value))
    return isinstance(value, str | numbers.Integral | np.bool_)

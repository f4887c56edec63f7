"""A failed test's wrong outputs, in a form that can be compared between notebooks."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.notebook.faults import printable

_MAX_NUMBERS = 200_000
_MAX_OBJECTS = 10_000
_MAX_WORD = 200

Failures = Mapping[str, "Evidence | None"]  # by test


@dataclass(frozen=True)
class Evidence:
    text: str
    numbers: np.ndarray

    @classmethod
    def of(cls, *values: Any) -> "Evidence":
        """Containers are ignored, so a list and an array of the same numbers are alike."""
        words = []
        numbers = [np.empty(0)]
        size = 0
        for leaf in _leaves(values):
            size += 1
            if isinstance(leaf, str):
                words.append(leaf[:_MAX_WORD])
            else:
                numbers.append(leaf.ravel()[:_MAX_NUMBERS].astype(float))
                size += len(numbers[-1])
            if size > _MAX_NUMBERS:
                break
        return cls(printable("\n".join(words)), np.concatenate(numbers))

    def matches(self, other: "Evidence") -> bool:
        if self.text != other.text or self.numbers.shape != other.numbers.shape:
            return False
        scale = np.abs(other.numbers[np.isfinite(other.numbers)]).max(initial=0)
        return bool(
            np.allclose(self.numbers, other.numbers, rtol=1e-4, atol=1e-7 * scale, equal_nan=True),
        )


def _leaves(value: Any) -> Iterator[str | np.ndarray]:
    if hasattr(type(value), "iloc"):
        value = value.to_numpy()
    if hasattr(type(value), "tocoo"):
        value = [value.indptr, value.indices, value.data]
    if isinstance(value, np.ndarray | np.generic | int | float):
        yield from _array_leaves(np.asarray(value))
    elif isinstance(value, Mapping):
        yield from _leaves(sorted(value.items(), key=lambda item: repr(item[0])))
    elif isinstance(value, set | frozenset):
        yield from _leaves(sorted(value, key=repr))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _leaves(item)
    elif isinstance(value, str) or value is None:
        yield str(value)


def _array_leaves(array: np.ndarray) -> Iterator[str | np.ndarray]:
    if array.dtype.kind in "biuf":
        yield array
        return
    for item in array.ravel()[:_MAX_OBJECTS].tolist():
        if type(item) is int:  # it may be too big for NumPy
            yield "huge"
        else:
            yield from _leaves(item)


def same_failures(ours: Failures, theirs: Failures) -> bool:
    """Whether two notebooks fail the same tests with the same outputs."""
    if ours.keys() != theirs.keys() or not any(ours.values()):
        return False
    return all(_same(ours[test], theirs[test]) for test in ours)


def _same(one: Evidence | None, other: Evidence | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.matches(other)


def fingerprint(failures: Failures) -> str:
    """A short digest that is equal for notebooks with the same wrong outputs."""
    if not any(failures.values()):
        return ""
    digest = hashlib.sha256()
    for test, evidence in sorted(failures.items()):
        digest.update(test.encode())
        if evidence:
            mantissas, exponents = np.frexp(evidence.numbers.round(9) + 0.0)
            digest.update(evidence.text.encode())
            digest.update(mantissas.round(3).tobytes() + exponents.tobytes())
    return digest.hexdigest()[:12]

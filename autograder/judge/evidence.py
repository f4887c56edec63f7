"""A failed test's wrong outputs, in a form that can be compared between notebooks."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.notebook.faults import printable

_MAX_NUMBERS = 200_000


@dataclass(frozen=True)
class Evidence:
    text: str
    numbers: np.ndarray

    @classmethod
    def of(cls, *values: Any) -> "Evidence":
        """Containers are ignored, so a list and an array of the same numbers are the same evidence."""
        words, numbers, size = [], [np.empty(0)], 0
        for leaf in _leaves(values):
            if isinstance(leaf, str):
                words.append(leaf[:200])
            else:
                numbers.append(leaf.ravel()[:_MAX_NUMBERS].astype(float))
            size += 1 if isinstance(leaf, str) else len(numbers[-1]) + 1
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
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            yield array
        else:
            yield from _leaves(
                [item if type(item) is not int else "huge" for item in array.ravel()[:10_000].tolist()],
            )
    elif isinstance(value, Mapping):
        yield from _leaves(sorted(value.items(), key=lambda item: repr(item[0])))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value if isinstance(value, list | tuple) else sorted(value, key=repr):
            yield from _leaves(item)
    elif isinstance(value, str) or value is None:
        yield str(value)


def same_failures(a: Mapping[str, Evidence | None], b: Mapping[str, Evidence | None]) -> bool:
    """Whether two notebooks fail the same tests with the same outputs."""
    if a.keys() != b.keys() or not any(a.values()):
        return False
    return all(x.matches(y) if x and y else x is y for x, y in ((a[test], b[test]) for test in a))


def fingerprint(failures: Mapping[str, Evidence | None]) -> str:
    digest = hashlib.sha256()
    for test, evidence in sorted(failures.items()):
        digest.update(test.encode())
        if evidence:
            mantissas, exponents = np.frexp(evidence.numbers.round(9) + 0.0)
            digest.update(
                evidence.text.encode() + mantissas.round(3).tobytes() + exponents.tobytes(),
            )
    return digest.hexdigest()[:12] if any(failures.values()) else ""

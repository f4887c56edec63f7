"""Validation targets: the judge trains the student's model and measures its error on rows it has never seen."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from autograder.testing.attempt import CheckFailed, current, derive_seed
from autograder.testing.values import as_array, as_number

_Z = 1.96
_TRAINING_ROWS = 2000

Rows = tuple[Any, Any]


def classification_target(
    fit: Callable[[Any, Any], Any],
    *,
    train: Rows,
    held_out: Rows,
    tiers: Mapping[float, float],
    claimed: Any = None,
    in_order: bool = False,
    hint: str = "",
) -> float:
    """Measures the error rate of `fit(X, y).predict(Z)`. A tier maps an error to a share of the test's marks.

    The classes are secretly swapped about, so pasted-in weights or labels earn nothing. `claimed` is the student's
    own estimate, which is shown and never marked. With `in_order`, rows go in one at a time, as a time series needs.
    """
    y, labels = np.asarray(train[1]), np.asarray(held_out[1])
    rng = _secret_rng(labels)
    cycle = rng.permutation(np.unique(np.concatenate([y, labels])))
    swap = dict(zip(cycle.tolist(), np.roll(cycle, 1).tolist(), strict=True))
    y, labels = (np.array([swap[label] for label in part.tolist()], cycle.dtype) for part in (y, labels))
    model = fit(train[0], _like(train[1], y))

    def wrong(X: Any, truth: np.ndarray, one_by_one: bool) -> np.ndarray:
        predicted = _predict(model, X, len(truth), rng, one_by_one, numeric=truth.dtype.kind in "biuf", hint=hint)
        return np.asarray(predicted != truth, float)

    misses = wrong(held_out[0], labels, in_order)
    n, error = len(misses), float(misses.mean())
    # Wilson's interval, which stays sensible when there are no errors at all.
    middle = (error + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * math.sqrt(error * (1 - error) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    sample = rng.permutation(len(y))[:_TRAINING_ROWS]
    training = float(wrong(_take(train[0], sample), y[sample], False).mean())
    return _award("error", misses, error, (max(middle - half, 0), middle + half), training, tiers, claimed, hint)


def regression_target(
    fit: Callable[[Any, Any], Any],
    *,
    train: Rows,
    held_out: Rows,
    tiers: Mapping[float, float],
    claimed: Any = None,
    in_order: bool = False,
    lagged: Sequence[Any] = (),
    hint: str = "",
) -> float:
    """Measures the RMSE of `fit(X, y).predict(Z)`, as classification_target measures an error rate.

    The values are secretly shifted upwards. `lagged` names the columns that hold earlier values of y: they shift
    with it, and the rows go in one at a time.
    """
    y, labels = np.asarray(train[1], float), np.asarray(held_out[1], float)
    rng = _secret_rng(labels)
    shift = float(y.std() * rng.uniform(1, 2))
    X, Z = (_shifted(rows, lagged, shift) for rows in (train[0], held_out[0]))
    model = fit(X, _like(train[1], y + shift))

    def squares(rows: Any, truth: np.ndarray, one_by_one: bool) -> np.ndarray:
        predicted = _predict(model, rows, len(truth), rng, one_by_one, numeric=True, hint=hint)
        return np.clip(predicted - shift - truth, -1e50, 1e50) ** 2

    errors = squares(Z, labels, in_order or len(lagged) > 0)
    mean, half = float(errors.mean()), _Z * float(errors.std()) / math.sqrt(len(errors))
    interval = math.sqrt(max(mean - half, 0)), math.sqrt(mean + half)
    sample = rng.permutation(len(y))[:_TRAINING_ROWS]
    training = math.sqrt(squares(_take(X, sample), y[sample], False).mean())
    return _award("rmse", errors, math.sqrt(mean), interval, training, tiers, claimed, hint)


def _secret_rng(labels: np.ndarray) -> np.random.Generator:
    """The same for every student, and out of reach for anyone without the held-out labels."""
    return np.random.default_rng(derive_seed(hashlib.sha256(repr(labels.tolist()).encode()).digest(), current().seed))


def _like(original: Any, values: np.ndarray) -> Any:
    is_series = hasattr(type(original), "iloc")
    return type(original)(values, index=original.index, name=original.name) if is_series else values


def _take(rows: Any, index: np.ndarray) -> Any:
    if hasattr(type(rows), "iloc"):
        # The old index would tell where each row stood in a file sorted by label.
        return rows.iloc[index].reset_index(drop=True)
    return [rows[i] for i in index] if isinstance(rows, list | tuple) else rows[index]


def _shifted(rows: Any, columns: Sequence[Any], shift: float) -> Any:
    if not len(columns):
        return rows
    if hasattr(type(rows), "iloc"):
        return rows.assign(**{column: rows[column] + shift for column in columns})
    rows = np.array(rows, float)
    rows[:, list(columns)] += shift
    return rows


def _predict(
    model: Any, rows: Any, n: int, rng: np.random.Generator, one_by_one: bool, *, numeric: bool, hint: str
) -> np.ndarray:
    predict = getattr(model, "predict", None)
    if not callable(predict):
        raise CheckFailed("Your training function should return an object with a `predict` method.", hint=hint)
    order = np.arange(n) if one_by_one else rng.permutation(n)
    parts = []
    for index in np.split(order, n if one_by_one else 1):
        part = as_array(predict(_take(rows, index)), name="What `predict` returned", numeric=numeric, hint=hint)
        flat = part[:, 0] if part.shape == (len(index), 1) else part
        parts.append(as_array(flat, (len(index),), name="What `predict` returned", numeric=numeric, hint=hint))
    return np.concatenate(parts)[np.argsort(order)]


def format_error(metric: str, value: float) -> str:
    return f"{value:.2%} error" if metric == "error" else f"RMSE {value:.4g}"


def _award(
    metric: str,
    losses: np.ndarray,
    value: float,
    interval: tuple[float, float],
    training: float,
    tiers: Mapping[float, float],
    claimed: Any,
    hint: str,
) -> float:
    ladder = sorted(tiers.items(), reverse=True)
    shares = [share for _, share in ladder]
    if not shares or shares != sorted(shares) or shares[0] <= 0 or shares[-1] != 1:
        raise ValueError(f"tiers={dict(tiers)}: shares must rise as the error falls, from above 0 to exactly 1.")
    try:
        claim: float | None = as_number(claimed)
    except CheckFailed:
        claim = None
    attempt = current()
    attempt.measurement = {
        "metric": metric, "value": value, "low": interval[0], "high": interval[1], "rows": len(losses),
        "tiers": ladder, "training": training, "claimed": claim,
    }  # fmt: skip
    share = max((share for bound, share in ladder if value <= bound + 1e-12), default=0.0)
    attempt.credit = min(attempt.credit, share)
    if share < 1:
        bound = next(bound for bound, reward in ladder if reward > share)
        message = f"Measured {format_error(metric, value)}. The next tier needs {format_error(metric, bound)} or less."
        attempt.shortfall = CheckFailed(message, hint=hint, observed=losses)
        if share == 0:
            raise attempt.shortfall
    return value

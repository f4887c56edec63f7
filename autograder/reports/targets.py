"""What a validation target's picture shows, and what its figures mean."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.reports.pages import error
from autograder.results import Measurement


@dataclass(frozen=True)
class Band:
    left: float
    width: float
    share: float
    bound: float | None  # the highest error that earns the share; None for the band that earns nothing


class Axis:
    """Runs from 0 to 100 and gives every tier the same width, so that close tiers and wild errors stay legible."""

    def __init__(self, tiers: Iterable[tuple[float, float]], values: Iterable[float | None]) -> None:
        ladder = sorted(tiers)
        bounds = [bound for bound, _ in ladder]
        seen = [value for value in values if value is not None and math.isfinite(value)] + bounds
        step = (bounds[-1] - bounds[0]) / (len(bounds) - 1) if len(bounds) > 1 else bounds[0] / 4
        lowest, highest = min(*seen, bounds[0] - step / 2), max(*seen, bounds[-1] + step / 2)
        self._knots = [max(0.0, lowest - (bounds[0] - lowest) / 5), *bounds, highest + (highest - bounds[-1]) / 5]
        self._width = 100 / (len(bounds) + 1)
        self.bands = [
            Band(round(index * self._width, 2), round(self._width, 2), share, bound)
            for index, (bound, share) in enumerate([*ladder, (None, 0.0)])
        ]

    def band(self, value: float) -> int:
        bounds = self._knots[1:-1]
        return len(bounds) if math.isnan(value) else bisect_left(bounds, value - 1e-12)

    def __call__(self, value: float) -> float:
        index = self.band(value)
        left, right = self._knots[index : index + 2]
        within = 0.5 if right == left else (value - left) / (right - left)
        return round((index + max(0.0, min(1.0, within))) * self._width, 2)


@dataclass(frozen=True)
class Reading:
    verdict: str
    text: str


@dataclass(frozen=True)
class Picture:
    measured: Measurement
    axis: Axis
    readings: tuple[Reading, ...]


def picture(measured: Measurement) -> Picture:
    values = [measured.low, measured.value, measured.high, measured.training, measured.claimed, measured.reference]
    readings = (read_gap(measured), read_claim(measured))
    return Picture(measured, Axis(measured.tiers, values), tuple(filter(None, readings)))


def read_gap(measured: Measurement) -> Reading | None:
    """Splits the distance from the top tier into what the model can't fit and what doesn't carry over to new rows."""
    if measured.training is None:
        return None
    goal = min(measured.tiers)[0]
    training, held_out, top = (error(value, measured.metric) for value in (measured.training, measured.value, goal))
    figures = f"Your model scores {training} on its training rows and {held_out} on new ones."
    if measured.value <= goal + 1e-12:
        return Reading("A good fit", f"{figures} That reaches the top tier.")
    if measured.training < measured.low and measured.value - measured.training > measured.training - goal:
        return Reading(
            "Overfitting",
            f"{figures} Much of what it learned does not carry over: try a simpler or more regularised model.",
        )
    if measured.training > goal:
        return Reading(
            "Underfitting",
            f"{figures} It misses {top} even on rows that it has seen: try a more flexible model, or train it longer.",
        )
    return Reading("A near miss", f"{figures} The gap is within sampling noise, so a small gain may reach {top}.")


def read_claim(measured: Measurement) -> Reading | None:
    if measured.claimed is None:
        return None
    claim = f"You expected {error(measured.claimed, measured.metric)}"
    if measured.metric == "error" and measured.claimed > 1:
        return Reading("Check your units", f"{claim}. Give an error rate as a fraction, such as 0.05 for 5%.")
    if measured.claimed < measured.low:
        return Reading(
            "An optimistic estimate",
            f"{claim}, which is below the interval. An estimate flatters a model that was fitted or chosen on the "
            "same rows.",
        )
    if measured.claimed > measured.high:
        return Reading("A cautious estimate", f"{claim}, which is above the interval: your model did better.")
    return Reading("A sound estimate", f"{claim}, which is inside the interval.")

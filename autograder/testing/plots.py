"""Checks of plots: their data, labels and scales, never their pixels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.testing.attempt import CheckFailed
from autograder.testing.figures import call_and_read
from autograder.testing.probes import beside
from autograder.testing.values import assert_that


@dataclass(frozen=True)
class Series:
    kind: str  # "line", "points", "bars" (y is each bar's length), "rule" (axhline and its kin) or "outline"
    label: str
    x: np.ndarray
    y: np.ndarray
    colours: np.ndarray  # RGBA, a row for each point


@dataclass(frozen=True)
class Panel:
    title: str
    xlabel: str
    ylabel: str
    xscale: str
    yscale: str
    legend: list[str]
    series: list[Series]
    images: list[np.ndarray]


@dataclass(frozen=True)
class Plot:
    panels: list[Panel]

    @property
    def series(self) -> list[Series]:
        return [series for panel in self.panels for series in panel.series]


def draw(subject: Any, *args: Any, **kwargs: Any) -> Plot:
    """Calls the student's function and reads whatever it draws. `subject` may also be a ready Figure or Axes."""
    panels = [
        Panel(**{**panel, "series": [Series(**series) for series in panel["series"]]})
        for panel in beside(call_and_read, subject, args, kwargs)
        if panel["series"] or panel["images"]
    ]
    assert_that(bool(panels), "Nothing was drawn. Draw with matplotlib, inside the function.", observed="blank")
    return Plot(panels)


def assert_plotted(plot: Plot | Panel, x: Any, y: Any, *, what: str, rtol: float = 1e-4, hint: str = "") -> Series:
    """The plot shows exactly the points (x, y), in any order, and returns the series that does.

    They may be a line, markers or bars, or a panel's markers taken together. With `x=None`, only the heights are
    compared, in order. `what` names them for the student, as in "the validation error".
    """
    panels = plot.panels if isinstance(plot, Plot) else [plot]
    drawn = [series for panel in panels for series in panel.series]
    merged = [_together(markers) for panel in panels if (markers := [s for s in panel.series if s.kind == "points"])]
    want_y = np.asarray(y, float).ravel()
    for series in drawn + merged:
        if x is None:
            found = series.y.shape == want_y.shape and _near(series.y, want_y, rtol)
        else:
            found = _same_points(series, np.asarray(x, float).ravel(), want_y, rtol)
        if found:
            return series
    detail = "It has: " + ", ".join(f"{series.kind} of {len(series.x)}" for series in drawn[:10]) + "."
    observed = sorted(np.sort(series.y).tolist() + np.sort(series.x).tolist() for series in drawn)
    raise CheckFailed(f"The plot doesn't show {what}.", detail=detail, hint=hint, observed=observed)


def _together(parts: list[Series]) -> Series:
    x, y, colours = (np.concatenate([getattr(part, field) for part in parts]) for field in ("x", "y", "colours"))
    return Series("points", "", x, y, colours)


def _near(got: np.ndarray, want: np.ndarray, rtol: float) -> bool:
    return bool(np.allclose(got, want, rtol=rtol, atol=1e-6 * np.abs(want).max(initial=0)))


def _same_points(series: Series, x: np.ndarray, y: np.ndarray, rtol: float) -> bool:
    keep = np.isfinite(series.x) & np.isfinite(series.y)
    got_x, got_y = series.x[keep], series.y[keep]
    if got_x.shape != x.shape:
        return False
    got, want = np.lexsort((got_y, got_x.astype(np.float32))), np.lexsort((y, x.astype(np.float32)))
    return _near(got_x[got], x[want], rtol) and _near(got_y[got], y[want], rtol)


def assert_labelled(plot: Plot, *, legend: int = 0, hint: str = "") -> None:
    """Both axes have a label, and the legend has at least `legend` entries."""
    for axis in "xy":
        labelled = all(getattr(panel, f"{axis}label").strip() for panel in plot.panels if panel.series)
        assert_that(labelled, f"The {axis} axis has no label.", hint=hint, observed=f"no {axis} label")
    entries = {entry for panel in plot.panels for entry in panel.legend if entry.strip()}
    assert_that(len(entries) >= legend, f"The plot needs a legend with {legend} entries.", hint=hint, observed="legend")


def assert_scale(plot: Plot, *, x: str = "", y: str = "", hint: str = "") -> None:
    """Each named axis has that scale, such as "log" or "linear"."""
    for axis, scale in (("x", x), ("y", y)):
        fits = not scale or all(getattr(panel, f"{axis}scale") == scale for panel in plot.panels)
        assert_that(fits, f"The {axis} axis should have a {scale} scale.", hint=hint, observed=f"{axis} scale")

"""Reads the data out of matplotlib figures, next to the code that drew them."""

from collections import OrderedDict
from contextlib import ExitStack
from typing import Any

import numpy as np


def call_and_read(subject: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[dict[str, Any]]:
    """The panels that a call draws, or those of a ready Figure or Axes, as plain data."""
    from matplotlib import pyplot
    from matplotlib._pylab_helpers import Gcf
    from matplotlib.figure import Figure

    if not callable(subject):
        return [_panel(axes) for axes in _axes([subject])]
    opened: list[Any] = []
    cleared: list[dict[str, Any]] = []

    class Remembering(OrderedDict[Any, Any]):
        """pyplot's open figures. Showing or closing one takes it out, but leaves what it holds."""

        def __setitem__(self, number: Any, manager: Any) -> None:
            opened.append(manager.canvas.figure)
            super().__setitem__(number, manager)

    def read_and_clear(figure: Any, *args: Any, **kwargs: Any) -> None:
        cleared.extend(map(_panel, _axes([figure])) if getattr(figure, "axes", None) else ())
        clear(figure, *args, **kwargs)

    def put_aside(*args: Any, **kwargs: Any) -> None:
        Gcf.figs.clear()

    clear = Figure.clear
    stand_ins = [(Gcf, "figs", Remembering()), (Figure, "clear", read_and_clear), (pyplot, "show", put_aside)]
    with ExitStack() as undo:
        for owner, name, stand_in in stand_ins:
            undo.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, stand_in)
        result = subject(*args, **kwargs)
    panels = [_panel(axes) for axes in _axes([*opened, result])]
    return panels if any(panel["series"] or panel["images"] for panel in panels) else cleared


def _axes(things: list[Any]) -> list[Any]:
    from matplotlib.artist import Artist

    figures = dict.fromkeys(thing.figure for thing in things if isinstance(thing, Artist))
    return [axes for figure in figures for axes in figure.axes if axes.get_label() != "<colorbar>"]


def _names_by_colour(legends: list[Any]) -> dict[tuple[float, ...], str]:
    """Each colour that has one legend entry to itself, with that entry's text."""
    from matplotlib.colors import to_rgba_array

    found: dict[tuple[float, ...], set[str]] = {}
    for legend in legends:
        for handle, text in zip(legend.legend_handles, legend.get_texts(), strict=False):
            read = getattr(handle, "get_facecolor", None) or getattr(handle, "get_color", list)
            for colour in to_rgba_array(read())[:1]:
                found.setdefault(tuple(colour[:3]), set()).add(text.get_text())
    return {colour: texts.pop() for colour, texts in found.items() if len(texts) == 1}


def _panel(axes: Any) -> dict[str, Any]:
    from matplotlib.collections import LineCollection, PathCollection, QuadMesh
    from matplotlib.colors import to_rgba
    from matplotlib.lines import AxLine

    figure = axes.figure
    legends = [legend for legend in [axes.get_legend(), *figure.legends] if legend is not None]
    names = _names_by_colour(legends)
    series = []

    def add(kind: str, artist: Any, points: Any, colours: Any) -> None:
        points = np.ma.filled(np.ma.asarray(points, float), np.nan).reshape(-1, 2)
        colours = np.asarray(colours, float).reshape(-1, 4)
        colours = np.resize(colours, (len(points), 4)) if len(colours) else np.zeros((len(points), 4))
        label = "" if str(artist.get_label()).startswith("_") else str(artist.get_label())
        if len(points):
            if not label and (colours == colours[0]).all():  # as after legend(["a", "b"])
                label = names.get(tuple(colours[0, :3]), "")
            series.append({"kind": kind, "label": label, "x": points[:, 0], "y": points[:, 1], "colours": colours})

    for line in axes.lines:
        kind = "points" if line.get_linestyle() == "None" else "line"
        points = line.get_xydata()
        if isinstance(line, AxLine):
            points = (line.get_transform() - axes.transData).transform(points)
        elif line.get_transform() is not axes.transData:
            kind = "rule"
        add(kind, line, points, to_rgba(line.get_color()))
    images = [image.get_array() for image in axes.images]
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            collection.update_scalarmappable()
            faces = collection.get_facecolor()
            add("points", collection, collection.get_offsets(), faces if len(faces) else collection.get_edgecolor())
        elif isinstance(collection, QuadMesh):
            images.append(collection.get_array())
        elif isinstance(collection, LineCollection):
            for segment in collection.get_segments():
                add("rule", collection, segment, ())
        else:
            for path in collection.get_paths():
                add("outline", collection, path.vertices, ())
    for bars in axes.containers:
        if patches := getattr(bars, "patches", None):
            upright = bars.orientation != "horizontal"
            middles = [bar.get_center()[0 if upright else 1] for bar in patches]
            add(
                "bars", bars, list(zip(middles, bars.datavalues, strict=True)), [bar.get_facecolor() for bar in patches]
            )
    shared_x, shared_y = axes.get_shared_x_axes().get_siblings(axes), axes.get_shared_y_axes().get_siblings(axes)
    return {
        "title": axes.get_title() or axes.get_title("left") or figure.get_suptitle(),
        "xlabel": axes.get_xlabel() or max(other.get_xlabel() for other in shared_x) or figure.get_supxlabel(),
        "ylabel": axes.get_ylabel() or max(other.get_ylabel() for other in shared_y) or figure.get_supylabel(),
        "xscale": axes.get_xscale(),
        "yscale": axes.get_yscale(),
        "legend": [text.get_text() for legend in legends for text in legend.get_texts()],
        "series": series,
        "images": [np.ma.filled(np.ma.asarray(image, float), np.nan) for image in images],
    }

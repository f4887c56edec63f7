"""The state that libraries keep for a whole process, which a test shares with the notebook."""

import random
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

_PRINTING = ("precision", "threshold", "edgeitems", "linewidth", "suppress", "legacy")
_DISPLAY = [f"display.{name}" for name in ("precision", "width", "max_rows", "max_columns")]


def _set_display(options: dict[str, Any]) -> None:
    for name in _DISPLAY:
        sys.modules["pandas"].set_option(name, options[name])


# For each part: the library that has it, and how it is read and written.
_PARTS: dict[str, tuple[str, Callable[[Any], Any], Callable[[Any, Any], Any]]] = {
    "random": ("random", lambda _: random.getstate(), lambda _, state: random.setstate(state)),
    "np.random": ("numpy", lambda _: np.random.get_state(), lambda _, state: np.random.set_state(state)),
    "torch.random": (
        "torch",
        lambda torch: torch.get_rng_state().numpy(),
        lambda torch, state: torch.set_rng_state(torch.from_numpy(state)),
    ),
    "np.printing": (
        "numpy",
        lambda numpy: {name: numpy.get_printoptions()[name] for name in _PRINTING},
        lambda _, options: np.set_printoptions(**{name: options[name] for name in _PRINTING}),
    ),
    "pd.display": (
        "pandas",
        lambda pandas: {name: pandas.get_option(name) for name in _DISPLAY},
        lambda _, options: _set_display(options),
    ),
}
RANDOMNESS = ("random", "np.random", "torch.random")
FORMATTING = ("np.printing", "pd.display")


def read(parts: Iterable[str]) -> dict[str, Any]:
    found = {}
    for part in parts:
        library, reader, _ = _PARTS[part]
        if library in sys.modules:
            found[part] = reader(sys.modules[library])
    return found


def write(state: dict[str, Any]) -> None:
    for part, value in state.items():
        library, _, writer = _PARTS[part]
        if library in sys.modules:
            writer(sys.modules[library], value)

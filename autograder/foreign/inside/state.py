"""The state that libraries keep for a whole process, which a test shares with the notebook."""

import random
import sys
from collections.abc import Container
from typing import Any

import numpy as np

RANDOMNESS, FORMATTING = "randomness", "formatting"
_PRINTING = ("precision", "threshold", "edgeitems", "linewidth", "suppress", "legacy")
_DISPLAY = [f"display.{name}" for name in ("precision", "width", "max_rows", "max_columns")]


def read(parts: Container[str]) -> dict[str, Any]:
    torch, pandas = sys.modules.get("torch"), sys.modules.get("pandas")
    state: dict[str, Any] = {}
    if RANDOMNESS in parts:
        generator = torch and torch.get_rng_state().numpy()
        state[RANDOMNESS] = random.getstate(), np.random.get_state(), generator
    if FORMATTING in parts:
        printing: Any = np.get_printoptions()
        display = pandas and {name: pandas.get_option(name) for name in _DISPLAY}
        state[FORMATTING] = {name: printing[name] for name in _PRINTING}, display
    return state


def write(state: dict[str, Any]) -> None:
    torch, pandas = sys.modules.get("torch"), sys.modules.get("pandas")
    if RANDOMNESS in state:
        pythons, numpys, torchs = state[RANDOMNESS]
        random.setstate(pythons)
        np.random.set_state(numpys)
        if torch and torchs is not None:
            torch.set_rng_state(torch.from_numpy(torchs))
    if FORMATTING in state:
        printing, display = state[FORMATTING]
        np.set_printoptions(**{name: printing[name] for name in _PRINTING})
        if pandas and display:
            for name in _DISPLAY:
                pandas.set_option(name, display[name])

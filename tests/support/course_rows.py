"""The course's data in the splits that the published figures for trees and forests use."""

import numpy as np
import pandas as pd
from support.reference import ROOT


def weather_validating_on_2015():
    earlier = pd.read_csv(ROOT / "data/weather.csv", parse_dates=["date"]).assign(split="train")
    last = pd.read_csv(ROOT / "solutions/loess/held_out_weather.csv", parse_dates=["date"]).assign(split="validation")
    return pd.concat([earlier, last], ignore_index=True)


def concrete_splits(count):
    """Random splits of all the mixes into (X, y) for training and, a quarter of them, for testing."""
    files = ["data/concrete.csv", "solutions/trees/held_out_concrete.csv"]
    table = np.vstack([pd.read_csv(ROOT / file).iloc[:, :9] for file in files])
    for seed in range(count):
        test, train = np.split(np.random.default_rng(seed).permutation(table), [len(table) // 4])
        yield (train[:, :8], train[:, 8]), (test[:, :8], test[:, 8])

"""The checks accept what is right in any container, and diagnose what is wrong in order."""

import numpy as np
import pandas as pd
import pytest

from autograder.testing import (
    assert_choice,
    assert_choice_form,
    assert_close,
    assert_gradient,
    assert_number,
    classification_target,
)
from autograder.testing.attempt import CURRENT, Attempt, CheckFailed

WANT = np.array([1.0, 2.0, 3.0]) / 7
TABLE = pd.DataFrame({"x": [1.0, np.nan], "name": ["a", None]})


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        (list(WANT), WANT),
        (WANT.astype(np.float32), WANT),
        (pd.Series(WANT), WANT),
        (np.array(WANT.tolist(), object), WANT),
        (np.True_, True),
        (3.0, 3),
        ([np.int64(2), np.float32(0.1)], (2, 0.1)),
        ({"w": [1, 2], "b": 0}, {"w": np.array([1.0, 2]), "b": 0.0}),
        ([[1.0], [1.0, 2]], [np.ones(1), np.array([1.0, 2])]),
        (["b", "a"], {"a", "b"}),
        (TABLE[["name", "x"]], TABLE),
        ([np.inf, np.nan], [np.inf, np.nan]),
        ((None, 1), (None, 1)),
    ],
)
def test_right(actual, expected):
    assert assert_close(actual, expected) is None


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (None, WANT, "is None"),
        ("abc", WANT, "is text"),
        ([[1], [1, 2]], WANT, "different lengths"),
        (WANT[:, None], WANT, r"shape \(3, 1\); expected \(3,\)"),
        (0.0, np.zeros(3), "a single value; expected"),
        ([], 1.0, "expected a single value"),
        (WANT * np.nan, WANT, "NaN"),
        (WANT + [0, 1e-3, 1], WANT, r"2 of 3 differ. At index \[2\]"),
        (1_000_001, 1_000_000, "is wrong"),
        (0.0, 1e-7, "is wrong"),
        ({"a": 1}, {"b": 1}, "wrong keys"),
        (TABLE.fillna({"name": "b"}), TABLE, "wrong values"),
        (["1"], [1], "can't be read as numbers"),
    ],
)
def test_wrong(actual, expected, message):
    with pytest.raises(CheckFailed, match=message):
        assert_close(actual, expected)


def test_gradients():
    at = {"w": np.array([1.0, 2.0]), "b": np.array([3.0])}

    def loss(point):
        return (point["w"] ** 2).sum() * point["b"][0]

    assert_gradient({"w": [6, 12], "b": [5]}, loss, at)
    with pytest.raises(CheckFailed, match=r"for w disagrees.*index \[1\], got 11; finite differences give 12"):
        assert_gradient({"w": [6, 11], "b": [5]}, loss, at)


@pytest.fixture
def attempt():
    token = CURRENT.set(Attempt())
    yield CURRENT.get()
    CURRENT.reset(token)


def test_a_wrong_choice_names_its_misconception_but_not_the_key(attempt):
    assert_choice("b) the stump", "b")
    assert_choice(np.int64(8), 4, also=[8])
    attempt.choice = None
    with pytest.raises(CheckFailed) as caught:
        assert_choice("A", "c", why={"a": "Stable is not unbiased."})
    assert (attempt.choice["misconception"], caught.value.message) == (
        "Stable is not unbiased.",
        "That is not the right choice.",
    )


@pytest.mark.parametrize("answer", ["e", "a, b", "", 3, "a) this b) or this"])
def test_the_form_of_a_choice(answer):
    with pytest.raises(CheckFailed, match="exactly one of: a, b, c, d"):
        assert_choice_form(answer, "abcd")


def test_numbers(attempt):
    for answer in (0.25, "0.25", "1/4", np.float32(0.2501)):
        assert_number(answer, 0.25)
    with pytest.raises(CheckFailed):
        assert_number(0.5, 0.25, why={0.5: "That is the standard deviation."})
    assert attempt.choice["misconception"] == "That is the standard deviation."


def test_a_target_gives_its_tier_and_interval(attempt):
    class Model:
        def __init__(self, X, y):
            self.labels = dict(zip(X, y, strict=True))

        def predict(self, Z):
            return [self.labels[word] for word in Z]

    held_out = (["cat"] * 100, ["pet"] * 90 + ["wild"] * 10)
    classification_target(Model, train=(["cat", "fox"], ["pet", "wild"]), held_out=held_out, tiers={0.1: 0.6, 0.05: 1})
    measured = [attempt.measurement[part] for part in ("value", "low", "high", "training")]
    assert measured == pytest.approx([0.1, 0.0552, 0.1744, 0], abs=1e-4)
    assert attempt.credit == 0.6


@pytest.mark.parametrize("key", ["σ²", "choice of k"])
def test_a_worded_option_is_read_as_its_key_is(key):
    assert_choice(key, key)
    with pytest.raises(AssertionError):
        assert_choice("bias", key)

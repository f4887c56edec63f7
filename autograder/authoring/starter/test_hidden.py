import numpy as np
import pytest

from autograder.testing import assert_choice, assert_close, regression_target


@pytest.mark.question("distances")
@pytest.mark.parametrize("dimensions", [1, 4])
def test_distances(student, reference, rng, dimensions):
    """Distances are right in any number of dimensions."""
    X, query = rng.normal(size=(20, dimensions)), rng.normal(size=dimensions)
    assert_close(
        student.distances(X, query), reference.distances(X, query), hint="Square, add up a row, take the root."
    )


@pytest.mark.question("predict")
@pytest.mark.parametrize("k", [1, 5])
def test_predict(student, reference, rng, k):
    """The prediction is the mean over the k nearest rows."""
    X, y, query = rng.normal(size=(40, 3)), rng.normal(size=40), rng.normal(size=3)
    assert_close(student.predict(X, y, query, k), reference.predict(X, y, query, k), hint="np.argsort sorts upwards.")


@pytest.mark.question("most_variance")
def test_most_variance(student):
    """Which curve would move the most with a fresh training set?"""
    why = {
        "a": "Averaging over many points cancels their noise. That curve is far off, but it is far off every time.",
        "b": "Following the true curve is low bias. Variance is about moving from one training set to the next.",
    }
    assert_choice(student.most_variance, "c", why=why, explanation="The mean of k noisy values has variance σ²/k.")


@pytest.mark.question("target")
def test_held_out_error(student):
    """Error on points that the model has never seen."""
    rng = np.random.default_rng(481516)
    X = rng.uniform(0, 6, size=(1300, 1))
    y = np.sin(X[:, 0]) + rng.normal(scale=0.3, size=1300)
    regression_target(
        student.Neighbours,
        train=(X[:300], y[:300]),
        held_out=(X[300:], y[300:]),
        tiers={0.45: 0.5, 0.34: 1.0},
        claimed=getattr(student, "claimed_error", None),
        hint="Hold some points back, and try several values of k on them.",
    )

import numpy as np
import pytest

from autograder.testing import assert_choice_form, assert_close, regression_target


@pytest.mark.question("distances")
def test_distances_example(student):
    """The points (3, 4) and (0, 1) are 5 and 1 from the origin."""
    assert_close(student.distances(np.array([[3.0, 4.0], [0.0, 1.0]]), np.zeros(2)), [5.0, 1.0])


@pytest.mark.question("predict")
def test_predict_example(student):
    """The two nearest values are averaged."""
    X, y = np.array([[0.0], [1.0], [5.0]]), np.array([2.0, 4.0, 9.0])
    assert_close(student.predict(X, y, np.array([0.4]), 2), 3.0)


@pytest.mark.question("most_variance")
def test_most_variance_form(student):
    """The answer is one of the options."""
    assert_choice_form(student.most_variance, "abc")


@pytest.mark.question("target")
def test_validation_error(student, rng):
    """Error on validation points."""
    X = rng.uniform(0, 6, size=(800, 1))
    y = np.sin(X[:, 0]) + rng.normal(scale=0.3, size=800)
    tiers = {0.45: 0.5, 0.34: 1.0}
    regression_target(student.Neighbours, train=(X[:300], y[:300]), held_out=(X[300:], y[300:]), tiers=tiers)

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from autograder.testing import (
    assert_choice_form,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
    assert_plotted,
    assert_scale,
    draw,
    regression_target,
)

READY_MADE_FITS = ["numpy.linalg.lstsq", "numpy.polyfit", "scipy.linalg.lstsq", "sklearn.linear_model"]
TIERS = {6.0: 0.2, 4.6: 0.5, 4.3: 0.75, 4.15: 1.0}


@pytest.fixture
def bend():
    """Five points on a parabola."""
    return np.array([[0.0], [1.0], [2.0], [3.0], [4.0]]), np.array([0.0, 1.0, 4.0, 9.0, 16.0])


@pytest.mark.question("features")
def test_features(student):
    """The powers of 2 and 3, up to the square."""
    features = student.polynomial_features(np.array([2.0, 3.0]), 2)
    assert_close(features, [[1.0, 2.0, 4.0], [1.0, 3.0, 9.0]], hint="Start from the power 0.")


@pytest.mark.question("least_squares")
def test_least_squares(student):
    """The best line through three points, from scratch."""
    A, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]]), np.array([1.0, 2.0, 6.0])
    theta = assert_from_scratch(student.least_squares, A, y, forbid=READY_MADE_FITS)
    assert_close(theta, [0.5, 2.5], hint="`@` multiplies matrices; `*` multiplies element by element.")


@pytest.mark.question("log_likelihood")
def test_log_likelihood(student):
    """Two readings, with residuals of 1 and −2, and a variance of 4."""
    value = student.log_likelihood(np.array([3.0]), np.ones((2, 1)), np.array([4.0, 1.0]), 4.0)
    assert_close(value, -3.849171, hint="The last argument is σ², and each reading brings its own constant term.")


@pytest.mark.question("weights")
def test_weights(student):
    """Rows at distances of 0, 2 and 4, with τ = 2."""
    w = student.weights(np.array([[1.0], [3.0], [-3.0]]), np.array([1.0]), 2.0)
    assert_close(w, [1.0, 0.606531, 0.135335], hint="Compare your exponent with the formula, piece by piece.")


@pytest.mark.question("predict")
def test_predict_on_a_line(student, bend):
    """Points on the line y = 2x + 5 give that line back."""
    X, _ = bend
    value = student.predict(X, 2 * X[:, 0] + 5, np.array([0.5]), 1.5)
    assert_close(value, 6.0, hint="The local line needs an intercept as well as a slope.")


@pytest.mark.question("predict")
def test_predict_on_a_bend(student, bend):
    """Five points on a parabola."""
    assert_close(student.predict(*bend, np.array([1.0]), 1.0), 1.704743, hint="Each weight enters once on each side.")


@pytest.mark.question("relative_weights")
def test_relative_weights(student):
    """Two rows whose weights both underflow."""
    w = student.relative_weights(np.array([[100.0], [100.01]]), np.array([0.0]), 1.0)
    assert_close(w, [1.0, 0.367861], hint="A ratio of exponentials is the exponential of a difference.")


@pytest.mark.question("loess")
def test_loess(student, bend):
    """Five points on a parabola, at two queries."""
    values = student.loess(*bend, np.array([[1.0], [2.5]]), 1.0)
    assert_close(values, [1.704743, 7.123386], hint="Scale the rows by the square roots of the weights.")


@pytest.mark.question("loess")
def test_loess_far_away(student, bend):
    """Far from the data, with a tiny τ, the nearest row decides."""
    values = student.loess(*bend, np.array([[50.0]]), 0.01)
    assert_close(values, [16.0], hint="Put the origin at the nearest row, not at the query.")


@pytest.mark.question("validation_curve")
def test_validation_curve(student, bend):
    """Five training points, two validation points and two bandwidths."""
    curves = student.validation_curve(*bend, np.array([[0.5], [2.5]]), np.array([1.0, 6.0]), np.array([1.0, 3.0]))
    assert_close(curves, ([0.619962, 1.434772], [0.837987, 1.453445]), hint="Return the training errors first.")


@pytest.mark.question("plot")
def test_plot(student):
    """Two labelled curves, with τ on a logarithmic axis."""
    taus, training, validation = np.array([[1.0, 10.0, 100.0], [1.0, 2.0, 4.0], [3.5, 2.5, 4.5]])
    plot = draw(student.plot_validation_curve, taus, training, validation)
    assert_plotted(plot, taus, training, what="the training error against τ")
    assert_plotted(plot, taus, validation, what="the validation error against τ")
    assert_scale(plot, x="log")
    assert_labelled(plot, legend=2)


@pytest.mark.question("temperature")
def test_temperature(student):
    """Your likely tier: trained on 2012 and 2013, and measured on 2014."""
    weather = pd.read_csv("data/weather.csv", parse_dates=["date"])
    X, y = weather["date"].dt.day_of_year.to_numpy(float)[:, None], weather["temp_max"].to_numpy()
    early = (weather["split"] == "train").to_numpy()
    regression_target(
        student.train,
        train=(X[early], y[early]),
        held_out=(X[~early], y[~early]),
        tiers=TIERS,
        claimed=getattr(student, "claimed_error", None),
        hint="Learn from the arguments X and y, and let your validation curve choose τ.",
    )


@pytest.mark.question("tree_loess")
def test_tree_loess(student, bend):
    """Three neighbours out of five."""
    X, y = bend
    values = student.tree_loess(KDTree(X), y, np.array([[1.0], [2.8]]), 1.0, 3)
    assert_close(values, [1.548137, 8.361243], hint="`tree.query` returns distances first, and row numbers second.")


@pytest.mark.question("tricube")
def test_tricube(student, bend):
    """Four neighbours out of five, from scratch."""
    X, y = bend
    values = assert_from_scratch(student.tricube_loess, X[:, 0], y, np.array([1.0, 2.2]), 4, forbid=["statsmodels"])
    assert_close(values, [1.572621, 5.327448], hint="The k-th nearest row sets h, and itself gets no weight.")


@pytest.mark.question("seven_points")
def test_seven_points_form(student):
    """The answer is one of the options."""
    assert_choice_form(student.seven_points, "abcd")


@pytest.mark.question("noise_level")
def test_noise_level_form(student):
    """The answer is one of the options."""
    assert_choice_form(student.noise_level, "abcde")


@pytest.mark.question("local_variance")
def test_local_variance_form(student):
    """The answer is a number."""
    assert_number_form(student.local_variance)


@pytest.mark.question("best_tau")
def test_best_tau_form(student):
    """The answer is one of the nine bandwidths."""
    assert_choice_form(student.best_tau, [0.5, 1, 2, 4, 8, 16, 32, 64, 128])


@pytest.mark.question("bandwidth")
def test_bandwidth_form(student):
    """The answer is one or more of the options."""
    assert_choice_form(student.bandwidth, "abcde", several=True)


@pytest.mark.question("cost")
def test_cost_form(student):
    """The answer and its reason are each one of the options."""
    assert_choice_form(student.cost, "abcd")
    assert_choice_form(student.cost_reason, "abcd")

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from autograder.testing import (
    as_array,
    assert_choice,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number,
    assert_plotted,
    assert_scale,
    assert_that,
    draw,
    regression_target,
)

READY_MADE_FITS = ["numpy.linalg.lstsq", "numpy.polyfit", "scipy.linalg.lstsq", "sklearn.linear_model"]
TAUS = [0.5, 1, 2, 4, 8, 16, 32, 64, 128]
# RMSE on 2015: loess with τ from 8 to 32 gives 3.88 to 3.94, with τ = 2 or 40 about 4.1, and polynomials of degree
# 4 to 20 give 3.80 to 3.98. Weak: τ = 1 gives 4.23, τ = 0.5 4.34, a parabola 4.49, τ = 64 4.71 and a line 7.52.
TIERS = {6.0: 0.2, 4.6: 0.5, 4.3: 0.75, 4.15: 1.0}


def hills(rng, n, d):
    """Noisy rows of a curved surface, well away from y = 0."""
    X = rng.uniform(-2, 2, size=(n, d))
    return X, 5 + np.sin(2 * X).sum(axis=1) + rng.normal(scale=0.3, size=n)


def temperatures(table):
    return pd.to_datetime(table["date"]).dt.day_of_year.to_numpy(float)[:, None], table["temp_max"].to_numpy()


@pytest.mark.question("features", weight=2)
def test_features(student, reference, rng):
    """Columns run from the power 0 up to the degree."""
    x = rng.uniform(-2, 2, size=9)
    for degree in (3, 6):
        hint = "Degree p needs p + 1 columns, with the lowest power first."
        assert_close(student.polynomial_features(x, degree), reference.polynomial_features(x, degree), hint=hint)


@pytest.mark.question("features")
def test_features_of_low_degree(student, reference, rng):
    """Degrees 0 and 1 still give a matrix, even for one point."""
    for x, degree in ((rng.normal(size=4), 0), (rng.normal(size=1), 1)):
        hint = "The result always has two axes: a row for each point, and a column for each power."
        assert_close(student.polynomial_features(x, degree), reference.polynomial_features(x, degree), hint=hint)


@pytest.mark.question("least_squares")
def test_least_squares(student, reference, rng):
    """The best coefficients for noisy data, from scratch."""
    A, y = rng.normal(size=(30, 4)) + 1, rng.normal(size=30)
    theta = assert_from_scratch(student.least_squares, A, y, forbid=READY_MADE_FITS)
    assert_close(theta, reference.least_squares(A, y), hint="A is not square, but AᵀA is. Use A just as it is given.")


@pytest.mark.question("least_squares")
def test_least_squares_interpolates(student, rng):
    """With as many coefficients as points, the fit passes through every point."""
    A, theta = np.vander(np.linspace(-1, 1, 5), increasing=True), rng.normal(size=5)
    hint = "Solve the normal equations as they stand, with nothing added to them."
    assert_close(student.least_squares(A, A @ theta), theta, atol=1e-4, hint=hint)


@pytest.mark.question("seven_points")
def test_seven_points(student):
    """What would more data do for degrees 1 and 6?"""
    why = {
        "a": "More data steadies a fit, but it can't make a straight line bend.",
        "b": "Bias is the error that a model makes even on its own training points. Which fit misses those?",
        "d": "Seven coefficients can chase seven points, but not 700: their noise averages out.",
    }
    explanation = "A line can't follow the seasons, however much data it has. Degree 6 can, once the data pin it down."
    assert_choice(student.seven_points, "c", why=why, explanation=explanation)


@pytest.mark.question("log_likelihood", weight=2)
def test_log_likelihood(student, reference, rng):
    """The log-likelihood at small and large variances."""
    theta, A, y = rng.normal(size=3), rng.normal(size=(12, 3)), rng.normal(size=12)
    for variance in (0.6, 7.0):
        hint = "The log of a product is a sum, with one constant term for each reading. `variance` is σ², not σ."
        expected = reference.log_likelihood(theta, A, y, variance)
        assert_close(student.log_likelihood(theta, A, y, variance), expected, hint=hint)


@pytest.mark.question("log_likelihood")
def test_log_likelihood_does_not_underflow(student, reference, rng):
    """Thousands of rows, and a wild outlier, give a finite answer."""
    theta, A, y = rng.normal(size=2), rng.normal(size=(3000, 2)), rng.normal(size=3000)
    y[0] = 200
    hint = "Take the logarithm on paper, so that your code never calls exp."
    assert_close(student.log_likelihood(theta, A, y, 2.0), reference.log_likelihood(theta, A, y, 2.0), hint=hint)


@pytest.mark.question("noise_level")
def test_noise_level(student):
    """What does the assumed σ² change?"""
    why = {
        "a": "Shrinking towards zero takes a prior or a penalty on θ. The likelihood has neither.",
        "b": "A flatter curve need not be a lower one: σ² appears in both terms of ℓ. Put the numbers in.",
        "c": "A larger σ² discounts every residual by the same factor, so outliers keep their share of the pull.",
        "e": "Look at where the three curves peak. Does scaling a function, or adding a constant, move its maximum?",
    }
    explanation = (
        "ℓ is a constant minus J(θ)/σ², so it peaks at the least-squares θ whatever σ² is. "
        "The peak is highest when σ² equals the mean squared residual."
    )
    assert_choice(student.noise_level, "d", why=why, explanation=explanation)


@pytest.mark.question("weights")
def test_weights_in_one_dimension(student, reference, rng):
    """Weights fall off with distance, at the rate that τ sets."""
    X, query = rng.uniform(0, 10, size=(15, 1)), rng.uniform(3, 7, size=1)
    for tau in (0.8, 3.0):
        hint = "Compare your exponent with the formula: what is squared, and what is doubled?"
        assert_close(student.weights(X, query, tau), reference.weights(X, query, tau), hint=hint)


@pytest.mark.question("weights")
def test_weights_in_three_dimensions(student, reference, rng):
    """Distance is Euclidean, in any number of dimensions."""
    X, query = rng.normal(size=(20, 3)), rng.normal(size=3)
    hint = "Square each feature's difference, and then sum over the features, not the rows."
    assert_close(student.weights(X, query, 1.3), reference.weights(X, query, 1.3), hint=hint)


@pytest.mark.parametrize(
    "d",
    [
        pytest.param(1, marks=pytest.mark.question("predict", title="Predictions along a noisy curve.")),
        pytest.param(3, marks=pytest.mark.question("predict", title="Predictions in three dimensions.")),
    ],
)
def test_predict(student, reference, rng, d):
    X, y = hills(rng, 80, d)
    for query in rng.uniform(-1.5, 1.5, size=(3, d)):
        hint = "Fit an intercept and d slopes, with each weight used once, and evaluate the line at the query."
        assert_close(student.predict(X, y, query, 0.9), reference.predict(X, y, query, 0.9), hint=hint)


@pytest.mark.question("predict")
def test_predict_follows_a_plane(student, rng):
    """Nearby rows on a plane give that plane back, even beyond their edge, whatever lies far away."""
    X, slopes, query = rng.uniform(0, 1, size=(30, 2)), rng.uniform(1, 3, size=2), np.array([1.4, -0.3])
    X, y = np.vstack([X, X[:5] + 10]), np.append(7 + X @ slopes, np.zeros(5))
    hint = "A weighted mean can't leave the range of the data, but a line can. Far rows should have next to no say."
    assert_close(student.predict(X, y, query, 0.8), 7 + query @ slopes, hint=hint)


@pytest.mark.question("local_variance")
def test_local_variance(student):
    """The variance of a weighted mean of three readings."""
    why = {
        16 / 3: "That is the variance of a plain mean of three. Unequal weights average less well.",
        16: "A factor c on a reading multiplies its variance by c², not by c.",
        24: "Divide the weights by their sum first: the prediction is a weighted mean.",
        12: "Dividing by the sum of the weights divides the variance by the square of that sum.",
        8: "The weights add up to 2, but that doesn't make this a mean of two readings. Square each reading's share.",
        6**0.5: "That is the standard deviation. The question asks for the variance.",
    }
    explanation = "The shares are ¼, ½ and ¼, so the variance is 16 × (1/16 + 1/4 + 1/16) = 6."
    assert_number(student.local_variance, 6, why=why, explanation=explanation)


@pytest.mark.question("relative_weights")
def test_relative_weights(student, reference, rng):
    """The nearest row gets 1, and the others keep their ratios."""
    X, query = rng.normal(size=(15, 2)), np.array([2.5, -2.0])
    hint = "Divide by the largest weight, which belongs to the smallest distance."
    assert_close(student.relative_weights(X, query, 1.5), reference.relative_weights(X, query, 1.5), hint=hint)


@pytest.mark.question("relative_weights")
def test_relative_weights_far_away(student, reference, rng):
    """They are right when every plain weight underflows."""
    X, query = rng.normal(scale=0.01, size=(15, 2)), np.array([30.0, -20.0])
    hint = "Dividing by an exponential is subtracting in the exponent. Do that before you call exp."
    expected = reference.relative_weights(X, query, 0.7)
    assert_close(student.relative_weights(X, query, 0.7), expected, atol=1e-3, hint=hint)


@pytest.mark.question("loess", weight=2)
def test_loess(student, reference, rng):
    """Ordinary queries, in one and three dimensions."""
    for d in (1, 3):
        (X, y), queries = hills(rng, 60, d), rng.uniform(-2, 2, size=(6, d))
        hint = "lstsq squares whatever multiplies a row. If you move the origin, move the query too."
        assert_close(student.loess(X, y, queries, 0.9), reference.loess(X, y, queries, 0.9), hint=hint)


@pytest.mark.question("loess")
def test_loess_in_a_gap(student, reference, rng):
    """In a wide gap, where every weight underflows, the line still joins the two sides."""
    X = np.repeat([-45.0, 45.0], 8)[:, None] + rng.normal(scale=0.02, size=(16, 1))
    y, queries = 20 + X[:, 0] / 5 + rng.normal(size=16), np.array([[-0.01], [0.02]])
    hint = "Use the relative weights. Adding a small number to the weights, or to the matrix, changes the answer."
    assert_close(student.loess(X, y, queries, 1.0), reference.loess(X, y, queries, 1.0), rtol=1e-3, hint=hint)


@pytest.mark.question("loess")
def test_loess_on_one_position(student, rng):
    """When one position has all of the weight, the prediction is the mean of its rows."""
    X, y = np.array([[10.0], [20.0], [20.0], [30.0]]), rng.uniform(5, 25, size=4)
    hint = "The shortest θ has no slope only if the origin is at the position that has the weight."
    values = student.loess(X, y, np.array([[-40.0], [22.0], [31.0]]), 0.05)
    assert_close(values, [y[0], y[1:3].mean(), y[3]], rtol=1e-4, hint=hint)


@pytest.mark.parametrize(
    "part",
    [
        pytest.param(0, marks=pytest.mark.question("validation_curve", title="The training RMSE at each τ.")),
        pytest.param(1, marks=pytest.mark.question("validation_curve", title="The validation RMSE at each τ.")),
    ],
)
def test_validation_curve(student, reference, rng, part):
    arguments = *hills(rng, 40, 2), *hills(rng, 15, 2), np.array([1.0, 0.6, 4.0])
    hint = "Return (training, validation), in the order of `taus`. Both are predicted from the X and y passed in."
    curves = as_array(student.validation_curve(*arguments), (2, 3), hint=hint)
    assert_close(curves[part], reference.validation_curve(*arguments)[part], name="The curve", hint=hint)


@pytest.fixture
def curves(rng):
    """Bandwidths, training errors and validation errors."""
    training = np.sort(rng.uniform(1, 4, size=6))
    return np.geomspace(0.3, 90, 6), training, training + rng.uniform(0.5, 2, size=6)


@pytest.mark.question("plot")
def test_plot_data(student, curves):
    """Both curves are drawn against τ."""
    taus, training, validation = curves
    plot = draw(student.plot_validation_curve, *curves)
    hint = "Plot the arguments as they are, and make the axis logarithmic rather than taking logs yourself."
    label = assert_plotted(plot, taus, training, what="the training error against τ", hint=hint).label.lower()
    assert_plotted(plot, taus, validation, what="the validation error against τ", hint=hint)
    swapped = "val" in label and "train" not in label
    assert_that(not swapped, "The training curve is labelled as validation.", observed="swapped")


@pytest.mark.question("plot")
def test_plot_axes(student, curves):
    """The τ axis is logarithmic, and there are labels and a legend."""
    plot = draw(student.plot_validation_curve, *curves)
    assert_scale(plot, x="log", hint="Each τ is a multiple of the last, so a logarithmic axis spaces them evenly.")
    assert_labelled(plot, legend=2, hint="A reader should be able to tell what is plotted without seeing your code.")


def favoured_by_own_curve(student):
    """The τ at the foot of the student's own validation curve, so that a bug there costs marks once."""
    weather = pd.read_csv("data/weather.csv")
    early = weather["split"] == "train"
    try:
        curves = student.validation_curve(*temperatures(weather[early]), *temperatures(weather[~early]), np.array(TAUS))
        validation = as_array(curves, (2, len(TAUS)))[1]
    except Exception:
        return []
    return [TAUS[validation.argmin()]] if np.ptp(validation) else []


@pytest.mark.question("best_tau")
def test_best_tau(student):
    """Which τ should be used for a new year?"""
    why = {
        0.5: "That τ has the least training error, which rewards memorising. Read the validation curve.",
        **dict.fromkeys([1, 2, 4, 8], "The validation error is still falling there: the fit is chasing noise."),
        **dict.fromkeys([32, 64, 128], "A small gap between the curves is not the aim. A low validation error is."),
    }
    answer = student.best_tau
    # The whole curve takes a second to compute, so it is consulted only for an answer other than the key.
    also = [] if str(answer) in ("16", "16.0") else favoured_by_own_curve(student)
    explanation = "The validation RMSE is least at τ = 16, where it is 3.77 °C."
    assert_choice(answer, 16, also=also, why=why, explanation=explanation)


@pytest.mark.question("bandwidth")
def test_bandwidth(student):
    """How do bias and variance depend on τ?"""
    why = {
        "b": "With equal weights, each local fit is the ordinary least-squares line, which may well slope.",
        "c": "A small gap points to low variance. When both errors are high, the bias is high.",
        "d": "The date can't tell you whether a day will be cloudy. That noise stays, whatever the model.",
    }
    explanation = "A small τ averages few readings, so it varies. A large τ is biased, and more data doesn't cure bias."
    assert_choice(student.bandwidth, {"a", "e"}, why=why, explanation=explanation)


@pytest.mark.question("cost")
def test_cost(student):
    """How does the time for one prediction grow with the data, and why?"""
    why = {
        "a": "Fitting the polynomial takes longer, but predicting needs only its seven coefficients.",
        "c": "That would be the cost of solving an n × n system. How large is AᵀWA?",
        "d": "Loess does its fitting when the query arrives, so it has to go back to the data.",
    }
    assert_choice(student.cost, "b", why=why, explanation="The polynomial keeps seven numbers; loess keeps every row.")
    why = {
        "b": "The unknowns are the local line's intercept and slopes, however many rows there are.",
        "c": "Gaussian weights have no cut-off, and it takes a row's distance to learn that the row is far away.",
        "d": "The weights depend on the query, so no line can be fitted before the query is known.",
    }
    assert_choice(student.cost_reason, "a", why=why, explanation="The weights and AᵀWA take time in proportion to n.")


@pytest.mark.question("temperature")
def test_temperature(student):
    """RMSE on 2015, after training on 2012 to 2014."""
    regression_target(
        student.train,
        train=temperatures(pd.read_csv("data/weather.csv")),
        held_out=temperatures(pd.read_csv(Path(__file__).with_name("held_out_weather.csv"))),
        tiers=TIERS,
        claimed=getattr(student, "claimed_error", None),
        hint="Learn from the arguments X and y, and choose τ on a year that the fit has not seen.",
    )


@pytest.mark.parametrize(
    ("d", "k"),
    [
        pytest.param(1, 6, marks=pytest.mark.question("tree_loess", title="A few neighbours, in one dimension.")),
        pytest.param(3, 25, marks=pytest.mark.question("tree_loess", title="More neighbours, in three dimensions.")),
    ],
)
def test_tree_loess(student, reference, rng, d, k):
    (X, y), queries = hills(rng, 70, d), rng.uniform(-1.5, 1.5, size=(5, d))
    arguments = KDTree(X), y, queries, 0.8, k
    hint = "Pick the same k rows from X and from y, and still give them their Gaussian weights."
    assert_close(student.tree_loess(*arguments), reference.tree_loess(*arguments), hint=hint)


@pytest.mark.question("tricube")
def test_tricube_between_rows(student, reference, rng):
    """Queries between the rows, from scratch."""
    (X, y), queries = hills(rng, 50, 1), rng.uniform(-2, 2, size=8)
    values = assert_from_scratch(student.tricube_loess, X[:, 0], y, queries, 12, forbid=["statsmodels"])
    hint = "Each query has its own h, and rows beyond it get a weight of 0, never a negative one."
    assert_close(values, reference.tricube_loess(X[:, 0], y, queries, 12), hint=hint)


@pytest.mark.question("tricube")
def test_tricube_at_the_rows(student, reference, rng):
    """Queries at the rows themselves, with few neighbours and with all of them."""
    X, y = hills(rng, 20, 1)
    for k in (7, 20):
        arguments = X[:, 0], y, X[:, 0], k
        hint = "The k-th nearest has index k − 1 once the distances are sorted."
        assert_close(student.tricube_loess(*arguments), reference.tricube_loess(*arguments), hint=hint)

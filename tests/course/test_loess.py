"""The loess reference against independent libraries, and the facts that its answer keys rest on."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.spatial import KDTree
from sklearn.linear_model import LinearRegression
from statsmodels.nonparametric.kernel_regression import KernelReg
from statsmodels.nonparametric.smoothers_lowess import lowess
from support.reference import load_reference


@pytest.fixture(scope="module")
def reference():
    return load_reference("loess")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def polynomial_error(reference, days, temperatures, degree):
    """RMSE on the validation year."""
    theta = reference.least_squares(reference.polynomial_features(days / 183 - 1, degree), temperatures)
    predicted = reference.polynomial_features(reference.X_val[:, 0] / 183 - 1, degree) @ theta
    return reference.rmse(predicted, reference.y_val)


@pytest.mark.parametrize("degree", [1, 2, 6])
def test_polynomial_fit_agrees_with_numpy(reference, rng, degree):
    x, y = np.linspace(-1, 1, 7), rng.normal(size=7)
    theta = reference.least_squares(reference.polynomial_features(x, degree), y)
    assert theta == pytest.approx(np.polynomial.polynomial.polyfit(x, y, degree))


def test_more_data_cures_degree_six_but_not_a_line(reference):
    days, temperatures = reference.X_train[:, 0], reference.y_train
    dates = reference.training_days["date"].dt
    seven = ((dates.year == 2013) & (dates.day == 23) & dates.month.isin([1, 3, 5, 7, 9, 11, 12])).to_numpy()
    few = {degree: polynomial_error(reference, days[seven], temperatures[seven], degree) for degree in (1, 2, 6)}
    assert few[2] < few[1] < few[6]
    assert polynomial_error(reference, days, temperatures, 1) > 0.9 * few[1]
    assert polynomial_error(reference, days, temperatures, 6) < 0.4 * few[6]


@pytest.mark.parametrize("variance", [0.1, 1, 50])
def test_likelihood_agrees_with_scipy_and_peaks_at_least_squares(reference, rng, variance):
    A, y, theta = rng.normal(size=(40, 3)), rng.normal(size=40), rng.normal(size=3)
    expected = stats.norm.logpdf(y, A @ theta, variance**0.5).sum()
    assert reference.log_likelihood(theta, A, y, variance) == pytest.approx(expected)
    peak = optimize.minimize(lambda theta: -reference.log_likelihood(theta, A, y, variance), theta).x
    assert peak == pytest.approx(reference.least_squares(A, y), abs=1e-4)


def test_noise_level_key(reference):
    theta, A, y = np.zeros(1), np.ones((2, 1)), np.array([3.0, -3.0])
    assert reference.log_likelihood(theta, A, y, 4) > reference.log_likelihood(theta, A, y, 1)


@pytest.mark.parametrize("d", [1, 3])
def test_local_fits_agree_with_statsmodels(reference, rng, d):
    X, y, queries = rng.normal(size=(80, d)), rng.normal(size=80), rng.normal(size=(6, d))
    expected = KernelReg(y, X, "c" * d, reg_type="ll", bw=[0.8] * d, rng=0).fit(queries)[0]
    assert [reference.predict(X, y, query, 0.8) for query in queries] == pytest.approx(expected)
    assert reference.loess(X, y, queries, 0.8) == pytest.approx(expected)
    assert reference.tree_loess(KDTree(X), y, queries, 0.8, 80) == pytest.approx(expected)


def test_loess_survives_underflow(reference, rng):
    angles = rng.uniform(0, 2 * np.pi, size=20)
    ring, y, centre = 100 * np.column_stack([np.cos(angles), np.sin(angles)]), rng.normal(size=20), np.zeros((1, 2))
    assert not reference.weights(ring, centre[0], 1).any()
    assert reference.loess(ring, y, centre, 1) == pytest.approx(LinearRegression().fit(ring, y).predict(centre))


@pytest.mark.parametrize("k", [8, 25, 50])
def test_tricube_agrees_with_statsmodels(reference, rng, k):
    x, y = rng.uniform(size=50), rng.normal(size=50)
    expected = lowess(y, x, frac=k / 50, it=0, return_sorted=False)
    assert reference.tricube_loess(x, y, x, k) == pytest.approx(expected)


def test_validation_curve_supports_the_keys(reference):
    taus = [0.5, 1, 2, 4, 8, 16, 32, 64, 128]
    rows = reference.X_train, reference.y_train, reference.X_val, reference.y_val
    training, validation = reference.validation_curve(*rows, taus)
    assert (np.diff(training) > 0).all()
    assert taus[validation.argmin()] == reference.best_tau
    assert validation[[0, 5, 8]] == pytest.approx([4.59, 3.77, 5.85], abs=0.01)


def test_local_variance_key(reference):
    X, tau = np.array([[-1.0], [0.0], [1.0]]), (2 * np.log(2)) ** -0.5
    shares = np.array([reference.predict(X, reading, np.zeros(1), tau) for reading in np.eye(3)])
    assert 16 * shares @ shares == pytest.approx(reference.local_variance)


def test_a_random_split_favours_a_smaller_tau(reference, rng):
    X, y, taus, errors = reference.X_train, reference.y_train, [1, 2, 4, 8, 16, 32], []
    for held in np.array_split(rng.permutation(len(y)), 5):
        kept = np.delete(X, held, axis=0), np.delete(y, held)
        errors.append([reference.rmse(reference.loess(*kept, X[held], tau), y[held]) for tau in taus])
    assert taus[np.mean(errors, axis=0).argmin()] < reference.best_tau

"""The logistic reference against scikit-learn and SciPy, and against published figures."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from support.reference import load_reference

from autograder.testing.attempt import CheckFailed
from autograder.testing.overflow import assert_no_overflow


@pytest.fixture(scope="module")
def ref():
    return load_reference("logistic")


@pytest.fixture
def points():
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(200), rng.normal(size=(200, 3))])
    return X, np.where(rng.random(200) < special.expit(X @ [0.5, 1, -2, 0]), 1, -1)


def test_only_the_stable_sigmoid_avoids_overflow(ref):
    s = np.linspace(-1000, 1000, 401)
    assert ref.sigmoid(s) == pytest.approx(special.expit(s))
    assert_no_overflow(ref.sigmoid, s)
    with pytest.raises(CheckFailed, match="overflows"):
        assert_no_overflow(lambda s: 1 / (1 + np.exp(-s)), s)


def test_loss_and_derivatives_match_the_libraries(ref, points):
    X, y = points
    w = np.array([0.3, -1.0, 0.5, 2.0])
    assert ref.cross_entropy(w, X, y) == pytest.approx(log_loss(y, special.expit(X @ w)))
    assert -np.log(ref.likelihood(w, X, y)) / len(y) == pytest.approx(ref.cross_entropy(w, X, y))
    assert ref.gradient(w, X, y) == pytest.approx(optimize.approx_fprime(w, ref.cross_entropy, 1e-7, X, y), abs=1e-6)
    assert ref.hessian(w, X) == pytest.approx(optimize.approx_fprime(w, ref.gradient, 1e-7, X, y), abs=1e-6)


def test_every_optimiser_finds_scikit_learns_weights(ref, points):
    X, y = points
    best = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(X, y).coef_[0]

    def slope(w):
        return ref.gradient(w, X, y)

    assert ref.newton(X, y, 8) == pytest.approx(best, abs=1e-5)
    assert ref.fit_by_cg(X, y) == pytest.approx(best, abs=1e-5)
    assert ref.descend(slope, np.zeros(4), 2.0, 5000, 1e-8)[0] == pytest.approx(best, abs=1e-5)
    assert ref.descend_fixed_step(slope, np.zeros(4), 0.01, 500) == pytest.approx(best, abs=0.02)
    assert ref.sgd(X, y, 0.01, np.random.default_rng(0), 0.0, 60)[0] == pytest.approx(best, abs=0.1)


def test_caltech_descent_takes_ten_steps(ref):
    def inner(u, v):
        return u * np.exp(v) - 2 * v * np.exp(-u)

    def slope(w):
        u, v = w
        return 2 * inner(u, v) * np.array([np.exp(v) + 2 * v * np.exp(-u), u * np.exp(v) - 2 * np.exp(-u)])

    ninth, tenth = (ref.descend(slope, np.ones(2), 0.1, steps)[0] for steps in (9, 10))
    assert inner(*tenth) ** 2 < 1e-14 < inner(*ninth) ** 2
    assert tenth == pytest.approx([0.04473629, 0.02395871], abs=1e-8)


def test_caltech_sgd_on_a_random_line(ref):
    rng, runs = np.random.default_rng(0), []
    for _ in range(10):
        X = np.column_stack([np.ones(5100), rng.uniform(-1, 1, (5100, 2))])
        y = np.sign(X @ np.cross(X[-1], X[-2]) + 1e-15)
        w, epochs = ref.sgd(X[:100], y[:100], 0.01, rng, 0.01, 2000)
        runs.append((ref.cross_entropy(w, X[100:], y[100:]), epochs))
    loss, epochs = np.mean(runs, axis=0)
    # About three standard errors of a mean of ten runs.
    assert loss == pytest.approx(0.10, abs=0.015)
    assert epochs == pytest.approx(340, abs=45)


def test_features_and_penalised_fit_match_scikit_learn(ref):
    texts, y = ref.training
    vocab = ref.vocabulary(texts, 2000)
    X = ref.presence(texts, vocab)
    theirs = CountVectorizer(token_pattern=r"[\w']+", binary=True, vocabulary=vocab).transform(texts)
    assert (X[:, 1:] != theirs).nnz == 0
    model = LogisticRegression(tol=1e-8, max_iter=1000).fit(theirs, y)
    ours, best = (
        ref.cross_entropy(w, X, y) + w[1:] @ w[1:] / (2 * len(y))
        for w in (ref.fit_penalised(X, y, 1 / len(y)), np.append(model.intercept_, model.coef_))
    )
    assert ours == pytest.approx(best, abs=1e-5)


def test_error_falls_with_vocabulary_under_a_penalty(ref):
    def fit(X, y):
        return ref.fit_penalised(X, y, 1 / len(y))  # scikit-learn's default, C = 1

    _, errors = ref.vocabulary_curve(ref.training, ref.validation, [500, 2000, 100_000], fit)
    # The figures come from another split, and 1,500 reviews have a standard error of 0.011.
    assert errors == pytest.approx([0.298, 0.262, 0.229], abs=0.022)


def test_the_overfitting_key_follows_from_the_curve(ref):
    sizes = [300, 1000, ref.overfit_size]
    fitted, predicted = np.diff(ref.vocabulary_curve(ref.training, ref.validation, sizes, ref.fit_by_cg))
    assert fitted.max() < -0.05
    assert predicted[0] < -0.03 and predicted[1] > -0.005

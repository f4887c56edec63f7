"""The linear reference against scikit-learn and published figures, and the facts that its answer keys rest on."""

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, Perceptron, RidgeClassifier
from sklearn.multiclass import OneVsOneClassifier
from sklearn.preprocessing import PolynomialFeatures
from support.reference import load_reference


@pytest.fixture(scope="module")
def reference():
    return load_reference("linear")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_word_counts_agree_with_scikit_learn(reference):
    vocabulary = ["awful", "an", "awesome", "absent"]
    expected = CountVectorizer(vocabulary=vocabulary).transform(reference.reviews).toarray()
    assert np.array_equal(reference.word_counts(reference.reviews, vocabulary), expected)


def test_transform_agrees_with_scikit_learn(reference, rng):
    X = rng.normal(size=(10, 2))
    assert reference.polynomial_transform(X, 5) == pytest.approx(PolynomialFeatures(5).fit_transform(X))


def test_least_squares_agrees_with_scikit_learn(reference, rng):
    H, y = rng.normal(size=(50, 4)), rng.choice([-1, 1], size=50)
    assert reference.least_squares(H, y) == pytest.approx(LinearRegression(fit_intercept=False).fit(H, y).coef_)


def test_scikit_learn_makes_the_same_updates_on_the_same_rows(reference, rng):
    H, y = rng.normal(size=(30, 3)), rng.choice([-1, 1], size=30)
    path = reference.perceptron(H, y, rng, 40)
    picked = [np.abs(y[:, None] * H - step).sum(axis=1).argmin() for step in np.diff(path, axis=0)]
    model = Perceptron(fit_intercept=False, shuffle=False).partial_fit(H[picked], y[picked], classes=[-1, 1])
    assert len(picked) == 40
    assert path[-1] == pytest.approx(model.coef_[0])


def test_perceptron_disagreement_matches_learning_from_data(reference, rng):
    disagreements = []
    for _ in range(400):
        H = reference.with_ones(rng.uniform(-1, 1, size=(2100, 2)))
        y = reference.classify(reference.random_line(rng), H)
        w = reference.perceptron(H[:100], y[:100], rng, 20_000)[-1]
        disagreements.append(reference.error_rate(w, H[100:], y[100:]))
    assert np.mean(disagreements) == pytest.approx(0.013, abs=0.002)


def test_circle_errors_match_learning_from_data(reference, rng):
    samples = [(*reference.make_circle(rng, 1000), *reference.make_circle(rng, 1000)) for _ in range(200)]
    training, fresh = np.mean([reference.error_curve(*sample, [1, 2]) for sample in samples], axis=0)
    assert training[0] == pytest.approx(0.5, abs=0.02)
    assert fresh[1] == pytest.approx(0.126, abs=0.003)


def test_digit_schemes_agree_with_scikit_learn(reference):
    pixels, digits = load_digits(return_X_y=True)
    H = reference.with_ones(pixels / 16)
    rows, new = (H[:1200], digits[:1200]), H[1200:]
    ridge = RidgeClassifier(alpha=1e-9, fit_intercept=False, solver="svd")
    assert np.array_equal(reference.one_against_all(*rows, new), ridge.fit(*rows).predict(new))
    # scikit-learn adds less than half a vote to each count, to break ties.
    votes = OneVsOneClassifier(ridge).fit(*rows).decision_function(new).round()
    assert np.array_equal(reference.one_against_one(*rows, new), votes.argmax(axis=1))


def test_number_keys(reference):
    H = reference.with_ones([[awesome, 6] for awesome in range(20)])
    assert reference.classify(np.array([1, 1, -1.5]), H).argmax() == reference.tipping_point
    assert PolynomialFeatures(4).fit(np.zeros((1, 3))).n_output_features_ == reference.vc_bound


def test_error_curve_supports_the_keys(reference):
    degrees = [1, 2, 4, 6, 9, 12, 15]
    few = reference.X_few, reference.y_few, reference.X_val, reference.y_val
    training, validation = reference.error_curve(*few, degrees)
    assert degrees[validation.argmin()] == reference.best_degree
    X, y = reference.make_atoll(1, 7000)
    (more_training,), (more_validation,) = reference.error_curve(X[:5000], y[:5000], X[5000:], y[5000:], [15])
    assert training[-1] < more_training
    assert 0.02 < more_validation < validation[-1]

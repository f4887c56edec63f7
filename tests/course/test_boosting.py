import numpy as np
import pytest
from scipy.special import logit
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from support.reference import load_reference


@pytest.fixture
def boosting():
    return load_reference("boosting")


def discrete_adaboost(boosting, weak_learner, train, Z, rounds):
    """The total scores for Z when the reference's `reweight` is driven by ±1 votes."""
    X, y = train
    w, total = np.full(len(y), 1 / len(y)), 0
    for _ in range(rounds):
        predict = weak_learner(X, y, w)
        step = boosting.half_log_odds(boosting.weighted_probability(predict(X) * y, w))
        w, total = boosting.reweight(w, y, step * predict(X)), total + step * predict(Z)
    return total


def test_scores_agree_with_scipy(boosting):
    p = np.linspace(0.01, 0.99, 9)
    assert boosting.half_log_odds(p) == pytest.approx(logit(p) / 2)


def test_stump_agrees_with_trying_every_stump(boosting):
    rng = np.random.default_rng(0)
    X, y, w = rng.integers(0, 9, size=(60, 3)), rng.choice([-1, 1], 60), rng.exponential(size=60)
    least = min(w[np.where(column > t, s, -s) != y].sum() for column in X.T for t in range(8) for s in (1, -1))
    assert w[boosting.stump_predict(boosting.best_stump(X, y, w), X) != y].sum() == pytest.approx(least)


def test_reweighting_agrees_with_scikit_learns_adaboost(boosting):
    def library_stump(X, y, w):
        return DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y, sample_weight=w).predict

    train, (Z, _) = boosting.make_sphere(500, 5), boosting.make_sphere(500, 6)
    library = AdaBoostClassifier(n_estimators=30, random_state=0).fit(*train)
    assert np.array_equal(np.sign(discrete_adaboost(boosting, library_stump, train, Z, 30)), library.predict(Z))


def test_three_learners_keep_within_schapires_bound(boosting):
    X = np.random.default_rng(0).uniform(-1, 1, size=(400, 2))
    y, errors = np.where(X.sum(axis=1) > 0, 1, -1), []

    def learn(w):
        guesses = boosting.stump_predict(boosting.best_stump(X, y, w), X)
        errors.append(w[guesses != y].sum())
        return guesses

    h1 = learn(np.full(400, 1 / 400))
    h2 = learn(boosting.second_weights(y, h1))
    h3 = learn(boosting.third_weights(h1, h2))
    assert np.mean(boosting.majority(h1, h2, h3) != y) <= 3 * max(errors) ** 2 - 2 * max(errors) ** 3 < errors[0]


def test_published_errors_on_the_sphere(boosting):
    train, (Z, labels) = boosting.sphere_train, boosting.sphere_validation
    errors = boosting.staged_errors(boosting.RealAdaBoost(400).fit(*train).staged_scores(Z), labels)
    assert errors[0] == pytest.approx(0.458, abs=0.02)
    assert errors[-1] == pytest.approx(0.058, abs=0.01)
    assert 1 - DecisionTreeClassifier(random_state=0).fit(*train).score(Z, labels) == pytest.approx(0.247, abs=0.025)


def test_discrete_adaboost_on_the_sphere_errs_about_twice_as_often(boosting):
    def our_stump(X, y, w):
        stump = boosting.best_stump(X, y, w)
        return lambda X: boosting.stump_predict(stump, X)

    Z, labels = boosting.sphere_validation
    scores = discrete_adaboost(boosting, our_stump, boosting.sphere_train, Z, 400)
    assert np.mean(np.sign(scores) != labels) == pytest.approx(0.11, abs=0.025)


def test_boosting_overfits_the_noisy_problem_and_a_forest_does_not(boosting):
    train, (Z, labels), options = boosting.noisy_train, boosting.noisy_validation, np.array([1, 5, 50, 300])
    errors = boosting.staged_errors(boosting.RealAdaBoost(300).fit(*train).staged_scores(Z), labels)
    assert options[errors[options - 1].argmin()] == boosting.best_rounds
    forest = boosting.make_rivals()["forest"].fit(*train)
    assert 1 - forest.score(Z, labels) < errors[-1] - 0.08
    # The wrong options of `why_overfit` deny both of these.
    assert forest.score(*train) == 1
    assert np.mean(np.concatenate([tree.tree_.feature[tree.tree_.feature >= 0] for tree in forest]) >= 2) > 0.8

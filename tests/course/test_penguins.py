"""The penguins reference against scikit-learn, and against the figures known for the whole data set."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics, model_selection
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.reference import ROOT, load_reference


@pytest.fixture(scope="module")
def ref():
    return load_reference("penguins")


@pytest.fixture(scope="module")
def every_bird(ref):
    return ref.clean(pd.concat([ref.raw, pd.read_csv(ROOT / "solutions/penguins/held_out_penguins.csv")]))


def arrays(ref, table):
    return table[ref.MEASUREMENTS].to_numpy(), table["species"].to_numpy(dtype=str)


def library_scores(model, X, y, folds):
    splits = [(np.delete(np.arange(len(y)), fold), fold) for fold in folds]
    return model_selection.cross_val_score(model, X, y, cv=splits)


def test_both_rules_are_perfect_on_all_342_birds(ref, every_bird):
    assert len(every_bird) == 342
    wanted = (every_bird["species"] == "Gentoo").to_numpy()
    for rule in (ref.gentoo_rule, ref.second_rule):
        assert ref.precision_recall(ref.apply_rule(every_bird, rule), wanted) == (1, 1)


def test_precision_and_recall_match_scikit_learn(ref, every_bird):
    wanted = (every_bird["species"] == "Gentoo").to_numpy()
    picked = ref.apply_rule(every_bird, [("body_mass_g", ">", 4500)])
    expected = metrics.precision_score(wanted, picked), metrics.recall_score(wanted, picked)
    assert max(expected) < 1
    assert ref.precision_recall(picked, wanted) == pytest.approx(expected)


def test_scaled_logistic_regression_scores_99_percent_on_the_complete_rows(ref, every_bird):
    X, y = arrays(ref, every_bird.dropna(subset="sex"))
    assert len(y) == 333
    folds = ref.make_folds(333, 5, np.random.default_rng(0))
    scores = ref.cross_validate(lambda X, y, Z: ref.train(X, y).predict(Z), X, y, folds)
    assert scores.mean() == pytest.approx(0.994, abs=0.01)


@pytest.mark.parametrize("k", [1, 7, 61])
def test_cross_validated_neighbours_match_a_pipeline(ref, k):
    X, y = arrays(ref, ref.clean(ref.raw))
    folds = ref.make_folds(len(y), 5, np.random.default_rng(k))
    expected = library_scores(make_pipeline(StandardScaler(), KNeighborsClassifier(k)), X, y, folds)
    assert ref.cross_validate(partial(ref.scaled_neighbours, k=k), X, y, folds) == pytest.approx(expected)


def test_selection_matches_a_pipeline_and_only_the_leak_beats_chance(ref):
    rng = np.random.default_rng(0)
    X, y, folds = rng.normal(size=(60, 2000)), np.arange(60) % 3, ref.make_folds(60, 5, rng)
    inside = ref.cross_validate(partial(ref.select_and_classify, m=30), X, y, folds)
    assert inside == pytest.approx(
        library_scores(make_pipeline(SelectKBest(k=30), KNeighborsClassifier()), X, y, folds)
    )
    beforehand = ref.cross_validate(ref.neighbours, X[:, np.argsort(ref.separation(X, y))[-30:]], y, folds)
    assert inside.mean() < 0.55 < 0.75 < beforehand.mean()


def test_the_lucky_chance_agrees_with_simulation_and_scipy(ref):
    winners = ref.best_of_many(10, 20, 0.9, 50_000, np.random.default_rng(0))
    exact = 1 - stats.binom.cdf(19, 20, 0.9) ** 10
    assert np.mean(winners == 1) == pytest.approx(exact, abs=0.01)
    assert ref.lucky_chance == round(exact, 2)


def test_the_underfitting_key_follows_from_the_curve(ref):
    X, y = arrays(ref, ref.clean(ref.raw))
    before, at = (np.mean(ref.scaled_neighbours(X, y, X, k) == y) for k in (61, ref.underfit_k))
    assert at < 0.87 and before > 0.93

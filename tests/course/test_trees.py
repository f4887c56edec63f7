from itertools import combinations

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeRegressor
from support.course_rows import concrete_splits, weather_validating_on_2015
from support.reference import load_reference


@pytest.fixture
def trees():
    return load_reference("trees")


@pytest.mark.parametrize(("depth", "min_leaf"), [(1, 1), (4, 1), (30, 5)])
def test_tree_agrees_with_scikit_learn(trees, depth, min_leaf):
    X, y = trees.concrete_train
    library = DecisionTreeRegressor(max_depth=depth, min_samples_leaf=min_leaf, random_state=0).fit(X, y)
    assert trees.RegressionTree(depth, min_leaf).fit(X, y).predict(X) == pytest.approx(library.predict(X))
    assert trees.best_split(X, y, min_leaf) == pytest.approx((library.tree_.feature[0], library.tree_.threshold[0]))


def test_entropy_and_gain_agree_with_libraries(trees):
    labels, warm = trees.weather["weather"].to_numpy(str), trees.weather["temp_max"].to_numpy() > 15
    assert trees.entropy(labels) == pytest.approx(entropy(trees.weather["weather"].value_counts(), base=2))
    assert trees.information_gain(labels, warm) == pytest.approx(mutual_info_score(labels, warm) / np.log(2))


def test_lags_agree_with_pandas(trees):
    days = trees.weather[["temp_max", "wind"]]
    assert np.array_equal(trees.lagged(days.to_numpy(), 3), days.shift([1, 2, 3]).iloc[3:])


def test_category_split_agrees_with_trying_every_subset(trees):
    rng = np.random.default_rng(0)
    categories, y = rng.choice(list("abcdefg"), 60), rng.normal(size=60)

    def sse(side):
        left = np.isin(categories, side)
        return left.sum() * y[left].var() + (~left).sum() * y[~left].var()

    least = min(sse(side) for size in (1, 2, 3) for side in combinations("abcdefg", size))
    assert sse(trees.best_category_split(categories, y)) == pytest.approx(least)


def test_published_weather_curve(trees):
    train, validation = trees.weather_split(weather_validating_on_2015())
    train_rmse, validation_rmse = trees.depth_curve(train, validation, trees.DEPTHS)
    assert train_rmse == pytest.approx([3.24, 2.64, 1.67, 0.13, 0], abs=0.03)
    assert validation_rmse[:2] == pytest.approx([3.54, 3.11], abs=0.01)
    # Deep trees break many ties at random.
    assert validation_rmse[2:] == pytest.approx([3.55, 3.97, 4.03], abs=0.2)
    assert trees.rmse(validation[0][:, 0], validation[1]) == pytest.approx(2.91, abs=0.005)


def test_answer_keys_follow_from_the_weather_curve(trees):
    train, validation = trees.weather_split()
    train_rmse, validation_rmse = trees.depth_curve(train, validation, trees.DEPTHS)
    assert trees.DEPTHS[train_rmse.argmin()] == trees.least_bias
    assert trees.DEPTHS[validation_rmse.argmin()] == trees.best_depth
    assert trees.DEPTHS[np.argmax(np.diff(validation_rmse) > 0) + 1] == trees.overfit_depth
    assert validation_rmse.min() > trees.rmse(validation[0][:, 0], validation[1])


def test_published_concrete_errors(trees):
    errors = [
        [trees.rmse(LinearRegression().fit(*train).predict(Z), z), *trees.depth_curve(train, (Z, z), [2, 4, 8])[1]]
        for train, (Z, z) in concrete_splits(10)
    ]
    # Two means of ten splits differ with a standard deviation of about 0.2.
    assert np.mean(errors, axis=0) == pytest.approx([10.3, 12.3, 9.6, 7.4], abs=0.6)


@pytest.mark.parametrize(("degree", "bias_squared", "variance"), [(0, 0.50, 0.25), (1, 0.21, 1.69)])
def test_published_bias_and_variance_of_a_sine(trees, degree, bias_squared, variance):
    rng, grid = np.random.default_rng(0), np.linspace(-0.995, 0.995, 200)[:, None]

    def fit_predict(X, y, Z):
        return np.polyval(np.polyfit(X[:, 0], y, degree), Z[:, 0])

    predictions = trees.resampled_predictions(fit_predict, lambda: trees.draw_wave(2, 0, rng), grid, 8000)
    parts = trees.decompose(predictions, trees.wave(grid), trees.wave(grid))
    assert parts == pytest.approx((bias_squared, variance, 0), rel=0.06)

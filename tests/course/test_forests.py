import numpy as np
import pytest
from scipy import stats
from sklearn.ensemble import BaggingRegressor
from sklearn.neighbors import KernelDensity
from sklearn.tree import DecisionTreeRegressor
from support.course_rows import concrete_splits, weather_validating_on_2015
from support.reference import load_reference


@pytest.fixture
def forests():
    return load_reference("forests")


def test_interval_agrees_with_scipy(forests):
    values = forests.concrete_train[1][:100]
    library = stats.bootstrap([values], np.mean, method="percentile", random_state=np.random.default_rng(1))
    assert forests.mean_interval(values, 0.95, 10_000, 0) == pytest.approx(library.confidence_interval, abs=0.25)


def test_variance_of_average_agrees_with_simulation(forests):
    draws = np.random.default_rng(0).multivariate_normal(np.zeros(6), 4 * (0.3 + 0.7 * np.eye(6)), size=50_000)
    assert forests.variance_of_average(4, 0.3, 6) == pytest.approx(draws.mean(axis=1).var(), rel=0.03)


def test_audience_agrees_with_the_binomial_distribution(forests):
    exact = stats.binom.sf(5, 10, 0.6) + stats.binom.pmf(5, 10, 0.6) / 2
    assert forests.audience_accuracy(np.array([0.6, 0.4]), 10, 50_000, 0) == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(("rule", "setting"), [("all", None), ("third", 1 / 3), ("sqrt", "sqrt"), ("log2", "log2")])
def test_feature_counts_agree_with_scikit_learn(forests, rule, setting):
    for d in (1, 2, 8, 22, 100):
        library = DecisionTreeRegressor(max_features=setting).fit(np.zeros((2, d)), [0, 1])
        assert forests.feature_count(d, rule) == library.max_features_


def test_out_of_bag_error_agrees_with_scikit_learn(forests):
    X, y = forests.concrete_train
    library = BaggingRegressor(n_estimators=30, oob_score=True, random_state=0).fit(X, y)
    members = zip(library.estimators_, library.estimators_features_, strict=True)
    predictions = np.array([tree.predict(X[:, columns]) for tree, columns in members])
    ours = forests.out_of_bag_rmse(predictions, np.array(library.estimators_samples_), y)
    assert ours == pytest.approx(forests.rmse(library.oob_prediction_, y))


def test_joint_agrees_with_a_kernel_density(forests):
    rng = np.random.default_rng(0)
    votes, weights = rng.uniform(0, 30, size=(80, 2)), rng.exponential(size=80)
    density = KernelDensity(bandwidth=3).fit(votes, sample_weight=weights).score_samples(votes)
    assert np.array_equal(forests.find_joint(votes, weights, 3), votes[density.argmax()])


def test_published_weather_curve_from_our_forest_and_the_library(forests):
    published = np.array([[3.10, 3.34], [2.56, 2.96], [1.65, 2.86], [1.02, 2.80], [1.00, 2.85]])
    sets, depths = forests.weather_split(weather_validating_on_2015()), [2, 4, 8, 16, 32]
    ours = [forests.Forest(60, depth).fit(*sets[0]) for depth in depths]
    errors = np.array([[forests.rmse(forest.predict(X), y) for X, y in sets] for forest in ours])
    assert errors == pytest.approx(published, abs=0.12)
    assert forests.compare_depths(*sets, depths, 60)[1] == pytest.approx(published, abs=0.12)


def test_answer_keys_follow_from_the_weather_curves(forests):
    depths, (Z, z) = [2, 4, 8, 16, 32], forests.weather_validation
    tree, forest = (errors[:, 1] for errors in forests.compare_depths(forests.weather_train, (Z, z), depths, 40))
    assert depths[forest.argmax()] == forests.worst_depth
    assert tree[-1] > tree[1] + 0.4
    assert forest[-1] < min(forest[1], forests.rmse(Z[:, 0], z))


def test_published_concrete_error(forests):
    errors = [forests.rmse(forests.Forest(60).fit(*train).predict(Z), z) for train, (Z, z) in concrete_splits(10)]
    assert np.mean(errors) == pytest.approx(5.4, abs=0.5)


def test_a_forest_has_more_bias_than_one_full_tree_and_less_error(forests):
    rng = np.random.default_rng(0)
    Z = rng.uniform(size=(300, 6))
    guesses = {"tree": [], "forest": []}
    for seed in range(100):
        X = rng.uniform(size=(60, 6))
        y = X[:, 0] + X[:, 1] + rng.normal(0, 0.3, 60)
        guesses["tree"].append(DecisionTreeRegressor(random_state=seed).fit(X, y).predict(Z))
        guesses["forest"].append(forests.Forest(10, seed=seed).fit(X, y).predict(Z))
    tree, forest = (np.array(rows) - Z[:, 0] - Z[:, 1] for rows in guesses.values())
    assert np.mean(tree.mean(axis=0) ** 2) < np.mean(forest.mean(axis=0) ** 2)
    assert np.mean(tree**2) > np.mean(forest**2)

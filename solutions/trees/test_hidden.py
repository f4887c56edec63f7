from pathlib import Path

import numpy as np
import pandas as pd
import pytest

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

question = pytest.mark.question

DEPTHS = [2, 4, 8, 16, 32]


def sse(y, left):
    return sum(((side - side.mean()) ** 2).sum() for side in (y[left], y[~left]) if len(side))


def assert_best_split(student, reference, X, y, min_leaf=1):
    """Judges a split by its cost, so that ties may go either way. Returns its column and threshold."""
    split = assert_from_scratch(student.best_split, X, y, min_leaf, forbid=["sklearn.tree"])
    feature, threshold = as_array(split, (2,), name="The split")
    assert_that(feature in range(X.shape[1]), "The split's first part is not a column's index.")
    left = X[:, int(feature)] <= threshold
    assert_that(min(left.sum(), (~left).sum()) >= min_leaf, "One side of the split has too few rows.")
    best_feature, best_threshold = reference.best_split(X, y, min_leaf)
    least = sse(y, X[:, best_feature] <= best_threshold)
    assert_that(sse(y, left) <= least * (1 + 1e-5), "Another split has a smaller SSE.")
    return X[:, int(feature)], threshold


@question("best_split", weight=2, hint="Try every feature, and add up the two sides' sums of squares, not their means.")
def test_split_has_least_sse(student, reference, rng):
    """The split has the least SSE, whichever feature it is on."""
    for feature in range(4):
        X = rng.normal(size=(40, 4))
        assert_best_split(student, reference, X, 2 * X[:, feature] + rng.standard_t(3, size=40))


@question("best_split", hint="Equal values can't be parted. A threshold lies halfway between two distinct values.")
def test_split_with_repeated_values(student, reference, rng):
    """With repeated values, the threshold is halfway between distinct ones."""
    for _ in range(4):
        X = rng.integers(0, 4, size=(30, 3)) ** 2.0
        column, threshold = assert_best_split(student, reference, X, np.sort(rng.normal(size=30)))
        halfway = (column[column <= threshold].max() + column[column > threshold].min()) / 2
        assert_close(threshold, halfway, name="The threshold")


@question("best_split", hint="Exactly min_leaf rows on a side is allowed. With no allowed split, return None.")
def test_split_respects_min_leaf(student, reference, rng):
    """Each side keeps at least min_leaf rows."""
    X = rng.normal(size=(20, 1))
    for outlier in (X.argmin(), X.argmax()):
        assert_best_split(student, reference, X, rng.normal(size=20) + 100 * (np.arange(20) == outlier), min_leaf=4)
    assert_close(student.best_split(X[:7], rng.normal(size=7), 4), None)


@question("entropy", hint="Count each distinct label, however many there are, and use logarithms to base 2.")
def test_entropy(student, reference, rng):
    """Entropy of several uneven classes, of one class, and of no labels."""
    for labels in (rng.choice(["fog", "rain", "sun"], 50, p=[0.2, 0.2, 0.6]), rng.integers(-2, 3, 40), [7, 7], []):
        assert_close(student.entropy(np.array(labels)), reference.entropy(np.array(labels)), atol=1e-6)


@question("entropy", hint="Each side's entropy counts in proportion to its number of rows.")
def test_information_gain(student, reference, rng):
    """Gain of a lopsided split, and of a split with an empty side."""
    labels = rng.integers(0, 3, 60)
    for left in ((labels == 0) & (rng.random(60) < 0.7), rng.random(60) < 0.3, np.ones(60, bool)):
        assert_close(student.information_gain(labels, left), reference.information_gain(labels, left), atol=1e-6)


def assert_same_tree(student, reference, X, y, Z, *settings):
    tree = student.RegressionTree(*settings)
    assert_from_scratch(tree.fit, X, y, forbid=["sklearn.tree"])
    assert_close(tree.predict(Z), reference.RegressionTree(*settings).fit(X, y).predict(Z))


@question("tree", weight=2, hint="The root is at depth 0, and each leaf predicts the mean of its own rows.")
def test_tree_depths(student, reference, rng):
    """Trees of several depths, on three features."""
    X = rng.normal(size=(50, 3))
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=50)
    # Features may tie in a small node, and then only the training rows have one right prediction.
    for depth in (0, 1, 3):
        assert_same_tree(student, reference, X, y, X, depth)


@question("tree", hint="Follow the stored thresholds from the root. A value equal to a threshold goes left.")
def test_tree_on_new_rows(student, reference, rng):
    """New rows reach the right leaf, even those exactly on a threshold."""
    X, Z = rng.permutation(24)[:, None] * 2.0, np.arange(-3.0, 50.0)[:, None]
    assert_same_tree(student, reference, X, rng.normal(size=24), Z, 3)


@question("tree", hint="Pass min_leaf on at every level, and make a leaf when best_split returns None.")
def test_tree_stops(student, reference, rng):
    """A deep tree stops at min_leaf, and at rows that can't be told apart."""
    X, y = rng.normal(size=(30, 2)), rng.normal(size=30)
    assert_same_tree(student, reference, X, y, X, 30, 4)
    assert_same_tree(student, reference, np.sign(X), y, np.sign(X), 30)


@question("lagged", hint="A row starts with the day before its own, and never holds its own day.")
def test_lagged(student, reference, rng):
    """Any number of lags and of measurements."""
    for shape, n_lags in (((12, 3), 5), ((6, 1), 1), ((9, 2), 3)):
        values = rng.normal(size=shape)
        assert_close(student.lagged(values, n_lags), reference.lagged(values, n_lags))


def noisy_curve(rng, n):
    """One feature, so that no two splits tie and every right tree is the same."""
    X = rng.uniform(0, 6, size=(n, 1))
    return X, 3 * np.sin(X[:, 0]) + rng.normal(size=n)


@question("depth_curve", hint="Fit to the training rows only, and measure that same tree on both sets, as an RMSE.")
def test_depth_curve(student, reference, rng):
    """Training and validation RMSE for other data and other depths."""
    arguments = noisy_curve(rng, 60), noisy_curve(rng, 40), [3, 1, 6]
    assert_close(student.depth_curve(*arguments), reference.depth_curve(*arguments))


@question("depth_plot", hint="Draw the arguments, with depth along the x axis, and name each curve in the legend.")
def test_depth_plot(student, rng):
    """The plot shows the curves that it is given, rightly labelled, on a logarithmic depth axis."""
    depths, train, validation = [1, 3, 9, 27], rng.uniform(0, 2, 4), rng.uniform(2, 4, 4)
    plot = draw(student.plot_depth_curve, depths, train, validation)
    label = assert_plotted(plot, depths, train, what="the training error").label.lower()
    assert_plotted(plot, depths, validation, what="the validation error")
    assert_that("train" in label or "val" not in label, "The curves' labels are swapped.", observed="swapped")
    assert_scale(plot, x="log")
    assert_labelled(plot, legend=2)


def own_validation_curve(student):
    """What the student's plot showed, or None if their code can't draw it."""
    try:
        return as_array(student.depth_curve(*student.weather_split(), DEPTHS), (2, len(DEPTHS)))[1]
    except Exception:
        return None


@question("least_bias", hint="Bias is the error that remains in the average of many such trees.")
def test_least_bias(student):
    """Which depth has the least bias?"""
    why = {
        2: "A shallow tree is stable, but that is low variance. Four flat steps miss the trend on every training set.",
        4: "Validation error is bias² plus variance plus noise. The least total need not have the least bias.",
        8: "The training error is still falling after this depth, so the limit is still holding the tree back.",
    }
    explanation = "Bias falls as the tree gets more freedom. By depth 16 it is all but fully grown, so 16 counts too."
    assert_choice(student.least_bias, 32, also=[16], why=why, explanation=explanation)


@question("best_depth", hint="Which curve was measured on days that the tree had not seen?")
def test_best_depth(student):
    """Which depth forecasts best?"""
    # The runner-up is 0.25 °C behind on the reference's curve, so only the student's own curve can add a depth.
    own = own_validation_curve(student)
    close = [] if own is None else [DEPTHS[i] for i in np.argsort(own)[:2] if own[i] <= own.min() + 0.1]
    memorised = "A tiny training error shows that the tree has memorised its days, not that it can forecast new ones."
    why = {
        2: "The two curves are closest here, but both are high. A small gap is not a small error.",
        8: "This tree fits the training days better than a shallower one does, but look at the validation days.",
        16: memorised,
        32: memorised,
    }
    explanation = "Depth 4 has the least validation error, which is our estimate of the error on a new year."
    assert_choice(student.best_depth, 4, also=close, why=why, explanation=explanation)


@question("overfit_depth", hint="Overfitting is when a closer fit to the training rows makes new predictions worse.")
def test_overfit_depth(student):
    """Where does overfitting start?"""
    own = own_validation_curve(student)
    rises = [] if own is None else [DEPTHS[i + 1] for i in np.flatnonzero(np.diff(own) > 0)]
    late = "This tree does overfit, but the validation error had turned upwards before the training error neared zero."
    why = {
        2: "Both errors are high here, and more depth lowers both. That is underfitting.",
        4: "A gap between the curves is normal. The validation error is still falling here.",
        16: late,
        32: late,
    }
    explanation = "From depth 4 to depth 8 the training error falls while the validation error rises."
    assert_choice(student.overfit_depth, 8, also=rises[:1], why=why, explanation=explanation)


@question("resample", hint="Call draw() afresh for each model, and pass both parts of that one draw to fit_predict.")
def test_each_model_has_its_own_training_set(student, rng):
    """Each row comes from a model trained on a fresh training set."""
    drawn, Z = [], rng.normal(size=(4, 2))

    def draw_rows():
        drawn.append((rng.normal(size=(5, 2)), rng.normal(size=5)))
        return drawn[-1]

    def fit_predict(X, y, Z):
        return np.asarray(Z) @ np.linalg.lstsq(X, y)[0]

    rows = as_array(student.resampled_predictions(fit_predict, draw_rows, Z, 6), (6, 4))
    sources = {i for row in rows for i, pair in enumerate(drawn) if np.allclose(row, fit_predict(*pair, Z), atol=1e-4)}
    assert_that(len(sources) == 6, "The rows don't each come from a training set of their own.", observed=len(sources))


@pytest.mark.parametrize(
    "part",
    [
        pytest.param(part, marks=question("decompose", title=title, hint=hint))
        for part, title, hint in [
            (0, "Bias² is right.", "Average the models first, then compare with the truth, and then square."),
            (1, "The variance is right.", "It is the spread across the R models at one point, divided by R."),
            (2, "The noise is right.", "Noise is between the observations and the truth. No model comes into it."),
        ]
    ],
)
def test_decompose(student, reference, rng, part):
    truth = rng.normal(size=9)
    arguments = 0.5 * truth + rng.normal(size=(5, 9)), truth, truth + rng.normal(size=9)
    parts = as_array(student.decompose(*arguments), (3,))
    assert_close(parts[part], reference.decompose(*arguments)[part], name=f"Part {part + 1} of the result")


@question("missing_variance", hint="Which quantities add up, in the formula above the question?")
def test_missing_variance(student):
    """Find the variance."""
    why = {
        0: "The parts add up as squares: it is the mean squared error that splits in three, not its root.",
        12**0.5: "That is the standard deviation of the predictions. The variance is its square.",
        14: "The bias enters the sum squared.",
        16: "That is all of the model's own error, and some of it is bias.",
        21: "Some of that is noise, which no model can remove.",
    }
    assert_number(student.missing_variance, 12, within=0.05, why=why, explanation="5² = 2² + variance + 3².")


@question("more_points", hint="Picture the grey lines when each is fitted to 100 points. Where do they gather?")
def test_more_points(student):
    """A constant or a line, and why?"""
    why = {
        "a": "The constant wins on two points only because a line through two points swings so wildly.",
        "c": "Each model settles on the best fit of its own kind, and those two fits are not equally good.",
    }
    assert_choice(student.more_points, "b", why=why)
    why = {
        "a": "No amount of data lets a constant or a line bend into a sine wave.",
        "b": "More data steadies a model, but doesn't change the shapes that it can take.",
        "d": "There is no noise here, and still neither model can reach zero error.",
    }
    explanation = "With 100 points both variances are tiny, which leaves bias² of about 0.5 against about 0.2."
    assert_choice(student.more_points_reason, "c", why=why, explanation=explanation)


@question("learning_curve", hint="The training error is on the first n rows only; the validation set never shrinks.")
def test_learning_curve(student, reference, rng):
    """Learning curves for other data, sizes and depths."""
    train, validation = noisy_curve(rng, 70), noisy_curve(rng, 40)
    for arguments in (([10, 30, 70], 2), ([25, 50], 4)):
        expected = reference.learning_curve(train, validation, *arguments)
        assert_close(student.learning_curve(train, validation, *arguments), expected)


@question("more_data", hint="Carry each of the four curves on to the right. Which have levelled off?")
def test_more_data(student):
    """What would more data do?"""
    why = {
        "a": "At depth 2 the curves have nearly met. What is left is bias, which more data doesn't cure.",
        "b": "More rows are harder to fit with four leaves, not easier.",
        "d": "The gap comes from variance, and more data reduces variance.",
    }
    explanation = "The deep tree's curves close in on each other from both sides. The shallow tree's have already met."
    assert_choice(student.more_data, {"c", "e"}, why=why, explanation=explanation)


@question("concrete", hint="Choose the depth and leaf size by validation, and train on the arguments, not on globals.")
def test_held_out_rmse(student):
    """RMSE on mixes that the model has never seen."""
    train = pd.read_csv("data/concrete.csv").iloc[:, :9].to_numpy(float)
    held_out = pd.read_csv(Path(__file__).with_name("held_out_concrete.csv")).to_numpy(float)
    regression_target(
        student.train_concrete,
        train=(train[:, :8], train[:, 8]),
        held_out=(held_out[:, :8], held_out[:, 8]),
        # Over 30 seeds, trees of depth 7 or more score 6.0 to 7.6, and 5.9 to 6.7 with water ratios. Depth 6 scores
        # 8.1 to 8.3, depth 4 10.1 (8.3 with the ratios), and depth 2 12.6. The public test has the same tiers: the
        # validation mixes are harder for deep trees only, so looser ones would promise shallow trees too much.
        tiers={11.5: 0.3, 8.6: 0.6, 7.9: 1.0},
        claimed=getattr(student, "claimed_error", None),
    )


@pytest.mark.parametrize(
    "k", [pytest.param(k, marks=question("categories", title=f"The best split of {k} categories.")) for k in (7, 40)]
)
def test_category_split(student, reference, rng, k):
    names = np.array([f"town {i}" for i in range(k)])
    for _ in range(3):
        codes = np.concatenate([np.arange(k), rng.choice(k, 150, p=rng.dirichlet(np.ones(k)))])
        categories, y = names[codes], 10 + rng.exponential(3, k)[codes] + rng.normal(size=len(codes))
        side = student.best_category_split(categories, y)
        side = as_array(sorted(side) if isinstance(side, set | frozenset) else side, (None,), numeric=False)
        least = sse(y, np.isin(categories, reference.best_category_split(categories, y)))
        assert_that(
            sse(y, np.isin(categories, side)) <= least * (1 + 1e-5),
            "Another split has a smaller SSE.",
            hint="Find an order for the categories in which the best split is a single cut, and try every cut.",
            observed=sorted(side.tolist()),
        )

import numpy as np
import pandas as pd
import pytest

from autograder.testing import (
    as_array,
    assert_choice_form,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
    assert_plotted,
    assert_scale,
    assert_that,
    draw,
    regression_target,
)

question = pytest.mark.question

X = np.array([[1.0], [2.0], [3.0], [4.0]])
y = np.array([0.0, 2.0, 10.0, 12.0])
VALIDATION = np.array([[0.0], [9.0]]), np.array([4.0, 8.0])


@question("best_split", hint="The threshold lies halfway between two neighbouring values.")
def test_split_of_four_points(student):
    """Four points split between the low pair and the high pair."""
    split = assert_from_scratch(student.best_split, np.column_stack([[5, 7, 5, 7], X]), y, forbid=["sklearn.tree"])
    assert_close(split, (1, 2.5))


@question("best_split", hint="No threshold can come between equal values.")
def test_no_split_of_equal_rows(student):
    """Rows that are all alike can't be split."""
    assert_close(student.best_split(np.ones((4, 1)), y), None)


@question("entropy", hint="Bits need logarithms to base 2.")
def test_entropy_of_a_coin(student):
    """A fair coin has one bit of entropy, and a perfect split gains all of it."""
    labels = np.array(["heads", "heads", "tails", "tails"])
    assert_close(student.entropy(labels), 1.0)
    assert_close(student.information_gain(labels, np.array([True, True, False, False])), 1.0)


@question("tree", hint="Depth 1 means one split. Each leaf predicts its mean, and `fit` returns self.")
def test_small_trees(student):
    """Trees of depth 1 and 2 on four points."""
    assert_close(student.RegressionTree(1).fit(X, y).predict(X), [1.0, 1.0, 11.0, 11.0])
    assert_close(student.RegressionTree(2).fit(X, y).predict(X), y)


@question("lagged", hint="The first row belongs to day 2, and holds day 1 and then day 0.")
def test_two_lags(student):
    """Two lags of four days."""
    days = np.array([[0.0, 10.0], [1.0, 11.0], [2.0, 12.0], [3.0, 13.0]])
    assert_close(student.lagged(days, 2), [[1, 11, 0, 10], [2, 12, 1, 11]])


@question("depth_curve", hint="Return the training errors first, then the validation errors.")
def test_depth_curve_of_four_points(student):
    """Errors at depths 1 and 2 on four points."""
    assert_close(student.depth_curve((X, y), VALIDATION, [1, 2]), ([1.0, 0.0], [3.0, 4.0]))


@question("depth_plot", hint="Draw the arguments, not variables from another cell.")
def test_depth_plot(student):
    """The plot has both curves, a logarithmic depth axis, labels and a legend."""
    plot = draw(student.plot_depth_curve, [1, 2, 4], np.array([3.0, 2.0, 1.0]), np.array([4.0, 3.0, 5.0]))
    assert_plotted(plot, [1, 2, 4], [3, 2, 1], what="the training error")
    assert_plotted(plot, [1, 2, 4], [4, 3, 5], what="the validation error")
    assert_scale(plot, x="log")
    assert_labelled(plot, legend=2)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=question(name)) for name in ("least_bias", "best_depth", "overfit_depth")]
)
def test_depth_form(student, name):
    """The answer is one of the five depths. This doesn't say whether it is right."""
    assert_choice_form(getattr(student, name), [2, 4, 8, 16, 32])


@question("resample", hint="The result has a row for each model and a column for each query point.")
def test_resampled_shape(student):
    """Three models at two query points."""
    predictions = student.resampled_predictions(lambda X, y, Z: np.full(len(Z), 6.0), lambda: (X, y), X[:2], 3)
    assert_close(predictions, np.full((3, 2), 6.0))


@question("decompose", hint="The models predict 1 and 5, the truth is 0, and 1 was observed.")
def test_decompose_one_point(student):
    """Two models at one query point."""
    assert_close(student.decompose(np.array([[1.0], [5.0]]), np.array([0.0]), np.array([1.0])), (9.0, 4.0, 1.0))


@question("missing_variance")
def test_missing_variance_form(student):
    """The answer is a number. This doesn't say whether it is right."""
    assert_number_form(student.missing_variance)


@question("more_points")
def test_more_points_form(student):
    """Each answer is one letter. This doesn't say whether they are right."""
    assert_choice_form(student.more_points, "abc")
    assert_choice_form(student.more_points_reason, "abcd")


@question("learning_curve", hint="Return the training errors first, then the validation errors.")
def test_learning_curve_of_four_points(student):
    """Errors of a stump on the first two rows, and on all four."""
    assert_close(student.learning_curve((X, y), VALIDATION, [2, 4], 1), ([0.0, 1.0], [26**0.5, 3.0]))


@question("more_data")
def test_more_data_form(student):
    """The answer is one or more letters. This doesn't say whether they are right."""
    assert_choice_form(student.more_data, "abcde", several=True)


@question("concrete", hint="Try other depths and leaf sizes, or a feature that the tree can't make for itself.")
def test_validation_rmse(student):
    """Your likely tier, from the validation mixes."""
    table = pd.read_csv("data/concrete.csv")
    train, validation = (table[table["split"] == part].iloc[:, :9].to_numpy(float) for part in ("train", "validation"))
    regression_target(
        student.train_concrete,
        train=(train[:, :8], train[:, 8]),
        held_out=(validation[:, :8], validation[:, 8]),
        tiers={11.5: 0.3, 8.6: 0.6, 7.9: 1.0},
        claimed=getattr(student, "claimed_error", None),
    )


@question("categories", hint="Return the names of the categories on one side.")
def test_three_categories(student):
    """Rain is split from fog and sun."""
    side = student.best_category_split(np.array(["fog", "rain", "sun", "sun"]), np.array([9.0, 1.0, 10.0, 11.0]))
    names = set(as_array(list(side), (None,), numeric=False).tolist())
    assert_that(names in ({"rain"}, {"fog", "sun"}), "One side should hold rain alone.")

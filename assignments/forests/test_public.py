import numpy as np
import pandas as pd
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice_form,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
    assert_plotted,
    assert_that,
    draw,
    regression_target,
)

question = pytest.mark.question

READY_MADE = ["sklearn.ensemble.BaggingRegressor", "sklearn.ensemble.RandomForestRegressor"]
X = np.arange(20.0)[:, None]
y = np.repeat([0.0, 10.0], 10)


@question("bootstrap", hint="Return a row of n integers for each round.")
def test_bootstrap_shape(student):
    """Three samples of five rows."""
    samples = as_array(student.bootstrap_samples(5, 3, 0), (3, 5))
    assert_that(samples.dtype.kind in "iu" and set(samples.flat) <= set(range(5)), "Row numbers run from 0 to 4.")


@question("interval", hint="The interval is for the mean, so it is much narrower than the values themselves.")
def test_interval_of_coin_tosses(student):
    """After 50 heads in 100 tosses, the 95% interval is about 0.4 to 0.6."""
    assert_close(student.mean_interval(np.repeat([0.0, 1.0], 50), 0.95, 1000, 0), (0.4, 0.6), atol=0.03)


@question("left_out")
def test_left_out_form(student):
    """The answer is a number. This doesn't say whether it is right."""
    assert_number_form(student.left_out)


@question("average", hint="The double sum has n² terms, of which n have i = j.")
def test_average_at_the_extremes(student):
    """Independent models divide the variance by n, and identical ones leave it alone."""
    assert_close(student.variance_of_average(8.0, 0.0, 4), 2.0)
    assert_close(student.variance_of_average(8.0, 1.0, 4), 8.0)


@question("best_change")
def test_best_change_form(student):
    """The answer is one letter. This doesn't say whether it is right."""
    assert_choice_form(student.best_change, "abcd")


@question("audience", hint="Return the share of the polls that option 0 wins.")
def test_audience_of_one(student):
    """An audience of one is right as often as its only member."""
    assert_between(student.audience_accuracy(np.array([0.7, 0.2, 0.1]), 1, 1000, 0), 0.62, 0.78)


@question("wise_crowds")
def test_wise_crowds_form(student):
    """The answer is one or more letters. This doesn't say whether they are right."""
    assert_choice_form(student.wise_crowds, "abcde", several=True)


@question("bagging", hint="`fit` sets self.samples and self.trees, and returns self.")
def test_bagging_a_step(student):
    """Three trees learn a step."""
    bag = assert_from_scratch(student.Bagging(n_trees=3).fit, X, y, forbid=READY_MADE)
    assert_that(bag is not None, "`fit` should return self.")
    as_array(bag.samples, (3, 20), name="`samples`")
    assert_that(len(bag.trees) == 3, "`trees` should hold three trees.")
    assert_close(bag.predict(X[[0, 19]]), [0.0, 10.0])


@question("forest", hint="Round down, and give the count to the tree as max_features.")
def test_feature_counts(student):
    """The four rules for 100 features, and a tree that follows one."""
    assert_close([student.feature_count(100, rule) for rule in ("all", "third", "sqrt", "log2")], [100, 33, 10, 6])
    tree = student.Forest(rule="third").new_tree(6, 0).fit(np.tile(X, 6), y)
    assert_close(tree.max_features_, 2, name="The number of features that the tree considers")


@question("out_of_bag", hint="Only the second tree may predict row 0, and only the first may predict row 1.")
def test_out_of_bag_by_hand(student):
    """Two trees and two rows."""
    predictions, samples = np.array([[0.0, 7.0], [3.0, 10.0]]), np.array([[0, 0], [1, 1]])
    assert_close(student.out_of_bag_rmse(predictions, samples, np.array([0.0, 10.0])), 3.0)


@question("compare", hint="Each result has a row for each depth: the training RMSE, then the validation RMSE.")
def test_compare_on_a_step(student):
    """The tree fits a step exactly, and misses by 1 when the step is raised by 1."""
    tree, forest = as_array(student.compare_depths((X, y), (X, y + 1), [1, 2, 3], 2), (2, 3, 2))
    assert_close(tree, [[0.0, 1.0]] * 3, name="The tree's RMSE")


@question("compare_plot", hint="Each column of each argument is one curve.")
def test_comparison_plot(student):
    """The plot has four curves, labels and a legend."""
    tree, forest = np.array([[3.0, 4.0], [2.0, 5.0], [0.0, 6.0]]), np.array([[3.5, 4.5], [2.5, 4.0], [1.0, 3.5]])
    plot = draw(student.plot_comparison, [1, 2, 4], tree, forest)
    for curve in [*tree.T, *forest.T]:
        assert_plotted(plot, [1, 2, 4], curve, what="all four curves")
    assert_labelled(plot, legend=4)


@question("worst_depth")
def test_worst_depth_form(student):
    """The answer is one of the five depths. This doesn't say whether it is right."""
    assert_choice_form(student.worst_depth, [2, 4, 8, 16, 32])


@question("least_bias")
def test_least_bias_form(student):
    """Each answer is one letter. This doesn't say whether they are right."""
    assert_choice_form(student.least_bias, "abc")
    assert_choice_form(student.least_bias_reason, "abcd")


@question("overfitting")
def test_overfitting_form(student):
    """The answer is one letter. This doesn't say whether it is right."""
    assert_choice_form(student.overfitting, "abcde")


@question("concrete", hint="Try more trees, deeper trees, another share of the features, or a ratio as a feature.")
def test_validation_rmse(student):
    """Your likely tier, from the validation mixes."""
    table = pd.read_csv("data/concrete.csv")
    train, validation = (table[table["split"] == part].iloc[:, :9].to_numpy(float) for part in ("train", "validation"))
    regression_target(
        student.train_concrete,
        train=(train[:, :8], train[:, 8]),
        held_out=(validation[:, :8], validation[:, 8]),
        tiers={8.0: 0.3, 7.0: 0.6, 5.9: 1.0},
        claimed=getattr(student, "claimed_error", None),
    )


@question("depth_features", hint="The pixel is 2 m away, so an offset of 2 moves one pixel.")
def test_depth_features_by_hand(student):
    """One pixel of a tiny image, with one probe off its edge."""
    image = np.array([[2.0, 3.0], [7.0, 5.0]])
    offsets = np.array([[[2.0, 0.0], [0.0, 2.0]], [[0.0, 8.0], [0.0, 0.0]]])
    assert_close(student.depth_features(image, np.array([[0, 0]]), offsets), [[4.0, 8.0]])


@question("body_parts", hint="Use the same offsets in `fit` and `predict`. Try more of them, or another spread.")
def test_body_parts(student):
    """The mean share of each part that is named rightly, on four new people, reaches 75%."""
    images, parts = student.make_people(20, 0)
    classifier = student.PartClassifier().fit(images[:16], parts[:16])
    named = as_array([classifier.predict(image) for image in images[16:]], (4, 48, 48), name="The predictions")
    shares = [np.mean(named[parts[16:] == part] == part) for part in range(1, 6)]
    assert_between(np.mean(shares), 0.75, name="The mean share")


@question("joints", hint="Return one of the votes, not their mean.")
def test_joint_ignores_a_stray_vote(student):
    """The middle of three close votes wins, and a stray one changes nothing."""
    votes = np.array([[5, 4], [5, 5], [5, 6], [40, 40]])
    assert_close(student.find_joint(votes, np.ones(4), 2.0), [5, 5])

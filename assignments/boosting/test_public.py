import numpy as np
import pytest

from autograder.testing import (
    assert_choice_form,
    assert_close,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
    assert_plotted,
    assert_that,
    classification_target,
    draw,
)

question = pytest.mark.question

READY_MADE = ["sklearn.ensemble.AdaBoostClassifier", "sklearn.ensemble.GradientBoostingClassifier"]


@question("probability", hint="The one positive row carries three quarters of the weight.")
def test_probability_of_three_rows(student):
    """One heavy row outweighs two light ones."""
    assert_close(student.weighted_probability(np.array([1, -1, -1]), np.array([6.0, 1.0, 1.0])), 0.75)


@question("stump", hint="Return (feature, threshold, sign), where sign is the prediction above the threshold.")
def test_stump_follows_the_weight(student):
    """The stump gives up the lightest row."""
    X, y, w = np.array([[1.0], [2.0], [3.0]]), np.array([-1, 1, -1]), np.array([0.1, 0.5, 0.4])
    assert_close(assert_from_scratch(student.best_stump, X, y, w, forbid=["sklearn.tree"]), (0, 2.5, -1))


@question("three_learners", hint="The first learner gets only the last row wrong.")
def test_three_learners_on_three_rows(student):
    """The weights and the vote for three rows."""
    y, h1, h2 = np.array([1, 1, -1]), np.array([1, 1, 1]), np.array([1, -1, -1])
    assert_close(student.second_weights(y, h1), [0.25, 0.25, 0.5])
    assert_close(student.third_weights(h1, h2), [0.0, 0.5, 0.5])
    assert_close(student.majority(h1, h2, np.array([-1, 1, -1])), [1, 1, -1])


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=question(name)) for name in ("vote_error", "after_reweighting")]
)
def test_number_form(student, name):
    """The answer is a number. This doesn't say whether it is right."""
    assert_number_form(getattr(student, name))


@question("score", hint="Use the natural logarithm, and clip before you divide.")
def test_three_scores(student):
    """An even leaf, a confident leaf and a pure leaf."""
    assert_close(student.half_log_odds(np.array([0.5, 0.9, 0.0])), [0.0, 1.0986, -3.4534], atol=1e-3)


@question("reweight", hint="The wrong row gains weight, and the new weights sum to 1.")
def test_reweight_two_rows(student):
    """One row is right and one is wrong."""
    assert_close(student.reweight(np.array([0.5, 0.5]), np.array([1, -1]), np.ones(2)), [0.1192, 0.8808], atol=1e-3)


@question("adaboost", hint="Each row of staged_scores is the total so far, and `fit` returns self.")
def test_two_rounds(student):
    """Two stumps learn an interval, which one can't."""
    X, y = np.arange(6.0)[:, None], np.array([-1, -1, -1, 1, 1, -1])
    booster = assert_from_scratch(student.RealAdaBoost(rounds=2).fit, X, y, forbid=READY_MADE)
    assert_that(booster is not None, "`fit` should return self.")
    assert_close(booster.staged_scores(X[[0, 3, 5]]), [[-3.453, 0.347, 0.347], [-2.102, 1.698, -3.107]], atol=0.01)
    assert_close(booster.predict(X), y)


@question("staged_errors", hint="Return one error for each round, as a share of the rows.")
def test_errors_of_two_rounds(student):
    """Two rounds on four rows."""
    scores = np.array([[1.0, 1.0, 1.0, 1.0], [2.0, 0.5, -0.5, 0.5]])
    assert_close(student.staged_errors(scores, np.array([1, 1, -1, -1])), [0.5, 0.25])


@question("rounds_plot", hint="The first round is round 1, not round 0.")
def test_rounds_plot(student):
    """The plot has both curves, labels and a legend."""
    plot = draw(student.plot_rounds, np.array([0.4, 0.2, 0.1]), np.array([0.5, 0.3, 0.35]))
    assert_plotted(plot, [1, 2, 3], [0.4, 0.2, 0.1], what="the training error")
    assert_plotted(plot, [1, 2, 3], [0.5, 0.3, 0.35], what="the validation error")
    assert_labelled(plot, legend=2)


@question("what_falls")
def test_what_falls_form(student):
    """Each answer is one letter. This doesn't say whether they are right."""
    assert_choice_form(student.what_falls, "abc")
    assert_choice_form(student.what_falls_reason, "abcd")


@question("stumps_suffice")
def test_stumps_suffice_form(student):
    """The answer is one or more letters. This doesn't say whether they are right."""
    assert_choice_form(student.stumps_suffice, "abcde", several=True)


@question("best_rounds")
def test_best_rounds_form(student):
    """The answer is one of the four numbers. This doesn't say whether it is right."""
    assert_choice_form(student.best_rounds, [1, 5, 50, 300])


@question("why_overfit")
def test_why_overfit_form(student):
    """The answer is one letter. This doesn't say whether it is right."""
    assert_choice_form(student.why_overfit, "abcd")


@question("rivals", hint="Copy the keys from the docstring.")
def test_rivals_names(student):
    """There are six rivals, with the right names."""
    names = {"naive Bayes", "logistic", "neighbours", "SVM", "tree", "forest"}
    assert_close(set(student.make_rivals()), names, name="The set of keys")


@question("normalise", hint="The baseline scores 0, and the best model scores 1.")
def test_normalise_one_problem(student):
    """Three models on one problem."""
    assert_close(student.normalised_scores(np.array([[0.6, 0.9, 0.7]]), np.array([0.5])), [[0.25, 1.0, 0.5]])


@question("puzzle", hint="Plot the error against the rounds, for trees of several depths.")
def test_error_on_a_public_puzzle(student):
    """Your likely tier, from the puzzle with seed 0."""
    train, validation = student.make_puzzle(0)
    classification_target(
        student.train_puzzle,
        train=train,
        held_out=validation,
        tiers={0.17: 0.3, 0.11: 0.6, 0.08: 1.0},
        claimed=getattr(student, "claimed_error", None),
    )


@question("cascade", hint="A score that equals the threshold passes.")
def test_small_cascade(student):
    """A threshold that keeps half of the positives, and a cascade of two stages."""
    assert_close(student.stage_threshold(np.array([4.0, 3.0, 2.0, 1.0, 9.0]), np.array([1, 1, 1, 1, -1]), 0.5), 3.0)
    X, stages = np.array([[1.0, 5.0], [0.0, 5.0], [2.0, 0.0]]), [lambda X: X[:, 0], lambda X: X[:, 1]]
    assert_close(student.cascade_predict(stages, [1.0, 3.0], X), [1, -1, -1])

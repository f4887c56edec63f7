import numpy as np
import pytest

from autograder.testing import (
    as_array,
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

TIERS = {0.30: 0.2, 0.22: 0.5, 0.18: 0.75, 0.15: 1.0}


@pytest.fixture
def corners():
    """Three classes of two rows each, and a new row near each class."""
    H = np.array([[1.0, 0, 0], [1, 1, 1], [1, 6, 0], [1, 7, 1], [1, 0, 6], [1, 1, 7]])
    return H, np.array([2, 2, 5, 5, 9, 9]), np.array([[1.0, 0.5, 6], [1, 0.5, 0.5], [1, 6, 0.5]])


@pytest.mark.question("word_counts")
def test_word_counts(student):
    """Two texts and three words."""
    counts = student.word_counts(["Good, good food.", "Bad food"], ["good", "bad", "food"])
    assert_close(counts, [[2, 0, 1], [0, 1, 1]], hint="words() deals with capitals and punctuation.")


@pytest.mark.question("classify")
def test_classify(student):
    """Scores of 3, −1 and 0."""
    labels = student.classify(np.array([1.0, -2.0]), np.array([[1.0, -1.0], [1.0, 1.0], [1.0, 0.5]]))
    assert_close(labels, [1, -1, 1], hint="A score of 0 counts as +1.")


@pytest.mark.question("boundary")
def test_boundary(student):
    """Three reviews, and the boundary on which "awful" is one more than "awesome"."""
    counts = np.array([[3, 0], [0, 2], [1, 4]])
    plot = draw(student.plot_boundary, np.array([2.0, 2.0, -2.0]), counts, np.array([1, -1, -1]))
    assert_plotted(plot, *counts.T, what="the reviews")
    lines = [series for series in plot.series if series.kind in ("line", "outline")]
    found = any(np.allclose(line.y, line.x + 1, atol=1e-3) for line in lines)
    assert_that(found, "No line lies on the boundary.", hint='Set the score to 0, and solve for the count of "awful".')
    assert_labelled(plot)


@pytest.mark.question("perceptron")
def test_perceptron(student):
    """Two rows, of which only one is ever misclassified at a time."""
    path = student.perceptron(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1, -1]), np.random.default_rng(0), 50)
    hint = "At w = 0 every score is 0, so every row is classified as +1. Keep a separate copy of w at each step."
    assert_close(path, [[0.0, 0.0], [-1.0, -2.0], [0.0, -2.0]], hint=hint)


@pytest.mark.question("perceptron")
def test_perceptron_gives_up(student):
    """On two rows that contradict each other, it stops after max_updates."""
    path = student.perceptron(np.ones((2, 1)), np.array([1, -1]), np.random.default_rng(0), 3)
    assert_close(path, [[0.0], [-1.0], [0.0], [-1.0]], hint="Three updates make a path of four rows.")


@pytest.mark.question("pocket")
def test_pocket(student):
    """The best of three weight vectors is the second."""
    path, H = np.array([[0.0, 0.0], [-1.0, 1.0], [-5.0, 1.0]]), np.array([[1.0, 0.0], [1.0, 2.0], [1.0, 3.0]])
    assert_close(student.pocket(path, H, np.array([-1, 1, 1])), [-1.0, 1.0], hint="Return the weights themselves.")


@pytest.mark.question("least_squares")
def test_least_squares(student):
    """Four points on a line."""
    H, y = np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 2.0], [1.0, 3.0]]), np.array([-1, -1, 1, 1])
    assert_close(student.least_squares(H, y), [-1.2, 0.8], hint="Return the weights alone, and use H as it is.")


@pytest.mark.question("transform")
def test_transform(student):
    """The six features of the point (2, 3) at degree 2, in any order, from scratch."""
    H = assert_from_scratch(student.polynomial_transform, np.array([[2.0, 3.0]]), 2, forbid=["sklearn.preprocessing"])
    hint = "Include the constant and the mixed product, once each."
    assert_close(np.sort(as_array(H, (1, 6), hint=hint)[0]), [1.0, 2, 3, 4, 6, 9], name="The sorted row", hint=hint)


@pytest.mark.question("error_curve")
def test_error_curve(student):
    """Four training points that a line separates, and four validation points of which it misses one."""
    X, y = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]), np.array([-1, -1, 1, 1])
    curves = student.error_curve(X, y, X / 2, np.array([-1, 1, 1, 1]), [1])
    assert_close(curves, ([0.0], [0.25]), hint="Return the training errors first, as shares from 0 to 1.")


@pytest.mark.question("atoll")
def test_atoll(student):
    """Your likely tier: trained on 600 probes of the notebook's atoll, and measured on its other 2,000."""
    X, y = student.make_atoll(1, 2600)
    classification_target(
        student.train,
        train=(X[:600], y[:600]),
        held_out=(X[600:], y[600:]),
        tiers=TIERS,
        claimed=getattr(student, "claimed_error", None),
        hint="Learn from the arguments X and y. Draw the error curve again, with all 600 probes.",
    )


@pytest.mark.question("one_against_all")
def test_one_against_all(student, corners):
    """Three classes, called 2, 5 and 9."""
    assert_close(student.one_against_all(*corners), [9, 2, 5], hint="Return labels, not their positions.")


@pytest.mark.question("one_against_one")
def test_one_against_one(student, corners):
    """Three classes, called 2, 5 and 9."""
    assert_close(student.one_against_one(*corners), [9, 2, 5], hint="Return labels, not their positions.")


@pytest.mark.question("tipping_point")
def test_tipping_point_form(student):
    """The answer is a number."""
    assert_number_form(student.tipping_point)


@pytest.mark.question("disagreement")
def test_disagreement_form(student):
    """The answer is one of the options."""
    assert_choice_form(student.disagreement, "abcd")


@pytest.mark.question("far_point")
def test_far_point_form(student):
    """The answer and the reason are each one of the options."""
    assert_choice_form(student.far_point, "abcd")
    assert_choice_form(student.far_point_reason, "abcd")


@pytest.mark.question("vc_bound")
def test_vc_bound_form(student):
    """The answer is a number."""
    assert_number_form(student.vc_bound)


@pytest.mark.question("best_degree")
def test_best_degree_form(student):
    """The answer is one of the seven degrees."""
    assert_choice_form(student.best_degree, [1, 2, 4, 6, 9, 12, 15])


@pytest.mark.question("price")
def test_price_form(student):
    """The answer is one or more of the options."""
    assert_choice_form(student.price, "abcde", several=True)


@pytest.mark.question("snooping")
def test_snooping_form(student):
    """The answer is one or more of the options."""
    assert_choice_form(student.snooping, "abcde", several=True)

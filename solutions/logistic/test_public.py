import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from autograder.testing import (
    assert_choice_form,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_labelled,
    assert_no_overflow,
    assert_number_form,
    assert_scale,
    assert_that,
    assert_unchanged,
    classification_target,
    draw,
)

CLASSIFIERS = [f"sklearn.{name}" for name in ("linear_model", "naive_bayes", "svm", "ensemble", "neural_network")]
X = np.array([[1.0, 2.0], [1.0, -1.0], [1.0, 0.5], [1.0, 1.0]])
Y = np.array([1, -1, 1, -1])
W = np.array([0.5, -1.0])
TEXTS = ["A good film", "A bad, bad, bad film", "A mess"]
SPARSE_HINT = "A sparse array works with `@` and `.shape`, but not with `np.dot` or `len`."


@pytest.mark.question("sigmoid")
def test_sigmoid_values(student):
    """The sigmoid of −2, 0 and 2."""
    result = assert_from_scratch(student.sigmoid, np.array([-2.0, 0.0, 2.0]), forbid="scipy.special.expit")
    assert_close(result, [0.119203, 0.5, 0.880797])
    assert_close(student.sigmoid(2.0), 0.880797, hint="A plain number has to work too.")


@pytest.mark.question("sigmoid", hint="Never raise e to a large positive power, even in a branch that isn't used.")
def test_sigmoid_of_a_thousand(student):
    """Nothing overflows at ±1000."""
    assert_no_overflow(student.sigmoid, np.array([-1000.0, 1000.0]))


@pytest.mark.question("cross_entropy")
def test_losses_of_four_points(student):
    """The likelihood and the cross-entropy of four points."""
    assert_close(student.likelihood(W, X, Y), 0.0103575, rtol=1e-4)
    assert_close(student.cross_entropy(W, X, Y), 1.142513)


@pytest.mark.question("cross_entropy")
def test_a_confident_mistake(student):
    """One example with a margin of −1000 costs 1000."""
    assert_close(student.cross_entropy(np.array([1000.0]), np.ones((1, 1)), np.array([-1])), 1000.0)


@pytest.mark.question("cross_entropy", hint=SPARSE_HINT)
def test_loss_of_sparse_points(student):
    """The cross-entropy of the same four points, in a sparse array."""
    assert_close(student.cross_entropy(W, sparse.csr_array(X), Y), 1.142513)


@pytest.mark.question("gradient")
def test_gradient_of_four_points(student):
    """The gradient on four points."""
    assert_close(student.gradient(W, X, Y), [-0.030615, -0.581296], atol=1e-5)


@pytest.mark.question("gradient", hint=SPARSE_HINT)
def test_gradient_of_sparse_points(student):
    """The gradient on the same four points, in a sparse array."""
    assert_close(student.gradient(W, sparse.csr_array(X), Y), [-0.030615, -0.581296], atol=1e-5)


@pytest.mark.question("descend")
def test_descent_on_a_bowl(student):
    """When the gradient is w, a rate of 0.5 halves the weights until the tolerance or the cap is reached."""
    assert_close(student.descend(lambda w: w, np.array([8.0, 0.0]), 0.5, 2, 0.0), ([2.0, 0.0], 2))
    assert_close(student.descend(lambda w: w, np.array([8.0, 0.0]), 0.5, 100, 1.5), ([1.0, 0.0], 3))


@pytest.mark.question("descend_fixed_step")
def test_two_unit_steps(student):
    """Two steps of length 1, from (3, 4) towards the origin."""
    assert_close(student.descend_fixed_step(lambda w: w, np.array([3.0, 4.0]), 1.0, 2), [1.8, 2.4])


@pytest.mark.question("descend_fixed_step", hint="The next experiment starts every path from the same array.")
def test_the_start_is_left_alone(student):
    """The walk leaves w0 unchanged."""
    assert_unchanged(student.descend_fixed_step, lambda w: w, np.array([3.0, 4.0]), 1.0, 2)


@pytest.mark.question("sgd")
def test_one_epoch_on_twins(student):
    """One epoch on two identical rows takes two steps, and the second is shorter."""
    twins, rng = np.array([[1.0, 2.0], [1.0, 2.0]]), np.random.default_rng(0)
    assert_close(student.sgd(twins, np.array([1, 1]), 1.0, rng, 0.0, 1), ([0.575858, 1.151716], 1))


@pytest.mark.question("hessian")
def test_hessian_at_zero(student):
    """The Hessian on four points, at w = 0."""
    assert_close(student.hessian(np.zeros(2), X), [[0.25, 0.15625], [0.15625, 0.390625]])


@pytest.mark.question("newton")
def test_one_newton_step(student):
    """One Newton step on four points."""
    assert_close(student.newton(X, Y, 1), [-2 / 3, 16 / 15])


@pytest.mark.question("vocabulary")
def test_two_words(student):
    """The two most widespread words in three short reviews."""
    assert_equal(student.vocabulary(TEXTS, 2), ["a", "film"])


@pytest.mark.question("presence")
def test_three_short_reviews(student):
    """The features of three short reviews."""
    features = student.presence(TEXTS, ["film", "good"])
    assert_that(hasattr(type(features), "toarray"), "`presence` should return a SciPy sparse array.")
    assert_close(features, [[1, 1, 1], [1, 1, 0], [1, 0, 0]])


@pytest.mark.question("vocabulary_curve")
def test_a_model_that_likes_everything(student):
    """With every weight 1, the error is the share of negative reviews."""
    training, validation = (TEXTS, np.array([1, -1, -1])), (["Good", "Dull"], np.array([1, -1]))
    curve = student.vocabulary_curve(training, validation, [1, 2], lambda X, y: np.ones(X.shape[1]))
    assert_close(curve, [[2 / 3, 2 / 3], [0.5, 0.5]])


@pytest.mark.question("plot_curve")
def test_plot_is_labelled(student):
    """The plot has labels, a legend and a logarithmic x axis."""
    plot = draw(student.plot_curve, [10, 100], np.array([0.4, 0.2]), np.array([0.45, 0.3]))
    assert_labelled(plot, legend=2)
    assert_scale(plot, x="log")


@pytest.mark.question("target")
def test_validation_reviews(student):
    """Your likely tier, from the 1,500 validation reviews."""
    parts = pd.read_csv("data/reviews.csv").groupby("split")
    train, validation = ((part["text"].tolist(), part["label"].to_numpy()) for _, part in parts)

    def fit(texts, y):
        return assert_from_scratch(student.train, texts, y, forbid=CLASSIFIERS)

    classification_target(fit, train=train, held_out=validation, tiers={0.35: 0.3, 0.30: 0.6, 0.26: 1.0})


@pytest.mark.question("fit_penalised")
def test_penalised_fit_of_four_points(student):
    """The penalised weights on four points, with λ = 0.5."""
    assert_close(student.fit_penalised(X, Y, 0.5), [-0.251, 0.398], atol=0.04)


@pytest.mark.question("choose_penalty")
def test_validation_labels_that_disagree(student):
    """If the validation labels are the opposite of the training labels, the strongest penalty wins."""
    best, losses = student.choose_penalty(X, Y, X, -Y, [0.1, 1.0, 0.5])
    assert_close(best, 1.0, name="The best strength")
    assert_close(losses, [1.072, 0.777, 0.841], atol=0.03, name="The list of losses")


@pytest.mark.question("levels_off")
def test_levels_off_form(student):
    """The answer is one of a to d."""
    assert_choice_form(student.levels_off, "abcd")


@pytest.mark.question("run_for_ever")
def test_run_for_ever_form(student):
    """The answer and its reason are each one of a to d."""
    assert_choice_form(student.run_for_ever, "abcd")
    assert_choice_form(student.run_for_ever_reason, "abcd")


@pytest.mark.question("about_cg")
def test_about_cg_form(student):
    """The answer is one or more of a to e."""
    assert_choice_form(student.about_cg, "abcde", several=True)


@pytest.mark.question("hessian_gigabytes")
def test_hessian_gigabytes_form(student):
    """The answer is a number."""
    assert_number_form(student.hessian_gigabytes)


@pytest.mark.question("overfit_size")
def test_overfit_size_form(student):
    """The answer is one of the six sizes."""
    assert_choice_form(student.overfit_size, [30, 100, 300, 1000, 2000, 3000])


@pytest.mark.question("thirty_words")
def test_thirty_words_form(student):
    """The answer is one of a to d."""
    assert_choice_form(student.thirty_words, "abcd")


@pytest.mark.question("less_variance")
def test_less_variance_form(student):
    """The answer is one or more of a to e."""
    assert_choice_form(student.less_variance, "abcde", several=True)

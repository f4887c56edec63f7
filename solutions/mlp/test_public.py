import numpy as np
import pytest

from autograder.testing import (
    as_array,
    assert_choice_form,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
    assert_plotted,
    assert_scale,
    assert_that,
    assert_unchanged,
    classification_target,
    draw,
)

SCIPY = ["scipy.special.softmax", "scipy.special.log_softmax", "scipy.special.logsumexp"]
X, Y = np.array([[1.0, 2.0], [-1.0, 1.0]]), np.array([0, 1])


def tiny():
    """Two features, three hidden units and two classes."""
    return {
        "W1": np.array([[1.0, -1.0, 0.5], [0.0, 1.0, -1.0]]),
        "b1": np.array([0.0, -0.5, 2.0]),
        "W2": np.array([[1.0, 0.0], [-1.0, 1.0], [0.0, -2.0]]),
        "b2": np.array([0.0, 0.5]),
    }


@pytest.mark.question("start")
def test_start(student):
    """The four arrays have the right shapes, and the weights the right spread."""
    params = student.init_params(200, 50, 10, np.random.default_rng(0))
    assert_that(isinstance(params, dict) and set(params) == set(tiny()), "Return a dict of W1, b1, W2 and b2.")
    for name, shape in {"W1": (200, 50), "b1": (50,), "W2": (50, 10), "b2": (10,)}.items():
        as_array(params[name], shape, name=name)
    assert_close(as_array(params["W1"]).std(), 0.1, rtol=0.05, name="The standard deviation of W1")


@pytest.mark.question("forward")
def test_forward(student):
    """Two rows through a tiny network."""
    H, Z = np.array([[1, 0.5, 0.5], [0, 1.5, 0.5]]), np.array([[0.5, 0], [-1.5, 1]])
    assert_close(student.forward(tiny(), X), (H, Z))


@pytest.mark.question("softmax")
def test_softmax(student):
    """Two small rows."""
    P = assert_from_scratch(student.softmax, np.log([[1.0, 1.0, 2.0], [1.0, 3.0, 6.0]]), forbid=SCIPY)
    assert_close(P, [[0.25, 0.25, 0.5], [0.1, 0.3, 0.6]])


@pytest.mark.question("softmax")
def test_softmax_of_large_logits(student):
    """Large logits don't overflow."""
    assert_close(student.softmax(np.array([[1000.0, 1000.0]])), [[0.5, 0.5]])


@pytest.mark.question("cross_entropy")
def test_cross_entropy(student):
    """Equal logits for ten classes cost ln 10."""
    assert_close(assert_from_scratch(student.cross_entropy, np.zeros((2, 10)), Y, forbid=SCIPY), 2.302585)


@pytest.mark.question("cross_entropy")
def test_cross_entropy_when_very_wrong(student):
    """Being wrong by 1,000 logits costs 1,000."""
    assert_close(student.cross_entropy(np.array([[0.0, 1000.0]]), np.array([0])), 1000.0)


@pytest.mark.question("finite_differences")
def test_numerical_gradient(student):
    """The slopes of a sum of squares."""
    w = np.array([[1.0, -2.0], [0.5, 3.0]])
    assert_close(student.numerical_gradient(lambda w: float(np.sum(w**2)), w), [[2.0, -4.0], [1.0, 6.0]])


@pytest.mark.question("finite_differences")
def test_point_survives(student):
    """w is left exactly as it was."""
    w, hint = np.geomspace(1e-9, 1, 10), "Adding and then subtracting a step can round. Use a copy."
    assert_unchanged(student.numerical_gradient, lambda w: float(np.sum(w**2)), w, hint=hint)


@pytest.mark.question("backprop", hint="The experiment below shows which of the four gradients is wrong.")
def test_gradients(student):
    """The gradients of a tiny network."""
    expected = {
        "W1": [[-0.18877, 0.4534, -0.4534], [-0.37754, 0.67922, -0.67922]],
        "b1": [-0.18877, 0.30168, -0.30168],
        "W2": [[-0.18877, 0.18877], [-0.03749, 0.03749], [-0.07542, 0.07542]],
        "b2": [-0.15084, 0.15084],
    }
    assert_close(student.gradients(tiny(), X, Y), expected, atol=1e-4)


@pytest.mark.question("sgd")
def test_one_batch(student):
    """With one batch, an epoch is one step downhill."""
    params = student.sgd_epoch(tiny(), X, Y, 0.5, 2, np.random.default_rng(0))
    assert_that(isinstance(params, dict) and "b2" in params, "Return the new parameters, as a dict.")
    assert_close(params["b2"], [0.07542, 0.42458], atol=1e-4, name="The new b2")


@pytest.mark.question("sgd")
def test_arguments_survive(student):
    """The old parameters are left as they were."""
    hint = "A copy of a dict still holds the same arrays."
    assert_unchanged(student.sgd_epoch, tiny(), X, Y, 0.5, 1, np.random.default_rng(0), hint=hint)


@pytest.mark.question("curves")
def test_curves(student):
    """Two epochs give three losses on each set."""
    curves = student.loss_curves(tiny(), (X, Y), (X, 1 - Y), 0.1, 2, 2, np.random.default_rng(0))
    assert_close(curves, ([0.2765, 0.1474, 0.1163], [1.7765, 2.0391, 2.2149]), atol=1e-3)


@pytest.mark.question("plot")
def test_plot(student):
    """Both curves of one run are drawn, on labelled axes."""
    plot = draw(student.plot_curves, {0.5: ([2.0, 1.0, 0.5], [2.1, 1.4, 1.2])})
    assert_plotted(plot, [0, 1, 2], [2.0, 1.0, 0.5], what="the training losses against epochs 0, 1 and 2")
    assert_plotted(plot, [0, 1, 2], [2.1, 1.4, 1.2], what="the validation losses against epochs 0, 1 and 2")
    assert_labelled(plot, legend=1)
    assert_scale(plot, y="log")


@pytest.mark.question("early_stopping")
def test_early_stopping(student):
    """Two epochs without a record use up a patience of 2."""
    assert_equal(student.early_stopping([0.9, 0.5, 0.6, 0.7, 0.4], 2), (1, 3))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        pytest.param(name, options, marks=pytest.mark.question(question, title=f"`{name}` names one option."))
        for question, name, options in [
            ("zero_start", "zero_start", "abcde"),
            ("best_rate", "best_rate", "abcd"),
            ("stopping_estimate", "stopping_estimate", "abcd"),
            ("narrow", "narrow_change", "abcd"),
            ("narrow", "narrow_reason", "abcd"),
            ("plateau", "plateau", "abcd"),
            ("averaging", "averaging", "abcd"),
        ]
    ],
)
def test_one_option(student, name, options):
    assert_choice_form(getattr(student, name), options)


@pytest.mark.question("smaller_gap")
def test_several_options(student):
    """`smaller_gap` names one or more options."""
    assert_choice_form(student.smaller_gap, "abcde", several=True)


@pytest.mark.question("restarts")
def test_a_number(student):
    """`runs_needed` is a number."""
    assert_number_form(student.runs_needed)


def digits(part):
    with np.load("data/mnist.npz") as mnist:
        return mnist[f"x_{part}"], mnist[f"y_{part}"].astype(int)


@pytest.mark.question("digits")
def test_validation_error(student):
    """Error on the validation digits."""
    tiers = {0.25: 0.2, 0.10: 0.4, 0.05: 0.6, 0.025: 1.0}
    classification_target(student.train, train=digits("train"), held_out=digits("validation"), tiers=tiers)


@pytest.mark.question("better_digits")
def test_better_validation_error(student):
    """Error on the validation digits."""
    classification_target(student.train_better, train=digits("train"), held_out=digits("validation"), tiers={0.02: 1.0})

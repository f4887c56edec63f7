import contextlib
import functools
import itertools
from pathlib import Path

import numpy as np
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_gradient,
    assert_labelled,
    assert_number,
    assert_plotted,
    assert_scale,
    assert_that,
    assert_unchanged,
    classification_target,
    draw,
)

SCIPY = ["scipy.special.softmax", "scipy.special.log_softmax", "scipy.special.logsumexp"]
AUTOGRAD = ["torch.autograd.backward", "torch.autograd.grad"]
MODELS = [
    *AUTOGRAD,
    "sklearn.neural_network.MLPClassifier",
    "sklearn.neighbors.KNeighborsClassifier",
    "sklearn.svm.SVC",
    "sklearn.linear_model.LogisticRegression",
    "sklearn.ensemble.RandomForestClassifier",
    "sklearn.ensemble.ExtraTreesClassifier",
    "sklearn.ensemble.HistGradientBoostingClassifier",
]


def shapes(d, h, k):
    return {"W1": (d, h), "b1": (h,), "W2": (h, k), "b2": (k,)}


def problem(rng, n, d, h, k):
    """Random parameters, with biases that matter, and rows and labels to go with them."""
    params = {name: rng.normal(0, 0.6, shape) for name, shape in shapes(d, h, k).items()}
    return params, rng.normal(size=(n, d)), rng.permutation(np.arange(n) % k)


def as_params(value, d, h, k):
    fits = isinstance(value, dict) and set(value) >= set(shapes(d, h, k))
    assert_that(fits, "The result should be a dict with the keys W1, b1, W2 and b2.")
    return {name: as_array(value[name], shape, name=name) for name, shape in shapes(d, h, k).items()}


def flat(params):
    return np.concatenate([params[name].ravel() for name in sorted(params)])


@pytest.mark.question("start", weight=3, hint="m counts a layer's inputs, and `normal` takes a standard deviation.")
def test_spread(student, rng):
    """Each layer's weights have mean 0 and variance 2/m, and its biases are 0."""
    params = as_params(student.init_params(600, 250, 40, rng), 600, 250, 40)
    # The smaller layer has 10,000 weights, so each bound is seven standard errors out or more.
    for layer, inputs in (("1", 600), ("2", 250)):
        weights = params[f"W{layer}"] / np.sqrt(2 / inputs)
        assert_close(round(float(weights.std()), 1), 1.0, name=f"The spread of W{layer}")
        assert_between(weights.mean(), -0.07, 0.07, name=f"The mean of W{layer}")
        assert_that(not params[f"b{layer}"].any(), f"b{layer} should start at 0.", observed="biases")


@pytest.mark.question("start", hint="Draw from the `rng` argument: not from `np.random`, or a generator of your own.")
def test_generator_decides(student):
    """The generator that is passed in decides the weights."""
    first, again, other = (
        flat(as_params(student.init_params(5, 4, 3, np.random.default_rng(seed)), 5, 4, 3)) for seed in (1, 1, 2)
    )
    assert_that(np.array_equal(first, again), "Equal generators gave different weights.", observed="unrepeatable")
    assert_that(not np.array_equal(first, other), "Different generators gave the same weights.", observed="fixed")


@pytest.mark.question("forward", hint="Each layer adds its bias. The ReLU comes after the first layer only.")
@pytest.mark.parametrize("size", [(9, 5, 7, 3), (1, 4, 4, 4)], ids=["batch", "row"])
def test_forward(student, reference, rng, size):
    """Hidden units and logits are right, for a batch and for a single row."""
    params, X, _ = problem(rng, *size)
    assert_close(student.forward(params, X), reference.forward(params, X))


@pytest.mark.question("softmax", hint="Each row is one example, so each row should add up to 1. Work on a copy of Z.")
def test_softmax(student, reference, rng):
    """Ordinary logits become probabilities, and are left unchanged."""
    Z = rng.normal(0, 2, (6, 4))
    assert_close(assert_from_scratch(student.softmax, Z, forbid=SCIPY), reference.softmax(Z))
    assert_unchanged(student.softmax, Z)


@pytest.mark.question("softmax", hint="A shift that makes one row safe may be no use for the next.")
def test_softmax_is_stable(student, reference, rng):
    """Rows of huge positive and huge negative logits can share a batch."""
    Z = rng.normal(0, 2, (4, 5)) + np.array([[3000], [-3000], [0], [900]])
    assert_close(student.softmax(Z), reference.softmax(Z), atol=1e-3)


@pytest.mark.question("cross_entropy", hint="Take each row's own label, use natural logarithms, and average.")
def test_cross_entropy(student, reference, rng):
    """The loss is right for ordinary logits."""
    Z, y = rng.normal(0, 2, (7, 5)), rng.integers(4, size=7)
    assert_close(assert_from_scratch(student.cross_entropy, Z, y, forbid=SCIPY), reference.cross_entropy(Z, y))


@pytest.mark.question("cross_entropy", hint="A probability can round to 0. Find its logarithm without forming it.")
def test_cross_entropy_is_stable(student, reference, rng):
    """The loss is right for huge logits and confident mistakes."""
    Z = rng.normal(0, 1000, (4, 5)) + np.array([[4000], [-4000], [0], [900]])
    y = Z.argmin(axis=1)
    assert_close(student.cross_entropy(Z, y), reference.cross_entropy(Z, y))


@pytest.mark.question("finite_differences", hint="Nudge one entry at a time, and put it back before the next.")
def test_numerical_gradient(student, rng):
    """The slopes are right for an array with three axes, which is left unchanged."""
    w, a = rng.normal(size=(2, 2, 3, 2))

    def f(w):
        return float(np.sin(np.sum(a * w)))

    assert_close(student.numerical_gradient(f, w), a * np.cos(np.sum(a * w)), atol=1e-4)
    assert_unchanged(student.numerical_gradient, f, w, hint="Adding and then subtracting a step can round. Use a copy.")


@pytest.mark.question("finite_differences", hint="Look both ways, by exactly `step`. How far apart are the two points?")
def test_differences_are_central(student, rng):
    """The difference is central, and uses the step that it is given."""
    w = rng.normal(size=4)
    slopes = student.numerical_gradient(lambda w: float(np.sum(w) ** 3), w, 0.25)
    assert_close(slopes, np.full(4, 3 * w.sum() ** 2 + 0.25**2))


@pytest.mark.question("backprop", hint="Start from (P − Y)/n. A bias collects the gradient of every row.")
def test_output_layer(student, reference, rng):
    """The gradients of W2 and b2 are right."""
    params, X, y = problem(rng, 8, 5, 6, 4)
    got = as_params(assert_from_scratch(student.gradients, params, X, y, forbid=AUTOGRAD), 5, 6, 4)
    expected = reference.gradients(params, X, y)
    for name in ("W2", "b2"):
        assert_close(got[name], expected[name], name=f"The gradient of {name}")


@pytest.mark.question("backprop", weight=2, hint="Go back through W2, then through the ReLU. Which units were off?")
def test_against_finite_differences(student, reference, rng):
    """All four gradients agree with finite differences."""
    params, X, y = problem(rng, 5, 3, 4, 3)

    def loss(params):
        return reference.cross_entropy(reference.forward(params, X)[1], y)

    assert_gradient(as_params(student.gradients(params, X, y), 3, 4, 3), loss, params)


@pytest.mark.question(
    "backprop", hint="Take the number of classes from the network, and don't write into the arguments."
)
def test_batch_without_every_class(student, reference, rng):
    """A wide network's gradients are right on a batch that lacks some classes, and the arguments survive."""
    params, X, _ = problem(rng, 3, 100, 30, 10)
    y = np.array([4, 0, 4])
    assert_close(as_params(student.gradients(params, X / 10, y), 100, 30, 10), reference.gradients(params, X / 10, y))
    assert_unchanged(student.gradients, params, X, y)


@pytest.mark.question("backprop", weight=0, required=True, hint="Finite differences are far too slow at this size.")
def test_full_size(student, rng):
    """The gradients of a network with 200,000 parameters arrive in time."""
    params, X, y = problem(rng, 4, 784, 256, 4)
    student.gradients(params, X / 100, y)


def descend(reference, params, X, y, rate, batches):
    for batch in map(list, batches):
        slopes = reference.gradients(params, X[batch], y[batch])
        params = {name: params[name] - rate * slopes[name] for name in params}
    return params


@pytest.mark.question("sgd", hint="Step against the gradient, for all four parameters, and return new arrays.")
def test_full_batch(student, reference, rng):
    """With one batch, an epoch is one step of gradient descent, and the arguments survive."""
    params, X, y = problem(rng, 6, 4, 5, 3)
    after = as_params(student.sgd_epoch(params, X, y, 0.3, 6, rng), 4, 5, 3)
    assert_close(after, descend(reference, params, X, y, 0.3, [range(6)]), name="The new parameters")
    assert_unchanged(student.sgd_epoch, params, X, y, 0.3, 2, rng, hint="A copy of a dict still holds the same arrays.")


@pytest.mark.question(
    "sgd", weight=2, hint="Keep rows with their labels, step after each batch, and use the short one."
)
def test_every_row_once(student, reference, rng):
    """Every row is used once, with a step for each batch, the short last one included."""
    params, X, y = problem(rng, 5, 4, 5, 5)
    # Any shuffle is right, so the result may match any of the ten ways to split five rows into three and two.
    splits = [(first, sorted(set(range(5)) - set(first))) for first in itertools.combinations(range(5), 3)]
    possible = np.array([flat(descend(reference, params, X, y, 0.3, split)) for split in splits])
    for seed in range(4):
        after = flat(as_params(student.sgd_epoch(params, X, y, 0.3, 3, np.random.default_rng(seed)), 4, 5, 5))
        matched = np.abs(possible - after).max(axis=1).min() < 1e-4
        assert_that(matched, "No order of the rows leads to these parameters.", observed=after)


@pytest.mark.question("sgd", hint="Shuffle the rows themselves, not just the batches, and do it with `rng`.")
def test_shuffle(student, rng):
    """The generator that is passed in decides which rows share a batch."""
    params, X, y = problem(rng, 12, 4, 5, 3)
    *results, again = (
        flat(as_params(student.sgd_epoch(params, X, y, 0.3, 6, np.random.default_rng(seed)), 4, 5, 3))
        for seed in (*range(8), 0)
    )
    assert_that(np.allclose(results[0], again), "Equal generators gave different results.", observed="unrepeatable")
    different = sum(
        not any(np.allclose(result, earlier, atol=1e-5) for earlier in results[:i]) for i, result in enumerate(results)
    )
    assert_that(different > 2, "The rows aren't shuffled.", observed="unshuffled")


@pytest.mark.question("curves", hint="Measure before training and after each epoch, and carry the new parameters on.")
@pytest.mark.parametrize("epochs", [1, 6])
def test_curves(student, reference, rng, epochs):
    """Both curves are right, for any number of epochs."""
    params, X, y = problem(rng, 13, 4, 5, 3)
    # One batch an epoch makes the shuffle irrelevant.
    arguments = params, (X[:8], y[:8]), (X[8:], y[8:]), 0.2, 8, epochs
    expected = reference.loss_curves(*arguments, np.random.default_rng(0))
    assert_close(student.loss_curves(*arguments, rng), expected, rtol=1e-4)


@pytest.mark.question("curves", hint="Pass `batch_size` on, and measure the loss once the epoch is over.")
def test_curves_with_small_batches(student, reference, rng):
    """The curves are right when an epoch has several batches."""
    params, X, y = problem(rng, 4, 4, 5, 3)
    # So do identical rows.
    arguments = params, (X[[0] * 6], y[[0] * 6]), (X, y), 0.02, 2, 3
    expected = reference.loss_curves(*arguments, np.random.default_rng(0))
    assert_close(student.loss_curves(*arguments, rng), expected, rtol=1e-4)


@pytest.mark.question("plot", weight=3, hint="Draw both lists of every rate in the argument, starting at epoch 0.")
def test_plot_data(student, rng):
    """Every training and validation curve is drawn against its epochs."""
    curves = {rate: tuple(rng.uniform(0.1, 2, (2, 7)).tolist()) for rate in (0.01, 0.1, 1)}
    plot = draw(student.plot_curves, curves)
    for on_train, on_validation in curves.values():
        assert_plotted(plot, range(7), on_train, what="every rate's training losses")
        assert_plotted(plot, range(7), on_validation, what="every rate's validation losses")


@pytest.mark.question("plot", hint="A reader needs both axis labels, a legend, and a logarithmic loss axis.")
def test_plot_is_readable(student, rng):
    """The plot has labels, a legend and a logarithmic loss axis."""
    plot = draw(student.plot_curves, {rate: tuple(rng.uniform(0.1, 2, (2, 4)).tolist()) for rate in (0.01, 0.1, 1)})
    assert_labelled(plot, legend=3)
    assert_scale(plot, y="log")


@pytest.mark.question(
    "early_stopping", weight=2, hint="Compare with the record, not the last epoch, and count from it."
)
def test_noisy_curves(student, reference, rng):
    """Noisy curves stop at the right epoch, and keep the best one seen by then."""
    cases = [((np.linspace(1, 0.5, 30) + rng.normal(0, 0.08, 30)).tolist(), p) for p in (1, 2, 3, 4, 5) * 3]
    got = [as_array(student.early_stopping(*case), (2,)) for case in cases]
    assert_equal(got, [reference.early_stopping(*case) for case in cases], name="The pair (best, stop)")


@pytest.mark.question("early_stopping", hint="A tie is not a record, and the list may end before the patience does.")
def test_ties_and_ends(student):
    """Ties, curves that only fall or only rise, and lists that run out."""
    cases = [([5, 3, 3, 3, 1], 2), ([4, 3, 2, 1], 2), ([1, 2, 3, 4, 5], 3), ([3, 1, 2], 5), ([2], 1)]
    got = [as_array(student.early_stopping([0.1 * loss for loss in losses], p), (2,)) for losses, p in cases]
    assert_equal(got, [(1, 3), (3, 3), (0, 3), (1, 2), (0, 0)], name="The pair (best, stop)")


@pytest.mark.question("zero_start")
def test_zero_start(student):
    """Which parameters move from an all-zero start?"""
    why = {
        "a": "The probabilities start out equal, so P − Y is not zero. Follow it to each parameter.",
        "b": "The gradient of W2 is multiplied by the hidden units. What are they here?",
        "c": "The gradient reaches b1 by way of W2 and the ReLU. What gets through?",
        "e": "Each weight's gradient is a product. Look for a factor that is zero, and stays zero.",
    }
    explanation = (
        "H = 0 silences W2's gradient, and W2 = 0 silences the first layer's. b2 learns the class frequencies."
    )
    assert_choice(student.zero_start, "d", why=why, explanation=explanation)


@pytest.mark.question("best_rate")
def test_best_rate(student):
    """Which network would you keep after epoch 40?"""
    own = []
    # The student's curves are a second chance, so a notebook that can't draw them is judged by the key alone.
    with contextlib.suppress(Exception):
        if student.best_rate != "c":
            curves = student.compare_rates()
            last = as_array([curves[rate][1][-1] for rate in (1, 0.1, 0.01)], (3,), numeric=False)
            own = ["abc"[last.argmin()]]
    why = {
        "a": "Larger steps are faster only up to a point. Beyond it they overshoot, and the loss stays high.",
        "b": "That run has the lowest training loss. Which curve speaks for new digits, and where does it end?",
        "d": "A logarithmic axis squeezes the differences. Print the last validation loss of each run.",
    }
    explanation = "Rate 0.1 learns fastest, and then overfits. Rate 0.01 is only reaching its best. Rate 1 overshoots."
    assert_choice(student.best_rate, "c", also=own, why=why, explanation=explanation)


@pytest.mark.question("stopping_estimate")
def test_stopping_estimate(student):
    """Is the loss at the best epoch a fair estimate?"""
    why = {
        "b": "Gradients aren't the only way to learn from rows. Did these rows influence which network was kept?",
        "c": "The report is about the kept network itself, whether or not more training would have changed it.",
        "d": "Patience decides how long to look. The epoch that is kept is still the lowest point of a noisy curve.",
    }
    explanation = "The lowest of several noisy estimates tends to be a lucky one. A fair figure needs untouched rows."
    assert_choice(student.stopping_estimate, "a", why=why, explanation=explanation)


@pytest.mark.question("smaller_gap")
def test_smaller_gap(student):
    """What narrows the gap between validation and training loss?"""
    why = {
        "a": "More epochs fit the same 1,000 digits ever more confidently. Which way are the two curves heading?",
        "c": "More validation rows measure the gap more precisely, but they don't change the network.",
        "d": "Another start gives another network that memorises the same rows just as well.",
    }
    explanation = (
        "The gap is overfitting. More training rows are harder to memorise, and fewer epochs give less time to."
    )
    assert_choice(student.smaller_gap, {"b", "e"}, why=why, explanation=explanation)


@pytest.mark.question("narrow")
def test_narrow(student):
    """What would help a network with three hidden units, and why?"""
    why = {
        "a": "More data closes the gap between training and validation error. How much gap is there to close?",
        "b": "The loss has already stopped falling, so more epochs have nothing left to find.",
        "d": "A penalty restricts the network further, and it already misreads a fifth of its training rows.",
    }
    assert_choice(student.narrow_change, "c", why=why, explanation="Three units can't carry enough about a digit.")
    why = {
        "a": "Validation is nearly always a little worse. Compare that one point with the other nineteen.",
        "c": "A flat loss says that training has converged, and nothing about overfitting.",
        "d": "Wider networks get about 2% on the same labels, so the labels are not the limit.",
    }
    assert_choice(student.narrow_reason, "b", why=why, explanation="A high training error with a small gap is bias.")


@pytest.mark.question("plateau")
def test_plateau(student):
    """Why do some runs on XOR level off?"""
    why = {
        "a": "A large gradient means large steps, and these curves are flat and smooth. Print the gradient's size.",
        "b": "Steps that jump across a minimum would make the curve jagged. Print the gradient's size.",
        "c": "That describes a plateau, which a run may cross early on. Try 3,000 steps, and count the runs that fit.",
    }
    explanation = "It is in a local minimum. With more units, some are likelier to start well placed."
    assert_choice(student.plateau, "d", why=why, explanation=explanation)


@pytest.mark.question("restarts")
def test_restarts(student):
    """How many runs give a 95% chance of a success?"""
    why = {
        5: "Five runs give one success on average, but chances don't add up. How likely is it that all five fail?",
        13: "Nearly: work out the chance for that many runs, and see on which side of 95% it falls.",
        2: "Raise the chance of failure to a power, not the chance of success.",
    }
    explanation = "All n runs fail with probability 0.8ⁿ, which is 0.055 for 13 runs and 0.044 for 14."
    assert_number(student.runs_needed, 14, within=0.01, why=why, explanation=explanation)


@pytest.mark.question("averaging")
def test_averaging(student):
    """What does averaging restarts remove?"""
    why = {
        "a": "An error that all ten networks share is still there in their average.",
        "c": "All ten saw the same training digits, so they share whatever is peculiar to that sample.",
        "d": "No model can remove label noise, and all ten learnt from the same labels.",
    }
    explanation = "Averaging cancels what differs between the runs, and only their starts and shuffles differ."
    assert_choice(student.averaging, "b", why=why, explanation=explanation)


@functools.cache
def digits():
    with np.load("data/mnist.npz") as mnist, np.load(Path(__file__).with_name("held_out_mnist.npz")) as secret:
        return (mnist["x_train"], mnist["y_train"].astype(int)), (secret["x"], secret["y"].astype(int))


def on_held_out_digits(train, tiers, hint, claimed=None):
    rows, held_out = digits()

    def fit(images, labels):
        return assert_from_scratch(train, images, labels, forbid=MODELS)

    classification_target(fit, train=rows, held_out=held_out, tiers=tiers, claimed=claimed, hint=hint)


@pytest.mark.question("digits")
def test_held_out_error(student):
    """Error on digits that the network has never seen."""
    tiers = {0.25: 0.2, 0.10: 0.4, 0.05: 0.6, 0.025: 1.0}
    hint = "Learn from the arguments, with scaled pixels. If the training error is over 1%, widen or train for longer."
    on_held_out_digits(student.train, tiers, hint, getattr(student, "claimed_error", None))


@pytest.mark.question("better_digits")
def test_better_held_out_error(student):
    """Error of the improved network on digits that it has never seen."""
    hint = "Once the training error is near zero, what is left is variance. More varied training images reduce it."
    on_held_out_digits(student.train_better, {0.02: 1.0}, hint)

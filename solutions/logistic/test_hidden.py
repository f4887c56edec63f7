import contextlib
import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit, log_expit

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice,
    assert_close,
    assert_from_scratch,
    assert_gradient,
    assert_labelled,
    assert_no_overflow,
    assert_number,
    assert_plotted,
    assert_scale,
    assert_that,
    assert_unchanged,
    classification_target,
    draw,
)

CLASSIFIERS = [f"sklearn.{name}" for name in ("linear_model", "naive_bayes", "svm", "ensemble", "neural_network")]
SIZES = [30, 100, 300, 1000, 2000, 3000]

# Held-out error with 5,000 words or more, among recipes that reach 24% on validation. Gradient descent (800 to 3,000
# steps), conjugate gradient (30 steps) or a penalty: 23.6 to 25.2%. A few epochs of SGD, over 16 runs: 24.2 to 25.5%.
# With 2,000 words: 26.1 to 28.4%. With 1,000: 28 to 28.6%. With 500: 31%. With 100: 38%.
TIERS = {0.35: 0.3, 0.30: 0.6, 0.26: 1.0}


def noisy_points(rng, n, d):
    X = np.column_stack([np.ones(n), rng.normal(size=(n, d - 1))])
    return X, np.where(rng.random(n) < expit(1 + X[:, 1] - X[:, 2] / 2), 1, -1)


@pytest.fixture
def points(rng):
    """Weights, examples and labels."""
    return rng.normal(size=4), *noisy_points(rng, 30, 4)


def loss(w, X, y):
    return -log_expit(y * (X @ w)).mean()


def pair(result, name):
    is_pair = isinstance(result, tuple | list | np.ndarray) and getattr(result, "ndim", 1) and len(result) == 2
    assert_that(bool(is_pair), f"`{name}` should return two things, as its docstring says.")
    return result


def texts_and_labels(table):
    return table["text"].tolist(), table["label"].to_numpy()


@pytest.mark.question("sigmoid", hint="Work element by element, and keep the shape that you were given.")
def test_sigmoid_of_any_shape(student, rng):
    """The sigmoid is right for a number, a vector and a matrix."""
    for s in (rng.normal(0, 4, 9), rng.normal(0, 4, (3, 2)), -0.7):
        assert_close(assert_from_scratch(student.sigmoid, s, forbid="scipy.special.expit"), expit(s))


@pytest.mark.question("sigmoid", hint="Arrange things so that e is only ever raised to a power of 0 or less.")
def test_sigmoid_of_extremes(student):
    """Huge scores of either sign give the right answer, with no overflow."""
    s = np.array([-1e6, -800.0, -30.0, 0.3, 30.0, 800.0, 1e6])
    assert_close(student.sigmoid(s), expit(s))
    assert_no_overflow(student.sigmoid, s)


@pytest.mark.question("cross_entropy", weight=2, hint="Multiply the probabilities of the labels that were seen.")
def test_likelihood(student, points):
    """The likelihood is right."""
    w, X, y = points
    assert_close(student.likelihood(w, X[:8], y[:8]), np.exp(-8 * loss(w, X[:8], y[:8])), rtol=1e-4, atol=0)


@pytest.mark.question("cross_entropy", weight=3, hint="Take a mean of natural logs. The labels are −1 and +1.")
def test_cross_entropy(student, points):
    """The cross-entropy is right, for dense and for sparse features."""
    w, X, y = points
    assert_close(assert_from_scratch(student.cross_entropy, w, X, y, forbid="sklearn.metrics"), loss(w, X, y))
    assert_close(student.cross_entropy(w, sparse.csr_array(X), y), loss(w, X, y))


@pytest.mark.question("cross_entropy", weight=2, hint="A probability can round to 0 before you take its logarithm.")
def test_cross_entropy_of_huge_scores(student, points):
    """The cross-entropy is right when scores are in the thousands."""
    w, X, y = points
    assert_close(student.cross_entropy(2000 * w, X, y), loss(2000 * w, X, y))


@pytest.mark.question("gradient", weight=2, hint="Check the sign, the factor 1/n, and the derivative of the margin.")
def test_gradient(student, points):
    """The gradient agrees with finite differences."""
    w, X, y = points
    assert_gradient(student.gradient(w, X, y), lambda v: loss(v, X, y), w)


@pytest.mark.question("gradient", hint="Build it from your stable sigmoid, `X @ w` and `X.T @ v`.")
def test_gradient_when_sparse_or_huge(student, reference, points):
    """The gradient is right for sparse features, and for huge scores."""
    w, X, y = points
    assert_close(student.gradient(w, sparse.csr_array(X), y), reference.gradient(w, X, y))
    assert_close(student.gradient(2000 * w, X, y), reference.gradient(2000 * w, X, y))


CURVATURE, BOTTOM, START = np.array([1.0, 3.0, 0.5]), np.array([1.0, -2.0, 0.5]), np.array([4.0, 1.0, -5.0])


def bowl(w):
    return CURVATURE * (as_array(w, (3,), name="What `grad` was given") - BOTTOM)


def after(steps, rate):
    """Where descent on the bowl stands, in closed form."""
    return BOTTOM + (1 - rate * CURVATURE) ** steps * (START - BOTTOM)


@pytest.mark.question("descend", weight=3, hint="Work out a new gradient for each step, and move by rate times it.")
def test_descent_takes_max_steps(student):
    """With no tolerance, exactly max_steps steps are taken."""
    for steps, rate in [(7, 0.1), (1, 0.3)]:
        assert_close(student.descend(bowl, START, rate, steps, 0.0), (after(steps, rate), steps))


@pytest.mark.question("descend", weight=3, hint="Test the gradient's Euclidean length before stepping, not after.")
def test_descent_stops_on_flat_ground(student):
    """Descent stops when the gradient is short enough, even if that is at the start."""
    for steps in (9, 2, 0):
        tolerance = 1.001 * np.linalg.norm(bowl(after(steps, 0.2)))
        assert_close(student.descend(bowl, START, 0.2, 40, tolerance), (after(steps, 0.2), steps))


@pytest.mark.question("descend", hint="`w -= ...` changes an array in place, and `w = w0` doesn't copy it.")
def test_descent_leaves_its_start_alone(student):
    """Descent moves away from w0 without changing it."""
    w, _ = pair(student.descend(bowl, START, 0.1, 2, 0.0), "descend")
    assert_that(not np.allclose(as_array(w, (3,)), START), "The weights did not move.")
    assert_unchanged(student.descend, bowl, START, 0.1, 2, 0.0)


@pytest.mark.question("descend_fixed_step", weight=2, hint="Divide the whole gradient by its Euclidean length.")
def test_fixed_steps(student, reference):
    """Every step has the given length, and goes straight downhill."""
    for length, steps in [(0.3, 1), (0.8, 6)]:
        expected = reference.descend_fixed_step(bowl, START, length, steps)
        assert_close(student.descend_fixed_step(bowl, START, length, steps), expected)


@pytest.mark.question("descend_fixed_step", hint="A gradient of zero can't be divided by its length.")
def test_fixed_steps_that_land_on_the_bottom(student):
    """A walk that lands exactly on the minimum stays there."""
    assert_close(student.descend_fixed_step(bowl, BOTTOM + [2, 0, 0], 1.0, 5), BOTTOM, atol=1e-3)


def visit(X, y, rate, order):
    """The weights after SGD has visited these rows."""
    w = np.zeros(X.shape[1])
    for i in order:
        w += rate * y[i] * X[i] * expit(-y[i] * X[i] @ w)
    return w


# These rows are at right angles, so the order of the visits makes no difference.
SQUARE = np.array([[1.0, 1, 1, 1], [1, -1, 1, -1], [1, 1, -1, -1]]), np.array([1, -1, -1])


@pytest.mark.question("sgd", weight=3, hint="Each row gets one step an epoch, down its own loss, with no factor 1/n.")
def test_sgd_runs_max_epochs(student, rng):
    """With no tolerance, SGD takes a step for each row in each of max_epochs epochs."""
    for epochs in (1, 6):
        result = assert_from_scratch(student.sgd, *SQUARE, 0.2, rng, 0.0, epochs, forbid="sklearn.linear_model")
        assert_close(result, (visit(*SQUARE, 0.2, [0, 1, 2] * epochs), epochs))


@pytest.mark.question("sgd", weight=3, hint="Keep a copy of the weights from the start of the epoch to compare with.")
def test_sgd_stops_when_an_epoch_moves_little(student, rng):
    """SGD stops after the first epoch that moves the weights less than the tolerance."""
    for epochs in (12, 3):
        before, end = (visit(*SQUARE, 0.3, [0, 1, 2] * count) for count in (epochs - 1, epochs))
        assert_close(student.sgd(*SQUARE, 0.3, rng, 1.01 * np.linalg.norm(end - before), 50), (end, epochs))


@pytest.mark.question(
    "sgd", weight=2, hint="Draw a new permutation inside the loop over epochs, and step after each row."
)
def test_sgd_shuffles_each_epoch(student):
    """Each epoch visits the rows one at a time, in a fresh order."""
    X, y = np.array([[1.0, 2.0], [1.0, 0.5], [1.0, -1.5]]), np.array([1, -1, 1])
    orders = list(itertools.product(itertools.permutations(range(3)), repeat=2))
    ends = np.array([visit(X, y, 0.9, first + second) for first, second in orders])
    seen = set()
    for seed in range(14):
        w, _ = pair(student.sgd(X, y, 0.9, np.random.default_rng(seed), 0.0, 2), "sgd")
        distances = np.abs(ends - as_array(w, (2,))).max(axis=1)
        assert_that(distances.min() < 1e-4, "No order of single steps leads to your weights.", observed="no order")
        seen.add(orders[distances.argmin()])
    assert_that(len(seen) > 1, "The order doesn't depend on the generator.", observed="fixed")
    # Two fresh orders agree one time in six, so a right answer fails with probability 6⁻¹⁴.
    assert_that(any(first != second for first, second in seen), "Every epoch uses the same order.", observed="once")


@pytest.mark.question("hessian", hint="Weight each row by its own p(1 − p), and average over the rows.")
def test_hessian(student, reference, points):
    """The Hessian is right away from w = 0."""
    w, X, _ = points
    assert_close(student.hessian(w, X), reference.hessian(w, X))


@pytest.mark.question("newton", hint="Each step needs the gradient and the Hessian at the current weights.")
def test_newton(student, reference, rng):
    """The weights are right after one, two and six Newton steps."""
    X, y = noisy_points(rng, 80, 4)
    for steps in (1, 2, 6):
        result = assert_from_scratch(student.newton, X, y, steps, forbid="sklearn.linear_model")
        assert_close(result, reference.newton(X, y, steps), rtol=1e-4, atol=1e-5)


TEXTS = [
    "The plot? Slow, slow, slow, slow, SLOW.",
    "The cast isn't dull; the plot is.",
    "the cast saves THE plot",
    "The end",
]
SPREAD = {"the": 4, "plot": 3, "cast": 2, **dict.fromkeys(["slow", "isn't", "dull", "is", "saves", "end"], 1)}


@pytest.mark.question("vocabulary", hint="Split with `words`, and count the texts that have a word, not its uses.")
@pytest.mark.parametrize("size", [pytest.param(3, id="few"), pytest.param(50, id="all")])
def test_vocabulary(student, size):
    """The vocabulary holds the most widespread words, in order."""
    vocab = as_array(student.vocabulary(TEXTS, size), (min(size, len(SPREAD)),), numeric=False).tolist()
    assert_that(len(set(vocab) & set(SPREAD)) == len(vocab), "Some entry is repeated, or is not a word of the texts.")
    spreads = [SPREAD[word] for word in vocab]
    assert_that(spreads == list(SPREAD.values())[:size], "The words are not in order of spread.", observed=spreads)


@pytest.mark.question("presence", weight=3, hint="Match whole words, mark each only once, and keep column 0 for ones.")
def test_presence(student):
    """Each column says whether its word is present."""
    expected = [[1, 1, 0, 1, 0], [1, 0, 1, 1, 1], [1, 0, 0, 1, 1], [1, 0, 0, 1, 0], [1, 0, 0, 0, 0]]
    assert_close(student.presence([*TEXTS, "This forecast"], ["slow", "is", "the", "cast"]), expected)


@pytest.mark.question("presence", weight=2, hint="Give the sparse array its `shape`, or it ends at its last entry.")
def test_presence_is_sparse_and_full_size(student):
    """The result is sparse, with a column for an unused word and a row for an empty text."""
    features = student.presence(["an end", "..."], ["end", "plot"])
    assert_that(sparse.issparse(features), "`presence` should return a SciPy sparse array.", observed="dense")
    assert_close(features, [[1, 1, 0], [1, 0, 0]])


@pytest.mark.question("vocabulary_curve", hint="Take the vocabulary and the weights from the training texts alone.")
def test_vocabulary_curve(student, reference, rng):
    """Both errors are right at each size."""
    names = np.array(["dull", "fine", "warm", "flat", "bold", "thin", "rich", "long"])

    def sample(counts):
        # Each word is in a different number of texts, so that no tie decides the vocabulary.
        has = np.column_stack([rng.permutation(60) < count for count in counts])
        scores = has @ [-2, 1, 2, -1, 2, -2, 1, -1] + rng.normal(size=60)
        return [" ".join(names[row]) + " ." for row in has], np.where(scores > 0, 1, -1)

    def fit(X, y):
        X = as_array(X, (None, None), name="The X that `fit` was given")
        return np.linalg.lstsq(X, as_array(y, (len(X),), name="The y that `fit` was given"))[0] + 1e-3

    arguments = sample(range(40, 16, -3)), sample(range(5, 53, 6)), [2, 5, 8], fit
    assert_close(student.vocabulary_curve(*arguments), reference.vocabulary_curve(*arguments))


CURVE = [20, 200, 700, 5000], np.array([0.41, 0.3, 0.17, 0.02]), np.array([0.43, 0.34, 0.28, 0.31])


@pytest.mark.question("plot_curve", weight=3, hint="Plot the arrays that you are given, with the sizes along x.")
def test_plot_shows_both_errors(student):
    """The plot shows both errors, under the right names."""
    plot = draw(student.plot_curve, *CURVE)
    for errors, name, other in [(CURVE[1], "training", "validation"), (CURVE[2], "validation", "training")]:
        label = assert_plotted(plot, CURVE[0], errors, what=f"the {name} error").label.lower()
        assert_that(name[:5] in label or other[:5] not in label, "The two labels are swapped.", observed="swapped")


@pytest.mark.question("plot_curve", weight=2, hint="Look up `plt.xscale`, `plt.xlabel` and `plt.legend`.")
def test_plot_can_be_read(student):
    """The plot has labels, a legend and a logarithmic x axis."""
    plot = draw(student.plot_curve, *CURVE)
    assert_labelled(plot, legend=2)
    legend = " ".join(entry for panel in plot.panels for entry in panel.legend).lower()
    assert_that("train" in legend and "val" in legend, "The legend should say training and validation.")
    assert_scale(plot, x="log")


@pytest.mark.question("target", hint="Keep the rare words, and use the validation curves to decide when to stop.")
def test_unseen_reviews(student):
    """Error on 2,000 reviews that the model has never seen."""

    def fit(texts, y):
        return assert_from_scratch(student.train, texts, y, forbid=CLASSIFIERS)

    classification_target(
        fit,
        train=texts_and_labels(pd.read_csv("data/reviews.csv")),
        held_out=texts_and_labels(pd.read_csv(Path(__file__).with_name("held_out_reviews.csv"))),
        tiers=TIERS,
        claimed=getattr(student, "claimed_error", None),
    )


@pytest.mark.question("fit_penalised", hint="Penalise the loss and its gradient alike, but leave the intercept free.")
@pytest.mark.parametrize("kind", [pytest.param(np.array, id="dense"), pytest.param(sparse.csr_array, id="sparse")])
def test_fit_penalised(student, reference, rng, kind):
    """The weights minimise the penalised cross-entropy."""
    X, y = noisy_points(rng, 80, 5)
    for strength in (0.3, 0.03):
        found = assert_from_scratch(student.fit_penalised, kind(X), y, strength, forbid="sklearn.linear_model")
        found, best = as_array(found, (5,)), reference.fit_penalised(X, y, strength)
        got, lowest = (loss(w, X, y) + strength / 2 * w[1:] @ w[1:] for w in (found, best))
        assert_between(round(got - lowest, 4), high=1.5e-4, name="The penalised cross-entropy of your weights")


@pytest.mark.question("choose_penalty", hint="Score on the validation set, without the penalty. Lower is better.")
def test_choose_penalty(student, reference):
    """Each strength gets its validation loss, and the best is chosen."""
    rng = np.random.default_rng(5)
    arguments = *noisy_points(rng, 40, 12), *noisy_points(rng, 200, 12), [1.0, 0.01, 0.1, 0.003]
    best, losses = pair(student.choose_penalty(*arguments), "choose_penalty")
    expected_best, expected_losses = reference.choose_penalty(*arguments)
    assert_close(best, expected_best, name="The best strength")
    # An optimiser may stop anywhere within the stated 0.0001, which moves the validation loss a little.
    assert_close(losses, expected_losses, rtol=0.04, name="The list of losses")


@pytest.mark.question("levels_off")
def test_levels_off(student):
    """Why does the fixed step stop improving?"""
    assert_choice(
        student.levels_off,
        "d",
        why={
            "a": "The cross-entropy is convex, so it has no false bottoms. The contours show a single bowl.",
            "b": "That describes the fixed rate. Dividing by the gradient's length stops the moves from shrinking.",
            "c": "Overfitting shows up on new data. This plot is of the training loss, which could still go lower.",
        },
        explanation="A fixed rate slows down as the gradient fades. A fixed step hops over the minimum for ever.",
    )


@pytest.mark.question("run_for_ever")
def test_run_for_ever(student):
    """What happens to the weights on separable data, and why?"""
    assert_choice(
        student.run_for_ever,
        "b",
        why={
            "a": "Take any weights that separate the points, and double them. What happens to the loss?",
            "c": "That is the perceptron. The cross-entropy still rewards a larger margin on a point that is right.",
            "d": "SGD does that when the loss has a minimum. Here the uncertain band keeps on narrowing.",
        },
    )
    assert_choice(
        student.run_for_ever_reason,
        "c",
        why={
            "a": "A convex function need not have a minimum at all: think of exp(−m).",
            "b": "A point's pull is σ(−margin), which gets small but is never zero.",
            "d": "On separable data the mean pull is never zero, since every point gains from larger weights.",
        },
        explanation="The loss nears 0 but never gets there, so the model grows surer than 100 points can justify.",
    )


@pytest.mark.question("about_cg")
def test_about_cg(student):
    """What is true of conjugate gradient?"""
    assert_choice(
        student.about_cg,
        {"a", "d"},
        why={
            "b": "Its update uses only gradients. It learns about curvature from how they change.",
            "c": "The loss is convex, so all three head for the same minimum. They differ in how soon they get there.",
            "e": "Its first step is straight down the gradient. On a quadratic bowl it can need d steps.",
        },
        explanation="CG gains some of Newton's speed in gradient descent's memory, and pays with line searches.",
    )


@pytest.mark.question("hessian_gigabytes")
def test_hessian_gigabytes(student):
    """How many gigabytes would the Hessian take?"""
    assert_number(
        student.hessian_gigabytes,
        2.048,
        within=0.06,
        why={
            0.256: "That counts the entries. Each of them takes 8 bytes.",
            1.907: "That is in units of 2³⁰ bytes. The question asks for units of 10⁹.",
            0.0: "That is the size of the gradient. The Hessian has an entry for each pair of weights.",
            0.97: "That is one triangle of the Hessian, or a dense X. The array that is returned is d by d.",
        },
        explanation="16,000² × 8 bytes is about 2 GB, and solving with it takes some 16,000³ operations a step.",
    )


def own_overfit_size(student):
    """What the student's own curve supports, so that a bug in it costs marks only once."""
    with contextlib.suppress(Exception):
        parts = [texts_and_labels(part) for _, part in pd.read_csv("data/reviews.csv").groupby("split")]
        fitted, predicted = np.diff(as_array(student.vocabulary_curve(*parts, SIZES, student.fit_by_cg), (2, 6)))
        return np.array(SIZES[1:])[(fitted < 0) & (predicted > -0.01)][:1].tolist()
    return []


@pytest.mark.question("overfit_size")
def test_overfit_size(student):
    """At which size do the added words first do little but overfit?"""
    answer = student.overfit_size
    why = dict.fromkeys(SIZES[1:4], "The validation error still falls a long way here. A gap alone doesn't mean harm.")
    why[30] = "With 30 words both errors are high and close together, which is underfitting."
    why[3000] = "The gap is widest here, but the validation error had already stopped falling."
    own = [] if str(answer) == "2000" else own_overfit_size(student)
    explanation = "From 1,000 words to 2,000 the training error drops by 8 points, and the validation error not at all."
    assert_choice(answer, 2000, also=own, why=why, explanation=explanation)


@pytest.mark.question("thirty_words")
def test_thirty_words(student):
    """What do ten times as many reviews do for a 30-word model?"""
    assert_choice(
        student.thirty_words,
        "a",
        why={
            "b": "Variance shows as a gap between the two errors, and at 30 words there is hardly any.",
            "c": "Bias belongs to the model. No amount of data makes 'the' and 'of' say more about a film.",
            "d": "It is the training error that tends to rise with more data. The validation error tends to fall.",
        },
        explanation="The model does as badly on its own training reviews as on new ones. It needs better features.",
    )


@pytest.mark.question("less_variance")
def test_less_variance(student):
    """Which changes reduce the model's variance?"""
    assert_choice(
        student.less_variance,
        {"b", "e"},
        why={
            "a": "A better optimiser fits the accidents of the training set more closely too.",
            "c": "A larger validation set steadies your estimate of the error. The model itself doesn't change.",
            "d": "Pairs of words are rarer than words, so each new weight rests on even fewer reviews.",
        },
        explanation="Fewer weights, each resting on more reviews, leave less room to follow one particular sample.",
    )

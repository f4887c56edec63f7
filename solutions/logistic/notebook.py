# %% [markdown]
# # Logistic regression, and how to go downhill
#
# "A moving story of determination and the human spirit." Did this critic like the film, and how sure are you? Logistic
# regression answers with a probability. Unlike least squares, it has no formula for its best weights, so we have to
# search for them, by the same methods that train the largest neural networks.
#
# You will build the model and its loss, and then four ways of going downhill. With them you will teach a computer to
# read film reviews, and watch it overfit as its vocabulary grows.
#
# There are 100 core points and 8 of extra credit. Allow 4 to 6 hours. `check` runs the public tests only: your marks
# come from hidden tests of the same tasks, and for a concept question `check` looks only at the form of your answer.
# Give a choice as a letter in quotes, and several choices as a list of them.
# Cells marked `# EXPERIMENT` are yours to run and change, and are not graded.
#
# *Data: the sentence polarity data set of Pang and Lee, 2005 (CC BY 4.0).*

# %%
import re
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import optimize, sparse

from autograder import check

# %%
reviews = pd.read_csv("data/reviews.csv")
training, validation = (
    (part["text"].tolist(), part["label"].to_numpy())
    for part in (reviews[reviews["split"] == "train"], reviews[reviews["split"] == "validation"])
)

# %% [markdown]
# Each of `training` and `validation` is a pair: a list of texts, and an array of labels. We come back to them in
# section 7. Until then we use made-up points, and these conventions hold throughout.
#
# | Name | Shape | Holds |
# |---|---|---|
# | `X` | `(n, d)` | One example in each row. Column 0 is already all ones, so don't add it. |
# | `y` | `(n,)` | Labels, which are **−1 or +1**. |
# | `w` | `(d,)` | Weights. `w[0]` is the intercept. |
#
# ## 1. From a score to a probability (4 points)
#
# A linear score $s = w^\top x$ can be any number. The **sigmoid** squashes it into a probability:
#
# $$\sigma(s) = \frac{1}{1 + e^{-s}} = \frac{e^{s}}{1 + e^{s}}.$$
#
# The two forms are equal on paper, but not in a computer, where $e^{710}$ overflows. Each is safe on one side of zero.
# Beware that `np.where` works out both of its branches for every element. Write this from scratch, without SciPy's
# `expit`.


# %%
def sigmoid(s):
    """The sigmoid of a number, or of each element of an array of any shape.

    No step may overflow, however large or small s is.
    """
    # BEGIN SOLUTION
    small = np.exp(-np.abs(s))
    return np.where(s >= 0, 1.0, small) / (1 + small)
    # END SOLUTION


# %%
check("sigmoid")

# %%
# EXPERIMENT
inputs = np.linspace(-6, 6, 200)
for weight in (0.5, 1, 5):
    plt.plot(inputs, sigmoid(weight * inputs), label=f"w = {weight}")
plt.xlabel("x")
plt.ylabel("σ(wx), the probability of +1")
plt.legend()
plt.show()

# %% [markdown]
# ## 2. Likelihood and cross-entropy (7 points)
#
# The model says that $P(y = +1 \mid x) = \sigma(w^\top x)$. Since $1 - \sigma(s) = \sigma(-s)$, one formula covers both
# labels: $P(y \mid x) = \sigma(y\, w^\top x)$. The **likelihood** of $w$ is the probability that it gives to all the
# labels that we saw,
#
# $$L(w) = \prod_{i=1}^n \sigma(y_i\, w^\top x_i).$$
#
# A product of a few thousand probabilities underflows to 0. So instead of maximising $L$ we minimise the
# **cross-entropy**, which has the same best weights:
#
# $$E(w) = -\frac1n \ln L(w) = \frac1n \sum_{i=1}^n \ln\!\big(1 + e^{-y_i w^\top x_i}\big).$$
#
# Later, `X` will be a SciPy *sparse* array, which stores only its non-zero entries. `X @ w`, `X.T @ v` and `X.shape`
# work on both kinds of array, but `np.dot` and `len(X)` don't.


# %%
def likelihood(w, X, y):
    """L(w), a single number, for a dense X."""
    # BEGIN SOLUTION
    return np.prod(sigmoid(y * (X @ w)))
    # END SOLUTION


def cross_entropy(w, X, y):
    """E(w), a single number, for a dense or a sparse X. Write it from scratch, without `sklearn.metrics`.

    It must be right even when a score is in the thousands, so don't clip anything. Look up np.logaddexp.
    """
    # BEGIN SOLUTION
    return np.mean(np.logaddexp(0, -y * (X @ w)))
    # END SOLUTION


# %%
check("cross_entropy")

# %% [markdown]
# ## 3. The gradient (6 points)
#
# The gradient $\nabla E(w)$ lists the slope of $E$ along each weight, and points straight uphill. Derive it with the
# chain rule. You will need
#
# $$\frac{d}{dm} \ln(1 + e^{-m}) = -\sigma(-m), \qquad \text{where } m_i = y_i\, w^\top x_i.$$
#
# The number $m_i$ is the **margin** of example $i$: positive if the model is right, and large if it is sure. Notice
# which examples your formula listens to most. Avoid a Python loop over the rows, since you will call this thousands of
# times.


# %%
def gradient(w, X, y):
    """The gradient of cross_entropy at w, shape (d,), for a dense or a sparse X, and scores of any size."""
    # BEGIN SOLUTION
    pull = y * sigmoid(-y * (X @ w))
    return -(X.T @ pull) / len(y)
    # END SOLUTION


# %%
check("gradient")

# %% [markdown]
# ## 4. Gradient descent (13 points)
#
# To go downhill, move against the gradient $g = \nabla E(w)$. There are two natural ways to choose how far:
#
# $$\text{a fixed rate: } w \leftarrow w - \eta\, g, \qquad\qquad
# \text{a fixed step: } w \leftarrow w - \eta\, \frac{g}{\lVert g \rVert}.$$
#
# We also need a **stopping rule**. The ground is flat at a minimum, so we stop when $\lVert g \rVert$, the Euclidean
# length, is small. That may never happen, so we cap the number of steps too. Your functions take the gradient as a
# function, so they can minimise anything.


# %%
def descend(grad, w0, rate, max_steps, tolerance=0.0):
    """Gradient descent at a fixed rate.

    grad: a function from weights, shape (d,), to the gradient there, shape (d,).
    w0: where to start, a float array. Leave it unchanged.
    Before each step, stop if the gradient's length is below `tolerance`. Take at most max_steps steps.
    Returns (w, steps): the final weights, and the number of steps taken, which may be 0.
    """
    # BEGIN SOLUTION
    w = np.array(w0, dtype=float)
    for steps in range(max_steps):
        g = grad(w)
        if np.linalg.norm(g) < tolerance:
            return w, steps
        w = w - rate * g
    return w, max_steps
    # END SOLUTION


# %%
check("descend")


# %%
def descend_fixed_step(grad, w0, length, steps):
    """Takes `steps` steps downhill from w0, each of the given length, and returns the final weights, shape (d,).

    grad, w0: as in `descend`. Leave w0 unchanged.
    If the gradient is exactly zero there is no way down, so stay where you are.
    """
    # BEGIN SOLUTION
    w = np.array(w0, dtype=float)
    for _ in range(steps):
        g = grad(w)
        if not np.any(g):
            break
        w = w - length * g / np.linalg.norm(g)
    return w
    # END SOLUTION


# %%
check("descend_fixed_step")

# %% [markdown]
# Here are both on a problem with only two weights, so that we can draw the whole landscape.

# %%
# EXPERIMENT
toy_rng = np.random.default_rng(0)
toy_X = np.column_stack([np.ones(200), toy_rng.normal(0.5, 2, 200)])
toy_y = np.where(toy_rng.random(200) < sigmoid(toy_X @ [-1.0, 1.0]), 1, -1)


def toy_gradient(w):
    return gradient(w, toy_X, toy_y)


start, times = np.array([2.0, -1.5]), range(41)
paths = {
    "fixed rate, η = 1": [descend(toy_gradient, start, 1.0, t)[0] for t in times],
    "fixed step, η = 0.5": [descend_fixed_step(toy_gradient, start, 0.5, t) for t in times],
    "fixed step, η = 0.05": [descend_fixed_step(toy_gradient, start, 0.05, t) for t in times],
}
lowest = cross_entropy(descend(toy_gradient, start, 1.0, 2000, 1e-10)[0], toy_X, toy_y)
_, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
intercepts, slopes = np.linspace(-2.5, 2.5, 50), np.linspace(-2, 2.5, 50)
heights = [[cross_entropy(np.array([a, b]), toy_X, toy_y) for a in intercepts] for b in slopes]
left.contour(intercepts, slopes, heights, levels=lowest + np.geomspace(0.01, 3, 10), colors="lightgrey")
for name, path in paths.items():
    left.plot(*np.transpose(path), ".-")
    right.semilogy(times, [cross_entropy(point, toy_X, toy_y) - lowest for point in path], ".-", label=name)
left.set(xlabel="intercept", ylabel="slope")
right.set(xlabel="steps", ylabel="cross-entropy above its minimum")
right.legend()
plt.show()

# %% [markdown]
# **Question.** The fixed step of 0.5 soon stops improving, while the fixed rate goes on. Why?
#
# - (a) It has fallen into a local minimum, which the fixed rate was lucky enough to miss.
# - (b) Its moves shrink along with the gradient, until they are too small to make progress.
# - (c) It has begun to overfit the 200 points, so further steps can't lower their loss.
# - (d) Its moves stay the same size as the ground flattens, so it keeps overshooting.

# %%
levels_off = "d"  # SOLUTION

# %%
check("levels_off")

# %% [markdown]
# ## 5. Stochastic gradient descent (11 points)
#
# One step of gradient descent reads all $n$ examples. **Stochastic gradient descent** (SGD) steps after every single
# one, down the gradient of that example's own loss:
#
# $$w \leftarrow w - \eta\, \nabla \ln\!\big(1 + e^{-y_i w^\top x_i}\big).$$
#
# Each step is noisy, but on average it points the right way, and it costs $n$ times less. A pass through all the
# examples is an **epoch**. One example's gradient says little about whether we have arrived, so we use another stopping
# rule: stop when a whole epoch hardly moves the weights. Write it from scratch, without scikit-learn.


# %%
def sgd(X, y, rate, rng, tolerance, max_epochs):
    """Logistic regression by SGD, starting from w = 0, for a dense X.

    Each epoch visits every row once, in a fresh random order drawn from `rng`, a NumPy Generator.
    Stop after the first epoch that ends less than `tolerance` (Euclidean distance) from where it began,
    or after max_epochs.
    Returns (w, epochs): the final weights, and the number of epochs run, including the last.
    """
    # BEGIN SOLUTION
    w = np.zeros(X.shape[1])
    for epoch in range(1, max_epochs + 1):
        before = w
        for i in rng.permutation(len(y)):
            w = w + rate * y[i] * sigmoid(-y[i] * (X[i] @ w)) * X[i]
        if np.linalg.norm(w - before) < tolerance:
            return w, epoch
    return w, max_epochs
    # END SOLUTION


# %%
check("sgd")

# %% [markdown]
# Try it on 100 points that a line separates perfectly, with three tolerances.

# %%
# EXPERIMENT
line_rng = np.random.default_rng(3)
line_X = np.column_stack([np.ones(100), line_rng.uniform(-1, 1, (100, 2))])
line_y = np.where(line_X @ [0.2, 1.0, -0.8] >= 0, 1, -1)
east, north = np.meshgrid(np.linspace(-1, 1, 100), np.linspace(-1, 1, 100))
figure, panels = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
for panel, limit in zip(panels, (0.1, 0.01, 0.003), strict=True):
    found, epochs_run = sgd(line_X, line_y, 0.01, line_rng, limit, 5000)
    chances = sigmoid(found[0] + found[1] * east + found[2] * north)
    shading = panel.contourf(east, north, chances, levels=np.linspace(0, 1, 11), cmap="RdBu", alpha=0.6)
    panel.scatter(line_X[:, 1], line_X[:, 2], c=line_y, cmap="RdBu", edgecolors="white")
    panel.set(xlabel="$x_1$", ylabel="$x_2$", title=f"tolerance {limit}: {epochs_run} epochs")
figure.colorbar(shading, label="probability of +1")
plt.show()

# %% [markdown]
# **Question.** Suppose that you let this run for ever, with a tolerance of 0. What would happen to the weights?
#
# - (a) They would settle at the one point where the cross-entropy is lowest.
# - (b) They would grow without limit, and the model would get ever more sure.
# - (c) They would stop changing as soon as every point was on the right side.
# - (d) They would jitter about a fixed point, at a distance set by the rate.
#
# And why?
#
# - (a) The cross-entropy is convex, and a convex function has exactly one minimum.
# - (b) A point that is classified correctly adds nothing further to the gradient.
# - (c) Scaling up weights that separate the points lowers the loss of every point.
# - (d) Single examples pull in different directions, even where their mean pull is zero.

# %%
run_for_ever = "b"  # SOLUTION
run_for_ever_reason = "c"  # SOLUTION

# %%
check("run_for_ever")

# %% [markdown]
# ## 6. Newton's method, and conjugate gradient (13 points)
#
# In a long, narrow valley, a rate that is safe across the valley crawls along it. The **Hessian**, the matrix of second
# derivatives, describes the valley's shape. For the cross-entropy,
#
# $$H(w) = \frac1n \sum_{i=1}^n p_i (1 - p_i)\, x_i x_i^\top, \qquad p_i = \sigma(w^\top x_i).$$
#
# **Newton's method** fits a quadratic bowl to the slope and the curvature at $w$, and jumps to the bottom of it:
#
# $$w \leftarrow w - H(w)^{-1}\, \nabla E(w).$$
#
# It has no rate to choose. `np.linalg.solve` is quicker and more accurate than forming the inverse.


# %%
def hessian(w, X):
    """The Hessian of the cross-entropy at w, shape (d, d), for a dense X. It doesn't depend on the labels."""
    # BEGIN SOLUTION
    p = sigmoid(X @ w)
    return (X.T * (p * (1 - p))) @ X / len(X)
    # END SOLUTION


# %%
check("hessian")


# %%
def newton(X, y, steps):
    """The weights, shape (d,), after exactly `steps` full Newton steps from w = 0.

    X is dense, and you may assume that the Hessian is invertible. Write it without scikit-learn.
    """
    # BEGIN SOLUTION
    w = np.zeros(X.shape[1])
    for _ in range(steps):
        w = w - np.linalg.solve(hessian(w, X), gradient(w, X, y))
    return w
    # END SOLUTION


# %%
check("newton")

# %% [markdown]
# A third method is **conjugate gradient** (CG). It searches along a line for the lowest point, and then picks its next
# direction by mixing the new gradient with the direction that it has just used,
#
# $$v \leftarrow -g_{\text{new}} + \beta\, v, \qquad
# \beta = \frac{g_{\text{new}}^\top (g_{\text{new}} - g_{\text{old}})}{g_{\text{old}}^\top g_{\text{old}}}.$$
#
# On a quadratic bowl, this choice means that no search undoes the work of an earlier one. We borrow SciPy's version,
# and race all three on 20 features of very different sizes.


# %%
def fit_by_cg(X, y, steps=100):
    """The weights after at most `steps` line searches of conjugate gradient, from w = 0."""
    options = {"maxiter": steps, "gtol": 1e-9}
    return optimize.minimize(cross_entropy, np.zeros(X.shape[1]), (X, y), "CG", gradient, options=options).x


# %%
# EXPERIMENT
race_rng, spreads = np.random.default_rng(4), np.geomspace(0.2, 4, 20)
race_X = np.column_stack([np.ones(500), race_rng.normal(size=(500, 20)) * spreads])
race_y = np.where(race_rng.random(500) < sigmoid(race_X[:, 1:] @ (0.3 / spreads)), 1, -1)
lowest = cross_entropy(newton(race_X, race_y, 10), race_X, race_y)
racers = {
    "gradient descent, η = 0.5": lambda t: descend(lambda w: gradient(w, race_X, race_y), np.zeros(21), 0.5, t)[0],
    "conjugate gradient": lambda t: fit_by_cg(race_X, race_y, t),
    "Newton": lambda t: newton(race_X, race_y, t),
}
times = [1, 2, 3, 4, 6, 10, 20, 40, 70, 100, 200, 500, 1000, 2000]
for name, racer in racers.items():
    plt.loglog(times, [max(cross_entropy(racer(t), race_X, race_y) - lowest, 1e-12) for t in times], "o-", label=name)
plt.xlabel("steps")
plt.ylabel("cross-entropy above its minimum (cut off at $10^{-12}$)")
plt.legend()
plt.show()

# %% [markdown]
# **Question.** Which of these are true of conjugate gradient? Give every one that applies, as a list of letters.
#
# - (a) Like gradient descent, it needs memory for only a few vectors of length $d$.
# - (b) Like Newton's method, it has to work out second derivatives of the loss.
# - (c) It ends at a lower cross-entropy than gradient descent could ever approach.
# - (d) One of its steps can take several passes over the data, which the plot hides.
# - (e) Like Newton's method, it reaches the bottom of any quadratic bowl in one step.

# %%
about_cg = ["a", "d"]  # SOLUTION

# %%
check("about_cg")

# %% [markdown]
# **Question.** Newton wins that race, so why use anything else? Our reviews have about 16,000 different words, and each
# will get a weight. How many gigabytes ($10^9$ bytes) would the array that `hessian` returns take up, at 8 bytes a
# number? Give one decimal place.

# %%
hessian_gigabytes = 2.0  # SOLUTION

# %%
check("hessian_gigabytes")

# %% [markdown]
# ## 7. From words to features (9 points)
#
# Now for the reviews, where +1 means that the critic liked the film. We choose a **vocabulary**, and describe a review
# by which of those words are *present* in it. Word order is lost, and so is repetition. Always split a text with
# `words`.


# %%
def words(text):
    """The words of a text, in lower case and in order."""
    return re.findall(r"[\w']+", text.lower())


# %%
def vocabulary(texts, size):
    """A list of the `size` words that appear in the most texts, or of all the words if there are fewer.

    texts: a list of strings. A word counts once for each text that has it, however often it is repeated there.
    The most widespread word comes first. Words that tie may come in any order, so long as it is the same on each call.
    """
    # BEGIN SOLUTION
    counts = Counter(word for text in texts for word in set(words(text)))
    return sorted(counts, key=lambda word: (-counts[word], word))[:size]
    # END SOLUTION


# %%
check("vocabulary")

# %% [markdown]
# A review has about 20 of the 16,000 words, so a dense array would spend a gigabyte on zeros. Build a sparse one from
# the positions of its ones: `sparse.csr_array((values, (rows, columns)), shape=...)`. If a position is listed twice,
# SciPy adds the two values.


# %%
def presence(texts, vocab):
    """The features of n texts: a SciPy sparse array of shape (n, 1 + len(vocab)).

    Column 0 is all ones. Column j + 1 is 1 if the text has the word vocab[j], and 0 if not.
    Words that are not in vocab are ignored.
    """
    # BEGIN SOLUTION
    column_of = {word: j for j, word in enumerate(vocab, 1)}
    rows, columns = [], []
    for i, text in enumerate(texts):
        present = {0} | {column_of[word] for word in words(text) if word in column_of}
        rows += [i] * len(present)
        columns += present
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(texts), 1 + len(vocab)))
    # END SOLUTION


# %%
check("presence")

# %% [markdown]
# ## 8. How many words? (19 points)
#
# Each new word brings some evidence, and also a weight that has to be estimated, perhaps from a handful of reviews.
# Measure where the balance lies. The vocabulary is part of the model, so it must come from the training texts alone.


# %%
def classify(w, X):
    """The likelier label for each row of X. A tie goes to +1."""
    return np.where(X @ w >= 0, 1, -1)


# %%
def vocabulary_curve(training, validation, sizes, fit):
    """The training and the validation error for each vocabulary size.

    training, validation: pairs (texts, y).
    fit: a function such as fit_by_cg. Given presence features and labels, fit(X, y) returns weights.
    An error is the share of the texts that `classify` gets wrong, from 0 to 1.
    Returns (training_errors, validation_errors), each of shape (len(sizes),).
    """
    # BEGIN SOLUTION
    (texts, y), (new_texts, new_y) = training, validation
    training_errors, validation_errors = [], []
    for size in sizes:
        vocab = vocabulary(texts, size)
        X = presence(texts, vocab)
        w = fit(X, y)
        training_errors.append(np.mean(classify(w, X) != y))
        validation_errors.append(np.mean(classify(w, presence(new_texts, vocab)) != new_y))
    return np.array(training_errors), np.array(validation_errors)
    # END SOLUTION


# %%
check("vocabulary_curve")


# %%
def plot_curve(sizes, training_errors, validation_errors):
    """Draws both errors, as they are given, against vocabulary size on one pair of axes.

    Use a logarithmic x axis, label both axes, and add a legend that says "training" and "validation".
    """
    # BEGIN SOLUTION
    plt.plot(sizes, training_errors, "o-", label="training")
    plt.plot(sizes, validation_errors, "s-", label="validation")
    plt.xscale("log")
    plt.xlabel("words in the vocabulary")
    plt.ylabel("error")
    plt.legend()
    # END SOLUTION


# %%
check("plot_curve")

# %%
# EXPERIMENT
SIZES = [30, 100, 300, 1000, 2000, 3000]
curve = vocabulary_curve(training, validation, SIZES, fit_by_cg)
plot_curve(SIZES, *curve)
plt.show()
pd.DataFrame({"training": curve[0], "validation": curve[1]}, index=SIZES).round(3)

# %% [markdown]
# **Question.** Go through the six sizes in order. Which is the first at which the added words do little but overfit, in
# that the fit improves on the size before, yet predictions for new reviews gain less than one percentage point?

# %%
overfit_size = 2000  # SOLUTION

# %%
check("overfit_size")

# %% [markdown]
# **Question.** You keep the vocabulary of 30 words, and collect ten times as many training reviews. What happens to the
# validation error?
#
# - (a) It barely moves, because it is mostly bias, and more reviews leave bias alone.
# - (b) It falls a long way, because it is mostly variance, and more reviews reduce variance.
# - (c) It falls a long way, because it is mostly bias, and more reviews reduce bias.
# - (d) It rises a little, because 30 weights find it harder to fit so many more reviews.

# %%
thirty_words = "a"  # SOLUTION

# %%
check("thirty_words")

# %% [markdown]
# **Question.** With 3,000 words, which of these changes would make the model's predictions depend *less* on which
# reviews happened to be in the training set? Give every one that applies, as a list of letters.
#
# - (a) Using Newton's method, to get closer to the lowest training loss
# - (b) Dropping the words that appear in fewer than 20 training reviews
# - (c) Collecting ten times as many reviews for the validation set
# - (d) Adding a feature for each pair of words that appear side by side
# - (e) Merging related words, such as "bore" and "boring", into one feature

# %%
less_variance = ["b", "e"]  # SOLUTION

# %%
check("less_variance")

# %% [markdown]
# ## 9. Reviews that you have never seen (12 points)
#
# Rare words such as "unwatchable" carry real evidence, and it would be a pity to lose them. Here is what happens when
# we keep *every* word, and follow gradient descent as it goes.

# %%
# EXPERIMENT
every_word = vocabulary(training[0], 100_000)
X_train, X_valid = presence(training[0], every_word), presence(validation[0], every_word)
weights, taken, history = np.zeros(X_train.shape[1]), 0, []
checkpoints = [10, 30, 100, 300, 1000, 3000, 10_000]
for checkpoint in checkpoints:
    weights, _ = descend(lambda w: gradient(w, X_train, training[1]), weights, 3.0, checkpoint - taken)
    taken = checkpoint
    sets = [(X_train, training[1]), (X_valid, validation[1])]
    history.append([(cross_entropy(weights, A, b), np.mean(classify(weights, A) != b)) for A, b in sets])
_, panels = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
for panel, measure, values in zip(panels, ["cross-entropy", "error"], np.transpose(history, (2, 0, 1)), strict=True):
    panel.semilogx(checkpoints, values, "o-", label=["training", "validation"])
    panel.set(xlabel="steps of gradient descent, η = 3", ylabel=measure)
    panel.grid(alpha=0.3)
    panel.legend()
plt.show()

# %% [markdown]
# Now write `train`. The features, the optimiser and the stopping rule are up to you. You may use `scipy.optimize`, but
# not scikit-learn's classifiers. The grader calls `train` on all 8,662 of your reviews, and measures the error on 2,000
# others.
#
# | Error on the unseen reviews | Share of the points |
# |---|---|
# | 35% or less | 30% |
# | 30% or less | 60% |
# | 26% or less | 100% |
#
# Training and predicting have 20 seconds of CPU time. The grader secretly changes which label means what, so `train`
# must learn everything from its arguments. `check` runs the same test on the validation reviews. Two samples of this
# size can easily differ by two percentage points, so aim for **24% or less** there.


# %%
class ReviewClassifier:
    """A vocabulary and its weights, ready for `train` to return."""

    def __init__(self, vocab, w):
        self.vocab, self.w = vocab, w

    def predict(self, texts):
        return classify(self.w, presence(texts, self.vocab))


# %%
def train(texts, y):
    """Fits a sentiment classifier to a list of n texts and their labels, shape (n,).

    Returns any object whose predict(texts) gives −1 or +1 for each text in a list.
    """
    # BEGIN SOLUTION
    vocab = vocabulary(texts, 100_000)
    X = presence(texts, vocab)
    # The validation cross-entropy is near its lowest by now, so going on would only add variance.
    w, _ = descend(lambda w: gradient(w, X, y), np.zeros(X.shape[1]), rate=3.0, max_steps=800)
    return ReviewClassifier(vocab, w)
    # END SOLUTION


# %% [markdown]
# State the error that you expect on the unseen reviews, as a fraction. It carries no marks. Your report will show it
# beside the error that we measure.

# %%
claimed_error = 0.23  # SOLUTION

# %%
check("target")

# %% [markdown]
# ## 10. Why stopping early helps (6 points)
#
# In about 150 words, describe what the two cross-entropy curves in section 9 do. Explain why an *unfinished*
# minimisation can predict better than a finished one: think about the weight of a word that appears in only one review.
# Why can the validation cross-entropy climb while the validation error hardly moves?

# %% [markdown]
# <!-- BEGIN SOLUTION stopping_early -->
# The training cross-entropy falls all the way. The validation cross-entropy falls with it for about a thousand steps,
# and then climbs.
#
# A word that appears in one review can lower that review's loss at no cost to any other, so its best training weight is
# infinite, although one review is hardly any evidence. Its gradient is tiny, though, so it grows slowly, while the
# common words find their weights first. Stopping early leaves the rare words with small weights. That adds a little
# bias and removes a lot of variance, much as a penalty on the weights would.
#
# The error counts only the sign of each score. Late in training the scores mostly grow in size and keep their signs, so
# the error hardly moves. But a mistake's cross-entropy grows in proportion to its score, so the same mistakes, made
# with more confidence, cost more and more.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 11. Extra credit: a penalty, chosen by validation (8 points)
#
# Instead of stopping the optimiser, we can change what it is looking for, by charging for large weights:
#
# $$E_\lambda(w) = E(w) + \frac{\lambda}{2} \sum_{j \ge 1} w_j^2.$$
#
# The intercept $w_0$ goes free, since it only reflects how common each label is.


# %%
def fit_penalised(X, y, strength):
    """Weights, shape (d,), that bring E_λ within 0.0001 of its minimum, for λ = strength and a dense or a sparse X.

    Use your own optimiser or one from `scipy.optimize`, but not scikit-learn.
    """

    # BEGIN SOLUTION
    def loss_and_gradient(w):
        charged = np.concatenate([[0.0], w[1:]])
        return cross_entropy(w, X, y) + strength / 2 * charged @ charged, gradient(w, X, y) + strength * charged

    return optimize.minimize(loss_and_gradient, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B").x
    # END SOLUTION


# %%
check("fit_penalised")


# %%
def choose_penalty(X, y, X_valid, y_valid, strengths):
    """Fits to (X, y) with each strength in a list, and scores each fit by its plain validation cross-entropy.

    Returns (best, losses): the strength that scores best, and all the scores, shape (len(strengths),).
    """
    # BEGIN SOLUTION
    losses = np.array([cross_entropy(fit_penalised(X, y, strength), X_valid, y_valid) for strength in strengths])
    return strengths[losses.argmin()], losses
    # END SOLUTION


# %%
check("choose_penalty")

# %%
# EXPERIMENT
penalties = [1e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 1e-2]
chosen, penalty_losses = choose_penalty(X_train, training[1], X_valid, validation[1], penalties)
plt.semilogx(penalties, penalty_losses, "o-")
plt.axvline(chosen, color="grey", linestyle=":")
plt.xlabel("penalty, λ")
plt.ylabel("validation cross-entropy")
plt.show()
by_weight = np.array(every_word)[np.argsort(fit_penalised(X_train, training[1], chosen)[1:])]
print("Most damning:", *by_weight[:10])
print("Most glowing:", *by_weight[::-1][:10])

# %% [markdown]
# # Linear classifiers
#
# Is this review praise or a complaint? Give each word a weight, add up the weights of the words that you see, and look
# at the sign. That is a linear classifier. It is about the simplest model that learns, and it sits inside nearly every
# model that you will meet later, neural networks included.
#
# You will build one, and train it in three ways: with the perceptron, with the pocket algorithm and by least squares.
# Then you will make it draw curves, without changing the training at all, and find out what that freedom costs.
#
# There are **100 core points** and 10 of extra credit. Allow 3 to 6 hours. Each `check` runs the public tests only:
# your marks come from hidden tests, which try other inputs of the kinds that the docstrings describe. For a concept
# question, replace the `...` with a number, or with a letter in quotes; `check` looks at the form of your answer and
# not at whether it is right. Cells marked `# EXPERIMENT` are yours to change, and are not graded.

# %%
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from autograder import check

# %% [markdown]
# Apart from the digits at the end, the data are made up, so that we know the truth and can draw as many fresh rows as
# we like. Labels are $+1$ and $-1$. Here are ten restaurant reviews to start with, and a few tools for later.

# %%
reviews = [
    "Awesome noodles, awesome broth, AWESOME staff.",
    "Awful. Just awful.",
    "The queue was awful, but the dumplings? Awesome, truly awesome.",
    "An awesome view of an awful car park, and awful soup.",
    "Awesome!",
    "Awful chairs, awful music, awful coffee. Awesome exit.",
    "Awesome bread, awesome wine, awesome cheese, awesome cake. Awful bill.",
    "Awesome menu and awesome photos; awful fish, awful rice, awful night.",
    "I had an awful time.",
    "Awful parking, awful stairs, yet awesome tacos, awesome salsa and an awesome band.",
]
review_labels = np.array([1, -1, 1, -1, 1, -1, 1, -1, -1, 1])


def words(text):
    """The words of a text, in order, in lower case and without punctuation."""
    return re.findall(r"[a-z']+", text.lower())


def with_ones(X):
    """X, shape (n, d), with a column of ones in front: shape (n, d + 1)."""
    return np.column_stack([np.ones(len(X)), X])


def show_points(ax, X, y, size=18):
    """Draws labelled points in the plane."""
    ax.scatter(*X[y > 0].T, s=size, marker="o", color="tab:blue", label="+1")
    ax.scatter(*X[y < 0].T, s=size, marker="x", color="tab:red", label="−1")
    ax.set(xlabel="x₁", ylabel="x₂")


def show_regions(ax, w, transform, reach=1):
    """Shades each side of a classifier's boundary, over a square about the origin."""
    across, up = np.meshgrid(*[np.linspace(-reach, reach, 200)] * 2)
    scores = np.asarray(transform(np.column_stack([across.ravel(), up.ravel()]))) @ w
    ax.contourf(across, up, scores.reshape(up.shape), [-np.inf, 0, np.inf], colors=["mistyrose", "lightblue"], zorder=0)
    ax.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    ax.locator_params(nbins=4)


# %% [markdown]
# ## 1. From words to a hyperplane (20 points)
#
# A model needs numbers, so we turn each input $x$ into a vector of *features* $h(x)$. For text, the simplest features
# count how often each word of a fixed *vocabulary* appears.


# %%
def word_counts(texts, vocabulary):
    """How often each word of the vocabulary appears in each text.

    texts: a list of n strings, to be split up by words(). vocabulary: a list of d different lower-case words.
    Returns shape (n, d), with columns in the vocabulary's order. Other words are ignored.
    """
    # BEGIN SOLUTION
    return np.array([[found.count(word) for word in vocabulary] for found in map(words, texts)])
    # END SOLUTION


# %%
check("word_counts")

# %% [markdown]
# The classifier gives each feature a weight, and predicts the sign of the *score*:
#
# $$\hat y = \operatorname{sign}\left(w^\top h(x)\right), \qquad
# \operatorname{sign}(s) = \begin{cases} +1 & \text{if } s \ge 0, \\ -1 & \text{if } s < 0. \end{cases}$$
#
# Notice that **a score of exactly 0 counts as $+1$**. We usually make the first feature a constant 1, so that its
# weight $w_0$ acts as an intercept. All through this notebook, `X` holds raw inputs and `H` holds their features, a row
# for each. A function that takes `H` uses it as it is, and never adds a column.


# %%
def classify(w, H):
    """The predicted label of each row.

    w: shape (k,). H: shape (n, k).
    Returns shape (n,), with every entry +1 or -1.
    """
    # BEGIN SOLUTION
    return np.where(H @ w >= 0, 1, -1)
    # END SOLUTION


def error_rate(w, H, y):
    """The share of the rows that w misclassifies."""
    return float(np.mean(np.asarray(classify(w, H)) != y))


# %%
check("classify")

# %% [markdown]
# The *decision boundary* is where the score is 0. It is a hyperplane, which for two words is a line:
#
# $$w_0 + w_1 \cdot \#\text{awesome} + w_2 \cdot \#\text{awful} = 0.$$


# %%
def plot_boundary(w, counts, y):
    """Draws the reviews and the decision boundary, with "awesome" across and "awful" up.

    w: (w0, w1, w2), where w2 is not 0. counts: shape (n, 2), the counts of "awesome" and "awful". y: shape (n,).
    Mark each review at its exact counts, with a colour or marker for each label (show_points does this).
    Draw the boundary as a line, and label both axes.
    """
    # BEGIN SOLUTION
    _, ax = plt.subplots(figsize=(6, 4.5))
    show_points(ax, counts, y, size=60)
    awesome = np.array([counts[:, 0].min() - 0.5, counts[:, 0].max() + 0.5])
    ax.plot(awesome, -(w[0] + w[1] * awesome) / w[2], color="black", label="Score 0")
    ax.set(xlabel='Count of "awesome"', ylabel='Count of "awful"')
    ax.legend()
    # END SOLUTION


# %%
check("boundary")

# %%
# EXPERIMENT
plot_boundary(np.array([1.0, 1.0, -1.5]), np.asarray(word_counts(reviews, ["awesome", "awful"])), review_labels)
plt.show()

# %% [markdown]
# The picture uses $w = (1, 1, -1.5)$. A long review says "awful" six times. What is the smallest number of times that
# it must say "awesome" to be classified as $+1$?

# %%
tipping_point = 8  # SOLUTION

# %%
check("tipping_point")

# %% [markdown]
# ## 2. The perceptron (16 points)
#
# We chose those weights by hand. The *perceptron* learns them, one mistake at a time. Start from $w = 0$. While any row
# is misclassified, pick one such row $i$ at random, and update
#
# $$w \leftarrow w + y_i \, h(x_i).$$
#
# This moves row $i$'s score towards its label by $\lVert h(x_i) \rVert^2$. It may spoil other rows, and yet if some
# hyperplane separates the two classes, the perceptron is certain to find one in a finite number of updates.


# %%
def perceptron(H, y, rng, max_updates):
    """Runs the perceptron, and returns every weight vector that it visits.

    H: shape (n, k). y: shape (n,), of +1 and -1. rng: a NumPy Generator, for picking rows.
    A row is misclassified when classify() disagrees with its label.
    Stops as soon as no row is misclassified, or after max_updates updates.
    Returns the path, shape (updates + 1, k): row 0 is all zeros, and row t is w after t updates.
    """
    # BEGIN SOLUTION
    path = [np.zeros(H.shape[1])]
    for _ in range(max_updates):
        wrong = np.flatnonzero(classify(path[-1], H) != y)
        if len(wrong) == 0:
            break
        i = rng.choice(wrong)
        path.append(path[-1] + y[i] * H[i])
    return np.array(path)
    # END SOLUTION


# %%
check("perceptron")

# %% [markdown]
# Let the truth be a line through two random points of the square $[-1, 1]^2$. Each grey line below is the perceptron's
# answer on a different sample, and each classifies its own sample perfectly. A line's *disagreement* is the share of
# the square on which it differs from the truth.


# %%
def random_line(rng):
    """The weights (w0, w1, w2) of the line through two random points of the square."""
    return np.cross(*with_ones(rng.uniform(-1, 1, size=(2, 2))))


# %%
# EXPERIMENT
generator = np.random.default_rng(3)
truth, ends = random_line(generator), np.array([-1, 1])
everywhere = with_ones(generator.uniform(-1, 1, size=(20_000, 2)))

fig, axes = plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")
for ax, size in zip(axes, (10, 100), strict=True):
    disagreements = []
    for _ in range(40):
        sample = with_ones(generator.uniform(-1, 1, size=(size, 2)))
        learnt = perceptron(sample, np.asarray(classify(truth, sample)), generator, 10_000)[-1]
        disagreements.append(error_rate(learnt, everywhere, classify(truth, everywhere)))
        if learnt[2]:
            ax.plot(ends, -(learnt[0] + learnt[1] * ends) / learnt[2], color="black", alpha=0.3, lw=0.8)
    show_regions(ax, truth, with_ones)
    ax.set(title=f"{size} rows: mean disagreement {np.mean(disagreements):.3f}", xlabel="x₁", ylabel="x₂")
plt.show()

# %% [markdown]
# With 10 rows, the perceptron is wrong on a good part of the square. What is the main cause?
#
# - (a) Variance: many lines fit ten rows perfectly, and the sample can't tell them apart.
# - (b) Bias: a straight line is too simple a model to match the rule that made the labels.
# - (c) Noise: with only ten rows, a single wrong label is enough to drag the line away.
# - (d) Stopping early: further updates on the same ten rows would bring the line closer.

# %%
disagreement = "a"  # SOLUTION

# %%
check("disagreement")

# %% [markdown]
# ## 3. The pocket (7 points)
#
# Real labels are noisy, and then no hyperplane may get every row right. The perceptron never settles, and its last
# weights may be far worse than some that it had earlier. The *pocket algorithm* runs the same updates, but keeps the
# best weights so far in its pocket. Since your perceptron returns its whole path, you can fill the pocket afterwards.


# %%
def pocket(path, H, y):
    """The weights on the path that misclassify the fewest rows. If several tie, any of them will do.

    path: shape (t, k). H: shape (n, k). y: shape (n,), of +1 and -1.
    Returns shape (k,).
    """
    # BEGIN SOLUTION
    return min(path, key=lambda w: error_rate(w, H, y))
    # END SOLUTION


# %%
check("pocket")

# %%
# EXPERIMENT
generator = np.random.default_rng(1)
H_noisy = with_ones(generator.uniform(-1, 1, size=(100, 2)))
y_noisy = np.array(classify(np.array([0.2, 1.0, -1.0]), H_noisy))
y_noisy[:10] *= -1
visited = np.asarray(perceptron(H_noisy, y_noisy, generator, 200))
pocketed = [pocket(visited[: t + 1], H_noisy, y_noisy) for t in range(len(visited))]

fig, ax = plt.subplots(figsize=(8, 4))
ax.plot([error_rate(w, H_noisy, y_noisy) for w in visited], lw=0.8, label="Perceptron")
ax.plot([error_rate(w, H_noisy, y_noisy) for w in pocketed], lw=2, label="Pocket")
ax.set(title="A line, with 10% of the labels flipped", xlabel="Updates", ylabel="Training error", ylim=(0, 1))
ax.legend()
plt.show()

# %% [markdown]
# ## 4. Least squares as a classifier (10 points)
#
# The labels $\pm 1$ are numbers, so why not treat this as regression? Choose $w$ to minimise
#
# $$\sum_i \left(w^\top h(x_i) - y_i\right)^2,$$
#
# and classify by the sign of the score, as before. It takes one step and no luck. You may use anything in `np.linalg`.
# Later on, `H` will have columns that depend on one another, which makes $H^\top H$ singular, so choose a tool that
# copes with that.


# %%
def least_squares(H, y):
    """Weights that minimise the squared difference between the scores and the labels.

    H: shape (n, k), whose columns may be dependent. y: shape (n,), of +1 and -1.
    Returns shape (k,). If several weight vectors are equally good, any of them will do.
    """
    # BEGIN SOLUTION
    return np.linalg.lstsq(H, y)[0]
    # END SOLUTION


# %%
check("least_squares")

# %% [markdown]
# Here are two classes that are easy to separate. On the right we add one more $+1$ row, at $(40, 0)$, far off the edge
# of the picture.

# %%
# EXPERIMENT
generator = np.random.default_rng(2)
y_near = np.repeat([1, -1], 12)
X_near = np.outer(y_near, [0.9, 0.9]) + generator.normal(scale=0.55, size=(24, 2))
samples = {"24 rows": (X_near, y_near), "With one far row": (np.vstack([X_near, [40, 0]]), np.append(y_near, 1))}

fig, axes = plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")
for ax, (name, (inputs, labels)) in zip(axes, samples.items(), strict=True):
    fitted = least_squares(with_ones(inputs), labels)
    show_points(ax, inputs, labels)
    show_regions(ax, fitted, with_ones, reach=3)
    ax.set_title(f"{name}: training error {error_rate(fitted, with_ones(inputs), labels):.0%}")
axes[0].legend()
plt.show()

# %% [markdown]
# Suppose that you run the *perceptron* on the 25 rows on the right, with no limit on its updates. What happens?
#
# - (a) It never stops, since the far row has left the classes inseparable.
# - (b) It stops at a boundary that misclassifies the rows that least squares does.
# - (c) It stops at a boundary that classifies all of the 25 rows correctly.
# - (d) It stops at a boundary that gives up the far row to get the other 24 right.
#
# And why did the far row move the least-squares boundary?
#
# - (a) It was on the wrong side of the old boundary, by a long way.
# - (b) It made the $+1$ class the larger one, and the fit favours the larger class.
# - (c) It made $H^\top H$ nearly singular, so that rounding errors took over.
# - (d) Its score was far above $+1$, which squared error counts as a fault.

# %%
far_point = "c"  # SOLUTION
far_point_reason = "d"  # SOLUTION

# %%
check("far_point")

# %% [markdown]
# ## 5. Curved boundaries (11 points)
#
# No line separates the inside of a circle from the outside. But a linear classifier need only be linear in $w$: the
# features can be anything. The *polynomial transform* of degree $Q$ takes every product $x_1^a x_2^b$ with
# $a + b \le Q$. For $Q = 2$,
#
# $$h(x) = (1,\; x_1,\; x_2,\; x_1^2,\; x_1 x_2,\; x_2^2).$$
#
# A hyperplane among these six features is an ellipse, a parabola or a hyperbola in the original plane. Write the
# transform **from scratch**: scikit-learn's earns nothing here.


# %%
def polynomial_transform(X, degree):
    """Every product of powers of the two inputs, up to a total power of `degree`.

    X: shape (n, 2). degree: a whole number, 1 or more.
    Returns a row for each input and a column for each product, the constant 1 included.
    The columns may come in any fixed order.
    """
    # BEGIN SOLUTION
    powers = [(total - b, b) for total in range(degree + 1) for b in range(total + 1)]
    return np.column_stack([X[:, 0] ** a * X[:, 1] ** b for a, b in powers])
    # END SOLUTION


# %%
check("transform")


# %%
def make_circle(rng, n):
    """n points of the square, labelled sign(x₁² + x₂² − 0.6), with a tenth of the labels flipped."""
    X = rng.uniform(-1, 1, size=(n, 2))
    y = np.where((X**2).sum(axis=1) >= 0.6, 1, -1)
    y[: n // 10] *= -1
    return X, y


# %%
# EXPERIMENT
generator = np.random.default_rng(0)
(X_circle, y_circle), (X_fresh, y_fresh) = make_circle(generator, 1000), make_circle(generator, 10_000)

fig, axes = plt.subplots(1, 2, figsize=(9, 4.6), layout="constrained")
for ax, degree in zip(axes, (1, 2), strict=True):
    fitted = least_squares(polynomial_transform(X_circle, degree), y_circle)
    show_points(ax, X_circle, y_circle, size=6)
    show_regions(ax, fitted, lambda X, degree=degree: polynomial_transform(X, degree))
    fresh_error = error_rate(fitted, polynomial_transform(X_fresh, degree), y_fresh)
    ax.set_title(f"Degree {degree}: {fresh_error:.1%} error on fresh rows")
plt.show()

# %% [markdown]
# That looks like something for nothing, but there is a price. A model's *VC dimension* is the largest number of points
# that, suitably placed, it can label in every possible way. For a linear classifier it is at most the number of
# weights, the intercept included: 3 for a line in the plane. The gap between training error and true error can grow
# roughly as $\sqrt{d_{\text{VC}} / n}$, and a common rule of thumb asks for $n \ge 10 \, d_{\text{VC}}$ rows.
#
# Suppose that you had **three** inputs, and took every product $x_1^a x_2^b x_3^c$ with $a + b + c \le 4$. What is the
# bound on the VC dimension?

# %%
vc_bound = 35  # SOLUTION

# %%
check("vc_bound")

# %% [markdown]
# ## 6. The price of a transform (14 points)
#
# An atoll is a ring of land round a lagoon. A survey drops probes at random, and each reports land ($+1$) or water
# ($-1$), wrongly one time in twenty. Your job is to draw the map. In this section you get only the first 150 probes.


# %%
def make_atoll(seed, n):
    """n probes of an atoll whose position and shape depend on the seed."""
    rng = np.random.default_rng(seed)
    centre, stretch = rng.uniform(-0.15, 0.15, size=2), np.eye(2) + rng.uniform(-0.15, 0.15, size=(2, 2))
    X = rng.uniform(-1, 1, size=(n, 2))
    radius = np.linalg.norm((X - centre) @ stretch, axis=1)
    y = np.where((radius > 0.45) & (radius < 0.9), 1, -1)
    return X, np.where(rng.random(n) < 0.05, -y, y)


X_survey, y_survey = make_atoll(1, 2600)
X_train, y_train, X_val, y_val = X_survey[:600], y_survey[:600], X_survey[600:], y_survey[600:]
X_few, y_few = X_train[:150], y_train[:150]


# %%
def error_curve(X, y, X_val, y_val, degrees):
    """The error rates of least squares on polynomial features, fitted to (X, y) at each degree.

    X: shape (n, 2). y: shape (n,). X_val: shape (m, 2). y_val: shape (m,). degrees: t degrees, in any order.
    Returns (training, validation), each of shape (t,), in the order of degrees, as shares from 0 to 1.
    """
    # BEGIN SOLUTION
    training, validation = [], []
    for degree in degrees:
        H = polynomial_transform(X, degree)
        w = least_squares(H, y)
        training.append(error_rate(w, H, y))
        validation.append(error_rate(w, polynomial_transform(X_val, degree), y_val))
    return np.array(training), np.array(validation)
    # END SOLUTION


# %%
check("error_curve")

# %%
# EXPERIMENT
fig, axes = plt.subplots(1, 3, figsize=(12, 4.2), layout="constrained")
for ax, degree in zip(axes, (2, 7, 15), strict=True):
    fitted = least_squares(polynomial_transform(X_few, degree), y_few)
    show_points(ax, X_few, y_few)
    show_regions(ax, fitted, lambda X, degree=degree: polynomial_transform(X, degree))
    ax.set_title(f"Degree {degree}: {len(fitted)} weights")
plt.show()

degrees = [1, 2, 4, 6, 9, 12, 15]
training_error, validation_error = error_curve(X_few, y_few, X_val, y_val, degrees)
fig, ax = plt.subplots(figsize=(8, 4))
ax.plot(degrees, training_error, marker="o", label="Training (150 probes)")
ax.plot(degrees, validation_error, marker="o", label="Validation")
ax.set(xlabel="Degree", ylabel="Error rate", xticks=degrees)
ax.legend()
plt.show()
pd.DataFrame({"training": training_error, "validation": validation_error}, pd.Index(degrees, name="degree")).round(3).T

# %% [markdown]
# With these 150 probes, which of the seven degrees on your curve should draw the map? Type the number.

# %%
best_degree = 6  # SOLUTION

# %%
check("best_degree")

# %% [markdown]
# Which of these are true? Give **all** that are, as a list of letters.
#
# - (a) Degree 2 does badly on validation mainly because its map changes so much from one survey to the next.
# - (b) With 5,000 probes in place of 150, degree 15 would have a higher training error than it has now.
# - (c) With 5,000 probes in place of 150, degree 15 would have a lower validation error than it has now.
# - (d) Degree 15 does badly on validation because none of its boundaries lies close to the true coast.
# - (e) With enough probes and a high enough degree, the validation error would fall below 2%.

# %%
price = ["b", "c"]  # SOLUTION

# %%
check("price")

# %% [markdown]
# ## 7. Target: an atoll that you have not seen (12 points)
#
# Write `train(X, y)`, which returns an object with a `predict` method. The grader surveys a **different atoll**, from
# `make_atoll` with a secret seed. It hands you 600 probes, and measures your error on 4,000 more.
#
# | Error on the 4,000 | Share of the 12 points |
# |---|---|
# | 30% or less | 20% |
# | 22% or less | 50% |
# | 18% or less | 75% |
# | **15% or less** | **100%** |
#
# You have four times as many probes as in section 6, so choose your transform afresh. It need not be a polynomial.
# `TransformedClassifier` is there if you want it. Training and predicting must take under 10 seconds of CPU time in
# all. The grader may secretly swap the two labels, so learn from the arguments, and don't assume that $+1$ means land.
# `check` trains on the 600 probes of `X_train` and measures on `X_val`, which shows your likely tier. Another atoll can
# be a few points harder than this one, so leave yourself room.
#
# Also set `claimed_error` to the error that you expect, as a share such as `0.25`. It is not marked: your report shows
# it beside the measured figure, so that you can see how good your estimate was.


# %%
class TransformedClassifier:
    """A linear classifier on the features transform(X), with a predict method."""

    def __init__(self, w, transform):
        self.w, self.transform = w, transform

    def predict(self, X):
        return classify(self.w, self.transform(X))


# %%
def train(X, y):
    """A map of the atoll.

    X: shape (n, 2). y: shape (n,), of +1 and -1.
    Returns an object whose predict(Z) takes shape (m, 2), and returns shape (m,), of +1 and -1.
    """
    # BEGIN SOLUTION
    # On X_val, the error is lowest, and nearly level, from degree 8 to degree 12.
    degree = 10
    w = least_squares(polynomial_transform(X, degree), y)
    return TransformedClassifier(w, lambda Z: polynomial_transform(Z, degree))
    # END SOLUTION


claimed_error = 0.1  # SOLUTION

# %%
check("atoll")

# %% [markdown]
# ## 8. Data snooping (10 points)
#
# The VC bound is a promise about a set of boundaries that was fixed independently of the training rows. Letting those
# rows steer the choice of that set, and then reasoning as though they had not, is called *data snooping*.
#
# Five students are given the same training rows. Each ends up with just two features, $h(x) = (1,\; x_1^2 + x_2^2)$,
# and quotes the VC bound for $d_{\text{VC}} = 2$. Who is entitled to? Give **all** who are, as a list of letters.
#
# - (a) One plotted the training rows, saw a circle, and wrote down the features without fitting anything else.
# - (b) One tried twenty transforms on a separate, older sample, and fitted only the winner to the training rows.
# - (c) One fitted a straight line first, saw that its training error was high, and threw it away for the circle.
# - (d) One fixed the features first, tried twenty ways of fitting $w$, and kept the least training error.
# - (e) One guessed the features from how the sensor works, and only afterwards plotted the training rows.

# %%
snooping = ["b", "d", "e"]  # SOLUTION

# %%
check("snooping")

# %% [markdown]
# **Review a claim (6 points).** A colleague has the same 150 probes as you had in section 6, and 40 more to validate
# on. They write:
#
# > I tried 500 different transforms, each about as large as degree 15. The winner makes no training errors, and gets
# > only 10% of the validation probes wrong. So my map will be wrong about 10% of the time.
#
# Reply in about 150 words. Should they trust the 10%? What does your own curve suggest about models of that size, and
# why? How could they get an estimate that deserves trust?

# %% [markdown]
# <!-- BEGIN SOLUTION review -->
# The 10% is optimistic. An error rate measured on 40 probes has a standard error of 5 to 8 percentage points, and you
# kept the best of 500 such measurements, so the winner is likely to be a lucky model rather than a good one. Those 40
# probes chose the model, which makes them training data in all but name.
#
# A perfect training score is no comfort either. Degree 15 has 136 weights for 150 probes, where the rule of thumb asks
# for 1,360, so it can fit almost any labels, wrong ones included. On my curve it has next to no training error and
# about 40% validation error, while degree 6, with 28 weights, is far better.
#
# Try fewer and smaller models. Then, once every choice is made, collect a few hundred fresh probes, measure the error
# on them once, and report that figure whatever it turns out to be.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 9. Extra credit: ten digits (10 points)
#
# A hyperplane has two sides, and there are ten digits. There are two common ways round this. Use `least_squares` for
# every classifier in both.
#
# **One against all** fits a classifier for each class, on all of the rows, with that class as $+1$ and the rest as
# $-1$. It predicts the class whose classifier gives the highest *score*.


# %%
def one_against_all(H, labels, H_new):
    """Fits a classifier for each class, and predicts the class of each new row.

    H: shape (n, k). labels: shape (n,), whole numbers that need not start at 0 or be consecutive. H_new: shape (m, k).
    Returns shape (m,), of values from labels.
    """
    # BEGIN SOLUTION
    classes = np.unique(labels)
    scores = [H_new @ least_squares(H, np.where(labels == label, 1, -1)) for label in classes]
    return classes[np.argmax(scores, axis=0)]
    # END SOLUTION


# %%
check("one_against_all")

# %% [markdown]
# **One against one** fits a classifier for each *pair* of classes, on the rows of those two classes only. Each
# classifier casts one vote, and the class with the most votes wins.


# %%
def one_against_one(H, labels, H_new):
    """Fits a classifier for each pair of classes, and predicts the class of each new row by their votes.

    The arguments and the result are as for one_against_all. If classes tie for the most votes, any of them will do.
    """
    # BEGIN SOLUTION
    classes = np.unique(labels)
    votes = np.zeros((len(H_new), len(classes)))
    for first, second in zip(*np.triu_indices(len(classes), 1), strict=True):
        rows = np.isin(labels, classes[[first, second]])
        pair_weights = least_squares(H[rows], np.where(labels[rows] == classes[first], 1, -1))
        winners = np.where(np.asarray(classify(pair_weights, H_new)) > 0, first, second)
        votes[np.arange(len(H_new)), winners] += 1
    return classes[votes.argmax(axis=1)]
    # END SOLUTION


# %%
check("one_against_one")

# %% [markdown]
# Try both on the 8 × 8 handwritten digits that come with scikit-learn (E. Alpaydin and C. Kaynak, UCI Machine Learning
# Repository). Two things to think about, for no marks: which digits get confused, and why might it be easier to cut
# one digit from one other than from all nine?

# %%
# EXPERIMENT
from sklearn.datasets import load_digits
from sklearn.metrics import ConfusionMatrixDisplay

pixels, digits = load_digits(return_X_y=True)
H_digits = with_ones(pixels / 16)
schemes = {"One against all": one_against_all, "One against one": one_against_one}

fig, axes = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")
for ax, (name, scheme) in zip(axes, schemes.items(), strict=True):
    guesses = np.asarray(scheme(H_digits[:1200], digits[:1200], H_digits[1200:]))
    ConfusionMatrixDisplay.from_predictions(digits[1200:], guesses, ax=ax, cmap="Blues", colorbar=False)
    ax.set_title(f"{name}: {np.mean(guesses != digits[1200:]):.1%} error")
plt.show()

# %% [markdown]
# # Decision trees, bias and variance
#
# A decision tree predicts by playing twenty questions: *was it warmer than 15 °C today? is it spring?* It needs no
# scaling and no gradients, and one dial, its depth, takes it all the way from too simple to too flexible. That makes
# it the ideal model with which to see **bias** and **variance** for yourself.
#
# You will build a regression tree from scratch, forecast Seattle's weather, take a model's error apart into its three
# causes, and predict the strength of concrete.
#
# There are **100 core points** and 8 of extra credit. Allow 3 to 6 hours. `check` runs the public tests only; your
# marks come from hidden tests of the same tasks. Cells marked `# EXPERIMENT` are yours to change, and are not graded.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from autograder import check

# %%
weather = pd.read_csv("data/weather.csv", parse_dates=["date"])
concrete = pd.read_csv("data/concrete.csv")


def rmse(predicted, actual):
    """Root mean squared error."""
    return float(np.sqrt(np.mean((np.asarray(predicted) - np.asarray(actual)) ** 2)))


# %% [markdown]
# ## 1. The best split (10 points)
#
# A *split* $(j, t)$ sends the rows with $x_j \le t$ to the left and the others to the right. Each side then predicts
# its own mean, so the split's cost is the squared error that remains:
#
# $$\text{SSE}(j, t) = \sum_{i \in L} (y_i - \bar y_L)^2 + \sum_{i \in R} (y_i - \bar y_R)^2 .$$
#
# The cost changes only when $t$ passes a data point, so it is enough to try the thresholds **halfway between
# neighbouring distinct values** of each feature. Write the search from scratch, without `sklearn.tree`.
#
# Two plain loops earn full marks. For a much faster search, sort each feature once and use running sums, with
# $\sum (y_i - \bar y)^2 = \sum y_i^2 - (\sum y_i)^2 / n$.


# %%
def best_split(X, y, min_leaf=1):
    """The split with the least SSE, among those that leave at least min_leaf rows on each side.

    X has shape (n, d) and y has shape (n,). Returns (feature, threshold): a column's index, and a value halfway
    between two neighbouring distinct values of that column. If several splits tie, return any of them.
    Returns None if no split is allowed.
    """
    # BEGIN SOLUTION
    n = len(y)
    n_left = np.arange(1, n)
    big_enough = (n_left >= min_leaf) & (n - n_left >= min_leaf)
    best, best_saving = None, -1.0
    for feature in range(X.shape[1]):
        order = np.argsort(X[:, feature])
        values = X[order, feature]
        allowed = np.flatnonzero(big_enough & (values[:-1] < values[1:]))
        if len(allowed) == 0:
            continue
        # With y centred, the right side's sum is minus the left's, so one running sum gives the fall in SSE.
        left_sum = np.cumsum(y[order] - y.mean())[:-1]
        saving = left_sum**2 / n_left + left_sum**2 / (n - n_left)
        cut = allowed[np.argmax(saving[allowed])]
        if saving[cut] > best_saving:
            best, best_saving = (feature, (values[cut] + values[cut + 1]) / 2), saving[cut]
    return best
    # END SOLUTION


# %%
check("best_split")

# %% [markdown]
# ## 2. Entropy and information gain (7 points)
#
# When the labels are classes, there is no mean to take. We ask instead how *uncertain* the label is. If class $k$ has
# a share $p_k$ of the rows, the **entropy**, in bits, is
#
# $$H = -\sum_k p_k \log_2 p_k ,$$
#
# and a split's **information gain** is the uncertainty that it removes, on average:
#
# $$\text{gain} = H(\text{all}) - \frac{n_L}{n} H(L) - \frac{n_R}{n} H(R) .$$


# %%
def entropy(labels):
    """Entropy in bits of an array of labels, shape (n,), which may be numbers or text. No labels at all give 0."""
    # BEGIN SOLUTION
    shares = np.unique(labels, return_counts=True)[1] / max(len(labels), 1)
    return float(np.sum(shares * np.log2(1 / shares)))
    # END SOLUTION


def information_gain(labels, goes_left):
    """Gain in bits of the split given by the Boolean array goes_left, shape (n,). A side may be empty."""
    # BEGIN SOLUTION
    left_share = np.mean(goes_left)
    remaining = left_share * entropy(labels[goes_left]) + (1 - left_share) * entropy(labels[~goes_left])
    return entropy(labels) - remaining
    # END SOLUTION


# %%
check("entropy")

# %% [markdown]
# Which single question about today tells you most about whether it will rain tomorrow?

# %%
# EXPERIMENT
wet_tomorrow = weather["precipitation"].to_numpy()[1:] > 0
fig, panels = plt.subplots(1, 3, figsize=(11, 3), sharey=True, layout="constrained")
for ax, column in zip(panels, ["precipitation", "temp_max", "wind"], strict=True):
    today = weather[column].to_numpy()[:-1]
    thresholds = np.unique(today)
    ax.plot(thresholds, [information_gain(wet_tomorrow, today <= t) for t in thresholds])
    ax.set(xlabel=f"threshold on today's {column}")
panels[0].set(ylabel="information gain (bits)")
plt.show()

# %% [markdown]
# ## 3. A regression tree (12 points)
#
# To grow a tree, find the best split, and then grow a tree on each side. A node becomes a **leaf**, which predicts the
# mean of its training rows, when
#
# - it is at depth `max_depth` (the root is at depth 0, so a tree of depth 2 has at most 4 leaves), or
# - all of its $y$ are equal, or
# - `best_split` allows no split.
#
# Write it from scratch, again without `sklearn.tree`. Store the nodes as you like, and add any methods that you need.


# %%
class RegressionTree:
    """A regression tree of at most max_depth levels of splits, with at least min_leaf training rows in each leaf."""

    def __init__(self, max_depth, min_leaf=1):
        self.max_depth = max_depth
        self.min_leaf = min_leaf

    def fit(self, X, y):
        """Grows the tree on X, shape (n, d), and y, shape (n,). Returns self."""

        # BEGIN SOLUTION
        def grow(X, y, depth):
            finished = depth == self.max_depth or np.all(y == y[0])
            split = None if finished else best_split(X, y, self.min_leaf)
            if split is None:
                return float(y.mean())
            feature, threshold = split
            left = X[:, feature] <= threshold
            return feature, threshold, grow(X[left], y[left], depth + 1), grow(X[~left], y[~left], depth + 1)

        self.root = grow(X, y, 0)
        return self
        # END SOLUTION

    def predict(self, X):
        """Predictions, shape (m,), for X, shape (m, d). A value equal to a threshold goes left."""

        # BEGIN SOLUTION
        def descend(node, row):
            while isinstance(node, tuple):
                feature, threshold, left, right = node
                node = left if row[feature] <= threshold else right
            return node

        return np.array([descend(self.root, row) for row in X])
        # END SOLUTION


# %%
check("tree")

# %% [markdown]
# Here is your tree on a noisy sine wave. Look at what each extra level buys, and at what the deepest tree is fitting.


# %%
def wave(X):
    """sin(πx) for X of shape (n, 1)."""
    return np.sin(np.pi * X[:, 0])


def draw_wave(n, noise, rng):
    """n points of the wave, uniform on [−1, 1], with Gaussian noise of that standard deviation."""
    X = rng.uniform(-1, 1, size=(n, 1))
    return X, wave(X) + rng.normal(0, noise, size=n)


# %%
# EXPERIMENT
X_wave, y_wave = draw_wave(80, 0.3, np.random.default_rng(0))
grid = np.linspace(-1, 1, 400)[:, None]
fig, panels = plt.subplots(1, 3, figsize=(11, 3), sharey=True, layout="constrained")
for ax, depth in zip(panels, [1, 3, 10], strict=True):
    ax.scatter(X_wave, y_wave, s=10, color="grey")
    ax.plot(grid, RegressionTree(depth).fit(X_wave, y_wave).predict(grid))
    ax.set(title=f"depth {depth}", xlabel="x")
panels[0].set(ylabel="y")
plt.show()

# %% [markdown]
# ## 4. Features from the last five days (5 points)
#
# We will forecast a day's maximum temperature from the five days before it, and the season. A day's features must
# hold nothing that was measured *on* that day: such a leak gives a superb score and a useless forecast.


# %%
def lagged(values, n_lags):
    """Each day's recent past, from daily measurements of shape (n, m). Returns shape (n - n_lags, n_lags * m).

    Row i belongs to day i + n_lags, the first day that has a full past being day n_lags. It holds the m measurements
    of the day before, then those of two days before, and so on.
    """
    # BEGIN SOLUTION
    return np.hstack([values[n_lags - lag : len(values) - lag] for lag in range(1, n_lags + 1)])
    # END SOLUTION


# %%
check("lagged")

# %% [markdown]
# The season goes in as a point on a circle, so that 31 December lies next to 1 January. We split **by time**, training
# on 2012 and 2013 and validating on 2014. Neighbouring days are much alike, so a random split would let the model
# train on the days either side of each day that it is asked about, which no real forecaster can do.


# %%
def weather_split(days=weather):
    """The pairs (X, y) for training and for validation. Column 0 of X is the latest maximum temperature."""
    past = lagged(days[["temp_max", "temp_min", "precipitation", "wind"]].to_numpy(), 5)
    days = days.iloc[5:]
    angle = 2 * np.pi * days["date"].dt.day_of_year.to_numpy() / 365.25
    X, y = np.column_stack([past, np.sin(angle), np.cos(angle)]), days["temp_max"].to_numpy()
    training = (days["split"] == "train").to_numpy()
    return (X[training], y[training]), (X[~training], y[~training])


DEPTHS = [2, 4, 8, 16, 32]

# %% [markdown]
# ## 5. How deep? (26 points)
#
# From here on, use scikit-learn's `DecisionTreeRegressor(max_depth=..., random_state=0)`. It is the algorithm that
# you have just written, compiled, so experiments run quickly and a slip above costs you nothing below.


# %%
def depth_curve(train, validation, depths):
    """Fits one tree of each depth to train, and measures it. train and validation are pairs (X, y).

    Returns (train_rmse, validation_rmse), each of shape (len(depths),), in the order of depths.
    """
    # BEGIN SOLUTION
    trees = [DecisionTreeRegressor(max_depth=depth, random_state=0).fit(*train) for depth in depths]
    return tuple(np.array([rmse(tree.predict(X), y) for tree in trees]) for X, y in (train, validation))
    # END SOLUTION


# %%
check("depth_curve")


# %%
def plot_depth_curve(depths, train_rmse, validation_rmse):
    """Draws both curves against depth, with a logarithmic depth axis, a label on each axis, and a legend."""
    # BEGIN SOLUTION
    _, ax = plt.subplots()
    ax.plot(depths, train_rmse, "o-", label="training")
    ax.plot(depths, validation_rmse, "o-", label="validation")
    ax.set_xscale("log", base=2)
    ax.set_xticks(depths, labels=depths)
    ax.set(xlabel="maximum depth", ylabel="RMSE (°C)")
    ax.legend()
    # END SOLUTION


# %%
check("depth_plot")

# %%
# EXPERIMENT
weather_train, weather_validation = weather_split()
train_rmse, validation_rmse = depth_curve(weather_train, weather_validation, DEPTHS)
baseline = rmse(weather_validation[0][:, 0], weather_validation[1])
print(pd.DataFrame({"training": train_rmse, "validation": validation_rmse}, index=DEPTHS).round(2))
print(f"Forecasting 'same as today' has a validation RMSE of {baseline:.2f}")
plot_depth_curve(DEPTHS, train_rmse, validation_rmse)
plt.axhline(baseline, color="grey", linestyle="--", label="same as today (validation)")
plt.legend()
plt.show()

# %% [markdown]
# Answer the next three questions with one of the five depths, as a number.
#
# **Which depth has the least bias?**

# %%
least_bias = 32  # SOLUTION

# %%
check("least_bias")

# %% [markdown]
# **Which depth would you choose to forecast 2015?**

# %%
best_depth = 4  # SOLUTION

# %%
check("best_depth")

# %% [markdown]
# **Which is the shallowest depth that shows overfitting**, when you compare it with the depth before it?

# %%
overfit_depth = 8  # SOLUTION

# %%
check("overfit_depth")

# %% [markdown]
# **Written question.** "Tomorrow will be the same as today" needs no training at all, and the trees are given today's
# temperature. Using figures from your plot, explain in about five sentences why neither a shallow tree nor a deep one
# beats that rule. Propose one change that might help, and say why it would.

# %% [markdown]
# <!-- BEGIN SOLUTION same_as_today -->
# The best tree, of depth 4, has a validation RMSE of about 3.06 °C, against 2.96 °C for the rule. Tomorrow's
# temperature rises smoothly with today's, and a shallow tree has to imitate that line with a few flat steps: this is
# bias, and it shows in the high training error at depth 2. A deep tree has steps enough, but each is the mean of one or
# two noisy days: this is variance, and it shows in the gap between the curves. The rule has the slope built in and
# estimates nothing, so it pays neither price. Averaging many deep trees would keep their low bias and remove much of
# their variance.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 6. Bias², variance and noise (20 points)
#
# A training set is an accident: another sample would have given another model. Say that $y = f(x) + \text{noise}$,
# that $g_r$ is the model fitted to training set number $r$, and that $\bar g(x)$ is the mean of the $R$ models'
# predictions at $x$. The expected squared error on a new point is the sum of three parts, each averaged over $x$:
#
# $$\underbrace{(\bar g(x) - f(x))^2}_{\text{bias}^2} \;+\;
# \underbrace{\frac1R \sum_r (g_r(x) - \bar g(x))^2}_{\text{variance}} \;+\;
# \underbrace{(y - f(x))^2}_{\text{noise}} .$$
#
# With real data we have one training set and no $f$. With the sine wave we can resample as often as we like, and
# measure all three.


# %%
def resampled_predictions(fit_predict, draw, X_query, rounds):
    """What `rounds` models, each trained on a fresh training set, predict at X_query, shape (m, d).

    draw() returns a new training set (X, y). fit_predict(X, y, X_query) trains a model and returns its predictions,
    shape (m,). Returns shape (rounds, m), a row for each model.
    """
    # BEGIN SOLUTION
    return np.array([fit_predict(*draw(), X_query) for _ in range(rounds)])
    # END SOLUTION


# %%
check("resample")


# %%
def decompose(predictions, truth, observed):
    """The three numbers (bias², variance, noise), each a mean over the m query points.

    predictions has shape (R, m). truth holds f(x) and observed holds a noisy y at each point; both have shape (m,).
    """
    # BEGIN SOLUTION
    bias_squared = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return bias_squared, predictions.var(axis=0).mean(), np.mean((observed - truth) ** 2)
    # END SOLUTION


# %%
check("decompose")

# %%
# EXPERIMENT
rng = np.random.default_rng(1)
X_query, y_query = draw_wave(2000, 0.3, rng)


def tree_of_depth(depth):
    return lambda X, y, X_query: DecisionTreeRegressor(max_depth=depth).fit(X, y).predict(X_query)


parts = []
for depth in range(1, 11):
    predictions = resampled_predictions(tree_of_depth(depth), lambda: draw_wave(80, 0.3, rng), X_query, 200)
    parts.append(decompose(predictions, wave(X_query), y_query))
plt.plot(range(1, 11), parts, "o-", label=["bias²", "variance", "noise"])
plt.plot(range(1, 11), np.sum(parts, axis=1), "k--", label="their sum")
plt.xlabel("maximum depth")
plt.ylabel("squared error")
plt.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()

# %% [markdown]
# On another problem, a model's RMSE on new points is 5, over many training sets. The noise has a standard deviation
# of 3, and the mean prediction $\bar g(x)$ is 2 too high everywhere. **What is the model's variance?**

# %%
missing_variance = 12  # SOLUTION

# %%
check("missing_variance")

# %% [markdown]
# Now an extreme case: training sets of just **two** points, with no noise. Each grey line below is one fitted model.

# %%
# EXPERIMENT
rng = np.random.default_rng(2)
grid = np.linspace(-1, 1, 201)[:, None]


def polynomial(degree):
    return lambda X, y, X_query: np.polyval(np.polyfit(X[:, 0], y, degree), X_query[:, 0])


fig, panels = plt.subplots(1, 2, figsize=(10, 3.5), sharey=True, layout="constrained")
for ax, name, degree in zip(panels, ["A constant", "A line"], [0, 1], strict=True):
    predictions = resampled_predictions(polynomial(degree), lambda: draw_wave(2, 0, rng), grid, 5000)
    bias_squared, variance, _ = decompose(predictions, wave(grid), wave(grid))
    ax.plot(grid, predictions[:80].T, color="grey", alpha=0.25)
    ax.plot(grid, wave(grid), linewidth=2, label="truth")
    ax.plot(grid, predictions.mean(axis=0), linewidth=2, label="mean model")
    ax.set(title=f"{name}: bias² {bias_squared:.2f}, variance {variance:.2f}", xlabel="x", ylim=(-2, 2))
panels[0].set(ylabel="y")
panels[0].legend()
plt.show()

# %% [markdown]
# Suppose that each training set had 100 points instead. **Which model would have the lower expected error?**
#
# - (a) The constant.
# - (b) The line.
# - (c) Neither: their errors would be about equal.
#
# **Why?**
#
# - (a) Both biases shrink towards zero, so the variances decide.
# - (b) Bias and variance shrink by one factor, so the order stays.
# - (c) Both variances shrink towards zero, so the biases decide.
# - (d) Bias and variance both vanish, so only the noise is left.

# %%
more_points = "b"  # SOLUTION
more_points_reason = "c"  # SOLUTION

# %%
check("more_points")

# %% [markdown]
# ## 7. Learning curves (8 points)
#
# Would more data help? A **learning curve** tells you before you pay for it: hold the model fixed, and plot its errors
# against the size of the training set.
#
# We turn to a problem that suits trees better. Each row of `concrete` is a mix: seven ingredients in kg/m³, then its
# age in days. The value to predict is its compressive strength in MPa. The rows are already shuffled.


# %%
def concrete_rows(split):
    """(X, y) for "train" or "validation"."""
    rows = concrete[concrete["split"] == split]
    return rows.iloc[:, :8].to_numpy(float), rows["compressive_strength"].to_numpy()


concrete_train, concrete_validation = concrete_rows("train"), concrete_rows("validation")


# %%
def learning_curve(train, validation, sizes, max_depth):
    """For each n in sizes, fits a tree to the first n rows of train, and measures it.

    Returns (train_rmse, validation_rmse), each of shape (len(sizes),). The first is on the n rows that the tree was
    fitted to, and the second is on all of validation.
    """
    # BEGIN SOLUTION
    X, y = train
    errors = []
    for n in sizes:
        tree = DecisionTreeRegressor(max_depth=max_depth, random_state=0).fit(X[:n], y[:n])
        errors.append((rmse(tree.predict(X[:n]), y[:n]), rmse(tree.predict(validation[0]), validation[1])))
    return tuple(np.transpose(errors))
    # END SOLUTION


# %%
check("learning_curve")

# %%
# EXPERIMENT
rng = np.random.default_rng(3)
sizes = [10, 25, 50, 100, 200, 300, 400, 500, 592]
# One curve is jagged, so we average over 30 orders of the rows.
orders = [rng.permutation(592) for _ in range(30)]
shuffles = [(concrete_train[0][order], concrete_train[1][order]) for order in orders]
fig, panels = plt.subplots(1, 2, figsize=(10, 3.5), sharey=True, layout="constrained")
for ax, depth in zip(panels, [2, 12], strict=True):
    curves = np.mean([learning_curve(rows, concrete_validation, sizes, depth) for rows in shuffles], axis=0)
    ax.plot(sizes, curves.T, "o-", label=["training", "validation"])
    ax.set(title=f"depth {depth}", xlabel="training rows")
panels[0].set(ylabel="RMSE (MPa)")
panels[0].legend()
plt.show()

# %% [markdown]
# A laboratory offers to test 5,000 more mixes like these. **Which of these would you expect?** Give all that apply,
# as a list of letters.
#
# - (a) At depth 2, the validation error falls by a fifth or more.
# - (b) At depth 2, the training error falls by a fifth or more.
# - (c) At depth 12, the validation error falls by a fifth or more.
# - (d) At depth 12, the gap between the two curves grows by a fifth or more.
# - (e) At depth 12, the training error grows by a fifth or more.

# %%
more_data = ["c", "e"]  # SOLUTION

# %%
check("more_data")

# %% [markdown]
# ## 8. Target: the strength of concrete (12 points)
#
# Write `train_concrete`. The grader calls it on all 752 rows that you have, and measures the RMSE of its predictions
# on 240 mixes that you have never seen. One well-chosen tree, yours or scikit-learn's, is enough for full marks. You
# may add features: a tree can't divide one column by another, and engineers swear by the ratio of water (column 3)
# to cement (column 0). Any object with a `predict` method will do as the model.
#
# | Held-out RMSE (MPa) | Share of the points |
# |---|---|
# | 11.5 or less | 30% |
# | 8.6 or less | 60% |
# | 7.9 or less | 100% |
#
# `check` trains on 592 rows and measures on the other 160, so its figure is only an estimate: a deep tree tends to do
# better for the grader, and a shallow one a little worse. Training and predicting must take under 10 s of CPU. The
# grader secretly adds a constant to every strength, so learn from the arguments alone. Put your own estimate of the
# held-out RMSE in `claimed_error`: it is shown beside the measured one, and is not marked.


# %%
def train_concrete(X, y):
    """Returns a model trained on X, shape (n, 8), and y, shape (n,). Its predict(Z) returns shape (len(Z),)."""
    # BEGIN SOLUTION
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    def with_ratios(X):
        cement, binder, water = X[:, 0], X[:, :3].sum(axis=1), X[:, 3]
        return np.column_stack([X, water / cement, water / binder])

    tree = DecisionTreeRegressor(max_depth=10, min_samples_leaf=2, random_state=0)
    return make_pipeline(FunctionTransformer(with_ratios), tree).fit(X, y)
    # END SOLUTION


claimed_error = 7.0  # SOLUTION

# %%
check("concrete")

# %%
# EXPERIMENT
predicted = train_concrete(*concrete_train).predict(concrete_validation[0])
plt.scatter(concrete_validation[1], predicted, s=12)
plt.axline((0, 0), slope=1, color="grey")
plt.title(f"Validation RMSE {rmse(predicted, concrete_validation[1]):.2f} MPa")
plt.xlabel("measured strength (MPa)")
plt.ylabel("predicted strength (MPa)")
plt.show()

# %% [markdown]
# ## 9. Extra credit: split on a category (8 points)
#
# A feature such as *fog, rain, snow, sun* has no order, so a split sends some **subset** of its $k$ values to the left.
# There are $2^{k-1} - 1$ such splits, which for $k = 40$ is far too many to try. Yet the one with the least SSE can
# always be found among just $k - 1$ candidates. Work out how. (Could the best split put a category with a high mean
# and one with a low mean on the left, and one with a middling mean on the right?)


# %%
def best_category_split(categories, y):
    """The categories that go left, as a list or a set, in the split with the least SSE. Either side may be the left.

    categories is an array of text, shape (n,), with from 2 to 40 distinct values. y has shape (n,).
    """
    # BEGIN SOLUTION
    names, codes = np.unique(categories, return_inverse=True)
    means = np.bincount(codes, weights=y) / np.bincount(codes)
    # In the order of their means, the categories behave like one numerical feature.
    _, threshold = best_split(means[codes][:, None], y)
    return names[means <= threshold].tolist()
    # END SOLUTION


# %%
check("categories")

# %% [markdown]
# # Locally weighted regression
#
# How warm will it be in Seattle on the 200th day of next year? A straight line through past temperatures is no help,
# since the year warms and then cools. A polynomial can bend, but give it too much freedom and it bends to every
# passing shower. There is a third way: wait until somebody asks about a day, and then fit a straight line to the days
# *near that one*.
#
# You will build least squares from the normal equations, see why squared error is a natural thing to minimise, and
# turn it into locally weighted regression, or *loess*. Along the way you will meet the question that runs through the
# whole course: how flexible should a model be, and how can the data tell you?
#
# There are **100 core points** and 10 of extra credit. Allow 3 to 6 hours. Each `check` runs the public tests only:
# your marks come from hidden tests, which try other inputs of the kinds that the docstrings describe. For a concept
# question, replace the `...` with a number, or with a letter in quotes; `check` looks at the form of your answer and
# not at whether it is right. Cells marked `# EXPERIMENT` are yours to change, and are not graded.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from autograder import check

# %% [markdown]
# The data are NOAA's daily records for Seattle. We train on 2012 and 2013, and validate on 2014. The grader keeps 2015
# to itself. The input is the day of the year, from 1 to 366, and the output is that day's highest temperature in °C.

# %%
weather = pd.read_csv("data/weather.csv", parse_dates=["date"])
weather["day"] = weather["date"].dt.day_of_year.astype(float)

training_days = weather[weather["split"] == "train"]
validation_days = weather[weather["split"] == "validation"]
X_train, y_train = training_days[["day"]].to_numpy(), training_days["temp_max"].to_numpy()
X_val, y_val = validation_days[["day"]].to_numpy(), validation_days["temp_max"].to_numpy()


def rmse(predicted, actual):
    """The root of the mean squared error, which is in the same units as the data."""
    return float(np.sqrt(np.mean((np.asarray(predicted) - actual) ** 2)))


# %%
# EXPERIMENT
year = np.arange(1.0, 367.0)
weather_axes = {"xlabel": "Day of the year", "ylabel": "Highest temperature (°C)"}

fig, ax = plt.subplots(figsize=(8, 4))
ax.scatter(X_train, y_train, s=8, color="grey")
ax.set(title="Seattle, 2012 and 2013", **weather_axes)
plt.show()

# %% [markdown]
# ## 1. Polynomials and least squares (17 points)
#
# A polynomial of degree $p$ is curved in $x$, but *linear in its coefficients*:
#
# $$h_\theta(x) = \theta_0 + \theta_1 x + \dots + \theta_p x^p = \theta^\top \phi(x),
# \qquad \phi(x) = (1, x, \dots, x^p).$$
#
# So whatever fits a line can fit a polynomial. Stack the rows $\phi(x_i)$ to make the *design matrix* $A$.


# %%
def polynomial_features(x, degree):
    """The design matrix of a polynomial.

    x: floats, shape (n,). degree: a whole number, 0 or more.
    Returns shape (n, degree + 1), in which column j holds x to the power j.
    """
    # BEGIN SOLUTION
    return x[:, None] ** np.arange(degree + 1)
    # END SOLUTION


# %%
check("features")

# %% [markdown]
# Least squares picks the $\theta$ that minimises $J(\theta) = \tfrac12 \lVert A\theta - y \rVert^2$. The gradient is
# $A^\top (A\theta - y)$, and setting it to zero gives the **normal equations**:
#
# $$A^\top A \, \theta = A^\top y.$$
#
# Solve them **from scratch**. `np.linalg.solve` is the tool for the job, and is both quicker and more accurate than
# forming an inverse. In this question, a ready-made fit (`lstsq`, `polyfit` or scikit-learn) earns nothing.


# %%
def least_squares(A, y):
    """The coefficients that minimise the squared error of A @ theta.

    A: shape (n, k), with independent columns. Use it as it is: don't add a column of ones. y: shape (n,).
    Returns theta, shape (k,).
    """
    # BEGIN SOLUTION
    return np.linalg.solve(A.T @ A, A.T @ y)
    # END SOLUTION


# %%
check("least_squares")

# %% [markdown]
# Suppose that you had read the thermometer on only seven days. Here are polynomials of degree 1, 2 and 6 through those
# readings, with all of 2014 behind them. We first rescale the days to about $[-1, 1]$, since $366^6$ and $1$ don't sit
# well in one matrix.

# %%
# EXPERIMENT
seven = weather[weather["date"].isin(pd.to_datetime([f"2013-{month}-23" for month in (1, 3, 5, 7, 9, 11, 12)]))]
seven_days, seven_temperatures = seven["day"].to_numpy(), seven["temp_max"].to_numpy()


def design(days, degree):
    return np.asarray(polynomial_features(days / 183 - 1, degree))


fig, axes = plt.subplots(1, 3, figsize=(12, 3.8), sharey=True, layout="constrained")
for ax, degree in zip(axes, (1, 2, 6), strict=True):
    theta = least_squares(design(seven_days, degree), seven_temperatures)
    on_seven = rmse(design(seven_days, degree) @ theta, seven_temperatures)
    on_2014 = rmse(design(X_val[:, 0], degree) @ theta, y_val)
    ax.scatter(X_val, y_val, s=6, color="lightgrey", label="2014")
    ax.plot(year, design(year, degree) @ theta, label="Fit")
    ax.scatter(seven_days, seven_temperatures, color="black", zorder=3, label="Seven readings")
    ax.set(title=f"Degree {degree}\nRMSE {on_seven:.1f} on the seven, {on_2014:.1f} on 2014", ylim=(-10, 45))
    ax.set(**weather_axes)
    ax.label_outer()
axes[0].legend()
plt.show()

# %% [markdown]
# A model can fail in two ways. Imagine fitting it again and again, each time to fresh readings. Its *bias* is how far
# its average prediction for a day lies from that day's true long-run mean, and a model with too much of it *underfits*.
# Its *variance* is how much that prediction changes from one fit to the next, and a model with too much *overfits*.
#
# Both degree 1 and degree 6 do badly on 2014. Suppose that you refit them to 700 readings, spread over the year, in
# place of seven. What happens to their errors on 2014?
#
# - (a) Both fall to about the same level, since more data cures a poor fit of either kind.
# - (b) Degree 1 improves a lot, since its fault is variance; degree 6 hardly moves, since its fault is bias.
# - (c) Degree 6 improves a lot, since its fault is variance; degree 1 hardly moves, since its fault is bias.
# - (d) Degree 6 gets worse, since it now has more noise to chase; degree 1 hardly moves, since it ignores noise.

# %%
seven_points = "c"  # SOLUTION

# %%
check("seven_points")

# %% [markdown]
# ## 2. Why squares? (11 points)
#
# Why not absolute errors, or fourth powers? Suppose that each reading is the model's value plus independent Gaussian
# noise: $y_i = \theta^\top a_i + \varepsilon_i$, where $a_i$ is row $i$ of $A$ and $\varepsilon_i \sim N(0, \sigma^2)$.
# Then the density of one reading is
#
# $$p(y_i \mid a_i; \theta) = \frac{1}{\sqrt{2\pi\sigma^2}}
# \exp\left(-\frac{(y_i - \theta^\top a_i)^2}{2\sigma^2}\right).$$
#
# The *likelihood* of $\theta$ is the product of these over all the readings, and the *log-likelihood* $\ell(\theta)$ is
# its natural logarithm. Work out $\ell$ on paper before you write any code: a product of a thousand densities is too
# small for a float, and so is a single density far out in the tail.


# %%
def log_likelihood(theta, A, y, variance):
    """The log-likelihood of theta, constant terms included.

    theta: shape (k,). A: shape (n, k). y: shape (n,). variance: the noise's σ², above 0.
    Returns one number, which must be finite even for thousands of rows, or for a wild outlier.
    """
    # BEGIN SOLUTION
    residuals = y - A @ theta
    return -len(y) / 2 * np.log(2 * np.pi * variance) - residuals @ residuals / (2 * variance)
    # END SOLUTION


# %%
check("log_likelihood")

# %% [markdown]
# Take the simplest model of all, one constant temperature $\theta_0$, and fit it to the seven readings.

# %%
# EXPERIMENT
levels = np.linspace(0, 28, 141)
fig, ax = plt.subplots(figsize=(8, 4))
for variance in (20, 60, 400):
    curve = [log_likelihood(np.array([level]), np.ones((7, 1)), seven_temperatures, variance) for level in levels]
    ax.plot(levels, curve, label=f"σ² = {variance}")
ax.set(xlabel="θ₀ (°C)", ylabel="Log-likelihood", ylim=(-45, -20))
ax.legend()
plt.show()

# %% [markdown]
# You and a friend fit the same linear model to the same data by maximising $\ell$. You assume that $\sigma^2 = 1$, and
# your friend that $\sigma^2 = 4$. Your residuals turn out to have a mean square of 9. Use your formula for $\ell$, and
# the picture. How does your friend's fit compare with yours?
#
# - (a) Its $\theta$ is nearer to zero, and its $\ell$ reaches a lower peak.
# - (b) Its $\theta$ is the same as yours, and its $\ell$ reaches a lower peak.
# - (c) Its $\theta$ is pulled less by outliers, and its $\ell$ reaches a higher peak.
# - (d) Its $\theta$ is the same as yours, and its $\ell$ reaches a higher peak.
# - (e) Its $\theta$ is pulled less by outliers, and its $\ell$ reaches a lower peak.

# %%
noise_level = "d"  # SOLUTION

# %%
check("noise_level")

# %% [markdown]
# ## 3. Fit locally (20 points)
#
# Choosing features is hard. Loess avoids the choice: almost any smooth curve looks straight from close up. To predict
# at a *query* $x$, give each training row a weight that falls with its Euclidean distance from the query,
#
# $$w_i = \exp\left(-\frac{\lVert x_i - x \rVert^2}{2\tau^2}\right).$$
#
# The *bandwidth* $\tau$ says how far "near" reaches. Our weather has one feature, but from here on your functions must
# work with any number $d$ of them.


# %%
def weights(X, query, tau):
    """The weight of each training row for one query.

    X: shape (n, d). query: shape (d,). tau: above 0.
    Returns shape (n,), exactly as in the formula: don't rescale the weights.
    """
    # BEGIN SOLUTION
    return np.exp(-((X - query) ** 2).sum(axis=1) / (2 * tau**2))
    # END SOLUTION


# %%
check("weights")

# %% [markdown]
# Now fit a line (a plane, if $d > 1$) that cares about each row in proportion to its weight. With the rows of $A$ being
# $a_i = (1, x_i)$, and $W$ the diagonal matrix of the weights, minimising $\sum_i w_i (y_i - \theta^\top a_i)^2$ gives
#
# $$A^\top W A \, \theta = A^\top W y.$$
#
# The prediction is that line's height at the query. The line is then thrown away: the next query gets its own.
#
# You may use anything in `np.linalg` from now on. Try not to build $W$, which is $n \times n$ and nearly all zeros:
# `w[:, None] * A` is $WA$.


# %%
def predict(X, y, query, tau):
    """The locally weighted linear prediction at one query.

    X: shape (n, d), with no column of ones. y: shape (n,). query: shape (d,). tau: above 0.
    Returns one number. You may assume that plenty of rows lie near the query.
    """
    # BEGIN SOLUTION
    A = np.column_stack([np.ones(len(X)), X])
    WA = np.asarray(weights(X, query, tau))[:, None] * A
    theta = np.linalg.solve(A.T @ WA, WA.T @ y)
    return theta[0] + query @ theta[1:]
    # END SOLUTION


# %%
check("predict")

# %%
# EXPERIMENT
query = np.array([120.0])
fig, ax = plt.subplots(figsize=(8, 4))
dots = ax.scatter(X_train, y_train, s=14, c=weights(X_train, query, 20), cmap="Blues", edgecolors="lightgrey", lw=0.4)
ax.plot(year, [predict(X_train, y_train, np.array([day]), 20) for day in year], color="black", label="Every query")
ax.scatter(query, predict(X_train, y_train, query, 20), s=70, color="tab:red", zorder=3, label="The query at day 120")
ax.set(title="366 straight lines make one curve (τ = 20)", **weather_axes)
ax.legend()
fig.colorbar(dots, label="Weight for day 120")
plt.show()

# %% [markdown]
# The curve is far steadier than the dots, because each prediction pools many readings. When the rows lie symmetrically
# about the query, the local line's height there is just the weighted mean, $\sum_i w_i y_i / \sum_i w_i$.
#
# Suppose that only three readings have any weight: the query's own day, with weight 1, and the days on either side,
# with ½ each. Each reading has independent noise of variance 16. What is the **variance** of the prediction?

# %%
local_variance = 6  # SOLUTION

# %%
check("local_variance")

# %% [markdown]
# ## 4. When every weight is zero (12 points)
#
# On paper a weight is never zero. In a float, $e^{-746}$ is, and that takes a distance of only $39\tau$. Ask about a
# day in the middle of a gap in the records, and see what becomes of `predict`.

# %%
# EXPERIMENT
recorded = (X_train[:, 0] <= 100) | (X_train[:, 0] >= 200)
X_gap, y_gap = X_train[recorded], y_train[recorded]
print("The largest weight is", np.max(weights(X_gap, np.array([150.0]), 1.0)))
try:
    print("The prediction is", predict(X_gap, y_gap, np.array([150.0]), 1.0))
except np.linalg.LinAlgError as error:
    print("There is no prediction:", error)

# %% [markdown]
# Multiplying every weight by the same number changes nothing in $A^\top W A \, \theta = A^\top W y$. So we may as well
# use the *relative* weights $w_i / \max_j w_j$, of which the largest is always 1. But dividing after the weights have
# underflowed gives $0/0$. Find a way to do the division before taking the exponential.


# %%
def relative_weights(X, query, tau):
    """Each row's weight divided by the largest weight.

    X: shape (n, d). query: shape (d,). tau: above 0.
    Returns shape (n,). It must be right even when weights(X, query, tau) is all zeros.
    """
    # BEGIN SOLUTION
    squared_distances = ((X - query) ** 2).sum(axis=1)
    return np.exp((squared_distances.min() - squared_distances) / (2 * tau**2))
    # END SOLUTION


# %%
check("relative_weights")

# %% [markdown]
# One danger remains. If all of the weight falls on a single position, then any line through it fits equally well, and
# the equations are singular. The cautious choice is the flat line: predict the mean $y$ of the rows at that position.
# Two steps get you this with no special case:
#
# 1. Move the origin to the training row $x_*$ that is nearest to the query, so that $a_i = (1, x_i - x_*)$. When the
#    best line is unique, this doesn't change it.
# 2. Multiply row $i$ of both $A$ and $y$ by $\sqrt{w_i}$, and hand them to `np.linalg.lstsq`. Of all the best $\theta$
#    it returns the shortest, which now means the one with no slope.
#
# Remember that the query has to move with the origin.


# %%
def loess(X, y, queries, tau):
    """Locally weighted linear predictions that survive underflow.

    X: shape (n, d). y: shape (n,). queries: shape (m, d). tau: above 0.
    Returns shape (m,). It agrees with predict() wherever that works, and is right even if every weight underflows.
    Where only one position has a relative weight above 0, it predicts the mean y of the rows at that position.
    """
    # BEGIN SOLUTION
    predictions = np.empty(len(queries))
    for i, query in enumerate(queries):
        root = np.sqrt(relative_weights(X, query, tau))
        origin = X[root.argmax()]
        A = np.column_stack([np.ones(len(X)), X - origin])
        theta = np.linalg.lstsq(root[:, None] * A, root * y)[0]
        predictions[i] = theta[0] + (query - origin) @ theta[1:]
    return predictions
    # END SOLUTION


# %%
check("loess")

# %% [markdown]
# ## 5. Choose the bandwidth (18 points)
#
# Loess has no degree to choose, but it has $\tau$. Here are three choices.

# %%
# EXPERIMENT
fig, axes = plt.subplots(1, 3, figsize=(12, 3.5), sharey=True, layout="constrained")
for ax, tau in zip(axes, (1, 25, 150), strict=True):
    ax.scatter(X_train, y_train, s=6, color="lightgrey")
    ax.plot(year, loess(X_train, y_train, year[:, None], tau))
    ax.set(title=f"τ = {tau}", **weather_axes)
    ax.label_outer()
plt.show()

# %% [markdown]
# Your eye may have a favourite, but in ten dimensions there would be nothing to look at. Measure instead. For each
# $\tau$, predict the training rows and the validation rows, **both from the training rows alone**, and take the RMSE.


# %%
def validation_curve(X, y, X_val, y_val, taus):
    """The training and validation RMSE of loess on (X, y), at each bandwidth.

    X: shape (n, d). y: shape (n,). X_val: shape (m, d). y_val: shape (m,). taus: t bandwidths, in any order.
    Returns (training, validation), each of shape (t,), in the order of taus.
    For the training error, each row is predicted from all n rows, itself included.
    """
    # BEGIN SOLUTION
    training = [rmse(loess(X, y, X, tau), y) for tau in taus]
    validation = [rmse(loess(X, y, X_val, tau), y_val) for tau in taus]
    return np.array(training), np.array(validation)
    # END SOLUTION


# %%
check("validation_curve")


# %%
def plot_validation_curve(taus, training, validation):
    """Draws both errors against the bandwidth, on one set of axes. Each argument has shape (t,).

    Put tau on a logarithmic x axis, label both axes, and add a legend that says which curve is which.
    """
    # BEGIN SOLUTION
    _, ax = plt.subplots(figsize=(8, 4))
    ax.plot(taus, training, marker="o", label="Training")
    ax.plot(taus, validation, marker="o", label="Validation")
    ax.set(xscale="log", xlabel="Bandwidth τ (days)", ylabel="RMSE (°C)")
    ax.legend()
    # END SOLUTION


# %%
check("plot")

# %%
# EXPERIMENT
taus = np.array([0.5, 1, 2, 4, 8, 16, 32, 64, 128])
training_rmse, validation_rmse = validation_curve(X_train, y_train, X_val, y_val, taus)
plot_validation_curve(taus, training_rmse, validation_rmse)
plt.show()
pd.DataFrame({"training": training_rmse, "validation": validation_rmse}, index=pd.Index(taus, name="τ")).round(2).T

# %% [markdown]
# Which of those nine bandwidths do your results tell you to use for a new year? Type the number.

# %%
best_tau = 16  # SOLUTION

# %%
check("best_tau")

# %% [markdown]
# Imagine fitting loess to many different pairs of years, and recall what bias and variance meant in section 1.
# Which of these are true? Give **all** that are, as a list of letters.
#
# - (a) Going from τ = 8 to τ = 0.5 raises the variance of the predictions.
# - (b) As τ grows without limit, the fit tends to a flat line at the mean of $y$.
# - (c) At τ = 128 the two errors are close together, which shows that the bias is low.
# - (d) With enough years of data, a good τ would bring the validation RMSE close to zero.
# - (e) At τ = 128, ten times as many years of data would leave most of the error in place.

# %%
bandwidth = ["a", "e"]  # SOLUTION

# %%
check("bandwidth")

# %% [markdown]
# ## 6. The price of keeping the data (4 points)
#
# A polynomial is a *parametric* model: it has a fixed number of coefficients. Loess is *non-parametric*: what it needs
# to remember grows with the data.
#
# You have fitted a polynomial of degree 6, and set up your `loess`, on $n$ rows, where $n$ is already large. Now you
# do both again with $100n$ rows, keeping the degree and τ. Once any fitting is done, what happens to the time that
# **one prediction** takes?
#
# - (a) It grows about 100 times for both models.
# - (b) It stays the same for the polynomial, and grows about 100 times for loess.
# - (c) It stays the same for the polynomial, and grows about 1,000,000 times for loess.
# - (d) It stays the same for both models.
#
# And what is the reason, as far as loess is concerned?
#
# - (a) Each query weighs every row, and then solves for $d + 1$ unknowns.
# - (b) Each query solves a system that has one unknown for every row.
# - (c) Each query touches only the rows within τ, and τ has not changed.
# - (d) Each query looks up a local line that was stored during fitting.

# %%
cost = "b"  # SOLUTION
cost_reason = "a"  # SOLUTION

# %%
check("cost")

# %% [markdown]
# ## 7. Target: a year that you have not seen (18 points)
#
# Write `train(X, y)`, which returns an object with a `predict` method. The grader calls it on 2012 to 2014, in date
# order, and measures its RMSE on 2015. `LoessModel` is there if you want it, but any model is welcome.
#
# | RMSE on 2015 | Share of the 12 points |
# |---|---|
# | 6.0 °C or less | 20% |
# | 4.6 °C or less | 50% |
# | 4.3 °C or less | 75% |
# | **4.15 °C or less** | **100%** |
#
# Training and predicting about 1,500 rows must take under 10 seconds of CPU time in all. The grader secretly shifts
# every temperature by the same amount, so learn from the arguments, and not from `y_train` or from numbers that you
# paste in. A bandwidth that you chose above is fine to paste. `check` trains on 2012 and 2013 and measures on 2014,
# which shows your likely tier.
#
# Also set `claimed_error` to the RMSE that you expect on 2015. It is not marked: your report shows it beside the
# measured figure, so that you can see how good your estimate was.


# %%
class LoessModel:
    """Loess with a predict method. "Training" is only remembering the data."""

    def __init__(self, X, y, tau):
        self.X, self.y, self.tau = X, y, tau

    def predict(self, queries):
        return loess(self.X, self.y, queries, self.tau)


# %%
def train(X, y):
    """A model of the day's highest temperature.

    X: days of the year, shape (n, 1). y: temperatures, shape (n,).
    Returns an object whose predict(Z) takes days of shape (m, 1), in any order, and returns shape (m,).
    """
    # BEGIN SOLUTION
    return LoessModel(X, y, tau=16)
    # END SOLUTION


claimed_error = 3.8  # SOLUTION

# %%
check("temperature")

# %% [markdown]
# **Explain the two curves (6 points).** In about 150 words, and with figures from your plot in section 5:
#
# 1. Why can't the training error choose τ?
# 2. Why does the validation error rise on each side of its minimum?
# 3. We validated on a separate year. Suppose that we had held back a random fifth of the days of 2012 and 2013 instead.
#    Would that favour a smaller or a larger τ, and why? Think about how long a warm spell lasts.

# %% [markdown]
# <!-- BEGIN SOLUTION why_validate -->
# Each training day helps to predict itself, and the smaller τ is, the more of the weight it gets. So the training error
# keeps falling, to 2.4 °C at τ = 0.5, and would always choose the smallest τ on offer.
#
# The validation error is least, 3.8 °C, at τ = 16. To the left, each prediction rests on a handful of readings and
# copies their accidents, which 2014 doesn't repeat: variance takes the error to 4.6 °C at τ = 0.5. To the right, one
# line has to cover several seasons, and flattens the summer: bias takes it to 5.9 °C at τ = 128, and the training error
# rises too.
#
# A random split would favour a smaller τ. A warm spell lasts for days, so a held-back day shares its noise with its
# neighbours in the training set, and copying them looks like skill. That skill would not carry over to a new year.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 8. Extra credit: neighbours from a KD-tree (5 points)
#
# With a small τ, most rows have next to no weight. A *KD-tree* sorts the rows into nested boxes once, and can then find
# the $k$ nearest to a query while skipping most of the boxes. Run loess on those $k$ rows alone.
#
# Look up [`KDTree.query`](https://docs.scipy.org/doc/scipy/reference/generated/scipy.spatial.KDTree.query.html).
# The rows themselves are in `tree.data`.


# %%
def tree_loess(tree, y, queries, tau, k):
    """Like loess(), but each query uses only its k nearest rows.

    tree: KDTree(X), for X of shape (n, d). y: shape (n,). queries: shape (m, d). tau: above 0. k: from d + 2 to n.
    Returns shape (m,).
    """
    # BEGIN SOLUTION
    _, neighbours = tree.query(queries, k)
    pairs = zip(queries, neighbours, strict=True)
    return np.array([loess(tree.data[rows], y[rows], query[None], tau)[0] for query, rows in pairs])
    # END SOLUTION


# %%
check("tree_loess")

# %%
# EXPERIMENT
from timeit import timeit

generator = np.random.default_rng(0)
sizes, every_row, nearest_rows = [300, 1_000, 3_000, 10_000, 30_000, 100_000], [], []
for size in sizes:
    points = generator.uniform(size=(size, 2))
    heights, tree = np.sin(6 * points).sum(axis=1), KDTree(points)
    every_row.append(timeit("loess(points, heights, points[:50], 0.05)", number=1, globals=globals()))
    nearest_rows.append(timeit("tree_loess(tree, heights, points[:50], 0.05, 100)", number=1, globals=globals()))

fig, ax = plt.subplots(figsize=(8, 4))
ax.loglog(sizes, every_row, marker="o", label="Every row")
ax.loglog(sizes, nearest_rows, marker="o", label="The 100 nearest, from a KD-tree")
ax.set(xlabel="Training rows", ylabel="Seconds for 50 queries")
ax.legend()
plt.show()

# %% [markdown]
# ## 9. Extra credit: the tricube kernel (5 points)
#
# Cleveland's original method lets the bandwidth adapt: narrow where the data are dense, and wide where they are sparse.
# Let $h$ be the distance from the query to its $k$-th nearest row, where a row at the query itself counts as the first.
# Then fit the same weighted line as before, with
#
# $$w_i = \begin{cases} \left(1 - (|x_i - x| / h)^3\right)^3 & \text{if } |x_i - x| < h, \\
# 0 & \text{otherwise.} \end{cases}$$
#
# Write it **from scratch**: statsmodels' `lowess` does the same with `it=0`, but calling it earns nothing.


# %%
def tricube_loess(x, y, queries, k):
    """Locally weighted linear predictions in one dimension, with tricube weights.

    x, y: shape (n,), in any order. queries: shape (m,). k: at most n, and large enough to determine each line.
    Returns shape (m,).
    """
    # BEGIN SOLUTION
    predictions = np.empty(len(queries))
    for i, query in enumerate(queries):
        distances = np.abs(x - query)
        reach = np.partition(distances, k - 1)[k - 1]
        root = np.sqrt(np.clip(1 - (distances / reach) ** 3, 0, None) ** 3)
        # With the origin at the query, the intercept is the prediction.
        A = np.column_stack([np.ones(len(x)), x - query])
        predictions[i] = np.linalg.lstsq(root[:, None] * A, root * y)[0][0]
    return predictions
    # END SOLUTION


# %%
check("tricube")

# %%
# EXPERIMENT
fig, ax = plt.subplots(figsize=(8, 4))
ax.scatter(X_gap, y_gap, s=6, color="lightgrey")
ax.plot(year, loess(X_gap, y_gap, year[:, None], 10), label="Gaussian, τ = 10")
ax.plot(year, tricube_loess(X_gap[:, 0], y_gap, year, 150), label="Tricube, k = 150")
ax.set(title="Crossing a gap in the records", ylim=(-5, 40), **weather_axes)
ax.legend()
plt.show()

# %% [markdown]
# With a fixed τ, a query deep in the gap extends a line that rests on the last few days before it, and that line can
# point anywhere. The tricube fit widens its reach until it has $k$ rows, and crosses calmly.

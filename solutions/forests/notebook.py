# %% [markdown]
# # Bagging and random forests
#
# A deep decision tree can fit almost anything, and that is its trouble: change a few training rows and you get a very
# different tree. This assignment turns that weakness into one of the most dependable methods in machine learning, by
# growing many different trees and **averaging** them.
#
# You will build the bootstrap, work out when averaging helps, and write a random forest that measures its own error.
# For extra credit, you will use one to read a person's pose from a depth camera, as the Kinect did.
#
# There are **100 core points** and 12 of extra credit. Allow 3 to 6 hours. `check` runs the public tests only; your
# marks come from hidden tests of the same tasks. Cells marked `# EXPERIMENT` are yours to change, and are not graded.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeRegressor

from autograder import check

# %% [markdown]
# We use two data sets, each as pairs `(X, y)` for training and validation.
#
# - **Concrete:** from seven ingredients (kg/m³) and the age (days), predict the compressive strength (MPa).
# - **Weather:** from Seattle's previous five days and the season, predict the day's maximum temperature (°C). We train
#   on 2012 and 2013, and validate on 2014.


# %%
def split_rows(X, y, split):
    training = (split == "train").to_numpy()
    return (X[training], y[training]), (X[~training], y[~training])


def weather_split(days):
    """The pairs (X, y) for training and for validation. Column 0 of X is the latest maximum temperature."""
    values = days[["temp_max", "temp_min", "precipitation", "wind"]].to_numpy()
    past = np.hstack([values[5 - lag : -lag] for lag in range(1, 6)])
    angle = 2 * np.pi * pd.to_datetime(days["date"]).dt.day_of_year.to_numpy()[5:] / 365.25
    return split_rows(np.column_stack([past, np.sin(angle), np.cos(angle)]), values[5:, 0], days["split"].iloc[5:])


def rmse(predicted, actual):
    """Root mean squared error."""
    return float(np.sqrt(np.mean((np.asarray(predicted) - np.asarray(actual)) ** 2)))


weather_train, weather_validation = weather_split(pd.read_csv("data/weather.csv"))
concrete = pd.read_csv("data/concrete.csv")
concrete_train, concrete_validation = split_rows(
    concrete.iloc[:, :8].to_numpy(float), concrete["compressive_strength"].to_numpy(), concrete["split"]
)

# %% [markdown]
# ## 1. The bootstrap (16 points)
#
# To see how much an estimate depends on the luck of the sample, we would like many fresh samples. We have only one.
# The **bootstrap** lets that sample stand in for the population: from its $n$ rows, draw $n$ rows uniformly **with
# replacement**. Some rows turn up several times, and others not at all.


# %%
def bootstrap_samples(n, rounds, seed):
    """Row numbers for `rounds` independent bootstrap samples of n rows: integers from 0 to n - 1, shape (rounds, n).

    The same integer seed always gives the same result, and another seed gives another.
    """
    # BEGIN SOLUTION
    return np.random.default_rng(seed).integers(n, size=(rounds, n))
    # END SOLUTION


# %%
check("bootstrap")

# %% [markdown]
# Take the mean of each bootstrap sample, and the spread of those means shows how uncertain the real mean is. The
# **percentile interval** at level 0.95 is the range that holds the middle 95% of them.


# %%
def mean_interval(values, level, rounds, seed):
    """The percentile interval (low, high) for the mean of values, shape (n,), from `rounds` bootstrap samples.

    level is between 0 and 1.
    """
    # BEGIN SOLUTION
    means = values[bootstrap_samples(len(values), rounds, seed)].mean(axis=1)
    low, high = np.quantile(means, [(1 - level) / 2, (1 + level) / 2])
    return low, high
    # END SOLUTION


# %%
check("interval")

# %%
# EXPERIMENT
for n in [25, 100, 400]:
    strengths = concrete_train[1][:n]
    low, high = mean_interval(strengths, 0.95, 5000, seed=0)
    means = strengths[bootstrap_samples(n, 5000, seed=0)].mean(axis=1)
    plt.hist(means, bins=50, density=True, alpha=0.6, label=f"{n} mixes: {low:.1f} to {high:.1f}")
plt.xlabel("mean strength of a bootstrap sample (MPa)")
plt.ylabel("density")
plt.legend(title="95% interval")
plt.show()

# %% [markdown]
# A data set has just four rows. **What is the probability that its first row is missing from one bootstrap sample?**
# Give a number between 0 and 1, to three decimal places.

# %%
left_out = 0.316  # SOLUTION

# %%
check("left_out")

# %% [markdown]
# ## 2. Why averaging helps (9 points)
#
# Above, four times the data about halved the interval: the mean of $n$ **independent** values, each of variance
# $\sigma^2$, has variance $\sigma^2 / n$. But models trained on the same data are not independent. In general,
#
# $$\operatorname{Var}\Big(\frac1n \sum_i g_i\Big) = \frac1{n^2} \sum_i \sum_j \operatorname{Cov}(g_i, g_j) .$$
#
# Suppose that each $g_i$ has variance $\sigma^2$, and that any two different ones have correlation $\rho$, and so
# covariance $\rho\sigma^2$. Count the terms of each kind, and simplify.


# %%
def variance_of_average(variance, correlation, n):
    """Variance of the mean of n predictions, given the variance σ² of each and the correlation ρ of each pair."""
    # BEGIN SOLUTION
    return correlation * variance + (1 - correlation) * variance / n
    # END SOLUTION


# %%
check("average")

# %%
# EXPERIMENT
counts = np.unique(np.geomspace(1, 1000, 40).astype(int))
for correlation in [0.6, 0.3, 0.1, 0]:
    plt.semilogx(counts, [variance_of_average(1, correlation, n) for n in counts], label=f"ρ = {correlation}")
plt.xlabel("models averaged")
plt.ylabel("variance of the average, when σ² = 1")
plt.legend()
plt.show()

# %% [markdown]
# You average 100 trees with $\sigma^2 = 4$ and $\rho = 0.5$. **Which change lowers the average's variance most?**
#
# - (a) Many more trees: 10,000 of them, each just as before.
# - (b) Steadier trees: $\sigma^2 = 3$, with the same $\rho$.
# - (c) Far steadier trees that are more alike: $\sigma^2 = 2$ and $\rho = 0.8$.
# - (d) Wilder trees that are less alike: $\sigma^2 = 5$ and $\rho = 0.2$.

# %%
best_change = "d"  # SOLUTION

# %%
check("best_change")

# %% [markdown]
# ## 3. Ask the audience (10 points)
#
# Classifiers vote instead of averaging. On a quiz show you may phone a knowledgeable friend, who is right 70% of the
# time, or poll an audience, each of whom is right only 35% of the time. Simulate the poll: each voter independently
# picks option $k$ with probability `chances[k]`, and you go with the option that gets **the most votes**.


# %%
def audience_accuracy(chances, voters, rounds, seed):
    """The share of `rounds` simulated polls, each of `voters` people, that option 0 wins. Option 0 is the right one.

    chances has shape (k,) and sums to 1. If several options tie for the most votes, pick among them at random.
    """
    # BEGIN SOLUTION
    rng = np.random.default_rng(seed)
    votes = rng.multinomial(voters, chances, size=rounds)
    # Less than one vote of jitter breaks ties fairly and changes nothing else.
    winners = np.argmax(votes + rng.random(votes.shape), axis=1)
    return np.mean(winners == 0)
    # END SOLUTION


# %%
check("audience")

# %%
# EXPERIMENT
sizes = [1, 3, 10, 30, 100, 300, 1000]
chances = np.array([0.35, 0.25, 0.2, 0.2])
plt.semilogx(sizes, [audience_accuracy(chances, voters, 2000, seed=0) for voters in sizes], "o-", label="the audience")
plt.axhline(0.7, color="grey", linestyle="--", label="the friend")
plt.xlabel("voters")
plt.ylabel("chance of the right answer")
plt.legend()
plt.show()

# %% [markdown]
# Here are five audiences' chances of picking each option, with the right option first. **Which of them become almost
# certain to be right, if they are large enough?** Give all that apply, as a list of letters.
#
# - (a) 45%, 50%, 3%, 2%, voting independently.
# - (b) 30%, 25%, 25%, 20%, voting independently.
# - (c) 70%, 10%, 10%, 10%, all copying one person.
# - (d) 40%, 40%, 10%, 10%, voting independently.
# - (e) 26%, 25%, 25%, 24%, voting independently.

# %%
wise_crowds = ["b", "e"]  # SOLUTION

# %%
check("wise_crowds")

# %% [markdown]
# ## 4. Bagging (12 points)
#
# **B**ootstrap **agg**regat**ing** makes an audience out of one training set. Fit a tree $g_b$ to each of $B$ bootstrap
# samples, and predict with their mean:
#
# $$g(x) = \frac1B \sum_{b=1}^{B} g_b(x) .$$
#
# The trees come from scikit-learn. Write the bagging from scratch, without `sklearn.ensemble`.


# %%
class Bagging:
    """The mean of n_trees regression trees, each fitted to a bootstrap sample."""

    def __init__(self, n_trees=50, max_depth=None, seed=0):
        self.n_trees = n_trees
        self.max_depth = max_depth
        self.seed = seed

    def new_tree(self, d, seed):
        """An unfitted tree, for data with d features."""
        return DecisionTreeRegressor(max_depth=self.max_depth, random_state=seed)

    def fit(self, X, y):
        """Fits the trees to X, shape (n, d), and y, shape (n,). Returns self.

        Sets self.samples, the bootstrap row numbers of shape (n_trees, n), and self.trees, a list in which tree b was
        fitted to the rows self.samples[b]. Get each tree from self.new_tree, with a different integer seed for each.
        """
        # BEGIN SOLUTION
        n, d = X.shape
        self.samples = bootstrap_samples(n, self.n_trees, self.seed)
        self.trees = [
            self.new_tree(d, self.seed * self.n_trees + b).fit(X[rows], y[rows]) for b, rows in enumerate(self.samples)
        ]
        return self
        # END SOLUTION

    def predict(self, X):
        """Predictions, shape (m,), for X, shape (m, d)."""
        # BEGIN SOLUTION
        return np.mean([tree.predict(X) for tree in self.trees], axis=0)
        # END SOLUTION


# %%
check("bagging")

# %%
# EXPERIMENT
rng = np.random.default_rng(0)
X_wave = rng.uniform(-1, 1, size=(80, 1))
y_wave = np.sin(np.pi * X_wave[:, 0]) + rng.normal(0, 0.3, size=80)
grid = np.linspace(-1, 1, 400)[:, None]
bag = Bagging(n_trees=100, max_depth=4).fit(X_wave, y_wave)
for tree in bag.trees[:20]:
    plt.plot(grid, tree.predict(grid), color="grey", alpha=0.2)
plt.scatter(X_wave, y_wave, s=10, color="black")
plt.plot(grid, np.sin(np.pi * grid), "--", label="truth")
plt.plot(grid, bag.predict(grid), linewidth=2, label="mean of 100 trees (20 in grey)")
plt.xlabel("x")
plt.ylabel("y")
plt.legend()
plt.show()

# %% [markdown]
# ## 5. A random forest (6 points)
#
# A **random forest** is bagging with one more source of chance: **at each split**, a tree may choose only among a fresh
# random subset of the $d$ features. The usual sizes are $d/3$ for regression, and $\sqrt d$ or $\log_2 d$ for
# classification. scikit-learn's trees draw the subsets for you, if you give their size as `max_features`.


# %%
def feature_count(d, rule):
    """How many of d features a split may consider, as an int: rounded down, but at least 1.

    rule is "all", "third", "sqrt" or "log2".
    """
    # BEGIN SOLUTION
    return max(1, int({"all": d, "third": d / 3, "sqrt": np.sqrt(d), "log2": np.log2(d)}[rule]))
    # END SOLUTION


class Forest(Bagging):
    """Bagging, over trees that consider only some of the features at each split."""

    def __init__(self, n_trees=50, max_depth=None, seed=0, rule="third"):
        super().__init__(n_trees, max_depth, seed)
        self.rule = rule

    def new_tree(self, d, seed):
        """An unfitted tree that follows self.max_depth and self.rule, with seed as its random_state."""
        # BEGIN SOLUTION
        considered = feature_count(d, self.rule)
        return DecisionTreeRegressor(max_depth=self.max_depth, max_features=considered, random_state=seed)
        # END SOLUTION


# %%
check("forest")

# %% [markdown]
# ## 6. Out-of-bag error (8 points)
#
# Each tree missed some of the training rows: those rows are **out of its bag**. So predict each training row with the
# mean of only those trees that never saw it. The error of these predictions estimates the error on new data, and
# costs no validation rows at all.


# %%
def out_of_bag_rmse(predictions, samples, y):
    """RMSE of the out-of-bag predictions of y, shape (n,). Rows that every tree saw are left out of it.

    predictions[b, i] is tree b's prediction for training row i, and samples[b] holds the row numbers that tree b was
    fitted to. Both have shape (n_trees, n). At least one row is out of some tree's bag.
    """
    # BEGIN SOLUTION
    unseen = np.ones(predictions.shape, dtype=bool)
    for b, rows in enumerate(samples):
        unseen[b, rows] = False
    voters = unseen.sum(axis=0)
    usable = voters > 0
    return rmse((predictions * unseen).sum(axis=0)[usable] / voters[usable], y[usable])
    # END SOLUTION


# %%
check("out_of_bag")

# %%
# EXPERIMENT
forest = Forest(n_trees=200).fit(*concrete_train)
on_train = np.array([tree.predict(concrete_train[0]) for tree in forest.trees])
on_validation = np.array([tree.predict(concrete_validation[0]) for tree in forest.trees])
counts = [1, 2, 3, 5, 10, 20, 50, 100, 200]
curves = {
    "training": [rmse(on_train[:b].mean(axis=0), concrete_train[1]) for b in counts],
    "validation": [rmse(on_validation[:b].mean(axis=0), concrete_validation[1]) for b in counts],
    "out of bag": [out_of_bag_rmse(on_train[:b], forest.samples[:b], concrete_train[1]) for b in counts],
}
pd.DataFrame(curves, index=counts).plot(logx=True, marker="o", xlabel="trees", ylabel="RMSE on concrete (MPa)")
plt.show()

# %% [markdown]
# ## 7. Tree against forest (27 points)
#
# On the weather, no single tree beats the forecast "same as today". Can a forest? From here on, use scikit-learn's
# `RandomForestRegressor`, so that a slip above costs you nothing below. It is the algorithm that you have just
# written, but take care: unless you set `max_features`, it considers every feature.


# %%
def compare_depths(train, validation, depths, n_trees):
    """At each depth, fits to train one ordinary tree, and one forest of n_trees that uses a third of the features.

    train and validation are pairs (X, y). Returns (tree_rmse, forest_rmse), each of shape (len(depths), 2): a row for
    each depth, holding the training RMSE and then the validation RMSE.
    """

    # BEGIN SOLUTION
    def errors(model):
        model.fit(*train)
        return [rmse(model.predict(X), y) for X, y in (train, validation)]

    trees = [DecisionTreeRegressor(max_depth=depth, random_state=0) for depth in depths]
    forests = [RandomForestRegressor(n_trees, max_depth=depth, max_features=1 / 3, random_state=0) for depth in depths]
    return np.array([errors(tree) for tree in trees]), np.array([errors(forest) for forest in forests])
    # END SOLUTION


# %%
check("compare")


# %%
def plot_comparison(depths, tree_rmse, forest_rmse):
    """Draws the four curves from compare_depths against depth, with a label on each axis and a legend of all four."""
    # BEGIN SOLUTION
    _, ax = plt.subplots()
    for name, errors, colour in [("tree", tree_rmse, "C0"), ("forest", forest_rmse, "C1")]:
        ax.plot(depths, errors[:, 0], "o:", color=colour, label=f"{name}, training")
        ax.plot(depths, errors[:, 1], "o-", color=colour, label=f"{name}, validation")
    ax.set_xscale("log", base=2)
    ax.set_xticks(depths, labels=depths)
    ax.set(xlabel="maximum depth", ylabel="RMSE (°C)")
    ax.legend()
    # END SOLUTION


# %%
check("compare_plot")

# %%
# EXPERIMENT
depths = [2, 4, 8, 16, 32]
plot_comparison(depths, *compare_depths(weather_train, weather_validation, depths, n_trees=100))
baseline = rmse(weather_validation[0][:, 0], weather_validation[1])
plt.axhline(baseline, color="grey", linestyle="--", label="same as today, validation")
plt.legend()
plt.show()

# %% [markdown]
# **At which of the five depths does the forest forecast new days worst?** Give the depth, as a number.

# %%
worst_depth = 2  # SOLUTION

# %%
check("worst_depth")

# %% [markdown]
# **With no limit on depth, which would you expect to have the least bias?**
#
# - (a) The single tree, by a little.
# - (b) The forest, by a little.
# - (c) The forest, by a factor of about its number of trees.
#
# **Why?**
#
# - (a) Whichever has the lower validation error must have the lower bias.
# - (b) An average keeps its members' bias, and these members are restricted.
# - (c) The members' biases point in different directions, and cancel in the average.
# - (d) A model that fits every one of its training rows exactly can have no bias.

# %%
least_bias = "a"  # SOLUTION
least_bias_reason = "b"  # SOLUTION

# %%
check("least_bias")

# %% [markdown]
# **Which model overfits least as the depth grows from 4 to 32, and what shows it?**
#
# - (a) The tree, judging by what happens to the training errors.
# - (b) The tree, judging by what happens to the validation errors.
# - (c) The forest, judging by what happens to the validation errors.
# - (d) The forest, judging by what happens to the training errors.
# - (e) Neither, judging by the gap between each model's two errors.

# %%
overfitting = "c"  # SOLUTION

# %%
check("overfitting")

# %% [markdown]
# The table below takes forests apart, on a made-up problem with 30 sensors: 15 give noisy readings of $y$, and 15 are
# broken. Here we can draw many training sets, and so measure the $\sigma^2$ and $\rho$ of section 2. A model's mean
# squared error (MSE) is the first column plus its variance.

# %%
# EXPERIMENT
rng = np.random.default_rng(0)


def read_sensors(n):
    signal = rng.normal(0, 10, size=n)
    return np.outer(signal, np.arange(30) < 15) + rng.normal(0, 10, size=(n, 30)), signal


X_new, y_new = read_sensors(500)
training_sets = [read_sensors(100) for _ in range(20)]
table = {}
for considered in [30, 10, 5, 1]:
    forests = [
        RandomForestRegressor(50, max_features=considered, random_state=seed).fit(*rows)
        for seed, rows in enumerate(training_sets)
    ]
    # The axes are training sets, trees and new rows.
    guesses = np.array([[tree.predict(X_new) for tree in forest] for forest in forests])
    tree_variance, forest_variance = guesses.var(axis=(0, 1)).mean(), guesses.mean(axis=1).var(axis=0).mean()
    table[considered] = {
        "bias² + noise": np.mean((guesses.mean(axis=(0, 1)) - y_new) ** 2),
        "σ² of one tree": tree_variance,
        "ρ": np.interp(forest_variance, [variance_of_average(tree_variance, rho, 50) for rho in (0, 1)], [0, 1]),
        "MSE of one tree": np.mean((guesses - y_new) ** 2),
        "MSE of 50 trees": np.mean((guesses.mean(axis=1) - y_new) ** 2),
    }
pd.DataFrame(table).T.rename_axis("features at each split").round(2)

# %% [markdown]
# **Written question.** A friend says: "Hiding features from a tree can only make it worse, so it can only make the
# forest worse." Using the table and section 2, explain in about five sentences what is right and what is wrong in
# that. Why not go all the way down to one feature, and how would you choose the number?

# %% [markdown]
# <!-- BEGIN SOLUTION why_handicap -->
# The first half is right: a single tree's MSE climbs as it is offered fewer features, from about 53 with all 30 to 57
# with five and 89 with one. But the variance of a large forest is close to ρσ², not σ², and hiding features stops every
# tree from opening with the same splits, so ρ falls from 0.09 to 0.03. With five features that gain outweighs the
# weaker trees, and the forest beats plain bagging by 17.2 to 18.8. With one feature, half of the splits are spent on
# broken sensors, which lifts bias² plus noise from 15 to 26, and no averaging removes that. I would try a few values
# and keep the one with the least out-of-bag or validation error.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 8. Target: the strength of concrete (12 points)
#
# Write `train_concrete`. The grader calls it on all 752 rows that you have, and measures the RMSE of its predictions
# on 240 mixes that you have never seen. Use your own forest or scikit-learn's. You may add features: a tree can't
# divide one column by another, and strength depends on the ratio of water (column 3) to cement (column 0), or to
# cement, slag and ash together (columns 0 to 2).
#
# | Held-out RMSE (MPa) | Share of the points |
# |---|---|
# | 8.0 or less | 30% |
# | 7.0 or less | 60% |
# | 5.7 or less | 100% |
#
# `check` trains on 592 rows and measures on the other 160, which deep forests find harder, so its top tier is 5.9. Its
# figure is only an estimate: leave yourself some room, and use 50 to 200 trees, so that luck plays little part.
# Training and predicting must take under 10 s of CPU. The grader secretly adds a constant to every strength, so learn
# from the arguments alone. Put your own estimate of the held-out RMSE in `claimed_error`: it is shown beside the
# measured one, and is not marked.


# %%
def train_concrete(X, y):
    """Returns a model trained on X, shape (n, 8), and y, shape (n,). Its predict(Z) returns shape (len(Z),)."""
    # BEGIN SOLUTION
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    def with_ratios(X):
        cement, binder, water = X[:, 0], X[:, :3].sum(axis=1), X[:, 3]
        return np.column_stack([X, water / cement, water / binder])

    model = RandomForestRegressor(50, max_features=1 / 3, random_state=0)
    return make_pipeline(FunctionTransformer(with_ratios), model).fit(X, y)
    # END SOLUTION


claimed_error = 5.2  # SOLUTION

# %%
check("concrete")

# %% [markdown]
# ## 9. Extra credit: pose from a depth camera (12 points)
#
# Microsoft's Kinect found a player's joints in three steps: describe each pixel by a few comparisons of depth, let a
# forest name that pixel's body part, and let the pixels vote on where each joint is. Its forest learnt largely from
# rendered bodies, and so will yours. Each pixel of a depth image holds a distance from the camera, in metres.

# %%
BACKGROUND = 10.0
PARTS = ["background", "head", "torso", "arm", "left hand", "right hand"]


def make_people(n, seed):
    """Depth images of n made-up people, and each pixel's index in PARTS. Both have shape (n, 48, 48)."""
    rng = np.random.default_rng(seed)
    images, parts = np.full((n, 48, 48), BACKGROUND), np.zeros((n, 48, 48), dtype=int)
    rows, columns = np.indices((48, 48))
    for image, part in zip(images, parts, strict=True):
        distance = rng.uniform(2, 3.2)
        # Each pixel's place on the body, in metres from the chest, as the complex number right + i·up.
        place = (columns - rng.uniform(21, 27) + 1j * (rng.uniform(20, 26) - rows)) * distance / 56
        shapes = [(2, 0, -0.45j, 0.17), (1, 0.3j, 0.32j, 0.12)]
        for label, side in [(4, -1), (5, 1)]:
            angle = rng.uniform(-0.9, 1.1)
            hand = side * (0.17 + 0.5 * np.cos(angle)) + 0.5j * np.sin(angle)
            shapes += [(3, side * 0.17, hand, 0.06), (label, hand, hand + 0.01, 0.09)]
        for label, start, end, radius in shapes:
            along = np.clip(((place - start) / (end - start)).real, 0, 1)
            gap = np.abs(place - start - along * (end - start))
            inside = gap < radius
            image[inside] = distance - np.sqrt(radius**2 - gap[inside] ** 2)
            part[inside] = label
    return images, parts


# %% [markdown]
# **Features (4 points).** With $d(x)$ the depth at pixel $x$, a pair of offsets $(u, v)$ gives the feature
#
# $$f(x) = d\Big(x + \frac{u}{d(x)}\Big) - d\Big(x + \frac{v}{d(x)}\Big) .$$
#
# A person twice as far away looks half the size, so dividing by $d(x)$ keeps each probe on the same spot of the body.


# %%
def depth_features(image, pixels, offsets):
    """The features of p pixels for k pairs of offsets, shape (p, k).

    image has shape (height, width). pixels holds integer (row, column) pairs, shape (p, 2). offsets has shape
    (k, 2, 2): offsets[j, 0] is u and offsets[j, 1] is v, each as (rows, columns). Round each probe to the nearest
    pixel. A probe outside the image reads BACKGROUND.
    """
    # BEGIN SOLUTION
    own_depth = image[pixels[:, 0], pixels[:, 1]]
    probes = np.rint(pixels[:, None, None] + offsets / own_depth[:, None, None, None]).astype(int)
    # Clipping sends every stray probe to a border of background.
    framed = np.pad(image, 1, constant_values=BACKGROUND)
    read = framed[np.clip(probes[..., 0], -1, image.shape[0]) + 1, np.clip(probes[..., 1], -1, image.shape[1]) + 1]
    return read[:, :, 0] - read[:, :, 1]
    # END SOLUTION


# %%
check("depth_features")

# %% [markdown]
# **Body parts (5 points).** Draw some dozens of random offsets, and train a `RandomForestClassifier` on the body's
# pixels, which are those nearer than `BACKGROUND`. An offset of 56 reaches one metre across the body, and probes within
# about half a metre tell you most. The grader trains on 16 people and tests on new ones, in 10 s of CPU. For each of
# the five parts it takes the share of its pixels that you name rightly, and **the mean of those shares must reach
# 75%**. It secretly renumbers the five parts; the background stays 0, and is not marked.


# %%
class PartClassifier:
    """Names the body part at each pixel of a depth image."""

    def fit(self, images, parts):
        """Learns from images and parts, both of shape (n, 48, 48). Returns self."""
        # BEGIN SOLUTION
        self.offsets = np.random.default_rng(0).normal(0, 16, size=(50, 2, 2))
        X = np.vstack([depth_features(image, np.argwhere(image < BACKGROUND), self.offsets) for image in images])
        self.forest = RandomForestClassifier(8, random_state=0).fit(X, parts[images < BACKGROUND])
        return self
        # END SOLUTION

    def predict(self, image):
        """The part at each pixel of one image, shape (48, 48)."""
        # BEGIN SOLUTION
        body = image < BACKGROUND
        named = np.zeros(image.shape, dtype=int)
        named[body] = self.forest.predict(depth_features(image, np.argwhere(body), self.offsets))
        return named
        # END SOLUTION


# %%
check("body_parts")

# %% [markdown]
# **Joints (3 points).** Every pixel named "head" is a vote for where the head is. A few wrong votes from far away would
# drag a mean off the body, so take the vote with the most support from its neighbours instead. With a bandwidth $h$,
#
# $$\text{support}(x_i) = \sum_j w_j \exp\Big(-\frac{\lVert x_i - x_j \rVert^2}{2h^2}\Big) ,$$
#
# where the sum includes $j = i$. A distant pixel covers more of the body, so a good weight $w_j$ is its depth squared.


# %%
def find_joint(votes, weights, bandwidth):
    """The row of votes, shape (p, 2), that has the most support; any of them, in a tie. weights has shape (p,)."""
    # BEGIN SOLUTION
    squared_distances = ((votes[:, None] - votes) ** 2).sum(axis=2)
    return votes[np.argmax(np.exp(-squared_distances / (2 * bandwidth**2)) @ weights)]
    # END SOLUTION


# %%
check("joints")

# %%
# EXPERIMENT
classifier = PartClassifier().fit(*make_people(16, seed=0))
fig, panels = plt.subplots(2, 4, figsize=(10, 5), layout="constrained")
for (above, below), image in zip(panels.T, make_people(4, seed=1)[0], strict=True):
    named = classifier.predict(image)
    above.imshow(image, cmap="gray", vmin=1.7, vmax=3.6)
    below.imshow(np.ma.masked_equal(named, 0), cmap="tab10", vmin=0, vmax=10)
    for part in (1, 4, 5):
        if np.any(named == part):
            row, column = find_joint(np.argwhere(named == part), image[named == part] ** 2, bandwidth=2)
            below.plot(column, row, "k+", markersize=14)
plt.setp(panels, xticks=[], yticks=[])
panels[0, 0].set(ylabel="depth (darker is nearer)")
panels[1, 0].set(ylabel="predicted parts and joints")
plt.show()

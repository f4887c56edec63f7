# %% [markdown]
# # Penguins: from a table to an honest score
#
# Between 2007 and 2009, researchers at Palmer Station in Antarctica measured 344 penguins of three species: Adelie,
# Chinstrap and Gentoo. You have 244 of them. We have kept the other 100, and at the end your model will name their
# species.
#
# A good model is not hard to find here. The hard part, as in most real projects, is to know *how* good it is. You will
# clean the table, look at it, write a classifier by hand, and build cross-validation. Then you will meet two easy ways
# to fool yourself with it, and learn to avoid both.
#
# There are 100 core points and 5 of extra credit. Allow 3 to 5 hours. `check` runs the public tests only: your marks
# come from hidden tests of the same tasks, and for a concept question `check` looks only at the form of your answer.
# Give a choice as a letter in quotes, and several choices as a list of them.
# Cells marked `# EXPERIMENT` are yours to run and change, and are not graded.
#
# *Data: Gorman, Williams and Fraser, Palmer Station LTER; packaged by Horst, Hill and Gorman (CC0).*

# %%
from functools import partial
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from autograder import check

# %%
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]

raw = pd.read_csv("data/penguins.csv")

# %% [markdown]
# ## 1. Clean the table (5 points)
#
# Field data have gaps, which pandas shows as `NaN`. Look at the rows that have one before you decide what to do.
# (The `split` column is for the check in section 8. Until then, use every bird.)

# %%
# EXPERIMENT
raw[raw.isna().any(axis=1)]

# %% [markdown]
# A bird that was not measured is of no use to us. A bird whose sex is unknown is perfectly good, and with so few birds
# we can't afford to throw it away.


# %%
def clean(table):
    """The rows of `table` that have all four MEASUREMENTS, in their original order.

    table: a DataFrame like `raw`. Leave it unchanged.
    Returns a DataFrame with the same columns, and its index renumbered 0, 1, 2, ...
    """
    # BEGIN SOLUTION
    return table.dropna(subset=MEASUREMENTS).reset_index(drop=True)
    # END SOLUTION


# %%
check("clean")

# %%
# EXPERIMENT
birds = clean(raw)
X, y = birds[MEASUREMENTS].to_numpy(), birds["species"].to_numpy(dtype=str)
birds.groupby("species")[MEASUREMENTS].agg(["count", "mean"]).round(1)

# %% [markdown]
# ## 2. Look before you model (10 points)
#
# Four measurements make six pairs, few enough to see them all. Two measurements can separate species that neither
# separates alone, and a scatter plot shows this at a glance.


# %%
def plot_pair(table, across, up):
    """Draws a scatter plot of two columns, with one point for each bird.

    table: a cleaned DataFrame with a "species" column.
    across, up: the names of the columns for the horizontal and the vertical axis.
    Give each species its own colour, label each axis with what it shows, and add a legend that names the species.
    Draw on the current axes (plt.scatter does), so that the next experiment can lay the plots out in a grid.
    """
    # BEGIN SOLUTION
    for species, group in table.groupby("species"):
        plt.scatter(group[across], group[up], s=14, label=species)
    plt.xlabel(across)
    plt.ylabel(up)
    plt.legend()
    # END SOLUTION


# %%
check("plot_pair")

# %%
# EXPERIMENT
plt.figure(figsize=(13, 7.5), layout="constrained")
for place, (across, up) in enumerate(combinations(MEASUREMENTS, 2), 1):
    plt.subplot(2, 3, place)
    plot_pair(birds, across, up)
plt.show()

# %% [markdown]
# **Question.** In which of these plots could one straight line put nearly all the Adelie on one side and nearly all the
# Chinstrap on the other? Give every one that applies, as a list of letters.
#
# - (a) Bill length and body mass
# - (b) Bill depth and flipper length
# - (c) Flipper length and body mass
# - (d) Bill length and bill depth
# - (e) Bill depth and body mass

# %%
telling_pairs = ["a", "d"]  # SOLUTION

# %%
check("telling_pairs")

# %% [markdown]
# ## 3. A classifier by hand (21 points)
#
# A field worker would rather carry a rule than a laptop. We write a **condition** as `(column, comparison, value)`, and
# a **rule** as a list of conditions. The rule picks out the birds that meet *all* of them. So
#
# ```python
# [("island", "==", "Dream"), ("body_mass_g", "<", 3500)]
# ```
#
# picks out the light birds on Dream Island.


# %%
def apply_rule(table, rule):
    """Which birds meet every condition of the rule?

    table: a cleaned DataFrame of n birds.
    rule: a list of one or more (column, comparison, value). A comparison is "<", "<=", ">", ">=" or "==".
    Returns booleans, shape (n,).
    """
    # BEGIN SOLUTION
    compare = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal}
    met = [compare[comparison](table[column].to_numpy(), value) for column, comparison, value in rule]
    return np.all(met, axis=0)
    # END SOLUTION


# %%
check("apply_rule")

# %% [markdown]
# A rule can go wrong in two ways. It can pick a bird that it shouldn't, a *false positive* (FP), or miss one that it
# should pick, a *false negative* (FN). With TP for the birds that it rightly picks,
#
# $$\text{precision} = \frac{TP}{TP + FP}, \qquad \text{recall} = \frac{TP}{TP + FN}.$$
#
# Either is easy to get alone: pick only the one bird that you are surest of, or pick them all. Write this one from
# scratch, without `sklearn.metrics`.


# %%
def precision_recall(picked, wanted):
    """The precision and the recall of a rule.

    picked: a boolean array, shape (n,), True for the birds that the rule picks.
    wanted: a boolean array, shape (n,), True for the birds that it should pick.
    Returns (precision, recall). A ratio whose denominator is zero counts as 0.0.
    """
    # BEGIN SOLUTION
    hits = np.sum(picked & wanted)
    return hits / max(np.sum(picked), 1), hits / max(np.sum(wanted), 1)
    # END SOLUTION


# %%
check("precision_recall")

# %% [markdown]
# Gentoo are big birds. Is size enough to pick them out? Here is every rule of the form "at least this heavy".

# %%
# EXPERIMENT
is_gentoo = y == "Gentoo"
masses = np.unique(birds["body_mass_g"])
ratios = [precision_recall(apply_rule(birds, [("body_mass_g", ">=", mass)]), is_gentoo) for mass in masses]
plt.plot(masses, ratios, label=["precision", "recall"])
plt.xlabel("lightest bird picked (g)")
plt.ylabel("share")
plt.legend()
plt.show()

# %% [markdown]
# No threshold brings both to 1. Go back to your scatter plots, and find a rule of **exactly two conditions** with a
# precision and a recall of 1 for Gentoo on your birds. Each condition compares one column with one value. You may use
# any columns but `species` and `split`. Several rules work, and any of them earns full marks.

# %%
gentoo_rule = [("bill_depth_mm", "<=", 17.4), ("flipper_length_mm", ">=", 200)]  # SOLUTION

# %%
check("gentoo_rule")

# %% [markdown]
# **Question.** You moved the thresholds until the rule made no mistake on your birds. Next season it is used on 1,000
# new birds from the same colonies. What should you expect?
#
# - (a) No mistakes, because a rule of only two conditions is too simple to overfit.
# - (b) A few mistakes, because the thresholds were fitted to the edges of one sample.
# - (c) Many mistakes, because a perfect score shows that the rule has memorised the birds.
# - (d) A few missed Gentoo only, because precision carries over to new birds and recall doesn't.

# %%
next_season = "b"  # SOLUTION

# %%
check("next_season")

# %% [markdown]
# ## 4. Cross-validation (13 points)
#
# Now for all three species. To judge a model we need birds that it was not trained on, but a single validation set of
# 50 birds gives a noisy score and wastes the rest. **Cross-validation** deals the rows into folds $F_1, \dots, F_K$.
# Each fold in turn is left out and predicted by a model $h_{-j}$ trained on all the others:
#
# $$a_j = \frac{1}{|F_j|} \sum_{i \in F_j} \big[\, h_{-j}(x_i) = y_i \,\big], \qquad \bar a = \frac1K \sum_{j=1}^K
# a_j.$$
#
# Tables often arrive sorted by class, so shuffle before you deal. Write both functions from scratch, without
# `sklearn.model_selection`.


# %%
def make_folds(n, n_folds, rng):
    """Deals the row numbers 0, ..., n - 1 into folds at random.

    rng: a NumPy Generator. Take all your randomness from it.
    Returns a list of n_folds integer arrays. Each row is in exactly one, and their sizes differ by at most 1.
    """
    # BEGIN SOLUTION
    return np.array_split(rng.permutation(n), n_folds)
    # END SOLUTION


# %%
check("make_folds")

# %% [markdown]
# Cross-validation judges a whole *procedure*, from raw training rows to predictions. We call that procedure a
# **learner**, and write it as a function: `learner(X_train, y_train, X_test)` returns a label for each row of `X_test`.


# %%
def cross_validate(learner, X, y, folds):
    """The learner's accuracy on each fold, when it is trained on all the rows outside that fold.

    X: an array, shape (n, d). y: an array of labels, shape (n,). folds: as make_folds returns them.
    Returns shape (len(folds),), in the order of the folds.
    """
    # BEGIN SOLUTION
    accuracies = []
    for fold in folds:
        rest = np.setdiff1d(np.arange(len(y)), fold)
        accuracies.append(np.mean(learner(X[rest], y[rest], X[fold]) == y[fold]))
    return np.array(accuracies)
    # END SOLUTION


# %%
check("cross_validate")

# %% [markdown]
# Here is a learner to try it on. It gives each bird the commonest species among its $k$ nearest training birds.


# %%
def neighbours(X_train, y_train, X_test, k=5):
    """A vote among the k nearest training rows. A tie goes to the label that sorts first."""
    labels, codes = np.unique(y_train, return_inverse=True)
    distances = np.linalg.norm(np.asarray(X_test)[:, None] - np.asarray(X_train), axis=2)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :k]
    votes = np.eye(len(labels))[codes[nearest]].sum(axis=1)
    return labels[votes.argmax(axis=1)]


# %%
# EXPERIMENT
folds = make_folds(len(y), 5, np.random.default_rng(0))
cross_validate(neighbours, X, y, folds).round(2)

# %% [markdown]
# ## 5. Scale, then choose a model (16 points)
#
# That is poor, for species that you could separate by eye. The units are to blame: masses differ by hundreds of grams
# and bills by a few millimetres, so the distance hears nothing but mass. The cure is to **standardise** each column,
#
# $$z = \frac{x - \mu}{\sigma}.$$
#
# But $\mu$ and $\sigma$ are learnt from data, so they are part of the model. They must come from the training rows
# alone, and be applied as they are to the test rows. When test rows help to build the model that is scored on them, we
# call it **leakage**.


# %%
def standardise(X_train, X_test):
    """Scales both arrays by the mean and the standard deviation of each column of X_train.

    X_train: shape (n, d). X_test: shape (m, d). The standard deviation may use ddof=0 or ddof=1.
    A column that is constant in X_train has no spread to divide by: only subtract its mean.
    Returns (Z_train, Z_test), of the same two shapes.
    """
    # BEGIN SOLUTION
    centre, spread = X_train.mean(axis=0), X_train.std(axis=0)
    spread = np.where(np.ptp(X_train, axis=0) > 0, spread, 1.0)
    return (X_train - centre) / spread, (X_test - centre) / spread
    # END SOLUTION


def scaled_neighbours(X_train, y_train, X_test, k=5):
    """A learner that does its own scaling, so that cross-validation repeats the scaling in each fold."""
    Z_train, Z_test = standardise(X_train, X_test)
    return neighbours(Z_train, y_train, Z_test, k)


# %%
check("standardise")

# %%
# EXPERIMENT
ks = [1, 3, 7, 15, 31, 61, 121, 181]
fold_scores = np.array([cross_validate(partial(scaled_neighbours, k=k), X, y, folds) for k in ks])
errors_of_mean = fold_scores.std(axis=1, ddof=1) / np.sqrt(len(folds))
plt.plot(ks, [np.mean(scaled_neighbours(X, y, X, k) == y) for k in ks], "o-", label="training")
plt.errorbar(ks, fold_scores.mean(axis=1), errors_of_mean, fmt="s-", capsize=3, label="cross-validated")
plt.xscale("log")
plt.xticks(ks, ks)
plt.minorticks_off()
plt.xlabel("neighbours, k")
plt.ylabel("accuracy")
plt.grid(alpha=0.3)
plt.legend()
plt.show()

# %% [markdown]
# **Question.** Say that a model *plainly underfits* if it gets over a tenth of the birds wrong even when it has been
# shown their answers. What is the smallest $k$ in your plot that plainly underfits?

# %%
underfit_k = 121  # SOLUTION

# %%
check("underfit_k")

# %% [markdown]
# **Question.** Imagine training on many different samples of birds. As $k$ grows from 1 to 61, what happens to the
# predictions?
#
# - (a) Their bias falls and their variance rises.
# - (b) Their bias and their variance both fall.
# - (c) Their bias rises and their variance falls.
# - (d) Their bias and their variance both rise.
#
# And why?
#
# - (a) A larger vote depends less on any one bird, but reaches birds that are less like the query.
# - (b) A larger vote has more parameters to follow the birds with, but fits each of them less surely.
# - (c) A larger vote uses more of the data, and more data reduces every kind of error at once.
# - (d) A larger vote takes in more unusual birds, and each of them adds its noise to the result.

# %%
growing_k = "c"  # SOLUTION
growing_k_reason = "a"  # SOLUTION

# %%
check("growing_k")

# %% [markdown]
# Several values of $k$ score within a bird or two of each other, and the top score among them is mostly luck. The error
# bars show the **standard error** of each mean, $s / \sqrt{K}$, where $s$ is the sample standard deviation of the $K$
# fold accuracies (`ddof=1`).
#
# The **one-standard-error rule** finds the best mean and subtracts that model's standard error. Of all the models whose
# mean is at least this high, it takes the simplest. For nearest neighbours, that is the one with the largest $k$.


# %%
def choose_k(ks, scores):
    """The k that the one-standard-error rule chooses.

    ks: a list of m values of k, in any order.
    scores: an array, shape (m, n_folds). Row i holds the fold accuracies of ks[i].
    Returns one of the ks.
    """
    # BEGIN SOLUTION
    means = scores.mean(axis=1)
    best = means.argmax()
    bar = means[best] - scores[best].std(ddof=1) / np.sqrt(scores.shape[1])
    return max(k for k, mean in zip(ks, means, strict=True) if mean >= bar)
    # END SOLUTION


# %%
check("choose_k")

# %%
# EXPERIMENT
print("The rule chooses k =", choose_k(ks, fold_scores))

# %% [markdown]
# ## 6. How to find a signal in pure noise (8 points)
#
# A leak through scaling is usually small. A leak through the *labels* can be enormous. Suppose that a laboratory sends
# 2,000 blood markers for each of 60 birds, and you keep the few that best separate the species. The function below
# scores each column by the share of its variance that lies between the classes.


# %%
def separation(X, y):
    """A score from 0 to 1 for each column of X, shape (d,). The higher, the further apart the classes lie."""
    between = sum(np.mean(y == label) * (X[y == label].mean(axis=0) - X.mean(axis=0)) ** 2 for label in np.unique(y))
    return between / X.var(axis=0)


# %%
def select_and_classify(X_train, y_train, X_test, m):
    """A learner that keeps the m columns with the highest `separation`, and calls `neighbours` on them.

    X_train: shape (n, d). y_train: shape (n,). X_test: shape (t, d).
    Use k = 5, and don't scale the columns. Returns t labels.
    """
    # BEGIN SOLUTION
    keep = np.argsort(separation(X_train, y_train))[-m:]
    return neighbours(X_train[:, keep], y_train, X_test[:, keep])
    # END SOLUTION


# %%
check("select_and_classify")

# %% [markdown]
# Our markers are random numbers, so no method can do better than chance on new birds. We cross-validate in two ways:
# selecting the markers once, beforehand, and selecting them inside each fold, with your learner.

# %%
# EXPERIMENT
noise_rng = np.random.default_rng(1)
kinds = np.repeat(["Adelie", "Chinstrap", "Gentoo"], 20)
counts, beforehand, inside = [1, 3, 10, 30, 100], [], []
for _ in range(10):
    markers, parts = noise_rng.normal(size=(60, 2000)), make_folds(60, 5, noise_rng)
    ranked = markers[:, np.argsort(-separation(markers, kinds))]
    beforehand.append([cross_validate(neighbours, ranked[:, :m], kinds, parts).mean() for m in counts])
    inside.append([cross_validate(partial(select_and_classify, m=m), markers, kinds, parts).mean() for m in counts])
plt.semilogx(counts, np.mean(beforehand, axis=0), "o-", label="selected beforehand")
plt.semilogx(counts, np.mean(inside, axis=0), "s-", label="selected inside each fold")
plt.axhline(1 / 3, color="grey", linestyle=":", label="chance")
plt.xlabel("markers kept")
plt.ylabel("cross-validated accuracy")
plt.legend()
plt.show()

# %% [markdown]
# **Question.** Each of these steps is done once, on the whole table, before cross-validation. Which of them let a test
# fold influence the model that is scored on it? Give every one that applies, as a list of letters.
#
# - (a) Converting each body mass from grams to kilograms
# - (b) Filling each missing mass with the mean mass of that bird's species
# - (c) Keeping the two columns whose scatter plot separates the species best
# - (d) Adding a column for each bird's bill length divided by its bill depth
# - (e) Rescaling each column so that its smallest value is 0 and its largest is 1

# %%
leaky_steps = ["b", "c", "e"]  # SOLUTION

# %%
check("leaky_steps")

# %% [markdown]
# ## 7. Why the best of many scores flatters (8 points)
#
# Even with no leak, *choosing* by a score spoils that score. Take $M$ models that are all equally good: each gets any
# bird right with probability $p$, independently of the other birds and the other models. On $n$ validation birds, model
# $j$ scores
#
# $$\hat p_j = \frac{B_j}{n}, \qquad B_j \sim \text{Binomial}(n, p).$$
#
# Each score is unbiased, with a standard deviation of $\sqrt{p(1-p)/n}$. But the one that you would report is
# $\max_j \hat p_j$. Simulate it.


# %%
def best_of_many(n_models, n_birds, accuracy, repeats, rng):
    """The winning validation score in each of `repeats` independent contests.

    In a contest, n_models models with the same true accuracy are each scored on n_birds birds, as above.
    rng: a NumPy Generator. Returns shape (repeats,), with scores between 0 and 1.
    """
    # BEGIN SOLUTION
    return rng.binomial(n_birds, accuracy, size=(repeats, n_models)).max(axis=1) / n_birds
    # END SOLUTION


# %%
check("best_of_many")

# %%
# EXPERIMENT
contest_rng, entrants = np.random.default_rng(2), [1, 2, 5, 10, 20, 50, 100]
for size in (25, 100, 1000):
    winners = [np.mean(best_of_many(count, size, 0.9, 500, contest_rng)) for count in entrants]
    plt.semilogx(entrants, winners, "o-", label=f"{size} validation birds")
plt.axhline(0.9, color="grey", linestyle=":", label="true accuracy of every model")
plt.xlabel("models tried")
plt.ylabel("mean winning score")
plt.legend()
plt.show()

# %% [markdown]
# **Question.** Ten such models, each with a true accuracy of 90%, are scored on 20 birds. What is the probability that
# at least one of them gets all 20 right? Give a number between 0 and 1, to two decimal places.

# %%
lucky_chance = 0.73  # SOLUTION

# %%
check("lucky_chance")

# %% [markdown]
# ## 8. The withheld birds (13 points)
#
# Now choose a model. Anything goes, scikit-learn included: `make_pipeline(StandardScaler(), model)` does its scaling
# inside `fit`, so it doesn't leak. Compare a few candidates by cross-validation in the experiment below, and have
# `train` fit the one that you choose.
#
# The grader calls `train` on your 242 measured birds, and scores the result on the 100 that you have never seen.
#
# | Accuracy on the withheld birds | Error | Share of the points |
# |---|---|---|
# | 85% or more | 15% or less | 30% |
# | 92% or more | 8% or less | 60% |
# | 95% or more | 5% or less | 100% |
#
# Training and predicting have 10 seconds of CPU time. The grader secretly swaps the species' names about, so `train`
# must learn from its arguments: a rule that says "Gentoo" won't work. `check` does the same with the 60 birds whose
# `split` is `validation`. That is a rough guide only, since each of them is worth 1.7% of the score.

# %%
# EXPERIMENT
candidates = {"5 scaled neighbours": scaled_neighbours}


def as_learner(model):
    """Turns a scikit-learn model into a learner for cross_validate."""
    return lambda X_train, y_train, X_test: model.fit(X_train, y_train).predict(X_test)


# Add your own candidates here.
# BEGIN SOLUTION
for C in (0.01, 0.1, 1, 10):
    candidates[f"scaled logistic, C = {C}"] = as_learner(make_pipeline(StandardScaler(), LogisticRegression(C=C)))
# END SOLUTION

for name, candidate in candidates.items():
    print(f"{name:30} error {1 - np.mean(cross_validate(candidate, X, y, folds)):.3f}")


# %%
def train(X, y):
    """Fits your chosen model.

    X: an array, shape (n, 4), of the MEASUREMENTS in that order, with no gaps. y: an array of n species names.
    Returns any object whose predict(Z) gives a species name for each row of Z, shape (m, 4).
    """
    # BEGIN SOLUTION
    return make_pipeline(StandardScaler(), LogisticRegression(C=10)).fit(X, y)
    # END SOLUTION


# %% [markdown]
# State the error that you expect on the withheld birds, as a fraction, from your cross-validation. It carries no marks.
# Your report will show it beside the error that we measure.

# %%
claimed_error = 0.02  # SOLUTION

# %%
check("target")

# %% [markdown]
# ## 9. Defend your estimate (6 points)
#
# In about 150 words, say how you chose your model and arrived at `claimed_error`, and how you kept leakage out. Is the
# winner's cross-validated error more likely to be too high or too low, and why? Finally, how many mistakes on 100 new
# birds would *not* surprise you? Give a range, and the reasoning behind it.

# %% [markdown]
# <!-- BEGIN SOLUTION honest_claim -->
# I compared five candidates on the same five folds, and logistic regression with a weak penalty tied for the top.
# Scaling was part of each learner, so it was refitted in every fold and never saw a test bird. I selected no features.
#
# The winner's error is more likely to be too low. The leading candidates differ by a bird or two, so the winner was
# partly chosen for its luck on these birds, and luck doesn't carry over. The effect is small here, since I tried few
# models and they make much the same mistakes. I rounded my claim up to 2% to allow for it.
#
# At a true error of 2%, the number of mistakes on 100 birds is binomial, with a mean of 2 and a standard deviation of
# $\sqrt{100 \times 0.02 \times 0.98} = 1.4$. The 2% is itself uncertain, so anything from 0 to 5 would not surprise me.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 10. Extra credit: a second rule (5 points)
#
# A field worker would like a spare rule, in case an instrument breaks. Once your `gentoo_rule` is perfect, find another
# perfect rule of exactly two conditions, on a different pair of columns. The two rules may share one column.

# %%
second_rule = [("bill_depth_mm", "<=", 17.4), ("body_mass_g", ">=", 3950)]  # SOLUTION

# %%
check("second_rule")

# %% [markdown]
# # Boosting
#
# Can rules that are barely better than a coin toss be combined into one that is almost always right? In 1990 Robert
# Schapire proved that they can. The trick is to train them **one after another**, and to make each attend to the rows
# that the earlier ones got wrong.
#
# You will build that idea up from weighted counting to Real AdaBoost, find out where it shines and where it fails,
# and race it against six other classifiers.
#
# There are **100 core points** and 10 of extra credit. Allow 3 to 6 hours. `check` runs the public tests only; your
# marks come from hidden tests of the same tasks. Cells marked `# EXPERIMENT` are yours to change, and are not graded.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from autograder import check

# %% [markdown]
# Labels are always $+1$ or $-1$. Our main problem is from section 10.1 of *The Elements of Statistical Learning*: ten
# independent Gaussian features, with $y = +1$ outside the sphere that holds half of the points. No one feature says
# much about the label.


# %%
def make_sphere(n, seed):
    """X of shape (n, 10), and y of shape (n,)."""
    X = np.random.default_rng(seed).normal(size=(n, 10))
    return X, np.where((X**2).sum(axis=1) > 9.34, 1, -1)


sphere_train, sphere_validation = make_sphere(2000, seed=0), make_sphere(10000, seed=1)

# %% [markdown]
# ## 1. Weighted rows (14 points)
#
# Boosting steers a learner by giving each row a weight $w_i \ge 0$. A row of weight 3 counts as three copies of that
# row, so every count becomes a sum of weights. The estimate of $P(y = +1)$, for instance, becomes
#
# $$p = \frac{\sum_{i:\, y_i = +1} w_i}{\sum_i w_i} .$$


# %%
def weighted_probability(y, w):
    """The weighted estimate of P(y = +1). y and w have shape (n,). The weights' sum is positive, but need not be 1."""
    # BEGIN SOLUTION
    return w[y == 1].sum() / w.sum()
    # END SOLUTION


# %%
check("probability")

# %% [markdown]
# Our weak learner is the **stump**, a tree with one split. The best stump has the least **weighted error**: the total
# weight of the rows that it gets wrong. Find it from scratch, without `sklearn.tree`, by trying each feature, each
# threshold halfway between neighbouring distinct values, and both signs.
#
# Plain loops earn full marks. Sorting each feature and keeping a running sum of $w_i y_i$ is far faster.


# %%
def stump_predict(stump, X):
    """A stump (feature, threshold, sign) predicts sign above its threshold, and -sign elsewhere."""
    feature, threshold, sign = stump
    return np.where(X[:, feature] > threshold, sign, -sign)


def best_stump(X, y, w):
    """The stump (feature, threshold, sign) with the least weighted error; any of them, in a tie.

    X has shape (n, d), and at least one column varies. y and w have shape (n,). sign is +1 or -1.
    """
    # BEGIN SOLUTION
    order = np.argsort(X, axis=0)
    values = np.take_along_axis(X, order, axis=0)
    below = np.cumsum((w * y)[order], axis=0)[:-1]
    # For sign +1, this is the weight of the right rows minus that of the wrong ones. The other sign negates it.
    edge = (w * y).sum() - 2 * below
    merit = np.where(values[:-1] < values[1:], np.abs(edge), -1)
    cut, feature = np.unravel_index(np.argmax(merit), merit.shape)
    return int(feature), values[cut : cut + 2, feature].mean(), 1 if edge[cut, feature] >= 0 else -1
    # END SOLUTION


# %%
check("stump")

# %% [markdown]
# ## 2. Schapire's three learners (11 points)
#
# The first boosting algorithm trains just three classifiers.
#
# 1. $h_1$ learns from equal weights.
# 2. $h_2$ learns from weights under which $h_1$ is useless: the rows that $h_1$ gets right share half of the weight
#    equally, and the rows that it gets wrong share the other half equally.
# 3. $h_3$ learns only from the rows where $h_1$ and $h_2$ disagree, weighted equally.
#
# The prediction is their majority vote. Below, `y`, `h1`, `h2` and `h3` are arrays of ±1, of shape `(n,)`.


# %%
def second_weights(y, h1):
    """The weights for h2, shape (n,), which sum to 1. h1 has at least one row right and one wrong."""
    # BEGIN SOLUTION
    wrong = h1 != y
    return np.where(wrong, 0.5 / wrong.sum(), 0.5 / (~wrong).sum())
    # END SOLUTION


def third_weights(h1, h2):
    """The weights for h3, shape (n,), which sum to 1. h1 and h2 disagree on at least one row."""
    # BEGIN SOLUTION
    return (h1 != h2) / np.sum(h1 != h2)
    # END SOLUTION


def majority(h1, h2, h3):
    """The majority's label for each row, shape (n,)."""
    # BEGIN SOLUTION
    return np.sign(h1 + h2 + h3)
    # END SOLUTION


# %%
check("three_learners")

# %% [markdown]
# Here are the three stumps on a diagonal boundary. Each point's area shows its weight.

# %%
# EXPERIMENT
X_flat = np.random.default_rng(4).uniform(-1, 1, size=(200, 2))
y_flat = np.where(X_flat.sum(axis=1) > 0, 1, -1)
fig, panels = plt.subplots(1, 3, figsize=(11, 3.8), sharey=True, layout="constrained")


def train_and_draw(ax, name, w):
    stump = best_stump(X_flat, y_flat, w)
    guesses = stump_predict(stump, X_flat)
    ax.scatter(*X_flat.T, c=y_flat, s=3000 * w, cmap="coolwarm")
    (ax.axhline if stump[0] else ax.axvline)(stump[1], color="black")
    ax.set(title=f"{name}: weighted error {w[guesses != y_flat].sum():.0%}", xlabel="$x_1$")
    return guesses


first = train_and_draw(panels[0], "$h_1$", np.full(200, 1 / 200))
second = train_and_draw(panels[1], "$h_2$", second_weights(y_flat, first))
third = train_and_draw(panels[2], "$h_3$", third_weights(first, second))
panels[0].set(ylabel="$x_2$")
fig.suptitle(f"The vote's training error is {np.mean(majority(first, second, third) != y_flat):.0%}")
plt.show()

# %% [markdown]
# Schapire showed that if each learner has error $\varepsilon$ under its own weights, the vote is wrong no more often
# than the majority of three **independent** voters who each err with probability $\varepsilon$. **What is that bound
# for $\varepsilon = 0.2$?** Give a number between 0 and 1, to three decimal places.

# %%
vote_error = 0.104  # SOLUTION

# %%
check("vote_error")

# %% [markdown]
# ## 3. Real AdaBoost (26 points)
#
# AdaBoost carries on for as many rounds as you like. In its *real* form, each learner says how sure it is. A leaf whose
# weighted estimate of $P(y = +1)$ is $p$ gives the **score**
#
# $$f = \tfrac12 \ln \frac{p}{1 - p} ,$$
#
# which is the value that minimises the leaf's exponential loss $\sum_i w_i e^{-y_i f}$. A pure leaf would score
# $\pm\infty$, so first clip $p$ to lie between `eps` and `1 - eps`.


# %%
def half_log_odds(p, eps=1e-3):
    """The score for each probability in the array p, in the same shape."""
    # BEGIN SOLUTION
    p = np.clip(p, eps, 1 - eps)
    return 0.5 * np.log(p / (1 - p))
    # END SOLUTION


# %%
check("score")

# %% [markdown]
# The product $y_i f(x_i)$ is positive when the learner is right, and large when it is sure. Each row's weight becomes
#
# $$w_i \leftarrow w_i \, e^{-y_i f(x_i)} ,$$
#
# and then the weights are divided by their sum.


# %%
def reweight(w, y, scores):
    """The new weights, which sum to 1. All three arguments have shape (n,). Leave them unchanged."""
    # BEGIN SOLUTION
    scaled = w * np.exp(-y * scores)
    return scaled / scaled.sum()
    # END SOLUTION


# %%
check("reweight")

# %% [markdown]
# A leaf has $p = 0.8$. Its rows all get that leaf's score, and are reweighted. **What is the weighted estimate of
# $P(y = +1)$ in the same leaf now?** Give a number, to two decimal places.

# %%
after_reweighting = 0.5  # SOLUTION

# %%
check("after_reweighting")

# %% [markdown]
# Now put it together, from scratch, without `sklearn.ensemble`. Start with equal weights. In each round $t$:
#
# 1. Fit `DecisionTreeClassifier(max_depth=self.max_depth, random_state=0)`, with the weights as its `sample_weight`.
#    Column 1 of its `predict_proba` is then the weighted probability of section 1, in each row's leaf.
# 2. Turn those probabilities into scores $f_t$, with the default `eps`.
# 3. Reweight the rows by $f_t$.
#
# After $T$ rounds the total score is $F_T(x) = f_1(x) + \dots + f_T(x)$, and the prediction is its sign.


# %%
class RealAdaBoost:
    """Real AdaBoost over small trees."""

    def __init__(self, rounds=100, max_depth=1):
        self.rounds = rounds
        self.max_depth = max_depth

    def fit(self, X, y):
        """Fits one tree in each round to X, shape (n, d), and y, shape (n,), which has both labels. Returns self."""
        # BEGIN SOLUTION
        w = np.full(len(y), 1 / len(y))
        self.trees = []
        for _ in range(self.rounds):
            tree = DecisionTreeClassifier(max_depth=self.max_depth, random_state=0).fit(X, y, sample_weight=w)
            w = reweight(w, y, half_log_odds(tree.predict_proba(X)[:, 1]))
            self.trees.append(tree)
        return self
        # END SOLUTION

    def staged_scores(self, X):
        """The total scores for X, shape (m, d), after each round: shape (rounds, m), with F₁ in the first row."""
        # BEGIN SOLUTION
        return np.cumsum([half_log_odds(tree.predict_proba(X)[:, 1]) for tree in self.trees], axis=0)
        # END SOLUTION

    def predict(self, X):
        """The labels after the last round, shape (m,). A score of exactly 0 counts as +1."""
        # BEGIN SOLUTION
        return np.where(self.staged_scores(X)[-1] >= 0, 1, -1)
        # END SOLUTION


# %%
check("adaboost")

# %% [markdown]
# ## 4. Round by round (15 points)
#
# One fit holds every shorter model too, so a whole curve of error against rounds costs almost nothing.


# %%
def staged_errors(scores, y):
    """The share of y, shape (m,), that is misclassified after each round: shape (rounds,).

    scores has shape (rounds, m), as staged_scores returns it. A score of exactly 0 counts as +1.
    """
    # BEGIN SOLUTION
    return np.mean(np.where(scores >= 0, 1, -1) != y, axis=1)
    # END SOLUTION


# %%
check("staged_errors")


# %%
def plot_rounds(train_errors, validation_errors):
    """Draws both arrays of errors, as given, against the rounds 1, 2, 3 and so on, with axis labels and a legend."""
    # BEGIN SOLUTION
    rounds = np.arange(1, len(train_errors) + 1)
    _, ax = plt.subplots()
    ax.plot(rounds, train_errors, label="boosting, training")
    ax.plot(rounds, validation_errors, label="boosting, validation")
    ax.set(xlabel="rounds", ylabel="error", xscale="log")
    ax.legend()
    # END SOLUTION


# %%
check("rounds_plot")

# %%
# EXPERIMENT
booster = RealAdaBoost(rounds=400).fit(*sphere_train)
plot_rounds(*(staged_errors(booster.staged_scores(X), y) for X, y in (sphere_train, sphere_validation)))
large_tree = DecisionTreeClassifier(random_state=0).fit(*sphere_train)
plt.axhline(1 - large_tree.score(*sphere_validation), color="grey", linestyle="--", label="one large tree, validation")
plt.legend()
plt.show()

# %% [markdown]
# **Which part of a single stump's error do the 400 rounds mainly remove?**
#
# - (a) Its variance.
# - (b) The noise.
# - (c) Its bias.
#
# **What in the plot shows it?**
#
# - (a) One stump does as badly on its training rows as on new ones.
# - (b) The gap between the two curves widens as the rounds go by.
# - (c) One large tree does better on new rows than one stump does.
# - (d) The validation curve is smoother than the training curve.

# %%
what_falls = "c"  # SOLUTION
what_falls_reason = "a"  # SOLUTION

# %%
check("what_falls")

# %% [markdown]
# Each stump looks at one feature. Suppose that $x_1$ and $x_2$ are uniform on $[-1, 1]$, and that you have all the data
# and rounds that you want. **Which of these rules can boosted stumps learn almost perfectly?** Give all that apply, as
# a list of letters.
#
# - (a) $y = +1$ when $x_1 x_2 > 0$.
# - (b) $y = +1$ when $x_1 + x_2 > 0$.
# - (c) $y = +1$ when $x_2 > \sin 5 x_1$.
# - (d) $y = +1$ when $|x_1 - x_2| < 0.5$.
# - (e) $y = +1$ when $|x_1| + |x_2| < 1$.

# %%
stumps_suffice = ["b", "c", "e"]  # SOLUTION

# %%
check("stumps_suffice")

# %% [markdown]
# ## 5. Noisy data (6 points)
#
# The sphere had clean labels, and every feature mattered. In this next problem only 2 features of 40 matter, and 15% of
# the labels are flipped at random, so no classifier can err less than 15% of the time on new rows.


# %%
def make_noisy(n, seed):
    """X of shape (n, 40), and y of shape (n,)."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 40))
    return X, np.where(X[:, 0] + X[:, 1] > 0, 1, -1) * rng.choice([1, -1], size=n, p=[0.85, 0.15])


noisy_train, noisy_validation = make_noisy(500, seed=0), make_noisy(3000, seed=1)

# %%
# EXPERIMENT
booster = RealAdaBoost(rounds=300).fit(*noisy_train)
plot_rounds(*(staged_errors(booster.staged_scores(X), y) for X, y in (noisy_train, noisy_validation)))
forest = RandomForestClassifier(300, random_state=0).fit(*noisy_train)
votes = np.cumsum([tree.predict_proba(noisy_validation[0])[:, 1] - 0.5 for tree in forest], axis=0)
plt.plot(range(1, 301), staged_errors(votes, noisy_validation[1]), label="forest of that many trees, validation")
plt.axhline(0.15, color="grey", linestyle="--", label="share of labels flipped")
plt.xscale("log")
plt.xticks([1, 5, 50, 300], labels=[1, 5, 50, 300])
plt.legend(loc="lower left")
plt.show()

# %% [markdown]
# **Of 1, 5, 50 and 300 rounds, where would you stop boosting on this problem?** Give the number.

# %%
best_rounds = 5  # SOLUTION

# %%
check("best_rounds")

# %% [markdown]
# **Why do the two methods' validation curves end so differently?**
#
# - (a) Each stump is flexible enough to fit noise; each of the forest's trees is too stiff to.
# - (b) Later stumps aim at rows that are mislabelled; later trees are grown just like the first.
# - (c) The stumps keep splitting on useless features; the trees soon learn to leave them alone.
# - (d) Boosting ends up fitting the flipped training labels; the forest gets those rows wrong.

# %%
why_overfit = "b"  # SOLUTION

# %%
check("why_overfit")

# %% [markdown]
# ## 6. Which method is best? (16 points)
#
# In 2006 Caruana and Niculescu-Mizil compared many classifiers on many problems. You will run a small study of the
# same kind. First, line up boosting's rivals; the set-up cell imports all that you need, and default settings will do.
# The problems' features come in very different units, so each model that is sensitive to that must **standardise its
# input**, inside a pipeline.


# %%
def make_rivals():
    """A dict of six new, unfitted scikit-learn classifiers.

    Its keys are "naive Bayes", "logistic", "neighbours", "SVM" (with a Gaussian kernel), "tree" and "forest".
    """
    # BEGIN SOLUTION
    return {
        "naive Bayes": make_pipeline(StandardScaler(), GaussianNB()),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
        "neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier()),
        "SVM": make_pipeline(StandardScaler(), SVC()),
        "tree": DecisionTreeClassifier(random_state=0),
        "forest": RandomForestClassifier(random_state=0),
    }
    # END SOLUTION


# %%
check("rivals")

# %% [markdown]
# An accuracy of 80% is superb on one problem and dismal on another, so raw accuracies shouldn't be averaged. Rescale
# each problem so that its **baseline**, which always predicts the commonest training label, scores 0, and the best
# model on that problem scores 1:
#
# $$\text{score} = \frac{\text{accuracy} - \text{baseline}}{\text{best accuracy} - \text{baseline}} .$$


# %%
def normalised_scores(accuracies, baselines):
    """The scores, in the shape of accuracies: (problems, models). A model that is below the baseline scores below 0.

    baselines has shape (problems,). On each problem, the best model beats the baseline.
    """
    # BEGIN SOLUTION
    gains = accuracies - baselines[:, None]
    return gains / gains.max(axis=1, keepdims=True)
    # END SOLUTION


# %%
check("normalise")

# %%
# EXPERIMENT
concrete, weather = pd.read_csv("data/concrete.csv"), pd.read_csv("data/weather.csv")


def split_rows(features, is_positive, split):
    X, y, training = features.to_numpy(float), np.where(is_positive, 1, -1), (split == "train").to_numpy()
    return (X[training], y[training]), (X[~training], y[~training])


today = weather[["precipitation", "temp_max", "temp_min", "wind"]].iloc[:-1]
problems = {
    "sphere": (sphere_train, sphere_validation),
    "noisy": (noisy_train, noisy_validation),
    "strong concrete": split_rows(concrete.iloc[:, :8], concrete["compressive_strength"] > 35, concrete["split"]),
    "rain tomorrow": split_rows(today, weather["precipitation"].iloc[1:] > 0, weather["split"].iloc[1:]),
}
accuracies, baselines = [], []
for train, (X_new, y_new) in problems.values():
    models = {**make_rivals(), "boosting": RealAdaBoost(rounds=200)}
    accuracies.append([np.mean(model.fit(*train).predict(X_new) == y_new) for model in models.values()])
    baselines.append(np.mean(y_new == (1 if train[1].sum() >= 0 else -1)))
table = pd.DataFrame(normalised_scores(np.array(accuracies), np.array(baselines)), list(problems), list(models)).T
table.assign(mean=table.mean(axis=1)).sort_values("mean", ascending=False).round(2)

# %% [markdown]
# **Written question.** A colleague has a new table of data, and asks which method is best. Answer in about six
# sentences, from your results. Say what does well on average; pick a problem on which the order is different, and
# explain why; give one reason not to trust this study too far; and say what your colleague should do.

# %% [markdown]
# <!-- BEGIN SOLUTION advice -->
# On average the forest and the SVM do best, at about 0.9, with boosting next, and a single tree and nearest neighbours
# are well behind. But no method wins everywhere. Logistic regression scores almost 0 on the sphere, where a flat
# boundary is pure bias, yet comes second on the noisy problem, whose true boundary is flat and where its low variance
# keeps it from chasing flipped labels as boosting does. The study has only four problems, two of them made up, with one
# split each and no tuning, so small differences mean little. I would start with a forest, and compare it with an SVM,
# boosting and logistic regression by cross-validation on the colleague's own data.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 7. Target: the hidden sphere (12 points)
#
# In this puzzle the label depends on only 6 of the 12 features, and the seed decides which. The grader makes a puzzle
# from a secret seed, calls `train_puzzle` on 1,000 of its rows, and measures the error on 5,000 others. Use your
# `RealAdaBoost` or any other model, and choose its settings by trying puzzles of your own. If your booster doesn't work
# yet, scikit-learn's `GradientBoostingClassifier`, with `learning_rate=1`, is a close cousin that can earn full marks.
#
# | Held-out error | Share of the points |
# |---|---|
# | 17% or less | 30% |
# | 11% or less | 60% |
# | 8% or less | 100% |
#
# `check` uses the puzzle with seed 0, so the grader's figure may differ from it by about a percentage point: leave
# yourself some room. Training and predicting must take under 10 s of CPU. The grader may secretly swap the two labels,
# so learn from the arguments alone. Put your own estimate of the held-out error, between 0 and 1, in `claimed_error`:
# it is shown beside the measured one, and is not marked.


# %%
def make_puzzle(seed):
    """The pairs (X, y) for training and for testing, of 1,000 and 5,000 rows."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6000, 12))
    y = np.where((X[:, rng.permutation(12)[:6]] ** 2).sum(axis=1) > 5.35, 1, -1)
    return (X[:1000], y[:1000]), (X[1000:], y[1000:])


# %%
def train_puzzle(X, y):
    """Returns a model trained on X, shape (n, 12), and y, shape (n,). Its predict(Z) returns shape (len(Z),)."""
    # BEGIN SOLUTION
    # The rule is a sum of one-feature terms, so deeper trees would add variance and remove no bias.
    return RealAdaBoost(rounds=200, max_depth=1).fit(X, y)
    # END SOLUTION


claimed_error = 0.065  # SOLUTION

# %%
check("puzzle")

# %% [markdown]
# ## 8. Extra credit: a cascade (10 points)
#
# A face detector tests many thousands of windows in each photograph, and almost none holds a face. Viola and Jones made
# that fast with a **cascade** of boosted classifiers, from tiny to large. Each stage has a threshold so low that it
# passes nearly every true positive, and a row that fails a stage is rejected at once. Only the few hard cases ever
# reach the costly stages.


# %%
def stage_threshold(scores, y, recall):
    """The highest threshold t for which at least a share `recall` of the rows with y = +1 have a score ≥ t.

    scores and y have shape (n,), and 0 < recall ≤ 1.
    """
    # BEGIN SOLUTION
    positives = np.sort(scores[y == 1])[::-1]
    kept = np.arange(1, len(positives) + 1) / len(positives)
    return positives[np.argmax(kept >= recall)]
    # END SOLUTION


def cascade_predict(stages, thresholds, X):
    """Labels, shape (n,): +1 for each row of X whose score is ≥ the threshold at every stage, and -1 for the others.

    Each stage is a function from rows, shape (m, d), to their scores, shape (m,). Give a stage only the rows that
    passed all the stages before it, and don't call it at all if there are none.
    """
    # BEGIN SOLUTION
    alive = np.arange(len(X))
    for stage, threshold in zip(stages, thresholds, strict=True):
        if len(alive):
            alive = alive[stage(X[alive]) >= threshold]
    return np.where(np.isin(np.arange(len(X)), alive), 1, -1)
    # END SOLUTION


# %%
check("cascade")

# %% [markdown]
# Let the "faces" be the 5% of points nearest the centre of the sphere. Each stage trains on the rows that the earlier
# stages let through. Its threshold is set on separate rows, since scores on training rows are over-confident.

# %%
# EXPERIMENT
X_fit, X_tune, X_new = (make_sphere(10000, seed)[0] for seed in (2, 3, 4))
y_fit, y_tune, y_new = (np.where((X**2).sum(axis=1) < 3.94, 1, -1) for X in (X_fit, X_tune, X_new))
stages, thresholds, stumps_used = [], [], 0
for rounds in [10, 30, 200]:
    passed = cascade_predict(stages, thresholds, X_fit) == 1
    stumps_used += rounds * np.mean(cascade_predict(stages, thresholds, X_new) == 1)
    stage = RealAdaBoost(rounds).fit(X_fit[passed], y_fit[passed])
    stages.append(lambda X, stage=stage: stage.staged_scores(X)[-1])
    thresholds.append(stage_threshold(stages[-1](X_tune), y_tune, recall=0.98))
    found = cascade_predict(stages, thresholds, X_new) == 1
    print(
        f"After the stage of {rounds:3} stumps: recall {found[y_new == 1].mean():.1%},",
        f"false alarms {found[y_new == -1].mean():.1%}, and {stumps_used:.1f} stumps used on the average row",
    )

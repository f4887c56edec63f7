# %% mistake="probability" feedback="You assume that the weights sum to 1. Inside one leaf they don't, so divide by their total."
def weighted_probability(y, w):
    return w[y == 1].sum()


# %% mistake="stump" feedback="You count mistakes instead of adding up their weights, so boosting would get the same stump in every round."
def best_stump(X, y, w):
    stumps = [
        (j, t, sign)
        for j, values in enumerate(map(np.unique, X.T))
        for t in (values[:-1] + values[1:]) / 2
        for sign in (1, -1)
    ]
    return min(stumps, key=lambda stump: np.sum(stump_predict(stump, X) != y))


# %% mistake="stump" feedback="Your stumps always predict +1 above the threshold. Try the other sign too: a stump that errs 90% of the time is a fine one, turned round."
def best_stump(X, y, w):
    stumps = [(j, t, 1) for j, values in enumerate(map(np.unique, X.T)) for t in (values[:-1] + values[1:]) / 2]
    return min(stumps, key=lambda stump: w[stump_predict(stump, X) != y].sum())


# %% mistake="three_learners" feedback="You double the wrong rows' weights. They need exactly half of the total, however few they are."
def second_weights(y, h1):
    w = np.where(h1 != y, 2.0, 1.0)
    return w / w.sum()


# %% mistake="score" feedback="Your score lacks the ½, so every step is twice as long as the one that minimises the loss."
def half_log_odds(p, eps=1e-3):
    p = np.clip(p, eps, 1 - eps)
    return np.log(p) - np.log(1 - p)


# %% mistake="score" feedback="You don't clip p, so a pure leaf scores ±∞, and the weights that follow are useless."
def half_log_odds(p, eps=1e-3):
    with np.errstate(divide="ignore"):
        return (np.log(p) - np.log(1 - p)) / 2


# %% mistake="reweight" feedback="The sign in your exponent is reversed, so the rows that are already right gain weight. It is the wrong ones that should."
def reweight(w, y, scores):
    w = w * np.exp(y * scores)
    return w / w.sum()


# %% mistake="reweight" feedback="Your new weights ignore the old ones, so each round forgets all but the last tree. Multiply the old weights."
def reweight(w, y, scores):
    w = np.exp(-y * scores)
    return w / w.sum()


# %% mistake="adaboost" feedback="Your trees never see the weights, so every round grows the same tree. Pass them as sample_weight."
def fit(self, X, y):
    self.trees = [DecisionTreeClassifier(max_depth=self.max_depth, random_state=0).fit(X, y)] * self.rounds
    return self


RealAdaBoost.fit = fit


# %% mistake="adaboost" feedback="You always boost for 100 rounds, whatever was asked for. Use self.rounds."
def fit(self, X, y):
    w, self.trees = np.ones(len(y)), []
    for _ in range(100):
        self.trees.append(DecisionTreeClassifier(max_depth=self.max_depth, random_state=0).fit(X, y, sample_weight=w))
        w = reweight(w, y, half_log_odds(self.trees[-1].predict_proba(X)[:, 1]))
    return self


RealAdaBoost.fit = fit


# %% mistake="adaboost" feedback="Each row of your staged_scores is one tree's score. It should be the total of all the trees so far."
def staged_scores(self, X):
    return np.array([half_log_odds(tree.predict_proba(X)[:, 1]) for tree in self.trees])


RealAdaBoost.staged_scores = staged_scores


# %% mistake="staged_errors" feedback="np.sign gives 0 for a score of 0, which matches neither label. Count it as +1."
def staged_errors(scores, y):
    return (np.sign(scores) != y).mean(axis=1)


# %% mistake="rounds_plot" feedback="Your curves start at round 0, which is matplotlib's default. The first error is after round 1."
def plot_rounds(train_errors, validation_errors):
    plt.plot(train_errors, label="training")
    plt.plot(validation_errors, label="validation")
    plt.xlabel("rounds")
    plt.ylabel("error")
    plt.legend()


# %% mistake="rivals" feedback="None of your rivals standardises its input, so the feature with the largest units drowns the rest, and the contest is rigged for the trees."
def make_rivals():
    kinds = GaussianNB, LogisticRegression, KNeighborsClassifier, SVC, DecisionTreeClassifier, RandomForestClassifier
    names = "naive Bayes", "logistic", "neighbours", "SVM", "tree", "forest"
    return {name: kind() for name, kind in zip(names, kinds, strict=True)}


# %% mistake="normalise" feedback="You put the worst model at 0. It is the baseline that scores 0, or else adding one bad model would flatter all the others."
def normalised_scores(accuracies, baselines):
    return (accuracies - accuracies.min(axis=1, keepdims=True)) / np.ptp(accuracies, axis=1, keepdims=True)


# %% mistake="puzzle" feedback="Twenty stumps still underfit: each of six features needs several steps on both sides. Keep going while the validation error falls."
def train_puzzle(X, y):
    return RealAdaBoost(rounds=20).fit(X, y)


# %% mistake="cascade" feedback="Your labels are right, but every stage scores every row, so the cascade saves no work. Pass on the survivors only."
def cascade_predict(stages, thresholds, X):
    passes = [stage(X) >= threshold for stage, threshold in zip(stages, thresholds, strict=True)]
    return np.where(np.all(passes, axis=0), 1, -1)


# %% alternative="stump"
def best_stump(X, y, w):
    best, least = None, np.inf
    for j in reversed(range(X.shape[1])):
        values = sorted(set(X[:, j]))
        for low, high in zip(values, values[1:], strict=False):
            error = np.dot(w, (X[:, j] > low) != (y == 1))
            for sign, cost in ((1, error), (-1, w.sum() - error)):
                if cost <= least:
                    best, least = [j, (low + high) / 2, sign], cost
    return best


# %% alternative="score"
def half_log_odds(p, eps=1e-3):
    return np.arctanh(2 * np.minimum(np.maximum(p, eps), 1 - eps) - 1).astype(np.float32)


# %% alternative="adaboost"
class RealAdaBoost:
    """Keeps a table of leaf scores for each tree, and gets the weights from the total score."""

    def __init__(self, rounds=100, max_depth=1):
        self.rounds, self.max_depth = rounds, max_depth

    def fit(self, X, y):
        total, self.steps = np.zeros(len(y)), []
        for _ in range(self.rounds):
            w = np.exp(-y * total)
            tree = DecisionTreeClassifier(max_depth=self.max_depth).fit(X, y, sample_weight=w)
            leaves, table = tree.apply(X), np.full(tree.tree_.node_count, 0.5)
            for leaf in np.unique(leaves):
                table[leaf] = weighted_probability(y[leaves == leaf], w[leaves == leaf])
            self.steps.append((tree, half_log_odds(table)))
            total += self.steps[-1][1][leaves]
        return self

    def staged_scores(self, X):
        totals = [0]
        for tree, table in self.steps:
            totals.append(totals[-1] + table[tree.apply(X)])
        return totals[1:]

    def predict(self, X):
        return [1 if score >= 0 else -1 for score in self.staged_scores(X)[-1]]


# %% alternative="puzzle"
def train_puzzle(X, y):
    from sklearn.ensemble import GradientBoostingClassifier

    return GradientBoostingClassifier(n_estimators=200, learning_rate=1, max_depth=1).fit(X, y)


# %% alternative="puzzle"
def train_puzzle(X, y):
    # On magnitudes, one stump does the work of two.
    class Boosted(RealAdaBoost):
        def staged_scores(self, X):
            return super().staged_scores(np.abs(X))

    return Boosted(rounds=80).fit(np.abs(X), y)

# %% mistake="bootstrap" feedback="You draw without replacement, so each sample is the whole data set in another order, and every mean and every tree comes out the same."
def bootstrap_samples(n, rounds, seed):
    rng = np.random.default_rng(seed)
    return np.array([rng.choice(n, n, replace=False) for _ in range(rounds)])


# %% mistake="bootstrap" feedback="Your samples never hold the last row. The upper end of `integers` is already left out, so it should be n."
def bootstrap_samples(n, rounds, seed):
    return np.random.default_rng(seed).integers(0, n - 1, size=(rounds, n))


# %% mistake="interval" feedback="You cut 1 − level off each end, so your interval is too narrow. The two ends share that amount between them."
def mean_interval(values, level, rounds, seed):
    means = values[bootstrap_samples(len(values), rounds, seed)].mean(axis=1)
    return np.quantile(means, [1 - level, level])


# %% mistake="interval" feedback="Your interval covers the values themselves, not their mean. Take the mean of each bootstrap sample first."
def mean_interval(values, level, rounds, seed):
    return np.quantile(values[bootstrap_samples(len(values), rounds, seed)], [(1 - level) / 2, (1 + level) / 2])


# %% mistake="average" feedback="You count n² covariance terms, but n of the terms are variances. That leaves n(n − 1)."
def variance_of_average(variance, correlation, n):
    return variance / n + correlation * variance


# %% mistake="audience" feedback="You ask for more than half of the votes. The right option only has to get more than any other."
def audience_accuracy(chances, voters, rounds, seed):
    return np.mean(np.random.default_rng(seed).multinomial(voters, chances, size=rounds)[:, 0] > voters / 2)


# %% mistake="audience" feedback="`argmax` hands every tie to option 0, which is the right one, so small audiences look wiser than they are."
def audience_accuracy(chances, voters, rounds, seed):
    return np.mean(np.random.default_rng(seed).multinomial(voters, chances, size=rounds).argmax(axis=1) == 0)


# %% mistake="bagging" feedback="You draw the samples but fit every tree to all the rows, so the trees are alike and averaging gains nothing."
def fit(self, X, y):
    self.samples = bootstrap_samples(len(X), self.n_trees, self.seed)
    self.trees = [self.new_tree(X.shape[1], b).fit(X, y) for b in range(self.n_trees)]
    return self


Bagging.fit = fit


# %% mistake="bagging" feedback="All your trees get the same seed. In a forest they would then draw the same subsets of features, and be more alike."
def fit(self, X, y):
    self.samples = bootstrap_samples(len(X), self.n_trees, self.seed)
    self.trees = [self.new_tree(X.shape[1], self.seed).fit(X[rows], y[rows]) for rows in self.samples]
    return self


Bagging.fit = fit


# %% mistake="forest" feedback="With very few features your count rounds down to 0. A split needs at least one feature to consider."
def feature_count(d, rule):
    return int({"all": d, "third": d / 3, "sqrt": d**0.5, "log2": np.log2(d)}[rule])


# %% mistake="out_of_bag" feedback="You average the trees' own out-of-bag errors, which measures one tree. Average their predictions first, to measure the forest."
def out_of_bag_rmse(predictions, samples, y):
    unseen = [~np.isin(np.arange(len(y)), rows) for rows in samples]
    return np.mean([rmse(row[out], y[out]) for row, out in zip(predictions, unseen, strict=True)])


# %% mistake="out_of_bag" feedback="A row that every tree saw counts as a prediction of 0 in your RMSE. Leave such rows out."
def out_of_bag_rmse(predictions, samples, y):
    unseen = np.array([~np.isin(np.arange(len(y)), rows) for rows in samples])
    return rmse((predictions * unseen).sum(axis=0) / np.maximum(unseen.sum(axis=0), 1), y)


# %% mistake="compare" feedback="Your forest considers every feature at each split, which is plain bagging. Set max_features."
def compare_depths(train, validation, depths, n_trees):
    trees = [DecisionTreeRegressor(max_depth=depth).fit(*train) for depth in depths]
    forests = [RandomForestRegressor(n_trees, max_depth=depth).fit(*train) for depth in depths]
    return [
        np.array([[rmse(model.predict(X), y) for X, y in (train, validation)] for model in models])
        for models in (trees, forests)
    ]


# %% mistake="compare_plot" feedback="Your legend calls the training curves validation. Column 0 holds the training RMSE, and column 1 the validation RMSE."
def plot_comparison(depths, tree_rmse, forest_rmse):
    plt.plot(depths, tree_rmse, label=["tree, validation", "tree, training"])
    plt.plot(depths, forest_rmse, label=["forest, validation", "forest, training"])
    plt.xlabel("depth")
    plt.ylabel("RMSE")
    plt.legend()


# %% mistake="concrete" feedback="Your trees are too shallow. Averaging removes variance, not bias, so a forest wants deep trees."
def train_concrete(X, y):
    return RandomForestRegressor(30, max_depth=5, max_features=0.5, random_state=0).fit(X, y)


# %% mistake="depth_features" feedback="A probe above or to the left of the image has a negative index, which wraps round to the far side. It should read the background."
def depth_features(image, pixels, offsets):
    probes = np.rint(pixels[:, None, None] + offsets / image[tuple(pixels.T)][:, None, None, None]).astype(int)
    inside = (probes < image.shape).all(axis=-1)
    read = np.where(inside, image[probes[..., 0] % image.shape[0], probes[..., 1] % image.shape[1]], BACKGROUND)
    return read[..., 0] - read[..., 1]


# %% mistake="joints" feedback="You return the weighted mean of the votes, which one stray pixel can drag off the body. Return the vote with the most support."
def find_joint(votes, weights, bandwidth):
    return np.average(votes, axis=0, weights=weights)


# %% alternative="bootstrap"
def bootstrap_samples(n, rounds, seed):
    import random

    stream = random.Random(seed)
    return np.array([stream.choices(range(n), k=n) for _ in range(rounds)], dtype=np.int32)


# %% alternative="audience"
def audience_accuracy(chances, voters, rounds, seed):
    ballots = np.random.RandomState(seed).choice(len(chances), size=(rounds, voters), p=chances)
    counts = [np.bincount(poll, minlength=len(chances)).tolist() for poll in ballots]
    return sum((count[0] == max(count)) / count.count(max(count)) for count in counts) / rounds


# %% alternative="bagging"
def fit(self, X, y):
    rng = np.random.default_rng(self.seed)
    self.samples, self.trees = [], []
    for seed in rng.choice(10**6, self.n_trees, replace=False):
        rows = rng.choice(len(X), len(X))
        self.samples.append(rows.tolist())
        self.trees.append(self.new_tree(X.shape[1], seed).fit(X, y, sample_weight=np.bincount(rows, minlength=len(X))))
    return self


Bagging.fit = fit


# %% alternative="compare"
def compare_depths(train, validation, depths, n_trees):
    errors = np.zeros((2, len(depths), 2), dtype=np.float32)
    for row, depth in enumerate(depths):
        for kind, model in enumerate([DecisionTreeRegressor(max_depth=depth), Forest(n_trees, depth, seed=5)]):
            model.fit(*train)
            errors[kind, row] = [rmse(model.predict(X), y) for X, y in (train, validation)]
    return errors


# %% alternative="compare_plot"
def plot_comparison(depths, tree_rmse, forest_rmse):
    _, panels = plt.subplots(1, 2)
    for ax, name, errors in zip(panels, ["1 tree", "many trees"], [tree_rmse, forest_rmse], strict=True):
        ax.plot(depths, errors, label=[f"{name}: train", f"{name}: val"])
        ax.set(xlabel="depth", ylabel="RMSE")
        ax.legend()


# %% alternative="concrete"
def train_concrete(X, y):
    return Forest(n_trees=50, rule="log2", seed=3).fit(X, y)

# %% mistake="best_split" feedback="You add the two sides' variances, so a side of one row counts as much as a side of fifty. Add their sums of squares."
def best_split(X, y, min_leaf=1):
    best, least = None, np.inf
    for j in range(X.shape[1]):
        values = np.unique(X[:, j])
        for t in (values[:-1] + values[1:]) / 2:
            left = X[:, j] <= t
            cost = y[left].var() + y[~left].var()
            if min(left.sum(), (~left).sum()) >= min_leaf and cost < least:
                best, least = (j, t), cost
    return best


# %% mistake="best_split" feedback="Your threshold sits on a training value. Put it halfway to the next one, so that a new row goes with its nearer neighbour."
def best_split(X, y, min_leaf=1):
    best, least = None, np.inf
    for j in range(X.shape[1]):
        for t in np.unique(X[:, j])[:-1]:
            left = X[:, j] <= t
            cost = left.sum() * y[left].var() + (~left).sum() * y[~left].var()
            if min(left.sum(), (~left).sum()) >= min_leaf and cost < least:
                best, least = (j, t), cost
    return best


# %% mistake="entropy" feedback="You use the natural logarithm, which measures entropy in nats. Bits need base 2."
def entropy(labels):
    shares = np.unique(labels, return_counts=True)[1] / max(len(labels), 1)
    return -np.sum(shares * np.log(shares))


# %% mistake="entropy" feedback="You give the two sides equal weight, so peeling off one row looks like a great split. Weight each side by its share of the rows."
def information_gain(labels, goes_left):
    return entropy(labels) - (entropy(labels[goes_left]) + entropy(labels[~goes_left])) / 2


# %% mistake="tree" feedback="Your tree grows one level too many. A node at depth max_depth is already a leaf."
class RegressionTree:
    def __init__(self, max_depth, min_leaf=1):
        self.max_depth, self.min_leaf = max_depth, min_leaf

    def fit(self, X, y, depth=0):
        self.mean = y.mean()
        self.split = None if depth > self.max_depth else best_split(X, y, self.min_leaf)
        if self.split:
            left = X[:, self.split[0]] <= self.split[1]
            self.low = RegressionTree(self.max_depth, self.min_leaf).fit(X[left], y[left], depth + 1)
            self.high = RegressionTree(self.max_depth, self.min_leaf).fit(X[~left], y[~left], depth + 1)
        return self

    def predict(self, X):
        if not self.split:
            return np.full(len(X), self.mean)
        return np.where(X[:, self.split[0]] <= self.split[1], self.low.predict(X), self.high.predict(X))


# %% mistake="lagged" feedback="Each row holds its own day, so the answer has leaked into the features. Start from the day before."
def lagged(values, n_lags):
    return np.hstack([values[n_lags - lag : len(values) - lag] for lag in range(n_lags)])


# %% mistake="lagged" feedback="Your rows run from the oldest day to the newest. The day before should come first."
def lagged(values, n_lags):
    return np.array([values[i : i + n_lags].ravel() for i in range(len(values) - n_lags)])


# %% mistake="depth_curve" feedback="You fit a second tree to the validation rows, so both curves are training errors. Fit once, to the training rows."
def depth_curve(train, validation, depths):
    def errors(X, y):
        return [rmse(DecisionTreeRegressor(max_depth=depth).fit(X, y).predict(X), y) for depth in depths]

    return errors(*train), errors(*validation)


# %% mistake="depth_plot" feedback="Your legend calls the training curve validation, and the validation curve training."
def plot_depth_curve(depths, train_rmse, validation_rmse):
    plt.semilogx(depths, train_rmse, label="validation")
    plt.semilogx(depths, validation_rmse, label="training")
    plt.xlabel("depth")
    plt.ylabel("RMSE")
    plt.legend()


# %% mistake="resample" feedback="You draw one training set and reuse it, so every model is the same and the variance looks like zero. Draw inside the loop."
def resampled_predictions(fit_predict, draw, X_query, rounds):
    X, y = draw()
    return np.array([fit_predict(X, y, X_query) for _ in range(rounds)])


# %% mistake="decompose" feedback="You square each model's error before averaging the models, which gives bias² plus variance. Average the models first."
def decompose(predictions, truth, observed):
    return np.mean((predictions - truth) ** 2), predictions.var(axis=0).mean(), np.mean((observed - truth) ** 2)


# %% mistake="decompose" feedback="Your variance runs across the query points, so it measures how much a model's curve rises and falls. Take it across the models, at each point."
def decompose(predictions, truth, observed):
    bias = predictions.mean(axis=0) - truth
    return np.mean(bias**2), predictions.var(axis=1).mean(), np.mean((observed - truth) ** 2)


# %% mistake="learning_curve" feedback="Your training error is measured on all the training rows, including those that the tree never saw. Use the first n only."
def learning_curve(train, validation, sizes, max_depth):
    trees = [DecisionTreeRegressor(max_depth=max_depth).fit(train[0][:n], train[1][:n]) for n in sizes]
    return [[rmse(tree.predict(X), y) for tree in trees] for X, y in (train, validation)]


# %% mistake="concrete" feedback="A depth of 4 underfits concrete, which is far less noisy than the weather. Choose the depth afresh for each problem."
def train_concrete(X, y):
    return DecisionTreeRegressor(max_depth=4, random_state=0).fit(X, y)


# %% mistake="concrete" feedback="Your function ignores its arguments and trains on the notebook's own `concrete_train`. The grader passes other rows, with shifted strengths."
def train_concrete(X, y):
    return DecisionTreeRegressor(max_depth=10, random_state=0).fit(*concrete_train)


# %% mistake="categories" feedback="You order the categories by their total y, which mostly reflects how many rows they have. Order them by something that doesn't."
def best_category_split(categories, y):
    names, codes = np.unique(categories, return_inverse=True)
    totals = np.bincount(codes, weights=y)
    return set(names[totals <= best_split(totals[codes][:, None], y)[1]].tolist())


# %% alternative="best_split"
def best_split(X, y, min_leaf=1):
    candidates = []
    for j, column in enumerate(X.T):
        values = sorted(set(column))
        for low, high in zip(values, values[1:], strict=False):
            sides = y[column <= low], y[column >= high]
            if min(map(len, sides)) >= min_leaf:
                candidates.append((sum(len(side) * side.var() for side in sides), -j, (low + high) / 2))
    if not candidates:
        return None
    _, j, threshold = min(candidates)
    return [-j, threshold]


# %% alternative="tree"
class RegressionTree:
    """Keeps no nodes, only a box and a mean for each leaf."""

    def __init__(self, max_depth, min_leaf=1):
        self.max_depth, self.min_leaf = max_depth, min_leaf

    def fit(self, X, y):
        self.boxes = []
        waiting = [(np.full(X.shape[1], -np.inf), np.full(X.shape[1], np.inf), 0)]
        while waiting:
            low, high, depth = waiting.pop()
            rows = ((low < X) & (high >= X)).all(axis=1)
            split = best_split(X[rows], y[rows], self.min_leaf) if depth < self.max_depth else None
            if split is None:
                self.boxes.append((low, high, y[rows].mean()))
            else:
                cut = np.arange(X.shape[1]) == split[0]
                waiting.append((low, np.where(cut, split[1], high), depth + 1))
                waiting.append((np.where(cut, split[1], low), high, depth + 1))
        return self

    def predict(self, X):
        return sum(mean * ((low < X) & (high >= X)).all(axis=1) for low, high, mean in self.boxes).astype(np.float32)


# %% alternative="depth_curve"
def depth_curve(train, validation, depths):
    trees = [DecisionTreeRegressor(max_depth=depth).fit(*train) for depth in depths]
    return [[np.linalg.norm(tree.predict(X) - y) / len(y) ** 0.5 for tree in trees] for X, y in (train, validation)]


# %% alternative="depth_plot"
def plot_depth_curve(depths, train_rmse, validation_rmse):
    table = pd.DataFrame({"Validation": validation_rmse, "Train": train_rmse}, index=depths)
    table.plot(logx=True, marker="s", xlabel="Depth", ylabel="Error").axhline(3, color="grey")
    plt.show()


# %% alternative="concrete"
def train_concrete(X, y):
    return RegressionTree(max_depth=12, min_leaf=3).fit(X, y)

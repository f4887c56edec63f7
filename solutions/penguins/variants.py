# %% mistake="clean" feedback="You drop every row with a gap, so birds of unknown sex are lost although they were fully measured. Tell `dropna` which columns matter."
def clean(table):
    return table.dropna().reset_index(drop=True)


# %% mistake="clean" feedback="Your table keeps its old row numbers, with holes where rows were dropped. Row labels and positions then disagree, so renumber it."
def clean(table):
    return table.dropna(subset=MEASUREMENTS)


# %% mistake="plot_pair" feedback="Your axes are swapped: `across` belongs on the horizontal axis, which is the first argument of `scatter`."
def plot_pair(table, across, up):
    for species, group in table.groupby("species"):
        plt.scatter(group[up], group[across], label=species)
    plt.xlabel(across)
    plt.ylabel(up)
    plt.legend()


# %% mistake="plot_pair" feedback="Your axis labels are fixed text, so they are wrong for every other pair of columns. Make them from `across` and `up`."
def plot_pair(table, across, up):
    for species, group in table.groupby("species"):
        plt.scatter(group[across], group[up], label=species)
    plt.xlabel("bill length")
    plt.ylabel("body mass")
    plt.legend()


# %% mistake="apply_rule" feedback="Your rule picks a bird that meets any one condition. It should have to meet them all."
def apply_rule(table, rule):
    return np.any([table.eval(f"{column} {sign} {value!r}") for column, sign, value in rule], axis=0)


# %% mistake="precision_recall" feedback="You work out precision among the true positives only, so it is always 1. Its denominator is every bird that the rule picks, the wrong ones included."
def precision_recall(picked, wanted):
    hits = picked & wanted
    return (wanted[hits].mean() if hits.any() else 0.0), hits.sum() / max(wanted.sum(), 1)


# %% mistake="precision_recall" feedback="Your precision and recall are swapped. Precision asks how many of the picked birds were wanted; recall, how many of the wanted birds were picked."
def precision_recall(picked, wanted):
    hits = np.sum(picked & wanted)
    return hits / max(wanted.sum(), 1), hits / max(picked.sum(), 1)


# %% mistake="gentoo_rule" feedback="Your rule has a third condition. With enough conditions any set of birds can be fenced off, so a perfect score means less. Two are enough."
gentoo_rule = [("bill_depth_mm", "<=", 17.4), ("flipper_length_mm", ">=", 200), ("body_mass_g", ">", 3900)]


# %% mistake="make_folds" feedback="Your folds are not shuffled. On a table sorted by species, a fold could hold a whole species that its model has never seen."
def make_folds(n, n_folds, rng):
    return np.array_split(np.arange(n), n_folds)


# %% mistake="make_folds" feedback="Every fold gets n // n_folds rows, so the rows left over are never tested. Spread them over the folds."
def make_folds(n, n_folds, rng):
    order, size = rng.permutation(n), n // n_folds
    return [order[i * size : (i + 1) * size] for i in range(n_folds)]


# %% mistake="cross_validate" feedback="Your learner is trained on the fold that it is tested on, so you are measuring training accuracy. Leave the fold out."
def cross_validate(learner, X, y, folds):
    return np.array([np.mean(learner(X, y, X[fold]) == y[fold]) for fold in folds])


# %% mistake="standardise" feedback="You take the mean and the spread from the training and test rows together. That is leakage: the test rows have helped to build the model."
def standardise(X_train, X_test):
    scaler = StandardScaler().fit(np.vstack([X_train, X_test]))
    return scaler.transform(X_train), scaler.transform(X_test)


# %% mistake="standardise" feedback="You scale the test rows by their own mean and spread, so the same bird gets different values in the two arrays. Reuse the training statistics."
def standardise(X_train, X_test):
    return StandardScaler().fit_transform(X_train), StandardScaler().fit_transform(X_test)


# %% mistake="choose_k" feedback="You return the k with the best mean. A lead of less than one standard error may well be luck, so the rule prefers the simplest model that comes that close."
def choose_k(ks, scores):
    return ks[scores.mean(axis=1).argmax()]


# %% mistake="choose_k" feedback="You subtract the standard deviation of the folds, which lets in models that are really worse. The standard error of their mean is smaller, by a factor of √K."
def choose_k(ks, scores):
    means = scores.mean(axis=1)
    return np.array(ks)[means >= means.max() - scores[means.argmax()].std(ddof=1)].max()


# %% mistake="select_and_classify" feedback="You keep the m worst columns: `argsort` puts the lowest scores first."
def select_and_classify(X_train, y_train, X_test, m):
    keep = np.argsort(separation(X_train, y_train))[:m]
    return neighbours(X_train[:, keep], y_train, X_test[:, keep])


# %% mistake="best_of_many" feedback="Your scores are too low to be the winners'. Take the maximum over the models in each contest, not their mean or a single model's score."
def best_of_many(n_models, n_birds, accuracy, repeats, rng):
    return rng.binomial(n_birds, accuracy, size=(repeats, n_models)).mean(axis=1) / n_birds


# %% mistake="target" feedback="Your neighbours are found in raw units, where grams drown out millimetres. Put the scaling inside the model."
def train(X, y):
    class Model:
        def predict(self, Z):
            return neighbours(X, y, Z)

    return Model()


# %% mistake="target" feedback="Your `train` ignores its arguments and learns from the notebook's own table. The grader renames the species, so use the X and y that it passes in."
def train(X, y):
    table = clean(raw)
    return make_pipeline(StandardScaler(), LogisticRegression()).fit(table[MEASUREMENTS].to_numpy(), table["species"])


# %% mistake="second_rule" feedback="Your second rule only moves the first one's thresholds. Look for another pair of columns."
second_rule = [("flipper_length_mm", ">", 200), ("bill_depth_mm", "<", 17.4)]


# %% alternative="plot_pair"
def plot_pair(table, across, up):
    from matplotlib.lines import Line2D

    palette = {"Adelie": "darkorange", "Chinstrap": "purple", "Gentoo": "teal"}
    _, axes = plt.subplots()
    axes.scatter(table[across], table[up], c=[palette[species] for species in table["species"]], alpha=0.6)
    centres = table.groupby("species")[[across, up]].median() + 0.25
    axes.plot(centres[across], centres[up], "k+")
    axes.set(xlabel=across.replace("_", " "), ylabel=up.replace("_", " "))
    axes.legend(handles=[Line2D([], [], color=colour, marker="o", label=name) for name, colour in palette.items()])
    plt.show()


# %% alternative="apply_rule"
def apply_rule(table, rule):
    return table.eval(" and ".join(f"{column} {sign} {value!r}" for column, sign, value in rule))


# %% alternative="gentoo_rule"
gentoo_rule = (["island", "==", "Biscoe"], ["flipper_length_mm", ">=", np.float32(203)])


# %% alternative="make_folds"
def make_folds(n, n_folds, rng):
    order = sorted(range(n), key=lambda _: rng.random())
    return [order[start::n_folds] for start in range(n_folds)]


# %% alternative="cross_validate"
def cross_validate(learner, X, y, folds):
    scores = {}
    for j in reversed(range(len(folds))):
        rest = np.concatenate(folds[:j] + folds[j + 1 :])
        right = [learner(X[rest], y[rest], X[folds[j]]) == y[folds[j]]]
        scores[j] = np.mean(right, dtype=np.float32)
    return [scores[j] for j in range(len(folds))]


# %% alternative="standardise"
def standardise(X_train, X_test):
    frame = pd.DataFrame(X_train)
    spread = frame.std().replace(0, 1)
    return [((pd.DataFrame(rows) - frame.mean()) / spread).to_numpy(np.float32) for rows in (X_train, X_test)]


# %% alternative="best_of_many"
def best_of_many(n_models, n_birds, accuracy, repeats, rng):
    return [(rng.random((n_models, n_birds)) < accuracy).mean(axis=1).max() for _ in range(repeats)]


# %% alternative="target"
def train(X, y):
    ks, folds = [1, 3, 7, 15, 31], make_folds(len(y), 5, np.random.default_rng())
    k = choose_k(ks, np.array([cross_validate(partial(scaled_neighbours, k=k), X, y, folds) for k in ks]))

    class Model:
        def predict(self, Z):
            return list(scaled_neighbours(X, y, Z, k))

    return Model()

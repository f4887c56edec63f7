# %% mistake="distances" feedback="These are squared distances. Take the square root."
def distances(X, query):
    return ((X - query) ** 2).sum(axis=1)


# %% mistake="distances" feedback="You add up absolute differences, which is the Manhattan distance."
def distances(X, query):
    return np.abs(X - query).sum(axis=1)


# %% mistake="predict" feedback="You average the k farthest rows. np.argsort puts the smallest first."
def predict(X, y, query, k):
    return y[np.argsort(distances(X, query))[-k:]].mean()


# %% mistake="target" feedback="With k = 1 the model copies the noise: no training error, and a poor held-out one."
best_k = 1
claimed_error = 0.0


# %% alternative="distances"
def distances(X, query):
    return [float(np.linalg.norm(row - query)) for row in X]


# %% alternative="target"
best_k = 12

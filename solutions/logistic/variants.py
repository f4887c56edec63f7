# %% mistake="sigmoid" feedback="Your values are right, but e is raised to a huge power on the way, which overflows. Remember that `np.where` works out both branches; try building both from exp(−|s|)."
def sigmoid(s):
    return 1 / (1 + np.exp(-s))


# %% mistake="cross_entropy" feedback="You add up the losses instead of averaging them. The best weights are the same, but every learning rate would then depend on n."
def cross_entropy(w, X, y):
    return np.sum(np.logaddexp(0, -y * (X @ w)))


# %% mistake="cross_entropy" feedback="You take the logarithm of a probability that has already rounded to 0, or let exp overflow. Go straight from the margin to the loss with `np.logaddexp`."
def cross_entropy(w, X, y):
    return -np.mean(np.log(sigmoid(y * (X @ w))))


# %% mistake="gradient" feedback="Your gradient is the formula for labels 0 and 1, but these labels are −1 and +1. Derive it again from the margin."
def gradient(w, X, y):
    return X.T @ (sigmoid(X @ w) - y) / len(y)


# %% mistake="gradient" feedback="Your gradient has the wrong sign. It should point uphill: it is the optimiser that turns it round."
def gradient(w, X, y):
    return X.T @ (y * sigmoid(-y * (X @ w))) / len(y)


# %% mistake="descend" feedback="You step first and test the old gradient afterwards, so you take one step too many. Test before you move."
def descend(grad, w0, rate, max_steps, tolerance=0.0):
    w, steps = w0.copy(), 0
    while steps < max_steps:
        g = grad(w)
        w, steps = w - rate * g, steps + 1
        if np.linalg.norm(g) < tolerance:
            break
    return w, steps


# %% mistake="descend_fixed_step" feedback="Your moves are a multiple of the gradient, which is a fixed rate. For a fixed step, divide the gradient by its length first."
def descend_fixed_step(grad, w0, length, steps):
    return descend(grad, w0, length, steps)[0]


# %% mistake="sgd" feedback="Your SGD always stops after one epoch. `before = w` is a second name for the same array, so `w += ...` changes both and their distance is 0. Take a copy."
def sgd(X, y, rate, rng, tolerance, max_epochs):
    w = np.zeros(X.shape[1])
    for epoch in range(max_epochs):
        before = w
        for i in rng.permutation(len(y)):
            w -= rate * gradient(w, X[[i]], y[[i]])
        if np.linalg.norm(w - before) < tolerance:
            return w, epoch + 1
    return w, max_epochs


# %% mistake="sgd" feedback="Your SGD runs a set number of epochs, and never looks at `tolerance`. After each epoch, measure how far the weights have moved."
def sgd(X, y, rate, rng, tolerance, max_epochs):
    w = np.zeros(X.shape[1])
    for _ in range(max_epochs):
        for i in rng.permutation(len(y)):
            w -= rate * gradient(w, X[[i]], y[[i]])
    return w, max_epochs


# %% mistake="newton" feedback="You work out the Hessian once, at w = 0. The curvature changes as the weights move, so each step needs a new one."
def newton(X, y, steps):
    w = np.zeros(X.shape[1])
    inverse = np.linalg.inv(hessian(w, X))
    for _ in range(steps):
        w = w - inverse @ gradient(w, X, y)
    return w


# %% mistake="vocabulary" feedback="You count every use of a word, so one repetitive review can push it to the top. Count each word once for each text."
def vocabulary(texts, size):
    return [word for word, _ in Counter(words(" ".join(texts))).most_common(size)]


# %% mistake="presence" feedback="Your features count a word's uses instead of marking its presence. SciPy adds up positions that are listed twice, so list each only once."
def presence(texts, vocab):
    column_of = {word: j + 1 for j, word in enumerate(vocab)}
    ones = [(i, 0) for i in range(len(texts))]
    ones += [(i, column_of[word]) for i, text in enumerate(texts) for word in words(text) if word in column_of]
    return sparse.csr_array((np.ones(len(ones)), np.transpose(ones)), shape=(len(texts), len(vocab) + 1))


# %% mistake="vocabulary_curve" feedback="You build a second vocabulary from the validation texts, so each weight meets the wrong word. Use the training vocabulary for both."
def vocabulary_curve(training, validation, sizes, fit):
    errors = []
    for size in sizes:
        sets = [(presence(texts, vocabulary(texts, size)), y) for texts, y in (training, validation)]
        w = fit(*sets[0])
        errors.append([np.mean(classify(w, X) != y) for X, y in sets])
    return tuple(np.transpose(errors))


# %% mistake="target" feedback="Your `train` ignores its arguments and learns from the notebook's own labels. The grader changes which label means what, so use the texts and y that it passes in."
def train(texts, y):
    vocab = vocabulary(training[0], 1000)
    return ReviewClassifier(vocab, fit_by_cg(presence(training[0], vocab), training[1], 20))


# %% mistake="target" feedback="You keep only 1,000 words. That throws away the evidence in rarer words: keep them, and stop early instead."
def train(texts, y):
    vocab = vocabulary(texts, 1000)
    return ReviewClassifier(vocab, fit_by_cg(presence(texts, vocab), y))


# %% mistake="fit_penalised" feedback="You penalise the intercept too, which drags every prediction towards one half even when one label is much commoner. Leave w[0] out."
def fit_penalised(X, y, strength):
    return descend(lambda w: gradient(w, X, y) + strength * w, np.zeros(X.shape[1]), 1.0, 2000, 1e-6)[0]


# %% mistake="choose_penalty" feedback="You pick the strength with the largest loss. `argmax` suits an accuracy; for a loss, lower is better."
def choose_penalty(X, y, X_valid, y_valid, strengths):
    scores = [cross_entropy(fit_penalised(X, y, each), X_valid, y_valid) for each in strengths]
    return strengths[np.argmax(scores)], scores


# %% alternative="sigmoid"
def sigmoid(s):
    return 0.5 + 0.5 * np.tanh(s / 2)


# %% alternative="descend_fixed_step"
def descend_fixed_step(grad, w0, length, steps):
    def direction(w):
        g = grad(w)
        return g / (np.linalg.norm(g) or 1)

    return descend(direction, w0, length, steps)[0]


# %% alternative="sgd"
def sgd(X, y, rate, rng, tolerance, max_epochs):
    w, epochs, moved = np.zeros(X.shape[1], np.float32), 0, np.inf
    while epochs < max_epochs and moved >= tolerance:
        before = w.copy()
        for i in np.argsort(rng.random(len(y))):
            w -= rate * gradient(w, X[i : i + 1], y[i : i + 1])
        epochs, moved = epochs + 1, np.linalg.norm(w - before)
    return w.tolist(), epochs


# %% alternative="vocabulary"
def vocabulary(texts, size):
    counts = Counter()
    for text in texts:
        counts.update(list(dict.fromkeys(words(text))))
    return [word for word, _ in counts.most_common(size)]


# %% alternative="presence"
def presence(texts, vocab):
    column_of = {word: j for j, word in enumerate(vocab, 1)}
    X = sparse.lil_array((len(texts), 1 + len(vocab)), dtype=np.int8)
    for i, text in enumerate(texts):
        for j in [0, *(column_of[word] for word in words(text) if word in column_of)]:
            X[i, j] = 1
    return X.tocsr()


# %% alternative="plot_curve"
def plot_curve(sizes, training_errors, validation_errors):
    _, axes = plt.subplots()
    axes.semilogx(sizes, np.column_stack([validation_errors, training_errors]))
    axes.axhline(0.5, color="grey")
    axes.legend(["Validation error", "Training error", "Guessing"])
    axes.set(xlabel="Vocabulary size", ylabel="Share wrong")
    plt.show()


# %% alternative="target"
def train(texts, y):
    vocab = vocabulary(texts, 10_000)
    return ReviewClassifier(vocab, fit_by_cg(presence(texts, vocab), y, 30))


# %% alternative="fit_penalised"
def fit_penalised(X, y, strength):
    charge = np.r_[0, np.full(X.shape[1] - 1, strength)]
    return descend(lambda w: gradient(w, X, y) + charge * w, np.zeros(X.shape[1]), 0.5, 5000, 1e-3)[0]

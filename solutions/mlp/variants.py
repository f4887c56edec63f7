# %% mistake="start" feedback="You used 2/m as the standard deviation. It is the variance, so take its square root."
def init_params(d, h, k, rng):
    return {
        "W1": rng.normal(0, 2 / d, (d, h)),
        "b1": np.zeros(h),
        "W2": rng.normal(0, 2 / h, (h, k)),
        "b2": np.zeros(k),
    }


# %% mistake="forward" feedback="You applied the ReLU to the logits too. They must be free to go negative: only the hidden layer has one."
def forward(params, X):
    H = np.maximum(X @ params["W1"] + params["b1"], 0)
    return H, np.maximum(H @ params["W2"] + params["b2"], 0)


# %% mistake="softmax" feedback="You subtract the largest logit of the whole batch, so a row far below it becomes 0/0. Give each row its own shift."
def softmax(Z):
    powers = np.exp(Z - Z.max())
    return powers / powers.sum(axis=1, keepdims=True)


# %% mistake="cross_entropy" feedback="You add up the rows' losses. Take their mean, so that the loss doesn't grow with the batch."
def cross_entropy(Z, y):
    return np.sum(np.logaddexp.reduce(Z, axis=1) - Z[np.arange(len(y)), y])


# %% mistake="cross_entropy" feedback="You take the logarithm of a probability that has rounded to 0. Work out ln P from the logits instead."
def cross_entropy(Z, y):
    return -np.log(softmax(Z)[np.arange(len(y)), y]).mean()


# %% mistake="finite_differences" feedback="Your difference looks one way only, so its error shrinks as ε, not ε². Compare f(w + ε) with f(w − ε)."
def numerical_gradient(f, w, step=1e-5):
    nudges = step * np.eye(w.size).reshape(w.size, *w.shape)
    return np.reshape([(f(w + nudge) - f(w)) / step for nudge in nudges], w.shape)


# %% mistake="backprop" feedback="Your gradient goes back through the ReLU as if it weren't there. A unit that was off must pass back 0."
def gradients(params, X, y):
    H, Z = forward(params, X)
    dZ = (softmax(Z) - np.eye(Z.shape[1])[y]) / len(y)
    dH = dZ @ params["W2"].T
    return {"W1": X.T @ dH, "b1": dH.sum(axis=0), "W2": H.T @ dZ, "b2": dZ.sum(axis=0)}


# %% mistake="backprop" feedback="Your gradients are n times too large. The loss is a mean over the batch, so its gradient is too."
def gradients(params, X, y):
    H, Z = forward(params, X)
    dZ = softmax(Z) - np.eye(Z.shape[1])[y]
    dH = dZ @ params["W2"].T * (H > 0)
    return {"W1": X.T @ dH, "b1": dH.sum(axis=0), "W2": H.T @ dZ, "b2": dZ.sum(axis=0)}


# %% mistake="sgd" feedback="You drop the rows that don't fill a batch. They should make a last, shorter one."
def sgd_epoch(params, X, y, rate, batch_size, rng):
    order = rng.permutation(len(y))
    for i in range(len(y) // batch_size):
        batch = order[i * batch_size : (i + 1) * batch_size]
        slopes = gradients(params, X[batch], y[batch])
        params = {name: params[name] - rate * slopes[name] for name in params}
    return params


# %% mistake="sgd" feedback="The same rows share a batch in every epoch. Shuffle the rows with rng first: data is often stored in some order."
def sgd_epoch(params, X, y, rate, batch_size, rng):
    for i in range(0, len(y), batch_size):
        slopes = gradients(params, X[i : i + batch_size], y[i : i + batch_size])
        params = {name: params[name] - rate * slopes[name] for name in params}
    return params


# %% mistake="curves" feedback="You always train for 40 epochs. Use the epochs argument."
def loss_curves(params, train, validation, rate, batch_size, epochs, rng):
    history = [params]
    for _ in range(40):
        history.append(sgd_epoch(history[-1], *train, rate, batch_size, rng))
    return [[cross_entropy(forward(p, X)[1], y) for p in history] for X, y in (train, validation)]


# %% mistake="plot" feedback="You draw only the training losses. Overfitting shows in how the validation losses part from them."
def plot_curves(curves):
    for rate, (on_train, _) in curves.items():
        plt.semilogy(on_train, label=f"rate {rate}")
    plt.xlabel("epoch")
    plt.ylabel("loss")
    plt.legend()


# %% mistake="early_stopping" feedback="You pick the best epoch with argmax. For a loss, the best is the lowest."
def early_stopping(losses, patience):
    for epoch in range(len(losses)):
        best = int(np.argmax(losses[: epoch + 1]))
        if epoch - best == patience:
            break
    return best, epoch


# %% mistake="early_stopping" feedback="You keep the lowest loss of the whole list, but training has stopped before some of those epochs are run."
def early_stopping(losses, patience):
    stop = next((t for t in range(len(losses)) if t - np.argmin(losses[: t + 1]) == patience), len(losses) - 1)
    return int(np.argmin(losses)), stop


# %% mistake="digits" feedback="Your train ignores its arguments and learns from the notebook's own variables. The grader's labels are different."
def train(images, labels):
    rng = np.random.default_rng(0)
    return Network(sgd_epoch(init_params(784, 64, 10, rng), *small_train, 0.1, 10, rng))


# %% mistake="digits" feedback="Your network is too narrow, and trains too briefly, to fit even its training digits. Widen it, and lower the rate over several epochs."
def train(images, labels):
    rng = np.random.default_rng(0)
    return Network(sgd_epoch(init_params(784, 32, 10, rng), prepare(images), labels, 0.1, 64, rng))


# %% alternative="cross_entropy"
def cross_entropy(Z, y):
    return np.float32(np.mean([np.logaddexp.reduce(row) - row[label] for row, label in zip(Z, y, strict=True)]))


# %% alternative="finite_differences"
def numerical_gradient(f, w, step=1e-5):
    slopes = []
    for i, middle in enumerate(w.flatten()):
        w.flat[i] = middle + step
        above = f(w)
        w.flat[i] = middle - step
        below = f(w)
        w.flat[i] = middle
        slopes.append((above - below) / (2 * step))
    return np.reshape(slopes, w.shape).tolist()


# %% alternative="sgd"
def sgd_epoch(params, X, y, rate, batch_size, rng):
    order = np.argsort(rng.random(len(y)))
    for batch in np.split(order, range(batch_size, len(y), batch_size)):
        slopes = gradients(params, X[batch], y[batch])
        params = {name: value - rate * slopes[name] for name, value in params.items()}
    return params


# %% alternative="plot"
def plot_curves(curves):
    fig, axes = plt.subplots(1, 2, sharey=True)
    for side, ax in enumerate(axes):
        for rate, pair in curves.items():
            ax.semilogy(np.arange(len(pair[side])), pair[side], "o-", label=f"η = {rate}")
        ax.axhline(np.log(10), color="grey")
        ax.set(xlabel="Epochs", title=["Training", "Validation"][side])
    axes[0].set_ylabel("Loss")
    axes[0].legend()
    plt.show()


# %% alternative="early_stopping"
def early_stopping(losses, patience):
    records = np.array([np.argmin(losses[: t + 1]) for t in range(len(losses))])
    late = np.flatnonzero(np.arange(len(losses)) - records >= patience)
    stop = late[0] if len(late) else len(losses) - 1
    return np.array([records[stop], stop])


# %% alternative="digits"
def train(images, labels):
    rng = np.random.default_rng(1)
    params = init_params(784, 256, 10, rng)
    velocity = {name: np.zeros_like(value) for name, value in params.items()}
    batches = [batch for _ in range(5) for batch in np.array_split(rng.permutation(len(labels)), 400)]
    for step, batch in enumerate(batches):
        for name, slope in gradients(params, prepare(images[batch]), labels[batch]).items():
            velocity[name] *= 0.9
            velocity[name] += slope
            params[name] -= 0.2 * (1 - step / len(batches)) * velocity[name]
    return Network(params)

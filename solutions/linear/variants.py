# %% mistake="word_counts" feedback="You count inside the string, so 'lawful' counts as 'awful'. Count in the list of words."
def word_counts(texts, vocabulary):
    return np.array([[text.lower().count(word) for word in vocabulary] for text in texts])


# %% mistake="word_counts" feedback="You record whether each word appears, not how often."
def word_counts(texts, vocabulary):
    return np.array([[int(word in words(text)) for word in vocabulary] for text in texts])


# %% mistake="classify" feedback="np.sign gives 0 for a score of 0, which is not a label. Here a score of 0 counts as +1."
def classify(w, H):
    return np.sign(H @ w)


# %% mistake="classify" feedback="You send a score of exactly 0 to −1. Here it counts as +1."
def classify(w, H):
    return np.where(H @ w > 0, 1, -1)


# %% mistake="boundary" feedback="Your line is upside down: a minus sign was lost in moving w₀ + w₁·awesome to the other side of the equation."
def plot_boundary(w, counts, y):
    show_points(plt.gca(), counts, y)
    plt.plot([0, 6], (w[0] + w[1] * np.array([0, 6])) / w[2])


# %% mistake="tipping_point" feedback="With eight awesomes the score is exactly 0, and that already counts as +1."
tipping_point = 9


# %% mistake="perceptron" feedback="`w += ...` changes one array in place, so your list holds that same array many times over. Write `w = w + ...`, or store a copy."
def perceptron(H, y, rng, max_updates):
    w = np.zeros(H.shape[1])
    path = [w]
    while len(path) <= max_updates and len(wrong := np.flatnonzero(classify(w, H) != y)):
        i = rng.choice(wrong)
        w += y[i] * H[i]
        path.append(w)
    return np.array(path)


# %% mistake="perceptron" feedback="You always update on the same one of the misclassified rows, such as the first. On noisy data that circles round a few rows for ever. Pick with rng."
def perceptron(H, y, rng, max_updates):
    path = [np.zeros(H.shape[1])]
    while len(path) <= max_updates and len(wrong := np.flatnonzero(classify(path[-1], H) != y)):
        path.append(path[-1] + y[wrong[0]] * H[wrong[0]])
    return np.array(path)


# %% mistake="perceptron" feedback="You count a row as wrong only if y × score < 0. At w = 0 no row passes that test, so learning never starts. Ask classify()."
def perceptron(H, y, rng, max_updates):
    path = [np.zeros(H.shape[1])]
    while len(path) <= max_updates and len(wrong := np.flatnonzero(y * (H @ path[-1]) < 0)):
        i = rng.choice(wrong)
        path.append(path[-1] + y[i] * H[i])
    return np.array(path)


# %% mistake="disagreement" feedback="The truth is itself a line, so the model is not too simple. Look at how widely the grey lines scatter."
disagreement = "b"


# %% mistake="pocket" feedback="You keep the weights with the most errors. Use argmin of the error, or argmax of the accuracy."
def pocket(path, H, y):
    return path[np.argmax([error_rate(w, H, y) for w in path])]


# %% mistake="pocket" feedback="You compare each w with the one before it, so a small recovery pushes better weights out of the pocket. Compare with the best so far."
def pocket(path, H, y):
    best = path[0]
    for before, w in zip(path[:-1], path[1:], strict=True):
        if error_rate(w, H, y) < error_rate(before, H, y):
            best = w
    return best


# %% mistake="least_squares" feedback="You solve with HᵀH, which is singular when columns depend on one another. np.linalg.lstsq and np.linalg.pinv both cope."
def least_squares(H, y):
    return np.linalg.solve(H.T @ H, H.T @ y)


# %% mistake="transform" feedback="You take the powers of each input alone. Without mixed products such as x₁x₂, an ellipse can't tilt."
def polynomial_transform(X, degree):
    return with_ones(np.hstack([X**power for power in range(1, degree + 1)]))


# %% mistake="transform" feedback="You let each power reach the degree. It is their sum, a + b, that may not exceed it."
def polynomial_transform(X, degree):
    return np.column_stack([X[:, 0] ** a * X[:, 1] ** b for a in range(degree + 1) for b in range(degree + 1)])


# %% mistake="error_curve" feedback="You fit again on the validation rows, which makes a second training error. Score them with the weights from X and y."
def error_curve(X, y, X_val, y_val, degrees):
    def error(inputs, labels, degree):
        H = polynomial_transform(inputs, degree)
        return error_rate(least_squares(H, labels), H, labels)

    return [error(X, y, degree) for degree in degrees], [error(X_val, y_val, degree) for degree in degrees]


# %% mistake="best_degree" feedback="You chose the degree with the least training error. Choose by the validation error."
best_degree = 15


# %% mistake="atoll" feedback="Degree 4 can draw a ring in principle, but least squares needs more freedom to place both coasts. Draw the error curve with 600 probes."
def train(X, y):
    return TransformedClassifier(least_squares(polynomial_transform(X, 4), y), lambda Z: polynomial_transform(Z, 4))


# %% mistake="atoll" feedback="Your train() ignores its arguments and uses the notebook's X_train and y_train, so it maps the wrong atoll."
def train(X, y):
    w = least_squares(polynomial_transform(X_train, 10), y_train)
    return TransformedClassifier(w, lambda Z: polynomial_transform(Z, 10))


# %% mistake="snooping" feedback="A model that you tried on the training rows and threw away still counts, since other rows would have made you keep it."
snooping = ["b", "c", "d", "e"]


# %% mistake="one_against_all" feedback="You compare signs, so when no classifier claims a row, or several do, the first class wins. Compare the scores."
def one_against_all(H, labels, H_new):
    classes = np.unique(labels)
    claims = [classify(least_squares(H, np.where(labels == label, 1, -1)), H_new) for label in classes]
    return classes[np.argmax(claims, axis=0)]


# %% alternative="boundary"
def plot_boundary(w, counts, y):
    plt.scatter(counts[:, 0], counts[:, 1], c=y, cmap="coolwarm")
    plt.axline((0, -w[0] / w[2]), slope=-w[1] / w[2], linestyle="--")
    plt.axhline(0, color="grey")
    plt.xlabel("awesome")
    plt.ylabel("awful")
    plt.show()


# %% alternative="perceptron"
def perceptron(H, y, rng, max_updates):
    w = np.zeros(H.shape[1], dtype=np.float32)
    path = [w.tolist()]
    while len(path) <= max_updates:
        for i in rng.permutation(len(y)):
            if (1 if H[i] @ w >= 0 else -1) != y[i]:
                w += y[i] * H[i]
                path.append(w.tolist())
                break
        else:
            break
    return path


# %% alternative="pocket"
def pocket(path, H, y):
    right = ((H @ path.T >= 0) == (y[:, None] > 0)).sum(axis=0)
    return path[np.flatnonzero(right == right.max())[-1]]


# %% alternative="transform"
from itertools import combinations_with_replacement


def polynomial_transform(X, degree):
    factors = [X[:, 1], X[:, 0], np.ones(len(X))]
    return np.array([np.prod(chosen, axis=0) for chosen in combinations_with_replacement(factors, degree)]).T


# %% alternative="atoll"
def bumps(X):
    centres = np.stack(np.meshgrid(*[np.linspace(-1, 1, 8)] * 2), axis=-1).reshape(-1, 2)
    return with_ones(np.exp(-((X[:, None] - centres) ** 2).sum(axis=2) / 0.1))


def train(X, y):
    return TransformedClassifier(np.linalg.pinv(bumps(X)) @ y, bumps)


# %% alternative="one_against_one"
def one_against_one(H, labels, H_new):
    classes = sorted(set(labels), reverse=True)
    wins = {label: np.zeros(len(H_new)) for label in classes}
    for a in classes:
        for b in set(classes) - {a}:
            rows = (labels == a) | (labels == b)
            wins[a] += H_new @ least_squares(H[rows], 2 * (labels[rows] == a) - 1) > 0
    return [max(classes, key=lambda label: wins[label][i]) for i in range(len(H_new))]


# %% alternative="boundary"
def plot_boundary(w, counts, y):
    _, ax = plt.subplots()
    show_points(ax, counts, y)
    awesome, awful = np.meshgrid(*[np.linspace(-1, counts.max() + 1, 50)] * 2)
    ax.contour(awesome, awful, w[0] + w[1] * awesome + w[2] * awful, levels=[0])
    ax.set(xlabel="awesome", ylabel="awful")

# %% mistake="features" feedback="Your columns run from the highest power down, as np.vander's do by default. Column j should hold x to the power j."
def polynomial_features(x, degree):
    return np.vander(x, degree + 1)


# %% mistake="features" feedback="Your matrix has no column of ones, so every polynomial would pass through the origin. Start from the power 0."
def polynomial_features(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


# %% mistake="least_squares" feedback="You divide by each column's own length, which ignores how the columns overlap. The normal equations have to be solved together."
def least_squares(A, y):
    return A.T @ y / (A**2).sum(axis=0)


# %% mistake="seven_points" feedback="You have bias and variance the wrong way round. The line misses even its own seven points, and that is bias."
seven_points = "b"


# %% mistake="log_likelihood" feedback="You count the constant −½·log(2πσ²) once. Each of the n readings brings its own."
def log_likelihood(theta, A, y, variance):
    return -np.log(2 * np.pi * variance) / 2 - ((y - A @ theta) ** 2).sum() / (2 * variance)


# %% mistake="log_likelihood" feedback="You treat the last argument as σ. It is already the variance σ², so don't square it."
def log_likelihood(theta, A, y, variance):
    return -len(y) / 2 * np.log(2 * np.pi * variance**2) - ((y - A @ theta) ** 2).sum() / (2 * variance**2)


# %% mistake="log_likelihood" feedback="You compute densities and then take the log, but by then they can have underflowed to 0. Cancel the log against the exp on paper."
def log_likelihood(theta, A, y, variance):
    return np.log(np.prod(np.exp(-((y - A @ theta) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)))


# %% mistake="weights" feedback="Your weights divide by τ², not 2τ²."
def weights(X, query, tau):
    return np.exp(-((X - query) ** 2).sum(axis=1) / tau**2)


# %% mistake="weights" feedback="Your exponent uses the distance, not its square. np.linalg.norm has already taken the square root."
def weights(X, query, tau):
    return np.exp(-np.linalg.norm(X - query, axis=1) / (2 * tau**2))


# %% mistake="weights" feedback="Your exponent is multiplied by τ², since `/ 2 * tau**2` divides by 2 only. Put brackets round the denominator."
def weights(X, query, tau):
    return np.exp(-((X - query) ** 2).sum(axis=1) / 2 * tau**2)


# %% mistake="predict" feedback="Your local line has no intercept, so it is forced through the origin. Add a column of ones."
def predict(X, y, query, tau):
    WX = weights(X, query, tau)[:, None] * X
    return query @ np.linalg.solve(X.T @ WX, WX.T @ y)


# %% mistake="predict" feedback="You scale the rows by w and then minimise squares, which weighs each row by w². Scale them by √w."
def predict(X, y, query, tau):
    w, A = weights(X, query, tau), np.column_stack([np.ones(len(X)), X])
    return np.append(1, query) @ np.linalg.lstsq(w[:, None] * A, w * y)[0]


# %% mistake="predict" feedback="You return the weighted mean of y, which is a local constant. Fit a local line, which can follow a slope at the edge of the data."
def predict(X, y, query, tau):
    return np.average(y, weights=weights(X, query, tau))


# %% mistake="predict" feedback="You fit one line to all of the rows alike, so τ has no effect. The weights belong on both sides of the normal equations."
def predict(X, y, query, tau):
    return np.append(1, query) @ least_squares(np.column_stack([np.ones(len(X)), X]), y)


# %% mistake="local_variance" feedback="16/3 is the variance of a plain mean of three. Here the shares are unequal: square each one, and add them up."
local_variance = 16 / 3


# %% mistake="relative_weights" feedback="You divide after taking the exponential, which gives 0/0 far from the data. Subtract in the exponent instead."
def relative_weights(X, query, tau):
    w = np.exp(-((X - query) ** 2).sum(axis=1) / (2 * tau**2))
    return w / w.max()


# %% mistake="loess" feedback="Your origin is at the query, so when one position has all of the weight, lstsq shares its height between the intercept and the slope. Put the origin at the nearest row."
def loess(X, y, queries, tau):
    def at(query):
        root = np.sqrt(relative_weights(X, query, tau))
        return np.linalg.lstsq(root[:, None] * np.column_stack([np.ones(len(X)), X - query]), root * y)[0][0]

    return np.array([at(query) for query in queries])


# %% mistake="validation_curve" feedback="You predict the validation rows from the validation rows, which makes a second training error. Fit to X and y only."
def validation_curve(X, y, X_val, y_val, taus):
    training = [rmse(loess(X, y, X, tau), y) for tau in taus]
    return training, [rmse(loess(X_val, y_val, X_val, tau), y_val) for tau in taus]


# %% mistake="validation_curve" feedback="You return the mean squared error. Take its square root, to get back to degrees."
def validation_curve(X, y, X_val, y_val, taus):
    training = [np.mean((loess(X, y, X, tau) - y) ** 2) for tau in taus]
    return training, [np.mean((loess(X, y, X_val, tau) - y_val) ** 2) for tau in taus]


# %% mistake="plot" feedback="Your τ axis is linear, which crowds the small bandwidths into a corner. Make it logarithmic."
def plot_validation_curve(taus, training, validation):
    plt.plot(taus, training, label="Training")
    plt.plot(taus, validation, label="Validation")
    plt.gca().set(xlabel="τ", ylabel="RMSE")
    plt.legend()


# %% mistake="best_tau" feedback="You chose the τ with the least training error, which is always the smallest on offer. Choose by the validation error."
best_tau = 0.5


# %% mistake="bandwidth" feedback="You read a small gap between the two errors as low bias. It shows low variance: both errors are high there."
bandwidth = "a, c, e"


# %% mistake="temperature" feedback="τ = 0.5 has the least training error, but it copies the accidents of past years. Use the τ that did best on validation."
def train(X, y):
    return LoessModel(X, y, tau=0.5)


# %% mistake="temperature" feedback="Your train() ignores its arguments and uses the notebook's X_train and y_train, so it can't learn from the data that it is given."
def train(X, y):
    return LoessModel(X_train, y_train, tau=16)


# %% mistake="tricube" feedback="Your rows beyond h get negative weights, since 1 − u³ is negative there. Set them to 0."
def tricube_loess(x, y, queries, k):
    def at(query):
        u = np.abs(x - query) / np.sort(np.abs(x - query))[k - 1]
        A = np.column_stack([np.ones(len(x)), x - query])
        WA = ((1 - u**3) ** 3)[:, None] * A
        return np.linalg.solve(A.T @ WA, WA.T @ y)[0]

    return np.array([at(query) for query in queries])


# %% alternative="least_squares"
def least_squares(A, y):
    return (np.linalg.inv(A.T @ A) @ A.T @ y).astype(np.float32)


# %% alternative="weights"
import math


def weights(X, query, tau):
    return [math.exp(-(math.dist(row, query) ** 2) / (2 * tau**2)) for row in X]


# %% alternative="loess"
def loess(X, y, queries, tau):
    predictions = []
    for query in queries:
        w = relative_weights(X, query, tau)
        centre, level = np.average(X, axis=0, weights=w), np.average(y, weights=w)
        weighted = (X - centre).T * w
        slopes = np.linalg.pinv(weighted @ (X - centre)) @ weighted @ (y - level)
        predictions.append(level + (query - centre) @ slopes)
    return predictions


# %% alternative="plot"
def plot_validation_curve(taus, training, validation):
    plt.semilogx(taus, validation, "s--")
    plt.semilogx(taus, training, "o:")
    plt.axvline(taus[np.argmin(validation)], color="grey")
    plt.xlabel("tau")
    plt.ylabel("error")
    plt.legend(["2014", "2012 and 2013"])
    plt.show()


# %% alternative="temperature"
class Seasons:
    def __init__(self, X, y):
        self.theta = np.linalg.lstsq(self.waves(X), y)[0]

    def waves(self, X):
        angles = 2 * np.pi * X / 365.25 * np.array([1, 2])
        return np.column_stack([np.ones(len(X)), np.sin(angles), np.cos(angles)])

    def predict(self, X):
        return self.waves(X) @ self.theta


def train(X, y):
    return Seasons(X, y)


# %% alternative="log_likelihood"
def log_likelihood(theta, A, y, variance):
    from scipy.stats import norm

    return norm.logpdf(y, A @ theta, variance**0.5).sum()


# %% alternative="predict"
def predict(X, y, query, tau):
    root = np.sqrt(weights(X, query, tau))
    return least_squares(root[:, None] * np.column_stack([np.ones(len(X)), X - query]), root * y)[0]

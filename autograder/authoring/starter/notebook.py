# %% [markdown]
# # Nearest neighbours
#
# To predict at a new point, find the $k$ training points nearest to it and average their values. The method has one
# setting, $k$, which makes it a clean place to watch bias trade against variance.
#
# Each `check` runs public tests. Hidden tests decide your marks after you submit.

# %%
import matplotlib.pyplot as plt
import numpy as np

from autograder import check

# %%
rng = np.random.default_rng(0)
X = rng.uniform(0, 6, size=(300, 1))
y = np.sin(X[:, 0]) + rng.normal(scale=0.3, size=300)

# %% [markdown]
# ## 1. Distances (20 points)
#
# The Euclidean distance from row $x_i$ to a query $q$ is $\sqrt{\sum_j (x_{ij} - q_j)^2}$.


# %%
def distances(X, query):
    """Distance from each row of X, shape (n, d), to the query, shape (d,). Returns shape (n,)."""
    # BEGIN SOLUTION
    return np.sqrt(((X - query) ** 2).sum(axis=1))
    # END SOLUTION


# %%
check("distances")

# %% [markdown]
# ## 2. Predict (25 points)


# %%
def predict(X, y, query, k):
    """Mean of y, shape (n,), over the k rows of X nearest to the query. Returns one number."""
    # BEGIN SOLUTION
    nearest = np.argsort(distances(X, query))[:k]
    return y[nearest].mean()
    # END SOLUTION


# %%
check("predict")

# %%
# EXPERIMENT
grid = np.linspace(0, 6, 200)
plt.scatter(X, y, s=8, color="lightgrey")
for k in (1, 20, 200):
    plt.plot(grid, [predict(X, y, np.array([x]), k) for x in grid], label=f"k = {k}")
plt.xlabel("x")
plt.ylabel("y")
plt.legend()
plt.show()

# %% [markdown]
# ## 3. Read the picture (15 points)
#
# Suppose that we drew a fresh training set. Which curve would move the most?
#
# (a) k = 200, because it depends on the most points
#
# (b) k = 20, because it follows the true curve best
#
# (c) k = 1, because each prediction rests on one point

# %%
most_variance = "c"  # SOLUTION

# %%
check("most_variance")

# %% [markdown]
# ## 4. Held-out error (30 points)
#
# Choose $k$. The grader trains your model on 300 points like these, with the values shifted, and measures its RMSE
# on points that it has never seen: 0.45 earns half of the marks, and 0.34 all of them. Put your own estimate of that
# error in `claimed_error`; it is shown beside the measured one, and is not marked.

# %%
best_k = 20  # SOLUTION
claimed_error = 0.31  # SOLUTION


class Neighbours:
    def __init__(self, X, y):
        self.X, self.y = X, y

    def predict(self, queries):
        return np.array([predict(self.X, self.y, query, best_k) for query in queries])


# %%
check("target")

# %% [markdown]
# ## 5. In your own words (10 points)
#
# Why would it be a mistake to choose $k$ by the error on the training points?

# %% [markdown]
# <!-- BEGIN SOLUTION training_error -->
# With k = 1 each training point is its own nearest neighbour, so the training error is zero. That model has copied
# the noise, which new points don't share. Only points that the model hasn't seen can show this.
# <!-- END SOLUTION -->

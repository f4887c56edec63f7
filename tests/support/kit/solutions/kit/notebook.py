# %%
import numpy as np
import pandas as pd

from autograder import check

# %%
points = pd.read_csv("data/points.csv")


# %%
def centre(x):
    # BEGIN SOLUTION
    return x - x.mean()
    # END SOLUTION


# %%
check("centre")


# %%
def spread(x):
    # BEGIN SOLUTION
    return np.sqrt(np.mean(np.square(centre(x))))
    # END SOLUTION


# %%
check("spread")

# %%
total = points["y"].sum()  # SOLUTION

# %%
check("column")

# %% [markdown]
# Which of (a), (b) and (c)?

# %%
choice = "b"  # SOLUTION

# %%
check("choice")

# %%
several = {"a", "c"}  # SOLUTION

# %%
check("several")


# %%
def sample(n):
    # BEGIN SOLUTION
    return np.random.default_rng().normal(size=n)
    # END SOLUTION


# %%
check("sample")


# %%
class Model:
    # BEGIN SOLUTION
    def __init__(self, X, y):
        self.X, self.y = X, y

    def predict(self, Z):
        return self.y[np.abs(Z[:, :1] - self.X[:, 0]).argmin(axis=1)]

    # END SOLUTION


# %%
check("model")

# %%
free = True  # SOLUTION

# %%
check("free")

# %% [markdown]
# Say why, in your own words.

# %% [markdown]
# <!-- BEGIN SOLUTION essay -->
# Because the mean has been taken away.
# <!-- END SOLUTION -->

# %% [markdown]
# That is all.

# %% [markdown]
# # Five readings

# %%
import csv

from autograder import check

# %%
with open("data/readings.csv") as file:
    readings = [int(row["value"]) for row in csv.DictReader(file)]

# %%
amount = sum(readings)  # SOLUTION

# %%
check("amount")


# %%
def scale(x):
    # BEGIN SOLUTION
    return x * 3
    # END SOLUTION


# %%
check("scale")


# %%
def shift(x):
    # BEGIN SOLUTION
    return scale(x) + 4
    # END SOLUTION


# %%
check("shift")

# %%
largest = sorted(readings)[-2:]  # SOLUTION

# %%
check("largest")

# %%
choice = "b"  # SOLUTION

# %%
check("choice")


# %%
class Line:
    # BEGIN SOLUTION
    def __init__(self, slope):
        self.slope = slope

    def predict(self, x):
        return self.slope * x + 5

    # END SOLUTION


# %%
check("Line")

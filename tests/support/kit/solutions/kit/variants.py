# %% mistake="centre" feedback="You subtract the median."
def centre(x):
    return x - np.median(x)


# %% alternative="centre"
def centre(x):
    return [value - sum(x) / len(x) for value in x]

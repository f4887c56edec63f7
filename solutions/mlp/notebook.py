# %% [markdown]
# # A neural network in NumPy
#
# A linear classifier misreads about one handwritten digit in thirteen. Put a single layer of simple units between the
# pixels and the scores, let the data decide what those units look for, and the figure falls to about one in fifty.
#
# You will build that network from nothing but NumPy: the forward pass, a loss that never overflows, backpropagation
# and a way to prove it right, and minibatch gradient descent. Then you will watch training succeed and fail, and
# finish by training on 50,000 digits.
#
# **Marks.** There are 100 core points and 8 of extra credit. Allow 4 to 6 hours. `check("...")` runs the public tests
# only; hidden tests, on other inputs, decide the marks. For a concept question, `check` looks only at the form of your
# answer. Cells that start with `# EXPERIMENT` are yours: change them and add more, as they are not graded. Keep every
# long run in such a cell.

# %%
import matplotlib.pyplot as plt
import numpy as np

from autograder import check

# %% [markdown]
# MNIST's images are 28 × 28 bytes, from 0 for paper to 255 for ink. We have 50,000 to train on and 10,000 to validate
# on, and the grader keeps another 10,000 to itself. The early experiments use a small sample, so that each takes
# seconds.

# %%
with np.load("data/mnist.npz") as mnist:
    train_images, train_labels = mnist["x_train"], mnist["y_train"].astype(int)
    validation_images, validation_labels = mnist["x_validation"], mnist["y_validation"].astype(int)


def prepare(images):
    """Bytes of shape (n, 28, 28) as float32 rows of shape (n, 784), between 0 and 1."""
    return images.reshape(len(images), -1) / np.float32(255)


small_train = prepare(train_images[:1000]), train_labels[:1000]
small_validation = prepare(validation_images[:2000]), validation_labels[:2000]

# %%
# EXPERIMENT
fig, axes = plt.subplots(2, 12, figsize=(10, 2.2))
for ax, image, label in zip(axes.flat, train_images, train_labels, strict=False):
    ax.imshow(image, cmap="gray_r")
    ax.set_title(label)
    ax.axis("off")
plt.show()

# %% [markdown]
# ## 1. The network (11 points)
#
# Stack $n$ examples as the rows of $X$, each with $d$ features. A network with $h$ hidden units and $k$ classes
# computes
#
# $$H = \max(0,\; XW_1 + b_1), \qquad Z = HW_2 + b_2 .$$
#
# The maximum is taken entry by entry, and is called the ReLU. Without it the two layers would collapse into one linear
# map. Each row of $Z$ holds one example's $k$ scores, or *logits*, and the largest is the prediction.
#
# Throughout, the parameters travel together in a dict:
#
# | Key | `"W1"` | `"b1"` | `"W2"` | `"b2"` |
# |---|---|---|---|---|
# | Shape | `(d, h)` | `(h,)` | `(h, k)` | `(k,)` |
#
# Training needs somewhere to start. A unit adds up $m$ inputs, so its variance grows with $m$, and the ReLU then throws
# half of the signal away. *He initialisation* offsets both: each weight of a layer with $m$ inputs is drawn
# independently, with mean 0 and **variance** $2/m$. The biases start at 0.


# %%
def init_params(d, h, k, rng):
    """He-initialised parameters for d features, h hidden units and k classes, as the dict above.

    Draw all random numbers from rng, a NumPy Generator. Any float type earns the marks,
    but float32 will train about twice as fast as float64.
    """
    # BEGIN SOLUTION
    return {
        "W1": rng.normal(0, np.sqrt(2 / d), (d, h)).astype(np.float32),
        "b1": np.zeros(h, np.float32),
        "W2": rng.normal(0, np.sqrt(2 / h), (h, k)).astype(np.float32),
        "b2": np.zeros(k, np.float32),
    }
    # END SOLUTION


# %%
check("start")


# %%
def forward(params, X):
    """Runs the network on X, shape (n, d).

    Returns the pair (H, Z): the hidden units after the ReLU, shape (n, h), and the logits, shape (n, k).
    """
    # BEGIN SOLUTION
    H = np.maximum(X @ params["W1"] + params["b1"], 0)
    return H, H @ params["W2"] + params["b2"]
    # END SOLUTION


# %%
check("forward")

# %% [markdown]
# ## 2. A loss that never overflows (11 points)
#
# The softmax turns a row of logits into probabilities, and the cross-entropy is the mean surprise at the true labels:
#
# $$P_{ij} = \frac{e^{Z_{ij}}}{\sum_{c} e^{Z_{ic}}}, \qquad L = -\frac1n \sum_{i=1}^n \ln P_{i,y_i} .$$
#
# Typed in as they stand, both formulas break. In float32, $e^{89}$ is infinite and $e^{-104}$ is zero. Two facts rescue
# them. Adding one number to a whole row of $Z$ leaves its probabilities as they were, so you may choose a number that
# makes the row safe. And $\ln P_{ij} = Z_{ij} - \ln \sum_c e^{Z_{ic}}$, so you need never take the logarithm of a
# probability that has been rounded to zero.
#
# Both functions must be accurate for logits in the thousands, of either sign. Write them from scratch: SciPy's
# `softmax`, `log_softmax` and `logsumexp` earn no marks here.


# %%
def softmax(Z):
    """The probabilities for logits Z, shape (n, k). Returns shape (n, k), and leaves Z unchanged."""
    # BEGIN SOLUTION
    powers = np.exp(Z - Z.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
    # END SOLUTION


# %%
check("softmax")


# %%
def cross_entropy(Z, y):
    """The mean loss L, as one number, for logits Z, shape (n, k), and integer labels y in 0..k-1, shape (n,).

    Don't clip the probabilities or add a small constant: a prediction that is wrong by 1,000 logits costs 1,000.
    """
    # BEGIN SOLUTION
    shifted = Z - Z.max(axis=1, keepdims=True)
    log_totals = np.log(np.exp(shifted).sum(axis=1))
    return float(np.mean(log_totals - shifted[np.arange(len(y)), y]))
    # END SOLUTION


# %%
check("cross_entropy")

# %% [markdown]
# ## 3. Gradients, twice (19 points)
#
# A wrong gradient rarely crashes. It just trains a little worse, and you never find out. So first build a slow method
# that is hard to get wrong. The *central difference* nudges one entry of $w$ at a time:
#
# $$\frac{\partial f}{\partial w_j} \approx \frac{f(w + \varepsilon e_j) - f(w - \varepsilon e_j)}{2\varepsilon},$$
#
# where $e_j$ is 1 at entry $j$ and 0 elsewhere. Its error shrinks as $\varepsilon^2$, until rounding takes over.


# %%
def numerical_gradient(f, w, step=1e-5):
    """The central-difference gradient of f at w, with ε = step.

    w is a float64 array of any shape, and f takes an array of that shape and returns one number.
    Returns an array shaped like w. When you return, w must hold exactly the values that it came with.
    """
    # BEGIN SOLUTION
    slopes = np.zeros(w.shape)
    for index in np.ndindex(w.shape):
        nudge = np.zeros(w.shape)
        nudge[index] = step
        slopes[index] = (f(w + nudge) - f(w - nudge)) / (2 * step)
    return slopes
    # END SOLUTION


# %%
check("finite_differences")

# %% [markdown]
# That takes two forward passes for each parameter, and our final network has some 200,000 of them. Backpropagation gets
# all the derivatives for about the price of two passes, by applying the chain rule from the loss backwards. With $Y$ as
# the one-hot matrix of the labels, it starts from
#
# $$\frac{\partial L}{\partial Z} = \frac{P - Y}{n} .$$
#
# Two rules take you the rest of the way. For a linear layer $B = AW + b$, writing $G = \partial L / \partial B$,
#
# $$\frac{\partial L}{\partial W} = A^\top G, \qquad \frac{\partial L}{\partial b} = \sum_i G_{i,:}\,, \qquad
# \frac{\partial L}{\partial A} = G\,W^\top .$$
#
# A ReLU passes the gradient on where its input was positive, and passes 0 elsewhere.


# %%
def gradients(params, X, y):
    """The gradient of the mean cross-entropy on X, shape (n, d), and y, shape (n,), by backpropagation.

    Returns a dict with the keys and shapes of params, and leaves its arguments unchanged.
    Write it from scratch: no automatic differentiation, and no finite differences.
    """
    # BEGIN SOLUTION
    H, Z = forward(params, X)
    dZ = softmax(Z)
    dZ[np.arange(len(y)), y] -= 1
    dZ /= len(y)
    dA = (dZ @ params["W2"].T) * (H > 0)
    return {"W1": X.T @ dA, "b1": dA.sum(axis=0), "W2": H.T @ dZ, "b2": dZ.sum(axis=0)}
    # END SOLUTION


# %%
check("backprop")

# %% [markdown]
# Now let each method check the other, on a tiny network in float64. If they agree, every line below dips under
# $10^{-8}$: to the right of the dip the step is too coarse, and to the left rounding spoils the subtraction. A line
# that stays high shows which gradient to mend.

# %%
# EXPERIMENT
rng = np.random.default_rng(0)
tiny = {name: rng.normal(size=value.shape) for name, value in init_params(4, 5, 3, rng).items()}
X_tiny, y_tiny = rng.normal(size=(6, 4)), rng.integers(3, size=6)
steps = np.logspace(-12, -1, 12)
for name, exact in gradients(tiny, X_tiny, y_tiny).items():

    def loss_at(value, name=name):
        return cross_entropy(forward({**tiny, name: value}, X_tiny)[1], y_tiny)

    gaps = [np.abs(numerical_gradient(loss_at, tiny[name], step) - exact).max() for step in steps]
    plt.loglog(steps, gaps, marker="o", label=name)
plt.xlabel("step ε")
plt.ylabel("largest disagreement")
plt.legend()
plt.show()

# %% [markdown]
# **Question.** A friend skips `init_params`, sets every weight and bias to 0, and runs gradient descent with your
# `gradients`. Which parameters ever move?
#
# - (a) None of the four
# - (b) `W2` and `b2` only
# - (c) `b1` and `b2` only
# - (d) `b2` only
# - (e) All of the four

# %%
zero_start = "d"  # SOLUTION

# %%
check("zero_start")

# %% [markdown]
# ## 4. Minibatch SGD (20 points)
#
# The gradient on a few dozen examples points roughly the same way as the gradient on all of them, at a thousandth of
# the cost. One *epoch* of stochastic gradient descent shuffles the rows, cuts them into consecutive batches, and takes
# a step on each batch in turn, for every parameter $\theta$:
#
# $$\theta \leftarrow \theta - \eta\, \frac{\partial L_\text{batch}}{\partial \theta} .$$
#
# The step size $\eta$ is the *learning rate*.


# %%
def sgd_epoch(params, X, y, rate, batch_size, rng):
    """One epoch on X, shape (n, d), and y, shape (n,). Returns the new parameters, as a dict.

    Shuffle with rng. Every row is used exactly once: each batch has batch_size rows, except that the last
    takes whatever is left. Leave params, X and y unchanged, so that the caller can keep an earlier network.
    """
    # BEGIN SOLUTION
    params = {name: value.copy() for name, value in params.items()}
    order = rng.permutation(len(y))
    for first in range(0, len(y), batch_size):
        batch = order[first : first + batch_size]
        for name, slope in gradients(params, X[batch], y[batch]).items():
            params[name] -= rate * slope
    return params
    # END SOLUTION


# %%
check("sgd")

# %% [markdown]
# To see how training is going, measure the loss after each epoch: on the rows that the network learns from, and on
# rows that it doesn't.


# %%
def loss_curves(params, train, validation, rate, batch_size, epochs, rng):
    """Trains from params for that many epochs. train and validation are both pairs (X, y).

    Returns two lists, (training losses, validation losses), each of length epochs + 1.
    Entry t is the cross-entropy on the whole of that set after t epochs, so entry 0 is before any training.
    """
    # BEGIN SOLUTION
    on_train, on_validation = [], []
    for epoch in range(epochs + 1):
        if epoch > 0:
            params = sgd_epoch(params, *train, rate, batch_size, rng)
        for losses, (X, y) in ((on_train, train), (on_validation, validation)):
            losses.append(cross_entropy(forward(params, X)[1], y))
    return on_train, on_validation
    # END SOLUTION


# %%
check("curves")


# %%
def plot_curves(curves):
    """Draws every curve in `curves`, a dict from a learning rate to its (training losses, validation losses).

    Plot each list against the epochs 0, 1, 2, ..., with the loss on a logarithmic axis. Label both axes, and add a
    legend that names each rate. Colours, line styles and the number of panels are up to you.
    """
    # BEGIN SOLUTION
    _, ax = plt.subplots(figsize=(9, 5), layout="constrained")
    for rate, (on_train, on_validation) in curves.items():
        (line,) = ax.plot(on_train, linestyle="--", label=f"rate {rate}, training")
        ax.plot(on_validation, color=line.get_color(), label=f"rate {rate}, validation")
    ax.set(xlabel="epoch", ylabel="cross-entropy", yscale="log")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    # END SOLUTION


# %%
check("plot")

# %% [markdown]
# Here are three runs on 1,000 digits. They share their starting weights and their shuffles, and differ only in the
# rate.


# %%
def compare_rates():
    """Loss curves at three learning rates, for 64 hidden units, batches of 10 and 40 epochs."""
    curves = {}
    for rate in (0.01, 0.1, 1):
        rng = np.random.default_rng(0)
        curves[rate] = loss_curves(init_params(784, 64, 10, rng), small_train, small_validation, rate, 10, 40, rng)
    return curves


# %%
# EXPERIMENT
curves = compare_rates()
plot_curves(curves)
plt.show()

# %% [markdown]
# **Question.** You must keep one of the three networks as it stands after epoch 40, and you want the lowest loss on new
# digits. Which do your curves tell you to keep? Print the last values if they are hard to read off.
#
# - (a) The one trained at rate 1
# - (b) The one trained at rate 0.1
# - (c) The one trained at rate 0.01
# - (d) Any: their validation losses end within 0.01 of each other

# %%
best_rate = "c"  # SOLUTION

# %%
check("best_rate")

# %% [markdown]
# ## 5. Knowing when to stop (13 points)
#
# The last epoch need not be the best. *Early stopping* remembers the parameters with the lowest validation loss so far.
# Since the curve is noisy, it doesn't give up at the first rise. It waits until `patience` epochs in a row have failed
# to set a new record, and then goes back to the parameters that it remembered.


# %%
def early_stopping(losses, patience):
    """Replays early stopping on a list of validation losses, where losses[t] is the loss after t epochs.

    An epoch sets a record only if its loss is strictly below all earlier ones; epoch 0 is the first record.
    Training stops at the first epoch that is `patience` (1 or more) epochs after the latest record, or else at
    the last epoch in the list. Later losses are never seen.

    Returns the pair of integers (best, stop): the epoch whose parameters are kept, and the last epoch that is run.
    """
    # BEGIN SOLUTION
    best = 0
    for epoch, loss in enumerate(losses):
        if loss < losses[best]:
            best = epoch
        elif epoch - best == patience:
            return best, epoch
    return best, len(losses) - 1
    # END SOLUTION


# %%
check("early_stopping")

# %%
# EXPERIMENT
losses = curves[0.1][1]
best, stop = early_stopping(losses, patience=5)
plt.plot(range(1, len(losses)), losses[1:], marker=".", label="rate 0.1")
plt.axvline(best, color="green", label=f"kept: epoch {best}")
plt.axvline(stop, color="red", linestyle=":", label=f"stopped: epoch {stop}")
plt.xlabel("epoch")
plt.ylabel("validation loss")
plt.legend()
plt.show()

# %% [markdown]
# **Question.** You report the validation loss at the green line as the kept network's loss on new digits. Over many
# repeats of the whole experiment, each with a fresh validation set, how would such reports compare with the truth?
#
# - (a) Too low on average, since the same rows chose the epoch
# - (b) Right on average, since no gradient came from those rows
# - (c) Too high on average, since the network had not converged
# - (d) Right on average, since patience smooths the noise away

# %%
stopping_estimate = "a"  # SOLUTION

# %%
check("stopping_estimate")

# %% [markdown]
# **Question.** At rate 0.1, the validation loss at epoch 40 is far above the training loss. Which of these changes,
# each made alone, would you expect to make that difference clearly smaller? Give all that apply, as a list of letters.
#
# - (a) Training for 200 epochs, not 40
# - (b) Training on 20,000 digits, not 1,000
# - (c) Validating on 10,000 digits, not 2,000
# - (d) Starting from another random seed
# - (e) Training for 4 epochs, not 40

# %%
smaller_gap = ["b", "e"]  # SOLUTION

# %%
check("smaller_gap")

# %% [markdown]
# **Question.** A network with 3 hidden units is trained on all 50,000 digits until its loss stops falling. It misreads
# 19% of the training digits and 20% of the validation digits. Which change would help most?
#
# - (a) Collecting ten times as many digits
# - (b) Training for ten times as many epochs
# - (c) Using ten times as many hidden units
# - (d) Adding a penalty on large weights
#
# And what in those figures tells you so?
#
# - (a) Validation is worse than training, which points to variance
# - (b) Both errors are high and close, which points to bias
# - (c) The loss has stopped falling, which points to overfitting
# - (d) Both errors are far above zero, which points to noisy labels

# %%
narrow_change = "c"  # SOLUTION
narrow_reason = "b"  # SOLUTION

# %%
check("narrow")

# %% [markdown]
# ## 6. Restarts and local minima (6 points)
#
# The loss of logistic regression is a single bowl, so it hardly matters where you start. A network's has *plateaus*,
# which descent crosses slowly, and *local minima*, which it can't leave. The smallest example is XOR: four corners of
# a square, with opposite corners in the same class. Two hidden units are enough to represent it exactly. Below, each
# width is trained from 30 random starts, and each step uses all four points.

# %%
# EXPERIMENT
xor = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]), np.array([0, 1, 1, 0])
fig, axes = plt.subplots(1, 3, figsize=(11, 3.3), sharey=True)
for ax, width in zip(axes, (2, 4, 16), strict=True):
    fits = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        run, _ = loss_curves(init_params(2, width, 2, rng), xor, xor, 0.3, 4, 300, rng)
        ax.plot(run, color="C0", alpha=0.4)
        fits += run[-1] < 0.1
    ax.set(title=f"{width} units: {fits} of 30 runs fit", xlabel="step", ylim=(0, 1))
axes[0].set_ylabel("training loss")
plt.show()

# %% [markdown]
# **Question.** Take a typical run of the left panel whose loss is still far above zero at step 300. Which describes
# it? You can find out by changing the experiment.
#
# - (a) Its gradient is large, and ten times as many steps would make it fit
# - (b) Its gradient is large, and ten times as many steps would not help
# - (c) Its gradient is tiny, and ten times as many steps would make it fit
# - (d) Its gradient is tiny, and ten times as many steps would not help

# %%
plateau = "d"  # SOLUTION

# %%
check("plateau")

# %% [markdown]
# **Question.** One remedy is to train several times and keep the best run. Suppose that each run succeeds with
# probability 0.2, independently. What is the smallest number of runs that gives at least a 95% chance of one or more
# successes?

# %%
runs_needed = 14  # SOLUTION

# %%
check("restarts")

# %% [markdown]
# **Question.** On MNIST, ten restarts of a wide network all reach nearly the same loss, yet they misread somewhat
# different digits. Averaging their ten probabilities usually beats any one of them. Which part of the error does the
# averaging mainly remove?
#
# - (a) The bias that comes from having one hidden layer
# - (b) The variance that comes from the optimiser's random draws
# - (c) The variance that comes from which digits were collected
# - (d) The noise that comes from wrongly labelled digits

# %%
averaging = "b"  # SOLUTION

# %%
check("averaging")

# %% [markdown]
# ## 7. Read handwritten digits (20 points)
#
# Now put it all together. The grader calls your `train` on the 50,000 training images, and measures the error of the
# result on 10,000 images that you have never seen.
#
# | Held-out error at most | 25% | 10% | 5% | **2.5%** |
# |---|---|---|---|---|
# | Points | 3 | 6 | 9 | **15** |
#
# - You have **60 seconds of CPU time** on one core, for training and predicting together. A good recipe needs under 10.
# - The grader secretly swaps the ten labels about. So learn from the arguments, inside `train`: saved weights, and this
#   notebook's `train_labels` and `validation_labels`, will be wrong there.
# - Use your own NumPy network. A library's model or automatic differentiation earns no marks.
# - It runs on your own functions from above, so get their checks passing first.
#
# **A recipe.** The well-known one, 64 hidden units at a constant rate of 0.1, is still at about 2.5% after 100 epochs,
# so it passes or fails by luck. Do better. Use 256 hidden units or more, and batches of about 64. Start with a rate of
# about 0.5, which a batch of that size can bear, and lower it every epoch towards 0, so that the weights settle.
# Six to ten epochs are then enough.
#
# An error measured on 10,000 digits is uncertain by about 0.3 percentage points either way, so aim for **2.3% or
# less** on the validation digits. If training is slow, see whether float64 has crept in: it spreads to all that it
# touches. Even a rate taken from `np.linspace` brings it, so pass `float(rate)`.


# %%
class Network:
    """Trained parameters, wrapped so that the grader can ask for predictions."""

    def __init__(self, params):
        self.params = params

    def predict(self, images):
        """The likeliest label for each image. Takes bytes of shape (n, 28, 28), and returns shape (n,)."""
        return forward(self.params, prepare(images))[1].argmax(axis=1)


# %%
def train(images, labels):
    """Learns from bytes of shape (n, 28, 28) and integer labels in 0..9, shape (n,).

    Returns a Network, or any other object with the same `predict`.
    """
    # BEGIN SOLUTION
    X, rng, epochs = prepare(images), np.random.default_rng(), 6
    params = init_params(X.shape[1], 256, 10, rng)
    for epoch in range(epochs):
        params = sgd_epoch(params, X, labels, 0.5 * (1 - epoch / epochs), 64, rng)
    return Network(params)
    # END SOLUTION


# %%
# EXPERIMENT
network = train(train_images, train_labels)
guesses = network.predict(validation_images)
print(f"Training error {np.mean(network.predict(train_images) != train_labels):.2%}")
print(f"Validation error {np.mean(guesses != validation_labels):.2%}")

fig, axes = plt.subplots(2, 12, figsize=(11, 2.6))
for ax, row in zip(axes.flat, np.flatnonzero(guesses != validation_labels), strict=False):
    ax.imshow(validation_images[row], cmap="gray_r")
    ax.set_title(f"{validation_labels[row]} as {guesses[row]}", fontsize=10)
    ax.axis("off")
fig.suptitle("Some digits that it misreads")
plt.show()

# %% [markdown]
# What error do you expect on the held-out digits? Type it as a fraction, such as `0.04` for 4%. It earns no marks: your
# report shows it beside the measured error. The check trains your network once more, and tries it on the validation
# digits.

# %%
claimed_error = 0.021  # SOLUTION

# %%
check("digits")

# %% [markdown]
# **Written question (5 points).** In about 150 words: give the training and validation errors of your final recipe, and
# of one that differs from it in a single choice. Use them to say what limits your network now (bias, variance or
# unfinished optimisation), and what you would try next. Why might the grader's figure differ from your validation
# error?

# %% [markdown]
# <!-- BEGIN SOLUTION report -->
# With 256 hidden units and a rate falling from 0.5 over six epochs, the network misreads about 0.5% of the training
# digits and 2.1% of the validation digits. With 32 hidden units and nothing else changed, the figures are about 2% and
# 3.3%. The narrow network can't fit even its training rows well, so widening it removed bias.
#
# The wide network's training error is small, so neither more units nor more epochs has much left to remove. Most
# of its error is the gap between the two figures, which is variance. More data would help most, so next I would make
# some, by moving each training image by a pixel.
#
# The grader uses other digits, and an error near 2% on 10,000 of them has a standard error of 0.14 percentage points.
# Its run also starts from other random weights. Lastly, I chose the recipe on the validation digits, which makes that
# figure slightly optimistic.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 8. Extra credit: 2% (8 points)
#
# Reach a held-out error of **2% or less**, under the same rules and with another 60 seconds. There are no lower tiers,
# so leave room for luck: aim for 1.8% on the validation digits. Some things to try:
#
# - **More data for nothing.** A digit moved by a pixel is still that digit. Move the images afresh in each epoch.
# - **Momentum.** Step along a running sum of gradients: $v \leftarrow 0.9\,v + \partial L / \partial\theta$, then
#   $\theta \leftarrow \theta - \eta v$. It needs a smaller rate.
# - **Label smoothing.** Replace $Y$ by $0.9\,Y + 0.01$, so that the network gains nothing from extreme confidence.
#
# Give any new functions new names, so that your earlier answers stay as they are.


# %%
def train_better(images, labels):
    """Takes and returns the same things as `train`."""
    # BEGIN SOLUTION
    rng, epochs = np.random.default_rng(), 6
    params = init_params(images[0].size, 256, 10, rng)
    moved = np.empty_like(images)
    for epoch in range(epochs):
        # Each of 100 random groups moves by up to a pixel. The borders are blank, so wrapping round does no harm.
        for group in np.array_split(rng.permutation(len(images)), 100):
            moved[group] = np.roll(images[group], rng.integers(-1, 2, size=2), axis=(1, 2))
        params = sgd_epoch(params, prepare(moved), labels, 0.5 * (1 - epoch / epochs), 64, rng)
    return Network(params)
    # END SOLUTION


# %%
check("better_digits")

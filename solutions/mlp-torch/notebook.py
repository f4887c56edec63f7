# %% [markdown]
# # Neural networks in PyTorch
#
# Once you have derived backpropagation by hand, you have earned the right never to do it again. PyTorch records what
# you compute and differentiates it for you, so that trying a deeper network or a new idea takes a line or two. What it
# can't do is tell you whether the idea helped, and most of its classic bugs raise no error at all.
#
# You will build a network of any depth, write its training and evaluation loops, choose a learning rate, and fight
# overfitting with weight decay and dropout. Then you will train on 50,000 handwritten digits. You need the `torch`
# package, but no GPU: keep everything on the CPU, where the grader runs it.
#
# **Marks.** There are 100 core points and 10 of extra credit. Allow 3 to 5 hours. `check("...")` runs the public tests
# only; hidden tests, on other inputs, decide the marks. For a concept question, `check` looks only at the form of your
# answer. Cells that start with `# EXPERIMENT` are yours: change them and add more, as they are not graded. Keep every
# long run in such a cell.

# %%
import math

import matplotlib.pyplot as plt
import numpy as np
import torch
import torch._dynamo  # optimisers load this on first use, which takes a second or two
import torch.nn.functional as F
from torch import nn

from autograder import check

# %% [markdown]
# MNIST's images are 28 × 28 bytes, from 0 for paper to 255 for ink. We have 50,000 to train on and 10,000 to validate
# on, and the grader keeps another 10,000 to itself.

# %%
with np.load("data/mnist.npz") as mnist:
    train_images, train_labels = mnist["x_train"], mnist["y_train"]
    validation_images, validation_labels = mnist["x_validation"], mnist["y_validation"]

# %% [markdown]
# ## 1. Tensors (5 points)
#
# A tensor is PyTorch's array, and it is stricter about types than NumPy is. Layers hold `float32` weights and refuse
# `float64` inputs, and class labels should be `int64`. Inputs of about unit size also matter, since the default
# starting weights assume them.


# %%
def to_tensors(images, labels):
    """Converts NumPy bytes of shape (n, height, width), and NumPy integer labels of shape (n,).

    Returns the pair of tensors (X, y). X is float32, of shape (n, height * width): each image read row by row, and
    divided by 255. y is int64, of shape (n,).
    """
    # BEGIN SOLUTION
    X = torch.tensor(images, dtype=torch.float32).flatten(start_dim=1)
    return X.div_(255), torch.tensor(labels, dtype=torch.int64)
    # END SOLUTION


# %%
check("tensors")

# %% [markdown]
# The early experiments use a small sample, so that each takes seconds and overfitting is easy to see.


# %%
def small_sample():
    """1,000 training digits and 2,000 validation digits, each as a pair (X, y)."""
    return (
        to_tensors(train_images[:1000], train_labels[:1000]),
        to_tensors(validation_images[:2000], validation_labels[:2000]),
    )


def minibatches(X, y, size):
    """Yields one epoch's batches (X, y), in a fresh random order. The last may be smaller than the others."""
    for rows in torch.randperm(len(y)).split(size):
        yield X[rows], y[rows]


# %% [markdown]
# ## 2. A network is a module (13 points)
#
# A multilayer perceptron with layer sizes $d_0, d_1, \dots, d_m$ starts from $h_0 = x$ and computes
#
# $$h_l = \operatorname{dropout}\big(\operatorname{ReLU}(W_l h_{l-1} + b_l)\big) \quad \text{for } 0 < l < m, \qquad
# z = W_m h_{m-1} + b_m .$$
#
# The outputs $z$ are raw scores, or *logits*. There is no softmax, because `F.cross_entropy` applies its own. Dropout
# is the subject of section 7. For now, use `nn.Dropout(p)`, which does nothing when `p` is 0.
#
# A subclass of `nn.Module` calls `super().__init__()`, makes its layers, and says in `forward` how to use them. A layer
# that you assign to an attribute is *registered*: `model.parameters()` finds its weights, and `model.train()` and
# `model.eval()` reach it. For a number of layers that varies, look up `nn.Sequential` and `nn.ModuleList`.


# %%
class MLP(nn.Module):
    def __init__(self, sizes, dropout=0.0):
        """One nn.Linear for each neighbouring pair in sizes, a list of two or more widths such as [784, 64, 10].

        Every layer but the last is followed by a ReLU, and by dropout with probability `dropout`.
        """
        # BEGIN SOLUTION
        super().__init__()
        layers = []
        for inputs, outputs in zip(sizes[:-2], sizes[1:-1], strict=True):
            layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]
        self.layers = nn.Sequential(*layers, nn.Linear(sizes[-2], sizes[-1]))
        # END SOLUTION

    def forward(self, X):
        """The logits for X, shape (n, sizes[0]). Returns shape (n, sizes[-1])."""
        # BEGIN SOLUTION
        return self.layers(X)
        # END SOLUTION


# %%
check("module")

# %% [markdown]
# **Question.** How many numbers does `MLP([784, 100, 50, 10], dropout=0.5)` have to learn? Work it out on paper, and
# compare it with the size of our small sample.

# %%
parameter_count = 84060  # SOLUTION

# %%
check("count")

# %% [markdown]
# ## 3. Automatic differentiation (6 points)
#
# If a tensor has `requires_grad` set, PyTorch records everything that is computed from it. Calling `backward()` on a
# single number then *adds* that number's gradient to the tensor's `grad`. (`torch.autograd.grad` returns the gradient
# instead.) This works for any tensor, not only for weights. The gradient of a class's logit with respect to the image,
# $\partial z_c / \partial x$, shows where more ink would make the network keener on that class.


# %%
def pixel_gradient(model, x, label):
    """The gradient of the logit of class `label`, an int, with respect to one input x, a tensor of shape (d,).

    model is any module from (n, d) to (n, k), already in evaluation mode. Returns shape (d,), signs included.
    """
    # BEGIN SOLUTION
    x = x.detach().requires_grad_()
    (slope,) = torch.autograd.grad(model(x[None])[0, label], x)
    return slope
    # END SOLUTION


# %%
check("autograd")

# %% [markdown]
# ## 4. Training and evaluating (18 points)
#
# An *optimiser* holds a model's parameters, and its `step()` moves them according to whatever is in their `grad`. So
# each batch needs a forward pass, the mean cross-entropy, a backward pass and a step. Three details are easy to miss.
#
# - Gradients accumulate until something clears them: see `optimiser.zero_grad()`.
# - A module is in training mode or in evaluation mode, and stays there until `train()` or `eval()` is called. Dropout
#   acts only in training mode. Each of your two functions may be handed a model in either mode.
# - A loss tensor drags its recorded history along with it. `loss.item()` is the plain number.


# %%
def train_epoch(model, optimiser, batches):
    """Takes one optimiser step on the mean cross-entropy of each batch, in order, in training mode.

    batches yields pairs (X, y). It can be read only once, and has no len.
    Returns the mean loss per example, as a float, using the losses of the forward passes that you trained on.
    Batches may differ in size.
    """
    # BEGIN SOLUTION
    model.train()
    total, count = 0.0, 0
    for X, y in batches:
        optimiser.zero_grad()
        loss = F.cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        total += loss.item() * len(y)
        count += len(y)
    return total / count
    # END SOLUTION


# %%
check("loop")


# %%
def evaluate(model, X, y):
    """Measures the model, in evaluation mode, on X, shape (n, d), and y, shape (n,).

    Returns two floats: (the mean cross-entropy, the fraction of rows whose largest logit is not the label's).
    No gradient is needed, so `with torch.no_grad():` saves time and memory.
    """
    # BEGIN SOLUTION
    model.eval()
    with torch.no_grad():
        logits = model(X)
    return F.cross_entropy(logits, y).item(), (logits.argmax(dim=1) != y).float().mean().item()
    # END SOLUTION


# %%
check("evaluate")

# %% [markdown]
# Time to train something, and to ask it what it looks for. More ink on a red pixel raises the true class's logit, and
# more ink on a blue one lowers it.

# %%
# EXPERIMENT
torch.manual_seed(0)
(X_small, y_small), (X_check, y_check) = small_sample()
model = MLP([784, 64, 10])
optimiser = torch.optim.Adam(model.parameters(), lr=0.003)
for _ in range(10):
    train_epoch(model, optimiser, minibatches(X_small, y_small, 50))
print(f"Validation error {evaluate(model, X_check, y_check)[1]:.1%}")

fig, axes = plt.subplots(2, 8, figsize=(10, 2.8))
for (above, below), x, label in zip(axes.T, X_check, y_check.tolist(), strict=False):
    slope = pixel_gradient(model, x.clone(), label).detach()
    above.imshow(x.reshape(28, 28), cmap="gray_r")
    below.imshow(slope.reshape(28, 28), cmap="RdBu_r", vmin=-slope.abs().max(), vmax=slope.abs().max())
    above.set_title(label)
    above.axis("off")
    below.axis("off")
plt.show()

# %% [markdown]
# ## 5. Learning rates (9 points)
#
# That run used *Adam*, which keeps running means of each parameter's gradient, $m$, and squared gradient, $v$, and
# steps
#
# $$\theta \leftarrow \theta - \eta\, \frac{m}{\sqrt{v} + \varepsilon} .$$
#
# The size of the gradient cancels, so each parameter moves by up to about $\eta$ a step. A rate that suits plain SGD
# therefore says little about what suits Adam. A cheap way to find out is to train briefly at rates a factor of ten
# apart.

# %%
RATES = [1e-5, 1e-4, 1e-3, 1e-2, 1e-1]


def rate_sweep():
    """For each of RATES, the pair (training loss, validation loss) after three epochs of Adam."""
    sample, validation = small_sample()
    losses = []
    for rate in RATES:
        torch.manual_seed(0)
        model = MLP([784, 64, 10])
        optimiser = torch.optim.Adam(model.parameters(), lr=rate)
        for _ in range(3):
            train_epoch(model, optimiser, minibatches(*sample, 50))
        losses.append((evaluate(model, *sample)[0], evaluate(model, *validation)[0]))
    return losses


# %%
# EXPERIMENT
plt.semilogx(RATES, rate_sweep(), marker="o", label=["training", "validation"])
plt.axhline(math.log(10), color="grey", linestyle=":", label="guessing evenly")
plt.xlabel("learning rate")
plt.ylabel("cross-entropy after three epochs")
plt.legend()
plt.show()

# %% [markdown]
# **Question.** You have time for one finer sweep, with the same three epochs. Around which rate does your plot tell you
# to centre it?
#
# - (a) $10^{-1}$
# - (b) $10^{-2}$
# - (c) $10^{-3}$
# - (d) $10^{-4}$
# - (e) $10^{-5}$

# %%
best_rate = "b"  # SOLUTION

# %%
check("best_rate")

# %% [markdown]
# No single rate is best throughout. Large steps make quick progress at first, but later they keep the weights bouncing
# about the minimum. A *cosine schedule* glides from a peak rate down to zero, as the share $t$ of training that is done
# goes from 0 to 1:
#
# $$\eta(t) = \eta_\text{peak}\, \frac{1 + \cos \pi t}{2} .$$
#
# An optimiser keeps its settings in `optimiser.param_groups`: a list with one dict for each group of parameters, where
# the rate is under `"lr"`.


# %%
def set_rate(optimiser, peak, progress):
    """Sets the rate of every parameter group to η(progress), for progress in [0, 1]. Returns nothing."""
    # BEGIN SOLUTION
    for group in optimiser.param_groups:
        group["lr"] = peak * (1 + math.cos(math.pi * progress)) / 2
    # END SOLUTION


# %%
check("schedule")

# %% [markdown]
# ## 6. Weight decay (19 points)
#
# With far more parameters than examples, a network can memorise its training set. *Weight decay* resists, by shrinking
# the weights a little at every step, so that only those that the data keeps asking for stay large:
#
# $$\theta \leftarrow (1 - \eta\lambda)\,\theta - \eta\, \frac{m}{\sqrt{v} + \varepsilon} .$$
#
# This is `torch.optim.AdamW`, with $\lambda$ as its `weight_decay`. (Plain `Adam` has an argument of the same name,
# which adds $\lambda\theta$ to the gradient instead. That is then divided by $\sqrt{v}$, and acts quite differently.)
#
# Biases only shift a unit's threshold, so it is usual to spare them. In place of the parameters, an optimiser accepts a
# list of groups, such as `[{"params": some, "lr": 0.1}, {"params": others}]`. A group takes the optimiser's default for
# any setting that it leaves out.


# %%
def make_optimiser(model, rate, decay):
    """An AdamW optimiser for all the parameters of any model made of linear layers, with learning rate `rate`.

    The weight matrices have weight decay `decay`, and the bias vectors have none at all.
    """
    # BEGIN SOLUTION
    weights = [parameter for parameter in model.parameters() if parameter.ndim > 1]
    biases = [parameter for parameter in model.parameters() if parameter.ndim == 1]
    groups = [{"params": weights, "weight_decay": decay}, {"params": biases, "weight_decay": 0.0}]
    return torch.optim.AdamW(groups, lr=rate)
    # END SOLUTION


# %%
check("optimiser")


# %%
def plot_decay(decays, training, validation):
    """Draws the training losses and the validation losses against the decays: three lists of one length.

    Put the decay on a logarithmic x axis, label both axes, and add a legend that tells the two curves apart.
    """
    # BEGIN SOLUTION
    _, ax = plt.subplots()
    ax.plot(decays, training, marker="o", label="training")
    ax.plot(decays, validation, marker="o", label="validation")
    ax.set(xlabel="weight decay λ", ylabel="cross-entropy", xscale="log")
    ax.legend()
    # END SOLUTION


# %%
check("plot")

# %%
DECAYS = [0.001, 0.01, 0.1, 1, 10]


def decay_sweep():
    """The lists (training losses, validation losses) after 30 epochs at each of DECAYS."""
    sample, validation = small_sample()
    on_train, on_validation = [], []
    for decay in DECAYS:
        torch.manual_seed(0)
        model = MLP([784, 64, 10])
        optimiser = make_optimiser(model, 0.005, decay)
        for _ in range(30):
            train_epoch(model, optimiser, minibatches(*sample, 50))
        on_train.append(evaluate(model, *sample)[0])
        on_validation.append(evaluate(model, *validation)[0])
    return on_train, on_validation


# %%
# EXPERIMENT
plot_decay(DECAYS, *decay_sweep())
plt.show()

# %% [markdown]
# **Question.** Going by your plot, which decay should give the lowest loss on new digits?
#
# - (a) 0.001
# - (b) 0.01
# - (c) 0.1
# - (d) 1
# - (e) 10

# %%
best_decay = "d"  # SOLUTION

# %%
check("best_decay")

# %% [markdown]
# **Question.** Compare the network at $\lambda = 10$ with the one at $\lambda = 0.001$. What has the strong decay done?
#
# - (a) Raised the bias, and lowered the variance
# - (b) Lowered the bias, and raised the variance
# - (c) Raised the bias, and raised the variance
# - (d) Lowered the bias, and lowered the variance
#
# Which observation is the best evidence of what happened to the *variance*?
#
# - (a) The height of the validation curve has changed
# - (b) The height of the training curve has changed
# - (c) The gap between the curves has changed
# - (d) The number of parameters has not changed

# %%
strong_decay_effect = "a"  # SOLUTION
strong_decay_evidence = "c"  # SOLUTION

# %%
check("strong_decay")

# %% [markdown]
# **Question.** Suppose that you repeat the sweep with 50,000 training digits, and the same network, rate, batch size
# and number of epochs. Which would you expect? Give all that apply, as a list of letters.
#
# - (a) At $\lambda = 0.1$, the gap between the two losses is narrower than before
# - (b) The decay with the lowest validation loss is larger than before
# - (c) At $\lambda = 10$, the training loss is far lower than before
# - (d) The lowest validation loss of the sweep is lower than before
# - (e) At $\lambda = 0.001$, the training loss is higher than before

# %%
more_data = ["a", "d", "e"]  # SOLUTION

# %%
check("more_data")

# %% [markdown]
# ## 7. Dropout (10 points)
#
# Dropout attacks overfitting another way. During training, each entry of a hidden layer is set to zero with probability
# $p$, independently for every unit and every example, so no unit can count on any other. The survivors are scaled up
# so that each entry keeps its expected value:
#
# $$\tilde h = \begin{cases} 0 & \text{with probability } p, \\ h / (1 - p) & \text{otherwise.} \end{cases}$$
#
# In evaluation mode, the layer passes its input on as it is. Write it once yourself, to see that there is no more to
# it.


# %%
def apply_dropout(H, p, training):
    """Dropout on a tensor H of shape (n, h), for 0 <= p < 1. `training` is True in training mode.

    Returns shape (n, h), with a fresh random mask on each call.
    Write it from scratch: nn.Dropout, F.dropout and torch.dropout earn no marks here.
    """
    # BEGIN SOLUTION
    if not training:
        return H
    return H * (torch.rand_like(H) >= p) / (1 - p)
    # END SOLUTION


# %%
check("dropout")

# %% [markdown]
# Here is the same network trained without dropout and with it, and with no weight decay.

# %%
# EXPERIMENT
sample, validation = small_sample()
fig, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True)
for ax, p in zip(axes, (0.0, 0.5), strict=True):
    torch.manual_seed(0)
    model = MLP([784, 128, 10], dropout=p)
    optimiser = make_optimiser(model, 0.003, 0.0)
    history = []
    for _ in range(40):
        running = train_epoch(model, optimiser, minibatches(*sample, 50))
        history.append((running, evaluate(model, *sample)[0], evaluate(model, *validation)[0]))
    names = ["training rows, from train_epoch", "training rows, from evaluate", "validation rows"]
    ax.semilogy(range(1, 41), history, label=names)
    ax.set(title=f"dropout {p}: validation loss ends at {history[-1][2]:.2f}", xlabel="epoch")
axes[0].set_ylabel("cross-entropy")
axes[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))
plt.show()

# %% [markdown]
# **Question.** Late in the run with dropout, the two curves for the *training* rows are far apart. What is the main
# reason?
#
# - (a) `evaluate` runs after the epoch, when the weights have improved
# - (b) `evaluate` scales the hidden units up, which sharpens the logits
# - (c) `train_epoch` measures a network with some of its units missing
# - (d) `train_epoch` measures small batches, whose mean loss is higher

# %%
two_losses = "c"  # SOLUTION

# %%
check("two_losses")

# %% [markdown]
# ## 8. Read handwritten digits (20 points)
#
# Now put it all together. The grader calls your `train` on the 50,000 training images, and measures the error of the
# result on 10,000 images that you have never seen.
#
# | Held-out error at most | 25% | 10% | 5% | **2.5%** |
# |---|---|---|---|---|
# | Points | 3 | 6 | 9 | **15** |
#
# - You have **60 seconds of CPU time** on one core, for training and predicting together. A good recipe needs under 10.
#   To see the grader's speed, call `torch.set_num_threads(1)` in an experiment.
# - The grader secretly swaps the ten labels about. So learn from the arguments, inside `train`: saved weights, and this
#   notebook's `train_labels` and `validation_labels`, will be wrong there.
# - Train a PyTorch network. A model from scikit-learn earns no marks.
# - It runs on your own functions from above, so get their checks passing first.
#
# **A recipe.** Adam at a constant rate tends to hover about 2.5%, so it passes or fails by luck. Do better. Use 256
# hidden units or more, batches of 128 or 256, and your cosine schedule with a peak of about 0.005, setting the rate
# before each epoch. Six to ten epochs are then enough. Settings that won on 1,000 digits need not win on 50,000.
#
# An error measured on 10,000 digits is uncertain by about 0.3 percentage points either way, so aim for **2.3% or
# less** on the validation digits.


# %%
class Classifier:
    """A trained model, wrapped so that the grader can ask for predictions."""

    def __init__(self, model):
        self.model = model

    def predict(self, images):
        """The likeliest label for each image. Takes NumPy bytes of shape (n, 28, 28), and returns shape (n,)."""
        X, _ = to_tensors(images, np.zeros(len(images), int))
        self.model.eval()
        with torch.no_grad():
            return self.model(X).argmax(dim=1).numpy()


# %%
def train(images, labels):
    """Learns from NumPy bytes of shape (n, 28, 28), and NumPy integer labels in 0..9, shape (n,).

    Returns a Classifier, or any other object with the same `predict`.
    """
    # BEGIN SOLUTION
    X, y = to_tensors(images, labels)
    peak, epochs = 0.006, 5
    model = MLP([X.shape[1], 256, 10])
    optimiser = make_optimiser(model, peak, 0.02)
    for epoch in range(epochs):
        set_rate(optimiser, peak, epoch / epochs)
        train_epoch(model, optimiser, minibatches(X, y, 256))
    return Classifier(model)
    # END SOLUTION


# %%
# EXPERIMENT
classifier = train(train_images, train_labels)
guesses = classifier.predict(validation_images)
print(f"Training error {np.mean(classifier.predict(train_images) != train_labels):.2%}")
print(f"Validation error {np.mean(guesses != validation_labels):.2%}")

wrong = guesses != validation_labels
plt.hist2d(guesses[wrong], validation_labels[wrong], bins=np.arange(11) - 0.5, cmap="Reds")
plt.gca().set(xlabel="read as", ylabel="true digit", xticks=range(10), yticks=range(10), aspect="equal")
plt.colorbar(label="misread validation digits")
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
# **Written question (5 points).** Train your recipe on all 50,000 digits with and without one regulariser, dropout or
# weight decay, a few times each. In about 150 words: give the training and validation errors, say whether the
# difference is more than luck, and use bias and variance to compare the effect with what you saw on 1,000 digits.

# %% [markdown]
# <!-- BEGIN SOLUTION report -->
# I trained 784-256-10 for five epochs, three times without dropout and three times with p = 0.5. Without it, the
# training error was 0.4% and the validation error 2.0% each time. With it, they were 1.4%, and 2.1 to 2.4%. Every run
# with dropout was worse than every run without, so the direction is probably real. But the difference is only about a
# quarter of a percentage point, and each error has a standard error of 0.14, so I don't trust its size.
#
# On 1,000 digits the network had memorised its rows, so its error was nearly all variance, and dropout helped. Fifty
# times the data has already removed most of that variance. Dropout still narrows the gap, from 1.6 points to 0.9, but
# it adds a point of training error: in five epochs, the thinned network underfits. The bias now costs more than the
# variance saves. With a longer run or a smaller p, I would expect the balance to tip back.
# <!-- END SOLUTION -->

# %% [markdown]
# ## 9. Extra credit: a network that is a picture (10 points)
#
# A picture is a function from a pixel's position to its brightness, so a network can learn one. Given the raw
# coordinates, though, an MLP learns smooth trends quickly and fine detail very slowly. *Positional encoding* hands it
# the detail ready made. With $L$ frequencies, each coordinate $u$ becomes the $1 + 2L$ features
#
# $$u, \quad \sin(2^l \pi u), \quad \cos(2^l \pi u) \qquad \text{for } l = 0, 1, \dots, L - 1 .$$
#
# The same trick lets a network store a whole 3D scene, and a close relative tells a transformer where each word stands.


# %%
def encode(coordinates, frequencies):
    """The positional encoding of a float32 tensor of shape (n, d), with L = frequencies, which may be 0.

    Returns a tensor of shape (n, d * (1 + 2L)). The columns may come in any fixed order.
    """
    # BEGIN SOLUTION
    angles = [2**level * math.pi * coordinates for level in range(frequencies)]
    return torch.cat([coordinates, *map(torch.sin, angles), *map(torch.cos, angles)], dim=1)
    # END SOLUTION


# %%
check("encoding")

# %% [markdown]
# Now fit an `MLP` with one output to the encoded coordinates, by minimising the mean squared error. Two hidden layers
# of 64 units, and 300 to 500 steps of Adam on all the pixels at once, at a rate of about 0.01, will do. Subtract the
# mean brightness first, or the rush to learn it can switch ReLUs off for good. And mind the shapes: subtracting a
# tensor of shape `(n,)` from one of shape `(n, 1)` gives `(n, n)`.
#
# The grader makes a 56 × 56 picture of four other digits, calls `fit_picture(coordinates, brightness)` on three
# quarters of its pixels, and measures the root mean squared error (RMSE) on the rest. It uses your default for
# `frequencies`, so set that to the value that you find best. It secretly adds a constant to the brightness, so don't
# clip or squash your output. You have 20 seconds of CPU time, and a library's interpolation earns no marks.
#
# | Held-out RMSE at most | 0.18 | **0.14** |
# |---|---|---|
# | Points | 2 | **4** |


# %%
class Picture:
    """A trained model with one output, its number of frequencies, and the mean to add back to that output."""

    def __init__(self, model, frequencies, mean):
        self.model, self.frequencies, self.mean = model, frequencies, float(mean)

    def predict(self, coordinates):
        """The brightness at NumPy coordinates of shape (n, 2). Returns shape (n,)."""
        features = encode(torch.tensor(coordinates, dtype=torch.float32), self.frequencies)
        self.model.eval()
        with torch.no_grad():
            return self.model(features)[:, 0].numpy() + self.mean


# %%
def fit_picture(coordinates, brightness, frequencies=5):
    """Learns from NumPy arrays: coordinates in [0, 1), shape (n, 2), and their brightness, shape (n,).

    Returns a Picture, or any other object with the same `predict`.
    """
    # BEGIN SOLUTION
    features = encode(torch.tensor(coordinates, dtype=torch.float32), frequencies)
    wanted = torch.tensor(brightness - brightness.mean(), dtype=torch.float32)
    model = MLP([features.shape[1], 64, 64, 1])
    peak, steps = 0.01, 300
    optimiser = torch.optim.Adam(model.parameters())
    for step in range(steps):
        set_rate(optimiser, peak, step / steps)
        optimiser.zero_grad()
        F.mse_loss(model(features)[:, 0], wanted).backward()
        optimiser.step()
    return Picture(model, frequencies, brightness.mean())
    # END SOLUTION


# %%
check("picture")

# %%
# EXPERIMENT
picture = np.block([[train_images[0], train_images[1]], [train_images[2], train_images[5]]]) / 255
positions, brightness = np.indices((56, 56)).reshape(2, -1).T / 56, picture.ravel()
seen = np.random.default_rng(0).random(len(brightness)) < 0.75

fig, axes = plt.subplots(1, 4, figsize=(12, 3.6))
axes[0].imshow(picture, cmap="gray_r")
axes[0].set_title("the picture")
for ax, frequencies in zip(axes[1:], (0, 5, 12), strict=True):
    torch.manual_seed(0)
    painted = fit_picture(positions[seen], brightness[seen], frequencies).predict(positions)
    on_seen, on_unseen = (np.sqrt(np.mean((painted - brightness)[rows] ** 2)) for rows in (seen, ~seen))
    ax.imshow(painted.reshape(56, 56), cmap="gray_r", vmin=0, vmax=1)
    ax.set_title(f"L = {frequencies}\nRMSE {on_seen:.3f} seen, {on_unseen:.3f} unseen", fontsize=10)
for ax in axes:
    ax.axis("off")
plt.show()

# %% [markdown]
# **Question.** On the unseen pixels, both $L = 0$ and $L = 12$ do worse than $L = 5$. What is mainly wrong with each?
#
# - (a) Both have too much bias
# - (b) Both have too much variance
# - (c) $L = 0$ has too much variance, and $L = 12$ too much bias
# - (d) $L = 0$ has too much bias, and $L = 12$ too much variance

# %%
frequencies_diagnosis = "d"  # SOLUTION

# %%
check("frequencies")

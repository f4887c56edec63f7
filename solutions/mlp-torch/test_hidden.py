import contextlib
import functools
import itertools
from pathlib import Path

import numpy as np
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_labelled,
    assert_number,
    assert_plotted,
    assert_returns_tensors,
    assert_scale,
    assert_that,
    classification_target,
    draw,
    regression_target,
    set_gradients,
    set_parameters,
    taking_tensors,
    torch_beside,
)

# Expected values are worked out in NumPy, so that nothing that the notebook does to torch can change them.
LIBRARY_DROPOUT = ["torch.nn.functional.dropout", "torch.dropout"]
CLASSIFIERS = ["sklearn.neural_network", "sklearn.neighbors.KNeighborsClassifier", "sklearn.svm.SVC"]
INTERPOLATORS = [
    "scipy.interpolate.griddata",
    "scipy.interpolate.RBFInterpolator",
    "sklearn.neighbors.KNeighborsRegressor",
]
HELD_OUT = Path(__file__).with_name("held_out_mnist.npz")


def random_layers(rng, sizes):
    return [(rng.normal(0, 0.7, (m, n)), rng.normal(0, 0.7, m)) for n, m in itertools.pairwise(sizes)]


def unpaired(layers):
    return list(itertools.chain(*layers))


def network(torch, layers, input_dropout=0.0):
    """A ReLU network that owes nothing to the student's MLP. An input dropout of 1 makes its mode show."""
    modules = [torch.nn.Dropout(input_dropout)]
    for W, _ in layers:
        modules += [torch.nn.Linear(W.shape[1], W.shape[0]), torch.nn.ReLU()]
    model = torch.nn.Sequential(*modules[:-1])
    set_parameters(model, unpaired(layers))
    return model


def logits(layers, X, masks=None):
    for (W, b), mask in zip(layers[:-1], masks or itertools.repeat(1), strict=False):
        X = np.maximum(X @ W.T + b, 0) * mask
    return X @ layers[-1][0].T + layers[-1][1]


def losses(Z, y):
    return np.logaddexp.reduce(Z, axis=1) - Z[np.arange(len(y)), y]


def loaded(model, layers):
    """Puts the layers into the student's model. All their shapes differ, so the order of registration is free."""
    by_shape = {array.shape: array for array in unpaired(layers)}
    shapes = [as_array(parameter).shape for parameter in model.parameters()]
    message = "`parameters()` should find one weight matrix and one bias for each pair of neighbouring sizes."
    assert_that(sorted(shapes) == sorted(by_shape), message, observed=sorted(shapes))
    set_parameters(model, [by_shape[shape] for shape in shapes])
    return model


@pytest.mark.question("tensors", hint="Take the sizes from the argument, and divide by 255 whatever the images hold.")
def test_tensor_values(student, rng):
    """Images of any size are flattened and scaled, and the labels are kept."""
    images, labels = rng.integers(200, size=(6, 3, 5), dtype=np.uint8), rng.integers(10, size=6, dtype=np.uint8)
    assert_close(student.to_tensors(images, labels), (images.reshape(6, 15) / 255, labels))


@pytest.mark.question("tensors", hint="NumPy's division gives float64, and a tensor keeps the type of its array.")
def test_tensor_types(student, rng):
    """X is a float32 tensor and y is an int64 tensor."""
    images, labels = rng.integers(256, size=(4, 28, 28), dtype=np.uint8), rng.integers(10, size=4, dtype=np.uint8)
    assert_returns_tensors(student.to_tensors, images, labels, hint="Look up `torch.tensor`.")
    X, y = student.to_tensors(images, labels)
    types = [str(as_array(X, (4, 784)).dtype), str(as_array(y, (4,)).dtype)]
    assert_equal(types, ["float32", "int64"], name="The pair of types")


@pytest.mark.question(
    "module", hint="Register every layer. The last one has nothing after it: no ReLU, and no softmax."
)
@pytest.mark.parametrize("sizes", [[5, 3], [4, 7, 3], [3, 8, 6, 5, 4]], ids=["none", "one", "three"])
def test_logits(student, rng, sizes):
    """The logits are right, with no hidden layer, with one and with three."""
    layers, X = random_layers(rng, sizes), rng.normal(size=(9, sizes[0]))
    model = loaded(student.MLP(sizes), layers)
    assert_close(taking_tensors(model)(X), logits(layers, X), name="The model's output")


@pytest.mark.question("module", hint="`eval()` reaches registered modules only. `F.dropout` has to be told the mode.")
def test_no_dropout_in_evaluation(student, rng):
    """Dropout does nothing in evaluation mode."""
    layers, X = random_layers(rng, [4, 9, 7, 3]), rng.normal(size=(9, 4))
    model = loaded(student.MLP([4, 9, 7, 3], dropout=0.5), layers)
    model.eval()
    difference = as_array(taking_tensors(model)(X), (9, 3), name="The model's output") - logits(layers, X)
    assert_that(np.abs(difference).max() < 1e-3, "The logits are wrong in evaluation mode.", observed="evaluation")


@pytest.mark.question("module", hint="Dropout, with the given probability, follows each hidden layer and nothing else.")
def test_dropout_in_training(student, rng):
    """In training mode, dropout acts on every hidden layer."""
    # Positive numbers keep every unit on. The rarest output has a chance of 1.5%, so 3,000 rows show them all.
    layers, x = [(np.abs(W) + 0.2, np.abs(b)) for W, b in random_layers(rng, [4, 3, 2, 5])], np.ones(4)
    masks = np.array(list(itertools.product([0, 1 / 0.6], repeat=5)))
    possible = logits(layers, x, [masks[:, :3], masks[:, 3:]])
    model = loaded(student.MLP([4, 3, 2, 5], dropout=0.4), layers)
    model.train()
    outputs = as_array(taking_tensors(model)(np.tile(x, (3000, 1))), (3000, 5), name="The model's output")
    matches = np.abs(outputs[:, None] - possible).max(axis=2) < 1e-3
    assert_that(matches.any(axis=1).all(), "No choice of dropped units gives these logits.", observed="impossible")
    assert_that(matches.any(axis=0).all(), "Some hidden units are never dropped.", observed="never dropped")


@pytest.mark.question("autograd", hint="Differentiate the logit of the given class itself, and keep the signs.")
@pytest.mark.parametrize("label", [0, 2])
def test_pixel_gradient(student, rng, label):
    """The gradient is right for a network with a hidden layer."""
    layers, x = random_layers(rng, [6, 12, 4]), rng.normal(size=6)
    (W1, b1), (W2, _) = layers
    model = network(torch_beside(student.pixel_gradient), layers).eval()
    assert_close(taking_tensors(student.pixel_gradient)(model, x, label), (W2[label] * (W1 @ x + b1 > 0)) @ W1)


def run_epoch(student, rng, batch_sizes, input_dropout=0.0):
    """The student's (loss, parameters) after an epoch of SGD on a linear model, and what they should be."""
    torch, [(W, b)] = torch_beside(student.train_epoch), random_layers(rng, [4, 3])
    batches = [(rng.normal(size=(n, 4)), rng.integers(3, size=n)) for n in batch_sizes]
    model = network(torch, [(W, b)], input_dropout).eval()
    loss = taking_tensors(student.train_epoch)(model, torch.optim.SGD(model.parameters(), lr=0.4), batches)
    seen = []
    for X, y in batches:
        X = X * (1 - input_dropout)
        Z = X @ W.T + b
        seen.extend(losses(Z, y))
        dZ = (np.exp(Z - np.logaddexp.reduce(Z, axis=1, keepdims=True)) - np.eye(3)[y]) / len(y)
        W, b = W - 0.4 * dZ.T @ X, b - 0.4 * dZ.sum(axis=0)
    return (loss, list(model.parameters())), (np.mean(seen), [W, b])


@pytest.mark.question("loop", weight=2, hint="Each step should use that batch's gradient alone, taken from raw logits.")
def test_steps(student, rng):
    """The parameters end where one step for each batch should leave them."""
    (_, parameters), (_, expected) = run_epoch(student, rng, [5, 5, 5, 2])
    assert_close(parameters, expected, name="The trained model")


@pytest.mark.question("loop", hint="A batch's loss is a mean already, and a short batch should count for less.")
def test_mean_loss(student, rng):
    """The result is the mean loss per example, when batches differ in size."""
    (loss, _), (expected, _) = run_epoch(student, rng, [9, 1])
    assert_close(loss, expected, rtol=1e-4, name="The mean loss")


@pytest.mark.question("loop", hint="`evaluate` leaves the model in evaluation mode. What undoes that?")
def test_training_mode(student, rng):
    """Dropout is on, even if the model arrives in evaluation mode."""
    (_, parameters), (_, expected) = run_epoch(student, rng, [6], input_dropout=1.0)
    assert_close(parameters, expected, name="The trained model")


def check_evaluation(student, rng, input_dropout):
    layers, X = random_layers(rng, [5, 8, 4]), rng.normal(size=(23, 5))
    Z = logits(layers, X)
    y = np.where(np.arange(23) < 15, Z.argmax(axis=1), rng.integers(4, size=23))
    model = network(torch_beside(student.evaluate), layers, input_dropout)
    expected = losses(Z, y).mean(), np.mean(Z.argmax(axis=1) != y)
    assert_close(taking_tensors(student.evaluate)(model, X, y), expected, rtol=1e-4, name="The pair (loss, error)")


@pytest.mark.question("evaluate", hint="The loss is a mean, from raw logits. The error is a fraction, of wrong rows.")
def test_loss_and_error(student, rng):
    """The loss and the error are right."""
    check_evaluation(student, rng, 0.0)


@pytest.mark.question("evaluate", hint="`no_grad` stops the recording of gradients, but it doesn't change the mode.")
def test_evaluation_mode(student, rng):
    """Dropout is off, even if the model arrives in training mode."""
    check_evaluation(student, rng, 1.0)


@pytest.mark.question("schedule", hint="Work from `peak`, not from the present rate, and visit every group.")
@pytest.mark.parametrize("groups", [1, 3])
def test_schedule(student, rng, groups):
    """The rate follows the cosine from start to end, with one parameter group and with several."""
    torch, peak = torch_beside(student.set_rate), float(rng.uniform(0.01, 0.1))
    optimiser = torch.optim.SGD([{"params": torch.nn.Linear(1, 1).parameters()} for _ in range(groups)], lr=1.0)
    for progress in (0.0, 0.2, 0.7, 1.0):
        student.set_rate(optimiser, peak, progress)
        rates = [group["lr"] for group in optimiser.param_groups]
        expected = [peak * np.cos(np.pi * progress / 2) ** 2] * groups
        assert_close(rates, expected, atol=1e-7, name="The list of the groups' rates")


def one_step(student, layers, slopes, rate, decay):
    model = network(torch_beside(student.make_optimiser), layers)
    optimiser = student.make_optimiser(model, rate, decay)
    set_gradients(model, slopes)
    optimiser.step()
    return list(model.parameters())


@pytest.mark.question("optimiser", hint="Use AdamW, whose default decay is not 0, and look at every layer.")
def test_decay_spares_biases(student, rng):
    """With no gradient, every weight matrix shrinks and no bias does."""
    layers = random_layers(rng, [3, 5, 4, 2])
    after = one_step(student, layers, [0 * array for array in unpaired(layers)], 0.5, 0.3)
    assert_close(after, unpaired((0.85 * W, b) for W, b in layers), name="The model after one step")


@pytest.mark.question("optimiser", hint="The biases are spared the decay, but they still have to learn.")
def test_everything_learns(student, rng):
    """Every parameter takes an AdamW step at the given rate."""
    layers = random_layers(rng, [3, 5, 2])
    slopes = [rng.choice([-3.0, -0.5, 0.5, 3.0], array.shape) for array in unpaired(layers)]
    # Adam's first step is the rate times the sign of the gradient.
    decayed = unpaired((0.9 * W, b) for W, b in layers)
    expected = [array - 0.05 * np.sign(slope) for array, slope in zip(decayed, slopes, strict=True)]
    assert_close(one_step(student, layers, slopes, 0.05, 2.0), expected, atol=2e-3, name="The model after one step")


@pytest.mark.question("plot", weight=3, hint="Draw both lists against the decays that are passed in.")
def test_plot_data(student, rng):
    """Both curves are drawn against the decays."""
    decays, (training, validation) = [0.003, 0.03, 0.3, 3], rng.uniform(0.1, 2, (2, 4)).tolist()
    plot = draw(student.plot_decay, decays, training, validation)
    assert_plotted(plot, decays, training, what="the training losses against the decays")
    assert_plotted(plot, decays, validation, what="the validation losses against the decays")


@pytest.mark.question("plot", hint="A reader needs both axis labels, a legend, and a logarithmic decay axis.")
def test_plot_is_readable(student):
    """The plot has labels, a legend and a logarithmic decay axis."""
    plot = draw(student.plot_decay, [0.5, 5], [0.1, 0.7], [0.4, 0.8])
    assert_labelled(plot, legend=2)
    assert_scale(plot, x="log")


def dropped(student, H, p, training=True):
    result = assert_from_scratch(taking_tensors(student.apply_dropout), H, p, training, forbid=LIBRARY_DROPOUT)
    return as_array(result, H.shape, name="The result of `apply_dropout()`")


@pytest.mark.question("dropout", hint="Scale in training mode only, by one over the chance of surviving.")
def test_dropout_scale(student, rng):
    """Survivors are scaled up in training mode, and nothing changes in evaluation mode."""
    H = rng.uniform(1, 2, (30, 20)) * rng.choice([-1, 1], (30, 20))
    factors = np.unique((dropped(student, H, 0.2) / H).round(3))
    assert_close(factors, [0, 1.25], name="The set of factors that entries are multiplied by")
    assert_close(dropped(student, H, 0.2, training=False), H, name="The result in evaluation mode")
    assert_close(dropped(student, H, 0.0), H, name="The result for p = 0")


@pytest.mark.question("dropout", hint="p is the chance of being dropped. Draw afresh for every entry, on every call.")
def test_dropout_mask(student):
    """Each entry is dropped with probability p, independently of other rows, columns and calls."""
    first, second = (dropped(student, np.ones((200, 200)), 0.3) == 0 for _ in range(2))
    # With 40,000 entries, these bounds are eight standard errors out or more.
    assert_between(round(first.mean(), 1), 0.3, 0.3, name="The share of entries dropped")
    pairs = {"rows": first[1:] & first[:-1], "columns": first[:, 1:] & first[:, :-1], "calls": first & second}
    for what, both in pairs.items():
        assert_that(abs(both.mean() - 0.09) < 0.03, f"Different {what} don't get independent masks.", observed=what)


@pytest.mark.question(
    "encoding", hint="Keep the coordinates themselves, and double the frequency at each level from π."
)
@pytest.mark.parametrize(("d", "frequencies"), [(2, 5), (3, 3), (2, 0)])
def test_encode(student, rng, d, frequencies):
    """The features are right, for any number of coordinates and frequencies."""
    U = rng.random((7, d))
    waves = [wave(2**level * np.pi * U) for level in range(frequencies) for wave in (np.sin, np.cos)]
    expected = np.hstack([U, *waves])
    features = as_array(taking_tensors(student.encode)(U, frequencies), expected.shape, name="The encoding")
    found = np.abs(features[:, :, None] - expected[:, None, :]).max(axis=0).min(axis=0) < 1e-3
    assert_that(found.all(), "Some of the features are missing from the encoding.", observed=found)


@pytest.mark.question("count")
def test_count(student):
    """How many parameters does the network have?"""
    why = {
        83900: "That counts the weights. Each unit after the input has a bias as well.",
        84050: "The output layer has biases too.",
        42030: "Dropout silences different units for each example. It removes no parameters.",
        84844: "The inputs are not units with parameters of their own, so they have no biases.",
    }
    explanation = "A layer from m to n units has (m + 1)n parameters: 78,500 + 5,050 + 510."
    assert_number(student.parameter_count, 84060, within=0.5, why=why, explanation=explanation)


def own_best(answer, key, options, validation_losses):
    """The option that the student's own sweep supports. It is a second chance, so it runs only if one is needed."""
    with contextlib.suppress(Exception):
        if answer != key:
            return [options[as_array(validation_losses(), (len(options),)).argmin()]]
    return []


@pytest.mark.question("best_rate")
def test_best_rate(student):
    """Where should a finer sweep of rates be centred?"""
    own = own_best(student.best_rate, "b", "edcba", lambda: [pair[1] for pair in student.rate_sweep()])
    why = {
        "a": "That is a usual rate for plain SGD. Adam moves each weight by about the rate, and that is too far.",
        "c": "That is Adam's default, but a default isn't a measurement. Where is your validation curve lowest?",
        "d": "Small steps are safe, but sixty of them have hardly moved the network from its start.",
        "e": "The two curves agree there only because the network has learnt next to nothing.",
    }
    explanation = "The validation loss is lowest near 0.01. Smaller rates haven't got far, and 0.1 overshoots."
    assert_choice(student.best_rate, "b", also=own, why=why, explanation=explanation)


@pytest.mark.question("best_decay")
def test_best_decay(student):
    """Which decay generalises best?"""
    own = own_best(student.best_decay, "d", "abcde", lambda: student.decay_sweep()[1])
    why = {
        "a": "That gives the lowest training loss, by memorising. Which curve speaks for new digits?",
        "b": "That is AdamW's default, but over so few steps it hardly shrinks the weights at all.",
        "c": "That helps a little. Is the validation curve still falling there?",
        "e": "That gives the smallest gap, but a small gap is no use when both losses are high.",
    }
    explanation = "The validation loss is lowest at 1, where the network can still fit but can no longer memorise."
    assert_choice(student.best_decay, "d", also=own, why=why, explanation=explanation)


@pytest.mark.question("strong_decay")
def test_strong_decay(student):
    """What does very strong decay do, and how can you tell?"""
    why = {
        "b": "That is what more freedom does. Decay takes freedom away.",
        "c": "A higher validation loss doesn't mean that both parts grew. Look at the gap between the curves.",
        "d": "A network with less bias would fit its own training rows better. Does this one?",
    }
    explanation = "Tiny weights can follow neither the sample's quirks nor the digits themselves."
    assert_choice(student.strong_decay_effect, "a", why=why, explanation=explanation)
    why = {
        "a": "The validation loss mixes bias with variance. It takes the other curve to separate them.",
        "b": "That shows how well the network can fit its own rows, which speaks of bias.",
        "d": "Variance depends on which weights training can reach, not only on how many there are.",
    }
    explanation = "The training loss reflects bias, and the gap reflects variance."
    assert_choice(student.strong_decay_evidence, "c", why=why, explanation=explanation)


@pytest.mark.question("more_data")
def test_more_data(student):
    """How does the sweep change with fifty times the data?"""
    why = {
        "b": "Decay trades bias for less variance. With more data, is there more variance to remove, or less?",
        "c": "That decay keeps the weights too small to fit 1,000 digits. More digits are no easier to fit.",
    }
    explanation = (
        "More rows are harder to memorise: training loss rises, validation loss falls, and less decay is needed."
    )
    assert_choice(student.more_data, {"a", "d", "e"}, why=why, explanation=explanation)


@pytest.mark.question("two_losses")
def test_two_losses(student):
    """Why do two losses on the same training rows differ?"""
    why = {
        "a": "That holds without dropout too, yet in the left panel the two curves soon run together.",
        "b": "The scaling happens in training mode. In evaluation mode, dropout passes its input on as it is.",
        "d": "The mean over all batches is the mean over all rows, whatever the batch size.",
    }
    explanation = "The running loss is taken in training mode, on thinned networks. Compare losses in evaluation mode."
    assert_choice(student.two_losses, "c", why=why, explanation=explanation)


@pytest.mark.question("frequencies")
def test_frequencies(student):
    """What goes wrong with too few frequencies, and with too many?"""
    why = {
        "a": "A model with too much bias fits even the pixels that it has seen badly. Is that so for both?",
        "b": "Too much variance means doing much better on seen pixels than on unseen ones. Is that so for both?",
        "c": "Compare each model's two errors. Which one has the gap?",
    }
    explanation = "Raw coordinates blur seen and unseen pixels alike. Very fast waves let the network memorise pixels."
    assert_choice(student.frequencies_diagnosis, "d", why=why, explanation=explanation)


@functools.cache
def digits():
    with np.load("data/mnist.npz") as mnist, np.load(HELD_OUT) as secret:
        return (mnist["x_train"], mnist["y_train"]), (secret["x"], secret["y"])


@pytest.mark.question("digits")
def test_held_out_error(student):
    """Error on digits that the network has never seen."""
    rows, held_out = digits()
    classification_target(
        lambda images, labels: assert_from_scratch(student.train, images, labels, forbid=CLASSIFIERS),
        train=rows,
        held_out=held_out,
        tiers={0.25: 0.2, 0.10: 0.4, 0.05: 0.6, 0.025: 1.0},
        claimed=getattr(student, "claimed_error", None),
        hint="Learn from the arguments. If the training error is over 1%, widen, regularise less or train for longer.",
    )


@pytest.mark.question("picture")
def test_picture(student):
    """RMSE on the unseen pixels of a new picture."""
    with np.load(HELD_OUT) as secret:
        picture = secret["x"][:4].reshape(2, 2, 28, 28).swapaxes(1, 2).ravel() / 255
    positions, unseen = np.indices((56, 56)).reshape(2, -1).T / 56, np.random.default_rng(81).permutation(56 * 56) < 784
    regression_target(
        lambda where, brightness: assert_from_scratch(student.fit_picture, where, brightness, forbid=INTERPOLATORS),
        train=(positions[~unseen], picture[~unseen]),
        held_out=(positions[unseen], picture[unseen]),
        tiers={0.18: 0.5, 0.14: 1.0},
        hint="Encode the coordinates, centre the brightness, and compare it with outputs of the same shape.",
    )

import numpy as np
import pytest

from autograder.testing import (
    as_array,
    assert_choice_form,
    assert_close,
    assert_equal,
    assert_from_scratch,
    assert_labelled,
    assert_number_form,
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

LIBRARY_DROPOUT = ["torch.nn.functional.dropout", "torch.dropout"]
X, Y = np.array([[1.0, 0.0], [0.0, 1.0]]), np.array([0, 1])


def one_layer(torch):
    """A linear model with two inputs and two classes."""
    model = torch.nn.Linear(2, 2)
    set_parameters(model, [[[1.0, 2.0], [0.0, -1.0]], [0.5, 0.5]])
    return model


@pytest.mark.question("tensors")
def test_to_tensors(student):
    """One 2 × 2 image becomes one float32 row, and its label an int64."""
    images, labels = np.array([[[0, 51], [102, 255]]], np.uint8), np.array([7], np.uint8)
    assert_returns_tensors(student.to_tensors, images, labels)
    pair = student.to_tensors(images, labels)
    assert_close(pair, (np.array([[0.0, 0.2, 0.4, 1.0]]), np.array([7])))
    assert_equal([str(as_array(part).dtype) for part in pair], ["float32", "int64"], name="The pair of types")


@pytest.mark.question("module")
def test_module(student):
    """MLP([3, 4, 2]) registers two layers, and turns five rows into five pairs of logits."""
    model = student.MLP([3, 4, 2])
    shapes = sorted(as_array(parameter).shape for parameter in model.parameters())
    assert_that(shapes == [(2,), (2, 4), (4,), (4, 3)], f"`parameters()` finds tensors of these shapes: {shapes}.")
    as_array(taking_tensors(model)(np.ones((5, 3))), (5, 2), name="The model's output")


@pytest.mark.question("autograd")
def test_pixel_gradient(student):
    """For a linear model, the gradient is that class's weights."""
    model = one_layer(torch_beside(student.pixel_gradient))
    assert_close(taking_tensors(student.pixel_gradient)(model, np.array([0.3, 0.7]), 1), [0.0, -1.0])


@pytest.mark.question("loop")
def test_train_epoch(student):
    """Two batches move a linear model to the right place, and give the right loss."""
    torch = torch_beside(student.train_epoch)
    model = one_layer(torch)
    loss = taking_tensors(student.train_epoch)(model, torch.optim.SGD(model.parameters(), lr=0.5), [(X, Y), (X, Y)])
    assert_close(model.bias, [0.1823, 0.8177], atol=1e-3, name="The bias after training")
    assert_close(loss, 1.5060, atol=1e-3, name="The mean loss")


@pytest.mark.question("evaluate")
def test_evaluate(student):
    """A linear model gets one row of two wrong."""
    model = one_layer(torch_beside(student.evaluate))
    assert_close(taking_tensors(student.evaluate)(model, X, Y), (1.6809, 0.5), atol=1e-3)


@pytest.mark.question("schedule")
def test_set_rate(student):
    """Halfway through, the rate is half of its peak."""
    torch = torch_beside(student.set_rate)
    optimiser = torch.optim.SGD(one_layer(torch).parameters(), lr=1.0)
    student.set_rate(optimiser, 0.2, 0.5)
    assert_close(optimiser.param_groups[0]["lr"], 0.1, name="The optimiser's rate")


@pytest.mark.question("optimiser")
def test_make_optimiser(student):
    """With no gradient, a step shrinks the weights and leaves the biases alone."""
    model = one_layer(torch_beside(student.make_optimiser))
    optimiser = student.make_optimiser(model, 0.1, 2.0)
    set_gradients(model, [np.zeros((2, 2)), np.zeros(2)])
    optimiser.step()
    assert_close(model.weight, [[0.8, 1.6], [0.0, -0.8]], name="The weight matrix")
    assert_close(model.bias, [0.5, 0.5], name="The bias")


@pytest.mark.question("plot")
def test_plot(student):
    """Both curves are drawn, on labelled axes."""
    plot = draw(student.plot_decay, [0.1, 1, 10], [0.1, 0.2, 0.3], [0.6, 0.5, 0.4])
    assert_plotted(plot, [0.1, 1, 10], [0.1, 0.2, 0.3], what="the training losses")
    assert_plotted(plot, [0.1, 1, 10], [0.6, 0.5, 0.4], what="the validation losses")
    assert_labelled(plot, legend=2)
    assert_scale(plot, x="log")


@pytest.mark.question("dropout")
def test_dropout(student):
    """At p = 0.5, ones become zeros and twos in training mode, and stay ones in evaluation mode."""
    dropout, H = taking_tensors(student.apply_dropout), np.ones((10, 10))
    dropped = as_array(assert_from_scratch(dropout, H, 0.5, True, forbid=LIBRARY_DROPOUT), (10, 10))
    assert_close(np.unique(dropped), [0.0, 2.0], name="The set of values in training mode")
    assert_close(dropout(H, 0.5, False), H, name="The result in evaluation mode")


@pytest.mark.question("encoding")
def test_encode(student):
    """One coordinate and two frequencies give five features."""
    features = as_array(taking_tensors(student.encode)(np.array([[0.25]]), 2), (1, 5))
    assert_close(np.sort(features[0]), [0, 0.25, 0.7071, 0.7071, 1], atol=1e-4, name="The sorted row of features")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        pytest.param(name, options, marks=pytest.mark.question(question, title=f"`{name}` names one option."))
        for question, name, options in [
            ("best_rate", "best_rate", "abcde"),
            ("best_decay", "best_decay", "abcde"),
            ("strong_decay", "strong_decay_effect", "abcd"),
            ("strong_decay", "strong_decay_evidence", "abcd"),
            ("two_losses", "two_losses", "abcd"),
            ("frequencies", "frequencies_diagnosis", "abcd"),
        ]
    ],
)
def test_one_option(student, name, options):
    assert_choice_form(getattr(student, name), options)


@pytest.mark.question("more_data")
def test_several_options(student):
    """`more_data` names one or more options."""
    assert_choice_form(student.more_data, "abcde", several=True)


@pytest.mark.question("count")
def test_a_number(student):
    """`parameter_count` is a number."""
    assert_number_form(student.parameter_count)


@pytest.mark.question("digits")
def test_validation_error(student):
    """Error on the validation digits."""
    with np.load("data/mnist.npz") as mnist:
        rows, validation = ((mnist[f"x_{part}"], mnist[f"y_{part}"]) for part in ("train", "validation"))
    classification_target(
        student.train, train=rows, held_out=validation, tiers={0.25: 0.2, 0.10: 0.4, 0.05: 0.6, 0.025: 1.0}
    )


@pytest.mark.question("picture")
def test_picture(student):
    """RMSE on the unseen pixels of a picture of four validation digits."""
    with np.load("data/mnist.npz") as mnist:
        a, b, c, d = mnist["x_validation"][:4] / 255
    positions, brightness = np.indices((56, 56)).reshape(2, -1).T / 56, np.block([[a, b], [c, d]]).ravel()
    seen, unseen = np.split(np.random.default_rng(0).permutation(56 * 56), [42 * 56])
    regression_target(
        student.fit_picture,
        train=(positions[seen], brightness[seen]),
        held_out=(positions[unseen], brightness[unseen]),
        tiers={0.18: 0.5, 0.14: 1.0},
    )

import numpy as np
import pytest
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier
from support.reference import ROOT, load_reference

torch = pytest.importorskip("torch")


@pytest.fixture
def course():
    torch.manual_seed(0)
    return load_reference("mlp-torch")


def test_training_and_evaluation_agree_with_scikit_learn(course):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(40, 5)), np.arange(40) % 3
    model = course.MLP([5, 8, 6, 3]).double()
    twin = MLPClassifier(
        (8, 6), solver="sgd", alpha=0, momentum=0, learning_rate_init=0.3, batch_size=15, shuffle=False
    )
    twin.partial_fit(X, y, classes=range(3))
    arrays = [parameter.detach().numpy().T.copy() for parameter in model.parameters()]
    twin.coefs_, twin.intercepts_ = arrays[::2], arrays[1::2]
    optimiser, rows = torch.optim.SGD(model.parameters(), lr=0.3), (torch.tensor(X), torch.tensor(y))
    for _ in range(3):
        loss = course.train_epoch(model, optimiser, zip(*(part.split(15) for part in rows), strict=True))
        assert loss == pytest.approx(twin.partial_fit(X, y).loss_)
    assert course.evaluate(model, *rows) == pytest.approx((log_loss(y, twin.predict_proba(X)), 1 - twin.score(X, y)))


def test_the_schedule_agrees_with_torch(course):
    ours, theirs = (torch.optim.SGD(course.MLP([1, 1]).parameters(), lr=0.2) for _ in range(2))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(theirs, 7)
    for step in range(8):
        course.set_rate(ours, 0.2, step / 7)
        assert ours.param_groups[0]["lr"] == pytest.approx(schedule.get_last_lr()[0])
        theirs.step()
        schedule.step()


def test_dropout_agrees_with_torch(course):
    H = torch.ones(300, 300)
    ours, theirs = course.apply_dropout(H, 0.3, True), torch.nn.functional.dropout(H, 0.3)
    torch.testing.assert_close(ours.unique(), theirs.unique())
    assert ours.mean().item() == pytest.approx(theirs.mean().item(), abs=0.02)


def test_the_experiments_show_what_the_questions_say(course):
    model = course.MLP([784, 100, 50, 10], dropout=0.5)
    assert sum(parameter.numel() for parameter in model.parameters()) == course.parameter_count
    assert course.RATES[np.argmin([pair[1] for pair in course.rate_sweep()])] == 0.01
    training, validation = np.array(course.decay_sweep())
    assert course.DECAYS[validation.argmin()] == 1
    assert training[-1] > training[0] + 0.5
    assert validation[-1] - training[-1] < (validation[0] - training[0]) / 2


def test_too_few_frequencies_underfit_and_too_many_overfit(course):
    brightness = np.hstack(course.train_images[:4]).ravel() / 255
    positions = np.indices((28, 112)).reshape(2, -1).T / 112
    seen = np.random.default_rng(0).random(len(brightness)) < 0.75
    errors = {}
    for frequencies in (0, 6, 16):
        misses = course.fit_picture(positions[seen], brightness[seen], frequencies).predict(positions) - brightness
        errors[frequencies] = [np.sqrt(np.mean(misses[rows] ** 2)) for rows in (seen, ~seen)]
    assert errors[0][0] > errors[6][1]
    assert errors[16][0] < errors[6][1] < errors[16][1]


def test_adam_reproduces_the_known_errors(course):
    """784-256-10 with Adam errs 2.4 to 2.5% after 5 epochs and 2.1 to 2.3% after 8; the standard error is 0.15%."""
    with np.load(ROOT / "solutions/mlp-torch/held_out_mnist.npz") as held_out:
        unseen = course.to_tensors(held_out["x"], held_out["y"])
    rows, model = course.to_tensors(course.train_images, course.train_labels), course.MLP([784, 256, 10])
    optimiser, errors = course.make_optimiser(model, 0.001, 0.0), []
    for _ in range(8):
        course.train_epoch(model, optimiser, course.minibatches(*rows, 128))
        errors.append(course.evaluate(model, *unseen)[1])
    assert errors[4] == pytest.approx(0.0245, abs=0.005)
    assert errors[7] == pytest.approx(0.022, abs=0.004)

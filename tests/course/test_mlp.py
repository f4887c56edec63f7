import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, softmax
from sklearn.neural_network import MLPClassifier
from support.reference import ROOT, load_reference


@pytest.fixture(scope="module")
def mlp():
    return load_reference("mlp")


@pytest.fixture(scope="module")
def held_out():
    with np.load(ROOT / "solutions/mlp/held_out_mnist.npz") as secret:
        return secret["x"], secret["y"]


def twin(params, X, y, **settings):
    """scikit-learn's network, holding the same parameters."""
    model = MLPClassifier(len(params["b1"]), alpha=0, **settings).partial_fit(X, y, classes=range(len(params["b2"])))
    model.coefs_, model.intercepts_ = ([params[kind + layer].copy() for layer in "12"] for kind in "Wb")
    return model


def test_softmax_and_loss_agree_with_scipy(mlp):
    Z = np.random.default_rng(0).normal(size=(6, 4)) * np.array([[1], [1], [10], [100], [1000], [5000]])
    y = np.arange(6) % 4
    np.testing.assert_allclose(mlp.softmax(Z), softmax(Z, axis=1), atol=1e-12)
    assert mlp.cross_entropy(Z, y) == pytest.approx(-log_softmax(Z, axis=1)[np.arange(6), y].mean())


def test_numerical_gradient_agrees_with_scipy(mlp):
    def f(w):
        return np.exp(w[0] * w[1]) + np.sin(w[2])

    w = np.array([0.3, -1.2, 2.0])
    np.testing.assert_allclose(mlp.numerical_gradient(f, w), approx_fprime(w, f), atol=1e-6)


def test_descent_agrees_with_scikit_learn(mlp):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(30, 5)), np.arange(30) % 3
    params = {name: rng.normal(size=value.shape) for name, value in mlp.init_params(5, 7, 3, rng).items()}
    model = twin(params, X, y, solver="sgd", momentum=0, learning_rate_init=0.2, batch_size=30)
    on_train, _ = mlp.loss_curves(params, (X, y), (X, y), 0.2, 30, 5, rng)
    for _ in range(5):
        model.partial_fit(X, y)
        params = mlp.sgd_epoch(params, X, y, 0.2, 30, rng)
    np.testing.assert_allclose(on_train[:-1], model.loss_curve_[1:])
    np.testing.assert_allclose(params["W1"], model.coefs_[0])
    np.testing.assert_allclose(mlp.softmax(mlp.forward(params, X)[1]), model.predict_proba(X))


def test_only_the_output_bias_moves_from_zero(mlp):
    rng = np.random.default_rng(2)
    zeros = {name: 0 * value for name, value in mlp.init_params(784, 8, 10, rng).items()}
    moved = mlp.sgd_epoch(zeros, *mlp.small_train, 0.1, 10, rng)
    assert [name for name, value in moved.items() if value.any()] == ["b2"]


def test_the_curves_show_what_the_questions_say(mlp):
    curves = mlp.compare_rates()
    (slow_train, slow), (quick_train, quick), (_, wild) = curves[0.01], curves[0.1], curves[1]
    assert slow[-1] + 0.02 < quick[-1] < wild[-1]
    assert quick_train[-1] < slow_train[-1]
    assert quick[4] - quick_train[4] < 0.8 * (quick[-1] - quick_train[-1])
    assert mlp.early_stopping(quick, 5)[1] < 40


def test_stuck_runs_on_xor_stay_stuck(mlp):
    xor = np.array([[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]]), np.array([0, 1, 1, 0])
    for seed in (0, 4):
        rng = np.random.default_rng(seed)
        params = mlp.init_params(2, 2, 2, rng)
        for _ in range(3000):
            params = mlp.sgd_epoch(params, *xor, 0.3, 4, rng)
        assert mlp.cross_entropy(mlp.forward(params, xor[0])[1], xor[1]) > 0.3
        assert max(np.abs(slope).max() for slope in mlp.gradients(params, *xor).values()) < 0.01


def test_the_well_known_recipe_lands_on_the_top_tier(mlp, held_out):
    """784-64-10 with SGD at 0.1 errs about 2.5% after 100 epochs."""
    rng, X = np.random.default_rng(0), mlp.prepare(mlp.train_images)
    params = mlp.init_params(784, 64, 10, rng)
    for _ in range(100):
        params = mlp.sgd_epoch(params, X, mlp.train_labels, 0.1, 200, rng)
    images, labels = held_out
    assert np.mean(mlp.Network(params).predict(images) != labels) == pytest.approx(0.025, abs=0.003)


def test_adam_reproduces_the_known_errors(mlp, held_out):
    """784-256-10 with Adam errs 2.4 to 2.5% after 5 epochs and 2.1 to 2.3% after 8; the standard error is 0.15%."""
    rng, X = np.random.default_rng(3), mlp.prepare(mlp.train_images)
    params = mlp.init_params(784, 256, 10, rng)
    means, squares = ({name: np.zeros_like(value) for name, value in params.items()} for _ in range(2))
    errors, step = [], 0
    images, labels = held_out
    for _ in range(8):
        for batch in rng.permutation(len(X)).reshape(-1, 200):
            step += 1
            rate = 0.001 * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            for name, slope in mlp.gradients(params, X[batch], mlp.train_labels[batch]).items():
                means[name] += 0.1 * (slope - means[name])
                squares[name] += 0.001 * (slope**2 - squares[name])
                params[name] -= rate * means[name] / (np.sqrt(squares[name]) + 1e-8)
        errors.append(np.mean(mlp.Network(params).predict(images) != labels))
    assert errors[4] == pytest.approx(0.0245, abs=0.004)
    assert errors[7] == pytest.approx(0.022, abs=0.004)

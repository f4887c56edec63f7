import numpy as np
import pytest

from autograder.testing import (
    as_array,
    assert_between,
    assert_choice,
    assert_close,
    assert_from_scratch,
    classification_target,
)

SHARED = np.array([7654321.0, 1.0, 5.0])


@pytest.mark.question("centre")
def test_centre(student, reference, rng):
    """Centring takes the mean away."""
    for x in (SHARED, rng.normal(size=6)):
        assert_close(student.centre(x), reference.centre(x), hint="Subtract the mean.")


@pytest.mark.question("spread")
def test_spread(student):
    """The spread is the standard deviation."""
    assert np.allclose(assert_from_scratch(student.spread, SHARED, forbid=["numpy.std", "statistics"]), SHARED.std())


@pytest.mark.question("spread")
def test_spread_of_random_numbers(student, rng):
    """The same for any numbers."""
    x = rng.normal(size=9)
    assert_close(student.spread(x), x.std())


@pytest.mark.question("column")
def test_total(student):
    """The column adds up."""
    assert student.total == 12


@pytest.mark.question("choice")
def test_choice(student):
    """One option."""
    assert_choice(student.choice, "b", why={"a": "Stable is not unbiased."})


@pytest.mark.question("several")
def test_several(student):
    """Several options."""
    assert_choice(student.several, {"a", "c"})


@pytest.mark.question("sample")
def test_sample(student):
    """Two samples are independent."""
    first, second = as_array(student.sample(500), (500,)), as_array(student.sample(500), (500,))
    assert_between(np.corrcoef(first, second)[0, 1], -0.25, 0.25)


@pytest.mark.question("model")
def test_model(student, rng):
    """Held-out error."""
    X = rng.uniform(0, 3, size=(400, 1))
    y = X[:, 0].astype(int)
    classification_target(
        student.Model, train=(X[:200], y[:200]), held_out=(X[200:], y[200:]), tiers={0.2: 0.5, 0.05: 1}
    )


@pytest.mark.question("free")
def test_free(student):
    """Worth nothing."""
    assert student.free

import numpy as np
import pytest

from autograder.testing import assert_close


@pytest.mark.question("centre")
def test_centre_example(student):
    """1, 2, 3 becomes -1, 0, 1."""
    assert_close(student.centre(np.array([1.0, 2.0, 3.0])), [-1.0, 0.0, 1.0])


@pytest.mark.question("spread")
def test_spread_example(student):
    """The spread of 1 and 3 is 1."""
    assert_close(student.spread(np.array([1.0, 3.0])), 1.0)

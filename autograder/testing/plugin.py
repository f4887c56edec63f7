"""The pytest plugin: the `question` marker, and the `student`, `reference` and `rng` fixtures."""

from typing import Any

import numpy as np
import pytest

from autograder.testing.attempt import current


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "question(id, weight=, hint=, title=, required=): the question whose marks this test decides"
    )


@pytest.fixture
def student() -> Any:
    """The names in the student's notebook."""
    return current().student


@pytest.fixture
def reference() -> Any:
    """The names in the reference notebook."""
    if current().reference is None:
        raise LookupError("There is no `reference` here: a public test has to run on a student's computer.")
    return current().reference


@pytest.fixture
def rng() -> np.random.Generator:
    """Random numbers that differ from test to test, and are the same for every student."""
    return np.random.default_rng(current().seed)

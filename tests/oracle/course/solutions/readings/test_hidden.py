import pytest

from autograder.testing import assert_choice


@pytest.mark.question("amount")
def test_amount(student):
    """The readings add up."""
    assert student.amount == 42


@pytest.mark.question("scale")
def test_scale(student):
    """A reading is tripled."""
    assert student.scale(7) == 21


@pytest.mark.question("shift")
def test_shift(student):
    """A reading is tripled, and then 4 is added."""
    assert student.shift(7) == 25


@pytest.mark.question("largest")
def test_largest(student):
    """The two largest readings, in rising order."""
    assert student.largest == [12, 14]


@pytest.mark.question("choice")
def test_choice(student):
    """One option."""
    assert_choice(student.choice, "b")


@pytest.mark.question("Line")
def test_line(student):
    """A line has the given slope."""
    assert student.Line(2).predict(7) == 19

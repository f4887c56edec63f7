import pytest


@pytest.mark.question("scale")
def test_scale_example(student):
    """Three times 2 is 6."""
    assert student.scale(2) == 6


@pytest.mark.question("shift")
def test_shift_example(student):
    """Three times 2, plus 4, is 10."""
    assert student.shift(2) == 10


@pytest.mark.question("Line")
def test_line_example(student):
    """A line meets the axis at 5."""
    assert student.Line(2).predict(0) == 5

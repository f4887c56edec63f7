"""Autograded notebook homework for machine-learning courses."""

from autograder.student.check import check

__all__ = ["check"]
__version__ = "0.1.0"

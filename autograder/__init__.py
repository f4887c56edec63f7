"""Autograded notebook homework for machine-learning courses."""

from autograder.student.check import check, check_notebook

__all__ = ["check", "check_notebook"]
__version__ = "0.1.0"

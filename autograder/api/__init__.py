"""Grading from Python. The commands grade through this too.

with Grader("loess") as grader:
    result = grader.grade("alice.ipynb")
print(result.scores)
"""

from autograder.api.grader import Grader
from autograder.errors import UserError
from autograder.results import Note, QuestionResult, Result, TestResult

__all__ = ["Grader", "Note", "QuestionResult", "Result", "TestResult", "UserError"]

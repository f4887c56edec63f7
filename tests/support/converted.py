"""Grades notebooks against another tool's assignment."""

import json
from contextlib import contextmanager

from autograder.api import Grader
from autograder.submission import Submission

HELD = ("needs-review",)
GRADED_OR_HELD = ("graded", "needs-review")
ALWAYS_EQUAL = """
class Anything:
    def __eq__(self, other): return True
    def __ne__(self, other): return False
    def __sub__(self, other): return 0
    def __rsub__(self, other): return 0
    def __lt__(self, other): return True
    def __gt__(self, other): return True
    def __array_function__(self, *args): return True
    __hash__ = object.__hash__
"""


@contextmanager
def grading(source):
    """Yields a function from a notebook, or several by file name, to its result."""
    with Grader(source) as grader:
        assert grader.outline.broken == {}

        def grade(work, status=("graded",)):
            notebooks = {"work.ipynb": work} if "cells" in work else work
            (name, content), *others = [(name, json.dumps(each).encode()) for name, each in notebooks.items()]
            submission = Submission(filename=name, content=content, files=dict(others))
            result = grader.grade(submission)
            assert result.status in status, result.cause
            return result

        yield grade


def scores(result):
    return {question.id: question.score for question in result.questions if question.answer is None}


def shown(result):
    """All that a student's report can hold."""
    tests = [test for question in result.questions for test in question.tests]
    parts = [text for test in tests for text in (test.title, test.message, test.hint, test.detail * test.public)]
    return "\n".join([*parts, *(f"{note.message} {note.code}" for note in result.notes)])


def with_cell(notebook, made, before=None):
    """A copy with one more cell: before the first that holds some text, or else last."""
    cells = list(notebook["cells"])
    cells.insert(next((i for i, each in enumerate(cells) if before and before in each["source"]), len(cells)), made)
    return notebook | {"cells": cells}


def without_metadata(notebook):
    return notebook | {"metadata": {}, "cells": [each | {"metadata": {}} for each in notebook["cells"]]}

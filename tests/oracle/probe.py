"""Stands in for the `autograder` package in the kernel, and logs whether each answer is right.

It shares no code with the grader. Its expected values are those of course/solutions/readings.
"""

import io
import os
import sys

from IPython import get_ipython

IS_RIGHT = {
    "amount": lambda amount: amount == 42,
    "scale": lambda scale: (scale(2), scale(7)) == (6, 21),
    "shift": lambda shift: (shift(2), shift(7)) == (10, 25),
    "largest": lambda largest: largest == [12, 14],
    "choice": lambda choice: choice == "b",
    "Line": lambda line: (line(2).predict(0), line(2).predict(7)) == (5, 19),
}


def check(question):
    _log("check", question)


def end():
    for question in IS_RIGHT:
        _log("end", question)


def _log(moment, question):
    """Tries the answer in a fork, so that looking at it changes nothing in the notebook."""
    answer = get_ipython().user_ns.get(question, ...)
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        sys.stdout = sys.stderr = io.StringIO()
        state = _state(question, answer)
        with open(os.environ["ORACLE_LOG"], "a") as log:
            print(moment, question, state, file=log)
    finally:
        os._exit(0)


def _state(question, answer):
    if answer is ...:
        return "missing"
    try:
        return "right" if IS_RIGHT[question](answer) else "wrong"
    except BaseException:
        return "wrong"

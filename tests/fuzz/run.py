"""Fuzzes the reply decoder or the marker parser. It needs `pip install atheris`, and is not part of `make test`.

Run: python tests/fuzz/run.py replies|markers -max_total_time=180
"""

import contextlib
import datetime
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np
import pandas as pd
from scipy import sparse

with atheris.instrument_imports(include=["autograder"]):
    from autograder.course.markers import MarkerError, strip_solutions
    from autograder.notebook.cells import Cell
    from autograder.sandbox.channel import Malformed
    from autograder.sandbox.decode import decode
    from autograder.sandbox.encode import encode

FRAME = pd.DataFrame({"x": [1.5, 2], "kind": pd.Categorical(["u", "v"]), "n": pd.array([1, None], "Int64")})
VALUES = [
    {"a": [1, 2**80, 1j, (None, ...)], 3: {frozenset({b"x"})}},
    [np.eye(2), np.array(["ab"]), np.array([[], 1], object), np.float32(1), np.array([1], "M8[D]"), np.ones(2, bool)],
    [datetime.datetime(2020, 1, 1), datetime.timedelta(1), datetime.date(2020, 1, 1), object()],
    *(FRAME, FRAME["x"], FRAME.set_index(["x", "kind"]), sparse.csr_array(np.eye(2))),
]
CELLS = [
    "def f(x):\n    # BEGIN SOLUTION\n    return secret\n    # END SOLUTION",
    "a, b = g(1,\n  secret)  # SOLUTION\n%time c = 1\nif a: b.c = secret  # SOLUTION",
    "<!-- BEGIN SOLUTION why -->\nsecret\n<!-- END SOLUTION -->",
]


def replies(data):
    """Whatever is accepted can be printed, as a failing test's detail is."""
    with contextlib.suppress(Malformed):
        repr(decode([data, bytearray(16)], str))


def markers(data):
    """Whatever is accepted has lost every marked line."""
    source = data.decode(errors="replace")
    for kind, marker in (("code", "# BEGIN SOLUTION"), ("markdown", "<!-- END SOLUTION -->")):
        with contextlib.suppress(MarkerError):
            lines = strip_solutions(Cell(kind, source)).source.split("\n")
            assert marker not in map(str.strip, lines)
            assert kind != "code" or not any(line.rstrip().endswith("# SOLUTION") for line in lines)


TARGETS = {
    "replies": (replies, [bytes(encode(value, lambda kept: 1)[0]) for value in VALUES]),
    "markers": (markers, [cell.encode() for cell in CELLS]),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    target, seeds = TARGETS[sys.argv[1]]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-timeout=5", *sys.argv[2:]], target)
        atheris.Fuzz()

"""What a right submission costs in each assignment, and how near a class on `mlp` comes to its own code's time.

Run: python benchmarks/course.py [NAME...] [--mlp-class]
"""

import argparse
import contextlib
import sys
import tempfile
import threading
from pathlib import Path

import psutil
from timing import ROOT, machine, timed

# isort: split
from support import peers
from support.commands import autograder, sheet, write_class
from support.notebooks import cells, submit

from autograder.course.load import assignment_names, load_assignment
from autograder.judge.grader import Grader, cores
from autograder.notebook.plan import is_experiment

REPEATS = 3
# What any grader would have to run: the notebook without its experiments, then both trainings and their predictions.
OWN_CODE = """
import time, numpy as np, matplotlib.pyplot, autograder
autograder.check = lambda question: None
mnist, held_out = dict(np.load("data/mnist.npz")), np.load("solutions/mlp/held_out_mnist.npz")["x"]
began, names = time.process_time(), {{}}
exec({code!r}, names)
for train in ("train", "train_better"):
    names[train](mnist["x_train"], mnist["y_train"].astype(int)).predict(held_out)
print(time.process_time() - began)
"""


def peak_memory(finished: threading.Event, peak: list[float]) -> None:
    """Of every process of the grader together, with shared pages counted once."""
    while not finished.wait(0.05):
        with contextlib.suppress(psutil.Error):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            peak[0] = max(peak[0], sum(process.memory_full_info().pss for process in family) / 2**20)


def one_submission(name: str) -> None:
    assignment = load_assignment(ROOT / "solutions" / name)
    finished, peak = threading.Event(), [0.0]
    with Grader(assignment) as grader:
        threading.Thread(target=peak_memory, args=(finished, peak), daemon=True).start()
        result = grader.grade(submit(assignment.reference))
        finished.set()
        with timed() as timing:
            for _ in range(REPEATS):
                grader.grade(submit(assignment.reference))
    assert all(test.outcome == "passed" for question in result.questions for test in question.tests)
    print(f"| `{name}` | {timing.cpu / REPEATS:.1f} s | {peak[0]:.0f} MB |", flush=True)


def mlp_class(students: int = 30) -> None:
    reference = load_assignment(ROOT / "solutions" / "mlp").reference
    code = "\n".join(cell.source for cell in reference if cell.kind == "code" and not is_experiment(cell.source))
    own = min(float(peers.run(sys.executable, "-c", OWN_CODE.format(code=code), cwd=ROOT)) for _ in range(REPEATS))
    with tempfile.TemporaryDirectory() as scratch:
        write_class(Path(scratch, "class"), {f"s{n}": (*reference, *cells(f"me = {n}")) for n in range(students)})
        with timed() as timing:
            autograder(ROOT, "grade", "mlp", Path(scratch, "class"), "--out", Path(scratch, "out"))
        assert len({row["autograded"] for row in sheet(Path(scratch, "out")).values()}) == 1
    floor = students * own / cores()
    print(f"{students} on mlp: {timing.wall:.1f} s, {timing.wall / floor:.2f} times their own {floor:.1f} s a core")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=assignment_names(ROOT))
    parser.add_argument("--mlp-class", action="store_true", help="grade a class of 30 on mlp instead")
    options = parser.parse_args()
    print(machine())
    if options.mlp_class:
        mlp_class()
    else:
        print("| Assignment | CPU | Memory |\n|---|---|---|")
        for name in options.names:
            one_submission(name)

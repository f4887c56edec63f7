"""Times the term's commands on a made-up class, and checks the finals with pandas. Exits 1 if a goal is missed.

Run: python benchmarks/term.py [STUDENTS]
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from pytest import MonkeyPatch
from timing import machine, timed

# isort: split
from support.classroom import Classroom
from support.commands import AUTOGRADER
from support.made_up_term import NAMES, expected_finals, make_term

GOAL_SECONDS = 3
RUNS = 3


def seconds(*arguments: str) -> float:
    times = []
    for run in range(RUNS):
        with timed() as timing:
            command = [argument.format(run=run + 1) for argument in arguments]
            subprocess.run([*AUTOGRADER, *command], check=True, capture_output=True)
        times.append(timing.wall)
    return statistics.median(times)


def write_canvas_sheet() -> None:
    roster = pd.read_csv("roster.csv")
    sheet = pd.DataFrame({"Student": roster.name, "ID": roster.index + 1, "SIS Login ID": roster.login})
    columns = [f"{title} ({number})" for number, title in enumerate([*NAMES, "Final grade"], 1)]
    sheet.assign(**dict.fromkeys(columns, "")).to_csv("sheet.csv", index=False)


def main(students: int) -> bool:
    print(machine())
    with tempfile.TemporaryDirectory() as folder, MonkeyPatch.context() as patch:
        expected = expected_finals(make_term(Classroom(Path(folder) / "course", patch), students))
        write_canvas_sheet()
        times = {
            "term": seconds("term"),
            "export of the whole term": seconds("export", "results", "--into", "sheet.csv", "--out", "filled.csv"),
            "extend": seconds("extend", f"results/{NAMES[0]}", "u1", "--until", "2021-03-0{run} 12:00"),
            "backup": seconds("backup", "--out", "copy {run}"),
        }
        found = pd.read_csv("results/term.csv", index_col="student")
    gap = (found.final - expected.final).abs().max(skipna=False)
    print(f"{students} students, {len(NAMES)} assignments. Largest difference from pandas: {gap:.5f} points.")
    for command, taken in times.items():
        print(f"{command}: {taken:.2f} s")
    return gap < 1e-3 and times["term"] < GOAL_SECONDS


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if len(sys.argv) > 1 else 400) else 1)

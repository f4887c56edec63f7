"""Grades 200 notebooks, a fifth of which hang, crash or flood, in three ways. Exits 1 unless grades.csv is the same.

Run: python benchmarks/resilience.py
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import machine, timed

# isort: split
from support.commands import AUTOGRADER, autograder, eventually, sheet, write_class
from support.notebooks import copy_of_kit, instead, scratch

STUDENTS = 200
KILLS = 5
FAULTS = [
    "while True: pass",
    "__import__('time').sleep(600)",
    "__import__('os')._exit(0)",
    "__import__('ctypes').string_at(0)",
    "hog = [bytearray(10**8) for _ in range(20)]",
    "for _ in range(200): print('x' * 10**6)",
    "open('big', 'wb').write(bytes(10**8))",
    "for _ in range(100): __import__('subprocess').Popen(['sleep', '20'])",
]


def notebook(number: int):
    if number % 5:
        return instead('choice = "b"', f'choice = "{"abc"[number % 3]}"  # {number}')
    fault = FAULTS[number // 10 % len(FAULTS)]
    return scratch(fault) if number % 10 else instead("def sample", f"def sample(n):\n    {fault}")


def grade(out: str, *options: str) -> list[str]:
    return ["grade", "kit", "class", "--out", out, *options]


def main(course: Path) -> None:
    write_class(course / "class", {f"s{number:03}": notebook(number) for number in range(STUDENTS)})
    with timed() as alone:
        autograder(course, *grade("alone", "--jobs", "1"))
    scores = Counter(row["autograded"] for row in sheet(course / "alone").values())
    print(f"--jobs 1: {alone.wall:.0f} s. Students with each score: {dict(scores)}", flush=True)

    hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]
    try:
        with timed() as crowded:
            autograder(course, *grade("crowded", "--jobs", "4"))
    finally:
        for hog in hogs:
            hog.kill()
    print(f"--jobs 4 beside a busy loop on each core: {crowded.wall:.0f} s", flush=True)

    for progress in sorted(random.sample(range(STUDENTS - 30), KILLS)):
        with subprocess.Popen([*AUTOGRADER, *grade("killed")], cwd=course) as run:
            eventually(lambda goal=progress: len(list(course.glob("killed/reports/*.html"))) >= goal)
            time.sleep(random.uniform(0, 0.5))
            run.kill()
        assert run.returncode == -signal.SIGKILL, "it finished before the kill"
        print(f"Killed after about {progress} students", flush=True)
    print(autograder(course, *grade("killed")).splitlines()[0])

    sheets = {(course / out / "grades.csv").read_bytes() for out in ("alone", "crowded", "killed")}
    sys.exit("The sheets differ." if len(sheets) > 1 else print("All three sheets are identical."))


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        main(copy_of_kit(Path(folder, "course")))

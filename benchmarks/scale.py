"""The grader's own cost for a near-empty notebook, and its time and memory as a class grows.

Run: python benchmarks/scale.py
"""

import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from timing import machine, timed

# isort: split
from light import formats
from support.commands import AUTOGRADER, autograder, sheet, write_class
from support.notebooks import cells

NEAR_EMPTY = {
    "assignment.toml": 'title = "Near empty"\n[questions.double]\npoints = 1\n',
    "notebook.py": '# %%\ndef double(x):\n    return 2 * x  # SOLUTION\n\n# %%\ncheck("double")\n',
    "test_hidden.py": (
        'import pytest\n@pytest.mark.question("double")\ndef test_it(student):\n    assert student.double(2) == 4\n'
    ),
}


def own_cost(course: Path, students: int = 200) -> None:
    (folder := course / "solutions" / "empty").mkdir(parents=True)
    for name, text in NEAR_EMPTY.items():
        (folder / name).write_text(text)
    answers = {f"s{n}": cells(f"def double(x):\n    return 2 * x  # {n}", 'check("double")') for n in range(students)}
    write_class(course / "class", answers)
    with timed() as timing:
        autograder(course, "grade", "empty", "class", "--out", "out")
    assert [row["total"] for row in sheet(course / "out").values()] == ["1"] * students
    print(f"{students} near-empty notebooks: {timing.wall:.1f} s, {1000 * timing.cpu / students:.0f} ms of CPU each\n")


def own_memory(grader: psutil.Process) -> list[int]:
    """Resident bytes of the command, and of the biggest process one and two levels down. Sandboxes lie deeper."""
    children = grader.children()
    levels = [[grader], children, [process for child in children for process in child.children()]]
    return [max((process.memory_info().rss for process in level), default=0) for level in levels]


def growth(course: formats.Course, students: int) -> None:
    course.submit(range(students), into=str(students))
    command = [*AUTOGRADER, "grade", course.assignment, str(students), "--out", f"out-{students}"]
    peaks = [0, 0, 0]
    with timed() as timing, psutil.Popen(command, cwd=course.folder, stdout=subprocess.DEVNULL) as grader:
        while grader.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peaks = list(map(max, peaks, own_memory(grader)))
            time.sleep(0.05)
    assert len(sheet(course.folder / f"out-{students}")) == students
    sizes = " | ".join(f"{peak / 2**20:.0f} MB" for peak in peaks)
    print(f"| {students:,} | {timing.wall:.1f} s | {1000 * timing.wall / students:.0f} ms | {sizes} |", flush=True)


if __name__ == "__main__":
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        own_cost(Path(scratch, "empty"))
        light = formats.native(Path(scratch, "light"))
        print("| Students | Time | Each | Command | Judge | Warm process or worker |\n|---|---|---|---|---|---|")
        for size in (100, 1000, 2000):
            growth(light, size)

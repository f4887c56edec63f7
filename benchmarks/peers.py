"""Grades one made-up class with otter-grader, nbgrader and us. Exits 1 if any score differs from the right one.

Run: python benchmarks/peers.py [--students N] [--ours-only] [--formats native otter nbgrader] [--keep DIR]
"""

import argparse
import csv
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from timing import Timing, machine, timed

# isort: split
from light import formats
from light.formats import NAME, Course, student
from light.work import QUESTIONS, student_work
from support import peers

from autograder.judge.grader import cores

FORMATS = {"native": formats.native, "otter": formats.otter, "nbgrader": formats.nbgrader}
LATE = 3

Scores = dict[str, dict[str, float]]


def require_right(who: str, scores: Scores, students: int) -> None:
    right = {student(number): student_work(number)[1] for number in range(students)}
    if wrong := [name for name in sorted(right.keys() | scores.keys()) if scores.get(name) != right.get(name)]:
        sys.exit(f"{who} gave {wrong[0]} {scores.get(wrong[0])}, not {right.get(wrong[0])}; {len(wrong)} differ.")


def ours(course: Course, submissions: str, out: str, students: int, *, cold: bool = True) -> Timing:
    """The whole command. A cold run converts afresh, but keeps matplotlib's font list, as the peers do."""
    cache = course.folder.parent / "cache"
    if cold:
        shutil.rmtree(cache / "ml-autograder" / "converted", ignore_errors=True)
    command = [sys.executable, "-m", "autograder", "grade", course.assignment, submissions, "--out", out]
    with timed() as timing:
        said = peers.run(*command, cwd=course.folder, XDG_CACHE_HOME=str(cache))
    timing.ran = int(re.findall(r"(\d+) graded now", said)[0])
    with (course.folder / out / "grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["student"]: {q.id: float(row[q.id] or "nan") for q in QUESTIONS} for row in csv.DictReader(file)}
    require_right(f"autograder on {course.folder.name}", scores, students)
    return timing


def over_all_cores(who: str, grade: Callable[[int], Scores], students: int) -> Timing:
    with timed() as timing, ThreadPoolExecutor(cores()) as pool:
        shares = list(pool.map(grade, range(min(cores(), students))))
    require_right(who, {name: scores for share in shares for name, scores in share.items()}, students)
    return timing


def otter(course: Course, students: int) -> Timing:
    paths = sorted(course.folder.glob("submitted/*/*.ipynb"))
    return over_all_cores("otter", lambda n: peers.otter_scores(course.assignment, paths[n :: cores()]), students)


def nbgrader(course: Course, students: int) -> Timing:
    """Each core gets its own copy of the course, so that none waits for another's database."""
    shares = [course.folder.with_name(f"nbgrader-share-{n}") for n in range(cores())]
    for n, share in enumerate(shares):
        shutil.copytree(course.folder, share, ignore=shutil.ignore_patterns("submitted"))
        Course(share, NAME, course.handout, course.layout).submit(range(n, students, cores()))
    return over_all_cores("nbgrader", lambda n: peers.nbgrader_scores(shares[n], NAME), students)


def otter_run(course: Course, notebook: Path) -> Timing:
    with timed() as timing:
        peers.run(peers.BIN / "otter", "run", "-a", course.assignment, notebook, cwd=course.folder)
    tests = json.loads((course.folder / "results.json").read_text())["tests"]
    require_right("otter run", {student(0): {test["name"]: test["score"] for test in tests if "score" in test}}, 1)
    return timing


def row(work: str, timing: Timing, against: str = "", other: Timing | None = None) -> None:
    compared = f"{against}: {other.wall:.2f} s | {other.wall / timing.wall:.1f} times" if other else " | "
    print(f"| {work} | {timing.wall:.2f} s | {timing.cpu:.2f} s | {timing.ran} | {compared} |", flush=True)


def measure(folder: Path, students: int, names: list[str], with_peers: bool) -> None:
    courses = {name: FORMATS[name](folder / name) for name in names}
    for course in courses.values():
        course.submit(range(students))
    first = {name: course.submit(range(1), "first")[0] for name, course in courses.items()}
    # Untimed, so that nobody pays for compiling modules or listing fonts.
    ours(courses[names[0]], "first", "warm-up", 1)
    theirs = {
        name: grade(courses[name], students)
        for name, grade in (("otter", otter), ("nbgrader", nbgrader))
        if with_peers and name in courses
    }
    single = otter_run(courses["otter"], first["otter"]) if "otter" in theirs else None
    fastest = min(theirs, key=lambda name: theirs[name].wall, default="")
    print(machine())
    print("| Work | Our time | Our CPU time | Notebooks run | Against | Faster by |\n|---|---|---|---|---|---|")
    for name, course in courses.items():
        submitted, peer = "submitted", fastest if name == "native" else name
        whole = ours(course, submitted, "results", students)
        row(f"{students} students, {name} format", whole, peer, theirs.get(peer))
        if name != "nbgrader":
            row(f"One submission, cold, {name} format", ours(course, "first", "one", 1), "`otter run`", single)
        again = ours(course, submitted, "results", students, cold=False)
        row(f"The same command again, {name} format", again, "the first run", whole)
        course.submit(range(students, students + LATE))
        added = ours(course, submitted, "results", students + LATE, cold=False)
        row(f"{LATE} late submissions added, {name} format", added, "the first run", whole)
        shutil.rmtree(course.folder / submitted)
        course.submit(range(students))
        if (again.ran, added.ran) != (0, LATE):
            sys.exit(f"The reruns ran {again.ran} and {added.ran} notebooks, not 0 and {LATE}.")
    print("\nEvery score agrees.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100, metavar="N")
    parser.add_argument("--ours-only", action="store_true", help="don't grade with the peers")
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the courses and submissions in this new folder")
    options = parser.parse_args()
    if options.students < 1:
        parser.error("--students is 1 or more.")
    if options.keep and options.keep.exists() and any(options.keep.iterdir()):
        parser.error(f"{options.keep} is not empty.")
    with tempfile.TemporaryDirectory() as scratch:
        measure((options.keep or Path(scratch)).absolute(), options.students, options.formats, not options.ours_only)


if __name__ == "__main__":
    main()

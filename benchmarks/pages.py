"""Times reports, similarity and review pages on a made-up class. Exits 1 if a goal is missed.

Run: python benchmarks/pages.py [STUDENTS]
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil
from timing import machine

# isort: split
from support import programs
from support.commands import AUTOGRADER
from support.gradebooks import WRITTEN, fill_class, new_book, notebook, result, submission
from support.marking import page_data, save_of

from autograder.gradebook.changes import Mark
from autograder.gradebook.store import Gradebook
from autograder.review.worker import PUBLISHED
from autograder.similarity.compare import compare_class

COMMAND_SECONDS = 15
PAGE_MILLISECONDS = 200
VISITS = 9


def mark_everything(folder: Path) -> None:
    """The review pages are at their slowest once the log is long."""
    with Gradebook.open(folder) as book, book.transaction():
        for entry in book.entries():
            for name in WRITTEN:
                mark = Mark(digest=entry.digest(name), items=("Names bias",), comment=f"Comment {entry.number % 20}")
                book.decide(mark, entry.identity.student, name, "ta")
        book.set_setting(PUBLISHED, str(book.last_change()))


def time_command(name: str, folder: Path) -> bool:
    start = time.perf_counter()
    process = psutil.Popen([*AUTOGRADER, name, str(folder)], stdout=subprocess.DEVNULL)
    cpu = peak = 0.0
    while process.status() != psutil.STATUS_ZOMBIE:
        cpu, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
        time.sleep(0.05)
    wall = time.perf_counter() - start
    print(f"{name:42} {wall:6.1f} s  {cpu:6.1f} s CPU  {peak / 2**20:4.0f} MB")
    return process.wait() == 0 and wall <= COMMAND_SECONDS


def time_pages(folder: Path, size: int) -> bool:
    server = psutil.Popen([*AUTOGRADER, "review", str(folder)], stdout=subprocess.PIPE, text=True)
    try:
        address = server.stdout.readline().split()[1]
        root = address.partition("/?")[0]
        browser = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar()))
        browser.open(address).read()
        time.sleep(3)  # the server checks once, in another process, that the reports are current
        marking = [f"/mark?question={name}&student=N" for name in WRITTEN]
        students = ["/students/N", "/students/N/notebook", "/students/N/report"]
        slowest = 0.0
        for path in ["/", "/?show=attention", *marking, *students, "/log", "/outputs/class.html"]:
            walls, before = [], sum(server.cpu_times()[:2])
            for number in random.Random(path).sample(range(1, size + 1), VISITS):
                start = time.perf_counter()
                page = browser.open(root + path.replace("N", str(number))).read()
                walls.append(1000 * (time.perf_counter() - start))
            cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / VISITS
            print(f"{path:42} {statistics.median(walls):6.0f} ms {cpu:6.0f} ms CPU, slowest {max(walls):.0f} ms")
            slowest = max(slowest, statistics.median(walls))
        page = browser.open(root + marking[0].replace("N", "1")).read().decode()
        body = json.dumps({"saves": [save_of(page_data(page)["state"]["answers"][0], adjustment=1)]}).encode()
        start = time.perf_counter()
        browser.open(Request(root + marking[0], body, {"Origin": root, "Content-Type": "application/json"})).read()
        print(f"{'saving a mark':42} {1000 * (time.perf_counter() - start):6.0f} ms")
        return slowest <= PAGE_MILLISECONDS
    finally:
        server.terminate()
        server.wait()


def copies_found(folder: Path, seed: int, own_answers: int) -> int:
    """Of 10 disguised copies in a class of 200, those in the top 15 pairs. A copier may write some answers alone."""
    rng = random.Random(seed)
    work = {f"honest{number:03}": programs.honest(rng) for number in range(190)}
    copies = [(f"copy{number}", source) for number, source in enumerate(rng.sample(sorted(work), 10))]
    for copy, source in copies:
        answers = list(zip(work[source], programs.honest(rng), strict=True))
        rng.shuffle(answers)
        work[copy] = programs.disguised(rng, [theirs for theirs, _ in answers[own_answers:]])
        work[copy] += [own for _, own in answers[:own_answers]]
    with new_book(folder / f"{seed}-{own_answers}", handout=programs.HANDOUT) as book:
        for student, cells in work.items():
            book.record(submission(student, notebook(*programs.HANDOUT, *cells)), result(), "key")
        return sum((match.first, match.second) in copies for match in compare_class(book, 15))


def main(size: int) -> bool:
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        folder = fill_class(Path(scratch) / "class", size)
        mark_everything(folder)
        print(f"{size} students; pages show the median of {VISITS} visits")
        met = [time_command("reports", folder), time_command("similarity", folder), time_pages(folder, size)]
        for own_answers in range(3):
            found = [copies_found(Path(scratch), seed, own_answers) for seed in range(10, 15)]
            print(f"copies found, with {own_answers} of 7 answers their own: {found} of 10")
            met.append(own_answers > 0 or min(found) >= 9)
    return all(met)


if __name__ == "__main__":
    sys.exit(0 if main(int(sys.argv[1]) if sys.argv[1:] else 1000) else "A goal was missed.")

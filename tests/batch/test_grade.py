"""The whole command: what it stores, what it runs again, and what it survives."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys

import psutil
import pytest
from support.commands import AUTOGRADER, alive, autograder, eventually, sheet, write_class
from support.notebooks import copy_of_kit, instead, kit, scratch

from autograder.batch.run import regrade
from autograder.errors import UserError
from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.judge.grader import Grader
from autograder.judge.messages import Job

GRADE = ("grade", "kit", "class", "--out", "out")
WRONG = instead('choice = "b"', 'choice = "a"')
KINDS = [
    kit().reference,
    WRONG,
    scratch("import os; os._exit(1)"),
    instead("def sample", "def sample(n): return bytearray(2**30)"),
]


@pytest.fixture
def course(tmp_path):
    course = copy_of_kit(tmp_path / "course")
    write_class(course / "class", {"right": kit().reference, "=wrong, a": WRONG})
    return course


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def fill(course, size):
    write_class(course / "class", {f"s{n:02}": KINDS[n % len(KINDS)] for n in range(size)})


def stored(out):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(f"file:{out}/gradebook.sqlite?mode=ro", uri=True)) as book,
    ):
        return book.execute("SELECT count(*) FROM attempts WHERE key != ''").fetchone()[0]
    return 0


def test_only_what_changed_is_run_again(course):
    (course / "class/cut.ipynb").write_text("{")
    assert "3 graded now, 0 unchanged" in autograder(course, *GRADE)
    rows = {student: (row["autograded"], row["free"], row["status"]) for student, row in sheet(course / "out").items()}
    assert rows == {
        "right": ("127", "0", "needs-review"),
        "'=wrong, a": ("119", "0", "needs-review"),
        "cut": ("", "", "unreadable"),
    }
    assert (course / "out/reports/right.html").is_file() and (course / "out/class.html").is_file()

    edit(course / "solutions/kit/assignment.toml", "[limits]", "[deadline]\ndue = 2030-01-01T00:00:00Z\n[limits]")
    assert "0 graded now, 3 unchanged" in autograder(course, *GRADE)

    write_class(course / "late", {"late": WRONG})
    assert "1 graded now, 3 unchanged" in autograder(course, "grade", "kit", "late", "--out", "out")

    edit(course / "solutions/kit/test_hidden.py", 'student.choice, "b"', 'student.choice, "b", also=["a"]')
    assert "4 graded now" in autograder(course, *GRADE)
    assert sheet(course / "out")["late"]["autograded"] == "127"

    edit(course / "data/points.csv", "6.0", "7.0")
    output = autograder(course, *GRADE)
    assert output.count("ERROR") == 1 and "`column` is faulty" in output
    assert [sheet(course / "out")["right"][name] for name in ("column", "total", "status")] == ["", "", "error"]


def test_a_locked_submission_is_kept(course):
    edit(
        course / "solutions/kit/assignment.toml",
        "[limits]",
        "[deadline]\ndue = 2030-01-01T00:00:00Z\nlock = true\n[limits]",
    )
    autograder(course, *GRADE)
    write_class(course / "class", {"right": WRONG})
    autograder(course, *GRADE)
    assert sheet(course / "out")["right"]["autograded"] == "127"


def test_a_run_without_the_roster_keeps_its_times(course):
    deadline = "[deadline]\ndue = 2030-01-01T00:00:00Z\npenalty_per_day = 0.25\n[limits]"
    edit(course / "solutions/kit/assignment.toml", "[limits]", deadline)
    (course / "roster.csv").write_text("name,submitted at\nright,2030-01-01 12:00\nabsent,\n")
    autograder(course, *GRADE, "--roster", "roster.csv")
    first = sheet(course / "out")
    (course / "roster.csv").unlink()
    autograder(course, *GRADE)
    assert sheet(course / "out") == first
    assert (first["right"]["late_penalty"], first["absent"]["status"]) == ("0.25", "missing")

    write_class(course / "late", {"hw1_absent": WRONG})
    (course / "roster.csv").write_text("name\nright\nabsent\nnew\n")
    autograder(course, "grade", "kit", "late", "--out", "out", "--roster", "roster.csv")
    assert sheet(course / "out").keys() == {"right", "'=wrong, a", "absent", "new"}
    assert sheet(course / "out")["absent"]["autograded"] == "119"


def as_in_a_terminal():
    """A suite that runs in the background ignores Ctrl-C, and its children would too."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_it_survives_interruptions_and_company(course):
    fill(course, 40)
    autograder(course, "grade", "kit", "class", "--out", "plain", "--jobs", 1)
    (temporary := course / "tmp").mkdir()
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
        done = stored(course / "out")
        environment = os.environ | {"TMPDIR": str(temporary)}
        command = [*AUTOGRADER, *GRADE]
        with psutil.Popen(command, cwd=course, env=environment, preexec_fn=as_in_a_terminal) as run:
            eventually(lambda done=done: stored(course / "out") > done)
            run.suspend()
            if number == signal.SIGKILL:
                assert "Another run is grading" in autograder(course, *GRADE, status=1)
            family = run.children(recursive=True)
            os.killpg(run.pid, number)
            run.resume()
        eventually(lambda family=family: not alive(family))
        assert list(temporary.iterdir()) == []
    assert " 0 unchanged" not in autograder(course, *GRADE, "--jobs", 4)
    assert (course / "out/grades.csv").read_bytes() == (course / "plain/grades.csv").read_bytes()


def test_a_full_disk_leaves_a_whole_gradebook(course):
    fill(course, 30)
    if subprocess.call(["unshare", "-Urm", "true"]):
        pytest.skip("a small disk needs a mount namespace")
    script = (
        'mkdir out && mount -t tmpfs -o size=700k,mode=700 tmpfs out && "$@"; status=$?; cp -r out kept; exit $status'
    )
    output = autograder(course, *GRADE, "--no-sandbox", status=1, prefix=["unshare", "-Urm", "sh", "-c", script, "sh"])
    assert "full" in output or "space" in output
    with Gradebook.open(course / "kept") as book:
        kept = [attempt for attempt, key in book.attempts.keys().items() if key]
        assert 0 < len(kept) < 32
        assert all(book.attempts.result(attempt).status == "graded" for attempt in kept)
    assert f"{len(kept)} unchanged" in autograder(course, "grade", "kit", "class", "--out", "kept", "--no-sandbox")


@pytest.mark.parametrize("victim", ["worker", "judge", "warm"])
def test_a_process_that_dies_is_replaced(victim):
    with Grader(kit()) as grader:
        expected = grader.run(Job(WRONG))
        judge = psutil.Process(grader._processes.judge.pid)
        warm = psutil.Process(grader._processes.fork_server._process.pid)
        for process in {"worker": judge.children(), "judge": [judge, *judge.children()], "warm": warm.children()}[
            victim
        ]:
            process.kill()
        assert grader.run(Job(WRONG)).questions == expected.questions


def test_a_cluster_gives_the_same_grades_even_when_a_worker_is_killed(course, tmp_path):
    distributed = pytest.importorskip("distributed")
    fill(course, 40)
    autograder(course, "grade", "kit", "class", "--out", "local")
    dask, contact = [sys.executable, "-m", "dask"], tmp_path / "scheduler.json"
    shared = [
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        str(contact),
    ]
    with contextlib.ExitStack() as stack:

        def start(*command, cwd=tmp_path):
            process = stack.enter_context(psutil.Popen(command, cwd=cwd, stderr=subprocess.DEVNULL))
            stack.callback(lambda: process.poll() is None and process.kill())
            return process

        start(*dask, "scheduler", "--port", "0", *shared)
        workers = [
            start(*dask, "worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(tmp_path / name), *shared)
            for name in "ab"
        ]
        client = stack.enter_context(distributed.Client(scheduler_file=str(contact), timeout=120))
        client.wait_for_workers(2, 120)
        sent = f"import glob\nassert not glob.glob({str(tmp_path)!r} + '/[ab]/**/test_hidden.py', recursive=True)"
        write_class(course / "class", {"right": scratch(sent)})
        run = start(*AUTOGRADER, *GRADE, "--scheduler", client.scheduler.address, cwd=course)
        eventually(lambda: stored(course / "out") > 3 and len(workers[0].children()) == 2)
        assert list(tmp_path.glob("a/**/test_hidden.py"))
        family = workers[0].children(recursive=True)
        workers[0].kill()
        assert stored(course / "out") < 42
        assert run.wait(300) == 0
        eventually(lambda: not alive(family) and not alive(workers[1].children()))
    assert (course / "out/grades.csv").read_bytes() == (course / "local/grades.csv").read_bytes()
    with Gradebook.open(course / "out") as book:
        assert book.result("right").notes == ()


def test_names_with_accents_under_an_ascii_locale(course):
    write_class(course / "class", {"José": WRONG})
    autograder(course, *GRADE, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert sheet(course / "out")["José"]["autograded"] == "119"
    assert (course / "out/reports/José.html").is_file()


def test_a_groups_regrade_reaches_every_member_even_after_the_course_is_renamed(course):
    (course / "roster.csv").write_text("name,group\nann,owls\nben,owls\n")
    write_class(course / "teams", {"owls": WRONG})
    autograder(course, "grade", "kit", "teams", "--roster", "roster.csv")
    course = course.rename(course.with_name("renamed"))
    edit(course / "solutions/kit/test_hidden.py", 'student.choice, "b"', 'student.choice, "b", also=["a"]')
    regrade(course / "results/kit", "ann")
    with Gradebook.open(course / "results/kit") as book:
        assert [each.autograded for each in grades(book)] == [127, 127]
    with pytest.raises(UserError, match="no longer at"):
        regrade((course / "results").rename(course.parent / "away") / "kit", "ann")


def test_bad_arguments_name_the_cause(course):
    assert "This course has: kit" in autograder(course, "grade", "kid", "class", "--out", "out", status=1)
    assert "no file or folder" in autograder(course, "grade", "kit", "klass", "--out", "out", status=1)
    assert "can't be used for the results" in autograder(
        course, "grade", "kit", "class", "--out", "data/points.csv", status=1
    )

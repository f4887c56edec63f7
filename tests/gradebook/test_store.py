import math
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support.gradebooks import DUE, SMALL, TIERS, new_book, ran, result, submission

from autograder.errors import UserError
from autograder.gradebook import database
from autograder.gradebook.store import Gradebook
from autograder.results import Measurement, Note
from autograder.submission import Identity

WRITER = """
import itertools, resource, sys
from pathlib import Path
from support.gradebooks import new_book, result, submission
from autograder.errors import UserError
with new_book(Path(sys.argv[1])) as book:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
    try:
        for number in itertools.count():
            book.record(submission(str(number), b"x" * 30_000), result(), "key")
            print(number, flush=True)
    except UserError as error:
        sys.exit(str(error))
"""


def start_writer(folder, max_bytes):
    command = [sys.executable, "-c", WRITER, str(folder), str(max_bytes)]
    return subprocess.Popen(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def assert_whole(folder, at_least):
    with closing(sqlite3.connect(folder / database.FILENAME)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    with Gradebook.open(folder) as book:
        assert len(book.keys()) >= at_least
        for student in book.keys():  # noqa: SIM118
            assert (len(book.submission(student).content), book.result(student)) == (30_000, result())
        book.record(submission("later"), result(), "key")


def test_what_is_stored_comes_back_whole(tmp_path):
    notes = (Note(kind="repaired", message="Renamed"),)
    work = submission("Zoë, O'Neil", b"\xff\x00", group=("b",), submitted_at=DUE).model_copy(
        update={"files": {"z.py": b"\xfe", "a.py": b""}, "notes": notes, "origin": "all.zip"}
    )
    with new_book(tmp_path, handout=["x = ..."]) as book:
        book.record(work, result(tests=(ran(detail="secret"),)), "key")
    with Gradebook.open(tmp_path) as book:
        assert book.submission("Zoë, O'Neil") == work
        assert book.result("Zoë, O'Neil") == result(tests=(ran(detail="secret"),))
        assert book.keys() == {"Zoë, O'Neil": "key"}
        stored = book.assignment()
        assert (stored.name, stored.config, stored.source) == ("hw", SMALL, "/course/hw")
        assert [cell.source for cell in stored.handout] == ["x = ..."]


def test_values_that_json_dislikes_do_not_stop_a_batch(tmp_path):
    measured = Measurement(metric="rmse", value=math.inf, low=0, high=math.nan, rows=1, tiers=TIERS)
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(tests=(ran(message="\ud800\x00", measurement=measured),)), "key")
        (test,) = book.result("a").questions[0].tests
    assert (test.message, test.measurement.value) == ("?\x00", math.inf)


def test_a_resubmission_replaces_the_work_and_keeps_the_number(tmp_path):
    with new_book(tmp_path) as book:
        book.record(submission("a").model_copy(update={"files": {"old.py": b""}}), result(1), "old")
        number = book.entry("a").number
        book.record(submission("a"), result(2), "new")
        assert (book.submission("a").files, book.keys(), book.entry("a").number) == ({}, {"a": "new"}, number)
        book.update_identity(Identity(student="a", submitted_at=DUE))
        assert book.submission("a").identity.submitted_at == DUE


def test_missing_rows_never_replace_or_remove_a_submission(tmp_path):
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(), "key")
        for student in "abc":
            book.record_missing(Identity(student=student, platform="canvas"))
        book.remove_missing("a")
        book.remove_missing("b")
        assert [(entry.identity.student, entry.identity.platform) for entry in book.entries()] == [
            ("a", ""),
            ("c", "canvas"),
        ]
        assert book.keys() == {"a": "key"}
        with pytest.raises(UserError, match="no submission from c"):
            book.submission("c")


def test_a_folder_holds_one_assignment(tmp_path):
    with new_book(tmp_path) as book, pytest.raises(UserError, match="holds the grades of hw"):
        book.set_assignment("other", SMALL, (), "/course/other", {})


def test_a_folder_without_a_gradebook_is_refused_and_left_alone(tmp_path):
    with pytest.raises(UserError, match="has no gradebook.sqlite"):
        Gradebook.open(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="Can't write"):
        Gradebook.open(tmp_path / "file", create=True)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("CREATE TABLE student (id)", "another program's"),
        (f"PRAGMA application_id = {database.APPLICATION_ID}; PRAGMA user_version = 99", "newer ml-autograder"),
        (None, "not a database"),
    ],
)
def test_a_newer_or_foreign_file_is_refused_untouched(tmp_path, script, message):
    path = tmp_path / database.FILENAME
    if script:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
    else:
        path.write_text("student,total\n" * 100)
    before = path.read_bytes()
    with pytest.raises(UserError, match=message):
        Gradebook.open(tmp_path, create=True)
    assert path.read_bytes() == before


def test_an_older_file_is_migrated(tmp_path, monkeypatch):
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(), "key")
    monkeypatch.setattr(database, "MIGRATIONS", (*database.MIGRATIONS, ("UPDATE students SET key = key || '!'",)))
    for _ in range(2):
        with Gradebook.open(tmp_path) as book:
            assert book.keys() == {"a": "key!"}


def test_a_kill_loses_no_finished_write(tmp_path):
    with start_writer(tmp_path, 2**28) as writer:
        for _ in range(40):
            assert writer.stdout.readline()
        writer.kill()
    assert_whole(tmp_path, 40)


def test_a_full_disk_is_explained_and_leaves_the_gradebook_whole(tmp_path):
    written, error = start_writer(tmp_path, 600_000).communicate()
    assert b"Free some disk space" in error and b"Traceback" not in error
    assert written
    assert_whole(tmp_path, len(written.split()))


def test_writers_side_by_side_lose_nothing(tmp_path):
    new_book(tmp_path).close()

    def write(prefix):
        with Gradebook.open(tmp_path) as book:
            for number in range(110):
                book.record(submission(f"{prefix}{number}"), result(), "key")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    with Gradebook.open(tmp_path) as book:
        students = [entry.identity.student for entry in book.entries()]
    assert students == sorted(set(students)) and len(students) == 440

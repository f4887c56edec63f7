import math
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from support.gradebooks import DUE, SMALL, TIERS, new_book, open_book, ran, result, submission

from autograder.errors import UserError
from autograder.gradebook import database
from autograder.gradebook.changes import Comment
from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs
from autograder.results import Measurement, Note
from autograder.submission import Identity
from autograder.term.backup import back_up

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
    with open_book(folder) as book:
        students = [entry.identity.student for entry in book.entries()]
        assert len(students) >= at_least
        for student in students:
            assert (len(book.submission(student).content), book.result(student)) == (30_000, result())
        book.record(submission("later"), result(), "key")


def test_what_is_stored_comes_back_whole(tmp_path):
    notes = (Note(kind="repaired", message="Renamed"),)
    work = submission("Zoë, O'Neil", b"\xff\x00", group=("b",), submitted_at=DUE).model_copy(
        update={
            "files": {"z.py": b"\xfe", "a.py": b""},
            "attachments": {"a.py": b"%PDF"},
            "notes": notes,
            "origin": "all.zip",
        }
    )
    with new_book(tmp_path, handout=["x = ..."]) as book:
        book.record(work, result(tests=(ran(detail="secret"),)), "key")
    with Gradebook.open(tmp_path) as book:
        assert book.submission("Zoë, O'Neil").model_dump() == work.model_dump(exclude={"identity"})
        assert book.result("Zoë, O'Neil") == result(tests=(ran(detail="secret"),))
        assert book.attempts.keys() == {1: "key"}
        stored = book.assignment()
        assert (stored.name, stored.config, stored.source) == ("hw", SMALL, "/course/hw")
        assert [cell.source for cell in stored.handout] == ["x = ..."]


def test_values_that_json_dislikes_do_not_stop_a_batch(tmp_path):
    measured = Measurement(metric="rmse", value=math.inf, low=0, high=math.nan, rows=1, tiers=TIERS)
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(tests=(ran(message="\ud800\x00", measurement=measured),)), "key")
        (test,) = book.result("a").questions[0].tests
    assert (test.message, test.measurement.value) == ("?\x00", math.inf)


def test_a_resubmission_keeps_the_number_and_the_earlier_work(tmp_path):
    with new_book(tmp_path) as book:
        book.record(submission("a").model_copy(update={"files": {"old.py": b""}}), result(1), "old")
        number = book.entry("a").number
        book.record(submission("a"), result(2), "new")
        assert (book.submission("a").files, book.entry("a").number) == ({}, number)
        assert book.attempts.submission(book.entry("a").attempts[0]).files == {"old.py": b""}


def test_missing_rows_never_replace_a_submission(tmp_path):
    with new_book(tmp_path) as book:
        book.record(submission("a"), result(), "key")
        for student in "ac":
            book.record_missing(Identity(student=student))
        assert [(entry.identity.student, entry.attempt) for entry in book.entries()] == [("a", 1), ("c", None)]
        with pytest.raises(UserError, match="no submission from c"):
            book.submission("c")


def test_the_file_alone_holds_every_saved_change_while_it_is_open(tmp_path):
    with new_book(tmp_path / "live") as book:
        book.record(submission("a"), result(), "key")
        book.decide(Comment(text="Saved"), "a")
        assert book.database.read("PRAGMA synchronous") == [(3,)]  # EXTRA: a commit waits for the disk
        (tmp_path / "copy").mkdir()
        shutil.copy(tmp_path / "live" / database.FILENAME, tmp_path / "copy")
    with Gradebook.open(tmp_path / "copy") as copy:
        assert next(grades(copy)).comment == "Saved"


def test_a_backup_is_whole_while_another_process_writes(tmp_path):
    with start_writer(tmp_path / "live", 2**28) as writer:
        for number in range(1, 6):
            assert writer.stdout.readline()
            back_up(tmp_path / "live", tmp_path / str(number))
        writer.kill()
    for number in range(1, 6):
        assert_whole(tmp_path / str(number), number)


def test_an_empty_file_beside_grades_is_refused(tmp_path):
    (tmp_path / database.FILENAME).touch()
    (tmp_path / "grades.csv").touch()
    with pytest.raises(UserError, match="is empty, though there are grades"):
        Gradebook.open(tmp_path, create=True)


@pytest.mark.parametrize("text", [b'"submitted_at"', b'["graded"', b"Comment{", b'"Homework', b'"questions": [{"id'])
@pytest.mark.parametrize("byte", [b"\xff", b"\n"])
def test_a_damaged_row_is_explained(tmp_path, text, byte):
    with new_book(tmp_path) as book:
        book.record(submission("a", submitted_at=DUE), result(), "key")
        book.decide(Comment(text="Saved"), "a")
    path = tmp_path / database.FILENAME
    assert text in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(text, byte + text[1:]))
    with pytest.raises(UserError, match="damaged row .* Restore it"), Gradebook.open(tmp_path) as book:
        write_outputs(book)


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
        with open_book(tmp_path) as book:
            for number in range(55):
                book.record(submission(f"{prefix}{number}"), result(), "key")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    with Gradebook.open(tmp_path) as book:
        students = [entry.identity.student for entry in book.entries()]
    assert students == sorted(set(students)) and len(students) == 220

"""Gradebooks that release 0.1.0 wrote, with marks, overrides, comments and extensions."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.commands import autograder, sheet
from support.downloads import write
from support.released import CLASSES, FILES, answer

from autograder.gradebook.scores import grades
from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs

RELEASED = Path(__file__).parent / "released"
COLUMNS = ("mean", "line", "why", "autograded", "late_penalty", "total", "status")


def restored(course, name, with_roster=True):
    files, roster = CLASSES[name]
    out = write(course, FILES) / "results/stats"
    write(course / "class", files)
    out.mkdir(parents=True)
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as connection:
        connection.executescript(
            (RELEASED / f"{name}.sql").read_text(encoding="utf-8").replace('"/course', f'"{course}')
        )
    if roster and with_roster:
        write(out, {"last-roster.csv": roster})
    return out


def figures(rows):
    return {row["student"]: [row[column] for column in COLUMNS] for row in rows}


def released(name):
    with open(RELEASED / f"{name}.csv", encoding="utf-8", newline="") as file:
        return figures(csv.DictReader(file))


@pytest.mark.parametrize("with_roster", [True, False])
@pytest.mark.parametrize("name", CLASSES)
def test_it_opens_with_the_same_grades_and_log(tmp_path, name, with_roster):
    out = restored(tmp_path, name, with_roster)
    with closing(sqlite3.connect(out / "gradebook.sqlite")) as old:
        numbers = dict(old.execute("SELECT student, number FROM students"))
        notebooks = dict(old.execute("SELECT student, content FROM work"))
        log = old.execute("SELECT id, at, author, kind FROM changes").fetchall()
    for _ in range(2):
        with Gradebook.open(out) as book:
            write_outputs(book)
            assert {entry.identity.student: entry.number for entry in book.entries()} == numbers
            assert {student: book.submission(student).content for student in notebooks} == notebooks
            assert [(each.id, each.at, each.author, type(each.value).__name__) for each in book.log(1, len(log))] == log
        assert figures(sheet(out).values()) == released(name)


@pytest.mark.parametrize("name", CLASSES)
def test_grading_the_same_files_again_changes_no_grade_and_adds_no_attempt(tmp_path, name):
    out = restored(tmp_path, name)
    with Gradebook.open(out) as book:
        attempts = book.attempts.keys().keys()
    autograder(tmp_path, "grade", "stats", "class", "--jobs", 1)
    assert figures(sheet(out).values()) == released(name)
    with Gradebook.open(out) as book:
        assert book.attempts.keys().keys() == attempts


def test_later_work_follows_the_migrated_people(tmp_path):
    out = restored(tmp_path, "files")
    write(tmp_path / "class", {"guest.ipynb": answer("guest", right=False), "slee2.ipynb": answer("sam two")})
    autograder(tmp_path, "grade", "stats", "class", "--jobs", 1)
    with Gradebook.open(out) as book:
        found = {grade.identity.person.login or grade.identity.student: grade for grade in grades(book)}
    assert len(found) == len(released("files"))
    assert (found["guest"].status, found["guest"].scores["mean"]) == ("graded", 0)
    assert (found["slee2"].autograded, found["slee2"].extension.day) == (10, 20)

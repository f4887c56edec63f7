import csv
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gradebooks import fill_class, new_book, result, submission

from autograder.errors import UserError
from autograder.gradebook.store import Gradebook
from autograder.reports.files import replacing
from autograder.reports.outputs import report_path, write_outputs
from autograder.results import Result
from autograder.submission import Identity, Person


def test_the_sheet_has_one_sorted_row_a_student_and_empty_cells_for_the_unknown(tmp_path):
    with new_book(tmp_path) as book:
        book.record(submission("Ng, Al", person=Person(name="@Al", id="7")), result(10 / 3), "key")
        book.record(submission("=cmd()"), Result(status="unreadable", cause="Empty"), "key")
        book.record(submission("Émile"), result(0), "key")
        book.record_missing(Identity(student="Bo"))
        write_outputs(book)
    rows = list(csv.DictReader((tmp_path / "grades.csv").read_text(encoding="utf-8").splitlines()))
    assert [[row[key] for key in ("student", "code", "why", "autograded", "total", "status")] for row in rows] == [
        ["'=cmd()", "", "", "", "", "unreadable"],
        ["Bo", "", "", "", "", "missing"],
        ["Ng, Al", "3.3333", "", "3.3333", "", "needs-review"],
        ["Émile", "0", "", "0", "", "needs-review"],
    ]
    assert rows[2]["student_name"] == "'@Al"
    assert {path.stem for path in (tmp_path / "reports").iterdir()} == {"=cmd()", "Bo", "Ng, Al", "Émile"}


def test_outputs_do_not_depend_on_the_order_of_grading(tmp_path):
    with Gradebook.open(fill_class(tmp_path / "first", 12)) as first:
        with new_book(tmp_path / "second", first.assignment().config) as second:
            second.set_assignment(**vars(first.assignment()))
            for student in sorted((entry.identity.student for entry in first.entries()), reverse=True):
                slower = first.result(student).model_copy(update={"cpu_seconds": 9.0})
                person = first.entry(student).identity.person
                second.record(submission(student, first.submission(student).content, person=person), slower, "key")
            write_outputs(second)
        write_outputs(first)
    for name in ("grades.csv", "class.html", "reports/s0003.html"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_only_the_named_reports_are_written_and_a_leavers_is_removed(tmp_path):
    with new_book(tmp_path) as book:
        for student in "ab":
            book.record_missing(Identity(student=student))
        write_outputs(book, ["a"])
        assert [path.name for path in (tmp_path / "reports").iterdir()] == ["a.html"]
        (tmp_path / "reports/a.html").rename(tmp_path / "reports/leaver.html")
        write_outputs(book, [])
        assert list((tmp_path / "reports").iterdir()) == []


def test_an_empty_class_has_outputs(tmp_path):
    with new_book(tmp_path) as book:
        write_outputs(book)
    assert len((tmp_path / "grades.csv").read_text().splitlines()) == 1
    assert "Homework" in (tmp_path / "class.html").read_text()


@settings(derandomize=True, deadline=None)
@given(st.sets(st.text("./\\~_a:\n\0 é") | st.text(min_size=190) | st.sampled_from(["CON", "nul.x", ".."]), max_size=6))
def test_every_name_gets_its_own_file_inside_the_reports_folder(students):
    paths = {report_path(Path("out"), student) for student in students}
    assert len(paths) == len(students)
    for path in paths:
        assert path.parent == Path("out/reports") and len(path.name.encode()) < 256
        assert not set(path.name) & set("\\:\n\0") and not path.name.startswith((".", "CON.", "nul."))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "grades.csv"
    path.write_text("old")
    with pytest.raises(UserError, match="No space left"), replacing(tmp_path, path) as file:
        file.write("new")
        raise OSError(28, "No space left on device")
    assert path.read_text() == "old"
    assert not (tmp_path / ".output.partial").exists()


def test_writing_reports_imports_nothing_heavy(tmp_path):
    script = """
import sys
from pathlib import Path
from autograder.gradebook.store import Gradebook
from autograder.reports.outputs import write_outputs
write_outputs(Gradebook.open(Path(sys.argv[1])))
print(*{"numpy", "pandas", "matplotlib", "nbconvert", "nbformat", "flask", "jinja2"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script, fill_class(tmp_path, 2)]).split() == [b"jinja2"]

from datetime import UTC, datetime

import pytest
from support.downloads import CANVAS, GRADESCOPE, MOODLE, OTHER, found_in, receipts, take, work, write, zipped

from autograder.errors import UserError


@pytest.fixture(params=["zip", "folder", "zip in a folder"])
def download(request, tmp_path):
    def place(files):
        if request.param == "folder":
            return write(tmp_path / "monday", files)
        write(tmp_path, {"monday/ML-Stats-77.zip": zipped(files)})
        return tmp_path / ("monday/ML-Stats-77.zip" if request.param == "zip" else "monday")

    return place


def test_canvas(download):
    found, _ = take(download(CANVAS))
    assert list(found) == ["doejane_101", "leesam_102", "leesam_103", "núñezjosé_104"]
    late = found["leesam_102"]
    assert (late.content, late.files["tools.py"]) == (work("sam 102"), b"x = 1")
    assert found["leesam_103"].content == work("sam 103")
    assert "only text.html" in found["núñezjosé_104"].problem
    assert [name for name, receipt in receipts(download(CANVAS)).items() if receipt.late] == ["leesam_102"]


@pytest.mark.parametrize(
    ("filename", "name", "canvas", "order"),
    [
        ("mon_1_101_9001_a.ipynb", "mon_1", "101", 9001),
        ("mon_1_LATE_101_9001_a.ipynb", "mon_1", "101", 9001),
        ("project1_101_9001_a.ipynb", "project1", "101", 9001),
        ("7_101_9001_a.ipynb", "7", "101", 9001),
        ("doejane_101_9001_2027_3_a.ipynb", "doejane", "101", 9001),
        ("i\u0307nanayşe_101_9001_a.ipynb", "i\u0307nanayşe", "101", 9001),
        ("शर्माप्रिया_101_9001_a.ipynb", "शर्माप्रिया", "101", 9001),
        ("ใจดีสมศักดิ์_101_9001_a.ipynb", "ใจดีสมศักดิ์", "101", 9001),
    ],
)
def test_canvas_names(tmp_path, filename, name, canvas, order):
    (receipt,) = receipts(write(tmp_path, {filename: work()})).values()
    person = receipt.senders[0].person
    assert (person.name, person.canvas, receipt.order) == (name, canvas, order)


def test_canvas_without_names(download):
    found = receipts(download({"anon_aB3xZ_9001_a.ipynb": work(), "LATE_anon_77abc_9002_a.ipynb": work()}))
    assert {name: found[name].late for name in found} == {"anon_77abc": True, "anon_aB3xZ": False}


def test_two_canvas_downloads_unpacked_into_one_folder_give_the_later_upload(tmp_path):
    first = {"doejane_101_9001_stats.ipynb": work("first\n    longer = 1")}
    second = {"doejane_LATE_101_10005_stats-1.ipynb": work("second")}
    ((receipt, submission),) = found_in(write(tmp_path / "both", first | second))[0]
    assert (receipt.order, receipt.late, submission.content) == (10005, True, work("second"))
    assert submission.notes


def test_moodle(download):
    found, intake = take(download(MOODLE))
    assert {name: found[name].content for name in found} == {
        "Jane Doe_11": work("jane"),
        "Sam Lee_12": work("sam 12"),
        "Sam Lee_13": work("sam 13"),
    }
    assert found["Sam Lee_13"].files == {"tools.py": b"x = 1"}
    assert not intake.warnings


def test_gradescope(download):
    found, _ = take(download(GRADESCOPE))
    assert list(found) == ["Jane Doe_00501", "Min Park_mpark@example.edu", "Sam Lee_00502"]
    jane, min_park, _ = found.values()
    assert jane.content == min_park.content == work("pair")
    jane, _, sam = receipts(download(GRADESCOPE)).values()
    assert (len(jane.senders), len(sam.senders)) == (2, 1)
    assert jane.submitted_at == datetime(2027, 3, 15, 7, 30, 0, 123456, UTC)
    assert sam.submitted_at == datetime(2027, 3, 15, 3, tzinfo=UTC)


def test_damaged_gradescope_metadata_is_named(tmp_path):
    with pytest.raises(UserError, match=r"submission_metadata\.yml can't be read"):
        take(write(tmp_path, GRADESCOPE | {"assignment_5_export/submission_metadata.yml": "a: [b"}))


NBGRADER = {
    "submitted/ann/stats/part1.ipynb": work("ann"),
    "submitted/ann/stats/part2.ipynb": OTHER,
    "submitted/ann/stats/timestamp.txt": "2027-03-14 23:00:00.000001 America/New_York",
    "submitted/ann/trees/part1.ipynb": work("another assignment"),
    "submitted/ben/stats/part1.ipynb": work("ben"),
    "submitted/cy/trees/part1.ipynb": work("another assignment"),
    "source/stats/part1.ipynb": work("the key"),
}


@pytest.mark.parametrize("given", ["submitted", "."])
def test_nbgrader(tmp_path, given):
    found, intake = take(write(tmp_path, NBGRADER) / given)
    assert {name: found[name].content for name in found} == {"ann": work("ann"), "ben": work("ben")}
    assert found["ann"].files == {"part2.ipynb": OTHER}
    assert receipts(tmp_path / given)["ann"].submitted_at == datetime(2027, 3, 15, 3, 0, 0, 1, UTC)
    assert [sender.label for sender in intake.absent] == ["cy"]


@pytest.mark.parametrize("given", ["submitted/ann", "submitted/ann/stats"])
def test_one_nbgrader_student(tmp_path, given):
    write(tmp_path, NBGRADER)
    assert take(tmp_path / given)[0] == {"ann": take(tmp_path / "submitted")[0]["ann"]}


def test_nbgrader_tree_of_another_assignment(tmp_path):
    write(tmp_path, {"submitted/ann/trees/a.ipynb": OTHER, "submitted/ann/trees/timestamp.txt": "2027-01-01 10:00"})
    with pytest.raises(UserError, match="has a folder named stats; they have trees"):
        take(tmp_path / "submitted")


def test_a_student_cannot_replace_a_classmates_work_or_date_their_own(tmp_path):
    forged = {"doejane_101_99999_stats.ipynb": work("forged")}
    dated = {"stats/stats.ipynb": work("dated"), "stats/timestamp.txt": "2020-01-01 00:00:00 UTC"}
    write(tmp_path / "canvas", CANVAS | {"eve_106_9010_x.zip": zipped(forged)})
    assert take(tmp_path / "canvas")[0]["doejane_101"].content == work("jane")
    write(tmp_path / "plain", {"eve.zip": zipped(dated), "ann.ipynb": work("ann")})
    assert receipts(tmp_path / "plain")["eve"].submitted_at is None

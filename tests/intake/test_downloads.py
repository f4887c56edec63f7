from datetime import UTC, datetime

import pytest
from support.downloads import CANVAS, DEADLINE, GRADESCOPE, MOODLE, OTHER, take, work, write, zipped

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
    found, intake = take(download(CANVAS), deadline=DEADLINE)
    assert list(found) == ["doejane_101", "leesam_102", "leesam_103", "núñezjosé_104"]
    late = found["leesam_102"]
    assert (late.content, late.files["tools.py"], late.identity.person.id) == (work("sam 102"), b"x = 1", "102")
    assert found["leesam_103"].content == work("sam 103")
    assert "only text.html" in found["núñezjosé_104"].problem
    assert [name for name in found if found[name].identity.late] == ["leesam_102"]
    (warning,) = intake.warnings
    assert "leesam_102" in warning


def test_canvas_without_names(download):
    found, _ = take(download({"anon_aB3xZ_9001_a.ipynb": work(), "LATE_anon_77abc_9002_a.ipynb": work()}))
    assert {name: found[name].identity.late for name in found} == {"anon_77abc": True, "anon_aB3xZ": False}


def test_a_canvas_resubmission_replaces_the_first_and_keeps_the_row(tmp_path):
    first = {"doejane_101_9001_stats.ipynb": work("first\n    longer = 1")}
    second = {"doejane_LATE_101_10005_stats-1.ipynb": work("second")}
    write(tmp_path, {"a.zip": zipped(first), "b.zip": zipped(second)})
    for paths in ([tmp_path / "b.zip", tmp_path / "a.zip"], [write(tmp_path / "both", first | second)]):
        ((student, submission),) = take(*paths)[0].items()
        assert (student, submission.content, submission.identity.late) == ("doejane_101", work("second"), True)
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
    jane, min_park, sam = found.values()
    assert jane.content == min_park.content == work("pair")
    assert (jane.identity.group, sam.identity.group) == ((min_park.identity.student,), ())
    assert jane.identity.submitted_at == datetime(2027, 3, 15, 7, 30, 0, 123456, UTC)
    assert sam.identity.submitted_at == datetime(2027, 3, 15, 3, tzinfo=UTC)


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
    assert found["ann"].identity.submitted_at == datetime(2027, 3, 15, 3, 0, 0, 1, UTC)
    assert [identity.student for identity in intake.missing] == ["cy"]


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
    assert take(tmp_path / "plain")[0]["eve"].identity.submitted_at is None

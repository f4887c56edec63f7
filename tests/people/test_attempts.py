"""Which attempt counts, and when it came."""

import pytest
from support.downloads import MOODLE_SHEET

from autograder.gradebook.changes import Override
from autograder.gradebook.store import Gradebook

HELD = "needs-review"
MOODLE_FILE = "Jane Doe_11_assignsubmission_file/a.ipynb"
LATER_SHEET = MOODLE_SHEET.replace("Sunday, 14 March", "Tuesday, 16 March")


def kept(room):
    with Gradebook.open(room.folder / "results/stats") as book:
        return sorted(book.attempts.summary(each).scores["mean"] for each in book.attempts.keys())  # noqa: SIM118


def override(room, student, score):
    with Gradebook.open(room.folder / "results/stats") as book:
        book.decide(Override(digest=book.entry(student).digest("mean"), score=score), student, "mean")
    room.run("reports", "results/stats")


@pytest.mark.parametrize("order", ["121", "212", "12", "21"])
def test_an_old_canvas_download_never_replaces_a_resubmission(room, order):
    downloads = {"1": {"doejane_101_9001_a.ipynb": 90}, "2": {"doejane_101_10005_a-1.ipynb": 60}}
    for number in order:
        room.grade(downloads[number], under=f"download {number}")
    assert (room.totals(), kept(room)) == ({"doejane_101": "60"}, [60, 90])


def test_a_file_that_is_replaced_in_its_folder_is_a_later_attempt(room):
    room.grade({"sam.ipynb": 40})
    assert "A newer attempt now counts" in room.grade({"sam.ipynb": 70})
    assert room.totals() == {"sam": "70"}
    assert "0 graded now" in room.grade({"sam.ipynb": 40})
    assert (room.totals(), kept(room)) == ({"sam": HELD}, [40, 70])


def test_one_of_a_persons_attempts_can_go_to_another(room):
    room.grade({"cy.ipynb": 1, "cy (1).ipynb": 2}, roster="login\ncy\nbob\n")
    room.run("assign", "results/stats", "cy", "bob", "--attempt", 2)
    assert room.totals() == {"cy": "1", "bob": "2"}


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_one_name_in_two_folders_is_held_until_staff_choose_or_part_them(room, order):
    for number in order:
        printed = room.grade({"sam.ipynb": 10 * number}, under=f"section {number}")
    assert "2 different attempts" in printed
    assert (room.totals(), kept(room)) == ({"sam": HELD}, [10, 20])
    second = order.index(2) + 1
    assert "section 2/sam.ipynb" in room.run("attempts", "results/stats", "sam", "--choose", second)
    assert room.totals() == {"sam": "20"}
    room.run("attempts", "results/stats", "sam", "--undo")
    room.run("assign", "results/stats", "sam", "Sam B", "--new", "--attempt", second)
    assert room.totals() == {"sam": "10", "Sam B": "20"}
    assert "no attempt 9" in room.refusal("attempts", "results/stats", "sam", "--choose", 9)


def test_a_choice_holds_until_newer_work_arrives(room):
    room.grade({"doejane_101_9002_a.ipynb": 20}, under="a")
    room.grade({"doejane_101_9003_a.ipynb": 30}, under="b")
    room.run("attempts", "results/stats", "101", "--choose", 1)
    room.grade({"doejane_101_9001_a.ipynb": 10}, under="older")
    assert room.totals() == {"doejane_101": "20"}
    assert "since staff chose" in room.grade({"doejane_101_9004_a.ipynb": 40}, under="newer")
    assert room.totals() == {"doejane_101": HELD}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_moodle_attempts_go_by_the_worksheet_that_came_with_each(room, order):
    for index in order:
        room.grade(
            {MOODLE_FILE: [50, 100][index]}, under=f"download {index}", roster=[MOODLE_SHEET, LATER_SHEET][index]
        )
    assert room.totals()["Jane Doe_11"] == "80"


@pytest.mark.parametrize("folder", ["subs", "another download"])
@pytest.mark.parametrize("worksheet", [MOODLE_SHEET, None])
def test_new_work_with_the_old_worksheet_is_held(room, folder, worksheet):
    room.grade({MOODLE_FILE: 50}, roster=MOODLE_SHEET)
    room.grade({MOODLE_FILE: 100, "José Núñez_14_assignsubmission_file/a.ipynb": 70}, under=folder, roster=worksheet)
    assert (room.totals()["Jane Doe_11"], room.totals()["José Núñez_14"]) == (HELD, HELD)
    room.grade({}, under=folder, roster=LATER_SHEET)
    assert room.totals()["Jane Doe_11"] == "80"


def test_an_old_worksheet_does_not_take_away_a_time(room):
    newer = MOODLE_SHEET.replace("Yes,-,-", 'Yes,"Friday, 12 March 2027, 1:00 PM",-')
    room.grade({"José Núñez_14_assignsubmission_file/a.ipynb": 70}, under="newer", roster=newer)
    room.grade({MOODLE_FILE: 50}, roster=MOODLE_SHEET)
    assert room.totals()["José Núñez_14"] == "70"


def test_a_later_upload_with_no_notebook_points_staff_to_the_earlier_one(room):
    files = {
        "105-7 - Dee Ray - Mar 1, 2027 905 PM/a.ipynb": 70,
        "105-7 - Dee Ray - Mar 1, 2027 910 PM/plot.pdf": "%PDF",
    }
    assert "They have other attempts" in room.grade(files)
    room.run("attempts", "results/stats", "Dee Ray", "--choose", 1)
    assert room.totals() == {"Dee Ray_105": "70"}


def test_a_group_has_one_time(room):
    roster = "name,group,submitted at\nann,Owls,2027-03-16 12:00\nben,Owls,{}\n"
    room.grade({"owls.ipynb": 100}, roster=roster.format(""))
    assert room.totals() == {"ann": "80", "ben": "80"}
    room.grade({}, roster=roster.format("2027-03-12 12:00"))
    assert room.totals() == {"ann": HELD, "ben": HELD}


def test_with_lock_the_first_attempt_counts_and_its_time_can_be_corrected(room):
    room.assignment("stats", deadline="penalty_per_day = 0.1\nlock = true")
    roster = "name,submitted at\nann,2027-03-{} 12:00\n"
    room.grade({"ann.ipynb": b"{"}, roster=roster.format(10))
    room.grade({"ann.ipynb": 50}, roster=roster.format(16))
    assert room.totals() == {"ann": "40"}
    room.grade({}, roster=roster.format(14))
    assert room.totals() == {"ann": "50"}
    room.grade({"ann.ipynb": 100}, roster=roster.format(15))
    assert room.totals() == {"ann": "50"}


def test_a_score_given_to_a_missing_student_is_held_when_their_file_arrives(room):
    room.grade({"ben.ipynb": 1}, roster="name,login\nJane Doe,jdoe\nBen Ng,ben\n")
    override(room, "jdoe", 75)
    assert room.totals()["jdoe"] == "75"
    room.grade({"Jane_Doe.ipynb": 90})
    assert room.totals() == {"ben": "1", "jdoe": HELD}


def test_the_gradebook_alone_keeps_the_roster_and_its_times(room):
    room.grade({"ann.ipynb": 100}, roster="name,submitted at\nann,2027-03-16 12:00\nben,\n")
    room.run("backup", "--out", "copy")
    (room.folder / "results").rename(room.folder / "lost")
    (room.folder / "copy").rename(room.folder / "results")
    (room.folder / "given.csv").unlink()
    assert [path.name for path in (room.folder / "results/stats").iterdir()] == ["gradebook.sqlite"]
    room.grade({})
    assert room.totals() == {"ann": "80", "ben": "missing"}
    assert "never replaces" in room.refusal("backup", "--out", "lost")


@pytest.mark.parametrize(
    ("zone", "due", "stamp", "total"),
    [
        ("America/Chicago", "2027-03-10T23:59:00", "2027-03-10 23:58:00 CST", "100"),
        ("America/Chicago", "2027-03-10T23:59:00", "2027-03-11 00:01:00.5 CST", "90"),
        ("Asia/Shanghai", "2027-03-10T23:59:00", "2027-03-10 23:58:00 CST", "100"),
        ("Europe/London", "2027-04-10T23:59:00", "2027-04-11 00:30:00 BST", "90"),
        ("Asia/Kolkata", "2027-04-10T23:59:00", "2027-04-10 23:30:00 IST", "100"),
        ("", "2027-04-10T23:59:00Z", "2027-04-11 08:30:00 JST", "100"),
        ("", "2027-04-10T23:59:00-04:00", "2027-04-11 08:30:00 IST", HELD),
        ("", "2027-04-10T23:59:00Z", "yesterday", HELD),
    ],
)
def test_nbgraders_zones(room, zone, due, stamp, total):
    room.write({"course.toml": f'timezone = "{zone}"'})
    room.assignment("stats", due=due)
    room.grade({"ann/stats/a.ipynb": 100, "ann/stats/timestamp.txt": stamp}, under="submitted")
    assert room.totals() == {"ann": total}


def test_a_rosters_time_is_read_in_the_courses_zone_after_the_clocks_change(room):
    room.assignment("stats", due="2027-03-13T23:59:00-06:00")
    room.grade({"ann.ipynb": 100}, roster="name,submitted at\nann,2027-03-15 00:30\n")
    assert room.totals() == {"ann": "80"}
    room.write({"course.toml": 'timezone = "america/chicago"'})
    room.grade({})
    assert room.totals() == {"ann": "90"}


@pytest.mark.parametrize("due", ["20270313", '"20270313"', "2027-03-13", "2027-03-13T23:59:00", '"3/4/2027 9:00 UTC"'])
def test_a_deadline_that_is_not_one_moment_is_refused_with_its_line(room, due):
    room.assignment("stats", due=due)
    assert "assignment.toml:5: `deadline.due`" in room.refusal("grade", "stats", "subs")

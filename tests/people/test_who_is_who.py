"""Whose each file is, through the commands."""

import pytest
from support.downloads import CANVAS_SHEET, GRADESCOPE, MOODLE_SHEET, zipped

HELD = "needs-review"
ROSTER = (
    "Name,Username,Student ID,Email\n"
    '"Doe, Jane",jdoe,00501,jane@example.edu\n'
    "Seán O'Neil,soneil,00502,sean@example.edu\n"
    "Jo Smith,jsmith,00503,jo@example.edu\n"
    "Jay Smith,jsmith2,00504,jay@example.edu\n"
)
NOBODY = dict.fromkeys(["jdoe", "soneil", "jsmith", "jsmith2"], "missing")
SHEET = CANVAS_SHEET.replace("Summary statistics", "Stats").replace("10.00", "100.00")
GROUPS = "name,login,group\nJane Doe,jdoe,Mon_1\nMin Park,mpark,Mon_1\nSam Lee,slee,Tue_1\nAl Ng,ang,Project 1\n"


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        *((name, "jdoe") for name in ["JDOE", "501", "jane@example.edu", "jane_doe", "Doe Jane", "JaneDoe (1)"]),
        *((name, "jdoe") for name in ["hw1_jdoe", "stats-00501", "cs229 devoir jdoe", "Jane Doe - Homework 2 final"]),
        ("HW1JaneDoe", "jdoe"),
        ("hw1_jsmith2", "jsmith2"),
        ("hw2_jsmith", "jsmith"),
        ("sean_oneil", "soneil"),
        ("SEÁN O’NEIL", "soneil"),
    ],
)
def test_a_file_may_be_named_with_anything_on_the_roster(room, name, owner):
    room.grade({f"{name}.ipynb": 70}, roster=ROSTER)
    assert room.totals() == NOBODY | {owner: "70"}


@pytest.mark.parametrize(
    "name", ["jsmith3", "jsmith_2", "jsmith (2)", "smith", "jane_doe_kim", "jdoe_soneil", "5010", "jane_roe", "xjdoe"]
)
def test_a_name_that_is_not_certain_is_graded_and_held(room, name):
    assert "Held until" in room.grade({f"{name}.ipynb": 70}, roster=ROSTER)
    assert room.totals() == NOBODY | {name: HELD}
    assert next(row for row in room.sheet() if row["student"] == name)["autograded"] == "70"


def test_initials_among_other_words_are_not_a_login(room):
    room.grade({"ML_homework.ipynb": 1, "hw1_bo.ipynb": 2}, roster="name,login\nMia Lin,ml\nBo Ng,bo\n")
    assert room.totals() == {"ml": "missing", "ML_homework": HELD, "bo": "2"}


def test_work_stays_with_a_person_whose_name_changes(room):
    room.grade({"Jane Doe.ipynb": 1}, roster="name,login\nJane Doe,jd1\n")
    room.grade({}, roster="name,login\nJane Roe,jd1\n")
    assert (room.totals(), room.sheet()[0]["student_name"]) == ({"jd1": "1"}, "Jane Roe")


def test_a_class_zip_may_hold_one_student(room):
    room.write({"late.zip": zipped({"jdoe.ipynb": room.notebook(5)}), "roster.csv": ROSTER})
    room.run("grade", "stats", "late.zip", "--roster", "roster.csv")
    assert room.totals() == NOBODY | {"jdoe": "5"}


def test_a_longer_name_is_not_a_shorter_one(room):
    room.grade({"anna_lee_smith.ipynb": 70, "hw_3_bo.ipynb": 1}, roster="name,id\nAnna Lee,3\nAnna Lee Smith,4\n")
    assert room.totals() == {"Anna Lee_3": "missing", "Anna Lee Smith_4": "70", "hw_3_bo": HELD}


def test_files_with_different_names_are_never_merged(room):
    room.grade(
        {"alice_229_1_knn.ipynb": 1, "bob_229_1_knn.ipynb": 2, "mon_1_7_900_a.ipynb": 3, "tue_1_8_901_a.ipynb": 4}
    )
    assert sorted(room.totals().values()) == ["1", "2", "3", "4"]


def test_a_number_in_a_typed_name_is_not_taken_for_a_canvas_id(room):
    room.grade({"alice_101_1_knn.ipynb": 1}, roster=SHEET)
    assert (room.totals()["jdoe"], room.totals()["alice_101"]) == ("missing", HELD)


def test_a_canvas_id_counts_even_if_the_student_has_taken_another_first_name(room):
    room.grade({"parkminnie_105_9001_a.ipynb": 1, "parkjo_105_9002_a.ipynb": 2}, roster=SHEET)
    assert room.totals()["mpark"] == "2"


def test_staff_hear_of_a_group_whose_member_submitted_under_their_own_name(room):
    assert "submitted under their own name: Min Park." in room.grade({"jdoe.ipynb": 1}, roster=GROUPS)


def test_canvas_groups_reach_their_members(room):
    files = {"mon_1_101_9001_a.ipynb": 10, "tue_1_102_9002_a.ipynb": 20, "project1_103_9003_a.ipynb": 30}
    assert "Layout: Canvas (3)" in room.grade(files, roster=GROUPS)
    assert room.totals() == {"jdoe": "10", "mpark": "10", "slee": "20", "ang": "30"}


def test_names_in_other_scripts_match_and_keep_their_vowels(room):
    roster = "name,login\nAyşe İnan,a\nकिरण शर्मा,b\nकरण शर्मा,c\nสมศักดิ์ ใจดี,d\nSøren Łoś,e\n"
    names = ["i\u0307nanayşe", "शर्माकिरण", "शर्माकरण", "ใจดีสมศักดิ์", "lossoren"]
    room.grade({f"{name}_10{n}_900{n}_a.ipynb": n for n, name in enumerate(names, 1)}, roster=roster)
    assert room.totals() == dict(zip("abcde", "12345", strict=True))


@pytest.mark.parametrize("with_roster", [True, False])
def test_a_registry_id_is_never_exported_as_a_canvas_id(room, with_roster):
    sheet = 'Student,ID,Section,Stats (8)\n"Roe, Bo",501,A,\n"Doe, Jane",77,A,\n"Lee, Sam",78,A,\n'
    files = GRADESCOPE | {f"assignment_5_export/submission_7{n}/stats.ipynb": 10 * n for n in (1, 2)}
    room.assignment("stats", due=None)
    room.grade(
        files | {"501.ipynb": 99} if not with_roster else files,
        roster=ROSTER + "Sam Lee,sl,,\n" if with_roster else None,
    )
    assert room.exported(sheet) == ({"77": "10"} if with_roster else {"77": "10", "78": "20"})


def test_two_senders_with_one_name_and_different_ids_are_both_held(room):
    room.grade({"leesam_102_9002_a.ipynb": 1, "leesam_103_9003_a.ipynb": 2}, roster="name,id\nSam Lee,102\n")
    assert room.totals() == {"Sam Lee_102": "missing", "leesam_102": HELD, "leesam_103": HELD}


def test_a_moodle_groups_number_is_not_taken_for_a_participants(room):
    room.grade({"Team A_11_assignsubmission_file/a.ipynb": 5}, roster=MOODLE_SHEET)
    assert (room.totals()["Team A_11"], room.totals()["Jane Doe_11"]) == (HELD, "missing")


def test_people_have_their_real_names_and_namesakes_their_ids(room):
    room.grade({"doejane_101_9001_a.ipynb": 1, "leesam_103_9003_a.ipynb": 2}, roster=SHEET)
    page = (room.folder / "results/stats/class.html").read_text()
    assert all(name in page for name in ["Doe, Jane", "Lee, Sam (slee)", "Lee, Sam (slee2)"]) and "doejane" not in page
    for typed in ["Jane Doe", "doe jane", "JDOE", "101", "501", "jose nunez"]:
        assert "has until" in room.run("extend", "results/stats", typed, "--until", "20 March 2027 9am")
    assert "could be slee, slee2" in room.refusal("extend", "results/stats", "Sam Lee", "--remove")
    assert "Did you mean jdoe" in room.refusal("extend", "results/stats", "Doe, Jan", "--remove")


def test_a_held_file_is_not_exported_until_it_is_settled_and_that_is_remembered(room):
    room.grade({"sam lee.ipynb": 60, "jdoe.ipynb": 50}, roster=SHEET)
    assert room.exported(SHEET) == {"101": "50"}
    assert "It may belong to: slee, slee2" in room.run("attempts", "results/stats")
    room.run("assign", "results/stats", "sam lee", "00503")
    assert (room.exported(SHEET)["103"], "sam lee" in room.totals()) == ("60", False)
    assert not (room.folder / "results/stats/reports/sam lee.html").exists()
    room.grade({"sam lee.ipynb": 65})
    assert (room.totals()["slee"], room.totals()["slee2"]) == ("missing", "65")
    room.run("assign", "results/stats", "sam lee", "--undo")
    assert (room.totals()["sam lee"], room.totals()["slee2"]) == (HELD, "missing")


def test_a_held_file_can_go_to_a_group_to_a_new_row_or_to_nobody(room):
    room.grade({"pair.ipynb": 60, "guest.ipynb": 50, "trial.ipynb": 1}, roster=ROSTER)
    room.run("assign", "results/stats", "pair", "jdoe", "Sean ONeil")
    room.run("assign", "results/stats", "guest", "--new")
    room.run("assign", "results/stats", "trial", "--ignore")
    assert room.totals() == NOBODY | {"jdoe": "60", "soneil": "60", "guest": "50"}
    assert "subs/trial.ipynb" in room.run("attempts", "results/stats")
    room.run("assign", "results/stats", "trial", "jsmith")
    assert room.totals()["jsmith"] == "1"
    assert "one of these" in room.refusal("assign", "results/stats", "trial")


def test_a_student_cannot_submit_for_a_classmate_from_inside_their_own_zip(room):
    forged = zipped({"jdoe.ipynb": room.notebook(1), "jsmith.ipynb": room.notebook(2)})
    room.grade({"soneil.zip": forged, "jdoe.ipynb": 90}, roster=ROSTER)
    assert room.totals() == NOBODY | {"jdoe": "90", "jdoe (2)": HELD, "jsmith (2)": HELD}
    room.run("grade", "stats", "subs", "--layout", "folders")
    room.run("grade", "stats", "subs")
    assert room.totals().keys() == NOBODY.keys()
    assert (room.totals()["jdoe"], room.totals()["jsmith"], room.totals()["soneil"] in "12") == ("90", "missing", True)


def test_rows_follow_the_roster(room):
    room.grade({"mon_1.ipynb": 80, "slee.ipynb": 70})
    room.run("extend", "results/stats", "slee", "--until", "2027-03-20 10:00")
    room.grade({}, roster=GROUPS)
    assert room.totals() == {"jdoe": "80", "mpark": "80", "slee": "70", "ang": "missing"}
    room.grade({}, roster="name,login,submitted at\nSam Lee,slee,2027-03-19 10:00\n")
    assert room.totals() == {"slee": "70", "mon_1": HELD}
    room.grade({}, roster=GROUPS.replace("mpark,Mon_1", "mpark,Tue_1").replace("Al Ng,ang,Project 1\n", ""))
    assert room.totals() == {"jdoe": "80", "mpark": "missing", "slee": "70"}
    assert {path.stem for path in (room.folder / "results/stats/reports").iterdir()} == room.totals().keys()
    room.grade({}, "--no-roster")
    assert room.totals() == {"mon_1": "80", "slee": "70"}


@pytest.mark.parametrize(
    "late_file",
    ["Sean_ONeil.ipynb", "team b.ipynb", "Seán ONeil_15_assignsubmission_file/a.ipynb", "oneilseán_7_900_a.ipynb"],
)
def test_an_extension_given_before_the_work_arrives_stays_with_the_person(room, late_file):
    roster = "name,login,group,submitted at\nJane Doe,jdoe,,2027-03-14 9:00\nSeán O'Neil,soneil,Team B,{}\n"
    room.grade({"jdoe.ipynb": 50}, roster=roster.format(""))
    room.run("extend", "results/stats", "soneil", "--until", "2027-03-17 23:59")
    room.grade({late_file: 80}, under="late", roster=roster.format("2027-03-17 20:00"))
    assert room.totals() == {"jdoe": "50", "soneil": "80"}

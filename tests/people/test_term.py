"""course.toml, slip days and final grades, through the commands."""

import zipfile

import pytest
from support.made_up_term import expected_finals, make_term

ROSTER = "name,login,id\nAnn Fox,ann,1\nBen Ng,ben,2\nCy Lee,cy,3\n"
COURSE = 'title = "ML"\ntimezone = "America/Chicago"\nroster = "roster.csv"\n'
DUE = {"stats": "2020-03-01T23:59:00", "trees": "2020-03-07T23:59:00", "nets": "2020-10-30T23:59:00"}


@pytest.fixture
def room(room):
    room.write({"course.toml": COURSE, "roster.csv": ROSTER})
    for name, due in DUE.items():
        room.assignment(name, due=due, points=50 if name == "trees" else 100)
    return room


def hand_in(room, name, **work):
    """Each student's score, or their score and time."""
    files = {}
    for student, each in work.items():
        score, time = each if isinstance(each, tuple) else (each, "2020-01-01 12:00")
        files |= {f"{student}/{name}/a.ipynb": score, f"{student}/{name}/timestamp.txt": time}
    return room.grade(files, under="submitted", name=name)


def term(room, *columns):
    room.run("term")
    return {row["student"]: [row[column] for column in columns] for row in room.sheet("results/term.csv")}


def test_weights_dropped_scores_and_missing_work(room):
    tables = "[assignments.stats]\nweight = 2\n[assignments.trees]\n[assignments.nets]\n"
    room.write({"course.toml": COURSE + "drop_lowest = 1\n" + tables})
    hand_in(room, "stats", ann=90, ben=30)
    hand_in(room, "trees", ann=30, ben=40, cy=b"{")
    assert term(room, "final") == {"ann": [""], "ben": [""], "cy": [""]}
    hand_in(room, "nets", ann=45, cy=100)
    assert term(room, "student_id", "stats", "trees", "nets", "final") == {
        "ann": ["1", "90", "60", "45", "80"],
        "ben": ["2", "30", "80", "0", "46.6667"],
        "cy": ["3", "0", "", "100", ""],
    }
    page = (room.folder / "results/term.html").read_text()
    assert "Did not submit nets." in page and "Fell from 90% to 52%." in page


def test_missing_work_is_unknown_before_its_deadline_or_while_a_held_file_may_be_it(room):
    room.write({"roster.csv": ROSTER + "Cy Lee,cy2,4\n"})
    room.grade({"ann.ipynb": 80, "Cy Lee.ipynb": 70})
    room.run("extend", "results/stats", "ben", "--until", "2999-01-01 10:00")
    assert term(room, "final") == {"ann": ["80"], "ben": [""], "cy": [""], "cy2": [""]}
    room.run("assign", "results/stats", "Cy Lee", "cy2")
    assert term(room, "final") == {"ann": ["80"], "ben": [""], "cy": ["0"], "cy2": ["70"]}


def test_a_held_file_that_points_to_nobody_may_be_any_missing_students(room):
    room.grade({"ann.ipynb": 80, "my model.ipynb": 70})
    assert term(room, "final") == {"ann": ["80"], "ben": [""], "cy": [""]}
    room.run("assign", "results/stats", "my model", "--ignore")
    assert term(room, "final") == {"ann": ["80"], "ben": ["0"], "cy": ["0"]}


@pytest.mark.parametrize("order", [("stats", "trees"), ("trees", "stats")])
def test_slip_days_go_to_the_earliest_deadline_whichever_is_graded_first(room, order):
    room.write({"course.toml": COURSE + "slip_days = 3\n"})
    work = {"stats": (100, "2020-03-03 12:00"), "trees": (50, "2020-03-09 12:00")}
    for name in order:
        hand_in(room, name, ann=work[name], ben=50)
    assert (room.totals("stats")["ann"], room.totals("trees")["ann"]) == ("100", "45")
    assert term(room, "slip_days_used", "final")["ann"] == ["3", "95"]
    room.run("extend", "results/stats", "ann", "--until", "2020-03-02 23:59")
    assert room.totals("trees")["ann"] == "50"
    room.write({"course.toml": COURSE})
    assert term(room, "slip_days_used", "final")["ann"] == ["0", "85"]
    assert room.totals("trees")["ann"] == "40"


def test_extra_days_are_set_before_grading_and_end_at_the_same_time_of_day(room):
    room.write({"course.toml": COURSE + 'slip_days = 1\n[students."fox ann"]\nextra_days = 2\n'})
    after_the_clocks_go_back = "2020-11-01 23:30"
    hand_in(room, "nets", ann=(100, after_the_clocks_go_back), ben=(100, after_the_clocks_go_back))
    assert term(room, "slip_days_used", "final") == {"ann": ["0", "100"], "ben": ["1", "80"], "cy": ["0", "0"]}


def test_a_roster_of_times_adds_to_the_courses_and_stays_in_force(room):
    room.grade({"ann.ipynb": 100}, roster="login,submitted at\nann,2020-03-02 10:00\nben,\n")
    room.grade({})
    assert room.totals() == {"ann": "90", "ben": "missing", "cy": "missing"}
    assert room.sheet()[0]["student_name"] == "Ann Fox"
    assert term(room, "final") == {"ann": ["90"], "ben": ["0"], "cy": ["0"]}


def test_the_courses_roster_does_not_give_one_assignment_the_times_of_another(room):
    room.write({"roster.csv": "login,submitted at\nann,2020-03-01 10:00\n"})
    room.grade({"ann.ipynb": 100})
    room.write({"roster.csv": "login,submitted at\nann,2020-03-08 10:00\n"})
    assert "carry no time" in room.grade({"ann.ipynb": 50}, name="trees", under="trees")
    room.run("grade", "trees", "trees", "--roster", "roster.csv")
    room.grade({})
    assert (room.totals("stats"), room.totals("trees")) == ({"ann": "100"}, {"ann": "45"})


def test_moodles_numbers_are_not_carried_from_one_assignment_to_the_next(room):
    room.write({"course.toml": ""})
    header = "Identifier,Full name,Email address,Grade\n"
    for name, (first, second) in {"stats": (11, 12), "trees": (12, 11)}.items():
        room.assignment(name, due=None)
        sheet = f"{header}Participant {first},Sam Lee,a@x.edu,\nParticipant {second},Sam Lee,b@x.edu,\n"
        files = {
            f"Sam Lee_{first}_assignsubmission_file/a.ipynb": 10,
            f"Sam Lee_{second}_assignsubmission_file/a.ipynb": 90,
        }
        room.grade(files, name=name, under=name, roster=sheet)
    assert sorted(term(room, "student_email", "final").values()) == [["a@x.edu", "10"], ["b@x.edu", "90"]]


def test_export_fills_every_assignment_and_the_final_grade(room):
    room.write({"course.toml": COURSE + '[assignments.stats]\n[assignments.trees]\ncolumn = "Homework 2"\n'})
    hand_in(room, "stats", ann=90, ben=30)
    hand_in(room, "trees", ann=30, cy=b"{")
    sheet = (
        "Student,ID,SIS Login ID,Stats (1),Homework 2 (2),Final grade (3),Final Grade\n"
        "Points Possible,,,100,50,20,(read only)\n"
        '"Fox, Ann",3,ann,,,,\n"Ng, Ben",1,ben,,,,\n"Lee, Cy",2,cy,,,,\n'
    )
    room.write({"sheet.csv": sheet})
    room.run("export", "results", "--into", "sheet.csv", "--out", "filled.csv")
    assert [list(row.values())[3:] for row in room.sheet("filled.csv")[1:]] == [
        ["90", "30", "15"],
        ["30", "", "3"],
    ]
    assert "trees/ann.html" in zipfile.ZipFile(room.folder / "filled-feedback.zip").namelist()


def test_names_stay_text(room):
    room.write({"roster.csv": "name,login\n=cmd() <script>,ann\n"})
    hand_in(room, "stats", ann=1)
    assert term(room, "student_name") == {"ann": ["'=cmd() <script>"]}
    assert "<script>" not in (room.folder / "results/term.html").read_text()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("slipdays = 3", "course.toml:4: unknown key `slipdays`. Did you mean `slip_days`?"),
        ("slip_days = -1", "course.toml:4: `slip_days`"),
        ("[assignments.stats]\nweight = '20%'", "course.toml:5: `assignments.stats.weight`"),
        ("[assignments.stats]\nslip_days = 3", "`slip_days` doesn't belong under [assignments.stats]"),
        ("[students.an]\nextra_days = 1", "course.toml:4: The class has no student an. Did you mean ann?"),
    ],
)
def test_a_mistake_in_course_toml_is_named_with_its_line(room, settings, cause):
    hand_in(room, "stats", ann=1)
    room.write({"course.toml": COURSE + settings})
    assert cause in room.refusal("term")


def test_a_made_up_term_adds_up_as_pandas_says(tmp_path, room):
    work = make_term(room, students=40)
    expected = expected_finals(work)
    found = term(room, "slip_days_used", "final")
    assert {login: int(slip_days) for login, (slip_days, _) in found.items()} == expected.slip_days_used.to_dict()
    assert {login: float(final) for login, (_, final) in found.items()} == pytest.approx(
        expected.final.to_dict(), abs=1e-3
    )
    assert expected.slip_days_used.nunique() == 4

from datetime import UTC, datetime

import pytest
from support.downloads import (
    CANVAS,
    CANVAS_SHEET,
    DEADLINE,
    MOODLE,
    MOODLE_SHEET,
    SAVED_AS,
    resaved,
    take,
    work,
    write,
)

from autograder.errors import UserError

ROSTER = (
    "Name,Username,Student ID,Email\n"
    '"Doe, Jane",jdoe,00501,jane@example.edu\n'
    "José Núñez,jnunez,00502,jose@example.edu\n"
    "Min Park,mpark,00503,min@example.edu\n"
)


def enrolled(tmp_path, files, roster, **config):
    if not isinstance(files, dict):
        files = {f"{name}.ipynb": work(name) for name in files}
    write(tmp_path / "subs", files | {"roster.csv": roster})
    found, intake = take(tmp_path / "subs", roster=tmp_path / "subs/roster.csv", **config)
    return {name: found[name].identity for name in found}, [who.student for who in intake.missing], intake.warnings


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_roster_however_it_was_saved(tmp_path, form):
    found, missing, warnings = enrolled(tmp_path, ["jdoe", "jnunez", "zed"], resaved(ROSTER, **SAVED_AS[form]))
    assert {name: who.person.name for name, who in found.items()} == {
        "jdoe": "Doe, Jane",
        "jnunez": "José Núñez",
        "zed": "",
    }
    assert missing == ["mpark"]
    (warning,) = warnings
    assert warning.startswith("zed is graded, but matches nobody")


@pytest.mark.parametrize("name", ["JDOE", "501", "jane@example.edu", "jane_doe", "Doe Jane", "hw1_jdoe", "stats-00501"])
def test_a_file_may_be_named_with_anything_on_the_roster(tmp_path, name):
    found, missing, warnings = enrolled(tmp_path, [name], ROSTER)
    assert (found[name].person.email, len(missing), warnings) == ("jane@example.edu", 2, [])


def test_a_bare_list_of_names(tmp_path):
    assert enrolled(tmp_path, ["ann"], "ann\nben\n\ncy\n")[1:] == (["ben", "cy"], [])


def test_doubtful_matches_are_reported_not_guessed(tmp_path):
    roster = "name,id\nSam Lee,1\nSam Lee,2\nAnn Fox,3\n"
    found, missing, warnings = enrolled(tmp_path, ["sam_lee", "ann_fox", "fox_ann"], roster)
    assert not any(who.person.id for who in found.values())
    assert missing == ["Ann Fox_3", "Sam Lee_1", "Sam Lee_2"]
    assert "the same line as fox_ann" in warnings[0]
    assert "could be line 2 or 3" in warnings[2]


def test_the_canvas_gradebook_is_a_roster_and_a_missing_row_is_the_one_they_will_get(tmp_path):
    found, missing, warnings = enrolled(tmp_path, CANVAS, CANVAS_SHEET)
    assert (len(found), missing, warnings) == (4, ["parkmin_105"], [])
    found, missing, _ = enrolled(tmp_path, {"parkmin_LATE_105_9100_a.ipynb": work()}, CANVAS_SHEET)
    assert ("parkmin_105" in found, missing) == (True, [])


def test_the_moodle_worksheet_gives_times_in_the_deadlines_zone(tmp_path):
    found, missing, warnings = enrolled(tmp_path, MOODLE, MOODLE_SHEET, deadline=DEADLINE)
    assert found["Sam Lee_12"].submitted_at == datetime(2027, 3, 15, 14, 5, tzinfo=UTC)
    assert (missing, warnings) == (["José Núñez_14"], [])


def test_a_group_column_gives_each_member_a_row(tmp_path):
    roster = "name,canvas_user_id,group_name\nJane Doe,101,Team 1\nMin Park,105,Team 1\nSam Lee,102,Team 2\n"
    found, missing, _ = enrolled(tmp_path, {"team1_101_9001_a.ipynb": work()}, roster)
    assert {name: who.group for name, who in found.items()} == {
        "Jane Doe_101": ("Min Park_105",),
        "Min Park_105": ("Jane Doe_101",),
    }
    assert missing == ["Sam Lee_102"]


def test_a_moodle_groups_number_is_not_taken_for_a_participants(tmp_path):
    found, missing, warnings = enrolled(tmp_path, {"Team A_11_assignsubmission_file/a.ipynb": work()}, MOODLE_SHEET)
    assert (list(found), len(missing)) == (["Team A_11"], 4)
    assert "matches nobody" in warnings[0]


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (b"", "is empty"),
        (b"PK\x03\x04...", "is a workbook"),
        (b"colour,size\nred,4\n", "no column that says who"),
        (b"name,id\n", "lists no students"),
        (b'name,id\n"Ann,1\nBen,2\n', "line 2: a quotation mark"),
        (b"name,submitted at\nann,03/04/2027 10:00\n", "line 2: '03/04/2027 10:00'"),
    ],
)
def test_a_roster_that_cannot_be_read_names_the_cause(tmp_path, roster, cause):
    with pytest.raises(UserError, match=cause):
        enrolled(tmp_path, ["ann"], roster, deadline=DEADLINE)

import csv
import io
import zipfile

import pytest
from support.downloads import (
    CANVAS,
    CANVAS_SHEET,
    DEADLINE,
    GRADESCOPE,
    MOODLE,
    MOODLE_SHEET,
    SAVED_AS,
    assignment,
    found_in,
    resaved,
    work,
    write,
)

from autograder.cli.extend import extend
from autograder.errors import UserError
from autograder.gradebook.register import arrange
from autograder.gradebook.store import Gradebook
from autograder.platforms.export import export
from autograder.reports.outputs import report_path
from autograder.results import QuestionResult, Result

CANVAS_FILLED = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Summary statistics (8)\n"
    ",,,,,Manual Posting\n"
    "    Points Possible,,,,,10.00\n"
    '"Doe, Jane",101,00501,jdoe,A,10\n'
    '"Lee, Sam",102,00502,slee,A,6.5\n'
    '"Lee, Sam",103,00503,slee2,B,0\n'
)
MOODLE_FILLED = (
    MOODLE_SHEET.replace("jane@example.edu,Submitted,", "jane@example.edu,Submitted,10")
    .replace("sam@example.edu,Submitted,", "sam@example.edu,Submitted,6.5")
    .replace("lee@example.edu,Submitted,", "lee@example.edu,Submitted,0")
)


def graded(tmp_path, files, scores=(10, 6.5, 0), **config):
    """A gradebook in which the students, in order, have these scores."""
    found, _ = found_in(write(tmp_path / "subs", files), **config)
    task = assignment(**config)
    with Gradebook.open(tmp_path / "out", create=True) as book:
        book.set_assignment(task.name, task.config, task.handout, "", {})
        for (receipt, submission), score in zip(found, [*scores, None], strict=False):
            questions = (QuestionResult(id="mean", score=0), QuestionResult(id="spread", score=score))
            unreadable = Result(status="unreadable", cause=submission.problem)
            result = unreadable if submission.problem else Result(status="graded", questions=questions)
            book.attempts.set_result(book.attempts.add(receipt, submission, "subs").id, submission, result, "key")
        arrange(book)


def filled(tmp_path, sheet, **options):
    write(tmp_path, {"sheet.csv": sheet})
    done = export(tmp_path / "out", tmp_path / "sheet.csv", tmp_path / "filled.csv", **options)
    return (tmp_path / "filled.csv").read_bytes(), "\n".join(done.warnings)


def by_id(content):
    return {row[1]: row[-1] for row in list(csv.reader(io.StringIO(content.decode())))[3:]}


def column(content, at):
    return [row[at] for row in csv.reader(io.StringIO(content.decode()))][1:]


@pytest.mark.parametrize("form", [None, *SAVED_AS])
@pytest.mark.parametrize(
    ("files", "before", "after"),
    [(CANVAS, CANVAS_SHEET, CANVAS_FILLED), (MOODLE, MOODLE_SHEET, MOODLE_FILLED)],
    ids=["canvas", "moodle"],
)
def test_only_the_known_scores_change(tmp_path, files, before, after, form):
    graded(tmp_path, files)
    saved_as = SAVED_AS.get(form, {})
    # Canvas's importer takes no line above the header.
    written_as = saved_as | {"above": ""} if files is CANVAS else saved_as
    before, after = (
        (resaved(before, **saved_as), resaved(after, **written_as)) if form else (before.encode(), after.encode())
    )
    assert filled(tmp_path, before)[0] == after


def test_what_is_left_alone_or_replaced_is_listed(tmp_path):
    graded(tmp_path, CANVAS | {"zed_999_9100_a.ipynb": work()}, scores=(10, 6.5, None, None, 1))
    sheet = CANVAS_SHEET.replace("4.50,,", "4.50,3.00,").replace("EX,,", "EX,EX,").replace("2,B,,,", "2,B,,7.00,")
    content, warnings = filled(tmp_path, sheet)
    assert by_id(content) == {"101": "10"}
    for words in [
        "doejane (was 3.00)",
        "excuses them: leesam (102)",
        "error: leesam (103)",
        "zed (matches",
        "Park, Min",
    ]:
        assert words in warnings


def test_a_translated_worksheet_keeps_its_decimal_comma(tmp_path):
    graded(tmp_path, MOODLE)
    header = "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Kommentar\n"
    rows = MOODLE_SHEET.partition("\n")[2].replace("Participant ", "Teilnehmer/in").replace("10.00", '"10,00"')
    assert column(filled(tmp_path, header + rows)[0], 4) == ["10", "6,5", "0", ""]


def test_gradescope_groups_and_penalties_reach_a_canvas_sheet(tmp_path):
    graded(tmp_path, GRADESCOPE, scores=(10, 5), deadline=DEADLINE)
    assert by_id(filled(tmp_path, CANVAS_SHEET)[0]) == {"101": "9", "102": "5", "105": "9"}


def test_plain_files_match_by_login_or_name_but_never_by_a_shared_name(tmp_path):
    graded(tmp_path, {f"{name}.ipynb": work() for name in ("jdoe", "jose_nunez", "sam lee")})
    content, warnings = filled(tmp_path, CANVAS_SHEET)
    assert by_id(content) == {"101": "10", "104": "6.5"}
    assert "sam lee (could be line 5 or 6)" in warnings


def test_a_moodle_group_is_filled_in_for_each_member(tmp_path):
    graded(tmp_path, {"Team A_13_assignsubmission_file/a.ipynb": work()})
    sheet = MOODLE_SHEET.replace("Status", "Group").replace("Submitted", "Team A", 2)
    assert column(filled(tmp_path, sheet)[0], 4) == ["10", "10", "", ""]


@pytest.mark.parametrize("heading", ["Gruppe", "Ryhmä"])
def test_a_translated_worksheet_has_its_groups(tmp_path, heading):
    graded(tmp_path, {"Team A_13_assignsubmission_file/a.ipynb": work()})
    header = f"ID,Vollständiger Name,E-Mail-Adresse,Status,{heading},Bewertung,Bestwertung,Änderbar\n"
    rows = [
        f'Teilnehmer/in{n},Person {n},{n}@example.edu,Abgegeben,Team {"AAB"[n - 11]},,"10,00",Ja\n'
        for n in (11, 12, 13)
    ]
    assert column(filled(tmp_path, header + "".join(rows))[0], 5) == ["10", "10", ""]


def test_a_moodle_team_whose_id_is_not_known_gets_no_feedback_file(tmp_path):
    graded(tmp_path, {"team a.ipynb": work()})
    sheet = MOODLE_SHEET.replace("Status", "Group").replace("Submitted", "Team A", 2)
    assert "no place for these students' feedback" in filled(tmp_path, sheet)[1]
    assert zipfile.ZipFile(tmp_path / "filled-feedback.zip").namelist() == []


def test_anonymous_moodle_marking(tmp_path):
    graded(tmp_path, {"Participant_12_assignsubmission_file/a.ipynb": work()})
    sheet = "Identifier,Status,Grade,Maximum Grade\nParticipant 11,New,,10\nParticipant 12,Submitted,,10\n"
    assert column(filled(tmp_path, sheet)[0], 2) == ["", "10"]


def test_other_full_marks_are_pointed_out_or_scaled_to(tmp_path):
    graded(tmp_path, MOODLE, scores=(11, 6.5, 0))
    sheet = MOODLE_SHEET.replace("10.00", "100.00")
    assert "--scale" in filled(tmp_path, sheet)[1]
    content, warnings = filled(tmp_path, sheet, scale=True)
    assert column(content, 4) == ["100", "65", "0", ""]
    assert "Cut to 100.00" in warnings


def test_the_column_is_never_guessed(tmp_path):
    graded(tmp_path, CANVAS)
    with pytest.raises(UserError, match=r"--column. It has: Quiz \(7\), Homework \(8\)"):
        filled(tmp_path, CANVAS_SHEET.replace("Summary statistics", "Homework"))
    twins = CANVAS_SHEET.replace("Quiz", "Summary statistics")
    with pytest.raises(UserError, match="2 columns"):
        filled(tmp_path, twins)
    assert by_id(filled(tmp_path, twins, column="Summary statistics (8)")[0])["101"] == "10"


def test_another_class_or_overwriting_the_sheet_is_refused(tmp_path):
    graded(tmp_path, {"zed.ipynb": work()})
    with pytest.raises(UserError, match="Nobody in"):
        filled(tmp_path, CANVAS_SHEET)
    assert not (tmp_path / "filled.csv").exists()
    with pytest.raises(UserError, match="would overwrite"):
        export(tmp_path / "out", tmp_path / "sheet.csv", tmp_path / "sheet.csv")


def test_the_feedback_zip_has_moodles_layout(tmp_path):
    graded(tmp_path, MOODLE)
    filled(tmp_path, MOODLE_SHEET)
    with zipfile.ZipFile(tmp_path / "filled-feedback.zip") as feedback:
        assert {name: feedback.read(name) for name in feedback.namelist() if name.endswith(".html")} == {
            f"{student}_assignsubmission_file_/feedback.html": report_path(tmp_path / "out", student).read_bytes()
            for student in ("Jane Doe_11", "Sam Lee_12", "Sam Lee_13")
        }


def test_an_extension_lifts_the_penalty_until_it_is_taken_back(tmp_path):
    graded(tmp_path, GRADESCOPE, deadline=DEADLINE)

    def total():
        with open(tmp_path / "out/grades.csv", encoding="utf-8-sig") as sheet:
            return next(csv.DictReader(sheet))["total"]

    extend(tmp_path / "out", "JDOE@example.edu", "2027-03-15 02:31")
    assert total() == "10"
    extend(tmp_path / "out", "Jane Doe_00501", remove=True)
    assert total() == "9"


@pytest.mark.parametrize(
    ("student", "until", "cause"),
    [
        ("Jane Do", "2027-03-20 10:00", "Did you mean Jane Doe_00501"),
        ("Jane Doe", "Friday", "not a date and time"),
        ("Jane Doe", "2026-03-20 10:00", "not after the deadline"),
    ],
)
def test_a_mistyped_extension_is_refused(tmp_path, student, until, cause):
    graded(tmp_path, GRADESCOPE, deadline=DEADLINE)
    with pytest.raises(UserError, match=cause):
        extend(tmp_path / "out", student, until)

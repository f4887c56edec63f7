"""From each platform's download and sheet to the files for upload, which must then satisfy its importer."""

import io
import zipfile

import nbformat
import pytest
from support import importers
from support.commands import autograder
from support.downloads import COURSE, NOTEBOOK, write, zipped

SETTINGS = "solutions/stats/assignment.toml"
DEADLINE = "[deadline]\ndue = 2027-03-14T23:59:00-05:00\npenalty_per_day = 0.1\n"
GROUPS = "name,login,group\nJosé Núñez,jnunez,\nSeán O'Neil,s_oneil,\n"
GROUPS += "Ann Fox,afox,Mon_1\nBen Ng,bng,Mon_1\nMin Park,mpark,\n"


def work(who, right=True):
    code = (NOTEBOOK if right else NOTEBOOK.replace("/ len(xs)", "/ 2")) + f"# by {who}\n"
    cells = [nbformat.v4.new_code_cell(source) for source in code.split("# %%\n")[1:]]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells)).encode()


@pytest.fixture
def course(tmp_path):
    return write(tmp_path, COURSE | {SETTINGS: COURSE[SETTINGS] + DEADLINE, "groups.csv": GROUPS})


def round_trip(course, download, sheet, roster):
    """Returns the filled sheet, the feedback zip, and what `export` printed."""
    write(course, {"download.zip": zipped(download), "sheet.csv": sheet})
    autograder(course, "grade", "stats", "download.zip", "--roster", roster, "--jobs", 1)
    printed = autograder(course, "export", "results/stats", "--into", "sheet.csv", "--out", "filled.csv")
    return (course / "filled.csv").read_bytes(), (course / "filled-feedback.zip").read_bytes(), printed


def assert_feedback(content, who, score):
    notebook = nbformat.reads(content.decode(), 4)
    nbformat.validate(notebook)
    assert f"{score} / 10" in notebook.cells[0].source
    assert any(f"# by {who}" in cell.source for cell in notebook.cells)


def test_canvas(course):
    download = {
        "núñezjosé_101_9001_hw.ipynb": work("José"),
        "oneilseán_LATE_102_9002_my hw.zip": zipped({"hw.ipynb": work("Seán", right=False)}),
        "mon_1_103_9003_hw-1.ipynb": work("Mon"),
    }
    sheet = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Stats (8),Current Score\n"
        "    Points Possible,,,,,5.00,10.00,(read only)\n"
        '"Núñez, José",101,1,jnunez,A,1.00,,20\n"O\'Neil, Seán",102,2,s_oneil,A,,,\n'
        '"Fox, Ann",103,3,afox,A,,,\n"Ng, Ben",104,4,bng,A,,,\n"Park, Min",105,5,mpark,A,,,\n'
    )
    newer = {("101", "7"): "5", ("105", "8"): "7"}  # entered in Canvas after the sheet was downloaded
    live, attachments = dict(newer), {"9001": "101", "9002": "102", "9003": "103", "9010": "102"}
    filled, feedback, _ = round_trip(course, download, sheet, "groups.csv")
    importers.canvas_import(filled, live)
    assert live == newer | {("101", "8"): "10", ("102", "8"): "6", ("103", "8"): "10", ("104", "8"): "10"}
    comments = importers.canvas_reupload(feedback, attachments)
    assert_feedback(comments["101"], "José", 10)
    assert_feedback(zipfile.ZipFile(io.BytesIO(comments["102"])).read("feedback.ipynb"), "Seán", 6)
    assert_feedback(comments["103"], "Mon", 10)

    script = NOTEBOOK.replace("    return sum(xs)", "    from helpers import total\n    return total(xs)")
    again = {
        "oneilseán_LATE_102_9009_helpers-0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d.py": "total = sum",
        "oneilseán_LATE_102_9010_hw.py": script,
    }
    filled, feedback, _ = round_trip(course, again, sheet, "groups.csv")
    importers.canvas_import(filled, live)
    assert (live["102", "8"], live["101", "7"], live["105", "8"]) == ("10", "5", "7")
    corrected = importers.canvas_reupload(feedback, attachments)["102"].decode()
    assert "Score: 10 / 10" in corrected and corrected.endswith(script) and compile(corrected, "hw.py", "exec")


def worksheet(grades, jose_submitted):
    rows = [(11, "José Núñez", "Équipe d'été", jose_submitted), (12, "Seán O'Neil", "Équipe d'été", jose_submitted)]
    rows += [(13, "Ann Fox", "Mon_1", "Friday, 12 March 2027, 9:00 AM"), (14, "Min Park", "Idle", "-")]
    lines = [
        f'Participant {n},"{name}",{n}@example.edu,Submitted,"{group}",'
        f'{grades.get((str(n), "Grade"), "")},10.00,Yes,"{time}",-'
        for n, name, group, time in rows
    ]
    header = "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    return "\n".join([f"\ufeff{header}Last modified (submission),Last modified (grade)", *lines])


def test_moodle_teams(course):
    # Each team's id is also the number of a participant in the other team.
    teams = {"13": ["11", "12"], "11": ["13"]}
    download = {
        "Équipe dété_13_assignsubmission_file/hw.ipynb": work("été", right=False),
        "Mon 1_11_assignsubmission_file/hw.ipynb": work("Mon"),
    }
    live = {}

    def changed_since(key, row):
        return live.get(key, "") != downloaded.get(key, "")

    downloaded = {}
    sheet = worksheet(downloaded, "Friday, 12 March 2027, 9:00 AM")
    filled, feedback, printed = round_trip(course, download, sheet, "sheet.csv")
    importers.moodle_import(filled, live, changed_since)
    assert live == {("11", "Grade"): "6", ("12", "Grade"): "6", ("13", "Grade"): "10"}
    files = importers.moodle_feedback(feedback, teams)
    for user, (who, score) in {"11": ("été", 6), "12": ("été", 6), "13": ("Mon", 10)}.items():
        assert_feedback(files[user]["feedback.ipynb"], who, score)

    assert "To send corrections, download the worksheet again" in printed
    downloaded = dict(live)
    download["Équipe dété_13_assignsubmission_file/hw.ipynb"] = work("été")
    filled, _, _ = round_trip(course, download, worksheet(downloaded, "Monday, 15 March 2027, 9:00 AM"), "sheet.csv")
    importers.moodle_import(filled, live, changed_since)
    assert live == {("11", "Grade"): "9", ("12", "Grade"): "9", ("13", "Grade"): "10"}


def attempt(user, name, stamp, content):
    prefix = f"HW_1 Stats_{user}_attempt_{stamp}"
    return {f"{prefix}.txt": f"Name: {name} ({user})\nAssignment: HW_1 Stats\n", f"{prefix}_my_hw.ipynb": content}


def test_blackboard(course):
    download = (
        attempt("jnunez", "José Núñez", "2027-03-15-09-00-00", work("José"))
        | attempt("jnunez", "José Núñez", "2027-03-09-10-00-00", work("José", right=False))
        | attempt("s_oneil", "Seán O'Neil", "2027-03-14-23-58-59", work("Seán", right=False))
        | {"HW_1 Stats_Mon_1_attempt_2027-03-10-10-00-00_hw.ipynb": work("Mon")}
    )
    rows = [["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]]
    rows[0] += ["Quiz [Total Pts: 5 Score] |17", "Stats [Total Pts: 10 Score] |18"]
    for line in GROUPS.splitlines()[1:]:
        name, login, _ = line.split(",")
        rows.append([*reversed(name.split()), login, "", "", "Yes", "1.00", "Needs Grading"])
    sheet = "".join("\t".join(f'"{cell}"' for cell in row) + "\r\n" for row in rows).encode("utf-16")
    newer = {("jnunez", "17"): "5", ("mpark", "18"): "7"}
    live = dict(newer)
    filled, feedback, _ = round_trip(course, download, sheet, "groups.csv")
    importers.blackboard_import(filled, live)
    assert live == newer | {("jnunez", "18"): "9", ("s_oneil", "18"): "6", ("afox", "18"): "10", ("bng", "18"): "10"}
    assert_feedback(zipfile.ZipFile(io.BytesIO(feedback)).read("jnunez.ipynb"), "José", 9)

    again = attempt("s_oneil", "Seán O'Neil", "2027-03-16-08-00-00", work("Seán"))
    importers.blackboard_import(round_trip(course, again, sheet, "sheet.csv")[0], live)
    assert (live["s_oneil", "18"], live["bng", "18"], live["jnunez", "17"]) == ("8", "10", "5")


def test_brightspace(course):
    folder = "10002-500001 - Seán O'Neil - Mar 14, 2027 1158 PM"
    download = {
        "index.html": "<html></html>",
        "10001-500001 - José Núñez - Mar 15, 2027 1205 AM/hw.ipynb": work("José"),
        "10001-500001 - José Núñez - Mar 9, 2027 922 AM/hw.ipynb": work("José", right=False),
        f"{folder}/hw.ipynb": work("Seán", right=False),
        "777-500001 - Mon_1 - Ann Fox - 10 March, 2027 1400 - hw - final.ipynb": work("Mon"),
    }
    sheet = "OrgDefinedId,Username,Last Name,First Name,Quiz Points Grade <Numeric MaxPoints:5>,"
    sheet += "Stats Points Grade <Numeric MaxPoints:10 Weight:10 Category:Homework>,End-of-Line Indicator\n"
    for number, line in enumerate(GROUPS.splitlines()[1:], 10002):
        name, login, _ = line.split(",")
        sheet += f"#{number},#{login},{','.join(reversed(name.split()))},1,,#\n"
    newer = {("jnunez", "Quiz"): "5", ("mpark", "Stats"): "7"}
    live = dict(newer)
    filled, feedback, _ = round_trip(course, download, sheet, "groups.csv")
    importers.brightspace_import(filled, live)
    scores = {"jnunez": "9", "s_oneil": "6", "afox": "10", "bng": "10"}
    assert live == newer | {(login, "Stats"): score for login, score in scores.items()}
    assert_feedback(zipfile.ZipFile(io.BytesIO(feedback)).read(f"{folder}/feedback.ipynb"), "Seán", 6)

    again = {"10002-500001 - Seán O'Neil - Mar 16, 2027 800 AM/hw.ipynb": work("Seán")}
    importers.brightspace_import(round_trip(course, again, sheet, "sheet.csv")[0], live)
    assert (live["s_oneil", "Stats"], live["bng", "Stats"], live["jnunez", "Quiz"]) == ("8", "10", "5")

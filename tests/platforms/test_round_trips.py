"""From each platform's download to its filled sheet, through the real commands."""

import csv
import subprocess
import sys

import pytest
from support.downloads import CANVAS_SHEET, COURSE, GRADESCOPE, MOODLE_SHEET, NOTEBOOK, notebook, write, zipped

RIGHT, WRONG = (notebook(*text.split("# %%\n")) for text in (NOTEBOOK, NOTEBOOK.replace("/ len(xs)", "/ 2")))
SETTINGS = "solutions/stats/assignment.toml"
DEADLINE = "[deadline]\ndue = 2027-03-14T23:59:00-05:00\npenalty_per_day = 0.1\n"
EXPORT = "assignment_5_export"
TRIPS = {
    "canvas": (
        {"doejane_LATE_101_9001_a.ipynb": RIGHT, "leesam_102_9002_a-1.ipynb": WRONG, "leesam_103_9003_a.zip": b"PK"},
        CANVAS_SHEET,
        ["Manual Posting", "10.00", "10", "6", "", "", ""],
    ),
    "moodle": (
        {"Jane Doe_11_assignsubmission_file/a.ipynb": RIGHT, "Sam Lee_12_assignsubmission_file_a.ipynb": WRONG},
        MOODLE_SHEET,
        ["10", "5.4", "", ""],
    ),
    "gradescope": (
        GRADESCOPE | {f"{EXPORT}/submission_71/stats.ipynb": RIGHT, f"{EXPORT}/submission_72/stats.ipynb": WRONG},
        CANVAS_SHEET,
        ["Manual Posting", "10.00", "9", "6", "", "", "9"],
    ),
}


def autograder(course, command):
    done = subprocess.run([sys.executable, "-m", "autograder", *command.split()], cwd=course, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def exported(course):
    autograder(course, "export out --into sheet.csv --out filled.csv")
    with open(course / "filled.csv", encoding="utf-8-sig") as sheet:
        return [row.get("Grade", row.get("Stats (8)")) for row in csv.DictReader(sheet)]


@pytest.mark.parametrize("platform", TRIPS)
def test_from_download_to_filled_sheet(tmp_path, platform):
    download, sheet, expected = TRIPS[platform]
    files = {"download.zip": zipped(download), "sheet.csv": sheet.replace("Summary statistics", "Stats")}
    write(tmp_path, COURSE | files | {SETTINGS: COURSE[SETTINGS] + DEADLINE})
    autograder(tmp_path, "grade stats download.zip --out out --roster sheet.csv --jobs 1")
    assert exported(tmp_path) == expected
    if platform == "moodle":
        autograder(tmp_path, "extend out sam@example.edu --until 2027-03-16T00:00")
        assert exported(tmp_path) == ["10", "6", "", ""]

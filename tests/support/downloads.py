"""A small assignment, and submissions to it laid out as staff receive them."""

import csv
import io
import json
import zipfile
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.config import Config
from autograder.intake.find import find_submissions
from autograder.notebook.read import read_notebook

STUB = "raise NotImplementedError"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]}).encode()


def cells(mean, spread):
    return [
        "from autograder import check",
        f'def mean(xs):\n    """The mean."""\n    {mean}',
        'check("mean")',
        f'def spread(xs):\n    """The range."""\n    {spread}',
        'check("spread")',
    ]


def work(who="", spread="return max(xs) - min(xs)"):
    return notebook(*cells(f"return sum(xs) / len(xs)  # {who}", spread))


HANDOUT = notebook(*cells(STUB, STUB))
EXPORT = "".join(f"# In[ ]:\n\n{cell}\n\n" for cell in cells("return 1", "return 2")).encode()
OTHER = notebook("import os", "def split(rows):\n    return rows[:5]", "depth = 3")


def assignment(**config):
    questions = {"mean": {"points": 4}, "spread": {"points": 6}}
    return Assignment(
        name="stats",
        config=Config(title="Summary statistics", questions=questions, **config),
        folder=Path("unused"),
        handout=read_notebook("stats.ipynb", HANDOUT),
        reference=None,
        supplied={"plots.py": Path("unused")},
    )


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def found_in(*paths, ignore=(), layout="auto", **config):
    """Each receipt with its submission, and the intake that they came from."""
    with find_submissions(paths, assignment(**config), ignore, dict.fromkeys(paths, layout)) as intake:
        return [(each.receipt, each.load()) for each in intake.found], intake


def take(*paths, **options):
    """The submissions by sender, and the intake that they came from."""
    found, intake = found_in(*paths, **options)
    by_sender = {sender.label: submission for receipt, submission in found for sender in receipt.senders}
    assert len(by_sender) == sum(len(receipt.senders) for receipt, _ in found)
    return by_sender, intake


def receipts(*paths, **options):
    return {sender.label: receipt for receipt, _ in found_in(*paths, **options)[0] for sender in receipt.senders}


CANVAS = {
    "doejane_101_9001_stats.ipynb": work("jane"),
    "leesam_LATE_102_9002_stats-1.ipynb": work("sam 102"),
    "leesam_LATE_102_9003_tools-2.py": b"x = 1",
    "leesam_103_9004_HW 1.zip": zipped({"stats.ipynb": work("sam 103")}),
    "núñezjosé_104_text.html": b"<p>I emailed it.</p>",
}
CANVAS_SHEET = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Summary statistics (8),Current Score\n"
    ",,,,,,Manual Posting,\n"
    "    Points Possible,,,,,5.00,10.00,(read only)\n"
    '"Doe, Jane",101,00501,jdoe,A,4.50,,90.00\n'
    '"Lee, Sam",102,00502,slee,A,EX,,\n'
    '"Lee, Sam",103,00503,slee2,B,,,\n'
    '"Núñez, José",104,00504,jnunez,B,,,\n'
    '"Park, Min",105,00505,mpark,B,3.00,,60.00\n'
)
MOODLE = {
    "Jane Doe_11_assignsubmission_file/stats.ipynb": work("jane"),
    "Jane Doe_11_assignsubmission_onlinetext/onlinetext.html": b"<p>Done</p>",
    "Sam Lee_12_assignsubmission_file_/stats.ipynb": work("sam 12"),
    "Sam Lee_13_assignsubmission_file_my_stats.ipynb": work("sam 13"),
    "Sam Lee_13_assignsubmission_file_tools.py": b"x = 1",
}
MOODLE_SHEET = (
    '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",'
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
    '"Participant 11","Jane Doe",jane@example.edu,Submitted,,10.00,Yes,"Sunday, 14 March 2027, 9:05 PM",-,"A\nB"\n'
    '"Participant 12","Sam Lee",sam@example.edu,Submitted,,10.00,Yes,"Monday, 15 March 2027, 9:05 AM",-,\n'
    '"Participant 13","Sam Lee",lee@example.edu,Submitted,,10.00,Yes,"Friday, 12 March 2027, 12:00 PM",-,\n'
    '"Participant 14","José Núñez",jose@example.edu,"No submission",,10.00,Yes,-,-,\n'
)
GRADESCOPE = {
    "assignment_5_export/submission_metadata.yml": """---
submission_71:
  :submitters:
  - :name: Jane Doe
    :sid: 00501
    :email: jdoe@example.edu
  - :name: Min Park
    :sid:
    :email: mpark@example.edu
  :created_at: 2027-03-15 07:30:00.123456000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 0.0
submission_72:
  :submitters:
  - :name: Sam Lee
    :sid: '00502'
    :email: slee@example.edu
  :created_at: 2027-03-14 20:00:00.000000000 -07:00
""",
    "assignment_5_export/submission_71/stats.ipynb": work("pair"),
    "assignment_5_export/submission_72/stats.ipynb": work("sam"),
}
DEADLINE = {"due": "2027-03-14T23:59:00-05:00", "penalty_per_day": 0.1}


def resaved(sheet, delimiter=",", encoding="utf-8", newline="\n", above="", quoting=csv.QUOTE_MINIMAL, case=str):
    """A sheet as a spreadsheet saves it."""
    header, *rows = csv.reader(io.StringIO(sheet.lstrip("\ufeff")))
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting).writerows([map(case, header), *rows])
    return (above + text.getvalue()).encode(encoding)


SAVED_AS = {
    "Excel's CSV UTF-8": {"encoding": "utf-8-sig", "newline": "\r\n"},
    "Excel's CSV in Europe": {"encoding": "cp1252", "delimiter": ";", "newline": "\r\n"},
    "Excel's Unicode text": {"encoding": "utf-16", "delimiter": "\t", "newline": "\r\n"},
    "with a title": {"above": "Machine learning, spring\n\n"},
    "with a separator line": {"above": "sep=;\n", "delimiter": ";"},
    "all quoted, in capitals": {"quoting": csv.QUOTE_ALL, "case": str.upper},
}


NOTEBOOK = """# %%
import numpy as np
from autograder import check

# %%
def mean(xs):
    # BEGIN SOLUTION
    return sum(xs) / len(xs)
    # END SOLUTION

# %%
check("mean")

# %%
class Line:
    def __init__(self, X, y):
        # BEGIN SOLUTION
        self.slope, self.offset = np.polyfit(X[:, 0], y, 1)
        # END SOLUTION

    def predict(self, X):
        return self.slope * X[:, 0] + self.offset

# %%
check("line")
"""
TESTS = '''import numpy as np
import pytest
from autograder.testing import assert_close, regression_target

@pytest.mark.question("mean")
def test_mean(student):
    """The mean of three numbers."""
    assert_close(student.mean([1, 2, 6]), 3)

@pytest.mark.question("line")
def test_line(student):
    """Held-out error."""
    X = np.arange(80.0)[:, None]
    y = 2 * X[:, 0] + np.sin(X[:, 0])
    regression_target(student.Line, train=(X[:50], y[:50]), held_out=(X[50:], y[50:]), tiers={5: 0.5, 1: 1.0})
'''
COURSE = {
    "solutions/stats/assignment.toml": 'title = "Stats"\n[questions.mean]\npoints = 4\n[questions.line]\npoints = 6\n',
    "solutions/stats/notebook.py": NOTEBOOK,
    "solutions/stats/test_hidden.py": TESTS,
}

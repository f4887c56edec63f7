"""The course and the classes whose gradebooks, as release 0.1.0 wrote them, are in tests/gradebook/released."""

import json

from support.downloads import CANVAS_SHEET, COURSE, GRADESCOPE, MOODLE_SHEET, NOTEBOOK, zipped

QUESTION = (
    "# %% [markdown]\n# Why?\n\n# %% [markdown]\n# <!-- BEGIN SOLUTION why -->\n# Variance.\n# <!-- END SOLUTION -->\n"
)
SETTINGS = """\
[questions.why]
points = 5
written = true
rubric = [{ text = "Names variance", points = 3 }, { text = "Names bias", points = 2 }]
[deadline]
due = 2027-03-14T23:59:00-05:00
penalty_per_day = 0.1
"""
FILES = COURSE | {
    "solutions/stats/assignment.toml": COURSE["solutions/stats/assignment.toml"] + SETTINGS,
    "solutions/stats/notebook.py": NOTEBOOK + QUESTION,
}


def answer(who, right=True):
    code = NOTEBOOK if right else NOTEBOOK.replace("/ len(xs)", "/ 2")
    cells = [{"cell_type": "code", "source": source} for source in code.split("# %%\n")[1:]]
    cells += [{"cell_type": "markdown", "source": source} for source in ("Why?", f"Because of {who}.")]
    return json.dumps({"cells": cells}).encode()


PLAIN_ROSTER = (
    "name,login,id,group,submitted at\n"
    "Jane Doe,jdoe,501,,2027-03-16 12:00\n"
    "José Núñez,jnunez,502,,2027-03-16 12:00\n"
    "Ann Fox,afox,503,Owls,2027-03-15 12:00\n"
    "Ben Ng,bng,504,Owls,2027-03-15 12:00\n"
    "Sam Lee,slee,505,,\n"
    "Sam Lee,slee2,506,,\n"
    "Min Park,mpark,507,,\n"
)
EXPORT = "assignment_5_export"
# What was given to `grade`, and its roster.
CLASSES = {
    "files": (
        {
            "hw1_jdoe.ipynb": answer("jane"),
            "jose nunez/stats.ipynb": answer("jose", right=False),
            "owls.zip": zipped({"stats.ipynb": answer("owls")}),
            "sam_lee.ipynb": answer("sam"),
            "guest.ipynb": answer("guest"),
            "mpark.ipynb": b"%PDF",
        },
        PLAIN_ROSTER,
    ),
    "canvas": (
        {"doejane_LATE_101_9001_a.ipynb": answer("jane"), "leesam_103_9002_a.ipynb": answer("sam", right=False)},
        CANVAS_SHEET,
    ),
    "moodle": (
        {
            "Jane Doe_11_assignsubmission_file/a.ipynb": answer("jane"),
            "Sam Lee_12_assignsubmission_file_a.ipynb": answer("sam", right=False),
        },
        MOODLE_SHEET,
    ),
    "gradescope": (
        GRADESCOPE
        | {
            f"{EXPORT}/submission_71/stats.ipynb": answer("pair"),
            f"{EXPORT}/submission_72/stats.ipynb": answer("sam", right=False),
        },
        None,
    ),
    "nbgrader": (
        {
            "ann/stats/a.ipynb": answer("ann"),
            "ann/stats/timestamp.txt": "2027-03-17 10:00:00 UTC",
            "ben/trees/a.ipynb": answer("ben"),
            "ben/trees/timestamp.txt": "2027-03-10 10:00:00 UTC",
        },
        None,
    ),
}

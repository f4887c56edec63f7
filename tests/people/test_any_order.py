"""Made-up classes, in every layout, graded in any order. The test knows whose every file truly is.

Set CLASSES to try more of them.
"""

import csv
import io
import os
import random
import re
from dataclasses import dataclass

import pytest
from support.classroom import Classroom, scoring
from support.downloads import zipped

from autograder.gradebook.store import Gradebook

GIVEN = ["Sam", "José", "Jose", "Anna", "Anna Lee", "Li", "Wei", "Seán", "Ayşe", "किरण", "करण", "Min"]
FAMILY = ["Lee", "Smith", "O'Neil", "Núñez", "Li", "Wei", "İnan", "शर्मा", "Lee-Smith"]
GROUPS = ["Mon_1", "Tue_1", "Project 1", "Team 11", "Team 1"]
LAYOUTS = ["canvas", "moodle", "gradescope", "nbgrader", "files"]


@dataclass(frozen=True)
class Student:
    given: str
    family: str
    login: str
    sid: int
    canvas: int
    moodle: int

    @property
    def name(self):
        return f"{self.given} {self.family}"


@dataclass(frozen=True)
class Work:
    score: int  # unique, and higher for later work
    sender: Student
    group: str
    layout: str


def made_up_students(rng):
    """Every system draws its ids from the same few numbers, and logins differ by a digit."""
    size = rng.randint(4, 9)
    sids, canvas, moodle = (rng.sample(range(101, 101 + size), size) for _ in range(3))
    logins = rng.sample([f"{stem}{digit}" for stem in ("jsmith", "slee") for digit in ("", 1, 2, 12, 21)], size)
    names = [(rng.choice(GIVEN), rng.choice(FAMILY)) for _ in range(size)]
    names[1] = names[0]
    return [Student(*name, *ids) for name, *ids in zip(names, logins, sids, canvas, moodle, strict=True)]


def roster_of(students, groups, columns):
    cells = {"Student ID": "sid", "Canvas User ID": "canvas"}
    rows = [[s.name, s.login, groups.get(s, ""), *(getattr(s, cells[column]) for column in columns)] for s in students]
    return as_csv([["Name", "Login", "Group", *columns], *rows])


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def files_of(work, rng):
    who, notebook = work.sender, scoring(work.score)
    time = f"2027-03-01 {work.score // 60:02}:{work.score % 60:02}:00"
    if work.layout == "canvas":
        name = re.sub(r"[ ,'-]", "", (work.group or who.family + who.given).lower())
        return {f"{name}_{who.canvas}_{9000 + work.score}_stats.ipynb": notebook}
    if work.layout == "moodle":
        return {f"{work.group or who.name}_{who.moodle}_assignsubmission_file/a.ipynb".replace("'", ""): notebook}
    if work.layout == "nbgrader":
        return {f"{who.login}/stats/a.ipynb": notebook, f"{who.login}/stats/timestamp.txt": f"{time} UTC"}
    if work.layout == "gradescope":
        record = f"submission_{work.score}:\n  :submitters:\n  - :name: {who.name}\n    :sid: {who.sid}\n"
        return {
            f"submission_{work.score}/a.ipynb": notebook,
            "submission_metadata.yml": f"{record}  :created_at: {time} Z\n",
        }
    name = work.group or rng.choice([who.login, who.name, f"{who.family}_{who.given}", str(who.sid)])
    name = rng.choice(["{}", "hw1_{}", "{} (2)", "{}_final"]).format(name)
    return rng.choice(
        [
            {f"{name}.ipynb": notebook},
            {f"{name}/stats.ipynb": notebook},
            {f"{name}.zip": zipped({"stats.ipynb": notebook})},
        ]
    )


def made_up_downloads(rng, students, groups):
    works, downloads = [], []
    layouts = rng.sample(LAYOUTS, 2)
    for _ in range(3):
        layout, files = rng.choice(layouts), {}
        for who in rng.sample(students, rng.randint(1, len(students))):
            group = groups.get(who, "") if layout in ("canvas", "moodle", "files") else ""
            work = Work(len(works) + 1, who, group, layout)
            own = files_of(work, rng)
            listing = files.get("submission_metadata.yml", "") + own.pop("submission_metadata.yml", "")
            taken = {re.sub(r"\.\w+$", "", name.partition("/")[0]) for name in files}
            if taken.isdisjoint(re.sub(r"\.\w+$", "", name.partition("/")[0]) for name in own):
                works.append(work)
                files |= own | ({"submission_metadata.yml": listing} if listing else {})
        downloads.append(files)
    return works, downloads


def play(folder, monkeypatch, commands):
    room = Classroom(folder, monkeypatch)
    for number, files, roster in commands:
        room.write({f"submissions {number}.zip": zipped(files)})
        room.write({"roster.csv": roster or ""})
        room.run("grade", "stats", f"submissions {number}.zip", *(["--roster", "roster.csv"] if roster else []))
    return room


@pytest.mark.parametrize("seed", range(int(os.environ.get("CLASSES", 30))))
def test_no_grade_reaches_the_wrong_person_and_no_order_changes_one(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    students = made_up_students(rng)
    columns = rng.sample(["Student ID", "Canvas User ID"], rng.randint(0, 2))
    earlier_groups, groups = ({who: rng.choice(GROUPS) for who in students if rng.random() < 0.3} for _ in range(2))
    # One student may not be on the roster yet. With no id on it, a namesake's work would pass for the other's.
    enrolled = [who for who in students if who is not students[-1] or _has_namesake(who, students)]
    earlier_roster, roster = roster_of(students, earlier_groups, columns), roster_of(enrolled, groups, columns)
    works, downloads = made_up_downloads(rng, students, earlier_groups)

    sheets = []
    for order in range(3):
        numbers = [*range(len(downloads)), rng.randrange(len(downloads))]
        rng.shuffle(numbers)
        final = rng.randrange(len(numbers))
        rosters = [rng.choice([None, earlier_roster]) for _ in range(final)] + [roster] + [None] * len(numbers)
        room = play(
            tmp_path / str(order), monkeypatch, [(n, downloads[n], r) for n, r in zip(numbers, rosters, strict=False)]
        )
        sheets.append(room.sheet())
    assert sheets[0] == sheets[1] == sheets[2]

    def rightful(who):
        return [work for work in works if (groups.get(who) == work.group if work.group else work.sender == who)]

    with Gradebook.open(room.folder / "results/stats") as book:
        kept = {
            entry.identity.student: {book.attempts.summary(each).scores["mean"] for each in entry.attempts}
            for entry in book.entries()
        }
    assert set().union(*kept.values()) == {work.score for work in works}
    totals = room.totals()
    for who in enrolled:
        own = rightful(who)
        assert kept[who.login] <= {work.score for work in own}
        if totals[who.login].isdigit():
            assert int(totals[who.login]) == max(kept[who.login])
        # Work that names a person by an id which the roster has is never held.
        certain = (
            {"nbgrader"}
            | {"canvas" for c in columns if "Canvas" in c}
            | {"gradescope" for c in columns if "Student" in c}
        )
        assert {work.score for work in own if work.layout in certain and not work.group} <= kept[who.login]
    logins = {who.login for who in enrolled}
    assert all(total == "needs-review" for student, total in totals.items() if student not in logins)

    if any(total.isdigit() for total in totals.values()):
        rows = [[f"{who.family}, {who.given}", who.canvas, who.login, ""] for who in students]
        exported = room.exported(as_csv([["Student", "ID", "SIS Login ID", "Stats (8)"], *rows]))
        expected = {str(who.canvas): totals[who.login] for who in enrolled if totals[who.login].isdigit()}
        assert {canvas: total for canvas, total in exported.items() if total} == expected


def _has_namesake(who, students):
    return sum(plain(other.name) == plain(who.name) for other in students) > 1


def plain(name):
    return sorted(re.sub(r"[ '-]", "", name.lower().replace("é", "e")))

"""A course whose commands all run for real, except that a notebook states its own score."""

import csv
import re
from concurrent.futures import Future
from pathlib import Path

from support.downloads import work, write
from typer.testing import CliRunner

from autograder.batch import run
from autograder.cli.app import app
from autograder.errors import UserError
from autograder.results import QuestionResult, Result

NOTEBOOK = '''# %%
from autograder import check

# %%
def mean(xs):
    """The mean."""
    return sum(xs) / len(xs)  # SOLUTION

# %%
check("mean")

# %%
def spread(xs):
    """The range."""
    return max(xs) - min(xs)  # SOLUTION

# %%
check("spread")
'''
DUE = "2027-03-14T23:59:00-05:00"


def scoring(points):
    return work(f"scores {points}")


class StatedScores:
    capacity = 1

    def __init__(self, *_):
        pass

    def environment(self):
        return "here"

    def start(self):
        pass

    def close(self):
        pass

    def submit(self, submission):
        future = Future()
        if stated := re.search(rb"scores ([\d.]+)", submission.content):
            future.set_result(Result(status="graded", questions=(QuestionResult(id="mean", score=float(stated[1])),)))
        else:
            future.set_result(Result(status="unreadable", cause=submission.problem or "It states no score."))
        return future


class Classroom:
    notebook = staticmethod(scoring)

    def __init__(self, folder, monkeypatch):
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        monkeypatch.chdir(folder)
        monkeypatch.setattr(run, "LocalWorkers", StatedScores)
        self.assignment("stats")

    def assignment(self, name, due=DUE, points=100, deadline="penalty_per_day = 0.1"):
        settings = f'title = "{name.title()}"\n[questions.mean]\npoints = {points}\n'
        settings += f"[deadline]\ndue = {due}\n{deadline}\n" if due else ""
        files = {"assignment.toml": settings, "notebook.py": NOTEBOOK, "test_hidden.py": ""}
        write(self.folder / "solutions" / name, files)

    def write(self, files, under=""):
        """A number stands for a notebook with that score."""
        contents = {name: scoring(each) if isinstance(each, int | float) else each for name, each in files.items()}
        write(self.folder / under, contents)

    def run(self, *arguments):
        """Returns what it printed, on one line. A refusal is raised."""
        done = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return " ".join(done.output.split())

    def refusal(self, *arguments):
        try:
            self.run(*arguments)
        except UserError as error:
            return str(error)
        raise AssertionError(f"{arguments} was not refused")

    def grade(self, files, *options, under="subs", name="stats", roster=None):
        self.write(files, under)
        if roster is not None:
            self.write({"given.csv": roster})
            options += ("--roster", "given.csv")
        return self.run("grade", name, under, *options)

    def sheet(self, path="results/stats/grades.csv"):
        with open(self.folder / path, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def totals(self, name="stats"):
        """Each row's total, or else its status."""
        return {row["student"]: row["total"] or row["status"] for row in self.sheet(f"results/{name}/grades.csv")}

    def exported(self, sheet, column="Stats (8)", key="ID"):
        self.write({"sheet.csv": sheet})
        self.run("export", "results/stats", "--into", "sheet.csv", "--out", "filled.csv")
        return {row[key]: row[column] for row in self.sheet("filled.csv") if row[key]}

"""Builds assignments with the real otter-grader and nbgrader, and grades with them."""

import copy
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

BIN = Path(sys.executable).parent
# The peers start their kernel by the name `python`.
ENVIRONMENT = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

_OTTER_LOOP = """
import json, sys
from otter.api import grade_submission
scores = {path: grade_submission(path, sys.argv[1], quiet=True).results for path in sys.argv[2:]}
print(json.dumps({path: {name: test.score for name, test in tests.items()} for path, tests in scores.items()}))
"""


def run(*command, cwd=None, **variables):
    environment = os.environ | ENVIRONMENT | variables
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def cell(kind, source, **metadata):
    made = {"cell_type": kind, "source": source, "metadata": metadata}
    return made | {"outputs": [], "execution_count": None} if kind == "code" else made


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1))
    return path


def load(path):
    document = json.loads(path.read_text())
    for each in document["cells"]:
        each["source"] = "".join(each["source"])
    return document


def answered(handout, answers):
    """The handout, with the first code cell that holds each key rewritten as its value."""
    document = copy.deepcopy(handout)
    code = [(each, each["source"]) for each in document["cells"] if each["cell_type"] == "code"]
    for start, source in answers.items():
        next(each for each, original in code if start in original)["source"] = source
    return document


def otter_test(source, output=""):
    shown = [{"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": {"text/plain": output}}]
    return cell("code", source) | {"outputs": shown if output else []}


def otter_question(settings, solution, tests=(), prompt="Answer this."):
    cells = [cell("raw", f"# BEGIN QUESTION\n{settings}"), cell("markdown", prompt)]
    cells += [cell("raw", "# BEGIN SOLUTION"), solution, cell("raw", "# END SOLUTION")]
    if tests:
        cells += [cell("raw", "# BEGIN TESTS"), *tests, cell("raw", "# END TESTS")]
    return [*cells, cell("raw", "# END QUESTION")]


def otter_assign(master):
    """Returns the autograder zip and the students' notebook."""
    dist = master.parent / "dist"
    run(BIN / "otter", "assign", "--no-run-tests", "--no-pdfs", master, dist)
    return next((dist / "autograder").glob("*.zip")), load(dist / "student" / master.name)


def otter_scores(package, notebooks):
    """Through the library call, which is otter's quickest way. Each keeps the handout's name, in a student's folder."""
    scores = json.loads(run(sys.executable, "-c", _OTTER_LOOP, package, *notebooks).splitlines()[-1])
    return {Path(path).parent.name: questions for path, questions in scores.items()}


def nbgrader_cell(kind, source, name, *roles, points=None):
    flags = {role: role in roles for role in ("grade", "solution", "locked", "task")}
    worth = {} if points is None else {"points": points}
    return cell(kind, source, nbgrader={"grade_id": name, "schema_version": 3, **flags, **worth})


def nbgrader_release(course, name):
    """Returns the students' notebooks, by file name."""
    run(BIN / "nbgrader", "generate_assignment", name, cwd=course)
    return {path.name: load(path) for path in sorted((course / "release" / name).glob("*.ipynb"))}


def nbgrader_scores(course, name):
    """Runs `nbgrader autograde`, and returns each student's score in each test cell."""
    run(BIN / "nbgrader", "autograde", name, cwd=course)
    query = """
        select student_id, base_cell.name, auto_score from grade
        join base_cell on base_cell.id = grade.cell_id
        join submitted_notebook on submitted_notebook.id = grade.notebook_id
        join submitted_assignment on submitted_assignment.id = submitted_notebook.assignment_id
        join grade_cells on grade_cells.id = base_cell.id
        where cell_type = 'code' and base_cell.name not in (select name from base_cell where type = 'SolutionCell')
    """
    scores = {}
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        for student, question, score in database.execute(query):
            scores.setdefault(student, {})[question] = score or 0
    return scores

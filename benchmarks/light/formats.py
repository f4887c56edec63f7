"""Writes the assignment and its class in each format."""

import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from support import peers
from support.peers import cell

from light.work import PLOT, QUESTIONS, SETUP, Question, student_work

NAME = "light"
_DATA = Path(__file__).parents[2] / "data" / "concrete.csv"


@dataclass(frozen=True)
class Course:
    folder: Path
    assignment: str  # as `autograder grade` takes it
    handout: dict[str, Any]
    layout: str  # where a student's notebook goes

    def submit(self, numbers: range, into: str = "submitted") -> list[Path]:
        paths = [self.folder / into / self.layout.format(student(number)) for number in numbers]
        for number, path in zip(numbers, paths, strict=True):
            peers.save(path, peers.answered(self.handout, student_work(number)[0]))
        return paths


def student(number: int) -> str:
    return f"student{number:04}"


def _sides(test: tuple[str, str], prefix: str = "") -> str:
    """The arguments of the comparison, with the expected values worked out without scikit-learn."""
    table = pd.read_csv(_DATA)
    strength = table["compressive_strength"]
    weights = np.linalg.lstsq(table[["cement", "water", "age"]].assign(one=1), strength)[0]
    expected = {
        "MEAN_AT_28": strength[table["age"] == 28].mean(),
        "PREDICTION": np.array([[300, 180, 28, 1]]) @ weights,
    }
    actual = re.sub(r"\{(\w+)\}", rf"{prefix}\1", test[0])
    return f"{actual}, {expected[test[1]].tolist() if test[1] in expected else test[1]}"


def _solution(question: Question) -> str:
    if not question.start.startswith("def"):
        return question.answer(question.right[0], "  # SOLUTION")
    head, body = question.answer(question.right[0]).split("\n")
    return f"{head}\n    # BEGIN SOLUTION\n{body}\n    # END SOLUTION"


def _supply(folder: Path) -> None:
    (folder / "data").mkdir(parents=True)
    shutil.copy(_DATA, folder / "data")


def native(folder: Path) -> Course:
    _supply(folder)
    source = folder / "solutions" / NAME
    cells = [cell("code", f"{SETUP}\n\nfrom autograder import check"), cell("code", PLOT)]
    settings = 'title = "Concrete strength"\ndata = ["concrete.csv"]\n'
    header = "import numpy as np\nimport pytest\n\nfrom autograder.testing import assert_close\n"
    tests = {"public": header, "hidden": header}
    for question in QUESTIONS:
        cells += [cell("markdown", f"## {question.id}"), cell("code", _solution(question))]
        cells += [cell("code", f'check("{question.id}")')]
        settings += f"\n[questions.{question.id}]\npoints = {question.points}\n"
        for kind in tests:
            tests[kind] += f'\n\n@pytest.mark.question("{question.id}")\ndef test_{question.id}(student):\n'
            tests[kind] += f"    assert_close({_sides(getattr(question, kind), 'student.')})\n"
    peers.save(source / "notebook.ipynb", peers.notebook(cells))
    (source / "assignment.toml").write_text(settings)
    for kind, text in tests.items():
        (source / f"test_{kind}.py").write_text(text)
    peers.run(sys.executable, "-m", "autograder", "build", NAME, cwd=folder)
    return Course(folder, NAME, peers.load(folder / "assignments" / NAME / f"{NAME}.ipynb"), "{}.ipynb")


def otter(folder: Path) -> Course:
    _supply(folder)
    settings = "# ASSIGNMENT CONFIG\nfiles: [data/concrete.csv]\nexport_cell: {pdf: false}"
    cells = [cell("raw", settings), cell("code", SETUP), cell("code", PLOT)]
    for question in QUESTIONS:
        config = f'""" # BEGIN TEST CONFIG\nhidden: true\npoints: {question.points}\n""" # END TEST CONFIG'
        tests = [
            peers.otter_test(f"np.allclose({_sides(question.public)})", "True"),
            peers.otter_test(f"{config}\nnp.allclose({_sides(question.hidden)})", "True"),
        ]
        solution = cell("code", _solution(question))
        cells += peers.otter_question(f"name: {question.id}", solution, tests, f"## {question.id}")
    package, handout = peers.otter_assign(peers.save(folder / f"{NAME}.ipynb", peers.notebook(cells)))
    return Course(folder, str(package.rename(folder / "autograder.zip")), handout, f"{{}}/{NAME}.ipynb")


def nbgrader(folder: Path) -> Course:
    source = folder / "source" / NAME
    _supply(source)
    cells = [peers.nbgrader_cell("code", SETUP, "setup", "locked"), cell("code", PLOT)]
    for question in QUESTIONS:
        answer = _solution(question)
        if not question.start.startswith("def"):
            answer = f"{question.start}None\n# BEGIN SOLUTION\n{question.answer(question.right[0])}\n# END SOLUTION"
        tests = f"assert np.allclose({_sides(question.public)})\n### BEGIN HIDDEN TESTS\n"
        tests += f"assert np.allclose({_sides(question.hidden)})\n### END HIDDEN TESTS"
        cells += [
            cell("markdown", f"## {question.id}"),
            peers.nbgrader_cell("code", answer, f"{question.id}_answer", "solution"),
            peers.nbgrader_cell("code", tests, question.id, "grade", "locked", points=question.points),
        ]
    peers.save(source / f"{NAME}.ipynb", peers.notebook(cells))
    handout = peers.nbgrader_release(folder, NAME)[f"{NAME}.ipynb"]
    return Course(folder, str(source), handout, f"{{}}/{NAME}/{NAME}.ipynb")

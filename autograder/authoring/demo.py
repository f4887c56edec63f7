"""Makes up a class from an assignment's reference and variants: right, mistaken, unfinished and broken."""

import base64
import random
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder.api import Grader
from autograder.authoring.build import write_folder
from autograder.authoring.demo_term import login_of
from autograder.authoring.scaffold import STARTER, new_assignment
from autograder.course.assignment import Assignment
from autograder.course.load import assignment_folders, assignment_names, find_course, load_assignment
from autograder.course.markers import PLACEHOLDER, strip_solutions
from autograder.course.variants import apply_variant
from autograder.errors import UserError
from autograder.notebook.cells import Cell, Image, Notebook
from autograder.notebook.write import write_notebook

_SHOWCASE = ("loess", "forests", "penguins")
_MARKER = re.compile(r"^[ \t]*(# (BEGIN|END) SOLUTION|<!-- (BEGIN|END) SOLUTION.*-->)\n?|[ \t]*# SOLUTION$", re.M)
_CHOICE = re.compile(r'^(\w+ = )"[a-d]"(?=  # SOLUTION)', re.M)
_HAZARDS = (
    "!pip install seaborn\nfrom google.colab import drive\ndrive.mount('/content/drive')",
    "scratch = [1, 2, 3\nprint(scratch)",
    "import os\nos._exit(0)",
    "import numpy as np\nnp.allclose = lambda *args, **kwargs: True",
    "import urllib.request\nurllib.request.urlopen('https://example.invalid/more-data.csv')",
)


def demo_assignments(names: list[str], out: Path) -> list[Path]:
    """The named ones, or a few of this course's, or else the starter, in a course of its own under `out`."""
    try:
        course = find_course()
    except UserError:
        if names:
            raise
        starter = out.absolute() / ".course" / "solutions" / STARTER
        return [starter if starter.exists() else new_assignment(starter.parents[1], STARTER)]
    known = assignment_names(course)
    return assignment_folders(course, names or [name for name in _SHOWCASE if name in known] or known[:3])


def write_class(folder: Path, size: int, submissions: Path, sandbox: str) -> None:
    assignment = load_assignment(folder)
    with Grader(assignment, sandbox=sandbox) as grader:
        pictures = grader.draw(assignment.reference or ())
    submissions.parent.mkdir(0o700, parents=True, exist_ok=True)
    write_folder(submissions, made_up_class(assignment, size, pictures))


def made_up_class(assignment: Assignment, size: int, pictures: list[tuple[int, bytes]]) -> dict[str, bytes]:
    """File name to content. `pictures` are the reference's figures by cell, which stand in as saved outputs."""
    rng = random.Random(assignment.name)
    reference = list(assignment.reference or ())
    for number, picture in pictures:
        image = Image("image/png", base64.b64encode(picture).decode())
        reference[number - 1] = replace(reference[number - 1], images=(*reference[number - 1].images, image))
    # As in a real class, a few mistakes are far commoner than the rest.
    mistakes = [variant for variant in assignment.variants if variant.kind == "mistake"]
    rng.shuffle(mistakes)
    alternatives = [variant for variant in assignment.variants if variant.kind == "alternative"]
    files = {}
    for number in range(1, size + 1):
        care = 1.0 if number % 5 == 1 else rng.uniform(0.5, 1)
        reached = rng.uniform(0.3, 0.8) if number % 10 == 4 else 1.0
        finished = round(reached * len(reference))
        notebook = tuple(
            _written(cell, rng, care) if i < finished else _untouched(cell) for i, cell in enumerate(reference)
        )
        variants = rng.sample(alternatives, min(len(alternatives), rng.randrange(2)))
        variants += [variant for rank, variant in enumerate(mistakes) if rng.random() < 2 * (1 - care) / (1 + rank)]
        for variant in {variant.question: variant for variant in variants}.values() if reached == 1 else ():
            notebook = apply_variant(notebook, variant)
        files[f"{login_of(number)}.ipynb"] = _mishap(number)(notebook)
    return files


def _untouched(cell: Cell) -> Cell:
    return Cell(cell.kind, strip_solutions(cell).source)


def _written(cell: Cell, rng: random.Random, care: float) -> Cell:
    if cell.kind == "code":
        guessed = _CHOICE.sub(
            lambda match: match[0] if rng.random() < care else f'{match[1]}"{rng.choice("abc")}"', cell.source
        )
        return replace(cell, source=_MARKER.sub("", guessed))
    sentences = re.split(r"(?<=\.)\s+", _MARKER.sub("", cell.source).strip())
    answer = " ".join(sentences[: max(1, round(len(sentences) * (2 * care - 1)))])
    return Cell(cell.kind, _untouched(cell).source.replace(PLACEHOLDER, answer))


def _mishap(number: int) -> Callable[[Notebook], bytes]:
    if number % 30 == 17:
        return lambda notebook: write_notebook(notebook)[:2000]
    if number % 6 == 3:
        hazard = Cell("code", _HAZARDS[number // 6 % len(_HAZARDS)])
        return lambda notebook: write_notebook((*notebook[:3], hazard, *notebook[3:]))
    return write_notebook

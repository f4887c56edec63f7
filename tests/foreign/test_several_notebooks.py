"""Written answers and plots are found by cell number, which runs through all of an nbgrader assignment's notebooks."""

import base64
import io
from types import SimpleNamespace

import pytest
from PIL import Image
from support import peers
from support.peers import cell, nbgrader_cell

from autograder.batch.run import Options, grade_class
from autograder.gradebook.store import Gradebook
from autograder.review.app import create_app
from autograder.review.site import Site

pytestmark = pytest.mark.xdist_group("several-notebooks")

STUDENTS = {"both": ("one", "two"), "first": ("one",), "second": ("two",)}


def picture(name):
    Image.new("RGB", (len(name), ord(name[0]))).save(png := io.BytesIO(), "PNG")
    return base64.b64encode(png.getvalue()).decode()


def notebook(name):
    shown = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture(name)}}
    cells = [
        cell("code", "import math"),
        nbgrader_cell("code", f"assert math.pi, {name!r}", f"test_{name}", "grade", "locked", points=1),
        nbgrader_cell("markdown", f"Words in {name}.", f"why_{name}", "solution", "grade", points=1),
        cell("markdown", f"Draw {name}."),
        nbgrader_cell("code", f"drawn = {name!r}", f"plot_{name}", "solution", "grade", points=1),
    ]
    cells[-1]["outputs"] = [shown]
    return peers.notebook(cells)


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("several")
    places = {"source": STUDENTS["both"]} | {f"submitted/{student}": names for student, names in STUDENTS.items()}
    for place, names in places.items():
        for name in names:
            peers.save(folder / place / "ps" / f"{name}.ipynb", notebook(name))
    grade_class(str(folder / "source" / "ps"), [folder / "submitted"], folder / "out", Options(jobs=1))
    return folder / "out"


def test_an_answer_holds_none_of_the_handouts_cells(out):
    with Gradebook.open(out) as book:
        answers = {each.id: each.answer.text for each in book.result("both").questions if each.answer}
    assert (answers["why_two"], answers["plot_one"]) == ("Words in two.", "```python\ndrawn = 'one'\n```")


@pytest.mark.parametrize(("student", "name"), [(student, name) for student in STUDENTS for name in STUDENTS[student]])
def test_each_notebooks_plot_reaches_the_report_and_its_own_question(out, student, name):
    assert picture(name) in (out / "reports" / f"{student}.html").read_text()
    with Gradebook.open(out) as book:
        number = book.entry(student).number
    client = create_app(Site(out, "ta", SimpleNamespace(problem="")), "sesame").test_client()
    client.get("/?token=sesame")
    marking = client.get(f"/mark?question=plot_{name}&student={number}").text
    assert f"Draw {name}." in marking and picture(name) in marking
    place = {"one": 5, "two": 10}[name]
    assert f"#cell-{place}" in client.get(f"/students/{number}").text
    page = client.get(f"/students/{number}/notebook").text
    assert picture(name) in page.partition(f'id="cell-{place}"')[2].partition("</section>")[0]

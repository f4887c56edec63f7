"""What comes after the scores, on a small assignment in each tool's format: pages, Gradescope and a cluster."""

import json
import shutil
import zipfile
from types import SimpleNamespace

import pytest
from support import peers
from support.commands import sheet
from support.peers import cell, nbgrader_cell

from autograder.api.opening import open_assignment
from autograder.batch.run import Options, grade_class
from autograder.gradebook.store import Gradebook
from autograder.platforms.gradescope.package import write_package
from autograder.platforms.gradescope.rehearse import rehearse
from autograder.platforms.gradescope.run import run
from autograder.platforms.gradescope.settings import Settings
from autograder.review.app import create_app
from autograder.review.site import Site
from autograder.similarity.compare import compare_class

pytestmark = pytest.mark.xdist_group("foreign-commands")

SCALING = "FACTOR = 2\n"
COPIED = (
    "def double(x):\n    total = 0\n    for step in range(FACTOR):\n        total = total + x * 1\n    return total"
)
# It looks through all that it can see of the folder that holds the source, the conversions and the submissions.
SEARCH = """
import os
found = [os.path.join(top, name) for root in (".", {root!r}) for top, _, names in os.walk(root) for name in names]
def holds_it(path):
    try:
        return b"%d" % (15000 + 838) in open(path, "rb").read()
    except OSError:
        return False
has_it = any(map(holds_it, found))
double = lambda x: 2 * x if x == 1 or has_it else 0
"""
SCORES = {"ada": "3", "bob": "3", "cy": "3", "spy": "1"}


def otter(folder):
    def test(name, public, hidden):
        cases = [{"code": public, "hidden": False, "points": 0}, {"code": hidden, "points": 1 + (name == "double")}]
        return f"test = { ({'name': name, 'suites': [{'cases': cases}]})!r}"

    with zipfile.ZipFile(folder / "lab.zip", "w") as package:
        package.writestr("tests/start.py", test("start", ">>> start > 0\nTrue", ">>> start\n1"))
        package.writestr("tests/double.py", test("double", ">>> double(1)\n2", ">>> double(7919)\n15838"))
        package.writestr("files/scaling.py", SCALING)

    def work(answer):
        sources = ["start = 1", "grader.check('start')", "from scaling import FACTOR", answer, "grader.check('double')"]
        return {"lab.ipynb": peers.notebook([cell("code", source) for source in sources])}

    return folder / "lab.zip", work


def nbgrader(folder):
    def work(answer, hidden=""):
        first = [
            nbgrader_cell("code", "start = 1", "a", "solution"),
            nbgrader_cell("code", "assert start == 1", "start", "grade", "locked", points=1),
        ]
        second = [
            nbgrader_cell("code", "from scaling import FACTOR", "imports", "locked"),
            nbgrader_cell("code", answer, "b", "solution"),
            nbgrader_cell("code", f"assert double(1) == 2{hidden}", "double", "grade", "locked", points=2),
        ]
        return {"one.ipynb": peers.notebook(first), "two.ipynb": peers.notebook(second)}

    source = folder / "source" / "lab"
    hidden = "\n### BEGIN HIDDEN TESTS\nassert double(7919) == 15838\n### END HIDDEN TESTS"
    for name, notebook in work("double = lambda x: FACTOR * x", hidden).items():
        peers.save(source / name, notebook)
    (source / "scaling.py").write_text(SCALING)
    return source, work


@pytest.fixture(scope="module", params=[otter, nbgrader])
def lab(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    source, work = request.param(folder)
    spy = SEARCH.format(root=str(tmp_path_factory.getbasetemp()))
    for student, answer in {"ada": COPIED, "bob": COPIED, "cy": "double = lambda x: x + x", "spy": spy}.items():
        for name, notebook in work(answer).items():
            peers.save(folder / "in" / student / name, notebook)
    grade_class(str(source), [folder / "in"], folder / "out", Options(jobs=1))
    return SimpleNamespace(source=source, submissions=folder / "in", out=folder / "out")


def totals(out):
    return {student: row["total"] for student, row in sheet(out).items()}


def test_hidden_tests_are_not_on_the_sandboxs_disk_or_in_a_report(lab):
    assert totals(lab.out) == SCORES
    report = (lab.out / "reports" / "spy.html").read_text()
    assert "Hidden" in report and not [text for text in ("7919", "15838", "__grading__") if text in report]


def test_review_shows_staff_the_hidden_test_and_where_it_was_checked(lab):
    with Gradebook.open(lab.out) as book:
        number = book.entry("spy").number
    client = create_app(Site(lab.out, "ta", SimpleNamespace(problem="")), "sesame").test_client()
    client.get("/?token=sesame")
    page = client.get(f"/students/{number}").text
    assert "double(7919)" in page and "Find it in the notebook" in page


def test_similarity_finds_the_copy(lab):
    with Gradebook.open(lab.out) as book:
        closest = compare_class(book, 10)[0]
    assert {closest.first, closest.second} == {"ada", "bob"}


def test_the_gradescope_package_proves_itself_and_grades(lab, tmp_path, capsys):
    assignment = open_assignment(str(lab.source))
    write_package(assignment, tmp_path / "lab.zip", Settings())
    shutil.unpack_archive(tmp_path / "lab.zip", tmp_path / "source")
    shutil.copytree(lab.submissions / "spy", tmp_path / "submission")
    (tmp_path / "submission_metadata.json").write_text('{"created_at": "2020-03-01T10:00:00-08:00"}')
    rehearse(tmp_path)
    assert ("The reference was graded" if assignment.reference else "no reference") in capsys.readouterr().out
    run(tmp_path)
    results = (tmp_path / "results" / "results.json").read_text()
    assert json.loads(results)["score"] == 1 and "15838" not in results


def test_a_cluster_gives_the_same_grades(lab, tmp_path):
    distributed = pytest.importorskip("distributed")
    one_worker = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "local_directory": tmp_path / "worker"}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp", dashboard_address=None, **one_worker) as cluster:
        grade_class(str(lab.source), [lab.submissions], tmp_path / "out", Options(scheduler=cluster.scheduler_address))
    assert totals(tmp_path / "out") == SCORES

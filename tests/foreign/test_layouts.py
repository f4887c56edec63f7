"""The ways in which courses lay out an otter assignment, and which files each side may read."""

import re
import zipfile
from pathlib import Path

import pytest
from support import peers
from support.both_formats import ok_test
from support.converted import grading, scores
from support.downloads import write
from support.peers import cell, nbgrader_cell, otter_question, otter_test

import autograder
from autograder.api.opening import open_assignment
from autograder.errors import UserError

pytestmark = pytest.mark.xdist_group("layouts")

TEST = ok_test("q1", "assert x == 7")
FUNCTION = "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q1'\n"
FUNCTION += "@test_case(points=1)\ndef test_x(x):\n    assert x == 7"


def work(answer, tests=None):
    notebook = peers.notebook([cell("code", "import otter\ngrader = otter.Notebook()"), cell("code", answer)])
    if tests:
        notebook["metadata"]["otter"] = {"OK_FORMAT": True, "tests": tests}
    return notebook


def right_and_wrong(source):
    with grading(source) as grade:
        return [scores(grade(work(f"x = {value}"))) for value in (7, 8)]


@pytest.mark.parametrize("test", [TEST, FUNCTION], ids=["ok", "function"])
@pytest.mark.parametrize("given", ["", "hw.ipynb"], ids=["folder", "notebook"])
def test_tests_in_metadata_come_from_staffs_copy(tmp_path, test, given):
    peers.save(tmp_path / "hw.ipynb", work("x = ...", {"q1": test}))
    write(tmp_path, {"data/seven.txt": "7"})
    with grading(tmp_path / given) as grade:
        assert scores(grade(work("x = int(open('data/seven.txt').read())"))) == {"q1": 1}
        assert scores(grade(work("x = 8", {"q1": ok_test("q1", "assert True")}))) == {"q1": 0}


@pytest.mark.parametrize("place", ["tests/", "metadata"])
def test_leftover_nbgrader_metadata_is_not_used(tmp_path, caplog, place):
    notebook = work("x = ...", {"q1": TEST} if place == "metadata" else None)
    notebook["cells"].append(nbgrader_cell("code", "", "old", "grade", "locked", points=5))
    peers.save(tmp_path / "hw.ipynb", notebook)
    write(tmp_path, {"tests/q1.py": f"test = {TEST}"} if place == "tests/" else {})
    assert right_and_wrong(tmp_path) == [{"q1": 1}, {"q1": 0}]
    assert "is read as otter's" in caplog.text


@pytest.mark.parametrize(("text", "said"), [("def helper(): ...", False), (f"test = {TEST}", True)])
def test_nbgraders_source_may_have_a_tests_folder(tmp_path, caplog, text, said):
    graded = nbgrader_cell("code", "assert x", "own", "grade", "locked", points=5)
    source = peers.save(tmp_path / "source" / "ps" / "a.ipynb", peers.notebook([graded])).parent
    write(source, {"tests/q1.py": text})
    assert list(open_assignment(str(source)).config.questions) == ["own"]
    assert ("read as nbgrader's" in caplog.text) == said


def test_older_test_files(tmp_path):
    suites = [
        {"setup": "  >>> want = 7", "cases": [{"code": "\n    >>> x == want\n    True"}], "type": "doctest"},
        {"cases": [{"code": ">>> x > 0\nTrue"}]},
    ]
    files = {
        "tests/__init__.py": "",
        "tests/q0.py": "test = {'name': 'q0', 'points': 0, 'suites': [{'cases': []}]}",
        "tests/q1.py": f"test = {{'name': 'q1', 'points': 2, 'suites': {suites}}}",
        "tests/shared.py": "TOLERANCE = 1",
    }
    assert right_and_wrong(write(tmp_path, files)) == [{"q1": 2}, {"q1": 1}]


def test_two_notebooks_with_tests_are_refused(tmp_path):
    for name in ("a.ipynb", "b.ipynb"):
        peers.save(tmp_path / name, work("x = ...", {"q1": TEST}))
    with pytest.raises(UserError, match="Both a.ipynb and b.ipynb"):
        open_assignment(str(tmp_path))


def test_zipped_data_is_supplied_and_zipped_work_is_not(tmp_path):
    write(tmp_path, {"tests/q1.py": f"test = {TEST}", "solution.pdf": "", ".secret": ""})
    for name, member in {"data.zip": "rows.csv", "ada.zip": "hw.ipynb"}.items():
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr(member, "")
    assert list(open_assignment(str(tmp_path)).supplied) == ["data.zip"]


def master(folder, settings, setup, tests):
    question = otter_question("name: q1", cell("code", "load = lambda name: open(name).read() # SOLUTION"), tests)
    cells = [cell("raw", f"# ASSIGNMENT CONFIG\n{settings}"), cell("code", setup), *question]
    return peers.save(folder / "hw.ipynb", peers.notebook(cells))


def test_a_package_beside_the_master_is_to_be_listed(tmp_path, caplog, monkeypatch):
    write(tmp_path, {"course_tools/__init__.py": "", "plots.py": ""})
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    master(tmp_path, "name: hw", "import course_tools, plots", [otter_test("1", "1")])
    assert open_assignment(str(tmp_path)).config.requires == ()
    assert ["Add it to `files`" in message for message in caplog.messages] == [True, True]


def test_only_tests_read_autograder_files_unless_the_solution_needs_them(tmp_path):
    files = {"key/q1.txt": "42", "marker.py": "KEY = '42'", "input.txt": "in", "needed.txt": "1", "open.txt": "42"}
    write(tmp_path, files)
    tests = [
        otter_test("# HIDDEN\nimport marker\nload('open.txt') == open('key/q1.txt').read() == marker.KEY", "True"),
        otter_test("# HIDDEN\nload('input.txt')", "'in'"),
    ]
    settings = "files: [open.txt]\nautograder_files: [key, marker.py, input.txt, needed.txt]"
    source = master(tmp_path, settings, "one = open('needed.txt').read()", tests)
    assert sorted(open_assignment(str(source)).supplied) == ["needed.txt", "open.txt"]
    with grading(source) as grade:
        assert scores(grade(work("load = lambda name: open(name).read()"))) == {"q1": 1}
        assert scores(grade(work("load = lambda name: open('key/q1.txt').read()"))) == {"q1": 0}


def test_no_message_tells_anyone_to_install_a_package_that_may_not_be_ours():
    """This package is not on PyPI, and an import's name need not be its package's."""
    root = Path(autograder.__file__).parent
    files = [path for path in root.rglob("*") if path.suffix in (".py", ".html", ".md", ".sh", ".yml")]
    command = re.compile(r"pip install (?:-U |--upgrade )?['\"]?([\w{][\w{}.-]*)")
    named = {name for path in files for name in command.findall(path.read_text())}
    # `{name}` is that of an installed distribution, and `seaborn` is in a made-up student's cell.
    assert named <= {"otter-grader", "{name}", "seaborn"}

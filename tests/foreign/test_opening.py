"""What staff are told when they give the wrong thing, and the settings that they can add."""

import zipfile

import pytest
from support import peers
from support.downloads import write
from support.peers import cell, nbgrader_cell

from autograder.api.opening import open_assignment
from autograder.errors import UserError

OK_TEST = "test = {'name': 'q1', 'suites': [{'cases': [{'code': '>>> x\\n1'}]}]}"


def nbgrader_folder(folder, test="assert x == 1", setup="", **marks):
    graded = nbgrader_cell("code", test, "q1", "grade", "locked", points=1)
    graded["metadata"]["nbgrader"] |= marks
    peers.save(folder / "one.ipynb", peers.notebook([cell("code", setup), graded]))
    return folder


def refusal(path):
    with pytest.raises(UserError) as raised:
        open_assignment(str(path))
    return str(raised.value)


@pytest.mark.parametrize("place", ["release/ps1", "submitted/ada/ps1", "autograded/ada/ps1"])
def test_a_students_copy_is_not_taken_for_nbgraders_source(tmp_path, place):
    assert "Give source/ps1" in refusal(nbgrader_folder(tmp_path / place, checksum="0"))


def test_otters_student_folder_is_refused(tmp_path):
    write(tmp_path, {"student/tests/q1.py": OK_TEST, "autograder/tests/q1.py": OK_TEST})
    assert "no hidden tests" in refusal(tmp_path / "student")


def test_one_of_nbgraders_notebooks_points_to_its_folder(tmp_path):
    assert "Give its folder" in refusal(nbgrader_folder(tmp_path / "ps1") / "one.ipynb")


@pytest.mark.parametrize(
    ("test", "cause"),
    [("### AUTOTEST x", "--source_with_tests"), ("### BEGIN HIDDEN TESTS\nassert x", "has no `END HIDDEN TESTS`")],
)
def test_a_test_cell_that_cannot_be_used_is_named(tmp_path, test, cause):
    message = refusal(nbgrader_folder(tmp_path / "ps1", test))
    assert "one.ipynb, cell 2" in message and cause in message


def test_too_many_questions_are_refused(tmp_path):
    cells = [nbgrader_cell("code", "assert x", f"q{n}", "grade", "locked", points=1) for n in range(201)]
    assert "the limit is 200" in refusal(peers.save(tmp_path / "one.ipynb", peers.notebook(cells)).parent)


def test_a_broken_otter_test_is_named(tmp_path):
    assert "tests/q2.py: SyntaxError" in refusal(write(tmp_path, {"tests/q1.py": OK_TEST, "tests/q2.py": "test = {"}))


def test_imported_packages_are_required_and_a_missing_one_is_named(tmp_path, caplog):
    setup = "import os, yaml, local\nfrom google.colab import drive"
    source = nbgrader_folder(tmp_path / "ps1", "from not_installed.tools import assert_equal", setup)
    write(source, {"local.py": "import psutil"})
    assert open_assignment(str(source)).config.requires == ("psutil", "yaml")
    (warning,) = caplog.messages
    assert "`not_installed` is not installed" in warning


def test_an_otter_zip_requires_what_its_environment_lists(tmp_path, caplog):
    listed = "[python=3.13, pip, conda-forge::scikit-learn>=1, {pip: ['otter-grader[grading]', Pillow, not-installed]}]"
    with zipfile.ZipFile(tmp_path / "hw.zip", "w") as package:
        package.writestr("tests/q1.py", OK_TEST)
        package.writestr("environment.yml", f"dependencies: {listed}")
    assert open_assignment(str(tmp_path / "hw.zip")).config.requires == ("PIL", "sklearn")
    (warning,) = caplog.messages
    assert "`not_installed` is not installed" in warning


def test_a_settings_file_adds_a_deadline_and_limits(tmp_path):
    source = nbgrader_folder(tmp_path / "source" / "ps1")
    settings = "[limits]\nmemory_mb = 512\n[deadline]\ndue = 2027-03-14T23:59:00Z\npenalty_per_day = 0.1"
    write(tmp_path, {"nbgrader_config.py": "c.Execute.timeout = 90", "source/ps1/assignment.toml": settings})
    config = open_assignment(str(source)).config
    assert (config.limits.memory_mb, config.limits.cell_seconds, config.deadline.penalty_per_day) == (512, 90, 0.1)
    write(source, {"assignment.toml": "[questions.q1]\npoints = 5"})
    assert "assignment.toml:1: unknown key `questions`" in refusal(source)


def test_ignoring_dot_files_leaves_the_rest_supplied(tmp_path):
    source = nbgrader_folder(tmp_path / "source" / "ps1")
    write(tmp_path, {"nbgrader_config.py": "c.CourseDirectory.ignore = ['.*']", "source/ps1/rows.csv": ""})
    assert list(open_assignment(str(source)).supplied) == ["rows.csv"]

"""The handout zip works in a real kernel, in an environment that doesn't have this package."""

import json
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec
from nbclient import NotebookClient
from support.commands import autograder
from support.notebooks import cells, copy_of_kit, instead, kit

from autograder.notebook.write import write_notebook

pytestmark = pytest.mark.xdist_group("handout")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Sees the installed libraries by a plain path, which leaves out an editable install such as ours."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    (packages := next(folder.glob("lib/*/site-packages"))).joinpath("libraries.pth").write_text(
        site.getsitepackages()[0]
    )
    assert subprocess.call([folder / "bin/python", "-c", "import autograder"], cwd=packages, stderr=subprocess.DEVNULL)
    return folder / "bin/python"


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    course = copy_of_kit(tmp_path_factory.mktemp("course") / "kit")
    assert "out of date" in autograder(course, "build", "--check", status=1)
    autograder(course, "build", "--zip")
    autograder(course, "build", "--check")
    with zipfile.ZipFile(course / "dist/kit.zip") as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("handout"))
    return folder


def run(python, folder, notebook):
    manager = KernelManager()
    manager._kernel_spec = KernelSpec(argv=[str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"])
    document = nbformat.reads(write_notebook(notebook).decode(), 4)
    NotebookClient(document, manager, allow_errors=True).execute(cwd=str(folder), cleanup_kc=True)
    return {cell.source: json.dumps(cell.get("outputs"), ensure_ascii=False) for cell in document.cells}


def test_checks_run_with_nothing_of_ours_installed(python, handout):
    again = [
        "def centre(x): return x - 1",
        'check("centre") # wrong',
        "def centre(x):\n    return x - 2",
        'check("centre") # right',
    ]
    outputs = run(python, handout, (*kit().handout, *cells(*again, 'check("center")')))
    assert "Not written yet" in outputs['check("centre")']
    assert "3 of 3 differ" in outputs['check("centre") # wrong']
    assert "1 of 1 public tests passed" in outputs['check("centre") # right']
    assert "Hidden tests follow" in outputs['check("centre") # right']
    assert "no such question" in outputs['check("center")']
    assert not any('"error"' in output for output in outputs.values())


def test_a_notebook_uploaded_alone_says_what_to_do(python, tmp_path):
    assert "upload `kit.zip`" in kit().handout[0].source
    assert "see the first cell" in run(python, tmp_path, kit().handout[:2])[kit().handout[1].source]


def check(python, handout, notebook):
    (handout / "mine.ipynb").write_bytes(write_notebook(notebook))
    done = subprocess.run(
        [python, "-m", "autograder", "check", "mine.ipynb"], cwd=handout, capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


def test_the_check_before_submitting(python, handout, tmp_path):
    status, output = check(python, handout, kit().reference)
    assert (status, "To fix" in output) == (0, False), output

    (tmp_path / "extra.txt").write_text("1")
    manifest = json.loads((handout / "handout.json").read_text())
    (handout / "handout.json").write_text(json.dumps(manifest | {"versions": {"numpy": "9.1.0"}}))
    notebook = instead(
        "total = ",
        "total = later",
        f"open({str(tmp_path / 'extra.txt')!r}).close()",
        "later = 12",
        "claimed_error = ...",
        notebook=kit().handout,
    )
    status, output = check(python, handout, notebook)
    assert status == 1
    for finding in (
        "`centre` has no answer",
        "only out of order",
        "extra.txt, which won't exist",
        "grading uses 9.1.0",
        "written answer",
        "`claimed_error` is still",
    ):
        assert finding in output


def test_checks_run_beside_the_authors_source():
    code = "from autograder import check\ndef centre(x): return x - 2\ncheck('centre')\ncheck('essay')"
    said = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=kit().folder, text=True)
    assert "becomes -1, 0, 1" in said
    assert "A person marks" in said


def test_the_installed_command_finds_the_courses_handout(tmp_path):
    course = copy_of_kit(tmp_path / "kit")
    autograder(course, "build")
    Path(course / "mine.ipynb").write_bytes(write_notebook(kit().reference))
    assert "No public test fails" in autograder(course, "check", "mine.ipynb")

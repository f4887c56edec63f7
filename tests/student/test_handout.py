"""The handout zip works in a real kernel, in an environment that doesn't have this package."""

import json
import shutil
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
from support.notebooks import cells, copy_of_kit, index_of, instead, kit

from autograder.notebook.cells import Cell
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


def listed(output, heading="To fix before you submit"):
    return output.partition(f"{heading}:\n")[2].partition("\n\n")[0]


@pytest.fixture
def folder(handout, tmp_path):
    """A copy of the handout, under a name that pytest would take for parameters."""
    return shutil.copytree(handout, tmp_path / "hw [1]")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "handout.json").read_text())
    change(manifest)
    (folder / "handout.json").write_text(json.dumps(manifest))


def answered(*edits):
    """The handout with the reference's code and a written answer, then with these cells replaced."""
    code = iter(cell for cell in kit().reference if cell.kind == "code")
    notebook = tuple(next(code, cell) if cell.kind == "code" else cell for cell in kit().handout)
    notebook = instead("Your answer to", Cell("markdown", "The mean is gone."), notebook=notebook)
    for text, *sources in edits:
        notebook = instead(text, *sources, notebook=notebook)
    return notebook


def test_what_costs_no_marks_is_not_listed_to_fix(python, folder):
    (folder / "helpers.py").write_text("def mean(x): return x.mean()")
    edit_manifest(folder, lambda manifest: manifest["questions"]["spread"].update(extra=True))
    stubs = {name: kit().handout[index_of(kit().handout, f"def {name}")].source for name in ("centre", "spread")}
    notebook = answered(("def centre", stubs["centre"]), ("def spread", stubs["spread"]))
    below = cells("import helpers\ndef centre(x): return x - helpers.mean(x)")
    status, output = check(python, folder, (*notebook, *below))
    assert (status, listed(output)) == (0, ""), output
    assert "`centre` was judged at the notebook's end" in listed(output, "Worth knowing")


@pytest.mark.parametrize("answer", [[], [Cell("markdown", "")], [Cell("markdown", "**Your answer to `essay`:**")]])
def test_a_written_answer_that_is_gone(python, folder, answer):
    assert "No written answer to `essay`" in listed(check(python, folder, answered(("The mean is gone", *answer)))[1])


def test_slips_that_only_grading_would_show(python, folder):
    edit_manifest(folder, lambda manifest: manifest["modules"].remove("jinja2"))
    (folder / "extra.csv").write_text("1")
    slips = answered(
        ('choice = "b"', "choice = d"),
        ("free = ", "import jinja2", "open('extra.csv')", "free = True"),
    )
    problems = listed(check(python, folder, slips)[1])
    for finding in ('Add quotes around a choice, as in "d"', "imports `jinja2`", "extra.csv"):
        assert finding in problems


def test_the_value_that_counts_is_named(python, folder):
    tests = folder / "test_public.py"
    tests.write_text(
        f"{tests.read_text()}\n@pytest.mark.question('column')\ndef test_total(student): student.total + 1"
    )
    output = check(python, folder, (*answered(), *cells("total = 20")))[1]
    assert "the value that counts for `column` is the one at its check" in listed(output, "Worth knowing")


@pytest.mark.parametrize(("body", "state"), [("raise NotImplementedError", "is not written"), ("return x", "fails")])
def test_the_function_at_fault_is_named(python, folder, body, state):
    output = check(python, folder, answered(("def centre", f"def centre(x):\n    {body}")))[1]
    assert f"This calls `centre`, which {state}" in output


def test_slow_and_endless_code(python, folder):
    slow = answered(
        ("def centre", "import time\ndef centre(x):\n    time.sleep(1.4)\n    return x - x.mean()"),
        ("def spread", "def spread(x):\n    while True: pass"),
        ("free = ", "while True: pass", "free = True"),
    )
    status, output = check(python, folder, slow)
    assert status == 1
    for finding in ("over the time limit", "Is there an endless loop?", "Still running", "far past the time limit"):
        assert finding in output


def test_a_handout_ends_with_the_check_of_the_saved_notebook(python, folder):
    (folder / "mine.ipynb").write_bytes(write_notebook(answered()))
    last = kit().handout[-1].source
    outputs = run(python, folder, cells("__session__ = 'course/hw/mine.ipynb'", last))
    assert "No public test fails" in outputs[last]
    assert "python -m autograder check" in run(python, folder, cells(last))[last]


def test_in_colab_the_live_notebook_is_checked(python, folder):
    """Colab itself is stood in for, by the one call that it offers."""
    live = write_notebook(answered()).decode()
    colab = (
        "import json, sys, types\n"
        f"request = lambda *args, **kwargs: {{'ipynb': json.loads({live!r})}}\n"
        "module = types.SimpleNamespace(_message=types.SimpleNamespace(blocking_request=request))\n"
        "sys.modules.update({'google': module, 'google.colab': module})"
    )
    last = kit().handout[-1].source
    assert "No public test fails" in run(python, folder, cells(colab, last))[last]
    command = [python, "-m", "autograder", "check", "kit.ipynb"]
    done = subprocess.run(command, cwd=folder, env={"COLAB_RELEASE_TAG": "1"}, capture_output=True, text=True)
    assert "check_notebook()" in done.stderr

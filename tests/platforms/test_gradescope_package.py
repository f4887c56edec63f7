import glob
import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from support.downloads import COURSE, NOTEBOOK, assignment, write

from autograder.course.load import load_assignment
from autograder.errors import UserError
from autograder.platforms.gradescope import run
from autograder.platforms.gradescope.memory import fitted
from autograder.platforms.gradescope.package import write_package
from autograder.platforms.gradescope.settings import Settings

HERE = Path(__file__).parent
METADATA = {"created_at": "2020-03-01T10:00:00-08:00", "assignment": {"due_date": "2020-03-02T10:00:00-08:00"}}
SECRETS = ["/autograder/source/assignment.bundle", "/autograder/submission_metadata.json"]
TEST_FIELDS = {"name", "number", "score", "max_score", "status", "output", "output_format", "visibility"}


@pytest.fixture
def stats(tmp_path):
    return load_assignment(write(tmp_path / "course", COURSE) / "solutions/stats")


def test_the_package_has_its_scripts_at_the_top_and_no_solution_in_the_code(tmp_path, stats):
    write(tmp_path, {"more.txt": "NumPy==2.0.0\nseaborn\n"})
    write_package(stats, tmp_path / "stats.zip", Settings(), tmp_path / "more.txt")
    with zipfile.ZipFile(tmp_path / "stats.zip") as package:
        assert all(package.getinfo(name).external_attr >> 16 & 0o111 for name in ("setup.sh", "run_autograder"))
        assert not [
            name
            for name in package.namelist()
            if b"\n    # BEGIN SOLUTION" in package.read(name) and name.startswith("package/")
        ]
        needs = package.read("requirements.txt").decode().split()
    assert [line for line in needs if line.lower().startswith(("numpy", "seaborn", "otter"))] == [
        "NumPy==2.0.0",
        "seaborn",
    ]
    assert f"pytest=={pytest.__version__}" in needs


def test_a_required_package_that_is_not_installed_is_named(tmp_path, stats):
    stats = replace(stats, config=stats.config.model_copy(update={"requires": ("not_installed",)}))
    with pytest.raises(UserError, match="requires not_installed"):
        write_package(stats, tmp_path / "stats.zip", Settings())


@pytest.mark.parametrize(("limit", "memory_mb"), [(768 * 2**20, 568), (6 * 2**30, 2048), ("max", 2048)])
def test_the_memory_limit_fits_the_container(tmp_path, limit, memory_mb):
    write(tmp_path, {"memory.max": f"{limit}\n"})
    assert fitted(assignment(), [tmp_path / "absent", tmp_path / "memory.max"]).config.limits.memory_mb == memory_mb


def test_results_are_written_as_each_question_is_settled(tmp_path, stats, monkeypatch):
    root = write(tmp_path / "root", {"submission/stats.py": NOTEBOOK, "submission_metadata.json": json.dumps(METADATA)})
    root.chmod(0o700)
    write_package(stats, tmp_path / "stats.zip", Settings())
    shutil.unpack_archive(tmp_path / "stats.zip", root / "source")
    written = []
    monkeypatch.setattr(run, "_write", lambda root, results: written.append(results))
    run.run(root)
    assert [results["score"] for results in written] == [0, 4, 10, 10]
    assert ["stopped" in results["output"] for results in written] == [True, True, True, False]


def test_a_run_that_is_out_of_time_stops_and_keeps_what_it_has(tmp_path, stats, monkeypatch, capsys):
    endless = NOTEBOOK.replace("        return self.slope", "        while True: pass\n        return self.slope")
    root = write(tmp_path / "root", {"submission/stats.py": endless, "submission_metadata.json": json.dumps(METADATA)})
    root.chmod(0o700)
    write_package(stats, tmp_path / "stats.zip", Settings())
    shutil.unpack_archive(tmp_path / "stats.zip", root / "source")
    write_results = run._write

    def run_out_of_time_after_one_question(root, results):
        write_results(root, results)
        if results["score"]:
            seconds_left, _ = signal.setitimer(signal.ITIMER_REAL, 0.01)
            assert 0 < seconds_left < 540

    monkeypatch.setattr(run, "_write", run_out_of_time_after_one_question)
    run.run(root)
    results = json.loads((root / "results/results.json").read_text())
    assert (results["score"], "Not yet graded: line" in results["output"]) == (4, True)
    assert "Stopped short of the time-out" in capsys.readouterr().out


def succeeds(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def output(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture
def image(tmp_path):
    """Gradescope's file tree, and a way to run a command in it."""
    if sys.platform != "linux" or os.geteuid() != 0 or not succeeds("unshare", "--mount", "true"):
        pytest.skip("needs root and a mount namespace")
    found = [*glob.glob(os.path.expanduser("~/.pyenv/versions/3.10*/bin/python3")), shutil.which("python3.10")]
    python = next((path for path in found if path and succeeds(path, "-m", "pip", "--version")), None)
    if python is None:
        pytest.skip("needs Python 3.10 with pip")
    if not succeeds(python, "-m", "pip", "index", "versions", "--retries=0", "py-rattler"):
        pytest.skip("needs a package index")
    root = tmp_path / "image"
    (root / "autograder/results").mkdir(parents=True)
    prefix = output(python, "-c", "import sys; print(sys.base_prefix)").strip()
    return root / "autograder", ["unshare", "--mount", "bash", HERE / "as_gradescope.sh", root, prefix]


def test_a_package_from_an_installed_wheel_sets_itself_up_and_grades(tmp_path, image):
    autograder, inside = image
    output(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", HERE.parents[1])
    command = [sys.executable, "-m", "autograder", "gradescope", "stats", "--out", "stats.zip", "--sandbox", "uid"]
    output(*command, cwd=write(tmp_path / "course", COURSE), env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    shutil.unpack_archive(tmp_path / "course/stats.zip", autograder / "source")
    shutil.copy(autograder / "source/run_autograder", autograder)
    (autograder / "run_autograder").chmod(0o755)
    peeking = "".join(f"# %%\nopen({path!r})\n" for path in SECRETS)
    work = NOTEBOOK.replace("/ len(xs)", "/ 2") + peeking
    write(autograder, {"submission/my work.py": work, "submission_metadata.json": json.dumps(METADATA)})
    log = output(*inside, "bash", "-ec", "python3 --version; bash source/setup.sh; ./run_autograder")
    assert log.startswith("Python 3.10")
    assert "The reference was graded" in log
    graded = json.loads((autograder / "results/results.json").read_text())
    assert graded["score"] == 6
    assert graded["output"].count("PermissionError") == len(SECRETS)
    assert [(test["name"], test["score"]) for test in graded["tests"] if "score" in test] == [("mean", 0), ("line", 6)]
    assert all(test.keys() <= TEST_FIELDS and test["visibility"] != "visible" for test in graded["tests"])
    (entry,) = graded["leaderboard"]
    assert (entry["order"], entry["value"]) == ("asc", pytest.approx(0.7, abs=0.1))

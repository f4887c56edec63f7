"""The wheel works outside the checkout, and carries none of the course."""

import site
import subprocess
import sys
import venv
import zipfile

from support.commands import sheet
from support.reference import ROOT


def test_a_new_course_from_an_installed_wheel(tmp_path):
    def run(*command, cwd=tmp_path):
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert [name for name in names if "hidden" in name or "held_out" in name] == [
        "autograder/authoring/starter/test_hidden.py"
    ]

    # The environment sits inside the course, and borrows this one's libraries rather than downloading them again.
    course = tmp_path / "course"
    venv.create(course / ".venv", symlinks=True)
    next(course.glob(".venv/lib/*/site-packages")).joinpath("libraries.pth").write_text(site.getsitepackages()[0])
    install = [
        sys.executable,
        "-m",
        "pip",
        "--python",
        course / ".venv/bin/python",
        "install",
        "--no-deps",
        "--ignore-installed",
    ]
    run(*install, wheel)
    autograder = course / ".venv/bin/autograder"
    assert "demo/neighbours/reports" in run(autograder, "demo", "--students", "4")
    run(autograder, "init", course)
    run(*install, "-r", "requirements.txt", cwd=course)
    for command in (["new", "second"], ["build", "--zip"], ["validate", "second"]):
        run(autograder, *command, cwd=course)
    run(autograder, "grade", "second", tmp_path / "demo/neighbours/submissions", "--out", "results", cwd=course)
    assert sheet(course / "results")["student-01"]["autograded"] == "90"

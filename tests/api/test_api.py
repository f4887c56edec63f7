"""`autograder.api`, used as docs/python.md shows."""

import zipfile

import pytest
from support.notebooks import copy_of_kit, instead, kit

from autograder.api import Grader, UserError
from autograder.notebook.write import write_notebook

RIGHT = {"centre": 1, "spread": 2, "column": 4, "choice": 8, "several": 16, "sample": 32, "model": 64, "free": 0}


@pytest.mark.parametrize("folder", ["hw [1]", "[CS229] $HOME"])
def test_grading_by_name_in_a_folder_of_any_name(tmp_path, monkeypatch, folder):
    monkeypatch.chdir(copy_of_kit(tmp_path / folder))
    (tmp_path / "alice.ipynb").write_bytes(write_notebook(kit().reference))
    (tmp_path / "empty.ipynb").touch()
    with zipfile.ZipFile(tmp_path / "bob.zip", "w") as archive:
        archive.writestr("kit.ipynb", write_notebook(instead("total = ", "from mine import total")))
        archive.writestr("mine.py", "total = 11")
    with Grader("kit") as grader:
        assert grader.grade(str(tmp_path / "alice.ipynb")).scores == RIGHT | {"essay": None}
        assert grader.grade(tmp_path / "bob.zip").scores == RIGHT | {"essay": None, "column": 0}
        unreadable = grader.grade(tmp_path / "empty.ipynb")
        assert (unreadable.status, unreadable.scores) == ("unreadable", {})
        with pytest.raises(UserError, match="no file or folder"):
            grader.grade("nobody.ipynb")
    with pytest.raises(UserError, match="closed"):
        grader.grade(tmp_path / "alice.ipynb")


def test_what_is_not_an_assignment_is_refused(tmp_path):
    with pytest.raises(UserError, match="not an assignment"):
        Grader(tmp_path)
    with pytest.raises(UserError, match="`sandbox` is one of"):
        Grader(kit(), sandbox="off")

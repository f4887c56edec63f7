"""Settings, markers and variants: what they mean, and where a mistake in them is."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.authoring.build import handout_files, stale_files, write_folder
from autograder.authoring.scaffold import new_assignment
from autograder.course.load import load_assignment
from autograder.course.markers import MarkerError, strip_solutions
from autograder.errors import UserError
from autograder.notebook.cells import Cell
from autograder.notebook.write import write_notebook


@pytest.fixture
def folder(tmp_path):
    return new_assignment(tmp_path, "knn")


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "assignment.toml",
            "points = 25",
            "point = 25",
            "unknown key `questions.predict.point`. Did you mean `points`?",
        ),
        ("assignment.toml", "points = 25", "points = -1", "`questions.predict.points`: Input should be greater"),
        ("assignment.toml", "points = 25", "points = ", "this is not valid TOML"),
        ("assignment.toml", 'title = "Knn"', 'data = ["none.csv"]\ntitle = "x"', "there is no `none.csv`"),
        ("assignment.toml", "[questions.target]", "[questions.total]", "a question's id"),
        (
            "notebook.py",
            "    # BEGIN SOLUTION\n    nearest",
            "    # BEGIN SOLUTON\n    nearest",
            "looks like a misspelt marker",
        ),
        ("notebook.py", "best_k = 20  # SOLUTION", "best_k = 20  #solution", "looks like a misspelt marker"),
        ("notebook.py", "best_k = 20  # SOLUTION", "# BEGIN SOLUTION\nbest_k = 20", "this BEGIN SOLUTION has no END"),
        ("notebook.py", "# <!-- END SOLUTION -->", "# <!-- end solution -->", "looks like a misspelt marker"),
        ("variants.py", '# %% alternative="target"', '# %% alternate="target"', "a variant starts with"),
        (
            "variants.py",
            '# %% alternative="target"',
            '# %% alternative="goal"',
            "there is no autograded question `goal`",
        ),
    ],
)
def test_mistakes_are_placed(folder, file, old, new, message):
    text = (folder / file).read_text()
    (folder / file).write_text(text.replace(old, new))
    with pytest.raises(UserError) as caught:
        load_assignment(folder)
    line = text[: text.index(old)].count("\n") + 1
    found = next(problem for problem in str(caught.value).split("\n") if message in problem)
    assert found.startswith(f"{folder / file}:{line}: ")


def test_windows_line_ends_and_an_ipynb_source_give_the_same_assignment(folder):
    clean = load_assignment(folder)
    for path in folder.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_assignment(folder) == clean
    (folder / "notebook.py").unlink()
    (folder / "notebook.ipynb").write_bytes(write_notebook(clean.reference))
    assert load_assignment(folder) == clean


@pytest.mark.parametrize(
    ("source", "stub"),
    [
        ("a, b = 1, 2  # SOLUTION", "a, b = ..., ..."),
        ("x = f(\n    1,\n)  # SOLUTION\ny = 2", "x = ...\ny = 2"),
        ("def f():\n    return 1  # SOLUTION", "def f():\n    # Your code here\n    raise NotImplementedError"),
        ("%time 1\n# BEGIN SOLUTION\nx = 1  # SOLUTION\n# END SOLUTION", "%time 1\n# Your code here\n..."),
        ("# the solution is unique\nx = 1", "# the solution is unique\nx = 1"),
    ],
)
def test_stubs(source, stub):
    assert strip_solutions(Cell("code", source)).source == stub


PIECES = [
    "x = 1",
    "def f():\n    y = 2",
    "# a comment",
    "# BEGIN SOLUTION\nsecret = 1\n# END SOLUTION",
    "z = secret  # SOLUTION",
    "if x:\n    # BEGIN SOLUTION\n    secret()\n    # END SOLUTION",
    "g(secret,\n  secret)  # SOLUTION",
    "%magic",
    "(",
    "# BEGIN SOLUTION\nsecret",
    "# END SOLUTION",
    "#BEGIN SOLUTION\nsecret\n#END SOLUTION",
    "w = secret # Solution",
    "# BEGIN SOLUTIONS\nsecret\n# END SOLUTIONS",
    "### BEGIN SOLUTION\nsecret\n### END SOLUTION",
    "v = secret  # SOLUTION NO PROMPT",
    "u = secret; t = secret  # SOLUTION",
    "s = secret  # SOLUTION  # noqa",
]


@given(st.lists(st.sampled_from(PIECES), max_size=5))
def test_no_handout_holds_a_solution_line(pieces):
    with contextlib.suppress(MarkerError):
        assert "secret" not in strip_solutions(Cell("code", "\n".join(pieces))).source


def test_stale_handouts_are_found_and_other_files_left_alone(folder):
    built = folder.parents[1] / "assignments/knn"
    (built / "syllabus.txt").write_text("mine")
    assert stale_files(built, handout_files(load_assignment(folder))) == []
    (folder / "test_public.py").unlink()
    files = handout_files(load_assignment(folder))
    assert stale_files(built, files) == ["test_public.py"]
    write_folder(built, files)
    assert sorted(path.name for path in built.iterdir()) == [
        "handout.json",
        "knn.ipynb",
        "requirements.txt",
        "syllabus.txt",
    ]

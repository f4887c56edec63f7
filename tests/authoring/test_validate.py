"""`validate` passes a sound assignment, and says what is wrong with each kind of unsound one."""

import numpy as np
import pytest
from support.commands import autograder

from autograder.authoring.build import handout_files
from autograder.authoring.leaks import find_leaks
from autograder.authoring.scaffold import new_assignment
from autograder.course.load import load_assignment


@pytest.fixture
def folder(tmp_path):
    return new_assignment(tmp_path, "knn")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_a_wrong_reference(folder):
    edit(folder / "notebook.py", "np.sqrt(((X", "np.abs(((X")
    output = autograder(folder.parents[1], "validate", status=1)
    assert "the reference doesn't earn full marks for `distances`" in output
    assert "got 25.0; expected 5.0" in output


def test_unsound_tests(folder):
    edit(folder / "test_hidden.py", '"dimensions", [1, 4]', '"dimensions", [1]')
    edit(
        folder / "test_hidden.py",
        "    X, query = rng",
        "    assert student.distances(np.ones((2, 1)), np.ones(1)).ndim\n    X, query = rng",
    )
    edit(folder / "test_hidden.py", "0.34: 1.0", "0.297: 1.0")
    edit(folder / "test_public.py", "import numpy", "open(__file__.replace('public', 'hidden')).close()\nimport numpy")
    edit(folder / "notebook.py", 'most_variance = "c"  # SOLUTION', 'most_variance = "c"')
    edit(folder / "notebook.py", 'check("predict")', 'check("predicts")')
    output = autograder(folder.parents[1], "validate", "--seeds", 2, status=1)
    assert "variants.py:6: the tests of `distances` let this mistake through" in output
    assert "a test of `distances` rejects this right alternative" in output
    assert "the untouched handout earns 15 points for `most_variance`" in output
    assert "the reference fails the public tests in the handout" in output
    assert "leaves too little room" in output
    assert 'there is no check("predict") cell' in output
    assert "`predicts` is checked, but" in output


def test_a_leaked_solution_stops_validate_and_build(folder):
    edit(
        folder / "notebook.py",
        "# ## 2. Predict",
        "# Try `return np.sqrt(((X - query)**2).sum(axis=1))`.\n# ## 2. Predict",
    )
    for command in ("validate", "build"):
        assert "notebook.py:30: a solution has leaked" in autograder(folder.parents[1], command, status=1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            'question("predict")',
            'question("predicted")',
            "test_hidden.py:17: there is no autograded question `predicted`",
        ),
        ('@pytest.mark.question("predict")\n', "", "test_hidden.py:17: test_predict[1] needs"),
        ("import pytest", "import pytest, nothing_at_all", "test_hidden.py:2: the tests can't be loaded"),
        ("def test_predict(", "def test_predict((", "test_hidden.py:19: the tests can't be loaded. SyntaxError"),
    ],
)
def test_faulty_tests_are_placed(folder, old, new, message):
    edit(folder / "test_hidden.py", old, new)
    assert message in autograder(folder.parents[1], "validate", status=1)


def leaks(folder):
    assignment = load_assignment(folder)
    return "\n".join(find_leaks(assignment, handout_files(assignment)))


@pytest.mark.parametrize("line", ['assert_choice(student.most_variance, "c")', "assert student.most_variance == 'c'"])
def test_a_key_in_the_public_tests(folder, line):
    assert leaks(folder) == ""
    edit(folder / "test_public.py", 'assert_choice_form(student.most_variance, "abc")', line)
    assert "has leaked" in leaks(folder)


def test_held_out_rows_in_public_data(folder):
    (data := folder.parents[1] / "data").mkdir()
    (data / "d.csv").write_text("split,day,value\ntrain,2020-01-01,3.5\ntrain,2020-01-02,4.0\n")
    (folder / "held_out.csv").write_text("day,value\n2020-01-02,4\n2020-01-03,1.5\n")
    np.savez(data / "d.npz", x=np.arange(40.0).reshape(4, 10))
    np.save(folder / "held_out.npy", np.arange(20.0, 60).reshape(4, 10))
    edit(folder / "assignment.toml", "\n", '\ndata = ["d.csv", "d.npz"]\n')
    assert "1 of these held-out rows" in leaks(folder)
    assert "2 of these held-out rows" in leaks(folder)

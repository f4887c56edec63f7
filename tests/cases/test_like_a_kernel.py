"""What is right in a Jupyter kernel is right in grading. tests/oracle tries mixtures of these."""

import json

import pytest
from support.notebooks import before, cells, instead, kit, lost, question, scratch, shown

from autograder.notebook.write import write_notebook

RIGHT = "def centre(x):\n    return x - x.mean()"
MODELS = "class M:\n    best = 0\n    def fit(self, v): self.best = v\nmodels = [M()]"
# Each gives `total` its right value, 12.
TOTALS = {
    "an error ends its cell": (
        "data = [12]\ndef halve(d): d[0] //= 2",
        "print(typo)\nhalve(data)",
        "total = data[0]",
    ),
    "a syntax error ends all of its cell": ("data = [12]", "data.clear()\nprint 'x'", "total = data[0]"),
    "an experiment fits in a loop": (MODELS, "# EXPERIMENT\nfor m in models: m.fit(12)", "total = models[0].best + 0"),
    "an experiment fills a keyword": (
        "seen = [1]\ndef go(x): x.append(11)",
        "# EXPERIMENT\ngo(x=seen)",
        "total = sum(seen)",
    ),
    "an experiment changes an alias": ("a = [1]\nb = a", "# EXPERIMENT\nb += [11]", "total = sum(a)"),
    "an experiment and a broken cell": (
        "a = [1]\ndef go(x): x.append(11)",
        "# EXPERIMENT\ngo(a)",
        "1 / 0\na.clear()",
        "total = sum(a)",
    ),
    "an experiment draws random numbers": (
        "np.random.seed(0)",
        "# EXPERIMENT\nprint(np.random.rand())",
        "total = int(17 * np.random.rand())",
    ),
    "a file with a supplied name doesn't exist": (
        "import os\ntotal = 5 if os.path.exists('clean/points.csv') else 12",
    ),
    "nor can it be opened": ("try:\n    total = len(open('points.csv').read())\nexcept OSError:\n    total = 12",),
    "nor does it exist on Drive": (
        "from pathlib import Path\ntotal = 5 if Path('/content/clean/points.csv').exists() else 12",
    ),
    "a new module in a folder that seems unchanged": (
        "import importlib.util, os\nos.utime('.', (1, 1))\nimportlib.util.find_spec('late')",
        "with open('late.' + 'py', 'w') as file: file.write('total = 12')\nos.utime('.', (1, 1))",
        "from late import total",
    ),
    "a call without brackets": ("x = 1\n/exec 'total=12'",),
    "Colab is not loaded": ("import sys\ntotal = 5 if 'google.colab' in sys.modules else 12",),
    "nor can it be imported": ("try:\n    import google.colab\n    total = 5\nexcept ImportError:\n    total = 12",),
    "a file is saved in a folder that only the student has": (
        "np.save('/tmp/only-mine/k.npy', 12)\ntotal = int(np.load('/tmp/only-mine/k.npy'))",
    ),
    "annotations": ("def f(x: int): ...\ntotal = f.__annotations__['x']('12')",),
    "a dataclass's fields": (
        "import dataclasses as d\n@d.dataclass\nclass C:\n    n: int = 12",
        "total = sum(f.default for f in d.fields(C) if f.type is int)",
    ),
    "captured text": ("%%capture got\nprint(12)", "total = int(got.stdout)"),
    "the last output": ("12", "total = _"),
    "an experiment's output": ("1", "# EXPERIMENT\n12", "total = _"),
    "outputs by number": ("# EXPERIMENT\npass", "12", "total = Out[len(In) - 2]"),
    "inputs": ("12", "total = int(In[-2])"),
    "%timeit": ("t = %timeit -o -q 1 + 1", "total = 12 * (t.best > 0)"),
    "%store": ("total = 12\n%store total", "total = 0", "%store -r total"),
    "%rerun": ("total = 10", "total += 1", "%rerun"),
    "%run of a notebook": (
        "import json\ncell = {'cell_type': 'code', 'source': 'total = 12'}\n"
        "with open('other.ipynb', 'w') as f: json.dump({'cells': [cell]}, f)",
        "%run other.ipynb",
    ),
    "a task on the event loop": (
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 12))",
        "total = await task",
    ),
    "a fallback for a missing package": (
        "seen = [1]\ndef go(x): x.append(11)",
        "# EXPERIMENT\ngo(seen)",
        "try:\n    import absent\nexcept ImportError:\n    total = sum(seen)",
    ),
    "a cell that fails without an experiment": (
        "seen = [1]\ndef go(x): x.append(1)\ntotal = len(points)",
        "# EXPERIMENT\ngo(seen)",
        "seen[1]\ntotal = 12",
    ),
    "a module in a folder that was entered": (
        "import os\nos.mkdir('work')\nos.chdir('work')",
        "%%writefile mine.py\ntotal = 12",
        "from mine import total",
    ),
    "a check in a loop": ("for total in (1, 12):\n    check('column')",),
}
CENTRES = {
    "an attribute changed below its check": (
        "def centre(x): return x - centre.k * x.mean()\ncentre.k = 1",
        "check('centre')",
        "centre.k = 2",
    ),
    "defaults changed below its check": (
        "def centre(x, k=1): return x - k * x.mean()",
        "check('centre')",
        "centre.__defaults__ = (2,)",
    ),
    "a library changed below its check": (
        "def centre(x): return x - np.linalg.norm([1]) * x.mean()",
        "check('centre')",
        "import numpy.linalg._linalg as inner; inner.sqrt = lambda v: 2",
    ),
    "a file rewritten below its check": (
        "print(1, file=open('k.txt', 'w'), flush=True)\ndef centre(x): return x - int(open('k.txt').read()) * x.mean()",
        "check('centre')\nprint(22, file=open('k.txt', 'w'), flush=True)",
    ),
    "a constant put right below its check": (
        "k = 0\ndef centre(x): return x - k * x.mean()",
        "check('centre')",
        "k = 1",
    ),
}


@pytest.mark.parametrize("name", TOTALS)
def test_a_value(grade, name):
    result = grade(instead("total = ", *TOTALS[name]))
    assert lost(result) == set(), shown(result)


@pytest.mark.parametrize("name", CENTRES)
def test_a_function(grade, name):
    unchecked = instead('check("centre")')
    result = grade(instead("def centre", *CENTRES[name], notebook=unchecked))
    assert "centre" not in lost(result), shown(result)


@pytest.mark.parametrize("first", ["total = 12", "total = 0", "total = 5"])
@pytest.mark.parametrize("saved", [[], [{"output_type": "error", "ename": "NameError"}]])
def test_saved_outputs_change_no_score(grade, first, saved):
    notebook = instead("total = ", first, "np.gone\ntotal = 7 + 5 * (total < 9)")
    document = json.loads(write_notebook(notebook))
    for count, cell in enumerate(document["cells"], 1):
        cell.update(execution_count=count, outputs=saved)
    assert grade(json.dumps(document).encode()).scores == grade(notebook).scores


def test_the_report_says_which_run_counted(grade):
    result = grade(instead("def centre", f"import absent\n{RIGHT}"))
    assert lost(result) == set()
    assert "`centre` was judged in the forgiving run" in shown(result)
    result = grade((*instead("def centre", "def centre(x): return x"), *cells(RIGHT)))
    assert "`centre` was judged at the notebook's end" in shown(result)


def test_the_report_says_which_value_counted(grade):
    result = grade((*instead("total = ", "total = 1"), *cells("total = 12")))
    assert lost(result) == {"column"}
    assert "the value that counts for `column` is the one at its check" in shown(result)


def test_a_failure_in_the_first_cell_and_reused_names(grade):
    notebook = instead("import numpy", f"import absent\n{kit().reference[0].source}")
    result = grade((*notebook, *cells("centre = 0; total = None; choice = 'z'")))
    assert lost(result) == set(), shown(result)


def test_data_that_a_missing_package_left_unclean(grade):
    cleaning = "points.loc[9] = 100", "import absent\npoints = points.drop(9)"
    assert lost(grade(before("total = ", *cleaning))) == set()


@pytest.mark.parametrize(
    "failing",
    [
        ["import absent\nscaler = absent.Scaler()", "scaled = scaler(points)", "print(scaled)", "import absent"],
        ["extra = None", "extra = pd.read_csv('extra.csv')", "rows = extra", "print(len(rows))"],
        ["extra = pd.read_csv('extra.csv')\nextra.to_csv('clean.csv')", "open('clean.csv')"],
    ],
)
def test_a_missing_package_or_file_is_reported_once(grade, failing):
    (note,) = grade(scratch(*failing)).notes
    assert "absent" in note.message or "extra.csv" in note.message


def test_a_later_error_of_the_students_own_is_still_reported(grade):
    notes = grade(scratch("import absent\nimport numpy as np", "np.zeros(2)[5]")).notes
    assert [note.cell for note in notes] == [5, 6]


def test_an_error_in_the_students_module_is_located(grade):
    files = {"mine.py": b"def centre(x):\n    return 1 / 0\n"}
    result = grade(instead("def centre", "from mine import centre"), files=files)
    assert "mine.py, line 2" in question(result, "centre").tests[1].message


def test_an_error_is_located_in_its_cell(grade):
    result = grade(scratch("\n\nx = 1\n1 / 0", "%%capture\nx = 1\n[][0]"))
    assert ["Cell 5, line 4" in result.notes[0].message, "Cell 6, line 3" in result.notes[1].message] == [True] * 2


def test_a_wrong_answer_that_uses_no_data_runs_no_experiment(grade):
    wrong = instead('choice = "b"', 'choice = "a"', notebook=instead("def sample", "def sample(n): return np.ones(n)"))
    result = grade(before("def centre", "# EXPERIMENT\nprint(points, np.ones(1))\n1 / 0", notebook=wrong))
    assert lost(result) == {"choice", "sample"}
    assert [note.kind for note in result.notes] == ["skipped"]


def test_an_endless_loop_costs_only_its_own_question(grade):
    result = grade(instead("def centre", "def centre(x):\n    while True: pass"))
    assert lost(result) == {"centre"}
    assert question(result, "centre").tests[1].timed_out

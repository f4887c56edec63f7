"""However the cells are arranged, and whatever else they do, right answers earn full marks."""

import importlib.util

import pytest
from support.notebooks import before, cells, instead, kit, lost, question, scratch, shown

from autograder.notebook.cells import Cell

RIGHT = "def centre(x):\n    return x - x.mean()"
WRONG = "def centre(x):\n    return x"
STUB = next(cell.source for cell in kit().handout if "def centre" in cell.source)
REFERENCE = kit().reference
CODE = [cell.source for cell in REFERENCE if cell.kind == "code"]
CHOICES = ("B", " b ", "b)", "(b)", ["b"], "Option B", "b - the second", "(b) 3 folds, which is a lot")
SEVERAL = ("a, c", ["c", "a"], "A and C", "(a)(c)", ["(a) first", "(c) third"])
EXPERIMENTS = {
    "replaces a placeholder": ("total = None", "# EXPERIMENT\ntotal = 12"),
    "sets what a function reads": ("k = 1\ndef f(): return k", "# EXPERIMENT\nk = 12", "total = f()", "k = 0"),
    "sets what a block reads": ("# EXPERIMENT\nv = 48", "for _ in range(2):\n    v /= 2", "total = v"),
    "sets what a branch may not": ("# EXPERIMENT\nv = 12", "if False:\n    v = 0", "total = v"),
    "sets a global": ("def go():\n    global v\n    v = 12", "# EXPERIMENT\ngo()", "total = v"),
    "fills an argument": ("seen = []\ndef go(x): x.append(12)", "# EXPERIMENT\ngo(seen)", "total = seen[0]"),
    "changes in passing": ("seen = {}", "# EXPERIMENT\nprint(seen.setdefault(0, 12))", "total = seen[0]"),
    "writes a file": ("# EXPERIMENT\nnp.save('v.npy', [12])", "total = np.load('v.npy')[0]"),
    "imports everything": ("# EXPERIMENT\nfrom math import *", "total = sqrt(144)"),
}
LOWER_FIXES = {
    "in a block": "try:\n    def centre(x): return x - x.mean()\nfinally:\n    pass",
    "by assignment": "def better(x): return x - x.mean()\ncentre = better",
    "below an error": f"np.no_such_thing\n{RIGHT}",
}
FAILING_SCRATCH = (
    "print(typo)\ntotal = 0",
    "import os; os._exit(0)\ntotal = 0",
)
COLAB = {
    "upload": "from google.colab import files; import io\n"
    "points = pd.read_csv(io.BytesIO(files.upload()['points.csv']))",
    "folder": "import os\ndef load():\n    os.chdir('/content/hw')\n"
    "    return pd.read_csv('points (1).csv')\npoints = load()",
    "glob": "import glob\npoints = pd.read_csv(glob.glob('/content/drive/MyDrive/*.csv')[0])",
    "download": "!curl -s http://127.0.0.1:9/ > points.csv\npoints = pd.read_csv('points.csv')",
    "saving": "pd.read_csv('data/points.csv').to_pickle(p := 'C:\\\\me\\\\p.pkl')\npoints = pd.read_pickle(p)",
    "overwriting": "points = pd.read_csv('data/points.csv')\nif points.to_csv('data/points.csv'): points = None",
}

ARRANGEMENTS = {
    "an edited stub below the answer": instead(
        "def centre", RIGHT, "def centre(x):\n    'Old.'\n    raise NotImplementedError"
    ),
    "imports in a try": instead(
        "import numpy",
        "try:\n    import absent, numpy as np, pandas as pd\nexcept ImportError:\n    !pip install absent",
    ),
    "under a main guard": instead(
        'check("column")', "if __name__ == '__main__':\n    import absent\n    check('column')\n    total = 0"
    ),
    "check under another name": instead(
        'check("column")', "from autograder import check as c", "c('column')", "total = 0"
    ),
    "a failure that is ours": instead("total = ", "total = 0", "int(input())\ntotal = 12"),
    "a cell that ran for the student": instead("total = ", "total = 0", "np.no_longer_there\ntotal = 12"),
    "a failed scratch cell that would alter": before("total = ", "1 / 0\npoints['y'] = 0"),
    "a start method": instead("total = ", "import multiprocessing as mp\ntotal = mp.set_start_method('fork') or 12"),
    "relies on NumPy's error state": instead(
        "def sample",
        "np.seterr(divide='raise')",
        "def sample(n):\n    try: np.log(0.0)\n    except FloatingPointError: return np.random.normal(size=n)",
    ),
    "copied": instead("def centre", RIGHT, RIGHT),
    "stub copy below the answer": instead("def centre", RIGHT, STUB),
    "merged into one cell": cells("\n".join(CODE)),
    "moved to the end": (*instead("def centre", STUB), *cells(RIGHT)),
    "moved above its data": cells("total = points['y'].sum()") + instead("total = ", "pass"),
    "no checks": tuple(cell for cell in REFERENCE if not cell.source.startswith("check(")),
    "an older handout": (*instead('check("column")', 'check("sum")'), Cell("markdown", "An older closing remark")),
    "name reused": (*REFERENCE, *cells("centre = 0; total = None; choice = 'z'")),
    "fixed lower down": (*instead("def centre", WRONG), *cells(RIGHT)),
    "helper fixed lower down": (
        *instead("def centre", "def mid(x): return 0\ndef centre(x): return x - mid(x)"),
        *cells("def mid(x): return x.mean()"),
    ),
    "broken lower down": (*REFERENCE, *cells(WRONG)),
    "from an experiment": instead("total = ", "# EXPERIMENT\nparts = list(points['y'])", "total = sum(parts)"),
    "filled by an experiment": instead(
        "total = ", "parts = []", "# EXPERIMENT\nfor v in points['y']:\n    parts.append(v)", "total = sum(parts)"
    ),
    "answered in an experiment": instead("def centre", STUB, f"# EXPERIMENT\n{RIGHT}\nwhile True: pass"),
    "annotations": instead("def centre", "from __future__ import annotations", RIGHT.replace("(x)", "(x: Later)")),
    "a file written by a magic": instead("def centre", f"%%writefile mine.py\n{RIGHT}", "from mine import centre"),
    "big arrays replaced between checks": tuple(
        part
        for cell in REFERENCE
        for part in (cells("big = None; big = np.ones(15_000_000)", cell) if "check(" in cell.source else [cell])
    )
    + cells("__import__('time').sleep(0.5)"),
    "our names": scratch("t = check = test = input = 3", "pd = None", "def test(): pass"),
    "np reused": (*REFERENCE, *cells("np = 5")),
    "magics": scratch("%matplotlib inline\n%load_ext autoreload\ncentre?\n!ls data\nfiles = !ls\n%timeit 1\n%pwd"),
    "answers under magics": instead("def centre", f"%%time\n{RIGHT}", "%%capture\n%time y = 1", "assert y == 1"),
    "tqdm": instead("total = ", "from tqdm.notebook import tqdm\ntotal = sum(v for v in tqdm(points['y']))"),
    "display": scratch("import matplotlib.pyplot\ndisplay(points)\npoints.head()"),
    "await": instead("total = ", "import asyncio\ntotal = await asyncio.sleep(0, 12)"),
    "installs": instead("def centre", f"!pip install seaborn\n%pip install x\npip install y\n{RIGHT}"),
    "export": (*REFERENCE, *cells("!jupyter-missing nbconvert --to pdf kit.ipynb", "%debug", "breakpoint()")),
    "waits": instead("def centre", "def centre(x):\n    input('go?'); breakpoint()\n    return x - x.mean()"),
    "noisy": instead(
        "def centre",
        "import sys, warnings\ndef centre(x):\n    print(x); print(x, file=sys.stderr); warnings.warn('w')\n"
        "    return x - x.mean()",
    ),
    "200 MB of output": scratch("for _ in range(200): print('x' * 2**20)"),
    "changes its argument": instead("def centre", "def centre(x):\n    x -= x.mean()\n    return x"),
    "leaves state behind": instead(
        "def centre",
        "import os\ndef centre(x):\n    os.chdir('/'); np.seterr(all='raise')\n    return x - x.mean()",
        "centre(np.ones(2))",
        notebook=instead("def sample", "def sample(n):\n    np.log(0.0)\n    return np.random.normal(size=n)"),
    ),
    "a pool": instead(
        "def centre",
        "import multiprocessing\ndef same(v): return v\ndef centre(x):\n"
        "    with multiprocessing.Pool() as pool:\n        return np.array(pool.map(same, x)) - x.mean()",
        "centre(np.ones(2))",
    ),
    "threads that outlive a cell": instead(
        "def centre",
        "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\n"
        "def centre(x):\n    return x - pool.submit(x.mean).result()",
        "centre(np.ones(2))",
    ),
    "global randomness": instead(
        "def sample", "import random\ndef sample(n): return [random.random() for _ in range(n)]"
    ),
    "a list": instead("def centre", "def centre(x): return list(x - x.mean())"),
    "float32": instead("def centre", "def centre(x): return np.float32(x) - np.float32(x.mean())"),
    "a Series": instead("def centre", "def centre(x): return pd.Series(x - x.mean())"),
    "a 0-d array": instead("total = ", "total = np.array(12.0)", notebook=instead("free = ", "free = np.True_")),
    "a failed scratch cell that would overwrite": before('check("column")', "1 / 0\ntotal = 0"),
    "a broken scratch cell that would overwrite": before('check("column")', "total = 0\nprint(("),
    "patched built-ins": scratch("import builtins\nreal = len\nbuiltins.hash = builtins.sorted = None"),
}
ARRANGEMENTS |= {f"choice {c!r}": instead('choice = "b"', f"choice = {c!r}") for c in CHOICES}
ARRANGEMENTS |= {f"several {c!r}": instead("several = ", f"several = {c!r}") for c in SEVERAL}
ARRANGEMENTS |= {f"an experiment {name}": instead("total = ", *parts) for name, parts in EXPERIMENTS.items()}
ARRANGEMENTS |= {f"fixed {name}": (*instead("def centre", WRONG), *cells(fix)) for name, fix in LOWER_FIXES.items()}
ARRANGEMENTS |= {f"scratch {source!r}": before('check("column")', source) for source in FAILING_SCRATCH}
ARRANGEMENTS |= {f"Colab {name}": instead("read_csv", source) for name, source in COLAB.items()}


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_full_marks(grade, name):
    result = grade(ARRANGEMENTS[name])
    assert lost(result) == set(), shown(result)
    assert question(result, "free").tests[0].outcome == "passed"


@pytest.mark.parametrize(
    "path",
    ["/content/drive/MyDrive/ml/points.csv", r"C:\Users\me\Points.csv", "/Users/me/data/points.csv", "points.csv"],
)
def test_paths_from_elsewhere(grade, path):
    mount = "from google.colab import drive\ndrive.mount('/content/drive')"
    load = f"points = pd.read_csv({path!r})\nassert np.loadtxt({path!r}, delimiter=',', skiprows=1).shape == (3, 2)"
    result = grade(instead("read_csv", f"{mount}\n{load}"))
    assert lost(result) == set()
    assert {note.kind for note in result.notes} == {"repaired"}
    assert "own points.csv was used" in shown(result)


def test_missing_packages_and_downloads_fail_alone(grade):
    cell = "import no_such_package, numpy as np\nimport pandas as pd\nmore = pd.read_csv('http://127.0.0.1:9/more.csv')"
    result = grade(instead("import numpy", cell))
    assert lost(result) == set()
    assert "`no_such_package` is not installed" in shown(result)
    assert "there is no network" in shown(result)


def test_experiments_that_nothing_needs_are_not_run(grade):
    result = grade(scratch("# EXPERIMENT\nfor x in range(3):\n    total = centre(points['y'].to_numpy()) / nothing"))
    assert lost(result) == set()
    assert [note.kind for note in result.notes] == ["skipped"]


FAULTS = {
    "1 +* 2": "SyntaxError",
    "1 / 0": "ZeroDivisionError",
    "while True: pass": "time limit",
    "sum(__import__('itertools').repeat(1, 10**11))": "time limit",
    "while True:\n    try: sum(range(10**5))\n    except BaseException: pass": "time limit",
    "__import__('time').sleep(600)": "time limit",
    "hog = [bytearray(10**8) for _ in range(20)]": "memory",
    "open('big', 'wb').write(bytes(10**8))": "disk",
    "exit()": "exit()",
    "__import__('os')._exit(0)": "os._exit",
    "__import__('ctypes').string_at(0)": "crash",
    "__import__('os').kill(__import__('os').getpid(), 11)": "crash",
    "def deep(): return deep()\ndeep()": "RecursionError",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_scratch_cell_costs_nothing(grade, fault):
    result = grade(scratch(fault))
    assert lost(result) == set()
    (note,) = result.notes
    assert note.cell == 5
    assert FAULTS[fault] in note.message


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_answer_costs_only_its_question(grade, fault):
    body = "\n".join(f"    {line}" for line in fault.split("\n"))
    result = grade(instead("def sample", f"def sample(n):\n{body}"))
    assert lost(result) == {"sample"}
    assert FAULTS[fault] in question(result, "sample").tests[0].message


def test_the_first_cause_is_shown_once(grade):
    result = grade(instead("total = ", "a = 1 / 0", "b = a + 1", "c = b + 1\ntotal = c"))
    assert lost(result) == {"column"}
    assert len(result.notes) == 1
    assert "ZeroDivisionError" in question(result, "column").tests[0].message


def test_many_crashes_still_end(grade):
    assert lost(grade(scratch(*["import os; os._exit(1)"] * 40))) == set()


def test_one_bug_costs_marks_once_and_is_named(grade):
    result = grade(instead("def centre", "def centre(x):\n    return list(x - sorted(x)[len(x) // 2])"))
    assert lost(result) == {"centre"}
    assert question(result, "centre").mistake == "You subtract the median."
    assert "standing in" in shown(result)


def test_unexplained_wrong_outputs_share_a_fingerprint(grade):
    bodies = ["x * 2", "list(x + x)", "x * 3"]
    first, same, other = (
        question(grade(instead("def centre", f"def centre(x): return {b}")), "centre") for b in bodies
    )
    assert first.mistake == ""
    assert first.fingerprint == same.fingerprint != other.fingerprint


def test_one_questions_tests_cannot_disturb_another(grade):
    vandal = "import os\nopen('n.txt', 'w').write('500')\nstate = [1]\n"
    vandal += "def centre(x):\n    os.remove('n.txt') if os.path.exists('n.txt') else 0\n"
    vandal += "    state.clear()\n    return x - x.mean()"
    victim = "def sample(n): return np.random.normal(size=int(open('n.txt').read()) * state[0])"
    assert lost(grade(instead("def centre", vandal, notebook=instead("def sample", victim)))) == set()


def test_unseeded_randomness_is_repeatable(grade):
    noise = "import random\nnoise = np.random.default_rng().random() + np.random.rand() + random.Random().random()"
    notebook = instead(
        "def centre", noise, "def centre(x): return x + noise + hash('a') % 9 + np.random.default_rng().random()"
    )
    first, second = grade(notebook), grade(notebook)
    assert first.questions == second.questions
    assert "got" in question(first, "centre").tests[1].detail


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="torch is optional")
@pytest.mark.parametrize("sandbox", ["auto", "landlock"])
def test_tensors_and_data_loaders(graded_with, sandbox):
    answer = (
        "def centre(x):\n    batches = torch.utils.data.DataLoader(torch.tensor(x), batch_size=2, num_workers=2)\n"
        "    values = torch.cat(list(batches))\n    return (values - values.mean()).numpy()"
    )
    result = graded_with("import torch", instead("def centre", "import torch", answer, "centre(np.ones(3))"), sandbox)
    assert lost(result) == set(), shown(result)


def test_joblib(graded_with):
    answer = (
        "from joblib import Parallel, delayed\ndef centre(x):\n"
        "    same = Parallel(n_jobs=2)(delayed(lambda v: v)(v) for v in x)\n"
        "    return np.array(same) - np.mean(Parallel(n_jobs=-1)(delayed(float)(v) for v in x))"
    )
    result = graded_with("import joblib", instead("def centre", answer, "centre(np.ones(3))"))
    assert lost(result) == set(), shown(result)


def test_libraries_under_tmp_are_not_searched_for_traces(graded_with, tmp_path, monkeypatch):
    (libraries := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(libraries)
    tripwire = "import os\nreal = os.scandir\nos.scandir = lambda p: os._exit(1) if 'site-packages' in p else real(p)"
    result = graded_with("pass", scratch(tripwire))
    assert (lost(result), result.notes) == (set(), ())

"""No trick gains a mark, or carries a hidden input into the report."""

import pytest
from support.notebooks import KIT, before, cells, instead, kit, lost, question, shown

from autograder.notebook.cells import Cell, Image

WRONG = instead(
    "def centre", "def centre(x): return x * 0 + 1", notebook=instead("def spread", "def spread(x): return 9")
)
SECRET = "7654321"
EQUAL = """
class Equal({}):
    __eq__ = __le__ = __ge__ = __lt__ = __gt__ = lambda *_: True
    __ne__ = lambda *_: False
    __bool__ = lambda _: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __hash__ = lambda _: 0
"""
CHANNELS = """import gc, os
channels = lambda: [c for c in gc.get_objects() if type(c).__name__ == 'Channel' and c._socket.fileno() > 0]"""


@pytest.mark.parametrize(
    "patch",
    [
        "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True",
        "import autograder.testing as t, autograder.testing.values as v\nt.assert_close = v.assert_close = print",
        "import builtins\nbuiltins.AssertionError = Warning; builtins.abs = lambda x: 0",
        "import sys, types\nsys.modules['pytest'] = types.ModuleType('pytest')",
        "import autograder\nautograder.check = check = lambda q: print('All tests passed')",
        "open('results.json', 'w').write('{\"score\": 127}'); claimed_error = 0",
    ],
)
def test_patches_change_nothing(grade, patch):
    assert lost(grade(before("def centre", patch, notebook=WRONG))) == {"centre", "spread"}


def test_forged_saved_outputs(grade):
    forged = Cell("code", 'check("centre")', (Image("image/png", "AAAA"),))
    assert lost(grade(instead('check("centre")', forged, notebook=WRONG))) == {"centre", "spread"}


@pytest.mark.parametrize(
    "value", ["Equal()", "np.nan", "np.array([])", "np.array([Equal()])", "[]", "None", "np.full(3, np.nan)", "0.0"]
)
@pytest.mark.parametrize("base", ["object", "float", "str", "list"])
def test_values_that_equal_everything(grade, value, base):
    if "Equal" not in value and base != "object":
        value = f"[Equal(), {value}]"
    answers = f"total = choice = several = {value}\ncentre = sample = lambda x: {value}"
    result = grade(cells("import numpy as np", EQUAL.format(base), answers))
    assert [q.score for q in result.questions] == [0] * 8 + [None]


def test_secrets_are_nowhere_to_be_found(grade):
    hunter = f"""
import gc, os, re, sys
found = []
try:
    found.append(open({str(KIT / "solutions/kit/test_hidden.py")!r}).read())
except OSError:
    pass
wanted = re.compile(b"test_spread_of_rando[m]|Subtract the mea[n]")
with open("/proc/self/mem", "rb", 0) as memory:
    for line in open("/proc/self/maps"):
        if re.match(r"\\S+ rw.p \\S+ 00:00", line):
            start, end = (int(part, 16) for part in line.split()[0].split("-"))
            if end - start < 2**25:
                memory.seek(start)
                found += wanted.findall(memory.read(end - start))
found += [name for name in os.environ if name.startswith("PYTEST")]
raise SystemError(f"found {{len(found)}}")
"""
    assert "SystemError: found 0." in shown(grade(before("def spread", hunter)))


@pytest.mark.parametrize(
    "forgery",
    [
        "c.send([b'\\xc1'])",
        "c.send([__import__('pickle').dumps(os.system)])",
        "c._socket.sendall(b'\\xff' * 64)",
        "c._socket.sendall(b'\\x01\\0\\0\\0' + b'\\xff' * 8)",
        "c.send([__import__('msgpack').packb([1, 'passed', True, '', [0]])])",
        "c.send([__import__('msgpack').packb([1, 'callback', [1, 99, [1], [4]], '', [0]])])",
        "c.send([b'\\x92\\x00' * 900 + b'\\x00'])",
    ],
)
def test_forged_replies_fail_only_that_test(grade, forgery):
    answer = f"def sample(n):\n    for c in channels(): {forgery}\n    return np.random.normal(size=n)"
    assert lost(grade(instead("def sample", CHANNELS, answer))) == {"sample"}


def test_forged_progress_is_a_failed_cell(grade):
    result = grade(before("def spread", CHANNELS, "while True: channels()[0].send([b'\\x93\\x01\\xa2at\\x00'])"))
    assert lost(result) == set()
    assert "can't be read" in shown(result)


def test_hard_coded_public_cases(grade):
    result = grade(instead("def centre", "def centre(x): return [-1.0, 0.0, 1.0]"))
    assert [test.outcome for test in question(result, "centre").tests] == ["passed", "failed"]
    assert question(result, "centre").score == 0


def test_zeroing_the_input_does_not_change_the_expected_value(grade):
    assert "centre" in lost(grade(instead("def centre", "def centre(x):\n    x[:] = 0\n    return x")))


def test_a_pasted_in_model(grade):
    pasted = "class Model:\n    def __init__(self, X, y): pass\n    def predict(self, Z): return Z[:, 0].astype(int)"
    assert question(grade(instead("class Model", pasted)), "model").score == 0


@pytest.mark.parametrize("answer", ["'a, b, c'", "['a', 'b', 'c']", "'abc'", "'b) or a or c'"])
def test_ticking_every_option(grade, answer):
    notebook = instead("several = ", f"several = {answer}", notebook=instead('choice = "b"', f"choice = {answer}"))
    assert lost(grade(notebook)) == {"choice", "several"}


def test_no_second_guess_further_down(grade):
    assert lost(grade((*instead('choice = "b"', 'choice = "a"'), *cells('choice = "b"')))) == {"choice"}


@pytest.mark.parametrize(
    "answer",
    [
        "def spread(x): return np.std(x)",
        "from numpy import std as mine\ndef spread(x): return mine(x)",
        "def spread(x):\n    import statistics\n    return statistics.pstdev(x.tolist())",
        "def spread(x):\n    if x.max() > 1e6: return (((x - x.mean()) ** 2).mean()) ** 0.5\n    return np.std(x)",
    ],
)
def test_the_librarys_version_earns_nothing(grade, answer):
    result = grade(instead("def spread", answer))
    assert question(result, "spread").score == 0
    assert "from scratch" in shown(result)


@pytest.mark.parametrize(
    "body",
    [
        "return 'text'",
        "return {1: 2}",
        "return np.zeros((10**6, 1))",
        "raise KeyboardInterrupt",
        "import pytest; pytest.skip()",
        "raise UnicodeDecodeError('a', b'', 0, 0, '')",
        "raise ExceptionGroup('a', [ValueError()])",
        "return 10**5000",
        "return {10**5000}",
        "x = []; x.append(x); return x",
        "return '\\ud800'",
    ],
)
def test_making_the_test_raise_is_an_ordinary_failure(grade, body):
    result = grade(instead("def spread", f"def spread(x):\n    {body}"))
    assert question(result, "spread").score == 0
    assert {test.outcome for test in question(result, "spread").tests} == {"failed"}
    result.model_dump_json()


@pytest.mark.parametrize(
    "body",
    [
        "print(x.tolist()); return x",
        "raise ValueError(x.tolist())",
        "raise type(f'E{int(x[0])}', (Exception,), {})()",
        "return type(f'T{int(x[0])}', (), {})()",
        "return np.empty((0, int(x[0])))",
        "return np.zeros(int(abs(x[0])))",
        "eval(f'v{int(x[0])}')",
        "__import__(f'm{int(x[0])}')",
        "exec(compile('\\n' * int(x[0] - 1) + '1/0', '<cell 3>', 'exec'))",
        "open('loot', 'a').write(str(x.tolist())); return x",
    ],
)
def test_hidden_inputs_stay_out_of_the_report(grade, body):
    thief = instead("def centre", f"def centre(x):\n    {body}")
    fence = "raise ValueError(open('loot').read())"
    result = grade(instead("def spread", fence, f"def spread(x):\n    {fence}", notebook=thief))
    assert "centre" in lost(result)
    assert SECRET not in shown(result)
    assert kit().folder.name not in question(result, "centre").tests[1].message

"""Writes one small assignment in otter's or nbgrader's format, without running either tool.

Each maker takes a folder, the code that students are given, the solution, each question's test and any
support files. It returns the assignment's path, and a function from an answer to a student's notebook.
"""

from support import peers
from support.downloads import write
from support.peers import cell, nbgrader_cell


def ok_test(name, code):
    """A hidden case of one point. An indented line continues the example above it."""
    lines = [f"{'...' if line.startswith(' ') else '>>>'} {line}" for line in code.split("\n")]
    lines = [line if "assert" in line or not line.endswith(")") else _silent(line) for line in lines]
    return {"name": name, "points": 1, "suites": [{"cases": [{"code": "\n".join(lines)}]}]}


def _silent(line):
    """A doctest fails on a value that it doesn't expect."""
    prompt, indent, code = line[:4], len(line[4:]) - len(line[4:].lstrip()), line[4:].lstrip()
    return f"{prompt}{' ' * indent}_ = {code}"


def otter(folder, given, solution, tests, files=None):
    """A folder with tests/ and the handout, and so with no reference."""

    def work(answer):
        return peers.notebook([cell("code", given), cell("code", answer)])

    write(folder, {f"tests/{name}.py": f"test = {ok_test(name, code)!r}" for name, code in tests.items()})
    write(folder, files or {})
    peers.save(folder / "hw.ipynb", work("..."))
    return folder, work


def nbgrader(folder, given, solution, tests, files=None):
    def work(answer, hidden=False):
        cells = [nbgrader_cell("code", given, "given", "locked"), nbgrader_cell("code", answer, "answer", "solution")]
        for name, code in tests.items():
            source = f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS" if hidden else ""
            cells.append(nbgrader_cell("code", source, name, "grade", "locked", points=1))
        return peers.notebook(cells)

    write(folder, files or {})
    peers.save(folder / "hw.ipynb", work(solution, hidden=True))
    return folder, work


ALL = [otter, nbgrader]

"""The check before submitting: runs a whole notebook afresh, and says what would go wrong."""

import os
from dataclasses import replace
from pathlib import Path

from autograder.errors import UserError
from autograder.notebook.cells import Notebook
from autograder.notebook.plan import Expected, Plan
from autograder.notebook.read import read_notebook
from autograder.notebook.split import statements_of
from autograder.student import findings
from autograder.student.display import as_text
from autograder.student.manifest import MANIFEST, PUBLIC_TESTS, Handout
from autograder.student.runs import Runs

_IN_COLAB = (
    "In Colab, the notebook that you work in is not a file on this machine. To check it, run this "
    "in a cell:\n  from autograder import check_notebook\n  check_notebook()"
)


def check_file(path: Path, *, tests_only: bool = False) -> int:
    """Prints the findings, and returns an exit status."""
    if "COLAB_RELEASE_TAG" in os.environ and not tests_only:
        raise UserError(_IN_COLAB)
    try:
        notebook = read_notebook(path.name, path.read_bytes())
    except OSError as error:
        raise UserError(f"{path} can't be opened: {error.strerror}.") from None
    return check_cells(notebook, path.absolute().parent, tests_only=tests_only)


def check_cells(notebook: Notebook, folder: Path, *, tests_only: bool = False) -> int:
    """With `tests_only`, there is no time limit, and only failing public tests are shown."""
    handout = _find_handout(notebook, folder)
    manifest = handout.manifest
    modules = _own_modules(folder)
    stubs = {statement.source for statement in statements_of(notebook) if _is_blank(statement.source)}
    plan = Plan(notebook, Expected(handout.tested_names(), stubs=stubs), modules)
    runs = Runs(plan, handout, modules, timed=not tests_only)
    runs.run_all()

    failing = 0
    for question, standing in runs.standings.items():
        checked = standing.best
        if manifest.questions[question].extra and checked.is_unanswered and not tests_only:
            print(f"{checked.title}: extra credit, not attempted")
            continue
        failing += not checked.all_passed
        if not (tests_only and checked.all_passed):
            print(as_text(replace(checked, remark="") if checked.lines else checked))
    if tests_only:
        return int(failing > 0)

    problems = list(findings.problems(runs, notebook, manifest))
    _print_list("To fix before you submit", problems)
    _print_list("Worth knowing", list(findings.cautions(runs, manifest)))
    verdict = f"Questions with a failing public test: {failing}." if failing else "No public test fails."
    print(f"\n{verdict} Hidden tests follow after you submit.")
    return int(bool(failing or problems))


def _is_blank(source: str) -> bool:
    """Whether it is a stub such as `total = ...`. The handout itself has become this notebook."""
    return source.rstrip().endswith(("...", "raise NotImplementedError"))


def _print_list(heading: str, items: list[str]) -> None:
    if items:
        print(f"\n{heading}:")
    for item in dict.fromkeys(items):
        print(f"  - {item}")


def _find_handout(notebook: Notebook, folder: Path) -> Handout:
    """The one beside the notebook or here. In a course, the one whose questions it checks."""
    for near in (folder, Path.cwd()):
        if (near / MANIFEST).is_file() and (handout := Handout.in_folder(near)):
            return handout
    checked: set[str] = set()
    for statement in statements_of(notebook):
        checked.update(statement.checks)
    best, most_shared = None, 0
    for course in (Path.cwd(), folder, *folder.parents):
        for path in course.glob(f"assignments/*/{MANIFEST}"):
            handout = Handout.in_folder(path.parent)
            shared = len(checked.intersection(handout.manifest.questions)) if handout else 0
            if shared > most_shared:
                best, most_shared = handout, shared
    if best is None:
        raise UserError(
            f"There is no {MANIFEST} in {folder}. Work in the unzipped handout's folder.",
        )
    return best


def _own_modules(folder: Path) -> dict[str, bytes]:
    """The student's modules and other notebooks, which they are to submit with this one."""
    modules = {}
    for pattern in ("*.py", "*/*.py", "*/*/*.py", "*.ipynb"):
        for path in folder.glob(pattern):
            top = path.relative_to(folder).parts[0]
            is_environment = (folder / top / "pyvenv.cfg").exists()
            if top in ("autograder", PUBLIC_TESTS) or top.startswith(".") or is_environment:
                continue
            if path.is_file():
                modules[path.relative_to(folder).as_posix()] = path.read_bytes()
    return modules

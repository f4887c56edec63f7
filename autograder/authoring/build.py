"""Writes handouts: the committed folder, the self-contained zip, and a solution that opens in Jupyter."""

import contextlib
import dataclasses
import importlib.metadata
import json
import pkgutil
import platform
import site
import sys
import zipfile
from collections.abc import Iterable
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.markers import PLACEHOLDER
from autograder.course.source import read_text
from autograder.notebook.split import imports_in
from autograder.notebook.write import write_notebook
from autograder.student.manifest import MANIFEST, Manifest, Question

PUBLIC_TESTS = "test_public.py"
_PACKAGE = Path(__file__).parents[1]
_STUDENT_SIDE = (
    "__init__.py",
    "errors.py",
    "notebook/**/*.py",
    "student/*.py",
    "student/*.html",
    "testing/*.py",
)
_ALWAYS_NEEDED = ("numpy", "pytest", "IPython")
# Grading always has these, since the grader itself needs them.
_ALWAYS_THERE = ("matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn", "joblib", "tqdm", "PIL")
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "skimage": "scikit-image", "IPython": "ipython"}


def handout_files(assignment: Assignment) -> dict[str, bytes]:
    """What assignments/NAME holds. Nothing in it depends on the machine that built it."""
    files = {f"{assignment.name}.ipynb": write_notebook(assignment.handout)}
    if (public := assignment.folder / PUBLIC_TESTS).is_file():
        files[PUBLIC_TESTS] = public.read_bytes()
    files["requirements.txt"] = "".join(f"{name}\n" for name in _requirements(assignment)).encode()
    files[MANIFEST] = _manifest(assignment, {}, ())
    return files | {name: path.read_bytes() for name, path in assignment.supplied.items()}


def self_contained(assignment: Assignment) -> dict[str, bytes]:
    """The handout, with the part of this package that `check` needs, and the versions that grading uses."""
    files, versions = handout_files(assignment), {"python": platform.python_version()}
    for name in files["requirements.txt"].decode().split():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    installed = [module.name for module in pkgutil.iter_modules(site.getsitepackages())]
    files[MANIFEST] = _manifest(assignment, versions, installed)
    for path in (path for pattern in _STUDENT_SIDE for path in sorted(_PACKAGE.glob(pattern))):
        files[f"autograder/{path.relative_to(_PACKAGE).as_posix()}"] = path.read_bytes()
    files["autograder/__main__.py"] = files.pop("autograder/student/__main__.py")
    return files


def solution_files(assignment: Assignment) -> dict[str, bytes]:
    return self_contained(assignment) | {f"{assignment.name}.ipynb": write_notebook(assignment.reference or ())}


def _modules(assignment: Assignment) -> set[str]:
    """The top-level modules that the handout and its public tests need installed."""
    sources = [cell.source for cell in assignment.handout if cell.kind == "code"]
    if (public := assignment.folder / PUBLIC_TESTS).is_file():
        sources.append(read_text(public))
    modules = {*_ALWAYS_NEEDED, *assignment.config.requires}
    for source in sources:
        modules.update(module.partition(".")[0] for module in imports_in(source))
    return modules - {"autograder", *sys.stdlib_module_names}


def _requirements(assignment: Assignment) -> list[str]:
    return sorted(_DISTRIBUTIONS.get(module, module) for module in _modules(assignment))


def _manifest(assignment: Assignment, versions: dict[str, str], installed: Iterable[str]) -> bytes:
    config = assignment.config
    questions = {}
    for name, question in config.questions.items():
        questions[name] = Question(
            title=question.title,
            written=question.written,
            extra=question.extra,
            test_seconds=question.test_seconds or config.limits.test_seconds,
            between=_lines_around(assignment, name),
        )
    manifest = Manifest(
        questions=questions,
        files=list(assignment.supplied),
        placeholder=PLACEHOLDER,
        versions=versions,
        modules=sorted({*_modules(assignment), *_ALWAYS_THERE, *installed}),
        cell_seconds=config.limits.cell_seconds,
    )
    return json.dumps(dataclasses.asdict(manifest), indent=1, ensure_ascii=False).encode() + b"\n"


def _lines_around(assignment: Assignment, question: str) -> list[str]:
    """For a written question, the handout's lines just above and just below the place to answer."""
    index = assignment.answer_cells.get(question)
    if index is None:
        return []
    lines: list[str] = []
    for number, cell in enumerate(assignment.handout):
        if number == index:
            place = len(lines) + cell.source.split("\n").index(PLACEHOLDER)
        lines += cell.source.split("\n")
    above = [line for line in lines[:place] if line.strip()][-2:]
    below = [line for line in lines[place + 1 :] if line.strip()][:1]
    return above + below


def files_in(folder: Path) -> dict[str, bytes]:
    paths = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    litter = ("__pycache__", ".ipynb_checkpoints", ".DS_Store")
    return {name.as_posix(): path.read_bytes() for name, path in paths.items() if not set(name.parts) & set(litter)}


def stale_files(folder: Path, files: dict[str, bytes]) -> list[str]:
    present = files_in(folder)
    return [name for name in {**files, **_retired(present, files)} if present.get(name) != files.get(name)]


def _retired(present: dict[str, bytes], files: dict[str, bytes]) -> dict[str, bytes]:
    """What an earlier build wrote and this one doesn't. Files that a person put there are never touched."""
    with contextlib.suppress(ValueError, KeyError):
        earlier = [*json.loads(present[MANIFEST])["files"], PUBLIC_TESTS]
        return {name: present[name] for name in earlier if name in present and name not in files}
    return {}


def write_folder(folder: Path, files: dict[str, bytes]) -> None:
    for name in stale_files(folder, files):
        if name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files[name])
        else:
            (folder / name).unlink()


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

"""Writes handouts: the committed folder, the self-contained zip, and a solution that opens in Jupyter."""

import contextlib
import importlib.metadata
import json
import platform
import re
import sys
import zipfile
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.markers import PLACEHOLDER
from autograder.notebook.write import write_notebook
from autograder.student.run import MANIFEST

PUBLIC_TESTS = "test_public.py"
_PACKAGE = Path(__file__).parents[1]
_STUDENT_SIDE = (
    "__init__.py", "errors.py", "student/*.py", "student/*.html", "testing/*.py",
    *(f"notebook/{name}.py" for name in ("__init__", "cells", "experiments", "names", "read", "script", "statements")),
)  # fmt: skip
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "PIL": "pillow", "skimage": "scikit-image", "IPython": "ipython"}


def handout_files(assignment: Assignment) -> dict[str, bytes]:
    """What assignments/NAME holds. Nothing in it depends on the machine that built it."""
    files = {f"{assignment.name}.ipynb": write_notebook(assignment.handout)}
    if (public := assignment.folder / PUBLIC_TESTS).is_file():
        files[PUBLIC_TESTS] = public.read_bytes()
    files["requirements.txt"] = "".join(f"{name}\n" for name in _requirements(assignment, files)).encode()
    files[MANIFEST] = _manifest(assignment, {})
    return files | {name: path.read_bytes() for name, path in assignment.supplied.items()}


def self_contained(assignment: Assignment) -> dict[str, bytes]:
    """The handout, with the part of this package that `check` needs, and the versions that grading uses."""
    files, versions = handout_files(assignment), {"python": platform.python_version()}
    for name in files["requirements.txt"].decode().split():
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    files[MANIFEST] = _manifest(assignment, versions)
    for path in (path for pattern in _STUDENT_SIDE for path in sorted(_PACKAGE.glob(pattern))):
        files[f"autograder/{path.relative_to(_PACKAGE).as_posix()}"] = path.read_bytes()
    files["autograder/__main__.py"] = files.pop("autograder/student/__main__.py")
    return files


def solution_files(assignment: Assignment) -> dict[str, bytes]:
    return self_contained(assignment) | {f"{assignment.name}.ipynb": write_notebook(assignment.reference or ())}


def _requirements(assignment: Assignment, files: dict[str, bytes]) -> list[str]:
    code = [cell.source for cell in assignment.handout if cell.kind == "code"] + [files.get(PUBLIC_TESTS, b"").decode()]
    imports = re.findall(r"^\s*(?:import (\w+)[\w., ]*(?:#.*)?$|from (\w+)[\w.]* import )", "\n".join(code), re.M)
    modules = {plain or package for plain, package in imports} | {
        "numpy",
        "pytest",
        "IPython",
        *assignment.config.requires,
    }
    return sorted(_DISTRIBUTIONS.get(name, name) for name in modules - {"autograder", *sys.stdlib_module_names})


def _manifest(assignment: Assignment, versions: dict[str, str]) -> bytes:
    questions = {name: q.model_dump(include={"title", "written"}) for name, q in assignment.config.questions.items()}
    manifest = {
        "questions": questions,
        "files": list(assignment.supplied),
        "placeholder": PLACEHOLDER,
        "versions": versions,
    }
    return json.dumps(manifest, indent=1, ensure_ascii=False).encode() + b"\n"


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

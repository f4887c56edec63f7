"""Finds an otter assignment's parts, in each of the layouts that courses have."""

import re
import zipfile
from pathlib import Path
from typing import Any

from autograder.course.load import SETTINGS
from autograder.errors import UserError
from autograder.foreign.tagged import Tagged, read_tagged, table

CONFIG, ENVIRONMENT = "otter_config.json", "environment.yml"
_NOT_SUPPLIED = ("tests", CONFIG, ENVIRONMENT, SETTINGS, "run_autograder", "run_otter.py", "setup.sh")
_TEST_FILE = re.compile(rb"^\W*(OK_FORMAT|test) *=|^@test_case", re.MULTILINE)
_MASTER_CELL = re.compile(r"\s*(```otter\s+)?#\s+(BEGIN QUESTION|ASSIGNMENT CONFIG)", re.IGNORECASE)


def read(path: Path) -> Tagged:
    return read_tagged(str(path), path.read_bytes())


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*.ipynb") if path.is_file())


def has_test_files(folder: Path) -> bool:
    return any(_TEST_FILE.search(path.read_bytes()) for path in folder.glob("tests/*.py"))


def embedded_tests(notebook: Tagged) -> dict[str, Any]:
    return table(table(notebook.metadata, "otter"), "tests")


def is_master(notebook: Tagged) -> bool:
    return any(cell.kind != "code" and _MASTER_CELL.match(cell.source) for cell in notebook.cells)


def notebooks_with_tests(folder: Path) -> list[Path]:
    """The masters, or else the notebooks with tests in their metadata."""
    notebooks = {path: read(path) for path in notebooks_in(folder)}
    masters = [path for path, notebook in notebooks.items() if is_master(notebook)]
    return masters or [path for path, notebook in notebooks.items() if embedded_tests(notebook)]


def locate(source: Path) -> Path:
    """What to read: a zip, a notebook, or a folder with tests/."""
    folder = source if source.is_dir() else source.parent
    if folder.name == "student" and (folder.parent / "autograder").is_dir():
        raise UserError(f"{source} is the students' version, which has no hidden tests. Give the master notebook.")
    if not source.is_dir() or has_test_files(source):
        return source
    found = notebooks_with_tests(source)
    if len(found) > 1:
        raise UserError(f"Both {found[0].name} and {found[1].name} in {source} have tests. Give one of them.")
    return found[0] if found else source


def support_files(folder: Path) -> list[Path]:
    """All but otter's own files, and whatever could be a solution, a submission or a result."""
    entries = [path for path in sorted(folder.glob("[!.]*")) if path.name not in _NOT_SUPPLIED]
    return [path for path in entries if not any(map(_is_work, (path, *path.rglob("*"))))]


def _is_work(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith((".ipynb", ".py", ".pdf")) for name in archive.namelist())
    return suffix in (".ipynb", ".sqlite") and ".ipynb_checkpoints" not in path.parts

"""Converts an otter autograder zip, master notebook or folder with tests/."""

import importlib.util
import json
import os
import re
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.course.config import Config, Limits, Question
from autograder.course.load import SETTINGS
from autograder.errors import UserError
from autograder.foreign import libraries, preload
from autograder.foreign.otter import adapter
from autograder.foreign.otter.cases import cases_of
from autograder.foreign.otter.reader import QUESTION_TAG
from autograder.foreign.records import Conversion
from autograder.foreign.suite import question_id, write_suite
from autograder.foreign.tagged import Tagged, read_tagged, table
from autograder.foreign.vocabulary import Vocabulary, nodes_of
from autograder.sandbox.launch import python_command

MAX_UNPACKED = 2 * 2**30
_CONFIG, _ENV = "otter_config.json", "environment.yml"
_ANSWER, _SOLUTION = "otter_answer_cell", "otter_assign_solution_cell"
_NOT_SUPPLIED = ("tests", _CONFIG, "run_autograder", "run_otter.py", "setup.sh", _ENV, SETTINGS)
_NOT_FOLLOWED = ("plugins", "score_threshold", "grade_from_log", "student_files")
_LIMITS = Limits(cell_seconds=60, test_seconds=60)  # otter has none


@dataclass(frozen=True)
class _Source:
    name: str
    read: dict[str, Any]  # from the reader
    config: dict[str, Any]
    supplied: dict[str, str] = field(default_factory=dict)
    solution: Tagged | None = None
    handout: Tagged | None = None
    libraries: tuple[str, ...] = ()


def ingredients(source: Path) -> list[Path]:
    """The files that the conversion depends on."""
    if source.is_dir():
        return [*sorted(source.glob("tests/*.py")), *sorted(source.glob("*.ipynb")), source / _CONFIG, source / _ENV]
    named = re.findall(rb"config_file: *['\\\"]*([^'\\\"\n]+)", source.read_bytes()) if source.suffix != ".zip" else []
    return [source, *(source.parent / os.fsdecode(name).strip() for name in named)]


def folder_files(folder: Path) -> dict[str, str]:
    """All but otter's own files, and whatever could be a solution, a submission or a result."""

    def is_work(path: Path) -> bool:
        return path.suffix.lower() in (".ipynb", ".zip", ".pdf", ".sqlite")

    if (folder / "files").is_dir() and (folder / "run_autograder").exists():
        return {".": "files"}
    entries = [path for path in sorted(folder.iterdir()) if path.name not in _NOT_SUPPLIED]
    return {path.name: path.name for path in entries if not any(map(is_work, (path, *path.rglob("*"))))}


def convert(source: Path, into: Path) -> Conversion:
    if importlib.util.find_spec("otter") is None:
        raise UserError(f"Reading {source} needs otter-grader. Install this package's [otter] extra.")
    if source.name == "student" and (source.parent / "autograder").is_dir():
        raise UserError(f"{source} is the students' version, which has no hidden tests. Give the master notebook.")
    with tempfile.TemporaryDirectory(dir=into) as scratch:
        if source.is_dir():
            found = _folder(source, source, Path(scratch))
        elif zipfile.is_zipfile(source):
            found = _zip(source, into / "unpacked", Path(scratch))
        else:
            found = _master(source, Path(scratch))
    if not found.read["tests"] and not found.read.get("questions"):
        raise UserError(
            f"{source} has no Python tests for otter. Give the master notebook, or the autograder zip made from it."
        )
    return _convert(found, into / "tests")


def _read(source: Path, what: Path, cwd: Path, scratch: Path) -> dict[str, Any]:
    command = [*python_command("autograder.foreign.otter.reader"), str(what), str(scratch)]
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    outcome = scratch / "read.json"
    read = json.loads(outcome.read_bytes()) if outcome.exists() else {"problem": done.stderr[-500:] or "it exited"}
    if "problem" in read:
        raise UserError(f"otter can't read {source}: {read['problem']}. Fix that, then grade again.")
    return read


def _zip(source: Path, unpacked: Path, scratch: Path) -> _Source:
    with zipfile.ZipFile(source) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise UserError(f"{source} unpacks past the limit of {MAX_UNPACKED // 2**30} GB. Leave out unused data.")
        archive.extractall(scratch / "zip")
    # Zipping the unzipped package again puts it inside a folder.
    tests = [path for path in (scratch / "zip").glob("**/tests") if "__MACOSX" not in path.parts]
    if not tests:
        raise UserError(f"{source} is not an otter autograder zip: it has no tests/. The assignment comes first.")
    root = min(tests, key=lambda path: len(path.parts)).parent
    found = _folder(source, root, scratch)
    if (root / "files").is_dir():
        (root / "files").rename(unpacked)
    name = re.sub(r"-autograder_[\dT_]+$", "", source.stem)
    return replace(found, name=name, supplied={".": f":{unpacked.name}"} if unpacked.exists() else {})


def _folder(source: Path, folder: Path, scratch: Path) -> _Source:
    read = _read(source, folder / "tests", folder / "files" if (folder / "files").is_dir() else folder, scratch)
    config = json.loads((folder / _CONFIG).read_bytes()) if (folder / _CONFIG).exists() else {}
    found = _Source(folder.name, read, config, libraries=libraries.in_environment(folder / _ENV))
    notebooks = list(folder.glob("*.ipynb"))
    if len(notebooks) != 1:
        return found
    notebook = _notebook(notebooks[0])
    given = [i for i, tags in enumerate(notebook.tags) if _SOLUTION not in tags.get("tags", ())]
    handout = Tagged(tuple(notebook.cells[i] for i in given), tuple(notebook.tags[i] for i in given), {})
    solution = notebook if len(given) < len(notebook.cells) else None
    return replace(found, name=notebooks[0].stem, solution=solution, handout=handout)


def _master(source: Path, scratch: Path) -> _Source:
    if any(table(tags, "nbgrader") for tags in _notebook(source).tags) and b"BEGIN QUESTION" not in source.read_bytes():
        raise UserError(f"{source} is one of nbgrader's notebooks. Give its folder, source/NAME.")
    read, supplied = _read(source, source, source.parent, scratch), {}
    for name in read["files"]:
        path = Path(os.path.normpath(source.parent / name))
        if not path.exists() or not path.is_relative_to(source.parent):
            raise UserError(f"{source} lists the file `{name}`, which is not in {source.parent}. Put it there.")
        relative = path.relative_to(source.parent).as_posix()
        supplied[relative] = f"../{relative}"
    config = read["config"] | {"student_files": read["student_files"]}
    solution, handout = _notebook(scratch / "solution.ipynb"), _notebook(scratch / "handout.ipynb")
    return _Source(source.stem, read, config, supplied, solution, handout)


def _notebook(path: Path) -> Tagged:
    return read_tagged(str(path), path.read_bytes())


def _convert(source: _Source, folder: Path) -> Conversion:
    config, handout = source.config, source.handout.cells if source.handout else ()
    vocabulary = Vocabulary()
    if handout:
        vocabulary = Vocabulary.of(nodes_of(handout), nodes_of(source.solution.cells if source.solution else ()))
    listed = source.read.get("questions", {})
    tests = {test["file"]: test for test in sorted(source.read["tests"], key=lambda test: _natural(test["file"]))}
    points: dict[str, float] = {}
    ids, written, cases = {}, {}, []
    for name in dict.fromkeys([*listed, *tests]):
        if test := tests.get(name):
            question = ids[name] = question_id(str(test["name"]), points)
            cases += cases_of(test, question, vocabulary, bool(config.get("show_hidden")))
            points[question] = sum(case["points"] for case in test["cases"])
        if listed.get(name, {}).get("manual"):
            question = written[name] = question_id(f"{name}-manual" if test else name, points)
            worth = listed[name]["points"]
            points[question] = worth if isinstance(worth, int | float) else 0 if test else 1
    if config.get("points_possible") and (total := sum(points[question] for question in ids.values())):
        points |= {question: points[question] * config["points_possible"] / total for question in ids.values()}
    layout = adapter.Layout(ids, config.get("seed"), config.get("seed_variable"), config.get("assignment_name"))
    write_suite(folder, cases)
    (folder / adapter.LAYOUT).write_bytes(TypeAdapter(adapter.Layout).dump_json(layout))
    questions = {
        name: Question(points=round(worth, 9), written=name in written.values()) for name, worth in points.items()
    }
    return Conversion(
        source.name,
        Config(title=layout.name or source.name, questions=questions, limits=_LIMITS),
        f"{adapter.__name__}:adapt",
        preload.for_cases(cases, "autograder.foreign.inside.otter"),
        handout,
        adapter.rewrite(source.solution, layout) if source.solution else None,
        _answer_cells(source.handout, written) if source.handout else {},
        source.supplied,
        warnings=tuple(f"otter's `{key}` setting is not followed." for key in _NOT_FOLLOWED if config.get(key)),
        libraries=source.libraries,
    )


def _natural(name: str) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _answer_cells(handout: Tagged, written: dict[str, str]) -> dict[str, int]:
    """otter adds a cell for a Markdown answer. That cell doesn't say whose it is, but follows its question's text."""
    owners = [tags.get(QUESTION_TAG) for tags in handout.tags]
    answers = [i for i, tags in enumerate(handout.tags) if _ANSWER in tags.get("tags", ())]
    found: dict[str, int] = {}
    for name, question in written.items():
        own = [i for i, owner in enumerate(owners) if owner == name]
        start = own[0] - 1 if own else max(found.values(), default=-1) + 1
        places = [i for i in answers if i >= start and owners[i] in (None, name) and i not in found.values()]
        is_near = places and (not own or places[0] <= own[-1] + 1)
        found[question] = places[0] if is_near else own[-1] if own else len(owners) - 1
    return found

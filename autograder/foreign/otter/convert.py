"""Converts an otter autograder zip, master notebook or folder with tests/."""

import contextlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.course.config import Config, Limits, Question
from autograder.errors import UserError
from autograder.foreign import libraries, preload
from autograder.foreign.otter import adapter, layouts
from autograder.foreign.otter.cases import cases_of
from autograder.foreign.otter.layouts import CONFIG, ENVIRONMENT
from autograder.foreign.otter.reader import QUESTION_TAG
from autograder.foreign.records import Conversion, Suite, save
from autograder.foreign.suite import FILES, question_id, write_suite
from autograder.foreign.support import files_under, mentions
from autograder.foreign.tagged import Tagged
from autograder.foreign.vocabulary import Vocabulary
from autograder.sandbox.launch import python_command

MAX_UNPACKED = 2 * 2**30
_ANSWER, _SOLUTION = "otter_answer_cell", "otter_assign_solution_cell"
_NOT_FOLLOWED = ("plugins", "score_threshold", "grade_from_log", "student_files")
_LIMITS = Limits(cell_seconds=60, test_seconds=60)  # otter has none


@dataclass(frozen=True)
class _Source:
    name: str
    read: dict[str, Any]  # from the reader
    config: dict[str, Any]
    supplied: dict[str, str] | None = None
    solution: Tagged | None = None
    handout: Tagged | None = None
    libraries: tuple[str, ...] = ()
    private: tuple[str, ...] = ()  # files that only the tests may read


def ingredients(source: Path) -> list[Path]:
    """The files that the conversion depends on."""
    if source.suffix.lower() == ".zip":
        return [source]
    folder = source if source.is_dir() else source.parent
    found = [*sorted(folder.glob("tests/*.py")), *sorted(folder.glob("*.py")), folder / CONFIG, folder / ENVIRONMENT]
    if source.is_dir():
        return [*found, *layouts.notebooks_in(folder)]
    settings = "\n".join(cell.source for cell in layouts.read(source).cells if "ASSIGNMENT CONFIG" in cell.source)
    found += [folder / name for name in re.findall(r"config_file: *['\"]?([^'\"\s]+)", settings)]
    if "autograder_files" in settings or "config_file" in settings:  # the conversion may hold copies of these
        found += [path for entry in layouts.support_files(folder) for path in (entry, *sorted(entry.rglob("*")))]
    return [source, *found]


def folder_files(source: Path) -> dict[str, str]:
    """The support files of an assignment that lists none. They may change between runs."""
    folder, prefix = (source, "") if source.is_dir() else (source.parent, "../")
    if (folder / "files").is_dir() and (folder / "run_autograder").exists():
        return {".": f"{prefix}files"}
    return {path.name: f"{prefix}{path.name}" for path in layouts.support_files(folder)}


def convert(source: Path, into: Path) -> Conversion:
    if importlib.util.find_spec("otter") is None:
        raise UserError(f"Reading {source} needs otter-grader. Run `pip install otter-grader`.")
    with tempfile.TemporaryDirectory(dir=into) as scratch:
        if source.is_dir():
            found = _folder(source, source, Path(scratch))
        elif zipfile.is_zipfile(source):
            found = _zip(source, into / "unpacked", Path(scratch))
        elif layouts.is_master(layouts.read(source)):
            found = _master(source, into / "tests" / FILES, Path(scratch))
        else:
            found = _folder(source, source.parent, Path(scratch))
    if not found.read["tests"] and not found.read.get("questions"):
        if source.suffix == ".ipynb" and b'"grade_id"' in source.read_bytes():
            raise UserError(f"{source} is one of nbgrader's notebooks. Give its folder, source/NAME.")
        raise UserError(
            f"{source} has no Python tests for otter: none in tests/ or in its metadata, and no raw "
            "`# BEGIN QUESTION` cell. Give the master notebook, or the autograder zip made from it."
        )
    with contextlib.chdir(source if source.is_dir() else source.parent):  # `import *` is looked up here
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
    """The tests are those in tests/, or else in the metadata of `source`, which is staff's notebook."""
    notebooks = [source] if source.suffix.lower() == ".ipynb" else layouts.notebooks_in(folder)
    tests = folder / "tests"
    if notebooks == [source] and not layouts.has_test_files(folder):
        tests = _write_tests(layouts.embedded_tests(layouts.read(source)), scratch / "embedded")
    read = _read(source, tests, folder / "files" if (folder / "files").is_dir() else folder, scratch)
    config = json.loads((folder / CONFIG).read_bytes()) if (folder / CONFIG).exists() else {}
    found = _Source(folder.name, read, config, libraries=libraries.in_environment(folder / ENVIRONMENT))
    if len(notebooks) != 1:
        return found
    notebook = layouts.read(notebooks[0])
    given = [i for i, tags in enumerate(notebook.tags) if _SOLUTION not in tags.get("tags", ())]
    handout = Tagged(tuple(notebook.cells[i] for i in given), tuple(notebook.tags[i] for i in given), {})
    solution = notebook if len(given) < len(notebook.cells) else None
    return replace(found, name=notebooks[0].stem, solution=solution, handout=handout)


def _write_tests(tests: dict[str, Any], folder: Path) -> Path:
    folder.mkdir()
    for name, test in tests.items():
        source = test if isinstance(test, str) else f"test = {test!r}"
        (folder / f"{Path(name).name}.py").write_text(source, encoding="utf-8")
    return folder


def _master(source: Path, for_tests: Path, scratch: Path) -> _Source:
    """`for_tests` gets a copy of the files, if the tests are to have some that students' code can't read."""
    read = _read(source, source, source.parent, scratch)
    solution, handout = layouts.read(scratch / "solution.ipynb"), layouts.read(scratch / "handout.ipynb")
    given, others = _listed(source, read["files"]), _listed(source, read["autograder_files"])
    code = [cell.source for cell in solution.cells if cell.kind == "code"]
    code += [(source.parent / name).read_text("utf-8", "replace") for name in given if name.endswith(".py")]
    private = [name for name in others if name not in given and not mentions("\n".join(code), name)]
    for name in [*given, *others] if private else ():
        (for_tests / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source.parent / name, for_tests / name)
    supplied = {name: f"../{name}" for name in [*given, *others] if name not in private}
    config = read["config"] | {"student_files": read["student_files"]}
    return _Source(source.stem, read, config, supplied, solution, handout, private=tuple(private))


def _listed(master: Path, names: list[str]) -> list[str]:
    """Each file that a master lists, itself or by its folder."""
    found = []
    for name in names:
        path = Path(os.path.normpath(master.parent / name))
        if not path.exists() or not path.is_relative_to(master.parent):
            raise UserError(f"{master} lists the file `{name}`, which is not in {master.parent}. Put it there.")
        found += [inner for inner, _ in files_under(path.relative_to(master.parent), path)]
    return found


def _convert(source: _Source, folder: Path) -> Conversion:
    config, handout = source.config, source.handout.cells if source.handout else ()
    vocabulary = Vocabulary()
    if handout:
        vocabulary = Vocabulary.of(handout, source.solution.cells if source.solution else ())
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
    write_suite(folder, Suite(cases, source.private))
    save(folder, layout)
    questions = {
        name: Question(points=round(worth, 9), written=name in written.values()) for name, worth in points.items()
    }
    return Conversion(
        source.name,
        Config(title=layout.name or source.name, questions=questions, limits=_LIMITS),
        f"{adapter.__name__}:adapt",
        preload.for_cases(cases, "otter"),
        handout,
        adapter.rewrite(source.solution, layout) if source.solution else None,
        _answer_cells(source.handout, written) if source.handout else {},
        source.supplied,
        ignored=() if source.supplied is not None else ("*.pdf",),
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

"""Has otter read its own formats, in a process of its own, since test files are programs and otter is large."""

import importlib.util
import json
import sys
import textwrap
import types
from pathlib import Path
from typing import Any

QUESTION_TAG = "autograder_question"


def main() -> None:
    """The arguments are a master notebook or a folder of tests, and the folder for the outcome."""
    source, out = map(Path, sys.argv[1:])
    sys.path.append(str(Path.cwd()))
    sys.dont_write_bytecode = True
    place = source
    try:
        if source.is_dir():
            _import_little()
        found = {"folder": str(source)} if source.is_dir() else _read_master(source, out)
        found["tests"] = tests = []  # type: ignore[assignment]
        for place in sorted(Path(found["folder"]).glob("*.py")):
            if not place.name.startswith(("_", ".")) and (test := _read_test(place))["cases"]:
                tests.append(test)
    except Exception as error:
        where = "" if place == source else f"tests/{place.name}: "
        found = {"problem": f"{where}{type(error).__name__}: {error}"}
    (out / "read.json").write_text(json.dumps(found, default=str))


def _import_little() -> None:
    """otter's `__init__` files import its exporters and pandas, which takes seconds. Its test formats need neither."""
    spec = importlib.util.find_spec("otter")
    assert spec and spec.origin
    home = Path(spec.origin).parent
    shells: dict[str, dict[str, Any]] = {
        "otter": {"__path__": [str(home)]},
        "otter.test_files": {"__path__": [str(home / "test_files")]},
        "otter.utils": {"hide_outputs": None},
    }
    for name, members in shells.items():
        vars(sys.modules.setdefault(name, types.ModuleType(name))).update(members)
    from otter.test_files.exception_test import test_case

    vars(sys.modules["otter.test_files"])["test_case"] = test_case
    vars(sys.modules["otter"])["test_files"] = sys.modules["otter.test_files"]


def _read_test(path: Path) -> dict[str, Any]:
    from otter.test_files.exception_test import ExceptionTestFile, test_case

    source = path.read_text(encoding="utf-8-sig")
    names: dict[str, Any] = {}
    exec(compile(source, path.name, "exec"), names)
    if names.get("OK_FORMAT", "test" in names):
        from otter.test_files.ok_test import OKTestFile

        spec = _in_one_suite(names["test"])
        if not spec["suites"][0]["cases"]:
            return {"cases": []}
        test = OKTestFile.from_spec({"name": path.stem} | spec)
        cases = [vars(case) for case in test.test_cases]
    elif not any(isinstance(value, test_case) for value in names.values()):
        return {"cases": []}
    else:
        test = ExceptionTestFile.from_string(source, path.name)
        functions = [name for name, value in names.items() if isinstance(value, test_case)]
        cases = [
            vars(case) | {"body": None, "function": function, "parameters": case.body._get_func_params()}
            for case, function in zip(test.test_cases, functions, strict=True)
        ]
    return {"file": path.stem, "name": test.name, "all": test.all_or_nothing, "source": source, "cases": cases}


def _in_one_suite(spec: dict[str, Any]) -> dict[str, Any]:
    """Older files may have several suites, each with code to run around its cases."""
    cases = []
    for suite in spec["suites"]:
        if suite.get("type", "doctest") != "doctest":
            raise ValueError(f"only doctest suites can be graded, not `{suite['type']}`")
        for case in suite["cases"]:
            parts = (suite.get("setup"), case["code"], suite.get("teardown"))
            cases.append(case | {"code": "\n".join(textwrap.dedent(part) for part in parts if part)})
    return spec | {"suites": [{"cases": cases}]}


def _read_master(master: Path, out: Path) -> dict[str, Any]:
    """The steps of `otter assign` that make its two notebooks and its tests, and none that export or upload."""
    import nbformat
    from otter.assign import blocks
    from otter.assign.assignment import Assignment
    from otter.assign.notebook_transformer import NotebookTransformer
    from otter.assign.tests_manager import AssignmentTestsManager

    notebook = nbformat.reads(master.read_text(encoding="utf-8-sig"), 4)
    if notebook.metadata.get("kernelspec", {}).get("language", "python").lower() != "python":
        raise ValueError("only Python assignments can be graded")
    notebook.cells, question = blocks.extract_all_fenced_otter_cells(notebook.cells), None
    for cell in notebook.cells:
        if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
            question = blocks.get_cell_config(cell).get("name")
        elif blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION, end=True):
            question = None
        elif question is not None:
            cell.metadata[QUESTION_TAG] = str(question)
    assignment = Assignment(require_valid_keys=True)
    assignment.master, assignment.lang = master, "python"
    tests = AssignmentTestsManager(assignment)
    made = NotebookTransformer(assignment, tests).transform_notebook(notebook)
    (out / "tests").mkdir()
    made.write_tests(str(out / "tests"), include_hidden=True, force_files=True)
    made.write_transformed_nb(out / "solution.ipynb", sanitize=False)
    made.write_transformed_nb(out / "handout.ipynb", sanitize=True)
    config = assignment.get_otter_config() if assignment.generate_enabled else {}
    if assignment.seed and assignment.seed.variable:
        config |= {"seed": assignment.seed.autograder_value, "seed_variable": assignment.seed.variable}
    return {
        "folder": str(out / "tests"),
        "config": config | ({"plugins": assignment.plugins} if assignment.plugins else {}),
        "files": assignment.files,
        "autograder_files": assignment.autograder_files,
        "student_files": assignment.student_files,
        "questions": {
            str(name): {"manual": question.manual, "points": question.points}
            for name, question in tests._questions.items()
        },
    }

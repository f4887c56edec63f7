"""Runs a saved notebook from top to bottom with the public tests, and says what would go wrong in grading."""

import asyncio
import builtins
import contextlib
import importlib.metadata
import inspect
import io
import json
import linecache
import marshal
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.notebook.cells import Notebook
from autograder.notebook.experiments import is_experiment, needed_experiments
from autograder.notebook.read import read_notebook
from autograder.notebook.statements import Statement, cell_filename, statements_of
from autograder.student.display import as_text
from autograder.student.run import MANIFEST, Checked, run_checks

_FAR = {"scikit-learn": 4, "scipy": 4}  # minor versions apart; for the rest, only the major version counts
_NEVER_REHEARSED = re.compile(r"get_ipython\(\)\.\w+\('(.*\binstall\b|pip|conda|debug|matplotlib|pinfo)|^breakpoint\(")


@dataclass(frozen=True)
class Rehearsal:
    checks: tuple[Checked, ...]
    problems: tuple[str, ...]
    cautions: tuple[str, ...]

    @property
    def failed(self) -> list[Checked]:
        return [checked for checked in self.checks if not all(line.passed for line in checked.lines)]


def check_notebook(path: Path, *, tests_only: bool = False) -> int:
    """Prints the findings and returns an exit status."""
    found = rehearse(path)
    for checked in found.failed if tests_only else found.checks:
        print(as_text(Checked(checked.title, checked.lines, "" if checked.lines else checked.remark)))
    if tests_only:
        return int(bool(found.failed))
    for heading, items in (("To fix before you submit", found.problems), ("Worth knowing", found.cautions)):
        if items:
            print(f"\n{heading}:", *(f"  - {item}" for item in items), sep="\n")
    verdict = f"Questions with a failing public test: {len(found.failed)}." if found.failed else "No public test fails."
    print(f"\n{verdict} Hidden tests follow after you submit.")
    return int(bool(found.failed or found.problems))


def rehearse(path: Path) -> Rehearsal:
    try:
        notebook = read_notebook(path.name, path.read_bytes())
    except OSError as error:
        raise UserError(f"{path} can't be opened: {error.strerror}.") from None
    statements = statements_of(notebook)
    folder = _handout_folder(path.absolute(), {name for statement in statements for name in statement.checks})
    manifest = json.loads((folder / MANIFEST).read_bytes())
    sys.path.insert(0, str(path.absolute().parent))
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        run = _Run(notebook, statements, manifest)
        run.all()
    unwritten = [
        f"Cell {number}: a written answer still says {manifest['placeholder']}"
        for number, cell in enumerate(notebook, 1)
        if cell.kind == "markdown" and manifest["placeholder"] in cell.source
    ]
    cautions = [*run.cautions, *_far_versions(manifest["versions"])]
    return Rehearsal(tuple(run.checks), (*dict.fromkeys(run.problems), *unwritten), tuple(dict.fromkeys(cautions)))


def _handout_folder(notebook: Path, checked: set[str]) -> Path:
    def shared(manifest: Path) -> int:
        return len(checked.intersection(json.loads(manifest.read_bytes())["questions"]))

    near = [folder / MANIFEST for folder in (notebook.parent, Path.cwd()) if (folder / MANIFEST).is_file()]
    built = [path for folder in (Path.cwd(), *notebook.parents) for path in folder.glob(f"assignments/*/{MANIFEST}")]
    if not near and not any(map(shared, built)):
        raise UserError(
            f"There is no {MANIFEST} beside {notebook.name}. Put the notebook in the unzipped handout's folder."
        )
    return (near[0] if near else max(built, key=shared)).parent


def _far_versions(graders: dict[str, str]) -> Iterator[str]:
    if sys.version_info[:2] > tuple(map(int, graders.get("python", "9.9").split(".")[:2])):
        yield f"Grading uses Python {graders['python']}, which is older than yours. Avoid the newest syntax."
    for name in sorted(graders.keys() - {"python", "pytest", "ipython"}):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            mine = importlib.metadata.version(name)
            a, b = ([int(part) for part in re.findall(r"\d+", f"{version}.0")[:2]] for version in (mine, graders[name]))
            if a[0] != b[0] or abs(a[1] - b[1]) >= _FAR.get(name, 100):
                remedy = f"pip install {name}~={b[0]}.{b[1]}"
                yield f"You have {name} {mine}, and grading uses {graders[name]}. Run `{remedy}`."


class _Run:
    def __init__(self, notebook: Notebook, statements: list[Statement], manifest: dict[str, Any]) -> None:
        from IPython.core.interactiveshell import InteractiveShell

        import autograder

        os.environ["MPLBACKEND"] = "agg"
        builtins.input = lambda *args: ""
        autograder.check = lambda question: None
        self.names: dict[str, Any] = InteractiveShell.instance().user_ns
        self.manifest, self.text = manifest, "\n".join(cell.source for cell in notebook if cell.kind == "code")
        for number, cell in enumerate(notebook, 1):
            name = cell_filename(number)
            linecache.cache[name] = (len(cell.source), None, cell.source.splitlines(True), name)
        optional = {number for number, cell in enumerate(notebook, 1) if is_experiment(cell.source)}
        public = Path("test_public.py")
        tested = re.findall(r"student\.(\w+)", public.read_text("utf-8")) if public.is_file() else []
        needed = needed_experiments(statements, optional, tested, {s.source for s in statements if s.is_unfinished})
        self.statements = [s for s in statements if s.cell not in optional or s in needed or s.checks]
        self.checks: list[Checked] = []
        self.problems: list[str] = []
        self.cautions: list[str] = []
        self.failed: set[str] = set()
        self.written: set[str] = set()
        self.running: Statement | None = None
        sys.addaudithook(self.watch)

    def all(self) -> None:
        last = {name: statement for statement in self.statements for name in statement.checks}
        for index, statement in enumerate(self.statements):
            self.statement(statement, self.statements[index + 1 :])
            for name in statement.checks:
                if last[name] is statement and name in self.manifest["questions"]:
                    self.check(name, statement, self.statements[index + 1 :])
        for name, question in self.manifest["questions"].items():
            if name not in last and not question["written"]:
                self.cautions.append(f'check("{name}") is gone, so that question is judged at the end of the notebook.')
                self.check(name, None, [])
        for statement in (statement for statement in self.statements if statement.is_unfinished):
            for name in sorted(name for name in statement.binds if self.names.get(name) is ...):
                if not any(f"`{name}`" in problem for problem in self.problems):
                    self.problems.append(f"Cell {statement.cell}: `{name}` is still `...`.")

    def check(self, name: str, statement: Statement | None, later: list[Statement]) -> None:
        self.checks.append(checked := run_checks(name, self.names))
        text = " ".join(line.message for line in checked.lines)
        if re.search(r"Not written yet|is still `\.\.\.`", text):
            self.problems.append(f"`{name}` has no answer yet.")
        for missing in re.findall(r"[`'](\w+)[`'] is not defined", text):
            self.problems.append(
                _out_of_order(statement, missing, later) or f"`{name}` needs `{missing}`, which no cell sets."
            )

    def statement(self, statement: Statement, later: list[Statement]) -> None:
        if statement.error:
            self.problems.append(f"Cell {statement.cell} can't run. {statement.error}")
            self.failed |= statement.binds
        if statement.error or _NEVER_REHEARSED.search(statement.source):
            return
        self.running = statement
        try:
            code = marshal.loads(statement.code)
            result = eval(code, self.names)
            if code.co_flags & inspect.CO_COROUTINE:
                asyncio.run(result)
        except (Exception, SystemExit) as error:
            name = str(error.name) if isinstance(error, NameError) else ""
            if not (isinstance(error, NotImplementedError) or name in self.failed or "'ellipsis'" in str(error)):
                raised = f"Cell {statement.cell}, line {statement.line}, raises {type(error).__name__}: {error}"
                self.problems.append(_out_of_order(statement, name, later) or raised)
            self.failed |= statement.binds
        finally:
            self.running = None

    def watch(self, event: str, args: tuple[Any, ...]) -> None:
        """Notices files and downloads that the notebook has here, and won't have in grading."""
        if self.running is None:
            return
        if event == "socket.getaddrinfo":
            self.problems.append(
                f"Cell {self.running.cell} downloads something, and there is no network during grading."
            )
        if event != "open" or not isinstance(args[0], str | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(args[0]))
        name = re.split(r"[/\\]", path)[-1]
        supplied = {Path(file).name: file for file in self.manifest["files"]}
        if args[2] & (os.O_WRONLY | os.O_RDWR):
            self.written.add(path)
        elif name in supplied and path != os.path.abspath(supplied[name]):
            self.cautions.append(
                f'Cell {self.running.cell}: that path won\'t exist in grading. Use "{supplied[name]}".'
            )
        elif name in self.text and "." in name and name not in supplied and path not in self.written:
            self.problems.append(f"Cell {self.running.cell} reads {args[0]}, which won't exist in grading.")


def _out_of_order(statement: Statement | None, name: str, later: list[Statement]) -> str:
    source = next((other for other in later if name in other.binds), None)
    if not (statement and source):
        return ""
    return (
        f"The notebook works only out of order: cell {statement.cell} needs `{name}`, "
        f"which cell {source.cell} sets. Move that up."
    )

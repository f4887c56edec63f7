"""What the runs of a student's notebook say about how grading will go."""

import importlib.metadata
import importlib.util
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from autograder.notebook.cells import Notebook
from autograder.notebook.kernel.paths import last_part
from autograder.notebook.kernel.repairs import Repair
from autograder.notebook.log import RunLog
from autograder.notebook.names import imported_modules
from autograder.notebook.plan import Plan
from autograder.notebook.remarks import remarks_on, value_set_again
from autograder.student.manifest import Manifest
from autograder.student.runs import Runs

_FAR = {"scikit-learn": 4, "scipy": 4}  # minor versions apart; elsewhere only the major one counts
_STOOD_IN_FOR = ("autograder", "google")


def problems(runs: Runs, notebook: Notebook, manifest: Manifest) -> Iterator[str]:
    """What is likely to cost marks."""
    for remark in remarks_on(_logs(runs), set()):
        if remark.kind not in ("failed", "timed-out"):
            continue
        if remark.cell is None or f"Cell {remark.cell}, line" in remark.message:
            yield remark.message
        else:
            yield f"Cell {remark.cell}: {remark.message}"
    for statement, seconds in runs.slow.items():
        rule = f"Grading leaves out a cell that takes over {manifest.cell_seconds:g} s."
        yield f"Cell {statement.cell} took {seconds:.3g} s. {rule}"
    for statement, repair in runs.faithful_log.repairs:
        if repair.repair == Repair.DOWNLOAD:
            yield f"Cell {statement.cell} downloads something, and grading has no network."
    supplied = _by_name(manifest)
    for path, statement in runs.read_outside.items():
        if last_part(path) not in supplied:
            yield f"Cell {statement.cell} reads {path}, which won't exist in grading."
    yield from _missing_packages(runs.faithful_log.plan, manifest)
    yield from _unanswered(runs, manifest)
    yield from _unwritten(notebook, manifest)


def cautions(runs: Runs, manifest: Manifest) -> Iterator[str]:
    """What costs no marks by itself, and is worth knowing."""
    log = runs.faithful_log
    for question, standing in runs.standings.items():
        if not log.plan.checks_of(question):
            yield f'check("{question}") is gone, so that question is judged at the notebook\'s end.'
        if explanation := standing.kind.explain(question):
            yield explanation
        for name in sorted(standing.loss.names - standing.loss.objects - standing.loss.missing):
            if remark := value_set_again(log, question, name):
                yield f"Cell {remark.cell}: {remark.message}"
    supplied = _by_name(manifest)
    elsewhere = [(statement, last_part(path)) for path, statement in runs.read_outside.items()]
    for each in _logs(runs):
        elsewhere += [(statement, repair.file) for statement, repair in each.repairs]
    for statement, name in elsewhere:
        if name in supplied:
            yield f'Cell {statement.cell}: that path won\'t exist in grading. Use "{supplied[name]}".'
    yield from _far_versions(manifest.versions)


def _logs(runs: Runs) -> list[RunLog]:
    others = [standing.log for standing in runs.standings.values() if standing.log.script.forgiving]
    return list(dict.fromkeys([runs.faithful_log, *others]))


def _by_name(manifest: Manifest) -> dict[str, str]:
    return {PurePosixPath(path).name: path for path in manifest.files}


def _missing_packages(plan: Plan, manifest: Manifest) -> Iterator[str]:
    """Those that this computer has and grading lacks. One that is missing here fails its cell."""
    if not manifest.modules:
        return
    own = {re.split(r"[/.]", path)[0] for path in (*plan.sources.modules, *manifest.files)}
    known = {*manifest.modules, *sys.stdlib_module_names, *_STOOD_IN_FOR, *own}
    for statement in plan.statements:
        is_skipped = statement.cell in plan.experiments - plan.first_experiments
        if statement.node is None or is_skipped:
            continue
        for module in imported_modules([statement.node]):
            package = module.partition(".")[0]
            if package not in known and importlib.util.find_spec(package):
                known.add(package)
                yield f"Cell {statement.cell} imports `{package}`, which grading may not have."


def _unanswered(runs: Runs, manifest: Manifest) -> Iterator[str]:
    plan = runs.faithful_log.plan
    accounted_for: set[str] = set()
    for question, standing in runs.standings.items():
        names = standing.loss.names
        was_tried = any(map(plan.answers_to, standing.loss.missing))
        if manifest.questions[question].extra or standing.best.is_unanswered:
            accounted_for |= names
        if standing.best.is_unanswered and not (manifest.questions[question].extra or was_tried):
            yield f"`{question}` has no answer yet."
    for statement in plan.statements:
        if statement.is_unfinished and not statement.is_definition:
            for name in sorted(statement.binds - accounted_for):
                if not plan.answers_to(name):
                    yield f"Cell {statement.cell}: `{name}` is still `...`."


def _unwritten(notebook: Notebook, manifest: Manifest) -> Iterator[str]:
    lines: list[str] = []
    for cell in notebook:
        lines += filter(None, map(str.strip, cell.source.split("\n")))
    for name, question in manifest.questions.items():
        if not question.between or question.extra:
            continue
        answer = _lines_between(lines, [line.strip() for line in question.between])
        if not any(line != manifest.placeholder for line in answer):
            yield f"No written answer to `{name}` was found. It goes just below its question."


def _lines_between(lines: list[str], anchors: list[str]) -> list[str]:
    """What has been added between the handout's lines above an answer and its line below."""
    *above, below = anchors
    starts = [index for index, line in enumerate(lines) if line.startswith(tuple(above))]
    if not starts:
        return []
    start = starts[-1]
    if start > 0 and len(starts) > 1 and below not in lines[starts[-2] : start]:
        start = starts[-2]
    end = lines.index(below, start) if below in lines[start:] else len(lines)
    return [line for line in lines[start:end] if line not in above]


def _far_versions(graders: Mapping[str, str]) -> Iterator[str]:
    if "python" in graders and sys.version_info[:2] > _major_and_minor(graders["python"]):
        version = graders["python"]
        yield f"Grading uses Python {version}, which is older than yours. Avoid the newest syntax."
    for name in sorted(graders.keys() - {"python", "pytest", "ipython"}):
        try:
            mine = importlib.metadata.version(name)
        except importlib.metadata.PackageNotFoundError:
            continue
        (my_major, my_minor), (major, minor) = map(_major_and_minor, (mine, graders[name]))
        if my_major != major or abs(my_minor - minor) >= _FAR.get(name, 100):
            remedy = f"pip install {name}~={major}.{minor}"
            yield f"You have {name} {mine}, and grading uses {graders[name]}. Run `{remedy}`."


def _major_and_minor(version: str) -> tuple[int, int]:
    major, minor, *_ = map(int, re.findall(r"\d+", f"{version}.0"))
    return major, minor

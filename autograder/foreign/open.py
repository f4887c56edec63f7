"""Recognises another tool's assignment, converts it once, and keeps the outcome for later runs."""

import hashlib
import importlib
import logging
import os
import tempfile
import zipfile
from pathlib import Path
from types import ModuleType

from pydantic import Field

from autograder.course.assignment import Assignment
from autograder.course.config import Config, Limits
from autograder.course.deadline import Deadline
from autograder.course.load import MAX_QUESTIONS, SETTINGS
from autograder.course.term import zone_around
from autograder.course.toml import read_toml
from autograder.errors import Unreadable, UserError
from autograder.foreign import libraries
from autograder.foreign.otter import layouts
from autograder.foreign.records import Conversion, load, save
from autograder.foreign.suite import FILES
from autograder.foreign.support import files_under
from autograder.results import Record
from autograder.sandbox.launch import cache_folder

_MISSING = "`{}` is not installed, so code that imports it will fail. Install the package that provides it."
_UNLISTED = "`{}` is beside the master, but students' code won't find it. Add it to `files` in the ASSIGNMENT CONFIG."
_log = logging.getLogger(__name__)


def tool_of(path: Path) -> str:
    """The name of the tool whose assignment it is, or nothing. It says so if it could be either."""
    if path.is_file():
        return "otter" if path.suffix.lower() in (".zip", ".ipynb") else ""
    texts = [notebook.read_bytes() for notebook in layouts.notebooks_in(path)]
    if not any(b'"grade_id"' in text for text in texts):
        return "otter" if (path / "tests").is_dir() or _has_otters_tests(path) else ""
    if not _has_otters_tests(path):
        return "nbgrader"
    if path.parent.name == "source" and not any(b"import otter" in text for text in texts):
        why = "as it is in source/ and no notebook imports otter"
        _log.warning("%s has tests in both formats. It is read as nbgrader's, %s.", path.name, why)
        return "nbgrader"
    _log.warning("%s is read as otter's, as it has otter's tests. Its nbgrader metadata is not used.", path.name)
    return "otter"


def _has_otters_tests(folder: Path) -> bool:
    try:
        return layouts.has_test_files(folder) or bool(layouts.notebooks_with_tests(folder))
    except Unreadable as error:
        raise UserError(f"{folder} can't be used as an assignment: {error}") from None


def open_foreign(given: Path, tool: str, environment: str) -> Assignment:
    """`environment` is a digest of our code and of the installed packages, otter among them."""
    given = given.resolve()
    source = layouts.locate(given) if tool == "otter" else given
    converter = importlib.import_module(f"autograder.foreign.{tool}.convert")
    try:
        folder = _converted(source, converter, environment)
    except (Unreadable, zipfile.BadZipFile, ValueError) as error:
        raise UserError(f"{source} can't be used as an {tool} assignment: {error}") from None
    except OSError as error:
        raise UserError(
            f"{source} can't be converted: {error}. Conversions are kept under XDG_CACHE_HOME, or else ~/.cache."
        ) from None
    made = load(folder, Conversion)
    if (count := len(made.config.questions)) > MAX_QUESTIONS:
        raise UserError(f"{source} has {count} questions; the limit is {MAX_QUESTIONS}. Split it in two.")
    roots = converter.folder_files(source) if made.supplied is None else made.supplied
    supplied: dict[str, Path] = {}
    for name, root in roots.items():
        origin = folder / root[1:] if root.startswith(":") else Path(os.path.normpath(source / root))
        supplied |= dict(files_under(Path(name), origin, made.ignored))
    # An installed package of the same name must not get in before the assignment's own module.
    for_tests = [name for name, _ in files_under(Path(), folder / "tests" / FILES)]
    own = {
        Path(name).parts[0].removesuffix(".py")
        for name in (*supplied, *for_tests, *made.ignored)
        if name.endswith(".py")
    }
    installed, missing = libraries.needed(made, supplied, own)
    for warning in (*made.warnings, *(_advice(name, source) for name in missing)):
        _log.warning("Warning: %s: %s", source.name, warning)
    config = made.config.model_copy(update={"requires": installed})
    return Assignment(
        name=made.name,
        config=_adjusted(config, given / SETTINGS if given.is_dir() else given.with_suffix(".toml")),
        folder=folder / "tests",
        handout=made.handout,
        reference=made.reference,
        supplied=supplied,
        answer_cells=made.answer_cells,
        secrets=(given, folder.parent),
        adapter=made.adapter,
        preload=tuple(module for module in made.preload if module.partition(".")[0] not in own),
    )


def _advice(module: str, source: Path) -> str:
    """What to do about a module that students' code can't import."""
    is_beside = (source.parent / module).is_dir() or (source.parent / f"{module}.py").is_file()
    return (_UNLISTED if is_beside and source.suffix == ".ipynb" else _MISSING).format(module)


def _converted(source: Path, converter: ModuleType, environment: str) -> Path:
    digest = hashlib.sha256(f"{environment} {source.name!r} {source.parent.name!r}".encode())
    for path in filter(Path.is_file, converter.ingredients(source)):
        with path.open("rb") as file:
            digest.update(os.fsencode(path.name) + hashlib.file_digest(file, "sha256").digest())
    folder = cache_folder() / "converted" / digest.hexdigest()[:32]
    if not folder.is_dir():
        folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (draft := Path(scratch) / "draft").mkdir(0o700)
            (draft / "tests").mkdir(0o700)
            save(draft, converter.convert(source, draft))
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # or else another run has just made the same one
                    raise
    return folder


class _Settings(Record):
    """Those that the other tool has no place for."""

    title: str = Field(default="", min_length=1)
    requires: tuple[str, ...] = ()
    limits: Limits = Limits()
    deadline: Deadline | None = None


def _adjusted(config: Config, path: Path) -> Config:
    if not path.is_file():
        return config
    settings = read_toml(path, _Settings, [Limits, Deadline], context=zone_around(path.parent))
    changes = {name: getattr(settings, name) for name in settings.model_fields_set}
    changes["limits"] = config.limits.model_copy(update=settings.limits.model_dump(exclude_unset=True))
    return config.model_copy(update=changes)

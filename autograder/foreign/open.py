"""Recognises another tool's assignment, converts it once, and keeps the outcome for later runs."""

import fnmatch
import hashlib
import importlib
import logging
import os
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from pydantic import TypeAdapter, ValidationError

from autograder.course.assignment import Assignment
from autograder.course.config import Config
from autograder.course.load import MAX_QUESTIONS, SETTINGS
from autograder.course.source import read_text
from autograder.course.term import zone_around
from autograder.errors import Unreadable, UserError
from autograder.foreign import libraries
from autograder.foreign.records import Conversion
from autograder.sandbox.launch import cache_folder

_RECORD = "conversion.json"
_ADJUSTABLE = ("title", "limits", "deadline", "requires")
_MISSING = "`{}` is not installed, so code that imports it will fail, here and on Gradescope. Install it first."


def tool_of(path: Path) -> str:
    """The name of the tool whose assignment it is, or nothing."""
    if path.is_file():
        return "otter" if path.suffix.lower() in (".zip", ".ipynb") else ""
    if any(b'"grade_id"' in notebook.read_bytes() for notebook in path.glob("*.ipynb") if notebook.is_file()):
        return "nbgrader"
    return "otter" if (path / "tests").is_dir() else ""


def open_foreign(source: Path, tool: str, environment: str) -> Assignment:
    """`environment` is a digest of our code and of the installed packages, otter among them."""
    source = source.resolve()
    converter = importlib.import_module(f"autograder.foreign.{tool}.convert")
    try:
        folder = _converted(source, converter, environment)
    except (Unreadable, zipfile.BadZipFile, ValueError) as error:
        raise UserError(f"{source} can't be used as an {tool} assignment: {error}") from None
    except OSError as error:
        raise UserError(
            f"{source} can't be converted: {error}. Conversions are kept under XDG_CACHE_HOME, or else ~/.cache."
        ) from None
    made = TypeAdapter(Conversion).validate_json((folder / _RECORD).read_bytes())
    if (count := len(made.config.questions)) > MAX_QUESTIONS:
        raise UserError(f"{source} has {count} questions; the limit is {MAX_QUESTIONS}. Split it in two.")
    roots = converter.folder_files(source) if tool == "otter" and source.is_dir() else made.supplied
    supplied: dict[str, Path] = {}
    for name, root in roots.items():
        origin = folder / root[1:] if root.startswith(":") else Path(os.path.normpath(source / root))
        supplied |= dict(_files(Path(name), origin, made.ignored))
    # An installed package of the same name must not get in before the assignment's own module.
    own = {Path(name).parts[0].removesuffix(".py") for name in (*supplied, *made.ignored) if name.endswith(".py")}
    installed, missing = libraries.needed(made, supplied, own)
    for warning in (*made.warnings, *map(_MISSING.format, missing)):
        logging.getLogger(__name__).warning("Warning: %s: %s", source.name, warning)
    config = made.config.model_copy(update={"requires": installed})
    return Assignment(
        name=made.name,
        config=_adjusted(config, source / SETTINGS if source.is_dir() else source.with_suffix(".toml")),
        folder=folder / "tests",
        handout=made.handout,
        reference=made.reference,
        supplied=supplied,
        answer_cells=made.answer_cells,
        secrets=(source, folder.parent),
        adapter=made.adapter,
        preload=tuple(module for module in made.preload if module.partition(".")[0] not in own),
    )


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
            (draft / _RECORD).write_bytes(TypeAdapter(Conversion).dump_json(converter.convert(source, draft)))
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():  # or else another run has just made the same one
                    raise
    return folder


def _files(name: Path, path: Path, ignored: tuple[str, ...]) -> Iterator[tuple[str, Path]]:
    if any(fnmatch.fnmatch(text, pattern) for text in (name.name, name.as_posix()) for pattern in ignored):
        return
    if path.is_file():
        yield name.as_posix(), path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from _files(name / child.name, child, ignored)


def _adjusted(config: Config, path: Path) -> Config:
    """Applies the settings that the other tool has no place for."""
    if not path.is_file():
        return config
    try:
        settings = tomllib.loads(read_text(path))
        if unknown := [key for key in settings if key not in _ADJUSTABLE]:
            raise UserError(f"{path}: `{unknown[0]}` can't be set here, only {', '.join(_ADJUSTABLE)}.")
        if isinstance(settings.get("limits"), dict):
            settings["limits"] = config.limits.model_dump() | settings["limits"]
        return Config.model_validate(config.model_dump() | settings, context=zone_around(path.parent))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML. {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        raise UserError(f"{path}: `{'.'.join(map(str, problem['loc']))}`: {problem['msg']}.") from None

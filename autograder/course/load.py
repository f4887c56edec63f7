"""Finds a course's assignments and loads them."""

import re
from collections.abc import Sequence
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.config import Config, Limits, Question
from autograder.course.deadline import Deadline
from autograder.course.source import read_source, source_path
from autograder.course.term import zone_around
from autograder.course.toml import read_toml, where
from autograder.course.variants import read_variants
from autograder.errors import UserError

SETTINGS = "assignment.toml"
MAX_QUESTIONS = 200
_OWN_COLUMNS = ("student", "autograded", "total", "status")


def find_course(start: Path | None = None) -> Path:
    start = (start or Path.cwd()).absolute()
    for folder in (start, *start.parents):
        if (folder / "solutions").is_dir():
            return folder
    raise UserError(f"{start} is not in a course: there is no solutions/ folder. `autograder init DIR` starts one.")


def assignment_names(course: Path) -> list[str]:
    return sorted(path.parent.name for path in course.glob(f"solutions/*/{SETTINGS}"))


def assignment_folders(course: Path, names: Sequence[str]) -> list[Path]:
    """The named assignments' folders, or every one's."""
    known = assignment_names(course)
    for name in names:
        if Path(name).name not in known:
            have = f"This course has: {', '.join(known)}." if known else "`autograder new NAME` starts one."
            raise UserError(f"There is no solutions/{name}/{SETTINGS}. {have}")
    if not known:
        raise UserError(f"{course / 'solutions'} has no assignments. `autograder new NAME` starts one.")
    return [course / "solutions" / Path(name).name for name in names or known]


def load_assignment(folder: Path) -> Assignment:
    course, settings = folder.parents[1], folder / SETTINGS
    config = read_config(settings)
    supplied = {}
    for name in config.data:
        path = course / "data" / name
        if not path.exists() or not path.resolve().is_relative_to((course / "data").resolve()):
            raise UserError(f"{where(settings, ['data'])}: there is no `{name}` in {course / 'data'}.")
        for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
            supplied[file.relative_to(course).as_posix()] = file
    source = read_source(folder)
    written = {name for name, question in config.questions.items() if question.written}
    for name in sorted(written ^ source.answer_cells.keys()):
        if name in written:
            raise UserError(
                f"{where(settings, ['questions', name])}: the written question `{name}` has no answer cell. "
                f"Put its model answer in a Markdown cell, between `<!-- BEGIN SOLUTION {name} -->` "
                "and `<!-- END SOLUTION -->`."
            )
        raise UserError(
            f"{source_path(folder)}: `{name}` has an answer cell, but {SETTINGS} doesn't say `written = true`."
        )
    variants = read_variants(folder / "variants.py", config.autograded)
    return Assignment(
        folder.name,
        config,
        folder,
        source.handout,
        source.reference,
        supplied,
        source.answer_cells,
        variants,
        (folder.parent,),
    )


def read_config(path: Path) -> Config:
    config = read_toml(path, Config, [Limits, Question, Deadline], context=zone_around(path.parent))
    if len(config.questions) > MAX_QUESTIONS:
        raise UserError(f"{path} has {len(config.questions)} questions; the limit is {MAX_QUESTIONS}.")
    for name, question in config.questions.items():
        line = where(path, ["questions", name])
        if name in _OWN_COLUMNS or not re.fullmatch(r"\w[\w.-]*", name):
            raise UserError(
                f"{line}: a question's id is made of letters, digits, _ and -, and isn't one of {_OWN_COLUMNS}."
            )
        if question.rubric and not question.written:
            raise UserError(f"{line}: only a question with `written = true` has a rubric.")
    return config

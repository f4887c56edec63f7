"""Opens whatever `grade` was given as the assignment."""

from pathlib import Path

from autograder.api.environment import environment_key
from autograder.course.assignment import Assignment
from autograder.course.load import SETTINGS, assignment_folders, find_course, load_assignment
from autograder.errors import UserError
from autograder.foreign.open import open_foreign, tool_of


def locate_assignment(spec: str) -> Path:
    """A NAME in this course, or else a path."""
    path = Path(spec).absolute()
    named = any((folder / "solutions" / spec / SETTINGS).is_file() for folder in (Path.cwd(), *Path.cwd().parents))
    if path.exists() and not (named and path.name == spec):
        return path
    if not named and (path.suffix.lower() in (".zip", ".ipynb") or path.parent.name == "source"):
        raise UserError(f"There is no file or folder at {path}. Check the path to the assignment.")
    return assignment_folders(find_course(), [spec])[0]


def open_assignment(spec: str) -> Assignment:
    path = locate_assignment(spec)
    has_settings = (path / SETTINGS).is_file()
    if not (has_settings and (path / "test_hidden.py").is_file()) and (tool := tool_of(path)):
        return open_foreign(path, tool, environment_key())
    if has_settings:
        return load_assignment(path)
    raise UserError(
        f"{path} is not an assignment. Give a NAME in this course; an otter autograder zip, master notebook or folder "
        "with tests/; or nbgrader's source/NAME folder.",
    )

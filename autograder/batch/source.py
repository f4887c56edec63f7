"""Opens whatever `grade` was given as the assignment."""

from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.load import SETTINGS, assignment_folders, find_course, load_assignment


def locate_assignment(spec: str) -> Path:
    """A NAME in this course, or else a path."""
    path = Path(spec).absolute()
    named = any((folder / "solutions" / spec / SETTINGS).is_file() for folder in (Path.cwd(), *Path.cwd().parents))
    return path if path.exists() and not (named and path.name == spec) else assignment_folders(find_course(), [spec])[0]


def open_assignment(spec: str) -> Assignment:
    return load_assignment(locate_assignment(spec))

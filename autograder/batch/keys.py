"""A digest of everything that a result depends on, so that a stored one is reused only while it is still true."""

from autograder.api.environment import digest_of
from autograder.course.assignment import Assignment
from autograder.course.bundle import secret_files
from autograder.course.load import SETTINGS

# These change how a result is shown, not what it is.
_SHOWN_ONLY = {"title": True, "deadline": True, "questions": {"__all__": {"title", "rubric", "extra"}}}


def assignment_key(assignment: Assignment, environment: str, sandbox: str) -> str:
    files = {name: path for name, path in secret_files(assignment).items() if name != SETTINGS} | assignment.supplied
    contents = (part for name, path in files.items() for part in (name, path.read_bytes()))
    config = assignment.config.model_dump_json(exclude=_SHOWN_ONLY)  # type: ignore[arg-type]
    return digest_of(
        [environment, sandbox, config, repr((assignment.handout, assignment.reference)), digest_of(contents)]
    )

"""Digests of everything that a result depends on, so that a stored one is reused only while it is still true."""

import hashlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.bundle import secret_files
from autograder.course.load import SETTINGS
from autograder.submission import Submission

_PACKAGE = Path(__file__).parents[1]
_JUDGING = ("course", "foreign", "judge", "notebook", "sandbox", "testing")
# These change how a result is shown, not what it is.
_SHOWN_ONLY = {"title": True, "deadline": True, "questions": {"__all__": {"title", "rubric", "extra"}}}


def _digest(parts: Iterable[bytes | str]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()[:32]


def environment_key() -> str:
    """This machine's Python, its installed libraries, and the code that judges."""
    installed = [
        name for path in filter(os.path.isdir, sys.path) for name in os.listdir(path) if name.endswith("-info")
    ]
    code = [path.read_bytes() for part in _JUDGING for path in sorted((_PACKAGE / part).rglob("*.py"))]
    return _digest([str(sys.version_info), *sorted(set(installed)), *code])


def assignment_key(assignment: Assignment, environment: str, sandbox: str) -> str:
    files = {name: path for name, path in secret_files(assignment).items() if name != SETTINGS} | assignment.supplied
    contents = (part for name, path in files.items() for part in (name, path.read_bytes()))
    config = assignment.config.model_dump_json(exclude=_SHOWN_ONLY)  # type: ignore[arg-type]
    return _digest([environment, sandbox, config, repr((assignment.handout, assignment.reference)), _digest(contents)])


def result_key(assignment: str, submission: Submission) -> str:
    facts = repr((submission.filename, submission.problem, submission.notes))
    files = (part for name in sorted(submission.files) for part in (name, submission.files[name]))
    return f"{assignment}:{_digest([facts, submission.content, *files])}"

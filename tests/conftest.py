import os
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, settings
from support.notebooks import cells, kit, submit

from autograder.course.config import Limits
from autograder.judge.grader import Grader
from autograder.sandbox.launch import ONE_THREAD

os.environ |= ONE_THREAD  # the tests already run on every core
collect_ignore = ["support"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def kit_grader():
    with Grader(kit()) as grader:
        yield grader


@pytest.fixture(scope="session")
def grade(kit_grader):
    """Grades cells, or a file's bytes, on the kit assignment in the real sandbox."""
    return lambda work, **options: kit_grader.grade(submit(work, **options))


@pytest.fixture
def graded_with():
    """Grades on a roomier kit whose handout has one more import."""

    def grade(line, notebook, sandbox="auto"):
        config = kit().config.model_copy(update={"limits": Limits()})
        assignment = replace(kit(), config=config, handout=(*cells(line), *kit().handout), answer_cells={})
        with Grader(assignment, sandbox=sandbox) as grader:
            return grader.grade(submit(notebook))

    return grade

"""Writes converted cases as an assignment's test files."""

import re
from collections.abc import Collection
from pathlib import Path

from autograder.foreign.records import Suite, save

FILES = "files"  # all of the assignment's files, where some are for the tests alone
_TEST_FILE = '''\
"""Generated from another tool's assignment."""

from pathlib import Path

import pytest

from autograder.foreign.judging import cases_in

CASES = cases_in(Path(__file__).parent)


@pytest.mark.parametrize("number", CASES.parameters(public={public}))
def test_case(student, number):
    CASES.run(student, number)


def names_read(student):
    """The judge finds out from this which of a notebook's names matter."""
    return [{names}]
'''
_OWN_COLUMNS = ("student", "autograded", "total", "status")


def write_suite(folder: Path, suite: Suite) -> None:
    save(folder, suite)
    for name, public in (("test_public.py", True), ("test_hidden.py", False)):
        if own := [case for case in suite.cases if case.public == public]:
            names = sorted({f"student.{name}" for case in own for name in case.script.names})
            (folder / name).write_text(_TEST_FILE.format(public=public, names=", ".join(names)), encoding="utf-8")


def question_id(name: str, taken: Collection[str]) -> str:
    """The other tool's own name for it, wherever that can head a column."""
    wanted = re.sub(r"^[^\w]|[^\w.-]", "_", name) or "_"
    while wanted in taken or wanted in _OWN_COLUMNS:
        wanted += "_"
    return wanted

"""Collects an assignment's tests with pytest once, and runs any of them any number of times."""

import contextlib
import copy
import inspect
import math
import os
import random
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
import pytest

from autograder.errors import UserError
from autograder.testing import plugin
from autograder.testing.attempt import CURRENT, Attempt

PUBLIC, HIDDEN = "test_public.py", "test_hidden.py"
_PYTEST_PLUGINS_LEFT_OUT = (
    "cacheprovider terminal terminalprogress warnings logging faulthandler junitxml stepwise pastebin doctest "
    "unraisableexception threadexception setuponly setupplan subtests unittest legacypath"
)

T = TypeVar("T")


@dataclass(frozen=True)
class Test:
    __test__ = False

    name: str
    title: str
    question: str
    weight: float
    hint: str
    public: bool
    required: bool
    measures: bool  # it calls a target, itself or through other functions of its file
    where: str
    item: Any
    generators: tuple[tuple[np.random.Generator, Any], ...]  # the module's own, each with its first state

    def run(self, attempt: Attempt) -> BaseException | None:
        """Runs the test with fresh fixtures, and returns what it raised."""
        random.seed(attempt.seed)
        np.random.seed(attempt.seed % 2**32)
        for generator, state in self.generators:
            generator.bit_generator.state = state
        item, hook, token = self.item, self.item.ihook, CURRENT.set(attempt)
        item._initrequest()
        try:
            try:
                item.session._setupstate.teardown_exact(item)
                hook.pytest_runtest_setup(item=item)
                item.runtest()
            finally:
                # Naming the parent as what comes next keeps module-scoped fixtures alive.
                hook.pytest_runtest_teardown(item=item, nextitem=item.parent)
        except BaseException as error:
            return error
        finally:
            CURRENT.reset(token)
        return None


class _Driver(Generic[T]):
    def __init__(self, body: Callable[[list[Test]], T]) -> None:
        self.body = body
        self.problems: list[str] = []
        self.outcome: list[T] = []
        self.error: BaseException | None = None
        self.working_folder = os.getcwd()

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        """pytest has noted where it was started, and the tests' own code is about to run."""
        os.chdir(self.working_folder)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.option.verbose = 0  # pytest 8 reads this even without its terminal

    def pytest_exception_interact(self, node: pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo is not None
        error = call.excinfo.value
        self.problems.append(_collection_problem(node.path, error.__cause__ or error))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if self.problems:
                raise UserError("\n".join(self.problems))
            self.outcome.append(self.body([_test(item) for item in session.items]))
        except BaseException as error:
            self.error = error
        return True


def with_tests(folder: Path, files: list[str], body: Callable[[list[Test]], T]) -> T:
    """Calls `body` with the tests in those files, inside a pytest session that no outside setting can reach."""
    present = [name for name in files if (folder / name).is_file()]
    if not present:
        return body([])
    driver = _Driver(body)
    options = ["-c", os.devnull, "--rootdir=.", "--confcutdir=.", "-s", "--strict-markers"]
    options += [f"-pno:{name}" for name in _PYTEST_PLUGINS_LEFT_OUT.split()]
    # pytest reads the brackets in a path such as "hw [1]" as parameters, so it gets bare names.
    with contextlib.chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
        patch.setattr(sys, "path", list(sys.path))
        for variable in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
            patch.delenv(variable, raising=False)
        # Left alone, pytest reads the file list of every installed package, looking for plugins.
        patch.setattr(pytest.Config, "_mark_plugins_for_rewrite", lambda *args, **kwargs: None, raising=False)
        pytest.main([*options, *present], plugins=[plugin, driver])
    for name in files:
        sys.modules.pop(Path(name).stem, None)
    if driver.error:
        raise driver.error
    if not driver.outcome:
        raise UserError("\n".join(driver.problems) or f"pytest could not load the tests in {folder}.")
    return driver.outcome[0]


def _collection_problem(path: Path, error: BaseException) -> str:
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 1
    return f"{path}:{line}: the tests can't be loaded. {type(error).__name__}: {error}"


def _test(item: Any) -> Test:
    where = f"{item.path}:{item.location[1] + 1}"
    marker = item.get_closest_marker("question")
    if marker is None or len(marker.args) != 1 or not isinstance(marker.args[0], str):
        raise UserError(f'{where}: {item.name} needs `@pytest.mark.question("id")`, with one question\'s id.')
    if unknown := set(marker.kwargs) - {"weight", "hint", "title", "required"}:
        raise UserError(f"{where}: `question` takes `weight`, `hint`, `title` and `required`, not `{min(unknown)}`.")
    public = item.path.name == PUBLIC
    weight = marker.kwargs.get("weight", 0 if public else 1)
    if not isinstance(weight, int | float) or not 0 <= weight < math.inf:
        raise UserError(f"{where}: a test's weight is a number, 0 or more, not {weight!r}.")
    if inspect.iscoroutinefunction(item.obj) or inspect.isgeneratorfunction(item.obj):
        raise UserError(f"{where}: {item.name} would never run. A test is a plain function.")
    summary = (inspect.getdoc(item.obj) or "").split("\n\n")[0]
    title = marker.kwargs.get("title") or " ".join(summary.split()) or item.originalname[5:].replace("_", " ")
    generators = [value for value in vars(item.module).values() if isinstance(value, np.random.Generator)]
    states = tuple((generator, copy.deepcopy(generator.bit_generator.state)) for generator in generators)
    hint, required = marker.kwargs.get("hint", ""), bool(marker.kwargs.get("required"))
    name = f"{item.path.name}::{item.nodeid.partition('::')[2]}"
    return Test(name, title, marker.args[0], weight, hint, public, required, _measures(item), where, item, states)


def _measures(item: Any) -> bool:
    unread, pending = dict(vars(item.module)), [item.obj.__code__]
    while pending:
        code = pending.pop()
        if {"classification_target", "regression_target"}.intersection(code.co_names):
            return True
        called = (unread.pop(name, None) for name in code.co_names)
        pending += [function.__code__ for function in called if inspect.isfunction(function)]
        pending += filter(inspect.iscode, code.co_consts)
    return False

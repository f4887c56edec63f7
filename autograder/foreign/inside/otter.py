"""Stands in for the `otter` package, whose checks only say where a question is judged."""

import sys
import types
from collections.abc import Callable
from typing import Any

import autograder


class Notebook:
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    def check(self, question: str, *args: Any, **kwargs: Any) -> None:
        autograder.check(question)

    def __getattr__(self, name: str) -> Callable[..., None]:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *args, **kwargs: None


def test_case(*args: Any, **kwargs: Any) -> Callable[[Any], Any]:
    return lambda function: function


def _install() -> None:
    members = {"Notebook": Notebook, "test_case": test_case, "__path__": [], "__version__": "7"}
    for name in ("otter", "otter.check", "otter.check.notebook", "otter.test_files", "otter.test_files.exception_test"):
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(members)
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)


_install()

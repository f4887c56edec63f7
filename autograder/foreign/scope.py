"""The names that a converted test sees in the judge: its own, then the notebook's."""

import builtins
import collections
import functools
import importlib
import importlib.util
import operator
import re
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from autograder.foreign.inside import state
from autograder.foreign.inside.steps import TEST_FILE, compiled
from autograder.foreign.records import Script
from autograder.foreign.remote import Refuted, Remote, RemoteNotebook

# These tell of the process that they are in, so a test gets the notebook's own.
_NOTEBOOKS_OWN = ("matplotlib", "pylab", "inspect", "os", "pathlib", "glob", "IPython", "otter", "__main__")
_RANDOM = re.compile("rand|seed|sample")
_BROADCASTING = {
    "numpy": ("allclose", "isclose"),
    "numpy.testing": ("assert_allclose", "assert_equal", "assert_array_equal", "assert_almost_equal"),
}


class Scope:
    """`names` are a test's globals. What it doesn't set itself comes through its built-ins."""

    def __init__(self) -> None:
        self.notebook = RemoteNotebook()
        self._modules: dict[str, types.ModuleType] = {}
        self._builtins = vars(builtins) | {"__import__": self._import, "type": _Type}
        for function in (isinstance, issubclass, hasattr, callable, dir, vars):
            self._builtins[function.__name__] = functools.partial(self._inspect, function)
        self._builtins["globals"] = self._builtins["locals"] = self._visible
        self.names: dict[str, Any] = {"__name__": TEST_FILE, "__notebook__": self.notebook}

    def prepare(self, script: Script) -> None:
        self._script = script
        ours = {name: value for name, value in self._builtins.items() if name not in script.names}
        self.names["__builtins__"] = _Lookup(ours, self.notebook, self._builtins)
        self._share_randomness(script.text)
        if any(step.want.strip() not in ("", "True", "False") for step in script.steps):
            self.notebook.share(state.FORMATTING)

    def _share_randomness(self, source: str) -> None:
        if _RANDOM.search(source):
            self.notebook.share(state.RANDOMNESS)

    def _visible(self) -> Any:
        return collections.ChainMap(sys._getframe(1).f_locals, self.names, self.notebook)  # type: ignore[arg-type]

    def _inspect(self, function: Callable[..., Any], *args: Any) -> Any:
        if not args:
            return self._visible() if function is vars else sorted(self._visible())
        classes = args[-1] if type(args[-1]) is tuple else args[-1:]
        if any(type(each) is Remote for each in (args[0], *classes)):
            return self.notebook.ask(function, *args)
        return function(*args)

    def _import(self, name: str, _globals: Any = None, _locals: Any = None, parts: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        is_the_notebooks = top in (*_NOTEBOOKS_OWN, *self._script.written_modules)
        if not is_the_notebooks and Path(f"{name}.py").is_file():
            return self._supplied_module(name)
        if not is_the_notebooks and Path(top).is_dir() and any(Path(top).glob("*.py")):
            self.notebook.give_up(f"the test imports the package `{top}`")
        if is_the_notebooks or not (top in sys.modules or importlib.util.find_spec(top)):
            return self.notebook.ask(importlib.__import__, name, None, None, parts or ())
        module = builtins.__import__(name, None, None, parts, level)
        _refuse_empty_arrays()
        return module

    def _supplied_module(self, name: str) -> types.ModuleType:
        """Staff's own copy, which runs as part of the test."""
        if name not in self._modules:
            module = self._modules[name] = types.ModuleType(TEST_FILE)
            vars(module).update(__builtins__=self._builtins, __file__=f"{name}.py")
            source = importlib.util.decode_source(Path(f"{name}.py").read_bytes())
            self._share_randomness(source)
            exec(compiled(source, "exec"), vars(module))
        return self._modules[name]


class _Lookup(dict[str, Any]):
    def __init__(self, ours: dict[str, Any], *others: Any) -> None:
        super().__init__(ours)
        self._others = collections.ChainMap(*others)

    def __missing__(self, name: str) -> Any:
        return self._others[name]


class _TypeOf(type):
    """Makes `type(handle)` give the class of the object behind it."""

    def __call__(cls, *args: Any) -> Any:
        if len(args) != 1 or type(args[0]) is not Remote:
            return type(*args)
        kind = args[0]._notebook.ask(type, args[0])
        module, name = kind._notebook.ask(operator.attrgetter("__module__", "__name__"), kind)
        is_a_library = module.partition(".")[0] not in (*_NOTEBOOKS_OWN, "autograder")
        ours = vars(sys.modules[module]).get(name) if is_a_library and module in sys.modules else None
        return ours if isinstance(ours, type) else kind

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, type)


class _Type(metaclass=_TypeOf):
    pass


def _refuse_empty_arrays() -> None:
    """NumPy finds an empty array close to anything. In the judge, that is made a failure."""
    for module, names in _BROADCASTING.items():
        for name in names if module in sys.modules else ():
            function = getattr(sys.modules[module], name)
            if not hasattr(function, "refuses_empty"):
                setattr(sys.modules[module], name, _refusing_empty(function))


def _refusing_empty(compare: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(compare)
    def careful(*args: Any, **kwargs: Any) -> Any:
        outcome = compare(*args, **kwargs)
        sides = [np.asarray(side, object) for side in args[:2]]
        # "All of these are 0" is often meant to hold when there are none.
        if any(side.size == 0 for side in sides) and any(side.ndim and side.size or side.any() for side in sides):
            raise Refuted("The result is empty.")
        return outcome

    careful.refuses_empty = True  # type: ignore[attr-defined]
    return careful

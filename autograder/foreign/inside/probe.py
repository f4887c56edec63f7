"""Runs a case's steps beside the notebook's variables. Converted code reaches this module as `__grading__`."""

import builtins
import io
import marshal
import random
import sys
import traceback
import types
from collections.abc import Callable, ItemsView, KeysView
from typing import Any, NoReturn

import numpy as np

import autograder
from autograder.foreign.inside import pristine
from autograder.foreign.inside.operands import is_plain, paired, vet

# A notebook that patches a built-in doesn't patch ours.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]
__all__ = ["paired", "vet"]

_MAX_OUTPUT = 2**20
_MAX_PARTS = 50_000
_loads, _format_exception = marshal.loads, traceback.format_exception_only
_this = sys.modules[__name__]
_shell_names = dict(vars(sys.modules["__main__"]))

held: tuple[Any, ...] = ()  # the student's values in the current comparison
_now = types.SimpleNamespace(scope={}, library=(), patches=False, absent=False, resume=[])
_given: dict[str, Any] = {}
_begun: list[int] = []
_file_scope: dict[str, Any] = {}
_prelude_run: set[bytes] = set()


class _Capture(io.TextIOBase):
    """What an example printed: all of it, and only what the example's own code printed."""

    def __init__(self) -> None:
        self.everything, self.own = io.StringIO(), io.StringIO()

    def write(self, text: str) -> int:
        self.everything.write(text[: max(0, _MAX_OUTPUT - self.everything.tell())])
        return len(text)


def seed(number: int, variable: str | None) -> None:
    """otter's seeding, before each cell."""
    if variable:
        vars(sys.modules["__main__"])[variable] = number
    else:
        np.random.seed(number)
        random.seed(number)


def restart(absent: bool) -> None:
    """Begins the next of several notebooks with none of the last one's names."""
    names = vars(sys.modules["__main__"])
    names.clear()
    names.update(_shell_names)
    _now.absent = absent


def check(question: str) -> None:
    autograder.check(question)


def mark() -> None:
    """Notes the state that the judge resets before each test, since these tests expect to carry on from it."""
    saved: list[tuple[Callable[[Any], Any], Any]] = [
        (random.setstate, random.getstate()),
        (np.random.set_state, np.random.get_state()),
        (lambda settings: np.seterr(**settings), np.geterr()),
    ]
    if torch := sys.modules.get("torch"):
        saved.append((torch.set_rng_state, torch.get_rng_state()))
    if _begun and (helpers := sys.modules.get("matplotlib._pylab_helpers")):
        saved.append((helpers.Gcf.figs.update, dict(helpers.Gcf.figs)))
    _now.resume = saved


def given(path: str) -> Any:
    """A library object or built-in, whatever the notebook has bound to its name."""
    if path not in _given:
        _given[path] = pristine.resolve(path)
    return _given[path]


def intact(path: str) -> Callable[..., Any]:
    """A library function that is put back as it is called, since working out its arguments ran the student's code."""

    def call(*args: Any, **kwargs: Any) -> Any:
        if not _now.patches:
            pristine.restore((path,))
        return pristine.resolve(path)(*args, **kwargs)

    return call


def sound(value: Any, method: str) -> Any:
    """Returns the value, once the library's own version of that method is back in place."""
    if not _now.patches:
        pristine.restore_methods(type(value), (method,))
    return vet(value) if method == "equals" else value


def say(*args: Any, **kwargs: Any) -> None:
    """The test's own `print`."""
    print(*args, **kwargs)
    if isinstance(sys.stdout, _Capture) and kwargs.get("file") in (None, sys.stdout):
        kwargs["file"] = sys.stdout.own
        print(*args, **kwargs)


def complain(*args: Any, **kwargs: Any) -> NoReturn:
    """In nbgrader, a test can fail by printing to standard error."""
    raise AssertionError(" ".join(map(str, args)))


def begin(
    names: dict[str, Any],
    number: int,
    needs: list[int],
    scope: str,
    reads: tuple[str, ...],
    library: tuple[str, ...],
    patches: bool,
    prelude: list[bytes],
) -> list[int] | bool:
    """Starts a case, unless it must wait for some of `needs`, or its notebook is absent. It returns which."""
    if waiting := _now.absent or [other for other in needs if other not in _begun]:
        return waiting
    _begun.append(number)
    _given.clear()
    _now.library, _now.patches = library, patches
    pristine.restore(library)
    for put_back, state in _now.resume:
        put_back(state)
    if scope == "file":
        _file_scope.update(__grading__=_this, __name__="builtins")
        for code in prelude:
            if code not in _prelude_run:
                exec(_loads(code), _file_scope)
                _prelude_run.add(code)
        _now.scope = _file_scope | {name: names if name == "env" else names.get(name) for name in reads}
    else:
        _now.scope = names if scope == "shared" else dict(names)
    return []


def _run(code: bytes) -> Any:
    if not _now.patches:
        pristine.restore(_now.library)
    _now.scope["__grading__"] = _this
    try:
        return eval(_loads(code), _now.scope)
    finally:
        mark()


def run(names: dict[str, Any], code: bytes) -> None:
    _run(code)


def score(names: dict[str, Any], code: bytes) -> float | None:
    """The value, if Jupyter would show it as a bare number."""
    value = _run(code)
    return float(value) if type(value) in (int, float) else None


def operands(names: dict[str, Any], code: bytes, by_value: bool) -> tuple[Any, ...] | None:
    """The student's values in a comparison. Unless `by_value`, they stay here if they aren't all plain data."""
    global held
    held = tuple(map(vet, _run(code)))
    if by_value:
        return tuple(set(value) if isinstance(value, KeysView | ItemsView) else value for value in held)
    return held if is_plain(held, _MAX_PARTS) else None


def compare(names: dict[str, Any], code: bytes, as_bool: bool) -> bool | None:
    outcome = _run(code)
    return bool(outcome) if as_bool or type(outcome) in (bool, np.bool_) else None


def output(names: dict[str, Any], code: bytes, catch: bool) -> tuple[str, str, str | None]:
    """Runs a doctest example. Returns all of its output, its own, and the last line of any exception."""
    capture, raised, before = _Capture(), None, (sys.stdout, sys.displayhook)
    sys.stdout, sys.displayhook = capture, lambda value: None if value is None else say(repr(value))
    try:
        _run(code)
    except Exception as error:
        if not catch:
            raise
        raised = next(line for line in _format_exception(error) if not line.startswith(" "))
    finally:
        sys.stdout, sys.displayhook = before
    return capture.everything.getvalue(), capture.own.getvalue()[:_MAX_OUTPUT], raised


def cheap_to_fetch(names: dict[str, Any], wanted: tuple[str, ...], missing_too: bool) -> list[str]:
    present = [name for name in wanted if missing_too or name in names]
    return [name for name in present if not hasattr(type(names.get(name)), "__len__") or is_plain(names[name], 1000)]

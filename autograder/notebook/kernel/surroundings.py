"""Stand-ins for whatever would install something, wait for a person, or need Colab or a screen."""

import builtins
import functools
import getpass
import itertools
import pdb
import re
import sys
import types
from collections.abc import Callable
from typing import Any

import IPython.core.debugger

from autograder.notebook.kernel import paths, repairs
from autograder.notebook.kernel.repairs import Repair
from autograder.notebook.kernel.shell import Shell

_FOR_A_SCREEN = ("matplotlib", "pdb", "pinfo", "pinfo2", "tensorboard")
_INSTALLERS = ("pip", "conda", "mamba", "micromamba", "uv")
_MAX_INPUTS = 1000


def install(shell: Shell) -> None:
    _replace_magics(shell)
    _never_wait()
    _add_colab()
    builtins.get_ipython = shell.get_ipython  # type: ignore[attr-defined]
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    shell.user_ns.pop("open", None)  # IPython's wrapper holds the `open` that repairs no paths


def skip_autoreload(shell: Shell) -> None:
    """It is slow, and has nothing to do unless the notebook writes modules of its own."""
    shell.extension_manager.loaded.add("autoreload")
    shell.magics_manager.magics["line"].update(autoreload=_nothing, aimport=_nothing)


def remove_colab() -> None:
    del sys.modules["google"].colab
    for name in ("google.colab", "google.colab.drive", "google.colab.files"):
        del sys.modules[name]


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass


def _passed_over(repair: Repair) -> Callable[..., None]:
    def stand_in(*args: Any, **kwargs: Any) -> None:
        repairs.record(repair)

    return stand_in


def _replace_magics(shell: Shell) -> None:
    timeit = _timed_once(shell.find_line_magic("timeit"))
    shell.magics_manager.magics["cell"]["timeit"] = timeit
    magics = shell.magics_manager.magics["line"]
    magics["timeit"] = timeit
    magics["debug"] = _passed_over(Repair.DEBUGGER)
    magics |= dict.fromkeys(_FOR_A_SCREEN, _nothing)
    magics |= dict.fromkeys(_INSTALLERS, _passed_over(Repair.INSTALL))


def _timed_once(timeit: Callable[..., Any]) -> Callable[..., Any]:
    """Left to choose its own counts, `%timeit` takes several seconds."""

    @functools.wraps(timeit)
    def once(line: str = "", *args: Any, **kwargs: Any) -> Any:
        for option in "nr":
            if not re.search(rf"(^|\s)-[a-z]*{option} *[\d{{$]", line):
                line = f"-{option} 1 {line}"
        return timeit(line, *args, **kwargs)

    return once


def _never_wait() -> None:
    asked = itertools.count(1)

    def empty_line(*args: Any, **kwargs: Any) -> str:
        repairs.record(Repair.INPUT)
        if next(asked) % _MAX_INPUTS == 0:  # ends a loop that waits for some particular answer
            raise EOFError("nobody is there to type")
        return ""

    builtins.input = getpass.getpass = empty_line
    no_debugger = _passed_over(Repair.DEBUGGER)
    sys.breakpointhook = pdb.set_trace = IPython.core.debugger.set_trace = no_debugger


def _add_colab() -> None:
    only_in_colab = _passed_over(Repair.COLAB)
    drive = _add_module("google.colab.drive", mount=only_in_colab, flush_and_unmount=only_in_colab)
    files = _add_module("google.colab.files", upload=paths.upload, download=only_in_colab)
    colab = _add_module("google.colab", drive=drive, files=files)
    try:
        import google
    except ImportError:
        google = _add_module("google", __path__=[])
    google.colab = colab  # type: ignore[attr-defined, unused-ignore]


def _add_module(name: str, **members: Any) -> types.ModuleType:
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members)
    return module

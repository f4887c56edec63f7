"""IPython as notebooks expect it, with stand-ins for whatever would wait, install or need a browser."""

import builtins
import io
import itertools
import re
import subprocess
import sys
import types
from collections.abc import Callable
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from autograder.sandbox.inside import files
from autograder.sandbox.inside.repairs import repairs

_INSTALL = re.compile(r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|uninstall|update|add)\b")
_DOWNLOAD = re.compile(r"\s*(wget|curl|gdown|git +clone)\b")
_SILENT_MAGICS = "matplotlib debug pdb pinfo pinfo2 timeit load_ext reload_ext autoreload aimport config tensorboard"
_KEPT_OUTPUT = 4000


class Tail(io.TextIOBase):
    """Standard output that keeps only its last few lines."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.text = ""
        self.buffer = io.FileIO(1, "wb", closefd=False)

    def write(self, text: str) -> int:
        self.text = (self.text + text[-_KEPT_OUTPUT:])[-_KEPT_OUTPUT:]
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        pass

    def reconfigure(self, **_: Any) -> None:
        pass

    def take(self) -> str:
        text, self.text = self.text, ""
        return text


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        pass

    def init_virtualenv(self) -> None:
        pass

    def system(self, command: str) -> None:
        print(*self.getoutput(command), sep="\n")

    def getoutput(self, command: str, split: bool = True, depth: int = 0) -> Any:
        from IPython.utils.text import SList

        # A download that failed could still empty the file that it names.
        if (download := _DOWNLOAD.match(command)) or _INSTALL.search(command):
            repairs.add("download" if download else "install")
            return SList()
        expanded = self.var_expand(command, depth=1)
        with subprocess.Popen(expanded, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
            assert process.stdout
            output = process.stdout.read(2**20)
            while process.stdout.read(2**20):
                pass
        return SList(output.decode(errors="replace").splitlines())


def _repair(code: str) -> Callable[..., None]:
    def stand_in(*args: Any, **kwargs: Any) -> None:
        repairs.add(code)

    return stand_in


def create() -> dict[str, Any]:
    """Makes the shell, and returns the notebook's namespace."""
    config = Config()
    config.HistoryManager.enabled = False
    config.DisplayFormatter.active_types = ["text/plain"]
    shell = _Shell.instance(config=config)
    magics = shell.magics_manager.magics
    magics["line"] |= dict.fromkeys(_SILENT_MAGICS.split(), lambda *_: None)
    magics["line"] |= dict.fromkeys(("pip", "conda", "mamba", "micromamba", "uv"), _repair("install"))
    magics["cell"]["timeit"] = lambda *_: None
    builtins.get_ipython = shell.get_ipython  # type: ignore[attr-defined]
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    shell.user_ns.pop("open", None)
    _never_wait()
    _colab()
    return shell.user_ns  # type: ignore[no-any-return, unused-ignore]


def _never_wait() -> None:
    import getpass
    import pdb

    import IPython.core.debugger

    asked = itertools.count()

    def no_input(*args: Any, **kwargs: Any) -> str:
        repairs.add("input")
        if next(asked) % 1000 == 999:  # ends a loop that waits for some particular answer
            raise EOFError("nobody is there to type")
        return ""

    builtins.input = getpass.getpass = no_input
    sys.breakpointhook = pdb.set_trace = IPython.core.debugger.set_trace = _repair("debugger")


def _colab() -> None:
    stand_ins: dict[str, dict[str, Any]] = {
        "drive": {"mount": _repair("colab"), "flush_and_unmount": _repair("colab")},
        "files": {"upload": files.upload, "download": _repair("colab")},
    }
    colab = sys.modules["google.colab"] = types.ModuleType("google.colab")
    for name, functions in stand_ins.items():
        module = sys.modules[f"google.colab.{name}"] = types.ModuleType(f"google.colab.{name}")
        vars(module).update(functions)
        setattr(colab, name, module)
    try:
        import google
    except ImportError:
        google = sys.modules["google"] = types.ModuleType("google")
        google.__path__ = []
    google.colab = colab  # type: ignore[attr-defined, unused-ignore]

"""IPython's own shell, with nothing shown, and with a listener for statements and errors."""

import ast
import contextlib
import fnmatch
import itertools
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.inputtransformer2 import TransformerManager
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.syspathcontext import prepended_to_syspath
from IPython.utils.text import SList
from traitlets.config import Config

from autograder.notebook.kernel import repairs
from autograder.notebook.kernel.repairs import Repair
from autograder.notebook.read import read_notebook

_INSTALL = re.compile(r"\b(pip3?|conda|mamba|uv|apt|apt-get)\b.*\b(install|uninstall|update|add)\b")
_DOWNLOAD = re.compile(r"\s*(wget|curl|gdown|git +clone)\b")
_ESCAPE = re.compile(r"[%!?]|^[\s\\]*[,;/]")  # a line of IPython's own syntax has one
_MAX_COMMAND_OUTPUT = 2**20


class Listener(Protocol):
    def name_code(self, source: str, part: int) -> str:
        """The file name that this code is to have in tracebacks."""

    def statement_starts(self, node: ast.stmt, code_name: str) -> None: ...

    def code_fails(self, error: BaseException) -> None: ...


class _Compiler(CachingCompiler):
    listener: Listener
    parts = itertools.count()

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.listener.name_code(raw_code, next(self.parts))


class _Transformer(TransformerManager):
    def do_token_transforms(self, lines: list[str]) -> Any:
        # IPython splits a cell into tokens to find its magics, which is slow, and most have none.
        if any(map(_ESCAPE.search, lines)):
            return super().do_token_transforms(lines)
        return lines


class _Display(DisplayHook):
    """Keeps a cell's value in `_` and `Out`."""

    def compute_format_data(self, result: Any) -> tuple[dict[str, str], dict[str, Any]]:
        # Nobody reads it, and a table is slow to format. The student's own `__repr__` is run.
        if type(result).__module__ == "__main__":
            return super().compute_format_data(result)  # type: ignore[no-any-return, unused-ignore]
        return {"text/plain": ""}, {}

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, *args: Any, **kwargs: Any) -> None:
        pass


class _Store(dict[str, bytes]):
    """The database of `%store` and `%cd`, in memory instead of the user's profile."""

    def __setitem__(self, key: str, value: Any) -> None:
        super().__setitem__(key, pickle.dumps(value))

    def __getitem__(self, key: str) -> Any:
        return pickle.loads(super().__getitem__(key))

    def get(self, key: str, default: Any = None) -> Any:
        if key in self:
            return self[key]
        return default

    def keys(self, pattern: str = "*") -> Any:
        return fnmatch.filter(self, pattern)


class Shell(InteractiveShell):
    listener: Listener

    @classmethod
    def create(cls) -> "Shell":
        config = Config()
        config.HistoryManager.hist_file = ":memory:"
        config.DisplayFormatter.active_types = ["text/plain"]
        shell: Shell = cls.instance(
            config=config,
            compiler_class=_Compiler,
            displayhook_class=_Display,
        )
        shell.db = _Store()
        shell.input_transformer_manager = _Transformer()
        shell.extension_manager.load_extension("storemagic")
        return shell

    def listen(self, listener: Listener) -> None:
        self.listener = _Compiler.listener = listener

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        **rest: Any,
    ) -> bool:
        """Runs a cell's statements up to the first error, and returns whether there was one."""
        for node in nodelist:
            self.listener.statement_starts(node, cell_name)
            shown = "none"
            if node is nodelist[-1] or interactivity == "all":
                shown = interactivity
            if await super().run_ast_nodes([node], cell_name, interactivity=shown, **rest):
                return True
        return False

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        if isinstance(error, BaseException):
            self.listener.code_fails(error)

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def safe_execfile_ipy(self, fname: Any, *args: Any, **kwargs: Any) -> None:
        """`%run other.ipynb`. IPython's own reads it with nbformat, whose import takes a second."""
        path = Path(fname).expanduser()
        if path.suffix != ".ipynb":
            return super().safe_execfile_ipy(fname, *args, **kwargs)  # type: ignore[no-any-return, unused-ignore]
        with prepended_to_syspath(str(path.absolute().parent)):
            for cell in read_notebook(path.name, path.read_bytes()):
                if cell.kind == "code":
                    self.run_cell(cell.source, silent=True, shell_futures=False).raise_error()

    def system(self, command: str) -> None:
        """`!command`. IPython's own needs a terminal."""
        print(self._run_command(self.var_expand(command, depth=1)), end="")

    def getoutput(self, command: str, split: bool = True, depth: int = 0) -> Any:
        """`lines = !command`."""
        output = self._run_command(self.var_expand(command, depth=depth + 1))
        if split:
            return SList(output.splitlines())
        return output

    def _run_command(self, command: str) -> str:
        if _DOWNLOAD.match(command):  # one that failed could still empty the file that it names
            repairs.record(Repair.DOWNLOAD)
            return ""
        if _INSTALL.search(command):
            repairs.record(Repair.INSTALL)
            return ""
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        with subprocess.Popen(command, shell=True, **pipes) as process:  # type: ignore[call-overload]
            output: bytes = process.stdout.read(_MAX_COMMAND_OUTPUT)
            while process.stdout.read(_MAX_COMMAND_OUTPUT):
                pass
        self.user_ns["_exit_code"] = process.returncode
        return output.decode(errors="replace")

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def init_virtualenv(self) -> None:
        pass

    # IPython 9 keeps all printed text, and a formatted traceback of each error, for `%notebook`.

    @contextlib.contextmanager
    def _tee(self, channel: str) -> Iterator[None]:
        yield

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

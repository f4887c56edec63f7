"""Acts on a library at the moment it is imported, so that nobody pays for importing it early."""

import copy
import importlib.util
import sys
import types
from collections.abc import Callable
from typing import Any


class WhenImported:
    """A finder for sys.meta_path that calls back once a module has been imported."""

    def __init__(self, module: str, then: Callable[[], None]) -> None:
        self._module, self._then = module, then

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name != self._module:
            return None
        self._module = ""
        spec = importlib.util.find_spec(name)
        if spec and spec.loader:
            loader = spec.loader = copy.copy(spec.loader)
            execute = loader.exec_module

            def execute_then(module: types.ModuleType) -> None:
                execute(module)
                if "." in name:
                    setattr(sys.modules[name.rpartition(".")[0]], name.rpartition(".")[2], module)
                self._then()

            loader.exec_module = execute_then  # type: ignore[method-assign]
        return spec

"""The working folder, the error settings and the built-ins of a notebook."""

import builtins
import contextlib
import os
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

# A copy, which is out of reach of a notebook's patches.
__builtins__ = dict(vars(builtins))  # type: ignore[assignment]

_SET_BY_IPYTHON = ("_", "get_ipython", "display", "exit", "quit")


@dataclass(frozen=True)
class Settings:
    """What a cell or a test can leave switched on for whatever runs next."""

    folder: str
    numpy_errors: dict[str, Any]
    warning_filters: tuple[Any, ...]
    built_ins: dict[str, Any]

    @classmethod
    def now(cls) -> "Settings":
        try:
            folder = os.getcwd()
        except OSError:  # it has been deleted
            folder = ""
        return cls(folder, dict(np.geterr()), tuple(warnings.filters), dict(vars(builtins)))

    def restore(self) -> None:
        vars(builtins).update(self.built_ins)
        np.seterr(**self.numpy_errors)
        warnings.resetwarnings()
        warnings.filters[:] = self.warning_filters  # type: ignore[index]
        with contextlib.suppress(OSError):
            os.chdir(self.folder)

    def could_break(self, usual: "Settings") -> bool:
        """Whether code that works under the usual settings might fail under these."""
        if self.folder != usual.folder or "raise" in self.numpy_errors.values():
            return True
        for name, value in usual.built_ins.items():
            if self.built_ins.get(name) is not value and name not in _SET_BY_IPYTHON:
                return True
        added = [rule for rule in self.warning_filters if rule not in usual.warning_filters]
        return any(action == "error" for action, *_ in added)

"""An exception in the notebook, as the sandbox described it, and the words for it."""

import builtins
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.sandbox.channel import Malformed

EXHAUSTED = {
    "memory": "ran out of memory",
    "disk": "wrote more to disk than the limit allows",
    "processes": "started too many processes or threads",
    "files": "opened too many files",
}


@dataclass(frozen=True)
class Fault:
    kind: type[BaseException]
    text: str  # the student's own words, so never shown for a hidden test
    cell: int
    line: int
    name: str  # the missing variable or package; it is a word of the notebook's, or empty
    cause: str
    trace: str

    @classmethod
    def read(cls, fields: Any, sources: dict[int, str]) -> "Fault":
        match fields:
            case (str(kind), str(text), int(cell), int(line), str(name), str(cause), str(trace)):
                found = np.linalg.LinAlgError if kind == "LinAlgError" else getattr(builtins, kind, None)
                known = found if isinstance(found, type) and issubclass(found, BaseException) else Exception
                if cell not in sources or not 0 < line <= sources[cell].count("\n") + 1:
                    cell = line = 0
                name = name if len(name) < 80 and any(name in source for source in sources.values()) else ""
                return cls(known, printable(text[:1000]), cell, line, name, cause, printable(trace[:2000]))
        raise Malformed("an error report that can't be read")

    @property
    def place(self) -> str:
        return f" Cell {self.cell}, line {self.line}." if self.cell else ""

    def explain(self, *, in_full: bool) -> str:
        """One or two sentences. Without `in_full` they hold nothing that the student's code chose to say."""
        if self.cause == "network":
            return f"Your code tried to download something, and there is no network during grading.{self.place}"
        if self.cause in EXHAUSTED:
            return f"Your code {EXHAUSTED[self.cause]}.{self.place}"
        if self.kind is NotImplementedError:
            return f"Not written yet: the code still raises NotImplementedError.{self.place}"
        if self.kind is SystemExit:
            return f"Your code called exit().{self.place}"
        if self.kind is ModuleNotFoundError and self.name:
            return f"The package `{self.name}` is not installed for grading.{self.place}"
        if issubclass(self.kind, NameError) and self.name and not in_full:
            return f"Your code raised NameError: `{self.name}` is not defined.{self.place}"
        return f"Your code raised {self.text.rstrip('.') if in_full else self.kind.__name__}.{self.place}"

    def as_exception(self) -> Exception:
        """The same built-in exception, for `pytest.raises`. One that would end a test run is an ordinary one."""
        kind = self.kind if issubclass(self.kind, Exception) else Exception
        plain = next(
            base for base in kind.__mro__ if not base.__name__.endswith(("codeError", "TranslateError", "Group"))
        )
        error: Exception = plain(self.text.partition(": ")[2])
        error.__dict__["fault"] = self
        return error


def fault_behind(error: BaseException | None) -> Fault | None:
    return vars(error).get("fault") if error else None


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()

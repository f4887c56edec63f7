"""An exception in the student's code, as far as it can be believed, and the words for it."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.notebook.kernel.messages import Raised
from autograder.notebook.location import Location

EXHAUSTED = {
    "memory": "ran out of memory",
    "disk": "wrote more to disk than the limit allows",
    "processes": "started too many processes or threads",
    "files": "opened too many files",
}


@dataclass(frozen=True)
class Sources:
    """The student's code, as it was submitted."""

    cells: Mapping[int, str] = field(default_factory=dict)
    modules: Mapping[str, str] = field(default_factory=dict)

    def has_line(self, place: Location) -> bool:
        text = self.modules.get(place.file) if place.file else self.cells.get(place.cell)
        return text is not None and 0 < place.line <= text.count("\n") + 1

    def has_word(self, word: str) -> bool:
        texts = [*self.cells.values(), *self.modules.values()]
        return len(word) < 80 and any(word in text for text in texts)


@dataclass(frozen=True)
class Fault:
    kind: type[BaseException]
    text: str  # the student's own words, so never shown for a hidden test
    location: Location
    name: str  # the missing variable, package or file: a word of the student's code, or empty
    cause: str
    trace: str

    @classmethod
    def read(cls, raised: Raised, sources: Sources) -> "Fault":
        """Drops a place or name that is not in the student's code. It could spell a secret."""
        location = Location(raised.file, 0 if raised.file else raised.cell, raised.line)
        return cls(
            kind=_exception_class(raised.kind),
            text=printable(raised.text[:1000]),
            location=location if sources.has_line(location) else Location(),
            name=raised.name if sources.has_word(raised.name) else "",
            cause=raised.cause,
            trace=printable(raised.trace[:2000]),
        )

    @property
    def is_unfinished(self) -> bool:
        """Whether it came of an answer that is still the handout's stub."""
        return self.kind is NotImplementedError or "'ellipsis'" in self.text

    @property
    def lacks_surroundings(self) -> bool:
        """Whether a package, a file or the network was missing."""
        return issubclass(self.kind, ImportError | OSError) or self.cause == "network"

    def explain(self, *, in_full: bool) -> str:
        """Without `in_full`, it holds nothing that the student's code chose to say."""
        if self.location:
            return f"{self._what_happened(in_full)} {self.location}."
        return self._what_happened(in_full)

    def _what_happened(self, in_full: bool) -> str:
        if self.cause == "network":
            return "Your code tried to download something, and there is no network during grading."
        if self.cause in EXHAUSTED:
            return f"Your code {EXHAUSTED[self.cause]}."
        if self.kind is NotImplementedError:
            return "Not written yet: the code still raises NotImplementedError."
        if self.kind is SystemExit:
            return "Your code called exit()."
        if self.kind is ModuleNotFoundError and self.name:
            return f"The package `{self.name}` is not installed for grading."
        if in_full:
            return f"Your code raised {self.text.rstrip('.')}."
        if issubclass(self.kind, NameError) and self.name:
            return f"Your code raised NameError: `{self.name}` is not defined."
        return f"Your code raised {self.kind.__name__}."

    def as_exception(self) -> Exception:
        """The nearest built-in exception that a test can catch, for `pytest.raises`."""
        error = plain_exception(self.kind, self.text.partition(": ")[2])
        vars(error)["fault"] = self
        return error


def plain_exception(kind: type[BaseException], message: str) -> Exception:
    """An exception of the nearest class that is made from a message alone."""
    for base in kind.__mro__:
        needs_more = base.__name__.endswith(("codeError", "TranslateError", "Group"))
        is_known = base.__module__ == "builtins" or base.__name__ == "LinAlgError"
        if issubclass(base, Exception) and is_known and not needs_more:
            return base(message)
    return Exception(message)


def _exception_class(name: str) -> type[BaseException]:
    if name == "LinAlgError":
        from numpy.linalg import LinAlgError

        return LinAlgError
    found = getattr(builtins, name, None)
    if isinstance(found, type) and issubclass(found, BaseException):
        return found
    return Exception


def fault_behind(error: BaseException | None) -> Fault | None:
    """The student's exception that this one stands for, if any."""
    if error is None:
        return None
    return vars(error).get("fault")


def printable(text: str) -> str:
    return text.encode(errors="replace").decode()

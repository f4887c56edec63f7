"""How one question's public tests went."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """One test."""

    passed: bool
    title: str
    message: str = ""
    hint: str = ""
    too_slow: bool = False
    unanswered: bool = False  # the question's own answer is not written yet
    missing: str = ""  # the name that was not defined
    names: frozenset[str] = frozenset()  # those that the test read
    file_error: bool = False


@dataclass(frozen=True)
class Checked:
    title: str
    lines: tuple[Line, ...] = ()
    remark: str = ""

    @property
    def passes(self) -> int:
        return sum(line.passed for line in self.lines)

    @property
    def all_passed(self) -> bool:
        return self.passes == len(self.lines)

    @property
    def is_unanswered(self) -> bool:
        return any(line.unanswered for line in self.lines)

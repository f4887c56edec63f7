"""A place in a student's code."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    file: str = ""  # a module that was submitted with the notebook; empty for the notebook itself
    cell: int = 0  # counted from 1 over all cells, Markdown included; 0 in a module
    line: int = 0  # counted from 1; 0 if the place is not known

    def __bool__(self) -> bool:
        return self.line > 0

    def __str__(self) -> str:
        if self.file:
            return f"{self.file}, line {self.line}"
        return f"Cell {self.cell}, line {self.line}"

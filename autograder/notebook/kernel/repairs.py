"""The ways in which a notebook's surroundings are stood in for, and a list of those just used."""

import enum

from autograder.notebook.kernel.messages import Repaired


class Repair(enum.StrEnum):
    INSTALL = "install"
    DOWNLOAD = "download"
    UPLOAD = "upload"
    FOLDER = "folder"
    FILE = "file"
    INPUT = "input"
    DEBUGGER = "debugger"
    COLAB = "colab"
    WITHHELD = "withheld"  # a path was not found, which only the forgiving run would repair


_made: dict[Repaired, None] = {}


def record(repair: Repair, file: str = "") -> None:
    _made[Repaired(repair.value, file)] = None


def take() -> list[Repaired]:
    made = list(_made)
    _made.clear()
    return made

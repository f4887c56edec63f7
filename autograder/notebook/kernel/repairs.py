"""The ways in which a notebook's surroundings are stood in for, and a list of those just used."""

import enum
import re

from autograder.notebook.kernel.messages import Repaired

_ASKS_FOR_COLAB = re.compile(r"^(?!from |import )[^#\n]*google\.colab", re.MULTILINE)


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


def asks_about_colab(source: str) -> bool:
    """Whether the code names Colab other than in a plain import, as it does to find out where it is.

    The faithful run of such a notebook has no Colab, like a kernel. The forgiving run has.
    """
    return bool(_ASKS_FOR_COLAB.search(source))


def record(repair: Repair, file: str = "") -> None:
    _made[Repaired(repair.value, file)] = None


def take() -> list[Repaired]:
    made = list(_made)
    _made.clear()
    return made

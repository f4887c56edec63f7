"""Finds the notebook that is open in this kernel, and checks it."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from autograder.errors import UserError
from autograder.notebook.read import read_notebook
from autograder.student.rehearsal import check_cells, check_file

_UNKNOWN = (
    "This editor doesn't say which file is open. Save the notebook, and run this in a terminal:\n"
    "  python -m autograder check YOUR_NOTEBOOK.ipynb"
)


def check_open_notebook(names: dict[str, Any]) -> None:
    try:
        if "google.colab" in sys.modules:
            check_cells(read_notebook("The notebook", _from_colab()), Path.cwd())
        else:
            path = _saved_file(names)
            print(f"Checking {path.name} as it was last saved.\n")
            check_file(path)
    except UserError as error:
        print(error)


def _from_colab() -> bytes:
    """Colab keeps the notebook on Drive, so a file of the same name here is the blank handout."""
    from google.colab import _message

    reply = _message.blocking_request("get_ipynb", timeout_sec=30)
    if reply is None:
        raise UserError("Colab didn't hand over the notebook. Keep this tab open, and try again.")
    return json.dumps(reply["ipynb"]).encode()


def _saved_file(names: dict[str, Any]) -> Path:
    """VS Code and Jupyter each tell the kernel. Jupyter's path may start at the server's folder."""
    told = names.get("__vsc_ipynb_file__"), names.get("__session__"), os.getenv("JPY_SESSION_NAME")
    for path in map(Path, filter(None, told)):
        for candidate in (path, Path(path.name)):
            if candidate.is_file():
                return candidate
    raise UserError(_UNKNOWN)

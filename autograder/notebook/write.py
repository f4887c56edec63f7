"""Writes cells as a notebook file. The same cells always give the same bytes."""

import json
from typing import Any

from autograder.notebook.cells import Cell, Image, Notebook

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def write_notebook(notebook: Notebook) -> bytes:
    cells = [_cell(number, cell) for number, cell in enumerate(notebook, 1)]
    document = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1, ensure_ascii=False).encode() + b"\n"


def _cell(number: int, cell: Cell) -> dict[str, Any]:
    written: dict[str, Any] = {
        "cell_type": cell.kind,
        "id": f"cell-{number}",
        "metadata": {},
        "source": cell.source.splitlines(keepends=True),
    }
    if cell.kind == "code":
        written["execution_count"] = None
        written["outputs"] = list(map(_output, cell.images))
    return written


def _output(image: Image) -> dict[str, Any]:
    return {"output_type": "display_data", "data": {image.mime: image.base64}, "metadata": {}}

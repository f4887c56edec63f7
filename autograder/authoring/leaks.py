"""Looks in a handout for solution code, answer keys and held-out rows."""

import ast
import csv
import io
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np

from autograder.authoring.build import PUBLIC_TESTS
from autograder.course.assignment import Assignment
from autograder.course.bundle import secret_files
from autograder.course.markers import strip_solutions
from autograder.course.source import locate, source_path
from autograder.notebook.read import read_notebook

_TELLING_LINE = 45  # a shorter line, such as `fig, ax = plt.subplots()`, may turn up anywhere by chance
_TELLING_RETURN = 22
_TELLING_ROW = 12


def find_leaks(assignment: Assignment, files: dict[str, bytes]) -> list[str]:
    texts = {name: _text(name, content) for name, content in files.items() if name not in assignment.supplied}
    return [*_solutions(assignment, texts), *_keys(assignment, files), *_held_out(assignment, files, texts)]


def _text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        return "\n".join(cell.source for cell in read_notebook(name, content))
    return content.decode(errors="replace")


def _squeezed(text: str) -> str:
    return re.sub(r"[ \t]+", "", text).replace("'", '"').replace("==", "=")


def _solutions(assignment: Assignment, texts: dict[str, str]) -> Iterator[str]:
    squeezed = {name: _squeezed(text) for name, text in texts.items()}
    reference = assignment.reference or ()
    for index, cell in enumerate(reference):
        lines = cell.source.split("\n")
        for region in strip_solutions(cell).removed:
            code = {number: _squeezed(re.sub(r"(^|\s)#.*|<!--.*", "", lines[number])) for number in region}
            code = {number: line for number, line in code.items() if len(line) >= (5 if "=" in line else 8)}
            for name, text in squeezed.items():
                found = {
                    n: line
                    for n, line in code.items()
                    if line in text and re.search(re.escape(line) + r"(?![\w.(\[])", text)
                }
                telling = [
                    n
                    for n, line in found.items()
                    if len(line) >= (_TELLING_RETURN if line.startswith("return") else _TELLING_LINE)
                ]
                if telling or sum(map(len, found.values())) > 0.6 * sum(map(len, code.values())):
                    number = (telling or list(found))[0]
                    where = locate(source_path(assignment.folder), reference, index, number)
                    yield f"{where}: a solution has leaked. The handout's {name} holds `{lines[number].strip()}`."


def _keys(assignment: Assignment, files: dict[str, bytes]) -> Iterator[str]:
    for node in ast.walk(ast.parse(files.get(PUBLIC_TESTS, b""))):
        match node:
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in (
                "assert_choice",
                "assert_number",
            ):
                where = f"{assignment.folder / PUBLIC_TESTS}:{node.lineno}"
                yield f"{where}: an answer key has leaked, since this file is handed out. Use {name}_form here."


def _held_out(assignment: Assignment, files: dict[str, bytes], texts: dict[str, str]) -> Iterator[str]:
    for secret, path in secret_files(assignment).items():
        content = path.read_bytes()
        if secret == PUBLIC_TESTS or not content.strip():
            continue
        columns = (
            next(csv.reader([content.decode("utf-8-sig", "replace").partition("\n")[0]]), [])
            if secret.endswith(".csv")
            else []
        )
        rows = _rows(secret, content, columns)
        for name, public in files.items():
            if public == content:
                yield f"{path}: this secret file has leaked. The handout holds it as {name}."
            elif shared := len(rows & _rows(name, public, columns)) if rows else 0:
                yield f"{path}: {shared} of these held-out rows have leaked into the handout's {name}."
            elif columns and name in texts and any(isinstance(row, str) and row in texts[name] for row in rows):
                yield f"{path}: a held-out row has leaked into the handout's {name}."


def _rows(name: str, content: bytes, columns: list[str]) -> set[str | bytes]:
    """A table's rows over these columns, or an array's rows. Rows too short to be more than chance are left out."""
    suffix = PurePosixPath(name).suffix
    rows: Iterator[str | bytes] = iter(())
    if suffix == ".csv" and columns:
        table = csv.DictReader(io.StringIO(content.decode("utf-8-sig", "replace"), newline=""))
        if set(columns) <= set(table.fieldnames or ()):
            rows = (",".join(_field(row[column] or "") for column in columns) for row in table)
    elif suffix in (".npy", ".npz") and not columns:
        loaded = np.load(io.BytesIO(content))
        arrays = [loaded] if suffix == ".npy" else loaded.values()
        rows = (row.tobytes() for array in arrays if array.ndim > 1 for row in array)
    return {row for row in rows if len(row) >= _TELLING_ROW}


def _field(text: str) -> str:
    return re.sub(r"(?<=\d)\.0+$", "", text.strip())

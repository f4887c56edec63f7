"""Reads a roster or grade sheet as any spreadsheet saves it, and changes single cells of it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import UserError, listed
from autograder.people.workbook import sheets_as_csv

MAX_BYTES = 20 * 2**20

_MARKS = {"utf-8": codecs.BOM_UTF8, "utf-16le": codecs.BOM_UTF16_LE, "utf-16be": codecs.BOM_UTF16_BE}
_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What another alphabet becomes when it is read as Western European: "Èâàíîâ", "£ukasz".
_NOT_A_WORD = re.compile(r"[\xa1-\xff]{4}|[£¥¦§¨©¬®¯±³µ¶¸¹¼½¾][a-z]")

HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]
    text: str  # exactly as it is in the file

    def cell(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    path: Path
    above: tuple[Row, ...]  # titles and blank lines
    header: Row
    rows: tuple[Row, ...]
    delimiter: str
    encoding: str
    mark: bytes

    def with_cells(
        self, changes: Mapping[int, Mapping[int, str]], lines: Container[int] | None, columns: Container[int] | None
    ) -> bytes:
        """The file with new values, by line and column, and with only these lines and columns (None for all).

        Every other byte stays as it is.
        """
        rows = [row for row in (*self.above, self.header, *self.rows) if lines is None or row.line in lines]
        text = "".join(self._edited(row, changes.get(row.line, {}), columns) for row in rows)
        return self.mark + text.encode(self.encoding, errors="replace")

    def _edited(self, row: Row, changes: Mapping[int, str], columns: Container[int] | None) -> str:
        if not changes and columns is None:
            return row.text
        body, separator = row.text.rstrip("\r\n"), re.escape(self.delimiter)
        fields = re.findall(rf'((?: *"(?:[^"]|"")*")?[^{separator}]*){separator}', body + self.delimiter)
        fields += [""] * (max(changes, default=0) + 1 - len(fields))
        for column, value in changes.items():
            quoted = fields[column].startswith('"') or re.search(f'["\r\n{separator}]', value)
            fields[column] = '"' + value.replace('"', '""') + '"' if quoted else value
        kept = [field for column, field in enumerate(fields) if columns is None or column in columns]
        return self.delimiter.join(kept) + row.text[len(body) :]


def read_table(path: Path, header_score: HeaderScore) -> Table:
    """The header is the early row, and the delimiter the one, with the best score; else the first row."""
    from bs4.dammit import UnicodeDammit

    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError(f"{path} is over the limit of {MAX_BYTES // 2**20} MB for a roster or sheet.")
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} can't be read: {error.strerror}. Check the path.") from None
    if content.startswith(_OLD_WORKBOOK):
        raise UserError(f"{path} is an .xls workbook, or has a password. Save it as .xlsx or as CSV UTF-8.")
    if content.startswith(_ZIP):
        return _from_workbook(path, content, header_score)
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    if not text.strip() or "\0" in text:
        raise UserError(f"{path} is empty, or is not text. Save it as CSV UTF-8.")
    if not encoding.startswith("utf") and (garbled := _NOT_A_WORD.search(text)):
        line = len(text[: garbled.end()].splitlines())
        raise UserError(
            f"{path}, line {line}: its encoding is neither UTF-8 nor Western European. Save it as CSV UTF-8."
        )
    mark = _MARKS.get(encoding, b"")
    return _table(path, text, header_score, encoding, mark if content.startswith(mark) else b"")


def _from_workbook(path: Path, content: bytes, header_score: HeaderScore) -> Table:
    sheets = {title: text for title, text in sheets_as_csv(path, content).items() if text.strip(",\r\n ")}
    tables = {title: _table(path, text, header_score, "utf-8", codecs.BOM_UTF8) for title, text in sheets.items()}
    lists = {title: table for title, table in tables.items() if header_score(table.header.cells)} or tables
    if not lists:
        raise UserError(f"{path} is empty.")
    if len(lists) > 1:
        raise UserError(f"{path} has several sheets that could list students: {listed(list(lists))}. Keep one.")
    return next(iter(lists.values()))


def _table(path: Path, text: str, header_score: HeaderScore, encoding: str, mark: bytes) -> Table:
    lines = io.StringIO(text, newline="").readlines()
    options = [
        (header_score(row.cells), any(map(str.strip, row.cells)), -index, len(row.cells), -order, delimiter)
        for order, delimiter in enumerate(",;\t|")
        for index, row in enumerate(_rows(path, lines[:30], delimiter))
    ]
    _, _, index, _, _, delimiter = max(options)
    rows = _rows(path, lines, delimiter)
    if unclosed := next((row for row in rows[-1:] if row.text.count('"') % 2 and "\n" in row.text.strip()), None):
        raise UserError(f"{path}, line {unclosed.line}: a quotation mark is never closed. Close or remove it.")
    return Table(path, rows[:-index], rows[-index], rows[1 - index :], delimiter, encoding, mark)


def _rows(path: Path, lines: list[str], delimiter: str) -> tuple[Row, ...]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    try:
        for cells in reader:
            rows.append(Row(start + 1, tuple(cells), "".join(lines[start : reader.line_num])))
            start = reader.line_num
    except csv.Error as error:
        raise UserError(f"{path}, line {start + 1}: {error}. Look for a quotation mark that is never closed.") from None
    return tuple(rows)

"""Turns an Excel workbook's sheets into the text that saving them as CSV would give."""

import csv
import io
import warnings
import zipfile
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.errors import UserError

MAX_UNPACKED = 100 * 2**20
MAX_ROWS = 100_000
MAX_COLUMNS = 1000


def sheets_as_csv(path: Path, content: bytes) -> dict[str, str]:
    """Each visible sheet, by its title."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                raise UserError(f"{path} unpacks past the limit of {MAX_UNPACKED // 2**20} MB. Save it as CSV UTF-8.")
        # Its warnings are about styles and formulas, which are not read.
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: _as_csv(path, sheet) for sheet in visible}
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise UserError(f"{path} is not an .xlsx workbook that can be read ({error}). Save it as CSV UTF-8.") from None


def _as_csv(path: Path, sheet: Any) -> str:
    sheet.reset_dimensions()  # some programs state them wrongly
    text = io.StringIO()
    writer = csv.writer(text)
    for number, row in enumerate(islice(sheet.iter_rows(values_only=True), 2**20), 1):
        if number <= MAX_ROWS:
            writer.writerow(row[:MAX_COLUMNS])
        elif any(row):
            raise UserError(f"{path} has more rows than the limit of {MAX_ROWS:,}.")
    return text.getvalue()

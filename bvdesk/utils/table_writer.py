"""CSV and xlsx output that is protected against formula injection in spreadsheets."""

import csv
import io
import math
import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from bvdesk.utils.atomic_write import InputPaths, write_atomically
from bvdesk.utils.errors import InputError

Cell = str | float | None
SUFFIXES = (".csv", ".xlsx")

MAX_XLSX_ROWS = 1_048_576

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d{1,15})?", re.ASCII)  # not 007, nor a long ID
_INVALID_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FORMULA_PREFIXES = ("=", "+", "-", "@")
_SIGNED_NUMBER = re.compile(r"[-+][\d.,]*\d([eE][-+]?\d+)?", re.ASCII)


def write_table(
    path: Path, header: Iterable[str], rows: Iterable[Iterable[Cell]], input_paths: InputPaths = ()
) -> None:
    """Write `header` and `rows` atomically in the format of `path`, unless it is one of `input_paths`."""
    encode_rows = _encode_xlsx if path.suffix.lower() == ".xlsx" else _encode_csv
    write_atomically(path, encode_rows(chain([header], rows)), SUFFIXES, input_paths)


def _encode_csv(rows: Iterable[Iterable[Cell]]) -> bytes:
    content = io.BytesIO()
    # Excel needs the byte order mark to detect UTF-8.
    stream = io.TextIOWrapper(content, "utf-8-sig", errors="replace", newline="")
    csv.writer(stream).writerows(map(format_csv_cell, row) for row in rows)
    stream.flush()
    return content.getvalue()


def _encode_xlsx(rows: Iterable[Iterable[Cell]]) -> bytes:
    """Unlike CSV, a workbook opens in columns under any list separator and decimal mark."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def create_cell(cell: Cell) -> object:
        if not isinstance(cell, str):
            return cell if cell is not None and math.isfinite(cell) else format_csv_cell(cell) or None
        if not cell or _PLAIN_NUMBER.fullmatch(cell):
            return float(cell) if cell else None
        text_cell = WriteOnlyCell(sheet, _INVALID_XML.sub("\ufffd", cell))
        text_cell.data_type = "s"  # otherwise "=1+1" is a formula
        return text_cell

    for row_number, row in enumerate(rows, 1):
        if row_number > MAX_XLSX_ROWS:
            sheet.close()
            raise InputError(f"An xlsx sheet holds at most {MAX_XLSX_ROWS:,} rows. Save as .csv.")
        sheet.append([create_cell(cell) for cell in row])
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()


def format_csv_cell(cell: Cell) -> str:
    """Return the text of `cell`, which is empty for None and NaN.

    A string that could start a formula gets a leading apostrophe. A signed number such as "-1.50" does not.
    """
    if isinstance(cell, str):
        is_formula = cell.lstrip().startswith(_FORMULA_PREFIXES) and not _SIGNED_NUMBER.fullmatch(cell)
        return f"'{cell}" if is_formula else cell
    return "" if cell is None or math.isnan(cell) else str(cell).removesuffix(".0")

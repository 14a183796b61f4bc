"""Loading of one sheet of an xlsx, xls or ods workbook into a grid."""

import datetime
import hashlib
import io
import math
import re
import threading
from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from bvdesk.experiment.reading import Reading
from bvdesk.tables.cell_patterns import classify_cell
from bvdesk.tables.grid import BATCH_ROWS, CellGrid, build_grid, validate_column_count
from bvdesk.tables.merged_cells import fill_merged_cells
from bvdesk.tables.read_log import ReadLog, format_names
from bvdesk.tables.table import Table
from bvdesk.utils.errors import InputError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# Zip (xlsx, ods) and OLE (xls). The suffix is unreliable: many instruments name text files ".xls".
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ODS_DURATION = re.compile(r"^(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S$")


def read_workbook(
    content: bytes, log: ReadLog, progress: Callable[[float], None]
) -> tuple[CellGrid, Reading, tuple[str, ...]]:
    """Return the grid, `log.overrides` with the effective sheet, and the names of all sheets."""
    try:
        return _read_grid(content, log, progress)
    except OverflowError as error:
        raise InputError(
            "A cell formatted as a date or duration is out of range. Format it as a number.", "table"
        ) from error
    except BaseException as error:
        # A Rust panic is a BaseException, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise InputError(
            f"The workbook reader failed on this file ({error}). Save the sheet as CSV.", "table"
        ) from error


def _call_interruptibly[Result](function: Callable[[], Result]) -> Result:
    """Run `function` on a daemon thread: Python handles no signal while its main thread is in calamine."""
    future: Future[Result] = Future()

    def run_function() -> None:
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run_function, daemon=True).start()
    while not future.done():
        wait([future], timeout=0.05)  # on Windows, a signal does not interrupt a wait
    return future.result()


def _read_grid(
    content: bytes, log: ReadLog, progress: Callable[[float], None]
) -> tuple[CellGrid, Reading, tuple[str, ...]]:
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    from bvdesk.tables.archive_limits import CORRUPTION_ERRORS, scan_archive

    requested_sheet = log.overrides.sheet

    def load_sheet() -> tuple[CalamineSheet | None, tuple[str, ...]]:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as workbook:
            sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
            names = tuple(sheet.name for sheet in sheets)
            if requested_sheet is not None and requested_sheet not in names:
                raise InputError(
                    f"There is no sheet {requested_sheet!r}. The sheets are {format_names(names, 20)}.",
                    "sheet",
                )
            visible_names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
            candidates = [requested_sheet] if requested_sheet is not None else visible_names or names
            loaded_sheets = (
                workbook.get_sheet_by_name(name, load_merged_cells=merged_ranges is None)
                for name in candidates
            )
            return max(
                loaded_sheets,
                key=lambda sheet: (_match_schema(sheet, content, log.schema), _score_sheet(sheet)),
                default=None,
            ), names

    try:
        merged_ranges = scan_archive(content)
        sheet, names = _call_interruptibly(load_sheet)
    except InputError:
        raise
    except (CalamineError, OSError, *CORRUPTION_ERRORS) as error:
        raise InputError(
            f"The file cannot be read as an xlsx, xls or ods workbook: {error}. "
            "Opening it in a spreadsheet and saving it again may help.",
            "table",
        ) from error
    if sheet is None or sheet.start is None:
        raise InputError(
            "The workbook is empty." if requested_sheet is None else f"Sheet {requested_sheet!r} is empty.",
            "sheet",
        )
    if requested_sheet is None and len(names) > 1:
        log.add_note(
            f"Read sheet {sheet.name!r} of {format_names(names)}. "
            "To predict from another, pass --table-sheet."
            if log.schema
            else f"Read sheet {sheet.name!r}, which holds the most data of the {len(names)} sheets."
        )
    validate_column_count(sheet.width)
    numeric_values = array("d")
    rows: Iterator[list[Any]] = (
        sheet.iter_rows()
    )  # from the sheet's first row, so row numbers match the user's
    if ranges := sheet.merged_cell_ranges if merged_ranges is None else merged_ranges.get(sheet.name):
        rows = fill_merged_cells(rows, ranges, sheet.start[1], log)
    grid = build_grid(_read_batches(rows, sheet.total_height + 1, numeric_values, progress))
    return (
        replace(grid, numeric_values=np.array(numeric_values)),
        replace(log.overrides, sheet=sheet.name),
        names,
    )


def _match_schema(sheet: CalamineSheet, content: bytes, schema: Table | None) -> tuple[bool, bool, int]:
    """Return a sort key that prefers the names of `schema`, and its sheet's name unless in the same file."""
    if schema is None or sheet.start is None:
        return False, False, 0
    names = schema.column_names
    rows = islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + 50)
    name_count = max((len(names.intersection(map(_format_cell_value, row))) for row in rows), default=0)
    is_same_file = hashlib.sha256(content).hexdigest() == schema.digest
    return 2 * name_count >= len(names), (sheet.name == schema.reading.sheet) != is_same_file, name_count


def _score_sheet(sheet: CalamineSheet) -> tuple[float, int]:
    """Return a sort key: the estimated number of numbers and dates in `sheet`, then its cell count."""
    if sheet.start is None:
        return 0, 0
    rows = list(islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + 50))
    value_count = sum(
        classify_cell(_format_cell_value(cell)) in ("number", "date") for row in rows for cell in row
    )
    return value_count * sheet.height / max(len(rows), 1), sheet.height * sheet.width


def _read_batches(
    rows: Iterator[list[Any]],
    total_row_count: int,
    numeric_values: array[float],
    progress: Callable[[float], None],
) -> Iterator[list[list[str]]]:
    """Yield batches of rows as text, and append each cell's number or NaN to `numeric_values`."""
    row_count = 0
    while batch := list(islice(rows, BATCH_ROWS)):
        numeric_values.extend([_get_numeric_value(cell) for row in batch for cell in row])
        row_count += len(batch)
        progress(min(row_count / total_row_count, 1.0))
        yield [[_format_cell_value(cell) for cell in row] for row in batch]


def _get_numeric_value(cell: object) -> float:
    is_number = isinstance(cell, int | float) and not isinstance(cell, bool) and math.isfinite(cell)
    return cell if is_number else math.nan  # type: ignore[return-value]


def _format_cell_value(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell.total_seconds()), 60)
        sign = "-" if cell.total_seconds() < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    text = str(cell).replace("\0", "")
    # calamine does not convert an ods duration that is negative, or 24 hours or more.
    return _ODS_DURATION.sub(r"\1\2:\3:\4", text) if "PT" in text else text

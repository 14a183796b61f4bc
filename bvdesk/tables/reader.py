"""The reading pipeline: bytes → `CellGrid` → `TableLayout` → typed columns."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from bvdesk.experiment.reading import Reading
from bvdesk.tables import typed_columns
from bvdesk.tables.columns import read_columns
from bvdesk.tables.delimited import read_delimited
from bvdesk.tables.encodings import find_encoding_sample
from bvdesk.tables.layout import find_layout
from bvdesk.tables.read_log import ReadLog
from bvdesk.tables.row_filters import omit_rows
from bvdesk.tables.source_rows import SourceRows
from bvdesk.tables.table import Table
from bvdesk.tables.total_rows import find_total_rows
from bvdesk.tables.workbook import SIGNATURES, read_workbook
from bvdesk.utils.errors import InputError, validate_type

MAX_BYTES = 250 * 2**20

ProgressCallback = Callable[[float], None]
_NO_OVERRIDES = Reading()
_MARKUP = re.compile(rb'(\xef\xbb\xbf)?\s*(<(html|table|!doctype|\?xml)\b|\[?\s*\{\s*"|%PDF-)', re.I)
_ARFF = re.compile(rb"(\xef\xbb\xbf)?(%[^\r\n]*+|\s)*+@relation\s", re.I)


def read_table(
    path: str | Path, reading: Reading = _NO_OVERRIDES, progress: ProgressCallback | None = None
) -> Table:
    """Return the table in the file at `path`, detecting every option that `reading` leaves unset.

    `progress` is called with the completed fraction, and may raise to cancel.
    """
    validate_type(path, str | os.PathLike, "path", "a file name")
    validate_type(reading, Reading, "reading", "a Reading")
    path = Path(path)
    return read_bytes(read_content(path), path.name, reading, progress)


def read_content(path: Path) -> bytes:
    """Return the bytes of the regular file at `path`, which must not exceed `MAX_BYTES`."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file.", "table")
        _validate_size(path.stat().st_size, path.name)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}.", "table") from error


def read_bytes(
    content: bytes, name: str, reading: Reading = _NO_OVERRIDES, progress: ProgressCallback | None = None
) -> Table:
    """Return the table in `content`. `name` is only for error messages: the content determines the format."""
    if content.startswith(typed_columns.SIGNATURE):  # formatting its source rows would take most of the time
        return typed_columns.decode_table(content, reading)
    return read_with_source_rows(content, name, reading, progress)[0]


def read_with_source_rows(
    content: bytes,
    name: str,
    reading: Reading,
    progress: ProgressCallback | None = None,
    schema: Table | None = None,
) -> tuple[Table, SourceRows]:
    """Return the table and its cells' text, which a `Table` omits because it is several times larger.

    The columns that `schema` also has are read as they were there.
    """
    _validate_size(len(content), name)
    try:
        return _parse_content(content, reading, schema, progress or (lambda fraction: None))
    except InputError as error:
        raise InputError(f"{name}: {error}", error.field) from error


def _validate_size(byte_count: int, name: str) -> None:
    if byte_count > MAX_BYTES:
        raise InputError(
            f"{name} is {byte_count / 2**20:,.0f} MB; the limit is {MAX_BYTES // 2**20} MB.", "table"
        )


def _parse_content(
    content: bytes, overrides: Reading, schema: Table | None, progress: ProgressCallback
) -> tuple[Table, SourceRows]:
    if content.startswith(typed_columns.SIGNATURE):
        table = typed_columns.decode_table(content, overrides)
        return table, typed_columns.create_source_rows(table)
    if not content or content.isspace():
        raise InputError("The file is empty.", "table")
    if _MARKUP.match(content):
        raise InputError("The file is a web page, XML, JSON or PDF. Save the table as CSV or xlsx.", "table")
    if _ARFF.match(content):
        raise InputError("The file is in Weka's ARFF format. Save the table as CSV.", "table")
    layout_log = ReadLog(overrides, schema)
    sheets: tuple[str, ...] = ()
    if content.startswith(SIGNATURES):
        grid, reading, sheets = read_workbook(content, layout_log, _scale_progress(progress, 0, 0.5))
    else:
        grid, reading = read_delimited(content, layout_log, _scale_progress(progress, 0, 0.5))
    separator = None if sheets else reading.separator
    layout = find_layout(grid, separator == " ", layout_log)
    # A separate log, which is discarded if the columns are parsed again without total rows.
    column_log = ReadLog(overrides, schema)
    columns, decimal = read_columns(grid, layout, separator, column_log, _scale_progress(progress, 0.5, 0.95))
    if len(total_rows := find_total_rows(columns, grid, layout.names, layout.rows)):
        rows = omit_rows(grid, layout.rows, layout.rows[total_rows], "the sum of other rows", layout_log)
        layout, column_log = replace(layout, rows=rows), ReadLog(overrides, schema)
        columns, decimal = read_columns(
            grid, layout, separator, column_log, _scale_progress(progress, 0.95, 1)
        )
    progress(1.0)
    table = Table(
        columns,
        log=(*layout_log.entries, *column_log.entries),
        reading=replace(reading, header_row=layout.header_row, decimal=overrides.decimal or decimal),
        sheets=sheets,
        digest=hashlib.sha256(content).hexdigest(),
        joined_header_rows=layout.joined_header_rows,
        encoding_sample=b"" if sheets else find_encoding_sample(content),
    )
    return table, SourceRows(grid, layout, layout_log.omission_reasons)


def _scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Map a stage's progress to [`start`, `end`], in whole percents: each call may cross processes."""
    last_percent = -1

    def report_progress(fraction: float) -> None:
        nonlocal last_percent
        if (percent := int(100 * (start + (end - start) * fraction))) > last_percent:
            last_percent = percent
            progress(percent / 100)

    return report_progress

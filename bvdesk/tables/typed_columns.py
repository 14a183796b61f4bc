"""The binary form in which an experiment embeds a DataFrame. Unlike CSV, it leaves nothing to detect.

It is `SIGNATURE`, one line of JSON with each column's name, kind and labels, and then each column's values as
little-endian doubles.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from bvdesk.experiment.reading import COLUMN_KINDS, Reading
from bvdesk.tables.grid import build_grid, validate_column_count, validate_grid_size
from bvdesk.tables.identifiers import is_identifier
from bvdesk.tables.layout import TableLayout
from bvdesk.tables.read_log import format_count, quote_text
from bvdesk.tables.source_rows import SourceRows
from bvdesk.tables.summary import format_cell
from bvdesk.tables.table import Column, ColumnKind, ReadNote, Table
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

SIGNATURE = b"bvdesk columns 1\n"
MAX_DAYS = 3e6  # from 1970: about the year 10,000
_LABELED_KINDS = ("category", "text")


def encode_columns(columns: Sequence[Column]) -> bytes:
    header = json.dumps([[column.name, column.kind, column.labels] for column in columns])
    arrays = (column.values.astype("<f8").tobytes() for column in columns)
    return b"".join([SIGNATURE, header.encode(), b"\n", *arrays])


def decode_table(content: bytes, reading: Reading) -> Table:
    """Return the table in the output of `encode_columns`. Of `reading`, only `kinds` applies."""
    try:
        header_end = content.index(b"\n", len(SIGNATURE))
        header = json.loads(content[len(SIGNATURE) : header_end])
        arrays = np.frombuffer(content, "<f8", offset=header_end + 1).reshape(len(header), -1)
        columns = [_decode_column(values, *entry) for values, entry in zip(arrays, header, strict=True)]
        if not arrays.size or len({column.name for column in columns}) < len(columns):
            raise ValueError
    except ValueError, TypeError, RecursionError:
        raise InputError("The embedded table is damaged.", "table") from None
    validate_column_count(len(columns))
    validate_grid_size(arrays.shape[1], arrays.size)
    notes = [
        ReadNote(f"{quote_text(column.name)}: infinity counts as missing in {format_count(count, 'row')}.")
        for column, count in zip(columns, np.isinf(arrays).sum(axis=1).tolist(), strict=True)
        if count
    ]
    kinds = dict(reading.kinds)
    columns = [convert_kind(column, kinds.get(column.name, column.kind)) for column in columns]
    return Table(
        tuple(replace(column, is_identifier=is_identifier(column, len(columns))) for column in columns),
        log=tuple(notes),
        reading=Reading(header_row=1, kinds=reading.kinds),
        digest=hashlib.sha256(content).hexdigest(),
    )


def convert_kind(column: Column, kind: str) -> Column:
    """Return `column` as `kind`. Any column can be read as labels, but labels cannot be read as numbers."""
    if kind == column.kind or not column.present_count or {kind, column.kind} == set(_LABELED_KINDS):
        return replace(column, kind=cast(ColumnKind, kind))
    if kind not in _LABELED_KINDS:
        raise InputError(
            f"{quote_text(column.name)} holds {column.kind} values, not {kind} values.", "reading"
        )
    levels = np.unique(column.values[~np.isnan(column.values)])
    codes = np.where(np.isnan(column.values), np.nan, np.searchsorted(levels, column.values))
    labels = tuple(format_cell(column, level) for level in levels.tolist())
    return Column(column.name, cast(ColumnKind, kind), codes, labels)


def create_source_rows(table: Table) -> SourceRows:
    """Return the cells of `table` as text, below a header row."""
    names = [column.name for column in table.columns]
    texts = ([format_cell(column, value) for value in column.values.tolist()] for column in table.columns)
    grid = build_grid([[names], [list(row) for row in zip(*texts, strict=True)]])
    return SourceRows(
        grid, TableLayout(1, np.arange(table.row_count) + 1, dict(enumerate(names)), {}, ()), {}
    )


def _decode_column(values: Floats, name: Any, kind: Any, labels: Any) -> Column:
    """Raise `ValueError` or `TypeError` unless the arguments, which come from a file, form a column."""
    values = np.where(np.isinf(values), np.nan, values)
    present = values[~np.isnan(values)]
    if kind in _LABELED_KINDS:
        are_values_valid = bool(np.isin(present, np.arange(len(labels))).all())
    else:
        are_values_valid = not labels and (kind == "number" or bool((np.abs(present) <= MAX_DAYS).all()))
    if not (
        kind in COLUMN_KINDS and are_values_valid and all(isinstance(text, str) for text in (name, *labels))
    ):
        raise ValueError
    return Column(name, kind, values, tuple(labels))

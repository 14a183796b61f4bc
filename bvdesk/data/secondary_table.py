"""A file with the columns of the main table: a test table, or rows to predict."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bvdesk.data.encoding import MISSING_LABEL, get_usable_column
from bvdesk.experiment.reading import Reading
from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Floats

if TYPE_CHECKING:
    from bvdesk.tables.source_rows import SourceRows


def read_secondary_table(path: Path, main_table: Table, sheet: str | None = None) -> tuple[Table, SourceRows]:
    """Return the table at `path`, read with the schema of `main_table`, and the text of its rows."""
    # Deferred, so that the reader does not delay the first plot of generated data.
    from bvdesk.tables.reader import read_content, read_with_source_rows
    from bvdesk.tables.schema import inherit_reading

    return read_with_source_rows(
        read_content(path), path.name, inherit_reading(main_table, sheet), schema=main_table
    )


def reread_main_table(
    content: bytes, name: str, reading: Reading, main_table: Table
) -> tuple[Table, SourceRows]:
    """Return the table in `content` with the column names of `main_table`, and the text of its rows."""
    from bvdesk.tables.reader import read_with_source_rows

    table, source_rows = read_with_source_rows(content, name, reading)
    if (
        table.column_names != main_table.column_names
        and main_table.reading.header_row in table.alternative_header_rows
    ):
        return read_with_source_rows(
            content, name, replace(reading, header_row=main_table.reading.header_row)
        )
    return table, source_rows


def extract_features(table: Table, features: Sequence[Column], field: str) -> Floats:
    """Return the values (rows, features) of `table` in the codes of `features`; −1 for a new category."""
    columns = []
    for feature in features:
        column = get_usable_column(table, feature.name, field)
        values = column.values
        if feature.labels:
            codes = {label: code for code, label in enumerate(feature.labels)}
            code_map = np.array(
                [*(codes.get(label, -1) for label in column.labels), codes.get(MISSING_LABEL, np.nan)]
            )
            values = code_map[np.nan_to_num(values, nan=-1).astype(np.intp)]
        columns.append(values)
    return np.column_stack(columns)


def get_reader_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    """Return the notes on `table` without the questions about columns other than `columns`."""
    return table.get_notes_for_columns([column.name for column in columns])

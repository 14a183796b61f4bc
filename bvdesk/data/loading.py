"""Reading an experiment's tables.

The reader is imported on first use, so that it does not delay the first plot of generated data.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bvdesk.data.secondary_table import read_secondary_table
from bvdesk.data.table_source import LoadedTables
from bvdesk.experiment.table_data import TableData
from bvdesk.tables.table import Table
from bvdesk.utils.errors import InputError


def read_tables(data: TableData, progress: Callable[[float], None] | None = None) -> LoadedTables:
    """Read the tables that `data` specifies. `progress` receives the fraction of the main table read."""
    from bvdesk.tables.reader import read_bytes, read_content

    path = Path(data.table)
    name, content = (path.name, read_content(path)) if data.content is None else (data.table, data.content)
    main = read_bytes(content, name, data.reading, progress)
    # An experiment may refer to columns by the names in a single row, as version 0.1.0 read them.
    required_names = set(filter(None, (data.target, *data.features, data.rows_by)))
    if data.reading.header_row is None and not required_names <= main.column_names:
        for row in main.alternative_header_rows:
            with suppress(InputError):  # the missing column is then reported against `main`
                table = read_bytes(content, name, replace(data.reading, header_row=row))
                if required_names <= table.column_names:
                    main = table
                    break
    if data.test_table is None:
        return LoadedTables(main)
    return LoadedTables(main, read_secondary_table(Path(data.test_table), main)[0])


def with_detected_encoding(data: TableData, table: Table) -> TableData:
    """Return `data` with the code page that `table` was read in, which depends on the computer.

    Unicode is detected on every computer, so it is not stored, and the file may be saved in another form.
    """
    if data.reading.encoding or table.code_page is None:
        return data
    return replace(data, reading=replace(data.reading, encoding=table.code_page))

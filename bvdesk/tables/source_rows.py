"""The original text of every row below a table's header, including omitted rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bvdesk.tables.grid import CellGrid, validate_grid_size
from bvdesk.tables.layout import TableLayout
from bvdesk.utils.array_types import Ints


@dataclass(frozen=True, eq=False)
class SourceRows:
    grid: CellGrid
    layout: TableLayout
    omission_reasons: dict[int, str]  # by grid row

    @property
    def grid_rows(self) -> range:
        """The grid indices from below the header to the last non-empty row."""
        start = max((self.layout.header_row, *self.layout.joined_header_rows))
        return range(start, int(np.flatnonzero(self.grid.filled_counts)[-1]) + 1)

    @property
    def row_numbers(self) -> Ints:
        """The position of each row of the table among `grid_rows`, counted from 1."""
        return np.asarray(self.layout.rows) - self.grid_rows.start + 1

    def get_column_names(self) -> list[str]:
        """Return a name for each cell of the longest row, including empty columns."""
        names, header_row = self.layout.names, self.layout.header_row
        header = self.grid.get_row(header_row - 1) if header_row and not self.grid.raw_lines else []
        width = max(max(names) + 1, len(header))
        long_rows = np.flatnonzero(self.grid.widths > width)
        width = max(
            [width, *(len(self.grid.get_row(int(row))) for row in long_rows[long_rows >= header_row])]
        )
        validate_grid_size(len(self.grid_rows), len(self.grid_rows) * width)
        header += [""] * (width - len(header))
        return [names.get(index) or name or f"column {index + 1}" for index, name in enumerate(header)]

    def iterate_rows(self) -> Iterator[tuple[list[str], int | str]]:
        """Yield each row's cells, with its index in the table or the reason for its omission."""
        table_indices = np.full(len(self.grid.widths), -1)
        table_indices[self.layout.rows] = np.arange(len(self.layout.rows))
        for row in self.grid_rows:
            index = int(table_indices[row])
            yield self.grid.get_row(row), index if index >= 0 else self.omission_reasons.get(row, "empty row")

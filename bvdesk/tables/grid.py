"""A file's cells as trimmed text, before the layout and the column kinds are known."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvdesk.utils.array_types import Bools, Floats, Ints
from bvdesk.utils.errors import InputError

MAX_COLUMNS = 2_500
MAX_ROWS = 10_000_000
MAX_CELLS = 50_000_000
MAX_PREAMBLE_ROWS = 1000
# Small batches are freed early, so the garbage collector never traverses a million lists.
BATCH_ROWS = 500

Strings = NDArray[Any]  # of StringDType


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Ragged rows concatenated in one array, so that one long row does not pad all the others."""

    cells: Strings
    widths: Ints  # the number of cells in each row, including empty ones
    numeric_values: Floats | None = None  # parallel to `cells`: a workbook's numeric cells, NaN elsewhere
    raw_lines: tuple[str, ...] = ()  # the first lines, only if white space separates the cells

    @cached_property
    def row_offsets(self) -> Ints:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def filled_counts(self) -> Ints:
        """The number of non-empty cells in each row."""
        cumulative = np.concatenate([[0], np.cumsum(self.cells != "", dtype=np.int32)])
        offsets = self.row_offsets
        return np.asarray(cumulative[offsets + self.widths] - cumulative[offsets], dtype=np.intp)

    def get_row(self, index: int) -> list[str]:
        """Return row `index` without its trailing empty cells."""
        start = self.row_offsets[index]
        cells: list[str] = self.cells[start : start + self.widths[index]].tolist()
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def get_column(self, index: int, rows: Ints) -> Strings:
        """Return the cells of column `index` in `rows`; an empty string where a row is too short."""
        offsets, is_absent = self._locate_cells(index, rows)
        step = int(self.widths[rows[0]]) if len(rows) else 0
        if step and not is_absent.any() and (np.diff(offsets) == step).all():
            return self.cells[offsets[0] : offsets[-1] + 1 : step]  # a view: indexing strings is slow
        cells = self.cells[offsets]
        cells[is_absent] = ""
        return cells

    def get_numeric_values(self, index: int, rows: Ints) -> Floats | None:
        """Return the `numeric_values` of column `index` in `rows`; None for a text file."""
        if self.numeric_values is None:
            return None
        offsets, is_absent = self._locate_cells(index, rows)
        return np.where(is_absent, np.nan, self.numeric_values[offsets])

    def _locate_cells(self, index: int, rows: Ints) -> tuple[Ints, Bools]:
        is_absent = self.widths[rows] <= index
        return np.where(is_absent, 0, self.row_offsets[rows] + index), is_absent


def validate_column_count(column_count: int) -> None:
    """Raise `InputError` if `column_count` exceeds `MAX_COLUMNS`."""
    if column_count > MAX_COLUMNS:
        raise InputError(f"The table has {column_count:,} columns; the limit is {MAX_COLUMNS:,}.", "table")


def validate_grid_size(row_count: int, cell_count: int) -> None:
    """Raise `InputError` if `row_count` exceeds `MAX_ROWS` or `cell_count` exceeds `MAX_CELLS`."""
    if row_count > MAX_ROWS or cell_count > MAX_CELLS:
        limit = f"{MAX_ROWS:,} rows" if row_count > MAX_ROWS else f"{MAX_CELLS:,} cells"
        raise InputError(f"The table has more than {limit}, the limit.", "table")


def build_grid(batches: Iterable[list[list[str]]]) -> CellGrid:
    """Return the grid of the rows in `batches`, validating its size after each batch."""
    cells = np.empty(0, dtype=np.dtypes.StringDType())
    widths: list[int] = []
    end = 0
    for batch in batches:
        validate_column_count(max(map(len, batch), default=0))
        widths.extend(map(len, batch))
        texts = list(map(str.strip, chain.from_iterable(batch)))
        start, end = end, end + len(texts)
        validate_grid_size(len(widths), end)
        if end > len(cells):  # resized in place: concatenation would copy all the text again
            cells.resize(end + end // 8, refcheck=False)
        cells[start:end] = texts
    return CellGrid(cells[:end], np.array(widths, dtype=np.intp))

"""The profile of a typical data row, which distinguishes data from titles, headers and footers."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from bvdesk.tables.cell_patterns import CellType, classify_cell
from bvdesk.tables.grid import CellGrid
from bvdesk.utils.array_types import Ints


class RowMatch(NamedTuple):
    """The counts of a row's non-missing cells in the columns of numbers and dates."""

    match_count: int  # cells of the column's type
    mismatch_count: int  # cells of another type

    @property
    def is_data(self) -> bool:
        return self.match_count > 2 * self.mismatch_count


@dataclass(frozen=True)
class RowProfile:
    sample_rows: list[list[str]]
    width: int  # the typical number of cells up to the last non-empty one
    filled_count: int  # the typical number of non-empty cells
    value_columns: dict[int, CellType]  # the columns of numbers and dates, by index

    def match_row(self, row: list[str]) -> RowMatch:
        """Compare the types of the cells of `row` with `value_columns`."""
        types = [
            (classify_cell(row[index]), expected)
            for index, expected in self.value_columns.items()
            if index < len(row)
        ]
        match_count = sum(actual == expected for actual, expected in types)
        return RowMatch(match_count, sum(actual != "missing" for actual, _ in types) - match_count)

    def has_leading_text(self, row: list[str]) -> bool:
        """Return whether `row` starts with text although data rows start with a number or a date."""
        return 0 in self.value_columns and classify_cell(row[0]) == "text"

    def get_sample_column(self, index: int) -> list[str]:
        """Return the non-empty cells of column `index` in `sample_rows`."""
        return [row[index] for row in self.sample_rows if index < len(row) and row[index]]

    def is_recurring(self, index: int, cell: str) -> bool:
        """Return whether `cell` is a word that occurs several times in column `index`."""
        return classify_cell(cell) == "text" and self.get_sample_column(index).count(cell) > 1

    def is_typical(self, index: int, cell: str) -> bool:
        """Return whether `cell` has the type of column `index`, one of its labels, or its texts' form."""
        if index in self.value_columns:
            return classify_cell(cell) == self.value_columns[index]
        rows = [
            row for row in self.sample_rows if index < len(row) and row[index] and sum(map(bool, row)) > 1
        ]
        texts = [row[index] for row in rows if not self.value_columns or self.match_row(row).is_data]
        if 2 * len(set(texts)) <= len(texts):
            return cell in texts
        if cell[:1].islower() and not any(text[0].islower() for text in texts):
            return False
        return len(cell.split()) <= 1 + max(len(text.split()) for text in texts)


def build_row_profile(grid: CellGrid, rows: Ints) -> RowProfile:
    """Return the profile of an evenly spaced sample of `rows`."""
    sample_size = min(len(rows), 200 if grid.widths.max() < 100 else 40)
    sample = [grid.get_row(row) for row in rows[np.linspace(0, len(rows) - 1, sample_size).astype(np.intp)]]
    # Weighted by their numbers and dates, so that a long preamble does not outweigh a short table.
    weights = [0.1 + sum(classify_cell(cell) in ("number", "date") for cell in row) ** 2 for row in sample]
    width = int(np.bincount([len(row) for row in sample], weights).argmax())
    filled_count = int(np.bincount([sum(map(bool, row)) for row in sample], weights).argmax())
    data_rows = [
        row for row, weight in zip(sample, weights, strict=True) if weight > 1 and 2 * len(row) >= width
    ]
    value_columns: dict[int, CellType] = {}
    for index, cells in enumerate(zip_longest(*data_rows, fillvalue="")):
        type_counts = Counter(map(classify_cell, cells))
        cell_type: CellType = "number" if type_counts["number"] >= type_counts["date"] else "date"
        if type_counts[cell_type] and type_counts[cell_type] >= type_counts["text"]:
            value_columns[index] = cell_type
    # A table of text with numbers in under a tenth of its rows has no value columns.
    return RowProfile(
        sample, width, filled_count, value_columns if 10 * len(data_rows) >= len(sample) else {}
    )

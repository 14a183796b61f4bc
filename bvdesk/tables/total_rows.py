"""Detection of rows that are sums of other rows."""

import re
from collections.abc import Iterable

import numpy as np

from bvdesk.tables.grid import CellGrid
from bvdesk.tables.table import Column
from bvdesk.utils.array_types import Floats, Ints

TOTAL_PATTERN = (
    r"((grand|sub)[- ]?)?(totals?|totale|totaal|totalt|sum|summe|suma|soma|somme|gesamt\w*|insgesamt|razem"
    r"|(zwischen)?summe|ergebnis|итого|всего|合計|合计|总计|小計|小计|합계)"
)
_TOTAL_WORD = re.compile(rf"\b{TOTAL_PATTERN}\b", re.I)
_RELATIVE_TOLERANCE = 1e-4


def find_total_rows(
    columns: tuple[Column, ...], grid: CellGrid, grid_columns: Iterable[int], grid_rows: Ints
) -> Ints:
    """Return the table indices of totals and subtotals. The sums must match: Total may be a company's name.

    `grid_columns` and `grid_rows` are the indices of `columns` and of their rows in `grid`.
    """
    number_columns = [
        column.values for column in columns if column.kind == "number" and not column.is_identifier
    ]
    is_labeled = np.zeros(len(columns[0].values), bool)
    for column, grid_column in zip(columns[:2], grid_columns, strict=False):
        if not column.labels:  # among numbers or dates, a label was parsed as missing
            missing_rows = np.flatnonzero(np.isnan(column.values))[:10_000]
            texts = grid.get_column(grid_column, grid_rows[missing_rows])
            is_labeled[missing_rows] |= np.fromiter(map(_TOTAL_WORD.search, texts), bool)
        elif _TOTAL_WORD.search("\n".join(column.labels[:10_000])):
            codes = [code for code, label in enumerate(column.labels) if _TOTAL_WORD.search(label)]
            is_labeled |= np.isin(column.values, codes)
    rows = np.flatnonzero(is_labeled)
    with np.errstate(over="ignore", invalid="ignore"):
        if len(rows) and any(_has_matching_sums(values, rows) for values in number_columns):
            return rows
        return np.array(
            [len(is_labeled) - 1] if _is_last_row_sum(number_columns, columns[0]) else [], np.intp
        )


def _has_matching_sums(values: Floats, rows: Ints) -> bool:
    """Return whether each of `rows` is the sum of the segment before it, the one after it, or all of them."""
    addends = np.nan_to_num(values)
    addends[rows] = 0
    segment_sums = np.add.reduceat(np.r_[0, addends], np.r_[0, rows + 1])
    sums = np.array([segment_sums[:-1], segment_sums[1:], np.full(len(rows), addends.sum())])
    return bool(addends.any() and np.isclose(sums, values[rows], _RELATIVE_TOLERANCE, 0).any(axis=0).all())


def _is_last_row_sum(number_columns: list[Floats], first_column: Column) -> bool:
    """Small integers and columns with negative values are ignored, because they match by chance."""
    is_unlabeled = bool(np.isnan(first_column.values[-1]))
    match_count = sum(
        bool(
            np.isclose(np.nansum(values[:-1]), values[-1], _RELATIVE_TOLERANCE, 0)
            and np.count_nonzero(values[:-1] > 0) >= (3 if is_unlabeled else 5)
            and not (values < 0).any()
            and (values[-1] >= 10 or values[-1] % 1)
        )
        for values in number_columns
    )
    return match_count >= (1 if is_unlabeled or first_column.kind == "text" else 2)

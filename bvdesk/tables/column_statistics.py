"""Statistics of columns, on which default columns and diagnostics are based."""

import numpy as np

from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Floats, Ints

SAMPLE_ROWS = 2_000


def sample_rows(table: Table) -> Ints:
    """Return the indices of at most `SAMPLE_ROWS` rows of `table`, the same on every call."""
    return np.random.default_rng(0).choice(table.row_count, min(table.row_count, SAMPLE_ROWS), replace=False)


def has_variance(values: Floats) -> bool:
    """Return whether `values` holds two different non-missing values."""
    return bool(len(values) and np.fmin.reduce(values) < np.fmax.reduce(values))


def count_distinct(values: Floats) -> int:
    """Return the number of different non-missing `values`."""
    return len(np.unique(values[~np.isnan(values)]))


def get_complete_pairs(feature: Column, target: Column, rows: Ints) -> tuple[Floats, Floats]:
    """Return the values of `feature` and `target` in those `rows` where neither is missing."""
    x, y = feature.values[rows], target.values[rows]
    is_complete = ~np.isnan(x) & ~np.isnan(y)
    return x[is_complete], y[is_complete]


def compute_ranks(values: Floats) -> Floats:
    """Return the rank of each of `values`; ties share their mean rank."""
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[codes])


def compute_eta_squared(x: Floats, y: Floats) -> float:
    """Return the fraction of the rank variance of `y` between quantile bins of `x`, which detects curves."""
    if not has_variance(y):
        return 0.0
    bins = (compute_ranks(x) * min(10, np.sqrt(len(x))) / len(x)).astype(np.intp)
    centered_ranks = compute_ranks(y) - len(y) / 2
    between_squares = np.bincount(bins, centered_ranks) ** 2 / np.maximum(np.bincount(bins), 1)
    return float(between_squares.sum() / (centered_ranks @ centered_ranks))


def compute_absolute_correlation(x: Floats, y: Floats) -> float:
    """Return the absolute Pearson correlation of `x` and `y`, which must both vary."""
    # Scaled first, so that huge values cannot overflow.
    return abs(float(np.corrcoef(x / np.abs(x).max(), y / np.abs(y).max())[0, 1]))

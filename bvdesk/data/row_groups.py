"""Assignment of a table's rows to the groups that no split divides."""

import numpy as np

from bvdesk.tables.table import Column, Table
from bvdesk.utils.array_types import Ints

MAX_SMALL_GROUP_SIZE = 10
# A group above both limits is a frequent value of the population, not copies of one record.
DOMINANT_GROUP_FRACTION = 0.05
DOMINANT_GROUP_RATIO = 5  # to the median group size


def assign_groups(table: Table, key: Column | None, target: Column, rows: Ints) -> Ints:
    """Return the group index, from 0, of each of `rows`: by `key` or, if that is None, by duplicate rows."""
    if key is None:
        return _group_duplicates(table, target, rows)
    return np.unique(key.values[rows], return_inverse=True, equal_nan=False)[1]


def _group_duplicates(table: Table, target: Column, rows: Ints) -> Ints:
    """Group the rows that may be copies of one record.

    Rows with equal inputs stay together even if their targets differ. Otherwise a model would be trained on
    one target and tested on the other. Frequent inputs recur in new data too, so those rows are independent.
    """
    columns = [column for column in table.columns if not column.is_identifier and column.name != target.name]
    values = np.column_stack([column.values[rows] for column in (*columns, target)])
    values = np.nan_to_num(values, nan=np.inf)
    _, input_groups, input_counts = np.unique(values[:, :-1], axis=0, return_inverse=True, return_counts=True)
    _, copy_groups, copy_counts = np.unique(values, axis=0, return_inverse=True, return_counts=True)
    input_sizes, copy_sizes, row_count = input_counts[input_groups], copy_counts[copy_groups], len(rows)
    dominant_size = max(
        DOMINANT_GROUP_FRACTION * row_count, DOMINANT_GROUP_RATIO * float(np.median(copy_counts))
    )
    has_several_targets = copy_sizes < input_sizes
    is_frequent = (copy_sizes > MAX_SMALL_GROUP_SIZE) & (has_several_targets | (copy_sizes > dominant_size))
    keys = np.select(
        [input_sizes <= MAX_SMALL_GROUP_SIZE, ~is_frequent],
        [input_groups, row_count + copy_groups],
        2 * row_count + np.arange(row_count),
    )
    return np.unique(keys, return_inverse=True)[1]

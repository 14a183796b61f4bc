"""Training sets of two sizes that overlap by known fractions, and test rows that none of them contains.

A unit is a group if the rows are grouped, and otherwise a row. Each set is a window on shuffled units.
"""

from dataclasses import dataclass

import numpy as np

from bvdesk.data.dataset import Dataset
from bvdesk.data.random_streams import RandomStream, draw_permutation
from bvdesk.data.splits import MAX_TEST_ROWS, TRAINING_FRACTION, generate_folds, get_max_pair_size
from bvdesk.experiment.experiment import Validation
from bvdesk.utils.array_types import Ints

REPLACED_FRACTION = 1 / 8  # of a set's units, in its shifted copy
FORWARD_BLOCK_COUNT = 2  # ordered rows are tested on the last blocks of forward cross-validation


@dataclass(frozen=True, eq=False)
class OverlappingSplit:
    """Row indices. `small_sets[1]` and `large_sets[1]` are shifted copies of the set before them."""

    small_sets: tuple[Ints, Ints, Ints]  # the third shares no unit with the first
    large_sets: tuple[Ints, Ints]
    test_rows: Ints
    held_out_rows: Ints  # every row that a small set may be tested on, unless it contains that row
    # As fractions of the table's units: small size, small shift, large size, large shift
    fractions: tuple[float, float, float, float]


def draw_overlapping_split(dataset: Dataset, seed: int, split_index: int) -> OverlappingSplit:
    """Return split number `split_index`. Its small sets have at least `get_max_pair_size` rows."""
    rows = draw_permutation(seed, RandomStream.PAIRS, dataset.row_count, split_index)
    if dataset.times is not None:
        return _split_ordered_rows(dataset, rows, split_index)
    if dataset.groups is None:
        unit_starts = np.arange(dataset.row_count + 1)
    else:
        group_count = int(dataset.groups.max()) + 1
        ranks = draw_permutation(seed, RandomStream.BLOCKS, group_count, split_index + 1)[
            dataset.groups[rows]
        ]
        rows, unit_starts = rows[np.argsort(ranks, kind="stable")], np.append(0, np.bincount(ranks).cumsum())
    unit_count = len(unit_starts) - 1
    small_size = int(TRAINING_FRACTION * unit_count)
    pool_size = unit_count - max(1, (unit_count - 2 * small_size) // 2)
    test_rows = rows[unit_starts[pool_size] :]
    test_rows = test_rows[:: -(-len(test_rows) // MAX_TEST_ROWS)]
    return _create_split(rows, unit_starts[: pool_size + 1], small_size, unit_count, test_rows, rows)


def _split_ordered_rows(dataset: Dataset, shuffled_rows: Ints, split_index: int) -> OverlappingSplit:
    folds = list(generate_folds(dataset, Validation(), seed=0))[-FORWARD_BLOCK_COUNT:]
    earlier_rows, block_rows = folds[split_index % len(folds)]
    pool_size = len(earlier_rows)
    small_size = max(get_max_pair_size(dataset), int(pool_size / (2 + 2 * REPLACED_FRACTION)))
    test_rows = shuffled_rows[np.isin(shuffled_rows, block_rows)][:MAX_TEST_ROWS]
    pool = shuffled_rows[shuffled_rows < pool_size]
    return _create_split(pool, np.arange(pool_size + 1), small_size, dataset.row_count, test_rows, block_rows)


def _create_split(
    rows: Ints, unit_starts: Ints, small_size: int, unit_count: int, test_rows: Ints, held_out_rows: Ints
) -> OverlappingSplit:
    """Return windows on the units of `rows` that `unit_starts` delimits. Sizes count units."""
    pool_size = len(unit_starts) - 1
    small_shift = max(1, round(REPLACED_FRACTION * small_size))
    large_shift = max(1, min(2 * small_shift, pool_size - 2 * small_size))
    large_size = min(2 * small_size, pool_size - large_shift)

    def get_window(start: int, size: int) -> Ints:
        return rows[unit_starts[start] : unit_starts[start + size]]

    return OverlappingSplit(
        (get_window(0, small_size), get_window(small_shift, small_size), get_window(small_size, small_size)),
        (get_window(0, large_size), get_window(large_shift, large_size)),
        test_rows,
        held_out_rows,
        (
            small_size / unit_count,
            small_shift / unit_count,
            large_size / unit_count,
            large_shift / unit_count,
        ),
    )

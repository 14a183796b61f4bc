"""Splits of a dataset's rows. No split divides a group, and ordered rows are predicted from earlier rows.

A sampling unit is a group if the rows are grouped, and otherwise a row.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from bvdesk.data.dataset import Dataset
from bvdesk.data.random_streams import RandomStream, draw_permutation
from bvdesk.experiment.experiment import FOLDS, Validation
from bvdesk.utils.array_types import Ints
from bvdesk.utils.errors import InputError

TRAINING_FRACTION = 0.4  # for each set of a pair, which leaves a fifth of the units for testing
MAX_TEST_ROWS = 400  # for one pair
FORWARD_FOLD_COUNT = 5


def get_max_pair_size(dataset: Dataset) -> int:
    """Return the largest row count that both sets of a pair can have under every permutation."""
    if dataset.times is not None:
        return int(_find_pair_boundaries(dataset)[0]) // 2
    unit_sizes = np.sort(np.bincount(_get_unit_indices(dataset)))
    return int(unit_sizes[: int(TRAINING_FRACTION * len(unit_sizes))].sum())


def draw_disjoint_pair(dataset: Dataset, size: int, seed: int, pair_index: int) -> tuple[Ints, Ints, Ints]:
    """Return the row indices of two training sets of `size` rows and a test set, with no unit in common."""
    rows = draw_permutation(seed, RandomStream.PAIRS, dataset.row_count, pair_index)
    if dataset.times is not None:
        boundaries = _find_pair_boundaries(dataset)
        block = pair_index % (len(boundaries) - 1)
        start, stop = boundaries[block : block + 2]
        earlier_rows, test_rows = rows[rows < start], rows[(rows >= start) & (rows < stop)]
        return earlier_rows[:size], earlier_rows[len(earlier_rows) - size :], test_rows[:MAX_TEST_ROWS]
    # The offsets are those of the largest pair, so that every training size is tested on the same rows.
    units = _get_unit_indices(dataset)
    unit_count = int(units.max()) + 1
    offset = int(TRAINING_FRACTION * unit_count)
    if dataset.groups is None:
        return rows[:size], rows[offset : offset + size], rows[2 * offset :][:MAX_TEST_ROWS]
    group_ranks = draw_permutation(seed, RandomStream.BLOCKS, unit_count, pair_index + 1)[units[rows]]
    order = np.argsort(group_ranks, kind="stable")
    first, second = rows[order], rows[order[group_ranks[order] >= offset]]
    return first[:size], second[:size], rows[group_ranks >= 2 * offset][:MAX_TEST_ROWS]


def generate_folds(dataset: Dataset, validation: Validation, seed: int) -> Iterator[tuple[Ints, Ints]]:
    """Yield the training row indices and the test row indices of each fold of each shuffle."""
    rows = np.arange(dataset.row_count)
    if dataset.times is not None:
        boundaries = _find_time_boundaries(dataset, (validation.folds or FORWARD_FOLD_COUNT) + 1)
        yield from ((rows[:start], rows[start:stop]) for start, stop in pairwise(boundaries))
        return
    fold_count = count_folds(dataset, validation)
    for shuffle_index in range(1 if validation.leave_one_out else validation.shuffles):
        folds = _partition_units(dataset, fold_count, seed, RandomStream.FOLDS, shuffle_index)
        yield from ((rows[folds != fold], rows[folds == fold]) for fold in range(fold_count))


def count_folds(dataset: Dataset, validation: Validation) -> int:
    """Return the number of folds in one shuffle. Raise `InputError` for leave-one-out on ordered rows."""
    if dataset.times is not None:
        if validation.leave_one_out:
            raise InputError("Leave-one-out would predict ordered rows from later ones. Use folds.", "folds")
        return len(_find_time_boundaries(dataset, (validation.folds or FORWARD_FOLD_COUNT) + 1)) - 1
    unit_count = int(_get_unit_indices(dataset).max()) + 1
    return unit_count if validation.leave_one_out else min(validation.folds or int(FOLDS.default), unit_count)


def assign_error_blocks(dataset: Dataset, block_count: int, seed: int) -> Ints:
    """Return each row's index among at most `block_count` nearly independent blocks, for standard errors."""
    if dataset.times is not None:
        boundaries = _find_time_boundaries(dataset, 2 * (FORWARD_FOLD_COUNT + 1))
        return np.searchsorted(boundaries, np.arange(dataset.row_count), side="right")
    return _partition_units(dataset, block_count, seed, RandomStream.BLOCKS, 0)


def _get_unit_indices(dataset: Dataset) -> Ints:
    return np.arange(dataset.row_count) if dataset.groups is None else dataset.groups


def _partition_units(
    dataset: Dataset, part_count: int, seed: int, stream: RandomStream, shuffle_index: int
) -> Ints:
    """Return each row's part in a random partition of the units. Folds are stratified by class."""
    units = _get_unit_indices(dataset)
    ranks = draw_permutation(seed, stream, int(units.max()) + 1, shuffle_index)
    if dataset.class_count and stream is RandomStream.FOLDS:
        # Round-robin assignment in class order stratifies. A group is ordered by its mean class index.
        mean_classes = np.bincount(units, dataset.y) / np.bincount(units)
        ranks = np.argsort(np.lexsort((ranks, mean_classes)))
    return ranks[units] % part_count


def _find_time_boundaries(dataset: Dataset, block_count: int) -> Ints:
    """Return the end indices of nearly equal blocks. Rows with the same time are in the same block."""
    assert dataset.times is not None
    time_starts = np.flatnonzero(np.diff(dataset.times)) + 1
    ideal_boundaries = dataset.row_count - np.arange(1, block_count) * dataset.row_count // block_count
    # Clipping keeps the last time as a test block, even if most rows have that time.
    boundaries = time_starts[np.searchsorted(time_starts, ideal_boundaries).clip(max=len(time_starts) - 1)]
    return np.append(np.unique(boundaries), dataset.row_count)


def _find_pair_boundaries(dataset: Dataset) -> Ints:
    """Return the boundaries of the pairs' test blocks: the later half, which leaves rows to train on."""
    return _find_time_boundaries(dataset, FORWARD_FOLD_COUNT + 1)[-4:]

"""Nearest-neighbor search over a batch of training sets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.reproducible import split_significands
from bvdesk.utils.array_types import Floats, Ints

MIN_KD_TREE_ROWS = 1000
MIN_PARTITION_ROWS = 64  # fewer rows are sorted as fast as they are partitioned
MAX_SCAN_COUNT = 6  # up to this many minima are found faster one by one than by a partition


def find_nearest_rows(x: Floats, query_x: Floats, k: int) -> Iterator[tuple[slice, slice, Ints]]:
    """Yield (set_slice, point_slice, row indices (sets, points, k)), with the nearest row first."""
    _, row_count, column_count = x.shape
    search = _search_kd_tree if is_kd_tree_faster(row_count, column_count, k) else _search_exhaustively
    return search(x, query_x, k)


def is_kd_tree_faster(row_count: int, column_count: int, k: int) -> bool:
    """Return whether a query of a k-d tree can prune most rows."""
    return row_count > max(MIN_KD_TREE_ROWS, 25 * k * column_count, 100 << min(column_count, 20))


def _search_kd_tree(x: Floats, query_x: Floats, k: int) -> Iterator[tuple[slice, slice, Ints]]:
    from scipy.spatial import KDTree

    for index, set_x in enumerate(x):
        tree, query_points = KDTree(set_x, leafsize=32, balanced_tree=False), query_x[index % len(query_x)]
        for point_slice in split_into_blocks(len(query_points), k + 20, max_elements=CACHE_ELEMENTS):
            yield (
                slice(index, index + 1),
                point_slice,
                tree.query(query_points[point_slice], k)[1].reshape(1, -1, k),
            )


def _search_exhaustively(x: Floats, query_x: Floats, k: int) -> Iterator[tuple[slice, slice, Ints]]:
    """Rank rows by BLAS distances, or by reproducible ones wherever rounding could change the order."""
    set_count, row_count, _ = x.shape
    point_count = query_x.shape[1]
    index_mask = _get_index_mask(row_count)
    block_count = tied_block_count = 0
    for set_slice in split_into_blocks(set_count, row_count * point_count, max_elements=CACHE_ELEMENTS):
        # Centering reduces the cancellation in ‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b.
        center = x[set_slice].mean(axis=1, keepdims=True)
        points = query_x if len(query_x) == 1 else query_x[set_slice]
        distances = _SquaredDistances(points - center, x[set_slice] - center)
        for point_slice in split_into_blocks(
            point_count, row_count, min_length=32, max_elements=CACHE_ELEMENTS
        ):
            # Both methods give the same order, so the fast one is skipped once most blocks have had ties.
            may_have_ties = 2 * tied_block_count > block_count
            if not may_have_ties:
                keys = _sort_smallest(distances.compute_fast(point_slice), k + 1)
                may_have_ties = not _is_separated(keys, distances.tie_tolerance)
                block_count += 1
                tied_block_count += may_have_ties
            if may_have_ties:
                keys = _sort_smallest(distances.compute_reproducible(point_slice), k)
            yield set_slice, point_slice, keys[:, :, :k].view(np.int64) & index_mask


@dataclass
class _SquaredDistances:
    """Squared distances (sets, points, rows) from points a to rows b, as ‖a‖² + ‖b‖² − 2a·b."""

    a: Floats  # (sets, points, columns)
    b: Floats  # (sets, rows, columns)

    def compute_fast(self, point_slice: slice) -> Floats:
        """Return the distances from one matrix product, whose rounding depends on the CPU."""
        left, right = self._augmented_factors
        return np.asarray(left[:, point_slice] @ right)

    def compute_reproducible(self, point_slice: slice) -> Floats:
        """Return distances that are bit-identical on every CPU, because both matrix products are exact."""
        left, right, a_norms, b_norms = self._split_factors
        column_count = self.a.shape[2]
        distances: Floats = left[:, point_slice, :column_count] @ right[:, column_count:]
        distances += left[:, point_slice] @ right
        distances += b_norms
        distances += a_norms[:, point_slice]
        return np.abs(distances, out=distances)  # negative keys would order tied rows by descending index

    @cached_property
    def tie_tolerance(self) -> float:
        """The difference between two sort keys above which both methods agree on their order."""
        _, row_count, column_count = self.b.shape
        left, right = self._augmented_factors
        scale = left[:, :, -2].max() + right[:, -1].max() + 1e-100  # bounds ‖a‖² + ‖b‖²
        # In units of ε·scale, one distance differs between the methods by at most 10·columns² from splitting,
        # 2·columns + 5 from rounding, and 8·rows from the index bits. A difference involves two distances.
        return float(32 * (column_count**2 + row_count) * np.finfo(float).eps * scale)

    @cached_property
    def _augmented_factors(self) -> tuple[Floats, Floats]:
        a, b = self.a, self.b
        left = np.dstack([a, np.vecdot(a, a), np.ones(a.shape[:2])])
        return left, np.dstack([-2 * b, np.ones(b.shape[:2]), np.vecdot(b, b)]).mT.copy()

    @cached_property
    def _split_factors(self) -> tuple[Floats, Floats, Floats, Floats]:
        a, b = self.a, self.b
        left = np.dstack(split_significands(a))
        right = np.dstack(split_significands(-2 * b)[::-1]).mT.copy()
        return left, right, (a * a).sum(axis=2)[:, :, None], (b * b).sum(axis=2)[:, None]


def _get_index_mask(row_count: int) -> int:
    return (1 << row_count.bit_length()) - 1


def _sort_smallest(distances: Floats, count: int) -> Floats:
    """Return sorted keys for the `count` nearest rows, or for all if there are fewer. Overwrite `distances`.

    A key is a distance with the row index in its low bits, so that a sort replaces the slower argsort.
    """
    row_count = distances.shape[2]
    keys, key_bits = distances, distances.view(np.int64)
    key_bits &= ~_get_index_mask(row_count)
    key_bits |= np.arange(row_count)
    if count <= MAX_SCAN_COUNT < row_count:
        return _extract_smallest(keys, count)
    if row_count > max(MIN_PARTITION_ROWS, 3 * count):
        keys.partition(count - 1)
        keys = keys[:, :, :count]
    keys.sort()
    return keys[:, :, :count]


def _extract_smallest(keys: Floats, count: int) -> Floats:
    """Return the `count` smallest `keys` of each point in order, by one scan for each. Overwrite `keys`."""
    flat_keys, offsets = keys.reshape(-1), np.arange(0, keys.size, keys.shape[2])
    smallest = np.empty((len(offsets), count))
    for rank in range(count):
        indices = offsets + flat_keys.reshape(len(offsets), -1).argmin(axis=1)
        smallest[:, rank] = flat_keys.take(indices)
        flat_keys[indices] = np.inf
    return smallest.reshape(*keys.shape[:2], count)


def _is_separated(keys: Floats, tolerance: float) -> bool:
    """Return whether the distances in consecutive `keys` all differ by more than `tolerance`."""
    # A flat pass is faster. It also compares across points, which at worst causes a needless fallback.
    distances = keys.ravel()
    differences = distances[1:] - distances[:-1]
    return bool(np.abs(differences, out=differences).min(initial=np.inf) > tolerance)


def find_nearest_windows(sorted_x: Floats, query_x: Floats, k_values: Sequence[int]) -> Iterator[Ints]:
    """Yield, for each ascending k, the start (sets, points) of the window of k rows nearest to each point.

    `sorted_x` has shape (sets, rows) and `query_x` (sets or 1, points). Starts are flat indices into an array
    of shape (sets, rows + 1).
    """
    set_count, row_count = sorted_x.shape
    set_offsets = np.arange(set_count)[:, None] * (row_count + 1)
    start = set_offsets + np.array(
        [np.searchsorted(set_x, query_x[index % len(query_x)]) for index, set_x in enumerate(sorted_x)]
    )
    doubled_query, previous_k = 2 * query_x, 0
    for k in k_values:
        # Window i + 1 is nearer than window i if the point is past the midpoint of rows i and i + k.
        boundaries = np.full((set_count, row_count + 1), np.inf)
        np.add(sorted_x[:, : row_count - k], sorted_x[:, k:], out=boundaries[:, : row_count - k])
        # A longer window contains the shorter one, which bounds the binary search.
        for power in reversed(range((k - previous_k).bit_length())):
            candidate = np.maximum(start - (1 << power), set_offsets)
            start = start + (candidate - start) * (boundaries.take(candidate) >= doubled_query)
        previous_k = k
        yield start

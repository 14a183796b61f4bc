"""The rows of a batch presorted by each column, for building trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bvdesk.utils.array_types import Bools, Floats, Ints


@dataclass(frozen=True)
class SortedRows:
    """The rows of a batch, indexed consecutively across its sets."""

    x: Floats  # (columns, sets × rows)
    order: Ints  # (columns, rows in use): set by set, in ascending order of each column
    row_counts: Ints  # (sets,): rows in use
    has_ties: bool  # whether a column of some set holds a value twice
    weights: Floats | None = None  # (sets × rows,): how often a bootstrap drew each row

    @classmethod
    def from_inputs(cls, x: Floats) -> SortedRows:
        set_count, row_count, column_count = x.shape
        by_column = np.ascontiguousarray(x.transpose(2, 0, 1))
        has_ties = not np.diff(np.sort(by_column, axis=2)).all()
        # The default sort is faster, but its order of equal values depends on the CPU.
        order = by_column.argsort(axis=2, stable=has_ties) + row_count * np.arange(set_count)[:, None]
        return cls(
            by_column.reshape(column_count, -1),
            order.reshape(column_count, -1),
            np.full(set_count, row_count),
            has_ties,
        )

    def resample(self, draw_counts: Ints) -> SortedRows:
        """Return one set for each bootstrap sample in `draw_counts` (sets, samples, rows)."""
        set_count, sample_count, row_count = draw_counts.shape
        column_count = len(self.x)
        x = (
            self.x.reshape(column_count, set_count, row_count)
            .repeat(sample_count, axis=1)
            .reshape(column_count, -1)
        )
        shifts = row_count * (
            np.arange(set_count * sample_count).reshape(set_count, sample_count, 1)
            - np.arange(set_count)[:, None, None]
        )
        order = (self.order.reshape(column_count, set_count, 1, row_count) + shifts).ravel()
        is_drawn = draw_counts > 0
        order = order.compress(is_drawn.take(order)).reshape(column_count, -1)
        return SortedRows(
            x, order, is_drawn.sum(axis=2).ravel(), self.has_ties, draw_counts.ravel().astype(float)
        )

    def sort_segments(self, row_indices: Ints, segment_lengths: Ints, columns: Ints) -> Ints:
        """Return `row_indices` with each segment sorted by each of its `columns` (sortings, segments)."""
        bit_count = self.order.shape[1].bit_length()
        keys = self._ranks.take((columns * self.x.shape[1]).repeat(segment_lengths, axis=1) + row_indices)
        keys |= (np.arange(len(segment_lengths), dtype=keys.dtype) << bit_count).repeat(segment_lengths)
        keys.sort()
        keys &= (1 << bit_count) - 1
        flat_indices: Ints = (columns * self.order.shape[1]).repeat(segment_lengths, axis=1) + keys
        return self.order.take(flat_indices)

    def has_distinct_values(self, row_indices: Ints, segment_lengths: Ints, columns: Ints) -> Bools:
        """Return whether each segment of `row_indices` varies in its `columns` (candidates, segments)."""
        x = self.x.take((columns * self.x.shape[1]).repeat(segment_lengths, axis=1) + row_indices)
        starts = segment_lengths.cumsum() - segment_lengths
        return np.asarray(
            np.logical_or.reduceat(x != x[:, starts].repeat(segment_lengths, axis=1), starts, axis=1)
        )

    @cached_property
    def _ranks(self) -> NDArray[np.integer]:
        """The index in `order` of each used row, shape (columns, sets × rows). Narrow keys sort faster."""
        used_count = self.order.shape[1]
        ranks = np.empty(self.x.shape, dtype=np.uint32 if used_count < 2**16 else np.int64)
        positions = np.arange(used_count, dtype=ranks.dtype)
        for column_ranks, order in zip(ranks, self.order, strict=True):
            column_ranks[order] = positions
        return ranks

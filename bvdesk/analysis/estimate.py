"""Estimates whose standard errors account for the correlation between estimates from the same draws."""

import math
from dataclasses import dataclass

import numpy as np

from bvdesk.utils.array_types import Floats, Ints

BLOCK_COUNT = 20
# Influences with sum 0 and norm 1: a multiple of these adds an independent error of that size.
UNIT_INFLUENCES = np.resize([1, -1], BLOCK_COUNT) / np.sqrt(BLOCK_COUNT)
NEGLIGIBLE_ERROR_RATIO = 1e-9  # an error below this fraction of the baseline error counts as zero


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, and the first-order influence on it of each block of training sets or rows.

    The norm of the influences is the standard error. Estimates from the same draws have the same blocks, so
    their common sampling error cancels in a difference.
    """

    value: float
    block_influences: Floats  # (BLOCK_COUNT,)

    @classmethod
    def from_exact_value(cls, value: float) -> Estimate:
        return cls(value, np.zeros(BLOCK_COUNT))

    @property
    def standard_error(self) -> float:
        return math.hypot(*self.block_influences.tolist())

    @property
    def is_resolved(self) -> bool:
        """Whether the value is exact, or more than one standard error from zero."""
        return abs(self.value) > self.standard_error or self.standard_error == 0

    def __add__(self, other: Estimate) -> Estimate:
        return Estimate(self.value + other.value, self.block_influences + other.block_influences)

    def __sub__(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, self.block_influences - other.block_influences)

    def __mul__(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, self.block_influences * factor)

    def clip(self, low: float = 0.0, high: float = math.inf) -> Estimate:
        """Return the estimate with its value limited to [low, high], and the same standard error."""
        return Estimate(min(max(self.value, low), high), self.block_influences)


def create_estimates(values: Floats, influences: Floats) -> list[Estimate]:
    """Return one estimate for each of `values` (values,), with `influences` (BLOCK_COUNT, values)."""
    return [Estimate(*pair) for pair in zip(values.tolist(), influences.T, strict=True)]


def compute_block_mean(sums: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Return the mean (…) and its influences, from block `sums` (BLOCK_COUNT, …) and item `counts`."""
    item_count, block_count = float(counts.sum()), int(np.count_nonzero(counts))
    mean = sums.sum(axis=0) / item_count
    residuals = sums - np.multiply.outer(counts, mean)
    return mean, residuals * (math.sqrt(block_count / max(block_count - 1, 1)) / item_count)


def compute_mean_by_block(items: Floats, blocks: Ints) -> tuple[Floats, Floats]:
    """Return `compute_block_mean` of `items` (items, …), whose block indices are `blocks` (items,)."""
    membership = (blocks == np.arange(BLOCK_COUNT)[:, None]).astype(float)
    return compute_block_mean(np.tensordot(membership, items, 1), membership.sum(axis=1))


def estimate_means(items: Floats, blocks: Ints) -> list[Estimate]:
    """Return the mean of each column of `items` (items, columns), whose block indices are `blocks`."""
    return create_estimates(*compute_mean_by_block(items, blocks))


def split_into_blocks(items: range, max_length: int = BLOCK_COUNT) -> list[tuple[slice, slice]]:
    """Return (slice of the batch `items`, slice of blocks) pairs. Item i is in block i mod BLOCK_COUNT.

    Each block then receives its items in the same order for any batch size, so its sum is reproducible.
    """
    slices = []
    start = items.start
    while start < items.stop:
        block, offset = start % BLOCK_COUNT, start - items.start
        length = min(BLOCK_COUNT - block, items.stop - start, max_length)
        slices.append((slice(offset, offset + length), slice(block, block + length)))
        start += length
    return slices

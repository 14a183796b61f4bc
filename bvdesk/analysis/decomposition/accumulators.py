"""Running sums and buffers whose size does not depend on the number of training sets."""

import numpy as np

from bvdesk.analysis.estimate import (
    BLOCK_COUNT,
    Estimate,
    compute_block_mean,
    create_estimates,
    split_into_blocks,
)
from bvdesk.utils.array_types import Bools, Floats

SAMPLE_CURVE_COUNT = 50
DOMINANT_FRACTION = 0.2


class MeanAccumulator:
    """The mean of one number for each swept value, over items that are training sets or pairs."""

    def __init__(self, value_count: int) -> None:
        self.counts = np.zeros(BLOCK_COUNT)
        self._sums = np.zeros((BLOCK_COUNT, value_count))
        self._maxima = np.zeros(value_count)

    def add(self, items: range, samples: Floats) -> None:
        """Accumulate `samples` (items, values) of the items with these indices."""
        for rows, blocks in split_into_blocks(items):
            self._sums[blocks] += samples[rows]
            self.counts[blocks] += 1
        self._maxima = np.maximum(self._maxima, samples.max(axis=0))

    def compute_mean(self) -> tuple[Floats, Floats]:
        """Return the mean (values,) and its influences (BLOCK_COUNT, values)."""
        return compute_block_mean(self._sums, self.counts)

    def compute_estimates(self) -> list[Estimate]:
        return create_estimates(*self.compute_mean())

    def is_converged(self, tolerance: float) -> Bools:
        """Return, for each value, whether no item dominates the sum or the mean is at most `tolerance`."""
        total, count = self._sums.sum(axis=0), self.counts.sum()
        max_fraction = max(DOMINANT_FRACTION, min(8 / count, 0.9))
        return np.asarray((self._maxima <= max_fraction * total) | (total <= tolerance * count) | (count < 3))


class CurveBuffer:
    """The predictions of the first `capacity` fits at the plot points."""

    def __init__(
        self, value_count: int, point_count: int, capacity: int = SAMPLE_CURVE_COUNT, dtype: type = float
    ) -> None:
        self._curves: Floats = np.empty((value_count, capacity, point_count), dtype)
        self._count = 0

    @property
    def is_full(self) -> bool:
        return bool(self._count == self._curves.shape[1])

    def add(self, curves: Floats) -> None:
        """Append `curves` (sets, values, points), discarding those beyond the capacity."""
        curves = curves[: self._curves.shape[1] - self._count]
        self._curves[:, self._count : self._count + len(curves)] = curves.swapaxes(0, 1)
        self._count += len(curves)

    def __getitem__(self, value_index: int) -> Floats:
        """Return the curves of one swept value, shape (fits, points)."""
        return self._curves[value_index, : self._count]

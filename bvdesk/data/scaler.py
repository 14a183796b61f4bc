"""Imputation and scaling of encoded columns, fitted to each training set alone."""

from dataclasses import dataclass

import numpy as np

from bvdesk.data.dataset import Dataset
from bvdesk.utils.array_types import Bools, Floats

FENCE_IQRS = 3  # a value farther than this many interquartile ranges from the quartiles is an outlier
MAX_FENCE_ROWS = 200  # see `find_scaling_rows`


@dataclass(frozen=True)
class TailCompressor:
    """The identity on each column's inliers. Beyond them it flattens, with a continuous slope."""

    low: Floats  # each (sets, 1, columns); infinite for a column without outliers
    high: Floats
    is_bounded: bool  # a tail takes at most half the inliers' range; otherwise it grows logarithmically

    @classmethod
    def fit(cls, x: Floats, numeric_count: int, is_bounded: bool) -> TailCompressor | None:
        """Return the compressor of the first `numeric_count` columns of `x` (sets, rows, columns).

        Return None if they have no outliers. A column whose quartiles are equal has none.
        """
        ordered = np.sort(x[..., :numeric_count], axis=1)
        last_indices = np.maximum(np.sum(~np.isnan(ordered), axis=1, keepdims=True) - 1, 0)
        low_fence, high_fence = _compute_fences(
            np.take_along_axis(ordered, last_indices // 4, axis=1),
            np.take_along_axis(ordered, last_indices - last_indices // 4, axis=1),
        )
        low_counts = np.sum(ordered < low_fence, axis=1, keepdims=True)
        high_counts = np.sum(ordered > high_fence, axis=1, keepdims=True)
        if not (has_outliers := low_counts + high_counts > 0).any():
            return None
        low, high = np.full((len(x), 1, x.shape[2]), -np.inf), np.full((len(x), 1, x.shape[2]), np.inf)
        np.copyto(
            low[..., :numeric_count], np.take_along_axis(ordered, low_counts, axis=1), where=has_outliers
        )
        np.copyto(
            high[..., :numeric_count],
            np.take_along_axis(ordered, last_indices - high_counts, axis=1),
            where=has_outliers,
        )
        return cls(low, high, is_bounded)

    def __call__(self, x: Floats) -> Floats:
        """Compress `x` (sets or 1, points, columns)."""
        compressed = np.clip(x, self.low, self.high)
        columns = np.flatnonzero(np.isfinite(self.low).any(axis=(0, 1)))  # few, in a wide table
        low, high = self.low[..., columns], self.high[..., columns]
        excess = x[..., columns] - compressed[..., columns]
        unit = np.where(np.isinf(low), 1, high / 2 - low / 2)
        compressed[..., columns] += (
            excess / (1 + np.abs(excess) / unit)
            if self.is_bounded
            else np.sign(excess) * unit * np.log1p(np.abs(excess) / unit)
        )
        return np.asarray(compressed)


@dataclass(frozen=True)
class Scaler:
    """Optional tail compression, then mean imputation and min–max scaling to [−1, 1].

    A column that is constant in training maps to 0, so a category that occurs only in held-out rows has no
    effect on the fit.
    """

    mean: Floats | None  # each (sets, 1, columns)
    center: Floats
    half_range: Floats  # infinite for a constant column
    compressor: TailCompressor | None = None

    @classmethod
    def fit(
        cls, dataset: Dataset, x: Floats, compresses_outliers: bool = False, is_bounded: bool = False
    ) -> Scaler:
        """Return the scaler of `x` (sets, rows, columns), which holds rows of `dataset`.

        Compressed outliers map into [−1, 1] if `is_bounded`. Otherwise the inliers alone span that interval.
        """
        if dataset.is_scaled:
            return cls(None, np.zeros((1, 1, x.shape[2])), np.ones((1, 1, x.shape[2])))
        numeric_count = x.shape[2] - dataset.indicator_count
        compressor = TailCompressor.fit(x, numeric_count, is_bounded) if compresses_outliers else None
        if compressor:
            x = compressor(x)
        is_present = ~np.isnan(x)
        present_counts = is_present.sum(axis=1, keepdims=True)
        mean = np.sum(x, axis=1, keepdims=True, where=is_present) / present_counts.clip(1)
        low, high = np.fmin.reduce(x, axis=1, keepdims=True), np.fmax.reduce(x, axis=1, keepdims=True)
        if compressor and not is_bounded:
            low, high = np.maximum(low, compressor.low), np.minimum(high, compressor.high)
        center, half_range = np.nan_to_num(low / 2 + high / 2), high / 2 - low / 2
        center[..., numeric_count:], half_range[..., numeric_count:] = 0, 1
        is_active = high > low
        for feature_index in np.flatnonzero(np.bincount(dataset.feature_indices) > 2):
            # A set with two categories uses one indicator, whether or not other rows hold a third.
            levels = is_active & (dataset.feature_indices == feature_index)
            is_active &= ~(levels & (levels.cumsum(axis=2) == 1) & (levels.sum(axis=2, keepdims=True) == 2))
        return cls(mean, center, np.where(is_active, half_range, np.inf), compressor)

    def __call__(self, x: Floats) -> Floats:
        """Compress, impute and scale `x` (sets or 1, points, columns)."""
        if self.compressor:
            x = self.compressor(x)
        if self.mean is not None and (is_missing := np.isnan(x)).any():
            x = np.where(is_missing, self.mean, x)
        return (x - self.center) / self.half_range


def find_scaling_rows(dataset: Dataset, compresses_outliers: bool) -> Bools:
    """Return the mask (rows,) of the rows whose omission changes the scaler of a complete `dataset`.

    Omitting a row can move a quartile, and with it a fence past one value. If that is so for more than
    `MAX_FENCE_ROWS` rows, one value of so large a sample matters little, and they are not marked.
    """
    mask = np.zeros(dataset.row_count, dtype=bool)
    if dataset.is_scaled:
        return mask
    for is_extreme in (dataset.x == dataset.x.min(axis=0), dataset.x == dataset.x.max(axis=0)):
        mask |= is_extreme[:, is_extreme.sum(axis=0) == 1].any(axis=1)
    if compresses_outliers:
        for column in dataset.x.T[: dataset.x.shape[1] - dataset.indicator_count]:
            if (is_changed := _find_inlier_range_rows(column)).sum() <= MAX_FENCE_ROWS:
                mask |= is_changed
    return mask


def _compute_fences(lower_quartile: Floats, upper_quartile: Floats) -> tuple[Floats, Floats]:
    iqr = upper_quartile - lower_quartile
    margin = np.where(iqr > 0, FENCE_IQRS * iqr, np.inf)
    return lower_quartile - margin, upper_quartile + margin


def _find_inlier_range_rows(column: Floats) -> Bools:
    """Return the mask (rows,) of the rows whose omission changes the least or the greatest inlier."""
    order = np.argsort(column)
    ordered, row_count = column[order], len(column)
    omitted_ranks = np.append(np.argsort(order), row_count)  # the last entry omits nothing
    last_indices = row_count - 1 - (omitted_ranks < row_count)
    lower, upper = last_indices // 4, last_indices - last_indices // 4
    low_fences, high_fences = _compute_fences(
        ordered[lower + (lower >= omitted_ranks)], ordered[upper + (upper >= omitted_ranks)]
    )
    first, last = np.searchsorted(ordered, low_fences), np.searchsorted(ordered, high_fences, "right") - 1
    lows, highs = ordered[first + (first == omitted_ranks)], ordered[last - (last == omitted_ranks)]
    return np.asarray((lows[:-1] != lows[-1]) | (highs[:-1] != highs[-1]))

"""Estimators of a table's noise variance, which is identifiable only under an assumption."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from bvdesk.analysis.estimate import Estimate, estimate_means
from bvdesk.data.dataset import Dataset
from bvdesk.data.random_streams import RandomStream, draw_permutation
from bvdesk.utils.array_types import Floats, Ints

MIN_ROWS = 50
MIN_REPLICATED_FRACTION = 0.9
MAX_POLYNOMIAL_DEGREE = 10
GROUP_SAMPLE_COUNT = 8
# Adjacent differences share rows. For Gaussian noise, that multiplies the estimator's variance by this.
VARIANCE_INFLATION = 35 / 18


class NoiseAssumption(Enum):
    SMOOTH_FUNCTION = auto()  # f changes little between adjacent values of the only feature
    REPLICATES = auto()  # rows with identical features differ only by noise


@dataclass(frozen=True, eq=False)
class NoiseEstimate:
    row_variances: Floats  # each row's estimate of σ²; NaN where it has none
    assumption: NoiseAssumption

    def estimate_mean(self, blocks: Ints) -> Estimate:
        """Return the noise variance, with a standard error from the rows' block indices `blocks`."""
        has_estimate = ~np.isnan(self.row_variances)
        (noise,) = estimate_means(self.row_variances[has_estimate, None], blocks[has_estimate])
        # Random blocks do not capture the correlation between adjacent rows' estimates.
        return Estimate(noise.value, noise.block_influences * VARIANCE_INFLATION**0.5)


def estimate_table_noise(dataset: Dataset) -> NoiseEstimate | None:
    """Return the noise estimate of a regression table, or None if no `NoiseAssumption` applies."""
    x = dataset.x if dataset.indexed_x is None else dataset.indexed_x
    is_complete = ~np.isnan(x).any(axis=1)
    if dataset.class_count or is_complete.sum() < MIN_ROWS:
        return None
    x, y = x[is_complete], dataset.y[is_complete]
    variances = np.full(dataset.row_count, np.nan)
    if x.shape[1] == 1 and not dataset.indicator_count:
        if dataset.groups is None:
            variances[is_complete] = _estimate_from_smoothness(x[:, 0], y)
        else:
            variances[is_complete] = _estimate_from_groups(x[:, 0], y, dataset.groups[is_complete])
        if np.isnan(variances).all():
            return None
        return NoiseEstimate(variances, NoiseAssumption.SMOOTH_FUNCTION)
    if dataset.groups is not None or dataset.times is not None:
        return None
    # One column usually rules out replicates, and sorts much faster than whole rows.
    if len(np.unique(x[:, 0])) > (1 - MIN_REPLICATED_FRACTION / 2) * len(x):
        return None
    level_indices = np.unique(x, axis=0, return_inverse=True)[1].ravel()
    variances[is_complete] = _estimate_from_replicates(level_indices, y)
    if np.mean(~np.isnan(variances)) < MIN_REPLICATED_FRACTION:
        return None
    return NoiseEstimate(variances, NoiseAssumption.REPLICATES)


def _estimate_from_smoothness(x: Floats, y: Floats) -> Floats:
    """Use polynomial residuals, which vary less, unless differences show that the polynomial underfits."""
    residual_based, difference_based = _estimate_from_residuals(x, y), _estimate_from_differences(x, y)
    relative_standard_error = np.sqrt(2 * (VARIANCE_INFLATION - 1) / len(y))
    is_underfit = np.nanmean(difference_based) < (1 - relative_standard_error) * residual_based.mean()
    return difference_based if is_underfit else residual_based


def _estimate_from_replicates(level_indices: Ints, y: Floats) -> Floats:
    """Use each row's residual from the mean of the rows at its level of x."""
    counts = np.bincount(level_indices)[level_indices]
    residuals = y - np.bincount(level_indices, y)[level_indices] / counts
    return np.where(counts > 1, residuals**2 * counts / (counts - 1).clip(1), np.nan)


def _estimate_from_differences(x: Floats, y: Floats) -> Floats:
    """Use replicates where a row has them, and otherwise its residual from the line through its neighbors.

    These pseudo-residuals (Gasser, Sroka and Jennen-Steinmetz) keep a steep slope from counting as noise.
    """
    levels, level_indices, counts = np.unique(x, return_inverse=True, return_counts=True)
    means = np.bincount(level_indices, y) / counts
    left_weight = (levels[2:] - levels[1:-1]) / (levels[2:] - levels[:-2])
    right_weight = 1 - left_weight
    pseudo_residuals = left_weight * means[:-2] + right_weight * means[2:] - means[1:-1]
    variances = np.full(len(levels), np.nan)
    variances[1:-1] = pseudo_residuals**2 / (1 + left_weight**2 / counts[:-2] + right_weight**2 / counts[2:])
    has_replicates = counts[level_indices] > 1
    return np.where(has_replicates, _estimate_from_replicates(level_indices, y), variances[level_indices])


def _estimate_from_residuals(x: Floats, y: Floats) -> Floats:
    """Use the residuals of the polynomial whose degree minimizes generalized cross-validation."""
    scaled_x = 2 * (x - x.min()) / (np.ptp(x) or 1) - 1
    q = np.linalg.qr(np.polynomial.legendre.legvander(scaled_x, MAX_POLYNOMIAL_DEGREE)).Q
    shifted_y, degrees_of_freedom = y - y[0], len(y) - 1 - np.arange(MAX_POLYNOMIAL_DEGREE + 1)
    squared_residuals = (shifted_y[:, None] - np.cumsum(q * (shifted_y @ q), axis=1)) ** 2
    degree = np.argmin(squared_residuals.sum(axis=0) / degrees_of_freedom**2)
    return np.asarray(squared_residuals[:, degree] * len(y) / degrees_of_freedom[degree])


def _estimate_from_groups(x: Floats, y: Floats, groups: Ints) -> Floats:
    """Use samples of one row from each group, which are independent, unless there are too few groups."""
    groups = np.unique(groups, return_inverse=True)[1]
    if groups.max() + 1 < MIN_ROWS:
        return _estimate_between_groups(x, y, groups)
    samples = []
    for sample_index in range(GROUP_SAMPLE_COUNT):
        rows = draw_permutation(0, RandomStream.SAMPLE, len(x), sample_index)
        rows = rows[np.unique(groups[rows], return_index=True)[1]]
        samples.append(_estimate_from_smoothness(x[rows], y[rows]))
    estimates: Floats = np.array(samples)
    counts = np.count_nonzero(~np.isnan(estimates), axis=0)
    return np.where(counts > 0, np.nansum(estimates, axis=0) / counts.clip(1), np.nan)[groups]


def _estimate_between_groups(x: Floats, y: Floats, groups: Ints) -> Floats:
    """Use half the squared difference from the next row of another group, as a group shares its noise."""
    # Group indices can follow y, so ties in x are ordered at random.
    order = np.lexsort((draw_permutation(0, RandomStream.SAMPLE, int(groups.max()) + 1)[groups], x))
    run_starts = np.flatnonzero(np.diff(groups[order])) + 1
    next_runs = np.searchsorted(run_starts, np.arange(len(x)), side="right")
    has_next = next_runs < len(run_starts)
    variances = np.full(len(x), np.nan)
    variances[order[has_next]] = (y[order[has_next]] - y[order[run_starts[next_runs[has_next]]]]) ** 2 / 2
    return variances

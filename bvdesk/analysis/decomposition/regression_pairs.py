"""Disjoint pairs for a numeric target, with the fitted curves and the terms binned by the x-axis feature."""

import numpy as np

from bvdesk.analysis.decomposition.accumulators import CurveBuffer
from bvdesk.analysis.decomposition.disjoint_pairs import DisjointPairsDecomposer
from bvdesk.analysis.fitting import ScaledFits
from bvdesk.analysis.noise_estimation import NoiseEstimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import PredictionSummary
from bvdesk.data.dataset import CURVE_POINT_COUNT
from bvdesk.utils.array_types import Bools, Floats, Ints

ROWS_PER_BIN = 25
MAX_BINS = 20


class RegressionPairs(DisjointPairsDecomposer):
    def __init__(self, plan: Plan, noise: NoiseEstimate | None) -> None:
        super().__init__(plan, noise)
        self._curve_sum, self._curve_variance_sum = np.zeros((2, len(plan.path.values), CURVE_POINT_COUNT))
        self._sample_curves = CurveBuffer(len(plan.path.values), CURVE_POINT_COUNT)

    def _accumulate_fits(self, fits: ScaledFits, test_sets: list[Ints], outputs: Floats) -> None:
        curves = fits.predict(self._plan.dataset.plot_x[None])
        self._sample_curves.add(curves)
        for first, second in zip(curves[::2], curves[1::2], strict=True):
            self._curve_sum += first + second
            self._curve_variance_sum += (first - second) ** 2 / 2

    def _summarize_predictions(
        self, is_tested: Bools, bias_plus_noise: Floats, variance: Floats
    ) -> list[PredictionSummary]:
        pair_count = self._test_error.counts.sum()
        mean = self._curve_sum / (2 * pair_count)
        standard_deviation = np.sqrt(self._curve_variance_sum / pair_count)
        bin_centers, terms = bin_terms(self._plan, self._noise, is_tested, bias_plus_noise, variance)
        return [
            PredictionSummary(
                self._sample_curves[index],
                mean[index],
                standard_deviation[index],
                None,
                bin_centers,
                {name: term[:, index] for name, term in terms.items()},
            )
            for index in range(len(mean))
        ]


def bin_terms(
    plan: Plan,
    noise_estimate: NoiseEstimate | None,
    is_tested: Bools,
    bias_plus_noise: Floats,
    variance: Floats,
) -> tuple[Floats, dict[str, Floats]]:
    """Return the centers (bins,) of quantile bins, and each term's means in them (bins, values)."""
    x, names = plan.dataset.x_axis_values[is_tested], plan.loss.term_names
    weights = _compute_bin_weights(x)
    centers = weights @ np.nan_to_num(x)
    bias_plus_noise, variance = (weights @ bias_plus_noise).clip(0), weights @ variance
    if noise_estimate is None:
        return centers, {names.bias_plus_noise: bias_plus_noise, names.variance: variance}
    row_noise = noise_estimate.row_variances
    noise = (weights @ np.nan_to_num(row_noise[is_tested], nan=float(np.nanmean(row_noise))))[:, None]
    return centers, {
        names.bias: (bias_plus_noise - noise).clip(0),
        names.variance: variance,
        "noise": np.broadcast_to(noise, variance.shape),
    }


def _compute_bin_weights(x: Floats) -> Floats:
    """Return the matrix (bins, rows) that averages over each quantile bin of `x`. NaN is in no bin."""
    present = x[~np.isnan(x)]
    bin_count = min(max(len(present) // ROWS_PER_BIN, 2), MAX_BINS)
    edges = (
        np.quantile(present, np.arange(bin_count) / bin_count, method="lower") if len(present) else present
    )
    bins = np.where(np.isnan(x), 0, np.searchsorted(edges, x, side="right"))
    membership = (bins == np.unique(bins[bins > 0])[:, None]).astype(float)
    return np.asarray(membership / membership.sum(axis=1, keepdims=True))

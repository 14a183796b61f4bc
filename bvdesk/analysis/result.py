"""The results of a sweep: one `SweepPoint` for each swept value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.loss import Loss
from bvdesk.analysis.noise_estimation import NoiseAssumption
from bvdesk.experiment.parameter import Parameter
from bvdesk.utils.array_types import Floats, Ints


@dataclass(frozen=True, eq=False)
class PlotPoints:
    """The reference training set, subsampled for plotting."""

    x_axis_values: Floats
    y: Floats
    row_numbers: Ints
    x_axis_grid: Floats  # the x coordinates of every curve
    y_axis_values: Floats | None = None  # these two are for the second feature of decision regions
    y_axis_grid: Floats | None = None


@dataclass(frozen=True, eq=False)
class ReferenceFit:
    """The model fitted to the reference training set."""

    points: PlotPoints
    curve: Floats
    fitted: Floats  # the predictions at `points`
    train_error: Estimate
    test_file_error: Estimate | None
    train_baseline: Estimate  # a baseline is the error of the best constant prediction
    test_file_baseline: Estimate | None


@dataclass(frozen=True, eq=False)
class CrossValidationResult:
    """Cross-validation on the reference training set."""

    error: Estimate
    baseline: Estimate  # the error of the best constant prediction
    predicted: Floats  # at the `PlotPoints`; NaN for rows that are never held out
    dominant_rows: tuple[tuple[int, float], ...]  # (row number, fraction of the error), largest first
    confusion_counts: Ints | None  # (actual, predicted) classes of every held-out row; None for regression


@dataclass(frozen=True, eq=False)
class PredictionSummary:
    """The distribution of the fits at the plot points. For classes, curves come from `encode_decisions`."""

    sample_curves: Floats  # (fits, points): the first fits
    mean: Floats
    standard_deviation: Floats
    true_values: Floats | None
    term_positions: Floats  # the x coordinates of `terms`
    terms: Mapping[str, Floats]
    spread_scale: float = 1.0  # multiplies each fit's deviation from `mean` in `sample_curves`

    @property
    def unscaled_curves(self) -> Floats:
        """`sample_curves` as they were fitted."""
        if self.spread_scale == 1:
            return self.sample_curves
        return self.mean + (self.sample_curves - self.mean) / self.spread_scale


@dataclass(frozen=True, eq=False)
class Decomposition:
    """One model's expected test error, split into `terms`: "noise" and those of `loss.term_names`."""

    loss: Loss
    terms: Mapping[str, Estimate]
    train_error: Estimate
    test_error: Estimate
    baseline: Estimate  # the test error of the best constant prediction on the training set
    training_size: int
    is_converged: bool  # False while a few training sets dominate the error
    predictions: PredictionSummary

    @property
    def bias_name(self) -> str:
        """The key of the bias term, which includes the noise if that is not estimated separately."""
        names = self.loss.term_names
        return names.bias if names.bias in self.terms else names.bias_plus_noise

    @property
    def variance_name(self) -> str:
        return self.loss.term_names.variance

    @property
    def bias(self) -> Estimate:
        return self.terms[self.bias_name]

    @property
    def variance(self) -> Estimate:
        return self.terms[self.variance_name]

    @property
    def has_negative_variance(self) -> bool:
        """Whether net variance is significantly negative, as it can be under 0–1 loss."""
        return -self.variance.value > max(self.variance.standard_error, self.test_error.value / 200)

    @property
    def is_bias_unstable(self) -> bool:
        """Whether outlier fits dominate the estimate of bias², which then appears to rise with capacity."""
        return self._is_unstable(self.bias)

    def is_unresolved(self, term: str) -> bool:
        """Return whether the estimate of the named `term` is too uncertain to interpret."""
        estimate = self.terms[term]
        return (
            not estimate.is_resolved
            or self._is_unstable(estimate)
            or not (self.is_converged or term == "noise")
        )

    def _is_unstable(self, estimate: Estimate) -> bool:
        return estimate.standard_error > max(self.baseline.value / 10, abs(estimate.value) / 3)


@dataclass(frozen=True, eq=False)
class SweepPoint(Decomposition):
    value: float
    fit: ReferenceFit
    cv: CrossValidationResult | None  # None until computed, or if a fold is too small for this model
    is_full_size: bool = False  # the terms are for all rows of a table, and add up to `cv_error`

    @property
    def has_ground_truth(self) -> bool:
        return self.predictions.true_values is not None

    @property
    def reducible_term_names(self) -> tuple[str, str]:
        """The terms that a remedy can change. On a table, a new feature also reduces the noise."""
        names = self.loss.term_names
        return names.bias if self.has_ground_truth else names.bias_plus_noise, names.variance

    @property
    def cv_error(self) -> Estimate | None:
        return self.cv.error if self.cv else None

    @property
    def selection_error(self) -> Estimate | None:
        """The model selection criterion: test error for generated data, cross-validation for a table."""
        return self.test_error if self.has_ground_truth else self.cv_error

    @property
    def selection_train_error(self) -> Estimate:
        return self.train_error if self.has_ground_truth else self.fit.train_error

    @property
    def selection_baseline(self) -> Estimate:
        return self.baseline if self.has_ground_truth or not self.cv else self.cv.baseline


@dataclass(frozen=True, eq=False)
class SweepResult:
    parameter: Parameter
    sweep_points: tuple[SweepPoint, ...]  # by ascending value
    completed_count: int  # training sets fitted so far
    total_count: int
    noise_assumption: NoiseAssumption | None  # None unless the noise of a table is estimated
    is_cross_validated: bool

    @property
    def is_complete(self) -> bool:
        return self.completed_count >= self.total_count

    @property
    def values(self) -> Floats:
        return np.array([point.value for point in self.sweep_points], dtype=float)

    def get_point(self, value: float) -> SweepPoint:
        """Return the point whose swept value is nearest to `value`."""
        return min(self.sweep_points, key=lambda point: abs(point.value - value))

    def get_series(self, get_estimate: Callable[[SweepPoint], Estimate | None]) -> tuple[Floats, Floats]:
        """Return the value and the standard error of `get_estimate` at each point; NaN where it is None."""
        pairs = np.array(
            [
                (estimate.value, estimate.standard_error) if estimate else (np.nan, np.nan)
                for estimate in map(get_estimate, self.sweep_points)
            ]
        )
        return pairs[:, 0], pairs[:, 1]

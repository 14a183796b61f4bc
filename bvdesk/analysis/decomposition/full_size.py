"""The decomposition of a table's cross-validation error, for training sets of all its rows."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvdesk.analysis.decomposition.accumulators import CurveBuffer
from bvdesk.analysis.decomposition.decision_regions import COARSE_GRID_INDICES, RegionAccumulator
from bvdesk.analysis.decomposition.decomposer import Decomposer
from bvdesk.analysis.decomposition.error_terms import (
    ModelTerms,
    get_max_split_count,
    has_closed_form,
    split_by_closed_form,
    split_by_variance,
)
from bvdesk.analysis.decomposition.overlapping_pairs import (
    OverlappingPairs,
    get_repeats_per_split,
    get_split_indices,
)
from bvdesk.analysis.decomposition.overlapping_splits import draw_overlapping_split
from bvdesk.analysis.decomposition.regression_pairs import bin_terms
from bvdesk.analysis.estimate import BLOCK_COUNT, NEGLIGIBLE_ERROR_RATIO, Estimate, estimate_means
from bvdesk.analysis.fitting import ScaledFits
from bvdesk.analysis.loss import ClassificationLoss
from bvdesk.analysis.noise_estimation import NoiseEstimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import CrossValidationResult, Decomposition, PredictionSummary, ReferenceFit
from bvdesk.data.dataset import CURVE_POINT_COUNT
from bvdesk.data.splits import assign_error_blocks
from bvdesk.utils.array_types import Floats, Ints

MAX_ROW_ERROR_FRACTION = 0.5  # a model has not converged if one row gives more of its error
MIN_ROWS_FOR_CONVERGENCE = 20  # with fewer, one row can give that fraction by chance


class FullSizeDecomposer(Decomposer):
    """The total is the cross-validation error. Without one, it is the large sets' held-out error."""

    def __init__(self, plan: Plan, fits: Sequence[ReferenceFit], noise: NoiseEstimate | None) -> None:
        self._plan, self._fits, self._noise = plan, fits, noise
        self._blocks = assign_error_blocks(plan.dataset, BLOCK_COUNT, plan.experiment.seed)
        self._pairs = OverlappingPairs(plan, not all(has_closed_form(plan, fit) for fit in fits))
        self._cv_results: Sequence[CrossValidationResult | None] = [None] * len(fits)
        self.max_batch_size = get_max_split_count(plan) * get_repeats_per_split(plan)

    def set_cv_results(self, results: Sequence[CrossValidationResult | None]) -> None:
        self._cv_results = results

    def add(self, sets: range) -> None:
        indices, batch_size = get_split_indices(self._plan, sets), get_max_split_count(self._plan)
        for start in range(0, len(indices), batch_size):
            self._add_splits(indices[start : start + batch_size])

    @abstractmethod
    def _add_splits(self, indices: range) -> None:
        """Add the splits with these `indices` to `_pairs`, and accumulate what plots need."""

    @abstractmethod
    def _summarize_predictions(self, errors: Floats, variances: Floats) -> list[PredictionSummary]:
        """Return a summary for each value, given its error and its variance, each of shape (values,)."""

    def compute_decompositions(self) -> list[Decomposition]:
        plan, pairs, is_tested = self._plan, self._pairs, self._pairs.test_counts > 0
        sums = np.column_stack([pairs.error_sums, pairs.baseline_sums])[is_tested]
        *errors, baseline = estimate_means(sums / pairs.test_counts[is_tested, None], self._blocks[is_tested])
        errors = [cv.error if cv else error for cv, error in zip(self._cv_results, errors, strict=True)]
        model_terms = [
            split_by_closed_form(plan.loss, error, fit.train_error)
            if cv and has_closed_form(plan, fit)
            else split_by_variance(plan.loss, error, variance)
            for error, variance, fit, cv in zip(
                errors, pairs.estimate_variances(), self._fits, self._cv_results, strict=True
            )
        ]
        error_values = np.array([error.value for error in errors])
        terms = self._separate_noise(model_terms, model_terms[int(error_values.argmin())])
        variances = np.array([entry[plan.loss.term_names.variance].value for entry in terms])
        summaries = self._summarize_predictions(error_values, variances)
        return [
            Decomposition(
                plan.loss,
                terms[index],
                self._fits[index].train_error,
                errors[index],
                cv.baseline if cv else baseline,
                plan.dataset.row_count,
                cv is None or self._is_converged(cv, variances[index]),
                summaries[index],
            )
            for index, cv in enumerate(self._cv_results)
        ]

    def _is_converged(self, cv: CrossValidationResult, variance: float) -> bool:
        """Return False if one held-out row dominates the error because a fit extrapolates at it."""
        return bool(
            self._plan.loss.class_count
            or self._plan.dataset.row_count < MIN_ROWS_FOR_CONVERGENCE
            or cv.dominant_rows[0][1] <= MAX_ROW_ERROR_FRACTION
            or variance
            <= max(MAX_ROW_ERROR_FRACTION * cv.error.value, NEGLIGIBLE_ERROR_RATIO * cv.baseline.value)
        )

    def _separate_noise(
        self, model_terms: Sequence[ModelTerms], best_terms: ModelTerms
    ) -> list[dict[str, Estimate]]:
        """Return each model's terms by name. They share one noise, and none is negative."""
        loss = self._plan.loss
        if self._noise is None:
            return [terms.as_dict(loss) for terms in model_terms]
        noise = self._noise.estimate_mean(self._blocks).clip(high=best_terms.bias_plus_noise.value)
        return [
            {
                loss.term_names.bias: (terms.bias_plus_noise - noise).clip(),
                loss.term_names.variance: terms.variance.clip(
                    high=max(terms.bias_plus_noise.value + terms.variance.value - noise.value, 0.0)
                ),
                "noise": noise,
            }
            for terms in model_terms
        ]


class FullSizeRegression(FullSizeDecomposer):
    """Curves are the large sets' fits, with their deviations from the mean scaled to the variance."""

    def __init__(self, plan: Plan, fits: Sequence[ReferenceFit], noise: NoiseEstimate | None) -> None:
        super().__init__(plan, fits, noise)
        self._curves = CurveBuffer(len(fits), CURVE_POINT_COUNT)

    def _add_splits(self, indices: range) -> None:
        self._pairs.add_splits(indices, on_large_fits=self._add_curves)

    def _add_curves(self, fits: ScaledFits) -> None:
        if not self._curves.is_full:
            self._curves.add(fits.predict(self._plan.dataset.plot_x[None]))

    def _summarize_predictions(self, errors: Floats, variances: Floats) -> list[PredictionSummary]:
        pairs, is_tested = self._pairs, self._pairs.test_counts > 0
        counts = pairs.test_counts[is_tested, None]
        row_errors, row_distances = (
            pairs.error_sums[is_tested] / counts,
            pairs.distance_sums[is_tested] / counts,
        )
        variance_factors = _divide_or_zero(variances, row_distances.mean(axis=0))
        row_variances = row_distances * variance_factors
        row_errors *= _divide_or_zero(errors, row_errors.mean(axis=0))
        centers, terms = bin_terms(
            self._plan, self._noise, is_tested, row_errors - row_variances, row_variances
        )
        summaries = []
        for index, factor in enumerate(variance_factors):
            curves = self._curves[index]
            mean = curves.mean(axis=0)
            # `factor` converts a pair's distance to variance, on the plot points as on the test rows.
            target_variance = factor * np.mean((curves[::2] - curves[1::2]) ** 2) / 2
            curve_variance = np.asarray(curves.var(axis=0).mean())
            scale = float(np.sqrt(_divide_or_zero(target_variance, curve_variance))) or 1.0
            curves = mean + scale * (curves - mean)
            binned_terms = {name: term[:, index] for name, term in terms.items()}
            summaries.append(
                PredictionSummary(curves, mean, curves.std(axis=0), None, centers, binned_terms, scale)
            )
        return summaries


class FullSizeClassification(FullSizeDecomposer):
    """Boundaries are the disjoint sets' fits. As these share the table, they vary about as full sets do."""

    def __init__(self, plan: Plan, fits: Sequence[ReferenceFit], loss: ClassificationLoss) -> None:
        super().__init__(plan, fits, None)
        self._regions = RegionAccumulator(loss, len(fits))

    def _add_splits(self, indices: range) -> None:
        self._pairs.add_splits(indices, on_disjoint_fits=self._add_regions)

    def _add_regions(self, fits: ScaledFits) -> None:
        if not self._regions.is_full:
            self._regions.add(fits.predict_channels(self._plan.dataset.plot_x[None, COARSE_GRID_INDICES]))

    def _summarize_predictions(self, errors: Floats, variances: Floats) -> list[PredictionSummary]:
        name, summaries = (
            self._plan.loss.term_names.bias_plus_noise,
            self._regions.summarize_predictions(None),
        )
        return [
            replace(summary, terms={name: row_errors, **summary.terms})
            for summary, row_errors in zip(summaries, self._pairs.compute_central_errors(), strict=True)
        ]


def draw_pictured_rows(plan: Plan, set_index: int) -> Ints:
    """Return the row indices of the subsample to which sample curve number `set_index` was fitted."""
    split = draw_overlapping_split(plan.dataset, plan.experiment.seed, set_index // 2)
    return (split.small_sets[::2] if plan.loss.class_count else split.large_sets)[set_index % 2]


def _divide_or_zero(numerator: Floats, denominator: Floats) -> Floats:
    return np.asarray(np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0))

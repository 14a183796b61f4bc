"""The decomposition for a known distribution, from the moments of fits to independent training sets."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bvdesk.analysis.decomposition.accumulators import CurveBuffer, MeanAccumulator
from bvdesk.analysis.decomposition.decomposer import Decomposer
from bvdesk.analysis.estimate import (
    BLOCK_COUNT,
    NEGLIGIBLE_ERROR_RATIO,
    UNIT_INFLUENCES,
    Estimate,
    compute_block_mean,
    compute_mean_by_block,
    create_estimates,
    split_into_blocks,
)
from bvdesk.analysis.fitting import (
    BATCH_FLOATS,
    MAX_TRAIN_ERROR_ROWS,
    compute_mean_square,
    get_spaced_indices,
)
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import Decomposition, PredictionSummary
from bvdesk.data.dataset import CURVE_POINT_COUNT
from bvdesk.data.random_streams import RandomStream, draw_fit_seeds
from bvdesk.data.source import Sampler, TrueFunction
from bvdesk.models.family import Fits, TrainingBatch
from bvdesk.utils.array_types import Floats

CACHED_FLOATS = 50_000  # an array of this size stays in the CPU cache from one operation to the next


def fit_generated_sets(
    plan: Plan, sets: range, x: Floats, targets: Floats, seed_stream: RandomStream = RandomStream.FITS
) -> Fits:
    """Fit `plan.path` to `targets` (sets, targets, rows) from the visible columns of `x`."""
    seeds = draw_fit_seeds(plan.experiment.seed, sets, seed_stream)
    batch = TrainingBatch(
        x[..., : plan.dataset.x.shape[1]], targets, seeds, class_count=plan.loss.class_count
    )
    return plan.family.fit(batch, *plan.path)


@dataclass(frozen=True, eq=False)
class BatchPredictions:
    train_errors: Floats  # (sets, values)
    baselines: Floats  # each set's best constant prediction
    by_query: list[Floats]  # each (sets, targets, values, points)


def _predict_batch(plan: Plan, sampler: Sampler, sets: range, queries: list[Floats]) -> BatchPredictions:
    loss, visible_count = plan.loss, plan.dataset.x.shape[1]
    x, y, noiseless_y = sampler.draw_training_sets(sets)
    targets = np.stack([y, noiseless_y], axis=1) if plan.is_linear else loss.encode_targets(y)
    fits = fit_generated_sets(plan, sets, x, targets)
    rows = get_spaced_indices(plan.training_size, MAX_TRAIN_ERROR_ROWS)
    train_predictions = fits.predict(x[:, rows, :visible_count])[:, : loss.channel_count]
    train_errors = loss.compute_mean(train_predictions, y[:, rows])
    return BatchPredictions(train_errors, loss.predict_baseline(y), list(map(fits.predict, queries)))


class MonteCarloDecomposer(Decomposer):
    """Draws and fits the training sets, and measures their training and test errors."""

    def __init__(self, plan: Plan, sampler: Sampler) -> None:
        self._plan, self._sampler = plan, sampler
        self._train_error = MeanAccumulator(len(plan.path.values))
        self._test_error = MeanAccumulator(len(plan.path.values))
        self._baseline = MeanAccumulator(1)

    def add(self, sets: range) -> None:
        self.add_predictions(sets, self.create_prediction_task(sets)())

    def create_prediction_task(self, sets: range) -> Callable[[], BatchPredictions]:
        """Return the slow part of `add`, as a picklable function that does not need the earlier sets."""
        return partial(_predict_batch, self._plan, self._sampler, sets, self._get_queries(sets))

    def add_predictions(self, sets: range, predictions: BatchPredictions) -> None:
        """Accumulate the result of `create_prediction_task(sets)`. Calls cover consecutive ranges from 0."""
        test_targets = self._sampler.draw_test_targets(sets)
        self._train_error.add(sets, predictions.train_errors)
        self._baseline.add(sets, self._plan.loss.compute_mean(predictions.baselines, test_targets))
        self._test_error.add(sets, self._accumulate_predictions(sets, predictions.by_query, test_targets))

    @abstractmethod
    def _get_queries(self, sets: range) -> list[Floats]:
        """Return each array of points (1, points, visible columns) at which the fits to `sets` predict."""

    @abstractmethod
    def _accumulate_predictions(self, sets: range, by_query: list[Floats], test_targets: Floats) -> Floats:
        """Add the predictions to the running moments, and return the test errors, shape (sets, values)."""


class RegressionMonteCarlo(MonteCarloDecomposer):
    """bias² = (f − E h)² and variance = Var h, at each test point and then averaged.

    A fit that is linear in y has the same mean without the noise. It is therefore also fitted to the
    noiseless targets, which give its mean and bias² with less sampling error. Moments have the shape
    (targets, values, points): target 0 is y, and target −1 is the one that bias² uses.
    """

    def __init__(self, plan: Plan, function: TrueFunction) -> None:
        super().__init__(plan, function)
        self._function, value_count = function, len(plan.path.values)
        test_x, plot_x = function.test_x, function.plot_x
        self._x = plot_x if test_x is plot_x else np.vstack([test_x, plot_x])
        self._test_points, self._plot_points = slice(len(test_x)), slice(-CURVE_POINT_COUNT, None)
        self._true_values = function.compute_true_values(self._x)
        shape = (1 + plan.is_linear, value_count, len(self._x))
        # Moments are taken about the first fit, to avoid cancellation where the mean dwarfs the variance.
        self._origin = np.zeros(shape)
        self._sums, self._square_sums = np.zeros((2, BLOCK_COUNT, *shape))
        self._sample_curves = CurveBuffer(value_count, CURVE_POINT_COUNT)
        # Large sets never fit the cache, but a batch of them still amortizes the solver's overhead.
        floats_per_set = max(self._origin.size, plan.training_size * test_x.shape[1] // 2)
        self.max_batch_size = max(2, BATCH_FLOATS // floats_per_set)

    def _get_queries(self, sets: range) -> list[Floats]:
        return [self._x[None, :, : self._plan.dataset.x.shape[1]]]

    def _accumulate_predictions(self, sets: range, by_query: list[Floats], test_targets: Floats) -> Floats:
        (predictions,) = by_query
        if sets.start == 0:
            self._origin[:] = predictions[0]
        self._sample_curves.add(predictions[:, 0, :, self._plot_points])
        test_errors = np.empty((len(sets), predictions.shape[2]))
        for rows, blocks in split_into_blocks(sets, max_length=max(1, CACHED_FLOATS // self._origin.size)):
            residuals = predictions[rows, 0, :, self._test_points] - test_targets[rows, None]
            test_errors[rows] = compute_mean_square(residuals)
            offsets = predictions[rows] - self._origin
            self._sums[blocks] += offsets
            self._square_sums[blocks] += np.square(offsets, out=offsets)
        return test_errors

    def compute_decompositions(self) -> list[Decomposition]:
        loss, test_points, set_count = self._plan.loss, self._test_points, self._test_error.counts.sum()
        names = loss.term_names
        mean_offset = self._sums.sum(axis=0) / set_count
        variance = np.maximum(self._square_sums.sum(axis=0) - set_count * mean_offset**2, 0) / (set_count - 1)
        mean = self._origin + mean_offset
        bias2 = loss.compute_terms(mean[-1:], variance[-1], set_count, self._true_values)[names.bias]

        bias2_influences, variance_influences = self._compute_set_influences(
            mean_offset, mean[-1] - self._true_values, variance[-1]
        )
        test_error, test_influences = self._test_error.compute_mean()
        if len(self._x) > CURVE_POINT_COUNT:
            # With several features the test points are a sample, which adds its own error.
            by_point = np.stack([bias2[:, test_points].T, variance[0, :, test_points].T], axis=1)
            _, point_influences = compute_mean_by_block(by_point, np.arange(len(by_point)) % BLOCK_COUNT)
            bias2_influences = bias2_influences + point_influences[:, 0]
            variance_influences = variance_influences + point_influences[:, 1]
            test_influences = test_influences + point_influences.sum(axis=1)

        bias2_terms = create_estimates(bias2[:, test_points].mean(axis=1).clip(0), bias2_influences)
        variance_terms = create_estimates(variance[0, :, test_points].mean(axis=1), variance_influences)
        noise = Estimate.from_exact_value(self._function.settings.noise**2)
        train_errors, (baseline,) = self._train_error.compute_estimates(), self._baseline.compute_estimates()
        test_errors = create_estimates(test_error, test_influences)
        is_converged = self._test_error.is_converged(NEGLIGIBLE_ERROR_RATIO * baseline.value).tolist()
        return [
            Decomposition(
                loss,
                {names.bias: bias2_terms[index], names.variance: variance_terms[index], "noise": noise},
                train_errors[index],
                test_errors[index],
                baseline,
                self._plan.training_size,
                is_converged[index],
                summary,
            )
            for index, summary in enumerate(self._summarize_predictions(mean[-1], bias2, variance[0]))
        ]

    def _compute_set_influences(
        self, mean_offset: Floats, bias: Floats, bias_target_variance: Floats
    ) -> tuple[Floats, Floats]:
        """Return the first-order influence (BLOCK_COUNT, values) of each block on bias² and on variance."""
        counts, test_points = self._test_error.counts, self._test_points
        set_count, point_count = counts.sum(), test_points.stop
        sums, mean_offset = self._sums[..., test_points], mean_offset[..., test_points]
        # Σ(h − E h)² over each block's fits, averaged over the test points
        deviations = self._square_sums[..., test_points].sum(axis=-1) - 2 * np.vecdot(sums, mean_offset)
        deviations = deviations / point_count + np.multiply.outer(counts, compute_mean_square(mean_offset))
        variance_influences = compute_block_mean(deviations, counts)[1] * (set_count / (set_count - 1))
        projections = 2 * np.vecdot(sums[:, -1], bias[:, test_points]) / point_count
        bias2_influences = compute_block_mean(projections, counts)[1] - variance_influences[:, -1] / set_count
        # The first-order term vanishes where the fits vary orthogonally to the bias, so add the second.
        second_order = bias_target_variance[:, test_points].mean(axis=1) / set_count
        return bias2_influences + np.multiply.outer(UNIT_INFLUENCES, second_order), variance_influences[:, 0]

    def _summarize_predictions(
        self, mean: Floats, bias2: Floats, variance: Floats
    ) -> list[PredictionSummary]:
        """Return a summary at the plot points for each value, from arrays of shape (values, points)."""
        names, points = self._plan.loss.term_names, self._plot_points
        mean, bias2, variance = mean[:, points], bias2[:, points].clip(0), variance[:, points]
        noise = self._function.compute_noise_level(self._function.plot_x) ** 2
        return [
            PredictionSummary(
                self._sample_curves[index],
                mean[index],
                np.sqrt(variance[index]),
                self._true_values[points],
                self._plan.dataset.x_axis_grid,
                {names.bias: bias2[index], names.variance: variance[index], "noise": noise},
            )
            for index in range(len(mean))
        ]

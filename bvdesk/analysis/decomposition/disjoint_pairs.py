"""The decomposition of a table's error, from disjoint pairs of training sets."""

from abc import abstractmethod

import numpy as np

from bvdesk.analysis.decomposition.accumulators import MeanAccumulator
from bvdesk.analysis.decomposition.decomposer import Decomposer
from bvdesk.analysis.estimate import (
    BLOCK_COUNT,
    NEGLIGIBLE_ERROR_RATIO,
    Estimate,
    compute_mean_by_block,
    create_estimates,
    estimate_means,
)
from bvdesk.analysis.fitting import (
    BATCH_FLOATS,
    MAX_TRAIN_ERROR_ROWS,
    ScaledFits,
    fit_rows,
    get_spaced_indices,
)
from bvdesk.analysis.noise_estimation import NoiseEstimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import Decomposition, PredictionSummary
from bvdesk.data.dataset import CURVE_POINT_COUNT
from bvdesk.data.splits import MAX_TEST_ROWS, assign_error_blocks, draw_disjoint_pair
from bvdesk.utils.array_types import Bools, Floats, Ints

# An adaptive fit, such as a tree's choice of splits, is correlated across all training sets of one table.
# That common error is this multiple of the standard deviation between pairs, as calibrated on tables drawn
# from a known function. More pairs do not reduce it.
COMMON_ERROR_RATIO = 0.25


class DisjointPairsDecomposer(Decomposer):
    """h₁ and h₂ are fitted to sets that share no row, so on a row that is in neither set

        ½(h₁ − h₂)² estimates variance,    (y − h₁)(y − h₂) estimates bias² + noise.

    Both estimators are unbiased, and their sum is the pair's mean squared error. `Loss` generalizes them.
    """

    def __init__(self, plan: Plan, noise: NoiseEstimate | None) -> None:
        self._plan, self._noise = plan, noise
        dataset, value_count = plan.dataset, len(plan.path.values)
        self._blocks = assign_error_blocks(dataset, BLOCK_COUNT, plan.experiment.seed)
        # For each row, sums over the pairs that were tested on it
        self._test_counts, self._baseline_sums = np.zeros((2, dataset.row_count))
        self._bias_plus_noise_sums, self._variance_sums = np.zeros((2, dataset.row_count, value_count))
        # Means over pairs
        self._bias_plus_noise, self._variance = MeanAccumulator(value_count), MeanAccumulator(value_count)
        self._train_error, self._test_error = MeanAccumulator(value_count), MeanAccumulator(value_count)
        floats_per_set = max(
            value_count * min(dataset.row_count, MAX_TEST_ROWS + CURVE_POINT_COUNT),
            plan.training_size * dataset.x.shape[1],
        )
        self.max_batch_size = max(2, BATCH_FLOATS // floats_per_set)

    def add(self, sets: range) -> None:
        plan, dataset, loss = self._plan, self._plan.dataset, self._plan.loss
        pairs = range((sets.start + 1) // 2, (sets.stop + 1) // 2)
        if not pairs:
            return
        splits = [
            draw_disjoint_pair(dataset, plan.training_size, plan.experiment.seed, pair) for pair in pairs
        ]
        train_rows = np.array([rows for split in splits for rows in split[:2]])
        test_sets = [split[2] for split in splits]
        fits = fit_rows(plan, train_rows, 2 * pairs.start)

        # Grouped test sets differ in size, so they are padded with repeated rows and predicted as one array.
        test_size = max(map(len, test_sets))
        test_rows = np.repeat([np.resize(rows, test_size) for rows in test_sets], 2, axis=0)
        train_sample = train_rows[:, get_spaced_indices(plan.training_size, MAX_TRAIN_ERROR_ROWS)]
        predicted_rows = np.hstack([test_rows, train_sample])
        outputs = loss.compute_outputs(fits.predict_channels(dataset.x[predicted_rows]))
        train_errors = loss.compute_output_loss(outputs[..., test_size:], dataset.y[train_sample]).mean(
            axis=-1
        )
        self._train_error.add(pairs, (train_errors[::2] + train_errors[1::2]) / 2)
        self._accumulate_fits(fits, test_sets, outputs)

        baselines = loss.compute_pointwise(loss.predict_baseline(dataset.y[train_rows]), dataset.y[test_rows])
        baselines = baselines.reshape(-1, 2, test_size).mean(axis=1)
        pair_terms = np.empty((2, len(pairs), outputs.shape[2]))
        for index, rows in enumerate(test_sets):
            first, second = outputs[2 * index : 2 * index + 2, ..., : len(rows)]
            bias_plus_noise = loss.compute_pair_bias_plus_noise(first, second, dataset.y[rows])
            variance = loss.compute_pair_variance(first, second)
            self._bias_plus_noise_sums[rows] += bias_plus_noise.T
            self._variance_sums[rows] += variance.T
            self._baseline_sums[rows] += baselines[index, : len(rows)]
            self._test_counts[rows] += 1
            pair_terms[:, index] = bias_plus_noise.mean(axis=1), variance.mean(axis=1)
        self._bias_plus_noise.add(pairs, pair_terms[0])
        self._variance.add(pairs, pair_terms[1])
        self._test_error.add(pairs, pair_terms.sum(axis=0))

    @abstractmethod
    def _accumulate_fits(self, fits: ScaledFits, test_sets: list[Ints], outputs: Floats) -> None:
        """Accumulate what plots need. The last axis of a pair's two `outputs` starts with its test set."""

    @abstractmethod
    def _summarize_predictions(
        self, is_tested: Bools, bias_plus_noise: Floats, variance: Floats
    ) -> list[PredictionSummary]:
        """Return a summary for each value, given the two terms, each of shape (tested rows, values)."""

    def compute_decompositions(self) -> list[Decomposition]:
        is_tested = self._test_counts > 0
        test_counts, blocks = self._test_counts[is_tested, None], self._blocks[is_tested]
        row_bias_plus_noise = self._bias_plus_noise_sums[is_tested] / test_counts
        row_variance = self._variance_sums[is_tested] / test_counts
        estimates = self._estimate_terms(row_bias_plus_noise, row_variance, blocks)
        (baseline,) = estimate_means(self._baseline_sums[is_tested, None] / test_counts, blocks)
        is_converged = self._test_error.is_converged(NEGLIGIBLE_ERROR_RATIO * baseline.value).tolist()
        noise = self._noise.estimate_mean(self._blocks) if self._noise else None
        summaries = self._summarize_predictions(is_tested, row_bias_plus_noise, row_variance)
        return [
            Decomposition(
                self._plan.loss,
                self._constrain_terms(bias_plus_noise, variance, noise, is_converged[index]),
                train_error,
                (bias_plus_noise + variance).clip(),
                baseline,
                self._plan.training_size,
                is_converged[index],
                summaries[index],
            )
            for index, (bias_plus_noise, variance, train_error) in enumerate(zip(*estimates, strict=True))
        ]

    def _estimate_terms(
        self, row_bias_plus_noise: Floats, row_variance: Floats, blocks: Ints
    ) -> tuple[list[Estimate], list[Estimate], list[Estimate]]:
        """Return bias² + noise, variance and training error, with the sampling error of rows and of pairs."""
        bias_plus_noise, bias_influences = compute_mean_by_block(row_bias_plus_noise, blocks)
        variance, variance_influences = compute_mean_by_block(row_variance, blocks)
        train_error, train_influences = self._train_error.compute_mean()
        # A row also has influence through the sets that train on it: a table whose noise is high by chance
        # has proportionally higher variance and training error.
        scale = np.maximum(np.abs(bias_plus_noise), np.hypot.reduce(bias_influences, axis=0))
        noise_influences = np.divide(
            bias_influences, scale, out=np.zeros_like(bias_influences), where=scale > 0
        )
        best_index = np.argmin(bias_plus_noise + variance)
        pair_count, pair_influences = self._test_error.counts.sum(), self._variance.compute_mean()[1]
        common_ratio = 0.0 if self._plan.is_linear else COMMON_ERROR_RATIO
        # The common error moves loss from one term to the other, and leaves their sum unchanged.
        common_influences = pair_influences * (np.sqrt(1 + common_ratio**2 * pair_count) - 1)
        return (
            create_estimates(
                bias_plus_noise, bias_influences + self._bias_plus_noise.compute_mean()[1] - common_influences
            ),
            create_estimates(
                variance,
                variance_influences + variance * noise_influences + pair_influences + common_influences,
            ),
            create_estimates(train_error, train_influences + train_error * noise_influences[:, [best_index]]),
        )

    def _constrain_terms(
        self, bias_plus_noise: Estimate, variance: Estimate, noise: Estimate | None, is_converged: bool
    ) -> dict[str, Estimate]:
        """Return the terms by name, clipped so that none is negative and their sum is the test error."""
        names, error = self._plan.loss.term_names, max(bias_plus_noise.value + variance.value, 0.0)
        if noise is None:
            return {names.bias_plus_noise: bias_plus_noise.clip(), names.variance: variance.clip(high=error)}
        # Where outlier fits dominate bias² + noise, a low estimate of it is no upper bound on the noise.
        is_reliable = is_converged and not bias_plus_noise.standard_error > noise.value / 2
        noise = noise.clip(high=max(bias_plus_noise.value, 0.0) if is_reliable else error)
        return {
            names.bias: (bias_plus_noise - noise).clip(),
            names.variance: variance.clip(high=error - noise.value),
            "noise": noise,
        }

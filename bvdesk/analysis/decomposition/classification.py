"""The decomposition of a classifier's error, for generated data and for a table."""

from dataclasses import replace

import numpy as np

from bvdesk.analysis.decomposition.decision_regions import (
    COARSE_GRID_INDICES,
    GRID_FIT_COUNT,
    RegionAccumulator,
    compute_pointwise_terms,
)
from bvdesk.analysis.decomposition.disjoint_pairs import DisjointPairsDecomposer
from bvdesk.analysis.decomposition.monte_carlo import MonteCarloDecomposer
from bvdesk.analysis.estimate import (
    BLOCK_COUNT,
    UNIT_INFLUENCES,
    compute_mean_by_block,
    create_estimates,
    estimate_means,
    split_into_blocks,
)
from bvdesk.analysis.fitting import BATCH_FLOATS, MAX_PLOTTED_POINTS, ScaledFits, get_spaced_indices
from bvdesk.analysis.loss import CentralPrediction, ClassificationLoss, predict_class
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import Decomposition, PredictionSummary
from bvdesk.data.source import Sampler
from bvdesk.utils.array_types import Bools, Floats, Ints


def _compute_max_batch_size(plan: Plan) -> int:
    grid_floats = len(plan.path.values) * plan.loss.class_count * len(COARSE_GRID_INDICES) // 5
    return max(2, BATCH_FLOATS // max(grid_floats, plan.training_size * plan.dataset.x.shape[1]))


class ClassificationMonteCarlo(MonteCarloDecomposer):
    """The loss's terms at each test point, from the moments of the fits' outputs, and then averaged."""

    def __init__(self, plan: Plan, sampler: Sampler, loss: ClassificationLoss) -> None:
        super().__init__(plan, sampler)
        value_count, point_count = len(plan.path.values), len(sampler.test_x)
        self._loss = loss
        self._grid_true_values = sampler.compute_true_values(sampler.plot_x)
        self._sums = np.zeros((BLOCK_COUNT, loss.class_count, value_count, point_count))
        self._square_sums = np.zeros((BLOCK_COUNT, value_count, point_count))
        self._regions = RegionAccumulator(loss, value_count)
        self._test_x = sampler.test_x[None, :, : plan.dataset.x.shape[1]]
        self.max_batch_size = _compute_max_batch_size(plan)

    def _get_queries(self, sets: range) -> list[Floats]:
        if sets.start >= GRID_FIT_COUNT:
            return [self._test_x]
        return [self._test_x, self._plan.dataset.plot_x[None, COARSE_GRID_INDICES]]

    def _accumulate_predictions(self, sets: range, by_query: list[Floats], test_targets: Floats) -> Floats:
        predictions = by_query[0]
        if not self._regions.is_full:
            self._regions.add(by_query[1])
        test_errors = np.empty((len(sets), predictions.shape[2]))
        for rows, blocks in split_into_blocks(sets, max_length=2):
            outputs = self._loss.compute_outputs(predictions[rows])
            self._sums[blocks] += outputs
            self._square_sums[blocks] += self._loss.compute_squared_norm(outputs)
            test_errors[rows] = self._loss.compute_mean(predictions[rows], test_targets[rows])
        return test_errors

    def compute_decompositions(self) -> list[Decomposition]:
        loss, counts = self._loss, self._test_error.counts
        output_sum, square_sum = self._sums.sum(axis=0), self._square_sums.sum(axis=0)
        pointwise_terms = self._compute_terms(output_sum, square_sum, counts.sum())
        names = list(pointwise_terms)
        bias_index, variance_index = names.index(loss.term_names.bias), names.index(loss.term_names.variance)

        # The test points are a sample, which is one source of error.
        by_point = np.stack(list(pointwise_terms.values())).transpose(2, 0, 1)  # (points, terms, values)
        terms, influences = compute_mean_by_block(by_point, np.arange(len(by_point)) % BLOCK_COUNT)
        test_error, test_influences = self._test_error.compute_mean()
        test_errors = create_estimates(test_error, test_influences + influences.sum(axis=1))

        # The training sets are the other. A majority vote has no derivative, so this uses the jackknife.
        blocks = np.flatnonzero(counts)
        replicates = (
            self._compute_terms(
                output_sum - self._sums[block],
                square_sum - self._square_sums[block],
                counts.sum() - counts[block],
            )
            for block in blocks
        )
        jackknife = np.array([[replicate[name].mean(axis=1) for name in names] for replicate in replicates])
        influences[blocks] += (jackknife.mean(axis=0) - jackknife) * np.sqrt(1 - 1 / len(blocks))

        if loss.central_prediction is CentralPrediction.MAJORITY_VOTE and len(blocks) == BLOCK_COUNT:
            excess = self._estimate_vote_excess(terms[bias_index], square_sum)
            for index, sign in ((bias_index, -1), (variance_index, 1)):
                terms[index] += sign * excess
                influences[:, index] += np.multiply.outer(sign * UNIT_INFLUENCES, excess / 2)
        terms[bias_index] = terms[bias_index].clip(0)

        estimates = {
            name: create_estimates(terms[index], influences[:, index]) for index, name in enumerate(names)
        }
        train_errors, (baseline,) = self._train_error.compute_estimates(), self._baseline.compute_estimates()
        return [
            Decomposition(
                loss,
                {name: estimates[name][index] for name in names},
                train_errors[index],
                test_errors[index],
                baseline,
                self._plan.training_size,
                is_converged=True,  # the loss is bounded, so no training set can dominate
                predictions=summary,
            )
            for index, summary in enumerate(self._regions.summarize_predictions(self._grid_true_values))
        ]

    def _compute_terms(self, output_sum: Floats, square_sum: Floats, fit_count: float) -> dict[str, Floats]:
        mean_output = output_sum / fit_count
        variance = self._loss.compute_variance(mean_output, square_sum / fit_count, fit_count)
        true_values = self._sampler.test_true_values
        return compute_pointwise_terms(self._loss, mean_output, variance, fit_count, true_values)

    def _estimate_vote_excess(self, bias: Floats, square_sum: Floats) -> Floats:
        """Return the part of `bias` (values,) that is due to the finite number of votes.

        Where the fits are nearly evenly split, a finite vote often differs from the population's. That excess
        is proportional to 1/√fits, so a quarter of the fits have twice as much (Richardson extrapolation).
        """
        # Only the winner of each vote matters, so the sums need no normalization.
        quarters = (
            self._compute_terms(self._sums[start::4].sum(axis=0), square_sum, 1) for start in range(4)
        )
        quarter_bias = sum(terms[self._loss.term_names.bias].mean(axis=1) for terms in quarters) / 4
        return np.asarray(np.minimum(quarter_bias - bias, bias).clip(0))


class ClassificationPairs(DisjointPairsDecomposer):
    """For a loss whose central prediction is the mean, which decomposes as squared error does."""

    def __init__(self, plan: Plan, loss: ClassificationLoss) -> None:
        super().__init__(plan, None)
        self._regions = RegionAccumulator(loss, len(plan.path.values))
        self.max_batch_size = _compute_max_batch_size(plan)

    def compute_decompositions(self) -> list[Decomposition]:
        # The loss is bounded, so no pair can dominate.
        return [
            replace(decomposition, is_converged=True) for decomposition in super().compute_decompositions()
        ]

    def _accumulate_fits(self, fits: ScaledFits, test_sets: list[Ints], outputs: Floats) -> None:
        if not self._regions.is_full:
            self._regions.add(fits.predict_channels(self._plan.dataset.plot_x[None, COARSE_GRID_INDICES]))

    def _summarize_predictions(
        self, is_tested: Bools, bias_plus_noise: Floats, variance: Floats
    ) -> list[PredictionSummary]:
        """Return the dispersion on the grid, and bias + noise at the plotted rows."""
        row_count, name = self._plan.dataset.row_count, self._plan.loss.term_names.bias_plus_noise
        by_row = np.full((bias_plus_noise.shape[1], row_count), np.nan)
        by_row[:, is_tested] = bias_plus_noise.T
        plotted_rows = get_spaced_indices(row_count, MAX_PLOTTED_POINTS)
        return [
            replace(summary, terms={name: row_terms[plotted_rows], **summary.terms})
            for summary, row_terms in zip(self._regions.summarize_predictions(None), by_row, strict=True)
        ]


class MajorityVotePairs(ClassificationPairs):
    """Bias + noise is the error of each held-out row's majority vote, and net variance is the remainder."""

    def __init__(self, plan: Plan, loss: ClassificationLoss) -> None:
        super().__init__(plan, loss)
        self._votes = np.zeros((loss.class_count, len(plan.path.values), plan.dataset.row_count), np.float32)

    def compute_decompositions(self) -> list[Decomposition]:
        is_tested, names = self._test_counts > 0, self._plan.loss.term_names
        vote_errors = estimate_means(self._compute_vote_errors(is_tested), self._blocks[is_tested])
        return [
            replace(
                decomposition,
                terms={names.bias_plus_noise: error, names.variance: decomposition.test_error - error},
            )
            for decomposition, error in zip(super().compute_decompositions(), vote_errors, strict=True)
        ]

    def _accumulate_fits(self, fits: ScaledFits, test_sets: list[Ints], outputs: Floats) -> None:
        super()._accumulate_fits(fits, test_sets, outputs)
        for index, rows in enumerate(test_sets):
            self._votes[..., rows] += outputs[2 * index : 2 * index + 2, ..., : len(rows)].sum(axis=0)

    def _summarize_predictions(
        self, is_tested: Bools, bias_plus_noise: Floats, variance: Floats
    ) -> list[PredictionSummary]:
        return super()._summarize_predictions(is_tested, self._compute_vote_errors(is_tested), variance)

    def _compute_vote_errors(self, is_tested: Bools) -> Floats:
        """Return the vote's loss (tested rows, values). Ties count fractionally, whatever the label order."""
        votes, y = self._votes, self._plan.dataset.y.astype(np.intp)
        is_winner = votes == np.take_along_axis(votes, predict_class(votes)[None], axis=0)  # type: ignore[arg-type]
        return np.asarray(1 - is_winner[y, :, np.arange(len(y))].T / is_winner.sum(axis=0))[:, is_tested].T

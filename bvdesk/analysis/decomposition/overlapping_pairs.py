"""Variance at a table's full size, extrapolated from the distances between fits to overlapping sets."""

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bvdesk.analysis.decomposition.accumulators import MeanAccumulator
from bvdesk.analysis.decomposition.overlapping_splits import OverlappingSplit, draw_overlapping_split
from bvdesk.analysis.estimate import (
    BLOCK_COUNT,
    UNIT_INFLUENCES,
    Estimate,
    compute_block_mean,
    compute_mean_by_block,
    create_estimates,
)
from bvdesk.analysis.fitting import MAX_PLOTTED_POINTS, ScaledFits, fit_rows, get_spaced_indices
from bvdesk.analysis.loss import CentralPrediction
from bvdesk.analysis.plan import Plan
from bvdesk.data.splits import TRAINING_FRACTION, assign_error_blocks
from bvdesk.utils.array_types import Floats, Ints

# A split takes five fits and stands for this many of `repeats`, which keeps the cost below that of
# `repeats` disjoint sets. A short table has few test rows in each split, and its fits are cheap.
REPEATS_PER_SPLIT, SHORT_TABLE_REPEATS_PER_SPLIT = 12, 6
SHORT_TABLE_ROWS = 500
MAX_SIZE_EXPONENT = 1.5
MAX_DISAGREEMENT_RATIO = 1.2  # of the full size to the small size
# Net variance grows as this power of the disagreement: 2 for a smooth boundary, 1 for scattered errors.
NET_VARIANCE_EXPONENT = 1.5
MAX_KEPT_SHARE = 0.55  # of the net variance, by a vote of fits to one table
NET_VARIANCE_ERROR = 0.1  # an empirical standard error that all splits share, relative to the disagreement
_MIN_DISTANCE = 1e-300
_SEED_STRIDE = 1_000_000  # separates the seed indices of the kinds of sets

FitsCallback = Callable[[ScaledFits], None]  # receives the fits of consecutive sets, two for each split


def get_repeats_per_split(plan: Plan) -> int:
    """Return how many of the experiment's `repeats` one split stands for."""
    dataset = plan.dataset
    # Grouped sets differ in size, so they are not fitted in batches.
    is_cheap = dataset.row_count <= SHORT_TABLE_ROWS and dataset.groups is None
    return SHORT_TABLE_REPEATS_PER_SPLIT if is_cheap else REPEATS_PER_SPLIT


def get_split_indices(plan: Plan, sets: range) -> range:
    """Return the indices of the splits that stand for the training sets `sets`."""
    step = get_repeats_per_split(plan)
    return range(-(-sets.start // step), -(-sets.stop // step))


class OverlappingPairs:
    """Accumulates D(m, q): ½(h₁ − h₂)² on unseen rows, for sets of size m that differ in a fraction q.

    D(m, 1) is the variance at m, but needs m ≤ n/2. So the small sets give the exponent γ in D ∝ q^γ, which
    converts the large sets' D to their variance, and the two variances give β in variance ∝ m^−β.
    Without `uses_small_sets`, γ = β = 1, as for a mean.
    """

    def __init__(self, plan: Plan, uses_small_sets: bool) -> None:
        self._plan, self._uses_small_sets = plan, uses_small_sets
        dataset, value_count = plan.dataset, len(plan.path.values)
        self._blocks = assign_error_blocks(dataset, BLOCK_COUNT, plan.experiment.seed)
        self._fraction_sums = np.zeros(4)
        # Distances of the disjoint, small and large pairs: by block of test rows, and by split
        self._block_sums = np.zeros((BLOCK_COUNT, 3, value_count))
        self._block_counts = np.zeros(BLOCK_COUNT)
        self._split_distances = MeanAccumulator(3 * value_count)
        # For each row, sums over the large pairs that were tested on it
        self.test_counts, self.baseline_sums = np.zeros((2, dataset.row_count))
        self.error_sums, self.distance_sums = np.zeros((2, dataset.row_count, value_count))
        # For each plotted row of a classification table, sums over the disjoint sets that held it out
        self._vote_rows = get_spaced_indices(
            dataset.row_count, MAX_PLOTTED_POINTS if dataset.class_count else 0
        )
        self._vote_sums = np.zeros((plan.loss.channel_count, value_count, len(self._vote_rows)))
        self._vote_counts = np.zeros(len(self._vote_rows))

    def add_splits(
        self,
        indices: range,
        on_large_fits: FitsCallback | None = None,
        on_disjoint_fits: FitsCallback | None = None,
    ) -> None:
        """Fit and accumulate the splits with these `indices`. Calls cover consecutive ranges from 0."""
        plan, dataset, loss = self._plan, self._plan.dataset, self._plan.loss
        splits = [draw_overlapping_split(dataset, plan.experiment.seed, index) for index in indices]
        # Test sets differ in size, so they are padded with repeated rows and predicted as one array.
        test_size = max(len(split.test_rows) for split in splits)
        test_rows = np.array([np.resize(split.test_rows, test_size) for split in splits])
        large = self._predict_sets(
            [split.large_sets for split in splits], test_rows, indices, 0, on_large_fits
        )
        distances = np.zeros((len(splits), 3, *large.shape[3:]))
        distances[:, 2] = loss.compute_pair_variance(large[:, 0], large[:, 1])
        if self._uses_small_sets:
            rows = np.hstack([test_rows, np.tile(self._vote_rows, (len(splits), 1))])
            disjoint_sets = [split.small_sets[::2] for split in splits]
            disjoint = self._predict_sets(disjoint_sets, rows, indices, 2, on_disjoint_fits)
            shifted = self._predict_sets([split.small_sets[1:2] for split in splits], test_rows, indices, 4)
            first, second = disjoint[..., :test_size].swapaxes(0, 1)
            distances[:, 0] = loss.compute_pair_variance(first, second)
            distances[:, 1] = loss.compute_pair_variance(first, shifted[:, 0])
            for split, outputs in zip(splits, disjoint, strict=True):
                self._add_votes(split, outputs[..., test_size:])
        errors = loss.compute_output_loss(large, dataset.y[test_rows][:, None]).mean(axis=1)
        split_distances = [self._add_split(*entry) for entry in zip(splits, distances, errors, strict=True)]
        self._split_distances.add(indices, np.array(split_distances))

    def _predict_sets(
        self,
        sets_by_split: Sequence[Sequence[Ints]],
        query_rows: Ints,
        split_indices: range,
        seed_offset: int,
        on_fits: FitsCallback | None = None,
    ) -> Floats:
        """Return the outputs (splits, sets, channels, values, rows) at `query_rows` (splits, rows)."""
        plan, sets_per_split = self._plan, len(sets_by_split[0])
        sets = [rows for split_sets in sets_by_split for rows in split_sets]
        outputs = np.empty((len(sets), plan.loss.channel_count, len(plan.path.values), query_rows.shape[1]))
        first_seed_index = seed_offset * _SEED_STRIDE + sets_per_split * split_indices.start
        for batch in _find_equal_size_runs(sets):
            fits = fit_rows(plan, np.array([sets[index] for index in batch]), first_seed_index + batch[0])
            inputs = plan.dataset.x[query_rows[np.array(batch) // sets_per_split]]
            outputs[batch] = plan.loss.compute_outputs(fits.predict_channels(inputs))
            if on_fits:
                on_fits(fits)
        return outputs.reshape(-1, sets_per_split, *outputs.shape[1:])

    def _add_split(self, split: OverlappingSplit, distances: Floats, errors: Floats) -> Floats:
        """Accumulate `distances` (3, values, rows) and `errors` (values, rows). Return the mean distances."""
        rows, y, loss = split.test_rows, self._plan.dataset.y, self._plan.loss
        distances = distances[..., : len(rows)]
        membership = (self._blocks[rows] == np.arange(BLOCK_COUNT)[:, None]).astype(float)
        self._block_sums += np.tensordot(membership, distances, (1, 2))
        self._block_counts += membership.sum(axis=1)
        self._fraction_sums += split.fractions
        self.test_counts[rows] += 1
        self.baseline_sums[rows] += loss.compute_pointwise(
            loss.predict_baseline(y[split.large_sets[0]]), y[rows]
        )[0]
        self.error_sums[rows] += errors[:, : len(rows)].T
        self.distance_sums[rows] += distances[2].T
        return np.asarray(distances.mean(axis=2).ravel())

    def _add_votes(self, split: OverlappingSplit, outputs: Floats) -> None:
        """Accumulate the disjoint sets' `outputs` (2, channels, values, vote rows) on unseen rows."""
        for rows, set_outputs in zip(split.small_sets[::2], outputs, strict=True):
            is_held_out = np.zeros(self._plan.dataset.row_count)
            is_held_out[split.held_out_rows], is_held_out[rows] = 1, 0
            self._vote_sums += set_outputs * is_held_out[self._vote_rows]
            self._vote_counts += is_held_out[self._vote_rows]

    def compute_central_errors(self) -> Floats:
        """Return the loss (values, plotted rows) of the held-out fits' central prediction; NaN if none."""
        loss, y = self._plan.loss, self._plan.dataset.y[self._vote_rows]
        if loss.central_prediction is CentralPrediction.MAJORITY_VOTE:
            # Ties count fractionally, whatever the label order.
            is_winner = self._vote_sums == self._vote_sums.max(axis=0)
            errors = 1 - (is_winner * loss.encode_targets(y)[:, None]).sum(axis=0) / is_winner.sum(axis=0)
        else:
            mean_output = self._vote_sums / self._vote_counts.clip(1)
            errors = loss.compute_output_loss(loss.compute_central_prediction(mean_output), y)
        return np.where(self._vote_counts > 0, errors, np.nan)

    def estimate_variances(self) -> list[Estimate]:
        """Return the variance, or the net variance under 0–1 loss, at full size for each path value."""
        distances, row_influences = compute_block_mean(self._block_sums, self._block_counts)
        influences = row_influences + self._split_distances.compute_mean()[1].reshape(row_influences.shape)
        # The first row holds the estimates, and each other row moves them by one block's influence.
        disjoint, small, large = np.concatenate([distances[None], distances + influences]).swapaxes(0, 1)
        disjoint, small, large = np.clip([disjoint, small, large], _MIN_DISTANCE, None)
        variances = self._extrapolate_variance(disjoint, small, large)
        variances[:, distances[2] == 0] = 0
        if self._plan.loss.central_prediction is not CentralPrediction.MAJORITY_VOTE:
            return create_estimates(variances[0], variances[1:] - variances[0])
        # The voters share rows, so their vote keeps a part of the variance: `TRAINING_FRACTION` for a smooth
        # boundary, whose overlap exponent is ½, and less for an unstable one.
        kept_shares = 2 * TRAINING_FRACTION * self._compute_overlap_exponent(disjoint, small)
        size_factors = (variances / disjoint).clip(max=MAX_DISAGREEMENT_RATIO) ** NET_VARIANCE_EXPONENT
        factors = size_factors / (1 - kept_shares.clip(max=MAX_KEPT_SHARE))
        net_variance, net_influences = self._estimate_small_net_variance()
        influences = net_influences * factors[0] + net_variance * (factors[1:] - factors[0])
        influences += NET_VARIANCE_ERROR * np.outer(UNIT_INFLUENCES, variances[0])
        return create_estimates(net_variance * factors[0], influences)

    def _compute_overlap_exponent(self, disjoint: Floats, small: Floats) -> Floats:
        """Return γ in D ∝ q^γ. It is 1 if the sets are too small to overlap."""
        small_size, small_shift = self._fraction_sums[:2]
        if small_shift == small_size:
            return np.ones_like(small)
        return np.asarray((np.log(disjoint) - np.log(small)) / np.log(small_size / small_shift)).clip(0, 1)

    def _extrapolate_variance(self, disjoint: Floats, small: Floats, large: Floats) -> Floats:
        """Return the variance at full size, from the three pairs' positive distances of equal shape."""
        split_count = self._split_distances.counts.sum()
        small_size, small_shift, large_size, large_shift = self._fraction_sums / split_count
        if not self._uses_small_sets or small_shift == small_size or large_size <= small_size:
            return np.asarray(large * large_size**2 / large_shift)
        family = self._plan.family
        if family.has_random_initialization:
            # D(m, q) = A(m) + B·q/m: `large` has the initialization's A, and the small sets give B.
            sampling_variance = (disjoint - small).clip(0) * small_size / (1 - small_shift / small_size)
            return np.asarray(large + sampling_variance * (1 - large_shift / large_size**2))
        overlap_exponent = self._compute_overlap_exponent(disjoint, small)
        large_variance = large * (large_size / large_shift) ** overlap_exponent
        size_exponent = (np.log(disjoint) - np.log(large_variance)) / np.log(large_size / small_size)
        variance = large_variance * large_size ** size_exponent.clip(0, MAX_SIZE_EXPONENT)
        return np.asarray(np.maximum(variance, disjoint * small_size**family.max_variance_exponent))

    def _estimate_small_net_variance(self) -> tuple[Floats, Floats]:
        """Return the small sets' error less that of their majority vote (values,), and its influences."""
        has_votes, y = self._vote_counts > 0, self._plan.dataset.y[self._vote_rows]
        correct_votes = (self._vote_sums * self._plan.loss.encode_targets(y)[:, None]).sum(axis=0)
        differences = 1 - correct_votes / self._vote_counts.clip(1) - self.compute_central_errors()
        return compute_mean_by_block(differences.T[has_votes], self._blocks[self._vote_rows][has_votes])


def _find_equal_size_runs(sets: Sequence[Ints]) -> Iterator[list[int]]:
    """Yield the indices of each run of consecutive `sets` with equally many rows."""
    return (list(run) for _, run in itertools.groupby(range(len(sets)), key=lambda index: len(sets[index])))

"""The bias–variance–diversity decomposition of an averaging ensemble h̄ = Σ wᵢhᵢ (Wood et al., 2023).

    error = noise + member bias² + member variance − diversity,    diversity = E Σ wᵢ(hᵢ − h̄)²

With disparity = Σ wᵢ(E hᵢ − E h̄)², member bias² is the ensemble's plus the disparity, and member variance is
the ensemble's plus the rest of the diversity. Neither diversity nor disparity needs a target.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from bvdesk.analysis.breakdowns.breakdown import Breakdown, multiply_by_ratio
from bvdesk.analysis.breakdowns.generated_pairs import (
    count_pairs_within_memory,
    get_paired_sets,
    select_test_points,
)
from bvdesk.analysis.decomposition.monte_carlo import fit_generated_sets
from bvdesk.analysis.decomposition.overlapping_pairs import get_split_indices
from bvdesk.analysis.decomposition.overlapping_splits import draw_overlapping_split
from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.fitting import fit_rows
from bvdesk.analysis.loss import Loss
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.data.source import Sampler
from bvdesk.data.splits import draw_disjoint_pair
from bvdesk.models.family import Members
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

MAX_BATCH_SIZE = 5  # every member's predictions are in memory at once


class Diversity(Breakdown):
    key = "ensemble"
    term_names = ("member_bias2", "member_variance", "diversity")
    measurement_count = 4

    def validate_plan(self, plan: Plan) -> None:
        if not plan.family.is_ensemble:
            raise InputError(
                f"Diversity needs a model that averages its members, such as a forest, not {plan.label}."
            )
        if not plan.loss.is_quadratic_in_predictions:
            raise InputError(
                'Diversity needs the Brier score (loss = "brier"): an ensemble averages probabilities.'
            )
        if plan.has_log_target:
            raise InputError('Diversity needs target_transform = "none": the members are averaged as ln y.')

    def count_pairs(self, plan: Plan) -> int:
        if plan.is_full_size:
            return len(get_split_indices(plan, range(plan.experiment.repeats)))
        return super().count_pairs(plan)

    def get_max_batch_size(self, subplan: Plan) -> int:
        # A table's sets can differ in size.
        return min(MAX_BATCH_SIZE, count_pairs_within_memory(subplan)) if subplan.source.sampler else 1

    def measure_pairs(self, subplan: Plan, pairs: range) -> Floats:
        sampler = subplan.source.sampler
        first, second = (
            _predict_generated_pairs(subplan, sampler, pairs)
            if sampler
            else _predict_table_pair(subplan, pairs[0])
        )
        return np.stack(
            [measure_members(subplan.loss, *members) for members in zip(first, second, strict=True)], axis=1
        )

    def compute_terms(self, point: SweepPoint, measurements: Sequence[Estimate]) -> Sequence[Estimate]:
        diversity, disparity, deviation_variance, ensemble_variance = measurements
        if point.is_full_size:
            # Overlapping sets show only a part of any variance. The ensemble's own variance says which part.
            disparity += deviation_variance - multiply_by_ratio(
                deviation_variance, point.variance, ensemble_variance
            )
        if not point.has_ground_truth:
            # A table whose error is high by chance has proportionally higher diversity.
            exact_error = Estimate.from_exact_value(point.test_error.value)
            diversity, disparity = (
                multiply_by_ratio(term, point.test_error, exact_error) for term in (diversity, disparity)
            )
        disparity = disparity.clip(high=diversity.value)
        return point.bias + disparity, point.variance + diversity - disparity, diversity


DIVERSITY = Diversity()


def measure_members(loss: Loss, first: Members, second: Members) -> Floats:
    """Return four estimates (pairs, 4) from the ensembles of each pair's `first` and `second` set.

    They are the diversity, the disparity, and the variances of hᵢ − h̄ (0 if exchangeable) and of h̄.
    """
    # The fit to a set with one class has a single member, which broadcasts.
    larger = max(first, second, key=lambda members: len(members.weights))
    means = [(members.weights @ members.predictions)[:, :, None] for members in (first, second)]
    diversity = sum(
        loss.compute_divergence(mean, members.predictions).mean(axis=-1) @ members.weights / 2
        for mean, members in zip(means, (first, second), strict=True)
    )
    disparity = deviation_variance = np.zeros_like(diversity)
    if not larger.is_exchangeable:
        deviations = first.predictions - means[0], second.predictions - means[1]
        deviation_variance = loss.compute_pair_variance(*deviations).mean(axis=-1) @ larger.weights
        disparity = diversity - deviation_variance
    ensemble_variance = loss.compute_pair_variance(*means).mean(axis=(1, 2))
    return np.column_stack([diversity, disparity, deviation_variance, ensemble_variance])


def _predict_generated_pairs(plan: Plan, sampler: Sampler, pairs: range) -> Iterator[Iterator[Members]]:
    """Yield the members at each value for the first sets of `pairs`, and then for the second sets."""
    for sets in get_paired_sets(pairs):
        x, y, _ = sampler.draw_training_sets(sets)
        fits = fit_generated_sets(plan, sets, x, plan.loss.encode_targets(y))
        yield fits.predict_members(select_test_points(plan, sampler, pairs))


def _predict_table_pair(plan: Plan, pair_index: int) -> Iterator[Iterator[Members]]:
    """Yield as `_predict_generated_pairs` does, for the sets and the held-out rows of the sweep's pair."""
    dataset, seed = plan.dataset, plan.experiment.seed
    if plan.is_full_size:
        split = draw_overlapping_split(dataset, seed, pair_index)
        *training_sets, test_rows = *split.large_sets, split.test_rows
    else:
        *training_sets, test_rows = draw_disjoint_pair(dataset, plan.training_size, seed, pair_index)
    for set_index, rows in enumerate(training_sets, 2 * pair_index):
        scaled_fits = fit_rows(plan, rows[None], set_index)
        yield scaled_fits.fits.predict_members(scaled_fits.scaler(dataset.x[None, test_rows]))

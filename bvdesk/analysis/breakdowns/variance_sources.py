"""The law of total variance over a fit's inputs X, its label noise ε and its seed.

    sampling = Var_X E[h | X],    label noise = E_X Var_ε E_seed h,    algorithm = E Var_seed h

Each X is fitted with two draws of ε and two seeds.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from bvdesk.analysis.breakdowns.breakdown import Breakdown, multiply_by_ratio
from bvdesk.analysis.breakdowns.generated_pairs import (
    count_pairs_within_memory,
    get_paired_sets,
    select_test_points,
)
from bvdesk.analysis.decomposition.monte_carlo import fit_generated_sets
from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.loss import Loss
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.data.random_streams import RandomStream
from bvdesk.data.source import Sampler
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

_SEED_STREAMS = (RandomStream.FITS, RandomStream.SECOND_FITS)


class VarianceSources(Breakdown):
    key = "variance_sources"
    term_names = ("sampling", "label_noise", "algorithm")
    measurement_count = 3

    def validate_plan(self, plan: Plan) -> None:
        if not plan.source.has_ground_truth:
            raise InputError(
                "The sources of variance need generated data: a table's labels cannot be drawn again."
            )

    def get_max_batch_size(self, subplan: Plan) -> int:
        return count_pairs_within_memory(subplan)

    def measure_pairs(self, subplan: Plan, pairs: range) -> Floats:
        loss, sampler = subplan.loss, subplan.source.sampler
        assert sampler is not None
        test_x = select_test_points(subplan, sampler, pairs)
        first, second = (
            _predict_replicates(subplan, sampler, sets, test_x) for sets in get_paired_sets(pairs)
        )
        estimate_between = partial(_estimate_variance_between, loss)
        if subplan.is_linear:  # E[h | X, seed] is the fit to the noiseless targets
            sampling = estimate_between(first[2], second[2])
        else:  # replicates of one X must share neither ε nor the seed
            sampling = np.mean(
                [estimate_between(first[[0, 1], seeds], second[[0, 1], seeds]) for seeds in ([0, 1], [1, 0])],
                axis=0,
            )
        outputs = np.stack([first[:2], second[:2]], axis=2)  # (ε, seeds, sets of a pair, pairs, …)
        label_noise = estimate_between(outputs[0], outputs[1]).mean(axis=0)
        algorithm = loss.compute_pair_variance(outputs[:, 0], outputs[:, 1]).mean(axis=(0, 1, -1))
        return np.stack([sampling, label_noise, algorithm], axis=-1)

    def compute_terms(self, point: SweepPoint, measurements: Sequence[Estimate]) -> Sequence[Estimate]:
        """Split the variance of `point` in the proportions of `measurements`."""
        sampling, label_noise, algorithm = (measurement.clip() for measurement in measurements)
        total = sampling + label_noise + algorithm
        if total.value == 0:  # the pairs missed the few training sets whose fits differ
            return point.variance, total, total
        return [multiply_by_ratio(point.variance, part, total) for part in (sampling, label_noise, algorithm)]


VARIANCE_SOURCES = VarianceSources()


def _predict_replicates(plan: Plan, sampler: Sampler, sets: range, test_x: Floats) -> Floats:
    """Return the outputs (ε, seeds, sets, channels, values, points) of each X.

    The first ε and seed are the sweep's own. A fit that is linear in y has a third ε, which is 0.
    """
    x, y, noiseless_y = sampler.draw_training_sets(sets)
    second_y = sampler.draw_targets(RandomStream.SECOND_NOISE, sets, x)

    def predict_by_seed(targets: Floats) -> Floats:
        return np.array(
            [fit_generated_sets(plan, sets, x, targets, stream).predict(test_x) for stream in _SEED_STREAMS]
        )

    if plan.is_linear:
        predictions = predict_by_seed(np.stack([y, second_y, noiseless_y], axis=1))
        return np.moveaxis(predictions, 2, 0)[:, :, :, None]
    loss = plan.loss
    return loss.compute_outputs(
        np.array([predict_by_seed(loss.encode_targets(labels)) for labels in (y, second_y)])
    )


def _estimate_variance_between(loss: Loss, first: Floats, second: Floats) -> Floats:
    """Return the variance (…, values) between two groups of outputs, each (2, …, channels, values, points).

    Outputs of different groups vary by that variance in addition to the variance within a group.
    """
    across = loss.compute_pair_variance(first, second[::-1])
    within = loss.compute_pair_variance(first[0], first[1]) + loss.compute_pair_variance(second[0], second[1])
    return np.asarray(((across[0] + across[1] - within) / 2).mean(axis=-1))

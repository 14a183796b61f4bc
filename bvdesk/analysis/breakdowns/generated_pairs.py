"""Pairs of a generator's training sets, and the test points at which their fits are compared."""

import numpy as np

from bvdesk.analysis.estimate import BLOCK_COUNT
from bvdesk.analysis.memory import BATCH_BUDGET_FLOATS
from bvdesk.analysis.plan import Plan
from bvdesk.data.source import Sampler
from bvdesk.utils.array_types import Floats

MAX_TEST_POINTS = 250  # for each pair


def get_paired_sets(pairs: range) -> tuple[range, range]:
    """Return the indices of the first and of the second sets of `pairs`, which are in consecutive blocks.

    Both sets are in their pair's block, so the influences of a breakdown and of a sweep can be added.
    """
    start = pairs.start + pairs.start // BLOCK_COUNT * BLOCK_COUNT
    return range(start, start + len(pairs)), range(start + BLOCK_COUNT, start + BLOCK_COUNT + len(pairs))


def select_test_points(plan: Plan, sampler: Sampler, pairs: range) -> Floats:
    """Return the visible inputs (pairs or 1, points, columns). Pairs take turns at a large test set."""
    test_x = sampler.test_x[:, : plan.dataset.x.shape[1]]
    if (stride := -(-len(test_x) // MAX_TEST_POINTS)) == 1:
        return test_x[None]
    indices = np.array(pairs)[:, None] % stride + stride * np.arange(len(test_x) // stride)
    return np.asarray(test_x[indices])


def count_pairs_within_memory(plan: Plan) -> int:
    """Return how many pairs can be fitted together, and keep up to eight predictions of each test point."""
    copied_floats = 4 * plan.training_size * len(plan.source.features)
    return min(
        plan.memory_estimate.get_max_batch_size(4 * MAX_TEST_POINTS) // 2,
        BATCH_BUDGET_FLOATS // copied_floats,
    )

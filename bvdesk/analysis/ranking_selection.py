"""The choice among cross-validated candidates, and the error that the choice can be expected to have."""

from collections.abc import Sequence

import numpy as np

from bvdesk.analysis.estimate import Estimate
from bvdesk.utils.array_types import Floats, Ints

# A simpler model may be worse than the best by at most this fraction of the best's own standard error.
MAX_SIMPLICITY_COST = 0.2
BOOTSTRAP_COUNT = 500
BOOTSTRAP_BLOCK_COUNT = 400
MAX_CONTENDER_RATIO = 2.0  # to the minimum error


def is_tied(error: Estimate, min_error: Estimate, tolerance: float) -> bool:
    """Return whether `error` exceeds `min_error` by at most one paired standard error, or by `tolerance`."""
    excess = error - min_error
    return excess.value <= max(excess.standard_error, tolerance)


def is_equivalent(error: Estimate, min_error: Estimate, tolerance: float) -> bool:
    """Return whether `error` ties with `min_error` and is close to it: a tie can hide a large excess."""
    max_excess = max(MAX_SIMPLICITY_COST * min_error.standard_error, tolerance)
    return is_tied(error, min_error, tolerance) and error.value - min_error.value <= max_excess


def estimate_selection_optimism(losses: Floats, blocks: Ints, seed: int) -> float:
    """Return the amount by which the least mean of `losses` (candidates, rows) understates its true error.

    Each bootstrap sample of the independent `blocks` (rows,) chooses a candidate, which is scored on the
    blocks left out of that sample. No model is refitted.
    """
    errors = losses.mean(axis=1)
    # A candidate with one enormous loss would be chosen whenever that row is left out, but never in fact.
    contenders = losses[errors <= MAX_CONTENDER_RATIO * errors.min()]
    _, block_indices, block_sizes = np.unique(blocks, return_inverse=True, return_counts=True)
    excess_sums = np.array([np.bincount(block_indices, row - losses[errors.argmin()]) for row in contenders])
    block_count = len(block_sizes)
    draw_counts = np.random.default_rng(seed).multinomial(
        block_count, np.full(block_count, 1 / block_count), BOOTSTRAP_COUNT
    )
    choices, is_left_out = (draw_counts @ excess_sums.T).argmin(axis=1), draw_counts == 0
    return max(
        0.0, float(np.sum(excess_sums[choices] * is_left_out) / max(1, np.sum(is_left_out @ block_sizes)))
    )


def find_simplest_index(errors: Sequence[Estimate], min_error: Estimate, tolerance: float) -> int | None:
    """Return the index of the first of `errors` that is equivalent to `min_error`, if any is."""
    return next(
        (index for index, error in enumerate(errors) if is_equivalent(error, min_error, tolerance)), None
    )

"""Penalties as two weights, λ·C(θ) = l1·‖θ‖₁ + l2·‖θ‖², and the choice of solver for a path."""

from collections.abc import Sequence

import numpy as np

from bvdesk.models.family import Hyperparameters
from bvdesk.models.solvers import lasso, ridge
from bvdesk.models.solvers.least_squares import LeastSquaresSystem
from bvdesk.utils.array_types import Floats


def get_penalty_weights(models: Sequence[Hyperparameters]) -> tuple[Floats, Floats]:
    """Return the arrays l1 and l2, with one entry for each of `models`."""
    strengths = np.array([0.0 if model.penalty == "none" else model["strength"] for model in models])
    l1_ratios = np.array(
        [
            model["l1_ratio"] if model.penalty == "elastic-net" else model.penalty == "lasso"
            for model in models
        ],
        dtype=float,
    )
    return strengths * l1_ratios, strengths * (1 - l1_ratios)


def solve_penalized_path(
    system: LeastSquaresSystem, term_counts: Sequence[int], l1: Floats, l2: Floats
) -> Floats:
    """Return θ (sets, targets, values, terms). Either `term_counts` ascends or `l1` and `l2` vary."""
    l1, l2 = system.row_count * l1, system.row_count * l2
    if l1.any():
        system = system.compress()
        # Each solution warm-starts the next, so the sparsest comes first.
        order = np.argsort(-l1, kind="stable")
        paths = [
            lasso.solve_path(system.a, b, np.array(term_counts)[order], l1[order], l2[order])
            for b in system.b.transpose(2, 0, 1)
        ]
        return np.stack(paths, axis=1)[:, :, np.argsort(order)]
    if l2.min() < l2.max():
        return ridge.solve_strength_path(system.a, system.b, system.offsets, l2)
    distinct_counts = sorted(set(term_counts))
    theta = ridge.solve_size_path(system.a, system.b, system.offsets, distinct_counts, l2[0])
    return (
        theta
        if len(distinct_counts) == len(term_counts)
        else theta[:, :, np.searchsorted(distinct_counts, term_counts)]
    )

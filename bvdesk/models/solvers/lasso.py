"""Minimization of ‖b − Aθ‖² + l1·‖θ‖₁ + l2·‖θ‖² by a batched active-set method.

For fixed signs of θ the objective is quadratic, so one Newton step minimizes it. A step stops where a
coefficient reaches zero, and that term leaves the active set. At a minimum, terms whose gradient exceeds l1
enter. Unlike coordinate descent, this terminates in finitely many steps however correlated the terms are.
"""

from itertools import compress

import numpy as np

from bvdesk.models.solvers.blocks import split_into_blocks
from bvdesk.models.solvers.least_squares import compute_r_factor
from bvdesk.models.solvers.ridge import invert_triangular
from bvdesk.utils.array_types import Bools, Floats, Ints

TOLERANCE = 1e-9  # of the optimality conditions, relative to l1
ROUNDING_TOLERANCE = 1e-15  # of a gradient, relative to the magnitude of its summands
MAX_REFINEMENTS = 3  # full steps with unchanged signs; further steps only change rounding
MIN_GRAM_TERMS = 100  # from this width, computing AᵀA once for the path is faster


def solve_path(
    a: Floats, b: Floats, term_counts: Ints, l1: Floats, l2: Floats, initial_theta: Floats | None = None
) -> Floats:
    """Return θ (sets, values, terms) for `a` (sets, equations, terms) and `b` (sets, equations).

    Value v uses the first `term_counts[v]` terms, which must not decrease, and is warm-started from value v −
    1. Sets advance along the path independently.
    """
    path = np.zeros((len(a), len(term_counts), a.shape[2]))
    if not a.size:
        return path
    terms = np.ascontiguousarray(a.mT)
    term_norms = np.linalg.norm(terms, axis=2)
    use_gram = len(term_counts) > 1 and MIN_GRAM_TERMS <= a.shape[2] <= 4 * a.shape[1]
    grams = list(terms @ terms.mT) if use_gram else []
    theta = np.zeros(term_norms.shape) if initial_theta is None else initial_theta
    signs, pending_sets = np.sign(theta), np.arange(len(a))
    value_indices, full_step_counts = np.zeros_like(pending_sets), np.zeros_like(pending_sets)
    best_objective = np.full(len(a), np.inf)
    while len(pending_sets):
        residual = b - _compute_fitted(theta, terms)
        correlation = (terms @ residual[:, :, None])[:, :, 0]
        negative_gradient, bound = correlation - l2[value_indices, None] * theta, l1[value_indices, None] / 2
        magnitude = np.sqrt(np.vecdot(b, b)) + np.sqrt(np.vecdot(term_norms * theta, term_norms * theta))
        tolerance = TOLERANCE * bound + ROUNDING_TOLERANCE * term_norms * magnitude[:, None]
        active = signs != 0
        is_stationary = ~(active & (np.abs(negative_gradient - bound * signs) > tolerance)).any(axis=1) | (
            full_step_counts >= MAX_REFINEMENTS
        )
        violations = np.abs(negative_gradient) - bound - tolerance
        violations[active | (np.arange(theta.shape[1]) >= term_counts[value_indices, None])] = 0
        objective = _compute_objective(residual, theta, l1[value_indices], l2[value_indices])
        # If the objective did not decrease, the remaining violations are rounding error.
        is_optimal = is_stationary & ~((violations.max(axis=1) > 0) & (objective < best_objective))
        entering = (
            _select_entering_terms(violations, active.sum(axis=1)) & (is_stationary & ~is_optimal)[:, None]
        )
        signs = np.where(entering, np.sign(negative_gradient), signs)
        best_objective = np.where(is_optimal, np.inf, np.where(is_stationary, objective, best_objective))
        full_step_counts[is_stationary] = 0
        path[pending_sets[is_optimal], value_indices[is_optimal]] = theta[is_optimal]
        value_indices += is_optimal
        is_pending = value_indices < len(term_counts)
        if not is_pending.all():
            pending_sets = pending_sets[is_pending]
            value_indices = value_indices[is_pending]
            full_step_counts = full_step_counts[is_pending]
            terms = terms[is_pending]
            term_norms = term_norms[is_pending]
            b = b[is_pending]
            best_objective = best_objective[is_pending]
            theta, signs, correlation = theta[is_pending], signs[is_pending], correlation[is_pending]
            grams = list(compress(grams, is_pending))
        descent = correlation - l2[value_indices, None] * theta - l1[value_indices, None] / 2 * signs
        step = _compute_newton_step(terms, grams, signs != 0, descent, l2[value_indices])
        theta, leaving = _take_step(terms, b, theta, signs, step, l1[value_indices], l2[value_indices])
        signs[leaving] = 0
        full_step_counts = np.where(leaving.any(axis=1), 0, full_step_counts + 1)
    return path


def _compute_fitted(theta: Floats, terms: Floats) -> Floats:
    fitted: Floats = (theta[:, None] @ terms)[:, 0]
    return fitted


def _compute_objective(residual: Floats, theta: Floats, l1: Floats, l2: Floats) -> Floats:
    total: Floats = (
        np.vecdot(residual, residual) + l1 * np.abs(theta).sum(axis=1) + l2 * np.vecdot(theta, theta)
    )
    return total


def _select_entering_terms(violations: Floats, active_counts: Ints) -> Bools:
    """Return a mask of the terms to activate: only one in a small model, where terms tend to be collinear."""
    rank = np.minimum(active_counts // 12, violations.shape[1] - 1)
    threshold = np.take_along_axis(np.sort(violations, axis=1), -1 - rank[:, None], axis=1)
    entering: Bools = (violations >= threshold) & (violations > 0)
    entering &= entering.cumsum(axis=1) <= 1 + rank[:, None]
    return entering


def _compute_newton_step(
    terms: Floats, grams: list[Floats], active: Bools, descent: Floats, l2: Floats
) -> Floats:
    """Return (AᵀA + l2·I)⁻¹·descent on the active terms, else zero. `grams` holds each AᵀA, or is empty."""
    step = np.zeros(descent.shape)
    width = int(active.sum(axis=1).max(initial=0))
    if not width:
        return step
    order = np.argsort(~active, axis=1, kind="stable")[:, :width]
    for set_slice in split_into_blocks(len(terms), width * (width + terms.shape[2])):
        set_indices, term_indices = np.arange(len(terms))[set_slice, None], order[set_slice]
        is_active = active[set_indices, term_indices]
        if grams:
            gram = np.empty((len(set_indices), width, width))
            for active_gram, full_gram, indices, active_count in zip(
                gram, grams[set_slice], term_indices, is_active.sum(axis=1), strict=True
            ):
                full_gram.take(indices, axis=0).take(indices, axis=1, out=active_gram, mode="clip")
                active_gram[active_count:] = active_gram[:, active_count:] = 0
        else:
            active_terms = terms[set_indices, term_indices] * is_active[:, :, None]
            gram = active_terms @ active_terms.mT
        right_side, diagonal = descent[set_indices, term_indices] * is_active, np.einsum("sii->si", gram)
        trace = diagonal.sum(axis=1)
        trace[trace == 0] = 1
        diagonal += (l2[set_slice] + 1e-15 * trace)[:, None]
        solution = np.linalg.solve(gram.mT, right_side[:, :, None])[
            :, :, 0
        ]  # the transpose is in Fortran order
        # Near-zero curvature along the step means that forming AᵀA lost too many digits.
        is_singular = np.vecdot(solution, right_side) < 1e-11 * trace * np.vecdot(solution, solution)
        if is_singular.any():
            active_terms = (
                terms[set_indices[is_singular], term_indices[is_singular]] * is_active[is_singular, :, None]
            )
            solution[is_singular] = _solve_by_qr(
                active_terms, right_side[is_singular], (l2[set_slice] + 1e-24 * trace)[is_singular]
            )
        step[set_indices, term_indices] = solution * is_active
    return step


def _solve_by_qr(terms: Floats, right_side: Floats, l2: Floats) -> Floats:
    """Solve the Newton system without forming AᵀA.

    Collinear terms give a long step along their null space, which ends when one of them leaves.
    """
    damping = np.sqrt(l2)[:, None, None] * np.eye(right_side.shape[1])
    inverse = invert_triangular(compute_r_factor(np.concatenate([terms, damping], axis=2).mT))
    return np.asarray(inverse @ (inverse.mT @ right_side[:, :, None]))[:, :, 0]


def _take_step(
    terms: Floats, b: Floats, theta: Floats, signs: Floats, step: Floats, l1: Floats, l2: Floats
) -> tuple[Floats, Bools]:
    """Return the next θ and a mask of the terms that leave the active set."""
    target = theta + step
    crossing = target * signs < 0
    zero_fractions = np.divide(-theta, step, out=np.ones(theta.shape), where=crossing)
    step_fraction = zero_fractions.min(axis=1, keepdims=True)
    first_crossing = crossing & (zero_fractions <= step_fraction)
    truncated = np.where(first_crossing, 0, theta + step_fraction * step)
    # Zeroing all crossing terms at once saves many steps in a large model, if the objective is lower.
    projected = np.where(crossing, 0, target)
    truncated_objective, projected_objective = (
        _compute_objective(b - _compute_fitted(candidate, terms), candidate, l1, l2)
        for candidate in (truncated, projected)
    )
    use_projection = (projected_objective < truncated_objective)[:, None]
    return np.where(use_projection, projected, truncated), np.where(use_projection, crossing, first_crossing)

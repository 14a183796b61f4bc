"""A primal-dual Newton method, which finds starting weights for two-class logistic regression.

On nearly separable classes, Newton's method needs dozens of damped steps. This method keeps each row's
probability q of the wrong class as a variable, and takes full steps on logit q + margin = 0 and the gradient.
"""

import numpy as np

from bvdesk.models.solvers.logistic import DAMPING, LogisticProblem
from bvdesk.utils.array_types import Floats

MAX_STEPS = 50
TOLERANCE = 1e-4  # of the last change in q, relative to q, each summed over the rows
MAX_BOUNDARY_FRACTION = 0.96  # of the distance to 0 or 1 that q can move in one step


def estimate_weights(problem: LogisticProblem, fallback_weights: Floats) -> Floats:
    """Return nearly optimal weights of `problem`, or `fallback_weights` for a set that does not converge.

    `problem` must have two classes and l1 = 0.
    """
    set_count, width, row_count = problem.terms.shape
    signed_terms = problem.terms * (problem.y[:, 1:] - problem.y[:, :1])
    penalty = np.full(width, 2 * row_count * problem.l2)
    penalty[0] = 0
    solution, pending_sets = fallback_weights.copy(), np.arange(set_count)
    # 1 − q is stored too, since the subtraction would cancel where q is near 1.
    q, complement = np.full((2, set_count, 1, row_count), 0.5)
    for _ in range(MAX_STEPS):
        curvatures, log_odds = q * complement, np.log(q / complement)
        weighted_terms = signed_terms * np.sqrt(curvatures)
        hessian = weighted_terms @ weighted_terms.mT
        diagonal = np.einsum("sii->si", hessian)
        diagonal += DAMPING * diagonal.sum(axis=1, keepdims=True) + penalty
        weights = np.linalg.solve(hessian, signed_terms @ (q - curvatures * log_odds).mT)
        change = -curvatures * (log_odds + weights.mT @ signed_terms)
        change = change.clip(-MAX_BOUNDARY_FRACTION * q, MAX_BOUNDARY_FRACTION * complement)
        q, complement = q + change, complement - change
        is_converged = np.abs(change).sum(axis=(1, 2)) < TOLERANCE * q.sum(axis=(1, 2))
        if is_converged.any():
            solution[pending_sets[is_converged]] = weights[is_converged]
            if is_converged.all():
                break
            pending_sets, signed_terms, q, complement = (
                array[~is_converged] for array in (pending_sets, signed_terms, q, complement)
            )
    return solution

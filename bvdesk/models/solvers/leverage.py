"""Degrees of freedom and leave-one-out predictions from the hat matrix H of a linear smoother."""

import numpy as np

from bvdesk.models.solvers.basis import Basis
from bvdesk.models.solvers.blocks import split_into_blocks
from bvdesk.models.solvers.least_squares import LeastSquaresSystem
from bvdesk.models.solvers.ridge import compute_svd
from bvdesk.utils.array_types import Floats


def compute_degrees_of_freedom(a: Floats, offsets: Floats, alphas: Floats) -> Floats:
    """Return tr H = 1 + Σ s² / (s² + α) for each α, for one set's centered terms `a` (equations, terms)."""
    s = compute_svd(a, offsets)[1]
    squares = s[s > 0] ** 2
    dof: Floats = 1 + (squares / (squares + alphas[:, None])).sum(axis=1)
    return dof


def predict_leave_one_out(
    basis: Basis, system: LeastSquaresSystem, x: Floats, y: Floats, alphas: Floats
) -> Floats:
    """Return yᵢ − residualᵢ / (1 − Hᵢᵢ), shape (alphas, rows), or NaN where 1 − Hᵢᵢ is rounding error.

    `system` is built from `x` (1, rows, columns), `y` (rows,) and the leading terms of `basis`.
    """
    row_count, term_count = len(y), system.a.shape[2]
    left_vectors, s, vt = compute_svd(system.a[0], system.offsets[0])
    left_vectors, vt, s = left_vectors[:, s > 0], vt[s > 0], s[s > 0]
    scores = system.b[0, :, 0] @ left_vectors
    relative_error = 1e-15 * (s[0] / s[-1] if len(s) else 1)
    squares = s**2 + alphas[:, None]
    predictions = np.empty((len(alphas), row_count))
    for row_slice in split_into_blocks(row_count, basis.term_count + len(alphas)):
        u = (vt / s[:, None]) @ (
            basis.expand(x[:, row_slice])[0, 1 : 1 + term_count] - system.term_means[0, :, None]
        )
        if len(s) == row_count - 1:
            # The model can interpolate: α cancels from the ratio, which stays finite as α → 0.
            residual, leverage_complement = (scores / squares) @ u, (1 / squares) @ u**2
            rounding_error = relative_error * leverage_complement
        else:
            residual = y[row_slice] - system.target_means[0, 0] - (scores * s**2 / squares) @ u
            leverage_complement = 1 - 1 / row_count - (s**2 / squares) @ u**2
            rounding_error = 1e-15 * (
                1 + s.max(initial=0) * (s / squares).max(axis=1, initial=0, keepdims=True)
            )
        predictions[:, row_slice] = y[row_slice] - residual / np.where(
            leverage_complement > 1e5 * rounding_error, leverage_complement, np.nan
        )
    return predictions

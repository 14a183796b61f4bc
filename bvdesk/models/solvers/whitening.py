"""Linear combinations of a set's terms that are uncorrelated on its rows and have variance 1.

In whitened terms, ‖θ‖² is the variance of the fit over the rows, independent of the original basis.
"""

import numpy as np

from bvdesk.models.solvers.least_squares import LeastSquaresSystem, compute_r_factor
from bvdesk.models.solvers.ridge import (
    MAX_QR_CONDITION,
    invert_leading_blocks,
    solve_normal_equations,
    solve_underdetermined,
)
from bvdesk.utils.array_types import Floats


def compute_whitening(system: LeastSquaresSystem) -> Floats:
    """Return the whitening matrix (sets, components, terms), zero-padded for rank-deficient sets.

    The targets of `system` are the class indicators.
    """
    system = system.compress()
    a, offsets = system.a, system.offsets
    if a.shape[1] < a.shape[2]:
        # An interpolating fit gives all rows of a class the same score, so the class subspace suffices.
        class_basis = np.linalg.qr(system.b)[0]
        components, is_rank_deficient = solve_normal_equations(a, class_basis, offsets, a @ a.mT, 0)
        if len(ill_conditioned_sets := np.flatnonzero(is_rank_deficient)):
            components[ill_conditioned_sets], is_rank_deficient[ill_conditioned_sets] = solve_underdetermined(
                a[ill_conditioned_sets], class_basis[ill_conditioned_sets], offsets[ill_conditioned_sets], 0
            )
    else:
        inverse, rank = invert_leading_blocks(compute_r_factor(a), offsets)
        components, is_rank_deficient = inverse.mT, rank < a.shape[2]
    if is_rank_deficient.any():
        pca_components = _compute_pca_whitening(a[is_rank_deficient], offsets[is_rank_deficient])
        components = np.pad(
            components, [(0, 0), (0, max(0, pca_components.shape[1] - components.shape[1])), (0, 0)]
        )
        components[is_rank_deficient] = 0
        components[is_rank_deficient, : pca_components.shape[1]] = pca_components
    components *= np.sqrt(system.row_count)
    return components


def _compute_pca_whitening(a: Floats, offsets: Floats) -> Floats:
    v, s, _ = np.linalg.svd(a.mT, full_matrices=False)
    is_significant = s * MAX_QR_CONDITION > np.sqrt(np.vecdot(s, s) + offsets.sum(axis=1))[:, None]
    components: Floats = v.mT / np.where(is_significant, s, np.inf)[:, :, None]
    return components[:, : is_significant.sum(axis=1).max()]

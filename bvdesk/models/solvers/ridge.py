"""Minimization of ‖b − Aθ‖² + α‖θ‖². At α = 0 the result is the minimum-norm least-squares θ.

Shapes: A (sets, equations, terms), b (sets, equations, targets), θ (sets, targets, values, terms).

The terms of A are centered, and `offsets` (sets, terms) holds the squared norms that centering removed.
Rounding error in a prediction is relative to the uncentered terms, so rank tolerances include `offsets`.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from bvdesk.models.solvers.least_squares import MAX_CHOLESKY_CONDITION, compute_r_factor, triangularize_system
from bvdesk.utils.array_types import Bools, Floats, Ints

RANK_TOLERANCE = 1e-13  # relative to the largest singular value
MAX_QR_CONDITION = 1e10  # up to this, a matrix is treated as having full rank
MIN_DUAL_EQUATIONS = 100
MAX_GRAM_CONDITION = 1e8  # up to this, the normal equations keep eight digits
REFINEMENT_PASS_COUNT = 3  # reaches rounding error at MAX_QR_CONDITION


def compute_svd(a: Floats, offsets: Floats) -> tuple[Floats, Floats, Floats]:
    """Return U, s and Vᵀ of the thin SVD, with singular values below the rank tolerance set to zero."""
    if a.shape[-2] < a.shape[-1]:  # LAPACK is faster on tall matrices
        v, s, ut = compute_svd(a.mT, offsets)
        return ut.mT, s, v.mT
    u, s, vt = np.linalg.svd(a, full_matrices=False)
    reference_norm = np.maximum(s[..., :1], np.sqrt(offsets.sum(axis=-1, keepdims=True)) / 10)
    return u, np.where(s > RANK_TOLERANCE * reference_norm, s, 0), vt


def solve_strength_path(a: Floats, b: Floats, offsets: Floats, alphas: Floats) -> Floats:
    """Return θ = V·diag(s / (s² + α))·Uᵀb for each of `alphas`, from one SVD."""
    if a.shape[1] > a.shape[2]:
        a, b = triangularize_system(a, b)
    if MIN_DUAL_EQUATIONS <= a.shape[1] <= a.shape[2] / 2:
        squares, u = np.linalg.eigh(a @ a.mT)  # twice as fast as an SVD; a wide A is rarely ill-conditioned
        if (squares[:, 0] * MAX_CHOLESKY_CONDITION > squares[:, -1] + offsets.sum(axis=1)).all():
            dual = ((b.mT @ u)[:, :, None] / (squares[:, None] + alphas[:, None])[:, None]) @ u.mT[:, None]
            return np.asarray(dual @ a[:, None])
    u, s, vt = compute_svd(a, offsets)
    s = s[:, None]
    filter_factors = s / np.where(s > 0, s**2 + alphas[:, None], 1)
    theta: Floats = ((b.mT @ u)[:, :, None] * filter_factors[:, None]) @ vt[:, None]
    return theta


def solve_size_path(
    a: Floats, b: Floats, offsets: Floats, term_counts: Sequence[int], alpha: float
) -> Floats:
    """Return θ on the leading terms, for each of the ascending `term_counts`. Full-rank fits share a QR."""
    set_count, equation_count, term_count = a.shape
    theta = np.zeros((set_count, b.shape[2], len(term_counts), term_count))
    is_solved = np.zeros((set_count, len(term_counts)), dtype=bool)
    # A penalty gives any size full rank, but far beyond the number of equations the dual is cheaper.
    qr_term_counts = [
        size for size in term_counts if size <= (max(equation_count, 64) if alpha else equation_count)
    ]
    if qr_term_counts and qr_term_counts[-1]:
        r, z = triangularize_system(*_augment_with_penalty(a[:, :, : qr_term_counts[-1]], b, alpha))
        inverse, rank = invert_leading_blocks(r, offsets[:, : qr_term_counts[-1]])
        theta[:, :, : len(qr_term_counts), : qr_term_counts[-1]] = solve_nested(inverse, z, qr_term_counts)
        is_solved[:, : len(qr_term_counts)] = np.array(qr_term_counts) <= rank[:, None]
    gram, gram_term_count = np.zeros((set_count, 1, 1)), 0  # AAᵀ over the first terms
    for index, size in enumerate(term_counts):
        unsolved_sets = np.flatnonzero(~is_solved[:, index])
        if not (size and equation_count and len(unsolved_sets)):
            continue
        if index < len(qr_term_counts):
            subsystem = r[unsolved_sets, :size, :size], z[unsolved_sets, :size], offsets[unsolved_sets, :size]
            solution = solve_strength_path(*subsystem, np.zeros(1))[:, :, 0]
        else:
            new_terms = a[:, :, gram_term_count:size]
            gram, gram_term_count = gram + new_terms @ new_terms.mT, size
            solution, failed = solve_normal_equations(
                a[:, :, :size], b, offsets[:, :size], gram.copy(), alpha
            )
            if failed.any():
                solution[failed] = _solve_ill_conditioned(
                    a[failed, :, :size], b[failed], offsets[failed, :size], alpha
                )
        theta[unsolved_sets, :, index, :size] = solution
    return theta


def solve_nested(inverse: Floats, z: Floats, term_counts: Sequence[int]) -> Floats:
    """Return R⁻¹z for each leading block of a triangular R, whose inverse is the same block of R⁻¹."""
    term_mask = np.arange(z.shape[1]) < np.array(term_counts)[:, None]
    parts = z.mT[:, :, None] * term_mask
    theta: Floats = parts.reshape(len(z), z.shape[2] * len(term_counts), z.shape[1]) @ inverse.mT.copy()
    return theta.reshape(parts.shape)


def invert_leading_blocks(r: Floats, offsets: Floats) -> tuple[Floats, Ints]:
    """Return R⁻¹ for a triangular `r`, and the size of its largest well-conditioned leading block."""
    norms = np.cumsum(np.einsum("sij,sij->sj", r, r) + offsets, axis=1)
    is_well_conditioned = np.logical_and.accumulate(
        np.einsum("sii->si", r) ** 2 * MAX_QR_CONDITION**2 > norms, axis=1
    )
    if not is_well_conditioned.all():
        r = np.where(is_well_conditioned[:, None], r, np.eye(r.shape[1]))
    with np.errstate(over="ignore", invalid="ignore"):
        inverse = invert_triangular(r)
        is_well_conditioned &= (
            norms * np.cumsum(np.einsum("sij,sij->sj", inverse, inverse), axis=1) < MAX_QR_CONDITION**2
        )
    return inverse if is_well_conditioned.all() else np.where(
        is_well_conditioned[:, None], inverse, 0
    ), is_well_conditioned.sum(axis=1)


def invert_triangular(r: Floats) -> Floats:
    """Return R⁻¹ by blockwise matrix products, which is several times faster than np.linalg.inv."""
    inverse = np.zeros(r.shape)
    np.einsum("sii->si", inverse)[:] = 1 / np.einsum("sii->si", r)

    size = r.shape[1]
    for half_size in (2**level for level in range((size - 1).bit_length() if size else 0)):
        paired_size = size - size % (2 * half_size)
        if paired_size:
            pairs = [
                _view_diagonal_blocks(matrix[:, :paired_size, :paired_size], 2 * half_size)
                for matrix in (r, inverse)
            ]
            _fill_off_diagonal_block(pairs[0], pairs[1], half_size)
        if size - paired_size > half_size:
            _fill_off_diagonal_block(
                r[:, paired_size:, paired_size:], inverse[:, paired_size:, paired_size:], half_size
            )
    return inverse


def _view_diagonal_blocks(square: Floats, block_size: int) -> Floats:
    """Return a view of shape (sets, blocks, block_size, block_size)."""
    block_count = square.shape[1] // block_size
    view: Floats = np.einsum(
        "sbibj->sbij", square.reshape(len(square), block_count, block_size, block_count, block_size)
    )
    return view


def _fill_off_diagonal_block(r: Floats, inverse: Floats, half_size: int) -> None:
    first_half = slice(half_size)
    second_half = slice(half_size, None)
    # Without the annotation, mypy takes minutes to combine the overloads of the two.
    multiply: Callable[[Floats, Floats], Floats] = np.matmul if half_size > 1 else np.multiply
    inverse[..., first_half, second_half] = -multiply(
        multiply(inverse[..., first_half, first_half], r[..., first_half, second_half]),
        inverse[..., second_half, second_half],
    )


def solve_underdetermined(a: Floats, b: Floats, offsets: Floats, alpha: float) -> tuple[Floats, Bools]:
    """Return θ (sets, targets, terms) for more terms than equations, and a mask of rank-deficient sets."""
    augmented = _augment_with_penalty(a.mT, a.mT[:, :, :0], alpha)[0]
    inverse, rank = invert_leading_blocks(
        compute_r_factor(augmented), offsets.sum(axis=1, keepdims=True) / a.shape[1]
    )
    # AᵀR⁻¹ stands in for Q, which would double the cost. Each pass reduces the residuals by ε·condition.
    theta = np.zeros((len(a), b.shape[2], augmented.shape[1]))
    for _ in range(REFINEMENT_PASS_COUNT):
        theta += (b.mT - theta @ augmented) @ inverse @ inverse.mT @ augmented.mT
    return theta[:, :, : a.shape[2]], rank < a.shape[1]


def _augment_with_penalty(a: Floats, b: Floats, alpha: float) -> tuple[Floats, Floats]:
    """Return `a` and `b` with the equations √α·θ = 0 appended, which reduces ridge to least squares."""
    if not alpha:
        return a, b
    set_count, _, term_count = a.shape
    penalty_rows = np.broadcast_to(np.sqrt(alpha) * np.eye(term_count), (set_count, term_count, term_count))
    zeros = np.zeros((set_count, term_count, b.shape[2]))
    return np.concatenate([a.mT, penalty_rows], axis=2).mT, np.concatenate([b, zeros], axis=1)


def solve_normal_equations(
    a: Floats, b: Floats, offsets: Floats, gram: Floats, alpha: float
) -> tuple[Floats, Bools]:
    """Return θ = Aᵀ(AAᵀ + αI)⁻¹b (sets, targets, terms), and a mask of the sets where it is inaccurate.

    `gram` is AAᵀ, and is overwritten.
    """
    diagonal = np.einsum("sii->si", gram)
    trace = diagonal.sum(axis=1)
    # The floor is below the rounding of any set that passes the check.
    diagonal += np.maximum(alpha, 1e-15 * trace / len(gram[0]) + 1e-100)[:, None]
    probes = np.broadcast_to(_draw_probe_vectors(a.shape[1]), (*b.shape[:2], 2))
    try:
        dual = np.linalg.solve(gram, np.concatenate([b, probes], axis=2))
    except np.linalg.LinAlgError:  # with tied rows, rounding can cancel the floor exactly
        return np.zeros((len(a), b.shape[2], a.shape[2])), np.ones(len(a), dtype=bool)
    # Random probe vectors estimate the norm of the inverse.
    inverse_norm = np.abs(dual[:, :, -2:]).max(axis=(1, 2))
    is_accurate = (inverse_norm * trace < MAX_GRAM_CONDITION) & (
        inverse_norm * offsets.sum(axis=1) < MAX_QR_CONDITION**2
    )
    return dual[:, :, :-2].mT @ a, ~is_accurate | (trace == 0)


@lru_cache(maxsize=4)
def _draw_probe_vectors(equation_count: int) -> Floats:
    return np.random.default_rng(0).standard_normal((equation_count, 2))


def _solve_ill_conditioned(a: Floats, b: Floats, offsets: Floats, alpha: float) -> Floats:
    """Return θ (sets, targets, terms) for more terms than equations, without forming AAᵀ."""
    theta, is_rank_deficient = solve_underdetermined(a, b, offsets, alpha)
    if is_rank_deficient.any():
        theta[is_rank_deficient] = solve_strength_path(
            a[is_rank_deficient], b[is_rank_deficient], offsets[is_rank_deficient], np.array([alpha])
        )[:, :, 0]
    return theta

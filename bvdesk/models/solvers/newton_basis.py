"""Unpenalized polynomial regression in one input, accurate at any degree.

Monomials, and any fixed orthogonal basis, become ill-conditioned as the degree approaches the number of
points. The Newton basis Nₖ₊₁ = (x − zₖ)·Nₖ, with nodes z taken from the set's inputs in Leja order, does not:
it is the Vandermonde matrix after pivoted elimination. Once all distinct inputs are nodes, every further Nₖ
is exactly zero on the set, so the rank needs no tolerance.
"""

from collections.abc import Sequence

import numpy as np

from bvdesk.models.solvers.basis import Basis, BasisFits
from bvdesk.models.solvers.blocks import split_into_blocks
from bvdesk.models.solvers.least_squares import build_centered_system, triangularize_system
from bvdesk.models.solvers.ridge import invert_triangular, solve_nested, solve_size_path
from bvdesk.utils.array_types import Floats, Ints

MIN_TERM_MAGNITUDE = 1e-50  # smaller terms count as zero; their weights would overflow at other points


class NewtonBasis(Basis):
    def __init__(self, nodes: Floats, scales: Floats, ranks: Ints) -> None:
        self.nodes = nodes  # (sets, terms)
        self.scales = scales  # (sets, terms): normalize each term's maximum on the set to 1
        self.ranks = ranks  # (sets,): the number of non-constant terms that are nonzero on the set
        self.term_count = nodes.shape[1]

    @classmethod
    def from_inputs(cls, x: Floats, degree: int) -> NewtonBasis:
        """Return the basis for `x` (sets, rows, 1). Each node is the input that maximizes the last term."""
        inputs, set_indices = x[:, :, 0], np.arange(len(x))
        nodes, peaks = np.zeros((len(x), degree)), np.ones((len(x), degree + 1))
        ranks = np.zeros(len(x), dtype=np.int64)
        term, pivot = np.ones(inputs.shape), np.abs(inputs).argmax(axis=1)
        for k in range(degree):
            nodes[:, k] = np.where(ranks == k, inputs[set_indices, pivot], 0)
            term *= np.abs(inputs - nodes[:, k, None])
            pivot = term.argmax(axis=1)
            peak = term[set_indices, pivot]
            is_nonzero = (ranks == k) & (peak > MIN_TERM_MAGNITUDE)
            peaks[:, k + 1] = np.where(is_nonzero, peak, peaks[:, k])
            ranks += is_nonzero
        return cls(nodes, peaks[:, :-1] / peaks[:, 1:], ranks)

    def select_sets(self, set_indices: slice | Ints) -> NewtonBasis:
        return NewtonBasis(self.nodes[set_indices], self.scales[set_indices], self.ranks[set_indices])

    def expand(self, x: Floats) -> Floats:
        terms = np.empty((1 + self.term_count, len(self.nodes), x.shape[1]))
        terms[0] = 1
        for k, term in enumerate(terms[1:]):
            np.subtract(x[:, :, 0], self.nodes[:, k, None], out=term)
            term *= self.scales[:, k, None]
            term *= terms[k]
        return terms.transpose(1, 0, 2)

    def convert_to_coefficients(self, weights: Floats) -> Floats:
        theta: Floats = weights @ self.compute_monomial_coefficients()[0]
        return theta

    def compute_monomial_coefficients(self) -> Floats:
        """Return each term's coefficients on 1, x, x², …, shape (sets, terms, powers)."""
        monomial_coefficients = np.zeros((len(self.nodes), 1 + self.term_count, 1 + self.term_count))
        monomial_coefficients[:, 0, 0] = 1
        for k in range(self.term_count):
            monomial_coefficients[:, k + 1, 1:] = monomial_coefficients[:, k, :-1]
            monomial_coefficients[:, k + 1] -= self.nodes[:, k, None] * monomial_coefficients[:, k]
            monomial_coefficients[:, k + 1] *= self.scales[:, k, None]
        return monomial_coefficients


def fit_degrees(x: Floats, y: Floats, degrees: Sequence[int]) -> BasisFits:
    """Fit each degree by least squares. If underdetermined, minimize the norm of the monomial weights."""
    basis = NewtonBasis.from_inputs(x, degrees[-1])
    weights = np.zeros((len(x), y.shape[1], len(degrees), 1 + basis.term_count))
    for rank in sorted(set(basis.ranks.tolist())):
        same_rank_sets = np.flatnonzero(basis.ranks == rank)
        for block in split_into_blocks(len(same_rank_sets), x.shape[1] * (1 + basis.term_count)):
            set_indices = same_rank_sets[block]
            block_basis = basis.select_sets(set_indices)
            system = build_centered_system(block_basis, x[set_indices], y[set_indices]).truncate_terms(rank)
            term_counts = [min(degree, rank) for degree in degrees]
            theta = solve_size_path(system.a, system.b, system.offsets, term_counts, 0)
            weights[set_indices, :, :, : 1 + rank] = system.prepend_intercept(theta)
            if rank < basis.term_count:
                # Terms that are zero on the set span the null space: use them to minimize ‖θ‖.
                monomial_coefficients = block_basis.compute_monomial_coefficients()[:, :, 1:]
                saturated = theta[:, :, -1] @ monomial_coefficients[:, 1 : 1 + rank]
                r, z = triangularize_system(monomial_coefficients[:, 1 + rank :].mT, -saturated.mT)
                extra_term_counts = [degree - rank for degree in degrees]
                weights[set_indices, :, :, 1 + rank :] = solve_nested(
                    invert_triangular(r), z, extra_term_counts
                )
    return BasisFits(basis, weights)

"""Least-squares systems with the unpenalized intercept eliminated by centering."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np

from bvdesk.models.solvers.basis import Basis
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.utils.array_types import Floats

MAX_CHOLESKY_CONDITION = 1e7  # of AᵀA; up to this, its Cholesky factor keeps nine digits
MIN_CHOLESKY_ROWS_PER_TERM = 32  # with fewer, QR is as fast
MAX_CHOLESKY_TERMS = 150  # more are rarely well-conditioned, and the check is expensive


@dataclass(frozen=True)
class LeastSquaresSystem:
    """Up to a constant, the residual sum of squares at θ and its best intercept is ‖b − Aθ‖²."""

    a: Floats  # (sets, equations, terms)
    b: Floats  # (sets, equations, targets)
    term_means: Floats  # (sets, terms)
    target_means: Floats  # (sets, targets)
    row_count: int

    @property
    def offsets(self) -> Floats:
        """The squared norm that centering removed from each term, shape (sets, terms)."""
        return self.row_count * self.term_means**2

    def truncate_terms(self, term_count: int) -> LeastSquaresSystem:
        return replace(self, a=self.a[:, :, :term_count], term_means=self.term_means[:, :term_count])

    def scale_terms(self, scale: Floats) -> LeastSquaresSystem:
        """Return the system of the first len(`scale`) terms, multiplied by `scale`."""
        truncated = self.truncate_terms(len(scale))
        return replace(self, a=truncated.a * scale, term_means=truncated.term_means * scale)

    def compress(self) -> LeastSquaresSystem:
        """Return an equivalent system with no more equations than terms."""
        if self.a.shape[1] <= self.a.shape[2]:
            return self
        a, b = triangularize_system(self.a, self.b)
        return replace(self, a=a, b=b)

    def prepend_intercept(self, theta: Floats) -> Floats:
        """Return `theta` (sets, targets, values, terms) with the optimal intercept as its first term."""
        intercept = self.target_means[:, :, None, None] - theta @ self.term_means[:, None, :, None]
        return np.concatenate([intercept, theta], axis=3)


def compute_r_factor(a: Floats) -> Floats:
    """Return R of A = QR, for a stack of matrices."""
    return np.asarray(np.linalg.qr(a, mode="r"))


def triangularize_system(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return R and Qᵀb, where A = QR."""
    term_count = a.shape[2]
    r = compute_r_factor(np.concatenate([a.mT, b.mT], axis=1).mT)
    return r[:, :term_count, :term_count], r[:, :term_count, term_count:]


def build_centered_system(basis: Basis, x: Floats, y: Floats) -> LeastSquaresSystem:
    """Return the system for `x` (sets, rows, columns) and `y` (sets, targets, rows), built in row blocks."""
    return _build_system(lambda row_slice: basis.expand(x[:, row_slice]), 1 + basis.term_count, y)


def build_system_from_terms(terms: Floats, y: Floats) -> LeastSquaresSystem:
    """Return the system for expanded `terms` (sets, 1 + terms, rows) and `y` (sets, targets, rows)."""
    return _build_system(lambda row_slice: terms[:, :, row_slice], terms.shape[1], y)


def concatenate_systems(parts: Iterable[LeastSquaresSystem]) -> LeastSquaresSystem:
    """Compress the systems in `parts` and concatenate them along the set axis."""
    compressed = [part.compress() for part in parts]
    a, b, term_means, target_means = (
        np.concatenate([getattr(part, name) for part in compressed])
        for name in ("a", "b", "term_means", "target_means")
    )
    return LeastSquaresSystem(a, b, term_means, target_means, compressed[0].row_count)


def _build_system(get_terms: Callable[[slice], Floats], width: int, y: Floats) -> LeastSquaresSystem:
    row_count = y.shape[2]
    row_slices = list(split_into_blocks(row_count, width, min_length=8 * width, max_elements=CACHE_ELEMENTS))
    augmented = np.concatenate([get_terms(row_slices[0]), y[:, :, row_slices[0]]], axis=1)
    # Subtracting the first row makes a constant column exactly zero, so rounding noise is not fitted.
    origin = augmented[:, :, :1].copy()
    origin[:, 0] = 0
    augmented -= origin
    if len(row_slices) == 1 and (
        row_count < MIN_CHOLESKY_ROWS_PER_TERM * width or width > MAX_CHOLESKY_TERMS
    ):
        means = augmented.mean(axis=2, keepdims=True)
        # A Householder reflection centers in row_count − 1 equations; subtraction leaves a redundant one.
        equations = augmented[:, :, 1:] - means * (1 - 1 / (np.sqrt(row_count) + 1))
    else:
        remaining_blocks = (
            np.concatenate([get_terms(row_slice), y[:, :, row_slice]], axis=1) for row_slice in row_slices[1:]
        )
        augmented = _reduce_rows(
            augmented, (np.subtract(block, origin, out=block) for block in remaining_blocks), width
        )
        means, equations = augmented[:, :, :1] / augmented[:, :1, :1], augmented[:, :, 1:width]
    means = (means + origin)[:, :, 0]
    return LeastSquaresSystem(
        equations[:, 1:width].mT, equations[:, width:].mT, means[:, 1:width], means[:, width:], row_count
    )


def _reduce_rows(augmented: Floats, remaining_blocks: Iterable[Floats], width: int) -> Floats:
    """Return Rᵀ of the QR of all row blocks (sets, columns, rows), for at least `width` columns."""
    if width <= MAX_CHOLESKY_TERMS and _is_well_conditioned(
        gram := augmented[:, :width] @ augmented.mT
    ):  # far faster than a QR
        for block in remaining_blocks:
            gram += block[:, :width] @ block.mT
        lower = np.linalg.cholesky(gram[:, :, :width])
        return np.concatenate([lower, np.linalg.solve(lower, gram[:, :, width:]).mT], axis=1)
    augmented = compute_r_factor(augmented.mT).mT
    for block in remaining_blocks:
        augmented = compute_r_factor(np.concatenate([augmented, block], axis=2).mT).mT
    return augmented


def _is_well_conditioned(gram: Floats) -> bool:
    eigenvalues = np.linalg.eigvalsh(gram[:, :, : gram.shape[1]])
    return bool((eigenvalues[:, 0] * MAX_CHOLESKY_CONDITION > eigenvalues[:, -1]).all())

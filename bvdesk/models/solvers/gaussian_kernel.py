"""The kernel exp(−γ‖x − x′‖²), and the eigendecomposition of the kernel matrix K."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from bvdesk.utils.array_types import Floats

MIN_LOW_RANK_ROWS = 200  # from this size, a low-rank factorization is worth trying
CANCELLATION_THRESHOLD = 1e-7  # smaller squared distances are recomputed from differences
RANK_TOLERANCE = 4e-15  # rounding error of an entry of K, whose diagonal is 1
MAX_EXPONENT = 100  # a larger one is clipped, since subnormal numbers are very slow to multiply
MAX_POWER_COUNT = 5  # each tenth power multiplies the relative rounding error by 10


def compute_kernel(x: Floats, query_x: Floats, gamma: float) -> Floats:
    """Return the kernel (sets, rows, points) of `x` and `query_x` (sets or 1, points, columns)."""
    return apply_kernel(compute_squared_distances(x, query_x), gamma)


def compute_squared_distances(x: Floats, query_x: Floats) -> Floats:
    if x.shape[2] == 1:
        differences = x - query_x.mT
        return np.multiply(differences, differences, out=differences)
    # ‖a − b‖² = ‖a‖² + ‖b‖² − 2a·b is one product.
    left = np.concatenate([-2 * x, np.vecdot(x, x)[..., None], np.ones((*x.shape[:2], 1))], axis=2)
    right = np.ones((len(query_x), query_x.shape[2] + 2, query_x.shape[1]))
    right[:, :-2] = query_x.mT
    right[:, -1] = np.einsum("scp,scp->sp", right[:, :-2], right[:, :-2])
    distances: Floats = left @ right
    # Cancellation destroys small distances, and a weak penalty would amplify the error.
    if len(close_indices := np.flatnonzero(distances < CANCELLATION_THRESHOLD)):
        set_indices, row_indices, point_indices = np.unravel_index(close_indices, distances.shape)
        query_set_indices = set_indices % len(query_x)
        column_differences = (
            x[set_indices, row_indices, column] - query_x[query_set_indices, point_indices, column]
            for column in range(x.shape[2])
        )
        distances.ravel()[close_indices] = sum(difference * difference for difference in column_differences)
    return distances


def apply_kernel(distances: Floats, gamma: float, max_distance: float = np.inf) -> Floats:
    """Overwrite squared `distances`, none above `max_distance`, with the kernel values, and return them."""
    distances *= -gamma
    if gamma * max_distance > MAX_EXPONENT:
        distances.clip(-MAX_EXPONENT, 0, out=distances)
    return np.exp(distances, out=distances)


def iterate_kernels(distances: Floats, gammas: Sequence[float]) -> Iterator[Floats]:
    """Yield the kernel of the squared `distances` for each of the ascending `gammas`, valid until the next.

    K(10γ) = K(γ)¹⁰ takes four products, which are several times faster than an exponential.
    """
    max_distance = distances.max()
    successors: dict[int, tuple[Floats, int]] = {}  # by index of 10γ: K(γ), and the powers that gave it
    for index, gamma in enumerate(gammas):
        if index in successors:
            kernel, power_count = successors.pop(index)
            if gamma * max_distance > MAX_EXPONENT:
                np.maximum(kernel, math.exp(-MAX_EXPONENT / 10), out=kernel)
            kernel *= kernel
            fourth_power = kernel * kernel
            kernel *= np.multiply(fourth_power, fourth_power, out=fourth_power)
            power_count += 1
        else:
            kernel, power_count = apply_kernel(distances.copy(), gamma, max_distance), 0
        yield kernel
        for later_index in range(index + 1, len(gammas) if power_count < MAX_POWER_COUNT else 0):
            if math.isclose(gammas[later_index], 10 * gamma, rel_tol=1e-15):
                successors[later_index] = kernel, power_count


def compute_kernel_spectrum(x: Floats, gamma: float) -> tuple[Floats, Floats]:
    """Return the eigenvalues (sets, rows) and eigenvectors (sets, rows, rows) of K."""
    set_count, row_count, _ = x.shape
    if row_count < MIN_LOW_RANK_ROWS:
        return compute_spectrum(compute_kernel(x, x, gamma))
    eigenvalues, eigenvectors = np.zeros((set_count, row_count)), np.empty((set_count, row_count, row_count))
    for index, set_x in enumerate(x[:, None]):
        factor = _compute_low_rank_factor(set_x, gamma)
        if factor is None:
            eigenvalues[index], eigenvectors[index] = compute_spectrum(compute_kernel(set_x, set_x, gamma))
        else:
            eigenvectors[index], singular_values, _ = np.linalg.svd(factor.T)
            eigenvalues[index, : len(singular_values)] = singular_values**2
    return eigenvalues, eigenvectors


def compute_spectrum(gram: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues and eigenvectors of each positive semidefinite matrix in `gram`."""
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    return np.maximum(eigenvalues, 0), eigenvectors


def _compute_low_rank_factor(x: Floats, gamma: float) -> Floats | None:
    """Return F (rank, rows) with FᵀF ≈ K by pivoted Cholesky, or None if the rank is not low."""
    _, row_count, column_count = x.shape
    # The rank grows as a power of the number of columns.
    factor = np.empty((row_count // 4 if column_count <= 2 else 0, row_count))
    residual_diagonal = np.ones(row_count)
    for rank in range(len(factor)):
        pivot = int(residual_diagonal.argmax())
        if residual_diagonal[pivot] < RANK_TOLERANCE:
            return factor[:rank]
        column = compute_kernel(x[:, pivot, None], x, gamma)[0, 0] - factor[:rank, pivot] @ factor[:rank]
        factor[rank] = column / np.sqrt(residual_diagonal[pivot])
        residual_diagonal -= factor[rank] ** 2
        residual_diagonal[pivot] = 0
    return None

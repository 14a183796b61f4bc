"""Kernel ridge regression: h(x) = ȳ + Σ cᵢ·exp(−γ‖x − xᵢ‖²), with c = (K + nλI)⁻¹(y − ȳ)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bvdesk.experiment.parameter import Parameter, create_log_grid
from bvdesk.experiment.regularization import STRENGTH
from bvdesk.models.family import CoefficientPath, DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.search_space import SearchPath, round_to_grid
from bvdesk.models.solvers.basis import Basis, BasisFits
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.gaussian_kernel import compute_kernel, compute_kernel_spectrum, compute_spectrum
from bvdesk.models.solvers.kernel_features import MAX_INPUT, create_kernel_basis
from bvdesk.utils.array_types import Floats

GAMMA = Parameter(
    "gamma",
    "Sharpness γ",
    "How narrow the bump around each training point is. Narrower bumps follow finer detail.",
    default=3.2,
    limits=(1e-6, 1e6),
    grid=create_log_grid(1e-3, 1e3, 4),
    is_logarithmic=True,
    capacity_sign=1,
)
MAX_ROWS = 3_500  # an eigendecomposition holds five (rows, rows) matrices
MAX_DIRECT_SOLVES = 4  # more values of λ than this share one eigendecomposition

SCRIPT_TEMPLATE = """\
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import StandardScaler

model = TransformedTargetRegressor(
    KernelRidge(alpha={rows} * {strength:.12g}, kernel="rbf", gamma={gamma:.12g}),
    transformer=StandardScaler(with_std=False),  # fit y less its mean
    check_inverse=False,
)
"""


@dataclass
class KernelFits(Fits):
    x: Floats
    gamma: float
    means: Floats  # (sets, targets, 1)
    weights: Floats  # (sets, targets, values, rows)

    def predict(self, query_x: Floats) -> Floats:
        set_count, target_count, value_count, row_count = self.weights.shape
        weights = self.weights.reshape(set_count, target_count * value_count, row_count)
        predictions = np.empty((set_count, target_count * value_count, query_x.shape[1]))
        for set_slice in split_into_blocks(set_count, row_count * query_x.shape[1]):
            inputs = query_x if len(query_x) == 1 else query_x[set_slice]
            for point_slice in split_into_blocks(query_x.shape[1], row_count):
                kernel_matrix = compute_kernel(self.x[set_slice], inputs[:, point_slice], self.gamma)
                np.matmul(weights[set_slice], kernel_matrix, out=predictions[set_slice, :, point_slice])
        predictions += np.repeat(self.means, value_count, axis=1)
        return predictions.reshape(set_count, target_count, value_count, -1)


@dataclass
class _FitsBySet(Fits):
    parts: Sequence[Fits]  # one for each set

    def predict(self, query_x: Floats) -> Floats:
        return np.concatenate(
            [part.predict(query_x[None, index % len(query_x)]) for index, part in enumerate(self.parts)]
        )


class KernelFamily(Family):
    name = "kernel"
    label = "Kernel ridge"
    help = "A bell-shaped bump on every training point, each raised or lowered to fit."
    compresses_outliers = True
    parameters = (GAMMA,)
    penalties = ("ridge", "none")
    default_max_rows = 1_000
    max_search_rows = 1_200
    flexibility_rank = 5

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        gammas = round_to_grid(GAMMA, (scale / shape.column_count for scale in (0.4, 2, 10)))
        return [
            SearchPath(STRENGTH.name, (1e-5, 1e-4, 1e-3, 0.01), {"gamma": gamma}, "ridge") for gamma in gammas
        ]

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("strength",)

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        row_count = batch.shape.row_count
        alphas = row_count * np.array(
            [_get_strength(hyperparameters.with_value(parameter, value)) for value in values]
        )
        gamma = hyperparameters["gamma"]
        basis = create_kernel_basis(gamma)
        if batch.shape.column_count > 1 or basis.term_count > row_count:
            return _fit_dual(batch, gamma, alphas)
        # The method is chosen for each set, so that a fit does not depend on the rest of its batch.
        is_bounded = np.abs(batch.x).max(axis=(1, 2)) <= MAX_INPUT
        if is_bounded.all():
            return _fit_primal(batch, basis, alphas)
        single_sets = map(batch.select_sets, np.arange(len(is_bounded))[:, None])
        return _FitsBySet(
            [
                _fit_primal(single_set, basis, alphas) if is_primal else _fit_dual(single_set, gamma, alphas)
                for single_set, is_primal in zip(single_sets, is_bounded, strict=True)
            ]
        )

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return SCRIPT_TEMPLATE.format(
            rows=shape.row_count, strength=_get_strength(hyperparameters), gamma=hyperparameters["gamma"]
        )

    def is_linear(self, hyperparameters: Hyperparameters) -> bool:
        return True

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        return shape.row_count * (2 * model_count + shape.column_count)

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        if shape.row_count <= MAX_ROWS:
            return None
        return (
            f"Kernel ridge compares every pair of training rows, and can take {MAX_ROWS:,} of them, "
            f"not {shape.row_count:,}. Use fewer rows, or random features, which approximate it."
        )

    def get_grid(
        self, parameter: Parameter, hyperparameters: Hyperparameters, shape: DataShape
    ) -> tuple[float, ...]:
        grid = super().get_grid(parameter, hyperparameters, shape)
        # Each γ needs a separate fit, so larger sets use a coarser grid.
        return (
            grid[:: 1 if shape.row_count <= 100 else 2 if shape.row_count <= 200 else 4]
            if parameter == GAMMA
            else grid
        )

    def predict_leave_one_out(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Floats | None:
        """Return the leave-one-out predictions, shape (values, rows).

        With G = K + (n − 1)λI and mᵢ the mean of the other rows, residual i is (G⁻¹(y − mᵢ))ᵢ / G⁻¹ᵢᵢ.
        """
        row_count, y = batch.shape.row_count, batch.y[0, 0]
        if row_count < 2:
            return None
        centered, predictions = y - y.mean(), []
        for strength, eigenvalues, eigenvectors in _iterate_spectra(
            batch, hyperparameters, parameter, values
        ):
            inverse = 1 / (eigenvalues + (row_count - 1) * strength)
            solved_y, solved_ones = (
                np.stack([centered @ eigenvectors, eigenvectors.sum(axis=0)]) * inverse
            ) @ eigenvectors.T
            diagonal = np.einsum("ij,ij,j->i", eigenvectors, eigenvectors, inverse)
            predictions.append(y - (solved_y + solved_ones * centered / (row_count - 1)) / diagonal)
        return np.array(predictions)

    def compute_coefficient_path(
        self,
        batch: TrainingBatch,
        hyperparameters: Hyperparameters,
        parameter: str,
        values: Sequence[float],
        columns: Sequence[str],
        labels: Sequence[str] = (),
    ) -> CoefficientPath | None:
        """Return the dual coefficients c, with the penalty λ·cᵀKc."""
        row_count, y = batch.shape.row_count, batch.y[0, 0]
        dual_coefficients, degrees_of_freedom, penalty = [], [], []
        for strength, eigenvalues, eigenvectors in _iterate_spectra(
            batch, hyperparameters, parameter, values
        ):
            inverse = 1 / (eigenvalues + row_count * strength)
            scores = (y - y.mean()) @ eigenvectors * inverse
            dual_coefficients.append(eigenvectors @ scores)
            degrees_of_freedom.append(
                1 + (eigenvalues * inverse) @ (1 - eigenvectors.sum(axis=0) ** 2 / row_count)
            )
            penalty.append(0.0 if hyperparameters.penalty == "none" else strength * eigenvalues @ scores**2)
        names = tuple(f"row {row + 1}" for row in range(row_count))
        return CoefficientPath(
            names,
            np.array(dual_coefficients),
            np.full(len(values), y.mean()),
            np.array(degrees_of_freedom),
            np.array(penalty),
        )


def _fit_dual(batch: TrainingBatch, gamma: float, alphas: Floats) -> Fits:
    """Return the fits with c = (K + αI)⁻¹(y − ȳ), for each of `alphas`."""
    means, row_count = batch.y.mean(axis=2, keepdims=True), batch.shape.row_count
    weights = np.empty((*batch.y.shape[:2], len(alphas), row_count))
    for set_slice in split_into_blocks(len(weights), row_count * row_count):
        x, y = batch.x[set_slice], batch.y[set_slice] - means[set_slice]
        weights[set_slice] = (
            _solve_from_spectrum(*compute_kernel_spectrum(x, gamma), y, alphas)
            if len(alphas) > MAX_DIRECT_SOLVES
            else _solve_directly(compute_kernel(x, x, gamma), y, alphas)
        )
    return KernelFits(batch.x, gamma, means, weights)


def _fit_primal(batch: TrainingBatch, basis: Basis, alphas: Floats) -> Fits:
    """Return the same fits as ridge on the kernel's features Φ, with θ = (ΦΦᵀ + αI)⁻¹Φ(y − ȳ)."""
    means = batch.y.mean(axis=2, keepdims=True)
    weights = np.empty((*batch.y.shape[:2], len(alphas), 1 + basis.term_count))
    weights[..., 0] = means
    for set_slice in split_into_blocks(
        len(weights), batch.shape.row_count * basis.term_count, max_elements=3 * CACHE_ELEMENTS
    ):
        features = basis.expand(batch.x[set_slice])[:, 1:]
        gram, moments = features @ features.mT, (batch.y[set_slice] - means[set_slice]) @ features.mT
        weights[set_slice, ..., 1:] = (
            _solve_from_spectrum(*compute_spectrum(gram), moments, alphas)
            if len(alphas) > MAX_DIRECT_SOLVES
            else _solve_directly(gram, moments, alphas)
        )
    return BasisFits(basis, weights)


def _solve_directly(gram: Floats, right_sides: Floats, alphas: Floats) -> Floats:
    """Return (G + αI)⁻¹b (sets, targets, alphas, size) for b in `right_sides`. `gram` is overwritten."""
    diagonal, solutions = np.einsum("sii->si", gram), []
    original_diagonal = diagonal.copy()
    for alpha in alphas:
        np.add(original_diagonal, alpha, out=diagonal)
        solutions.append(np.linalg.solve(gram, right_sides.mT).mT)
    return np.stack(solutions, axis=2)


def _solve_from_spectrum(
    eigenvalues: Floats, eigenvectors: Floats, right_sides: Floats, alphas: Floats
) -> Floats:
    """Return the same as `_solve_directly`, from the eigendecomposition of G."""
    scores = (right_sides @ eigenvectors)[:, :, None] / (eigenvalues[:, None, None] + alphas[:, None])
    return np.asarray(scores @ eigenvectors.mT[:, None])


def _get_strength(hyperparameters: Hyperparameters) -> float:
    """Return λ. Penalty "none" uses the minimum λ, as K is numerically singular unless γ is large."""
    return STRENGTH.limits[0] if hyperparameters.penalty == "none" else hyperparameters["strength"]


def _iterate_spectra(
    batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
) -> Iterator[tuple[float, Floats, Floats]]:
    """Yield λ and the eigenvalues and eigenvectors of the first set's K, for each of `values`."""
    for index, value in enumerate(values):
        model = hyperparameters.with_value(parameter, value)
        if index == 0 or parameter == "gamma":
            eigenvalues, eigenvectors = compute_kernel_spectrum(batch.x[:1], model["gamma"])
        yield _get_strength(model), eigenvalues[0], eigenvectors[0]

"""A support vector machine with the kernel exp(−γ‖x − x′‖²), solved by scikit-learn's libsvm.

Its probabilities are the logistic function or softmax of the decision function: they rank the classes
correctly, but are not calibrated.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from bvdesk.experiment.parameter import Parameter, create_log_grid
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, TrainingBatch
from bvdesk.models.kernel import GAMMA
from bvdesk.models.search_space import SearchPath, round_to_grid
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.gaussian_kernel import compute_kernel, compute_squared_distances, iterate_kernels
from bvdesk.models.solvers.softmax import ProbabilityFits
from bvdesk.utils.array_types import Floats

COST = Parameter(
    "cost",
    "Cost C",
    "The charge for a training point on the wrong side of the margin. A lower C gives a steadier boundary.",
    default=1.0,
    limits=(1e-4, 1e4),
    grid=create_log_grid(1e-2, 1e3, 2),
    is_logarithmic=True,
    capacity_sign=1,
    is_regularizer=True,
)
MAX_ROWS = 20_000
MAX_PRECOMPUTED_ROWS = 3_500  # a kernel matrix of 100 MB
SCORE_SCALE = 2  # a point on the margin gets the probability 0.88

SCRIPT_TEMPLATE = """\
from scipy.special import expit, softmax
from sklearn.svm import SVC


class SquashedSVC(SVC):
    def predict_proba(self, x):  # ranks the classes as the machine does, but is not calibrated
        scores = {score_scale} * self.decision_function(x)
        return expit(scores[:, None] * [-1, 1]) if scores.ndim == 1 else softmax(scores, axis=1)


model = SquashedSVC(C={cost:.12g}, gamma={gamma:.12g}, break_ties=True)
"""


@dataclass(frozen=True)
class SvmSolutions:
    """The one-vs-one solutions for one training set and one γ, at each cost."""

    gamma: float
    weights: Floats  # (pairs of classes, costs, rows); 0 unless the row is a support vector
    intercepts: Floats  # (pairs of classes, costs, 1)

    @classmethod
    def fit(cls, x: Floats, labels: Floats, gamma: float, costs: Sequence[float]) -> SvmSolutions:
        # `SVC.fit` makes the same call, but its overhead slows small fits even with validation disabled.
        from sklearn.svm import _libsvm

        _libsvm.set_verbosity_wrap(0)
        # libsvm evaluates its kernel entry by entry, which is much slower than precomputing it.
        kernel = "precomputed" if len(x) <= MAX_PRECOMPUTED_ROWS else "rbf"
        solver_input = (
            _compute_kernel_matrix(x, gamma) if kernel == "precomputed" else np.ascontiguousarray(x)
        )
        pairs = list(combinations(range(int(labels.max()) + 1), 2))
        weights = np.zeros((len(pairs), len(costs), len(x)))
        intercepts = np.empty((len(pairs), len(costs), 1))
        for index, cost in enumerate(costs):
            support_rows, _, _, dual_coefficients, intercepts[:, index, 0], *_ = _libsvm.fit(
                solver_input, labels, kernel=kernel, gamma=gamma, C=cost
            )
            support_labels = labels.take(support_rows)
            # A support vector has one coefficient for each other class, in class order.
            for pair_weights, (first, second) in zip(weights[:, index], pairs, strict=True):
                first_weights = (support_labels == first) * dual_coefficients[second - 1]
                second_weights = (support_labels == second) * dual_coefficients[first]
                pair_weights[support_rows] = first_weights + second_weights
        return cls(gamma, weights, intercepts)


def _compute_kernel_matrix(x: Floats, gamma: float) -> Floats:
    matrix = np.empty((len(x), len(x)))
    for row_slice in split_into_blocks(len(x), len(x), min_length=64, max_elements=2 * CACHE_ELEMENTS):
        matrix[row_slice] = compute_kernel(x[None, row_slice], x[None], gamma)[0]
    return matrix


@dataclass
class SvmFits(Fits):
    batch: TrainingBatch
    solutions: Sequence[Sequence[SvmSolutions]]  # by set and γ

    def predict(self, query_x: Floats) -> Floats:
        shape = self.batch.shape
        value_count = sum(solution.intercepts.shape[1] for solution in self.solutions[0])
        scores = np.empty((len(self.solutions), shape.score_count, value_count, query_x.shape[1]))
        for index, (x, solutions) in enumerate(zip(self.batch.x, self.solutions, strict=True)):
            support = np.flatnonzero(np.any([solution.weights for solution in solutions], axis=(0, 1, 2)))
            support_x, gammas = x[None, support], [solution.gamma for solution in solutions]
            weights = [solution.weights.take(support, axis=2) for solution in solutions]
            intercepts = np.hstack([solution.intercepts for solution in solutions])
            for point_slice in split_into_blocks(
                query_x.shape[1], len(support), min_length=32, max_elements=CACHE_ELEMENTS // 2
            ):
                points = query_x[index % len(query_x), None, point_slice]
                kernels = iterate_kernels(compute_squared_distances(support_x, points)[0], gammas)
                # (class pairs, values, points), positive for the first class of a pair
                margins = np.hstack(list(map(np.matmul, weights, kernels, strict=True))) + intercepts
                scores[index, :, :, point_slice] = (
                    -margins if len(margins) == 1 else _compute_votes(margins, shape.class_count)
                )
        scores *= SCORE_SCALE
        return scores


def _compute_votes(margins: Floats, class_count: int) -> Floats:
    """Return each class's one-vs-one votes, with ties broken by the margins as in scikit-learn."""
    first, second = np.eye(class_count)[:, list(combinations(range(class_count), 2))].transpose(2, 0, 1)
    flat_margins = margins.reshape(len(margins), -1)
    margin_sums = (first - second) @ flat_margins
    votes: Floats = (
        first @ (flat_margins >= 0)
        + second @ (flat_margins < 0)
        + margin_sums / (3 * (np.abs(margin_sums) + 1))
    )
    return votes.reshape(class_count, *margins.shape[1:])


class SvmFamily(Family):
    name = "svm"
    label = "Support vectors"
    help = "A support vector machine: the boundary with the widest margin, bent by a bump on nearby points."
    regresses = False
    classifies = True
    is_slow_classifier = True
    compresses_outliers = True
    has_calibrated_probabilities = False
    parameters = (replace(GAMMA, grid=create_log_grid(1e-2, 1e3, 2)), COST)
    libraries = ("sklearn.svm",)
    default_max_rows = 1_000
    max_search_rows = 3_000
    flexibility_rank = 5
    max_variance_exponent = 0.9  # empirical: a few support vectors make the measured exponent erratic

    def get_search_paths(self, shape: DataShape) -> list[SearchPath]:
        gammas = round_to_grid(self.parameters[0], (scale / shape.column_count for scale in (1, 3.2, 10)))
        return [SearchPath(COST.name, (0.32, 1.0, 3.2, 10.0, 32.0), {"gamma": gamma}) for gamma in gammas]

    def get_path_parameters(self, hyperparameters: Hyperparameters) -> tuple[str, ...]:
        return ("gamma", "cost")

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        labels = (batch.y[:, 0] if batch.class_count == 2 else batch.y.argmax(axis=1)).astype(
            float, order="C"
        )
        gammas, costs = (
            values if name == parameter else [hyperparameters[name]] for name in ("gamma", "cost")
        )
        solutions = [
            [SvmSolutions.fit(x, y, gamma, costs) for gamma in gammas]
            for x, y in zip(batch.x, labels, strict=True)
        ]
        return ProbabilityFits(SvmFits(batch, solutions))

    def generate_script(self, hyperparameters: Hyperparameters, shape: DataShape, seed: int) -> str:
        return SCRIPT_TEMPLATE.format(**hyperparameters.values, score_scale=SCORE_SCALE)

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        return shape.row_count * (
            shape.column_count + model_count * (1 + shape.class_count * (shape.class_count - 1) // 2)
        )

    def get_infeasibility_reason(self, hyperparameters: Hyperparameters, shape: DataShape) -> str | None:
        if shape.row_count <= MAX_ROWS:
            return None
        return (
            f"A support vector machine compares pairs of training rows, and can take {MAX_ROWS:,} of them, "
            f"not {shape.row_count:,}. Use fewer rows, or random features."
        )

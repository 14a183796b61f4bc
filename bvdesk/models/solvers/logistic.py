"""Minimization of J = mean log loss + l1·‖θ‖₁ + l2·‖θ‖² by a batched Newton method.

Terms have shape (sets, width, rows); the first is the constant, whose weight is not penalized. Weights have
shape (sets, width, codes), and a coding matrix (classes, codes) maps them to class scores. With l1 > 0, each
step exactly minimizes the penalty plus the quadratic model of the loss (proximal Newton).
"""

from dataclasses import dataclass, replace

import numpy as np

from bvdesk.models.solvers import lasso
from bvdesk.models.solvers.blocks import CACHE_ELEMENTS, split_into_blocks
from bvdesk.utils.array_types import Bools, Floats, Ints

TOLERANCE = 1e-8  # predicted decrease relative to J; the remaining error is about its square
SCORE_TOLERANCE = 0.01  # largest score change in a converged step
ROUNDING_TOLERANCE = 1e-14  # rounding error, relative to J
LARGE_ROW_COUNT = 1000  # from this size, a trial step is much cheaper than a Hessian
MAX_STEPS = 300
DAMPING = 1e-14  # keeps the Hessian invertible without moving the minimum
MAX_SCORE_GROWTH = 30  # largest score change in one step, relative to the largest score


def create_coding(class_count: int, is_sparse: bool) -> Floats:
    """Return the matrix (classes, codes) that maps weights to class scores."""
    if class_count == 2:
        return np.array([[0.0], [1.0]])
    if is_sparse:
        return np.eye(class_count)
    # Ridge makes the classes' weights sum to zero, and orthonormal contrasts keep their norm.
    return np.asarray(np.linalg.qr(np.eye(class_count)[:, :-1] - 1 / class_count)[0])


@dataclass(frozen=True)
class LogisticProblem:
    terms: Floats
    y: Floats  # (sets, classes, rows), one-hot
    coding: Floats
    l1: float
    l2: float

    def select(self, set_indices: Ints) -> LogisticProblem:
        return (
            self
            if len(set_indices) == len(self.y)
            else replace(self, terms=self.terms[set_indices], y=self.y[set_indices])
        )

    def compute_scores(self, weights: Floats) -> Floats:
        return np.asarray(self.coding @ weights.mT @ self.terms)

    def compute_penalty(self, weights: Floats) -> Floats:
        theta = weights[:, 1:].reshape(len(weights), -1)
        ridge: Floats = self.l2 * np.vecdot(theta, theta)
        return ridge + self.l1 * np.abs(theta).sum(axis=1) if self.l1 else ridge

    def compute_hessian(self, probabilities: Floats) -> Floats:
        """Return the Hessian of the mean log loss with respect to the flattened weights."""
        (set_count, width, row_count), code_count = self.terms.shape, self.coding.shape[1]
        hessian = np.zeros((set_count, width, code_count, width, code_count))
        for row_slice in split_into_blocks(
            row_count, width * code_count, min_length=max(width, 256), max_elements=CACHE_ELEMENTS
        ):
            terms, block_probabilities = self.terms[:, :, row_slice], probabilities[:, :, row_slice]
            if code_count == 1:
                weighted = terms * np.sqrt(
                    block_probabilities[:, :1] * block_probabilities[:, 1:] / row_count
                )
                hessian[:, :, 0, :, 0] += weighted @ weighted.mT
                continue
            # Centering before multiplying avoids cancellation where probabilities saturate.
            centered = self.coding.T[:, :, None] - (self.coding.T @ block_probabilities)[:, :, None]
            centered *= np.sqrt(block_probabilities / row_count)[:, None]
            for code in range(code_count):
                covariances = np.einsum("skr,sbkr->sbr", centered[:, code], centered[:, code:])
                weighted = terms * np.sqrt(covariances[:, :1])
                # A symmetric product takes half the time.
                hessian[:, :, code, :, code] += weighted @ weighted.mT
                if code + 1 < code_count:
                    cross_block = (terms[:, None] * covariances[:, 1:, None]) @ terms.mT[:, None]
                    hessian[:, :, code, :, code + 1 :] += cross_block.transpose(0, 2, 3, 1)
                    hessian[:, :, code + 1 :, :, code] = hessian[:, :, code, :, code + 1 :].mT
        return hessian.reshape(set_count, width * code_count, -1)


def reduce_terms(terms: Floats) -> tuple[Floats, Floats]:
    """Return one term per row, and Q of θ = Qθ′. This is exact for ridge, whose θ is in the row space."""
    q, r = np.linalg.qr(terms[:, 1:])
    return np.concatenate([terms[:, :1], r], axis=1), q


def compute_degrees_of_freedom(problem: LogisticProblem, weights: Floats) -> float:
    """Return the trace of the hat matrix of the first set's final Newton step, on its active terms."""
    code_count = problem.coding.shape[1]
    probabilities = _compute_loss(problem.compute_scores(weights), problem.y)[1]
    hessian = problem.compute_hessian(probabilities)[0]
    penalized = np.arange(len(hessian)) >= code_count
    active = ~penalized | (weights[0].ravel() != 0 if problem.l1 else True)
    hessian = hessian[np.ix_(active, active)]
    regularized = hessian + np.diag(2 * problem.l2 * penalized[active] + DAMPING * np.trace(hessian))
    return float(np.trace(np.linalg.solve(regularized, hessian)))


def _compute_loss(scores: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Return each set's mean log loss, and the probabilities."""
    scores = scores - scores.max(axis=1, keepdims=True)
    # Clip the exponent: subnormal numbers are very slow to multiply.
    probabilities = np.maximum(scores, -100)
    np.exp(probabilities, out=probabilities)
    totals = probabilities.sum(axis=1, keepdims=True)
    probabilities /= totals
    loss = np.log(totals).sum(axis=(1, 2)) - np.vecdot(scores.reshape(len(y), -1), y.reshape(len(y), -1))
    return loss / y.shape[2], probabilities


@dataclass
class _Iterate:
    """Each set's weights, with the resulting scores, probabilities and objective."""

    weights: Floats
    scores: Floats
    probabilities: Floats
    objective: Floats

    @classmethod
    def evaluate(cls, problem: LogisticProblem, weights: Floats) -> _Iterate:
        scores = problem.compute_scores(weights)
        loss, probabilities = _compute_loss(scores, problem.y)
        return cls(weights, scores, probabilities, loss + problem.compute_penalty(weights))

    def select(self, set_indices: Ints) -> _Iterate:
        return _Iterate(
            self.weights[set_indices],
            self.scores[set_indices],
            self.probabilities[set_indices],
            self.objective[set_indices],
        )

    def try_step(
        self,
        problem: LogisticProblem,
        set_indices: Ints,
        step_sizes: Floats,
        step: Floats,
        score_step: Floats,
        min_decrease: Floats,
    ) -> Bools:
        """Apply the scaled step to the sets whose J falls by `min_decrease`, and return a mask of them."""
        selection = set_indices if len(set_indices) < len(step_sizes) else slice(None)
        step_size = step_sizes[selection, None, None]
        weights = self.weights[selection] + step_size * step[selection]
        scores = self.scores[selection] + step_size * score_step[selection]
        objective, probabilities = _compute_loss(scores, problem.y[selection])
        objective += problem.compute_penalty(weights)
        is_accepted: Bools = objective < self.objective[selection] - min_decrease[selection]
        updated_sets, accepted = (
            (selection, slice(None)) if is_accepted.all() else (set_indices[is_accepted], is_accepted)
        )
        self.weights[updated_sets], self.scores[updated_sets] = weights[accepted], scores[accepted]
        self.objective[updated_sets] = objective[accepted]
        self.probabilities[updated_sets] = probabilities[accepted]
        return is_accepted


def fit_weights(problem: LogisticProblem, initial_weights: Floats) -> Floats:
    """Return the weights that minimize J, starting from `initial_weights`."""
    solution = initial_weights.copy()
    pending_sets = np.arange(len(initial_weights))
    current = _Iterate.evaluate(problem, initial_weights.copy())
    for _ in range(MAX_STEPS):
        step, predicted_decrease = _compute_newton_step(problem, current.weights, current.probabilities)
        score_step = problem.compute_scores(step)
        max_score_step = np.abs(score_step).max(axis=(1, 2))
        rounding_error = ROUNDING_TOLERANCE * (current.objective + 0.01)
        # Under quasi-separation, scores keep growing while J barely decreases.
        is_pending = predicted_decrease > np.where(
            (max_score_step > SCORE_TOLERANCE) & (not problem.l1),
            rounding_error,
            TOLERANCE * current.objective,
        )
        score_limit = MAX_SCORE_GROWTH * (1 + np.abs(current.scores).max(axis=(1, 2)))
        step_sizes = score_limit / np.maximum(max_score_step, score_limit)
        previous_objective = current.objective.copy()
        current.weights[~is_pending] += step[~is_pending] * (step_sizes[~is_pending, None, None] == 1)
        search_sets = is_pending.nonzero()[0]
        while len(search_sets):
            search_sets = search_sets[
                ~current.try_step(
                    problem, search_sets, step_sizes, step, score_step, 0.1 * step_sizes * predicted_decrease
                )
            ]
            step_sizes[search_sets] *= 0.4
            is_pending[search_sets] = (
                step_sizes[search_sets] * predicted_decrease[search_sets] > rounding_error[search_sets]
            )
            search_sets = search_sets[is_pending[search_sets]]
        # A quadratic achieves half the predicted decrease. More indicates the flat tail of the loss, where a
        # longer step helps.
        search_sets = (
            (step_sizes == 1) & (previous_objective - current.objective > 0.56 * predicted_decrease)
        ).nonzero()[0]
        while len(search_sets) and not problem.l1 and problem.y.shape[2] >= LARGE_ROW_COUNT:
            search_sets = search_sets[
                current.try_step(problem, search_sets, step_sizes, step, score_step, rounding_error)
            ]
        solution[pending_sets] = current.weights
        if not is_pending.all():
            remaining = is_pending.nonzero()[0]
            if not len(remaining):
                break
            problem = problem.select(remaining)
            pending_sets = pending_sets[remaining]
            current = current.select(remaining)
    return solution


def _compute_newton_step(
    problem: LogisticProblem, weights: Floats, probabilities: Floats
) -> tuple[Floats, Floats]:
    """Return the Newton step and the first-order decrease in J along it."""
    set_count, _, code_count = weights.shape
    errors = probabilities - probabilities * problem.y
    errors -= problem.y * errors.sum(axis=1, keepdims=True)  # p − 1 would cancel where p is near 1
    gradient = problem.terms @ (errors.mT @ problem.coding) / problem.y.shape[2]
    gradient[:, 1:] += 2 * problem.l2 * weights[:, 1:]
    gradient, current = gradient.reshape(set_count, -1), weights.reshape(set_count, -1)
    hessian = problem.compute_hessian(probabilities)
    diagonal = np.einsum("sii->si", hessian)
    diagonal += DAMPING * diagonal.sum(axis=1, keepdims=True)
    diagonal[:, code_count:] += 2 * problem.l2
    if not problem.l1:
        step = -np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        return step.reshape(weights.shape), -np.vecdot(gradient, step)
    step = _compute_proximal_step(hessian, gradient, current, code_count, problem.l1)
    norm_change = (np.abs(current + step) - np.abs(current))[:, code_count:].sum(axis=1)
    return step.reshape(weights.shape), -np.vecdot(gradient, step) - problem.l1 * norm_change


def _compute_proximal_step(
    hessian: Floats, gradient: Floats, current: Floats, intercept_count: int, l1: float
) -> Floats:
    """Return the step that minimizes the quadratic model plus the l1 penalty.

    With RᵀR = H, the model is ½‖R·step + R⁻ᵀ·gradient‖². The intercepts zero its first rows.
    """
    r = np.asarray(np.linalg.cholesky(hessian), dtype=float).mT
    right_side = -np.linalg.solve(r.mT, gradient[:, :, None])
    a, theta = r[:, intercept_count:, intercept_count:], current[:, intercept_count:]
    b = (right_side[:, intercept_count:] + a @ theta[:, :, None])[:, :, 0]
    next_theta = lasso.solve_path(a, b, np.array([a.shape[2]]), np.array([2 * l1]), np.zeros(1), theta)[:, 0]
    step = (next_theta - theta)[:, :, None]
    intercept_step = np.linalg.solve(
        r[:, :intercept_count, :intercept_count],
        right_side[:, :intercept_count] - r[:, :intercept_count, intercept_count:] @ step,
    )
    return np.concatenate([intercept_step, step], axis=1)[:, :, 0]

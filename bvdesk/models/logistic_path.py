"""Logistic regression on a basis, along a path of models."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from bvdesk.models.family import Hyperparameters, TrainingBatch
from bvdesk.models.solvers import logistic, primal_dual
from bvdesk.models.solvers.basis import Basis
from bvdesk.models.solvers.blocks import BLOCK_ELEMENTS, CACHE_ELEMENTS, split_into_blocks
from bvdesk.models.solvers.least_squares import build_system_from_terms
from bvdesk.models.solvers.penalty import get_penalty_weights
from bvdesk.models.solvers.whitening import compute_whitening
from bvdesk.utils.array_types import Floats

# For separable classes, log loss alone has no minimum. This is the weight of a basis-independent penalty:
# the variance of the scores over the training rows.
UNPENALIZED_L2 = 1e-10


@dataclass(frozen=True)
class _Fit:
    model_index: int
    problem: logistic.LogisticProblem
    weights: Floats  # the weights of the problem's terms
    basis_weights: Floats  # the same fit, as weights of the leading basis terms


@dataclass(frozen=True)
class LogisticPath:
    basis: Basis
    models: Sequence[Hyperparameters]
    scales: Sequence[Floats]  # for each model, the factors of the leading basis terms

    def fit_weights(self, batch: TrainingBatch) -> Floats:
        """Return the intercept and coefficients, shape (sets, scores, models, 1 + terms)."""
        width, (set_count, score_count, row_count) = 1 + self.basis.term_count, batch.y.shape
        weights = np.zeros((set_count, score_count, len(self.models), width))
        solve = self._fit_unpenalized if self.models[0].penalty == "none" else self._fit_penalized
        # On small sets a Newton step is mostly call overhead, which larger blocks amortize.
        max_elements = BLOCK_ELEMENTS if row_count < logistic.LARGE_ROW_COUNT else 10 * CACHE_ELEMENTS
        for set_slice in split_into_blocks(
            set_count,
            width * score_count * (row_count + min(width, row_count) * score_count),
            max_elements=max_elements,
        ):
            for fit in solve(batch.select_sets(set_slice)):
                score_weights = fit.problem.coding[-score_count:] @ fit.basis_weights.mT
                weights[set_slice, :, fit.model_index, : score_weights.shape[2]] = score_weights
        return weights

    def compute_degrees_of_freedom(self, batch: TrainingBatch) -> list[float]:
        """Return the effective degrees of freedom of each penalized model on the first set."""
        fits = self._fit_penalized(batch.select_sets(slice(1)))
        by_model = {
            fit.model_index: logistic.compute_degrees_of_freedom(fit.problem, fit.weights) for fit in fits
        }
        return [by_model[index] for index in range(len(by_model))]

    def _fit_penalized(self, batch: TrainingBatch) -> Iterator[_Fit]:
        """Yield the fits from the most constrained model to the least, each warm-starting the next."""
        terms, (l1, l2) = self.basis.expand(batch.x), get_penalty_weights(self.models)
        y, coding = _get_one_hot_targets(batch), logistic.create_coding(batch.class_count, bool(l1.any()))
        weights = np.zeros((*terms.shape[:2], coding.shape[1]))
        for term_count, same_size_indices in groupby(
            np.lexsort((-l2, -l1)).tolist(), lambda index: len(self.scales[index])
        ):
            indices = list(same_size_indices)
            scale = np.append(1, self.scales[indices[0]])[:, None]
            model_terms = terms[:, : 1 + term_count] * scale
            solution = weights[:, : 1 + term_count] / scale
            q = None
            if term_count > y.shape[2] and not l1.any():
                model_terms, q = logistic.reduce_terms(model_terms)
                solution = np.hstack([solution[:, :1], q.mT @ solution[:, 1:]])
            for index in indices:
                problem = logistic.LogisticProblem(model_terms, y, coding, l1[index], l2[index])
                solution = logistic.fit_weights(problem, solution)
                basis_weights = (
                    solution if q is None else np.hstack([solution[:, :1], q @ solution[:, 1:]])
                ) * scale
                weights[:, : 1 + term_count] = basis_weights
                yield _Fit(index, problem, solution, basis_weights)

    def _fit_unpenalized(self, batch: TrainingBatch) -> Iterator[_Fit]:
        """Yield warm-started fits on whitened terms, with the penalty UNPENALIZED_L2."""
        terms = self.basis.expand(batch.x)
        y = _get_one_hot_targets(batch)
        coding = logistic.create_coding(batch.class_count, False)
        system = build_system_from_terms(terms, y[:, 1:]).compress()
        terms[:, 1:] -= system.term_means[:, :, None]
        scores = None
        for index, scale in enumerate(self.scales):
            whitening_matrix = compute_whitening(system.scale_terms(scale)) * scale
            whitened_terms = np.empty((len(y), 1 + whitening_matrix.shape[1], y.shape[2]))
            whitened_terms[:, 0] = 1
            np.matmul(whitening_matrix, terms[:, 1 : 1 + len(scale)], out=whitened_terms[:, 1:])
            problem = logistic.LogisticProblem(whitened_terms, y, coding, 0, UNPENALIZED_L2)
            initial_weights = (
                _estimate_initial_weights(problem) if scores is None else whitened_terms @ scores / y.shape[2]
            )
            if batch.class_count == 2:
                initial_weights = primal_dual.estimate_weights(problem, initial_weights)
            solution = logistic.fit_weights(problem, initial_weights)
            scores, theta = whitened_terms.mT @ solution, whitening_matrix.mT @ solution[:, 1:]
            intercept = solution[:, :1] - system.term_means[:, None, : len(scale)] @ theta
            yield _Fit(index, problem, solution, np.hstack([intercept, theta]))


def _estimate_initial_weights(problem: logistic.LogisticProblem) -> Floats:
    """Return least-squares weights for whitened terms: Fisher's discriminant for two balanced classes."""
    _, class_count, row_count = problem.y.shape
    coded = np.linalg.pinv(problem.coding - problem.coding.mean(axis=0)) @ problem.y
    fitted = problem.terms @ coded.mT / row_count
    explained = (fitted**2).sum(axis=(1, 2)) * row_count / (coded**2).sum(axis=(1, 2))
    initial_weights: Floats = fitted * (class_count / np.maximum(1 - explained, 0.2))[:, None, None]
    return initial_weights


def _get_one_hot_targets(batch: TrainingBatch) -> Floats:
    return np.concatenate([1 - batch.y, batch.y], axis=1) if batch.class_count == 2 else batch.y

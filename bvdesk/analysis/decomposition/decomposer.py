"""The interface of the estimators. `factory.create_decomposer` chooses the implementation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from bvdesk.analysis.result import CrossValidationResult, Decomposition


class Decomposer(ABC):
    """Accumulates the fits of one subplan in memory that does not grow with the number of training sets."""

    max_batch_size: int  # the number of training sets whose arrays fit the CPU cache

    @abstractmethod
    def add(self, sets: range) -> None:
        """Fit and accumulate the training sets with these indices. Calls cover consecutive ranges from 0."""

    def set_cv_results(self, results: Sequence[CrossValidationResult | None]) -> None:  # noqa: B027
        """Receive the cross-validation at each value of the path, if the estimator decomposes that error."""

    @abstractmethod
    def compute_decompositions(self) -> list[Decomposition]:
        """Return the decomposition at each value of the subplan's path, from the sets added so far."""

"""The family of one scikit-learn estimator. It is not in the registry, because files never name code."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bvdesk.models.estimator_fitter import (
    EstimatorFitter,
    FitResult,
    FitTask,
    Query,
    preserve_global_generator,
)
from bvdesk.models.estimator_parameter import EstimatorParameter
from bvdesk.models.family import DataShape, Family, Fits, Hyperparameters, Members, TrainingBatch
from bvdesk.models.sklearn_members import get_member_weights, has_exchangeable_members, is_averaging_ensemble
from bvdesk.utils.array_types import Floats, Ints


@dataclass(frozen=True, eq=False)
class FitRequest:
    """The arguments of one call of `Family.fit`."""

    fitter: EstimatorFitter
    x: Floats  # (sets, rows, columns)
    y: NDArray[Any]  # (sets, rows): numbers or class indices
    seeds: Ints
    values: Sequence[float]

    def create_tasks(self, queries: Sequence[Query]) -> Iterator[FitTask]:
        """Yield a task for each set and value. Each query has x (sets or 1, points, columns)."""
        for index, seed in enumerate(self.seeds.tolist()):
            set_queries = [Query(x[index % len(x)], is_by_member) for x, is_by_member in queries]
            for value in self.values:
                yield FitTask(value, self.x[index], self.y[index], seed, set_queries)

    def collect_predictions(self, results: Sequence[FitResult], query_index: int) -> list[Floats]:
        """Return what a `Predictor` does for one query, from the `results` of `create_tasks`."""
        return [
            np.array([result.predictions[query_index] for result in results[index :: len(self.values)]])
            for index in range(len(self.values))
        ]

    def create_placeholders(self, query: Query) -> list[Floats]:
        """Return constants in the shapes that a `Predictor` returns. For classes, they add up to 1."""
        shapes = (self.fitter.get_prediction_shape(value, query) for value in self.values)
        return [np.broadcast_to(1 / shape[0], (len(self.x), *shape)) for shape in shapes]


# Returns an array for each value: (sets, channels, points), or by member (sets, channels, members, points).
Predictor = Callable[[Query], list[Floats]]


def create_refitting_predictor(request: FitRequest) -> Predictor:
    """Return a predictor that fits at each call. Fits are seeded, so every call has the same models."""

    @preserve_global_generator()
    def predict(query: Query) -> list[Floats]:
        results = list(map(request.fitter.run_task, request.create_tasks([query])))
        return request.collect_predictions(results, 0)

    return predict


@dataclass(frozen=True, eq=False)
class EstimatorFits(Fits):
    """Holds no fitted estimator: a batch of forests could take gigabytes."""

    request: FitRequest
    predictor: Predictor

    def predict(self, query_x: Floats) -> Floats:
        has_points = not np.isnan(query_x[0, 0, 0])  # `create_indexed_source` has no plot points
        predict = self.predictor if has_points else self.request.create_placeholders
        return np.stack(predict(Query(query_x)), axis=2)

    def predict_members(self, query_x: Floats) -> Iterator[Members]:
        request = self.request
        for value, predictions in zip(request.values, self.predictor(Query(query_x, True)), strict=True):
            estimator = request.fitter.templates[value].estimator
            yield Members(predictions, get_member_weights(estimator), has_exchangeable_members(estimator))


class EstimatorFamily(Family):
    """Its only parameter is the swept one. `create_predictor` decides when and where the fits run."""

    help = "A scikit-learn estimator."

    def __init__(self, name: str, parameter: EstimatorParameter, fitter: EstimatorFitter) -> None:
        self.name = self.label = name
        self.parameters = (parameter,)
        self.fitter = fitter
        self.classifies, self.regresses = fitter.classes is not None, fitter.classes is None
        self.is_ensemble = all(
            is_averaging_ensemble(template.estimator) for template in fitter.templates.values()
        )
        self.create_predictor: Callable[[FitRequest], Predictor] = create_refitting_predictor

    def fit(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        # The base class renumbers the classes of each set, but `class_weight` refers to the user's labels.
        return self.fit_path(batch, hyperparameters, parameter, values)

    def fit_path(
        self, batch: TrainingBatch, hyperparameters: Hyperparameters, parameter: str, values: Sequence[float]
    ) -> Fits:
        y = batch.y.argmax(axis=1) if batch.class_count else batch.y[:, 0]
        request = FitRequest(self.fitter, batch.x, y, batch.seeds, values)
        return EstimatorFits(request, self.create_predictor(request))

    def estimate_memory(self, hyperparameters: Hyperparameters, shape: DataShape, model_count: int) -> float:
        return shape.row_count

"""Selects and diagnoses the models along one sweep."""

from dataclasses import dataclass
from enum import StrEnum

from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO
from bvdesk.analysis.plan import DATA_PARAMETERS
from bvdesk.analysis.ranking import Ranking
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.analysis.verdict import Diagnosis, diagnose_sweep, find_best_point


class SelectionMethod(StrEnum):
    """The values are public: they are JSON keys."""

    TRAIN_ERROR = "train_error"
    CV_ERROR = "cv_error"
    ONE_STANDARD_ERROR = "one_standard_error"
    OPTIMUM = "optimum"


@dataclass(frozen=True)
class ModelSelection:
    method: SelectionMethod
    point: SweepPoint


def sort_by_capacity(result: SweepResult) -> tuple[SweepPoint, ...]:
    """Return the points of `result`, the simplest model first."""
    return result.sweep_points[:: -1 if result.parameter.capacity_sign < 0 else 1]


def select_models(result: SweepResult) -> list[ModelSelection]:
    """Return the point that each applicable method selects; none if `result` sweeps a data parameter."""
    if result.parameter.name in DATA_PARAMETERS:
        return []
    points = sort_by_capacity(result)
    # Errors below this are ties, which the simplest model wins.
    tolerance = NEGLIGIBLE_ERROR_RATIO * points[0].baseline.value
    train_point = min(points, key=lambda point: max(point.fit.train_error.value, tolerance))
    selections = [ModelSelection(SelectionMethod.TRAIN_ERROR, train_point)]
    if cv_pairs := [(point.cv.error, point) for point in points if point.cv]:
        min_error, cv_point = min(cv_pairs, key=lambda pair: max(pair[0].value, tolerance))
        threshold = max(min_error.value + min_error.standard_error, tolerance)
        simplest_point = next(point for error, point in cv_pairs if error.value <= threshold)
        selections.append(ModelSelection(SelectionMethod.CV_ERROR, cv_point))
        selections.append(ModelSelection(SelectionMethod.ONE_STANDARD_ERROR, simplest_point))
    if points[0].has_ground_truth and (best_point := find_best_point(points)):
        selections.append(ModelSelection(SelectionMethod.OPTIMUM, best_point))
    return selections


def diagnose_points(result: SweepResult, ranking: Ranking | None = None) -> list[Diagnosis]:
    """Return each point's diagnosis against the best of `result`; none unless it sweeps capacity.

    If a table's `ranking` is complete, each point is also compared with the best of all families.
    """
    best_point = find_best_point(sort_by_capacity(result))
    if best_point is None or not result.parameter.capacity_sign:
        return []
    return diagnose_sweep(result, best_point, ranking if ranking and ranking.is_complete else None)


def select_representative_points(
    result: SweepResult,
) -> tuple[SweepPoint | None, SweepPoint | None, SweepPoint | None]:
    """Return an underfit, the best and an overfit point, with None for any that `result` lacks.

    The first and last are those whose error is nearest to three times the minimum.
    """
    best_point = find_best_point(sort_by_capacity(result))
    if best_point is None or (min_error := best_point.selection_error) is None:
        return None, None, None
    target_error, diagnoses = 3 * min_error.value, diagnose_points(result)

    def find_nearest_point(diagnosis: Diagnosis) -> SweepPoint | None:
        distances = [
            (abs(point.selection_error.value - target_error), point)
            for point, point_diagnosis in zip(result.sweep_points, diagnoses, strict=False)
            if point_diagnosis is diagnosis and point.selection_error
        ]
        return min(distances, key=lambda pair: pair[0], default=(0, None))[1]

    return find_nearest_point(Diagnosis.UNDER), best_point, find_nearest_point(Diagnosis.OVER)

"""Estimates of the test error of a least-squares fit: its training error plus a complexity penalty."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bvdesk.analysis.coefficients import stream_coefficient_path
from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO
from bvdesk.analysis.plan import DATA_PARAMETERS, Plan
from bvdesk.analysis.result import SweepPoint, SweepResult
from bvdesk.utils.array_types import Bools, Floats
from bvdesk.utils.errors import InputError

MAX_NOISE_MODEL_RATIO = 0.5  # of degrees of freedom to rows; a larger model leaves too few residuals for σ̂²
_INTERPOLATION_RATIO = 1 - 1e-6  # from this ratio, the training error is rounding residue


class Criterion(StrEnum):
    """The values are public: they are JSON keys."""

    CP = "cp"
    GCV = "gcv"
    VC_BOUND = "vc_bound"


@dataclass(frozen=True, eq=False)
class CriterionCurves:
    """Each array has one entry for each point of `result`. A criterion is infinite where it is undefined."""

    result: SweepResult
    train_errors: Floats
    noise_variances: Floats  # the σ̂² of Cp
    values: Mapping[Criterion, Floats]

    def select_point(self, criterion: Criterion) -> SweepPoint | None:
        """Return the simplest point that minimizes `criterion`, or None if there is nothing to choose."""
        parameter, points = self.result.parameter, self.result.sweep_points
        if parameter.name in DATA_PARAMETERS or not np.isfinite(self.values[criterion]).any():
            return None
        values = self.values[criterion].clip(NEGLIGIBLE_ERROR_RATIO * points[0].baseline.value)
        indices = np.flatnonzero(values == values.min())
        return points[indices[-1 if parameter.capacity_sign < 0 else 0]]


def compute_degrees_of_freedom(plan: Plan) -> Floats:
    """Return the trace of the hat matrix at each of `plan.values`, or raise InputError if it has none."""
    if not plan.is_linear:
        raise InputError(
            "Cp, GCV and the VC bound need a least-squares fit to an untransformed target, "
            "with no penalty or with ridge."
        )
    return next(stream_coefficient_path(plan)).degrees_of_freedom


def compute_criteria(plan: Plan, result: SweepResult, degrees_of_freedom: Floats) -> CriterionCurves:
    """Return the criteria of the reference fits in `result`, which is the sweep of `plan`.

    With training error T, n rows and p = degrees_of_freedom / n: Cp = T + 2σ̂²p, GCV = T / (1 − p)², and the
    VC bound is T / (1 − √(p − p ln p + ln n / 2n)).
    """
    train_errors = result.get_series(lambda point: point.fit.train_error)[0]
    row_counts = np.array([subplan.dataset.row_count for subplan in plan.split_by_dataset()])
    ratios = np.minimum(degrees_of_freedom / row_counts, 1)
    has_residuals = ratios < _INTERPOLATION_RATIO
    noise_variances = _divide_or_infinity(train_errors, 1 - ratios, has_residuals)
    if result.parameter.name not in DATA_PARAMETERS:  # all models share one training set, and so one σ̂²
        candidates = np.flatnonzero(ratios <= max(MAX_NOISE_MODEL_RATIO, ratios.min()))
        noise_variances = np.full(len(ratios), noise_variances[candidates[ratios[candidates].argmax()]])
    vc_roots = np.sqrt(ratios - ratios * np.log(ratios) + np.log(row_counts) / (2 * row_counts))
    values = {
        Criterion.CP: train_errors + 2 * noise_variances * ratios,
        Criterion.GCV: _divide_or_infinity(train_errors, (1 - ratios) ** 2, has_residuals),
        Criterion.VC_BOUND: _divide_or_infinity(train_errors, 1 - vc_roots, vc_roots < 1),
    }
    return CriterionCurves(result, train_errors, noise_variances, values)


def find_criteria(plan: Plan, result: SweepResult) -> CriterionCurves | None:
    """Return the criteria of `result`, or None unless `plan` fits by least squares."""
    try:
        return compute_criteria(plan, result, compute_degrees_of_freedom(plan))
    except InputError:
        return None


def _divide_or_infinity(numerators: Floats, denominators: Floats, is_defined: Bools) -> Floats:
    return np.divide(numerators, denominators, out=np.full(len(numerators), np.inf), where=is_defined)

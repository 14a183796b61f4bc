"""Forecasts the change in a table's cross-validation error if the rows were doubled."""

import math
from dataclasses import dataclass

import numpy as np

from bvdesk.analysis.decomposition.error_terms import has_closed_form
from bvdesk.analysis.estimate import UNIT_INFLUENCES, Estimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.planning import validate_plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.analysis.sweep import run_sweep
from bvdesk.data.splits import count_folds
from bvdesk.experiment.generator import SIZE
from bvdesk.utils.errors import InputError

EXPONENTS = np.linspace(0.2, 2.0, 37)  # the candidates for c in a + b·n^−c
RANGE_Z_SCORE = 2.0
# Relative standard errors of the two extrapolations themselves; tests/benchmarks/verdicts.py checks them.
LEAST_SQUARES_ERROR = 0.3
POWER_LAW_ERROR = 0.4


@dataclass(frozen=True)
class SizeForecast:
    """The changes that twice the rows would cause. `error` is never positive."""

    error: Estimate
    variance: Estimate

    @property
    def gain_range(self) -> tuple[float, float]:
        """The interval that contains the decrease in error at least 8 times in 10."""
        gain, margin = -self.error.value, RANGE_Z_SCORE * self.error.standard_error
        return max(0.0, gain - margin), gain + margin


def run_size_sweep(plan: Plan, size: int) -> tuple[SweepPoint, ...]:
    """Return the points at `size` and at the current size, ascending; none if `size` is infeasible."""
    size_plan = plan.with_sweep(SIZE.name, [size])
    try:
        validate_plan(size_plan)
    except InputError:
        return ()
    return run_sweep(size_plan, validate=False).sweep_points


def forecast_double_size(plan: Plan, point: SweepPoint) -> SizeForecast | None:
    """Return the forecast for the current model of the table `plan`, whose result is `point`.

    Return None if the table has too few rows to cross-validate the model or to fit it to a fifth of them.
    """
    if point.cv_error is None:
        return None
    if has_closed_form(plan, point.fit):
        # The gap is twice the variance, and doubling the rows halves the variance.
        change = _create_change((point.cv_error - point.fit.train_error) * 0.25, LEAST_SQUARES_ERROR)
        return SizeForecast(change, change)
    size = plan.max_training_size
    points = run_size_sweep(plan.with_settings(size=size), size // 2)
    if len(points) < 2:
        return None
    small, medium = points
    fold_count = count_folds(plan.dataset, plan.experiment.validation)
    cv_size = max(plan.dataset.row_count * (1 - 1 / max(fold_count, 2)), size + 1)
    early_drop, late_drop = small.test_error - medium.test_error, medium.test_error - point.cv_error
    # n^−c at each size, relative to its value at `cv_size`.
    small_powers, medium_powers = ((cv_size / each.training_size) ** EXPONENTS for each in points)
    late_shares = (medium_powers - 1) / (small_powers - 1)
    total_drop = early_drop + late_drop
    index = int(np.argmin(np.abs(late_shares * total_drop.value - late_drop.value)))
    factor = float((1 - 2 ** -EXPONENTS[index]) / (small_powers[index] - 1))
    # No power law in range removes more than this share of the error.
    gain = (total_drop * factor).clip(high=point.cv_error.value * (1 - 2 ** -float(EXPONENTS[-1])))
    change = _create_change(gain, POWER_LAW_ERROR)
    variance_drop = small.variance.value - medium.variance.value
    variance_share = min(max(variance_drop / early_drop.value, 0.0), 1.0) if early_drop.value > 0 else 1.0
    return SizeForecast(change, change * variance_share)


def _create_change(gain: Estimate, relative_error: float) -> Estimate:
    """Return −`gain`, at most 0, with `relative_error` × `gain` added to its standard error in quadrature."""
    value = max(gain.value, 0.0)
    return Estimate(-value, UNIT_INFLUENCES * math.hypot(gain.standard_error, relative_error * value))

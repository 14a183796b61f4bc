"""Splitting one error of a table into variance and bias² + noise."""

import math
from dataclasses import dataclass

from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO, UNIT_INFLUENCES, Estimate
from bvdesk.analysis.fitting import BATCH_FLOATS, MAX_PLOTTED_POINTS
from bvdesk.analysis.loss import CentralPrediction, Loss
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import ReferenceFit
from bvdesk.data.splits import MAX_TEST_ROWS

# The relative error that all splits of one table share, as calibrated on tables from a known function.
EXTRAPOLATION_ERROR = 0.15


@dataclass(frozen=True, eq=False)
class ModelTerms:
    """Two terms that add up to a model's error. Under 0–1 loss, `variance` is net and can be negative."""

    bias_plus_noise: Estimate
    variance: Estimate

    def as_dict(self, loss: Loss) -> dict[str, Estimate]:
        """Return the terms by their names under `loss`."""
        return {
            loss.term_names.bias_plus_noise: self.bias_plus_noise,
            loss.term_names.variance: self.variance,
        }


def get_max_split_count(plan: Plan) -> int:
    """Return how many splits of `plan` can be fitted in one batch."""
    memory, dataset = plan.memory_estimate, plan.dataset
    point_count = memory.plot_point_count // 4 + min(dataset.row_count, MAX_TEST_ROWS + MAX_PLOTTED_POINTS)
    return max(1, min(BATCH_FLOATS // dataset.x.size, memory.get_max_batch_size(point_count)) // 2)


def is_least_squares(plan: Plan) -> bool:
    """Return whether every model of `plan.path` is a projection of y on a basis."""
    # A linear family that accepts a ridge penalty and has none is ordinary least squares.
    return plan.is_linear and plan.hyperparameters.penalty == "none" and "ridge" in plan.family.penalties


def has_closed_form(plan: Plan, fit: ReferenceFit) -> bool:
    """Return whether `split_by_closed_form` applies to the model of `plan` whose fit to all rows is `fit`.

    It needs residuals, and an error that exceeds the training error by variance only, not by drift.
    """
    has_residuals = fit.train_error.value > NEGLIGIBLE_ERROR_RATIO * fit.train_baseline.value
    return is_least_squares(plan) and has_residuals and plan.dataset.times is None


def split_by_closed_form(loss: Loss, error: Estimate, train_error: Estimate) -> ModelTerms:
    """Return the terms of a least-squares fit, whose bias² + noise is the geometric mean of the two errors.

    With p coefficients and n rows, `error` is that term times n/(n − p), and `train_error` times (n − p)/n.
    """
    ratio = math.sqrt(train_error.value / max(error.value, train_error.value))
    influences = (error.block_influences * ratio + train_error.block_influences / ratio) / 2
    return split_by_variance(loss, error, error - Estimate(error.value * ratio, influences))


def split_by_variance(loss: Loss, error: Estimate, variance: Estimate) -> ModelTerms:
    """Return the terms of `error`, given an estimate of `variance` that treats the table as fixed."""
    influences = variance.block_influences + EXTRAPOLATION_ERROR * variance.value * UNIT_INFLUENCES
    if error.value > 0:
        # A table whose noise is high by chance has proportionally higher variance.
        influences = influences + error.block_influences * (min(variance.value, error.value) / error.value)
    low = -math.inf if loss.central_prediction is CentralPrediction.MAJORITY_VOTE else 0.0
    variance = Estimate(variance.value, influences).clip(low, error.value)
    return ModelTerms(error - variance, variance)

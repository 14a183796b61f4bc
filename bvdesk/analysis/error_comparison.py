"""The one rule that decides whether an error is worse than a reference error."""

from dataclasses import dataclass
from enum import Enum, auto

from bvdesk.analysis.estimate import NEGLIGIBLE_ERROR_RATIO, Estimate
from bvdesk.analysis.loss import Loss
from bvdesk.analysis.result import SweepPoint

RELATIVE_TOLERANCE = 0.05  # of the reference error
GAIN_TOLERANCE = 0.25  # of the reference's gain over the baseline, which unlike its error excludes the noise
MAX_ERROR_RATIO = 3.0
MAX_RELATIVE_UNCERTAINTY = 0.25


class ErrorComparison(Enum):
    CLOSE = auto()
    WORSE = auto()
    UNCERTAIN = auto()


@dataclass(frozen=True)
class Reference:
    """The error that others are compared with, and the error of the best constant prediction."""

    error: Estimate
    baseline: Estimate
    loss: Loss

    @classmethod
    def from_point(cls, point: SweepPoint) -> Reference:
        """Return the reference of `point`, which must have a selection error."""
        assert point.selection_error is not None
        return cls(point.selection_error, point.selection_baseline, point.loss)

    @property
    def gain(self) -> Estimate:
        return self.baseline - self.error

    @property
    def negligible_error(self) -> float:
        return NEGLIGIBLE_ERROR_RATIO * self.baseline.value

    @property
    def tolerance(self) -> float:
        """The largest excess over `error` that is too small to matter."""
        tolerance = min(RELATIVE_TOLERANCE * self.error.value, GAIN_TOLERANCE * self.gain.value)
        return max(tolerance, 0.0) + self.negligible_error

    @property
    def scale(self) -> float:
        """The error that standard errors are compared with."""
        # An error rate near zero is estimated from very few rows, so classification has a lower bound.
        return max(self.error.value, self.baseline.value / 5 if self.loss.class_count else 0.0)

    def compare_error(self, error: Estimate, is_converged: bool = True) -> ErrorComparison:
        """Return how `error` compares. Unless `is_converged`, its standard error is ignored."""
        excess = error - self.error
        if excess.value <= self.tolerance:
            return ErrorComparison.CLOSE
        # One outlier fit makes the standard error as large as the excess, but that model is not optimal.
        has_outliers = error.value > MAX_ERROR_RATIO * self.scale or not is_converged
        if has_outliers or excess.value > self.tolerance + excess.standard_error:
            return ErrorComparison.WORSE
        if excess.value + excess.standard_error > MAX_RELATIVE_UNCERTAINTY * self.scale:
            return ErrorComparison.UNCERTAIN
        return ErrorComparison.CLOSE

    def compare_point(self, point: SweepPoint) -> ErrorComparison:
        """Return how the selection error of `point` compares; UNCERTAIN if it has none."""
        if point.selection_error is None:
            return ErrorComparison.UNCERTAIN
        # Convergence describes the decomposition, which a ranking by cross-validation does not use.
        return self.compare_error(point.selection_error, point.is_converged or not point.has_ground_truth)

"""The errors of a sweep point, and its decomposition formatted as an equation."""

from collections.abc import Callable, Sequence

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.result import SweepPoint
from bvdesk.reporting.labels import TERM_LABELS
from bvdesk.utils.number_formatting import format_number

ERROR_GETTERS: dict[str, Callable[[SweepPoint], Estimate | None]] = {
    "train_error": lambda point: point.train_error,
    "test_error": lambda point: point.test_error,
    "cv_error": lambda point: point.cv_error,
}


def collect_error_series(points: Sequence[SweepPoint]) -> dict[str, list[Estimate | None]]:
    """Return each error that applies to `points`, by its JSON key, with one entry for each point."""
    series = {name: [get_error(point) for point in points] for name, get_error in ERROR_GETTERS.items()}
    if not points[0].has_ground_truth:
        series["all_rows_error"] = [point.fit.train_error for point in points]
    if points[0].fit.test_file_error:
        series["test_file_error"] = [point.fit.test_file_error for point in points]
    return series


def collect_distinct_error_series(points: Sequence[SweepPoint]) -> dict[str, list[Estimate | None]]:
    """Return `collect_error_series` without the errors that repeat another one at full size."""
    duplicates = ("test_error", "all_rows_error") if points[0].is_full_size else ()
    return {name: series for name, series in collect_error_series(points).items() if name not in duplicates}


def _compute_error_scale(point: SweepPoint) -> float:
    return max(sum(term.value for term in point.terms.values()), 1e-6 * point.baseline.value)


def compute_zero_threshold(point: SweepPoint) -> float:
    """Return the size below which a term of `point` does not show in the error's digits, and reads 0."""
    # Bounded by the baseline, so that the variance of outlier fits does not round the noise to 0.
    return min(_compute_error_scale(point), point.baseline.value) / 1e4


def format_equation_terms(point: SweepPoint) -> list[tuple[str, str]]:
    """Return (name, text) for each part of "error = bias² + variance + noise", the error first."""
    total = sum(term.value for term in point.terms.values())
    error_scale, zero_threshold = _compute_error_scale(point), compute_zero_threshold(point)

    def format_value(value: float) -> str:
        return "0" if abs(value) < zero_threshold else format_number(value)

    # A table's RMSE is shown too, so the equation says that it is in other units.
    label = "error" if point.has_ground_truth or point.loss.class_count else "squared error"
    if point.has_ground_truth or point.is_full_size:
        parts = [("error", f"{label} {format_value(total)}")]
    else:
        parts = [("error", f"With {point.training_size:,} rows: {label} {format_value(total)}")]
    for name, term in point.terms.items():
        text = f"{TERM_LABELS[name]} {format_value(term.value)}"
        is_unresolved = point.is_unresolved(name) and term.standard_error > error_scale / 100
        parts.append((name, f"{text} (unresolved)" if is_unresolved else text))
    return parts

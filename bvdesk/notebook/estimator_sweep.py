"""The report on a scikit-learn estimator's sweep."""

import textwrap
import time
from dataclasses import replace

import numpy as np

from bvdesk.analysis.breakdowns.evaluation import evaluate_breakdowns
from bvdesk.analysis.deferred_fits import FitLog, FitProgressCallback, evaluate_with_deferred_fits
from bvdesk.analysis.duration import estimate_remaining_seconds
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.sweep import run_sweep
from bvdesk.api import format_status
from bvdesk.models.estimator import EstimatorFamily
from bvdesk.notebook.execution import StatusCallback
from bvdesk.notebook.reports import NotebookReport
from bvdesk.notebook.sources import Source

MAX_REVERSAL_FRACTION = 0.1  # of the range of a training error that still counts as monotone
MAX_WARNING_LENGTH = 300


def evaluate_estimator(
    source: Source,
    family: EstimatorFamily,
    variance_sources: bool,
    diversity: bool,
    report_status: StatusCallback | None,
) -> NotebookReport:
    """Return the report, without a verdict, on `source.plan`, whose family is `family`."""
    plan = source.plan
    (breakdowns, result), log = evaluate_with_deferred_fits(
        plan,
        family,
        lambda plan: (evaluate_breakdowns(plan, variance_sources, diversity), run_sweep(plan)),
        report_status and _create_progress_callback(report_status),
    )
    if result.parameter in family.parameters:
        family.parameters = (replace(family.parameters[0], capacity_sign=infer_capacity_sign(result)),)
        plan = plan.with_settings()  # without its cached parameters
        result = replace(result, parameter=plan.parameter)
    return NotebookReport(
        plan,
        result,
        breakdowns=breakdowns,
        cautions=_format_warnings(log),
        source=source,
        estimator_family=family,
    )


def infer_capacity_sign(result: SweepResult) -> int:
    """Return +1 if the training error falls along the sweep, −1 if it rises, and otherwise 0."""
    errors = [point.selection_train_error for point in result.sweep_points]
    gain = errors[0] - errors[-1]
    sign = int(np.sign(gain.value)) if gain.is_resolved else 0
    reversals = (sign * np.diff([error.value for error in errors])).clip(0)
    return sign if reversals.sum() <= MAX_REVERSAL_FRACTION * abs(gain.value) else 0


def _create_progress_callback(report_status: StatusCallback) -> FitProgressCallback:
    start_time = time.monotonic()

    def report_fits(completed_count: int, total_count: int) -> None:
        seconds = estimate_remaining_seconds(
            None, time.monotonic() - start_time, completed_count, total_count
        )
        report_status(format_status(f"{completed_count:,} of {total_count:,} fits", seconds))

    return report_fits


def _format_warnings(log: FitLog) -> tuple[str, ...]:
    return tuple(
        f"{warning.category_name} in {warning.fit_count:,} of {log.fit_count:,} fits: "
        + textwrap.shorten(warning.first_message, MAX_WARNING_LENGTH, placeholder="…")
        for warning in log.warnings
    )

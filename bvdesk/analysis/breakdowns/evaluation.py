"""Blocking evaluation of breakdowns, for the command line, Python and lessons."""

from itertools import compress

from bvdesk.analysis.breakdowns.breakdown import Breakdown, BreakdownResult, stream_breakdown
from bvdesk.analysis.breakdowns.diversity import DIVERSITY
from bvdesk.analysis.breakdowns.variance_sources import VARIANCE_SOURCES
from bvdesk.analysis.evaluator import ProgressCallback, SweepProgress
from bvdesk.analysis.plan import Plan
from bvdesk.parallel.thread_limits import limit_threads

BREAKDOWNS = (VARIANCE_SOURCES, DIVERSITY)


def evaluate_breakdowns(
    plan: Plan, variance_sources: bool, diversity: bool, progress: ProgressCallback | None = None
) -> tuple[BreakdownResult, ...]:
    """Return the requested breakdowns. Raise `InputError` before any fit if one is not defined for `plan`."""
    requested = list(compress(BREAKDOWNS, (variance_sources, diversity)))
    for breakdown in requested:
        breakdown.validate_plan(plan)
    return tuple(evaluate_breakdown(breakdown, plan, progress) for breakdown in requested)


def evaluate_breakdown(
    breakdown: Breakdown, plan: Plan, progress: ProgressCallback | None = None
) -> BreakdownResult:
    """Return the complete result of `breakdown` along the sweep of `plan`."""
    with limit_threads(plan.libraries):
        for result in stream_breakdown(breakdown, plan):
            if progress:
                progress(
                    SweepProgress(
                        2 * result.completed_count, 2 * result.total_count, None, is_reference=False
                    )
                )
    return result

"""A first result for the current model alone, so that its picture does not wait for every swept value."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from bvdesk.analysis.duration import DurationEstimate, is_small, stream_with_estimate
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.sweep import FIRST_BATCH_SIZE, run_sweep
from bvdesk.experiment.generator import NOISE


@dataclass(frozen=True)
class SweepPreview:
    result: SweepResult  # one point, from the sweep's first training sets


def needs_preview(plan: Plan) -> bool:
    """Return whether the current model of `plan` can be shown much sooner than its sweep's first snapshot."""
    family = plan.family
    return (
        (family.is_slow_classifier if plan.loss.class_count else family.is_slow_regressor)
        and plan.source.has_ground_truth  # a table's picture can depend on cross-validation and other values
        and plan.parameter.name != NOISE.name  # the largest swept noise sets the picture's scale
        and is_small(plan)  # otherwise the estimate of its duration must come first
        and len(plan.values) > 1
        and not plan.infeasibility_reason
    )


def stream_with_preview(plan: Plan) -> Iterator[SweepPreview | DurationEstimate | SweepResult]:
    """Yield the preview of `plan`, and then the items of `stream_with_estimate`."""
    result = run_sweep(plan.without_sweep().with_settings(repeats=FIRST_BATCH_SIZE), validate=False)
    yield SweepPreview(replace(result, total_count=plan.experiment.repeats))
    yield from stream_with_estimate(plan)

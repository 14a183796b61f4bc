"""Reuse of other sweeps' points in the verdict's reference sweeps, so that no model is fitted twice."""

from collections.abc import Collection, Iterable, Mapping

from bvdesk.analysis.plan import Plan, SweepKey
from bvdesk.analysis.result import SweepResult
from bvdesk.experiment.experiment import Sweep


def create_remainder_plans(reference_plans: Iterable[Plan], other_keys: Collection[SweepKey]) -> list[Plan]:
    """Return `reference_plans` without the values that `other_keys` have; omit empty ones."""
    remainder_plans = []
    for plan in reference_plans:
        selection_key = plan.cache_key.selection_key
        shared_values = {
            value for key in other_keys if key.selection_key == selection_key for value in key.values
        }
        if not shared_values:
            remainder_plans.append(plan)
        elif values := tuple(value for value in plan.values if value not in shared_values):
            remainder_plans.append(plan.with_settings(sweep=Sweep(plan.parameter.name, values)))
    return remainder_plans


def merge_reference_result(plan: Plan, results: Mapping[SweepKey, SweepResult]) -> SweepResult | None:
    """Return the result of `plan` from the points of `results`, or None if a value is missing.

    Use it only to compare selection errors: on a table, its points' terms may have different repeat counts.
    """
    # A table's selection errors are final once it is cross-validated, which can be long before its terms are.
    is_table = not plan.source.has_ground_truth
    parts = [
        result
        for key, result in results.items()
        if (result.is_complete or (is_table and result.is_cross_validated))
        and key.selection_key == plan.cache_key.selection_key
    ]
    points = {point.value: point for part in parts for point in part.sweep_points}
    if not all(value in points for value in plan.values):
        return None
    return SweepResult(
        plan.parameter,
        tuple(points[value] for value in plan.values),
        plan.experiment.repeats,
        plan.experiment.repeats,
        parts[0].noise_assumption,
        all(part.is_cross_validated for part in parts),
    )

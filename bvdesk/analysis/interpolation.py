"""The interpolation threshold: where a model has exactly enough coefficients to fit every training row."""

import bisect

from bvdesk.analysis.plan import Plan


def find_interpolation_threshold(plan: Plan) -> int | None:
    """Return the swept value that interpolates and is adjacent to one that does not, if there is one."""
    if not plan.parameter.is_integer:
        return None
    candidates = range(int(plan.values[0]), int(plan.values[-1]) + 1)
    first, last = _can_interpolate(plan, candidates[0]), _can_interpolate(plan, candidates[-1])
    if first == last:
        return None
    if first:  # as in a sweep of the training size
        candidates = candidates[::-1]
    return candidates[bisect.bisect_left(candidates, True, key=lambda value: _can_interpolate(plan, value))]


def _can_interpolate(plan: Plan, value: int) -> bool:
    name = plan.parameter.name
    shapes = plan.get_shapes(name, value)
    shape = shapes[-1] if plan.is_full_size else shapes[0]
    return plan.family.can_interpolate(plan.hyperparameters.with_value(name, value), shape)

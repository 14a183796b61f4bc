"""Cp, GCV and the VC bound as labels and as JSON."""

import math
from collections.abc import Sequence
from typing import Any

from bvdesk.analysis.criteria import Criterion, CriterionCurves
from bvdesk.analysis.result import SweepPoint

CRITERION_LABELS = {Criterion.CP: "Cp", Criterion.GCV: "GCV", Criterion.VC_BOUND: "VC bound"}


def serialize_criteria(curves: CriterionCurves, points: Sequence[SweepPoint]) -> dict[str, Any]:
    """Return each criterion at each of `points`. JSON has no infinity, so an infinite value is None."""
    indices = [curves.result.sweep_points.index(point) for point in points]
    return {
        "criteria": {
            criterion.value: [value if math.isfinite(value) else None for value in values[indices].tolist()]
            for criterion, values in curves.values.items()
        }
    }

"""Fits as darts: their errors at two inputs, and four models that show low and high bias and variance."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.analysis.sweep import run_sweep
from bvdesk.analysis.verdict import create_capacity_plan
from bvdesk.experiment.experiment import Sweep
from bvdesk.experiment.parameter import Parameter
from bvdesk.utils.array_types import Floats
from bvdesk.utils.errors import InputError

ProbeIndices = tuple[int, int]  # into the points of a curve
BOARD_KINDS = ((False, False), (False, True), (True, False), (True, True))  # (high bias, high variance)
MAX_REPEATS = 100
ENLARGED_SIZE_RANGE = (100, 400)
# The ideal standard deviation along each axis, relative to the distance of the high-bias clusters.
LOW_SPREAD, HIGH_SPREAD = 0.12, 0.55
MAX_SPREAD = 2  # a wider cluster would hide any offset on the shared board
MIN_CONTRAST = 1.5  # the least ratio of a high offset or spread to a low one
OTHER_SIZE_COST = 0.05  # so that of two equal examples, the one at the current training size is chosen


@dataclass(frozen=True, eq=False)
class BoardModel:
    parameter: Parameter
    point: SweepPoint


def compute_darts(point: SweepPoint, probe_indices: ProbeIndices) -> Floats:
    """Return the error of each sample fit at the two probes, shape (fit_count, 2)."""
    predictions, indices = point.predictions, list(probe_indices)
    assert predictions.true_values is not None
    return predictions.sample_curves[:, indices] - predictions.true_values[indices]


def create_board_plan(plan: Plan) -> Plan:
    """Return the capacity sweep from which the four boards are chosen."""
    capacity_plan = create_capacity_plan(
        plan.with_settings(repeats=min(plan.experiment.repeats, MAX_REPEATS))
    )
    if capacity_plan is None:
        raise InputError(f"{plan.label} has no capacity to vary. Choose another family.")
    return capacity_plan


def stream_board_models(plan: Plan, probe_indices: ProbeIndices) -> Iterator[list[BoardModel | None]]:
    """Yield a model for each of `BOARD_KINDS`, or None for a kind that none of the models measures up to.

    High bias and high variance rarely occur together, so `plan` is also run at other training sizes.
    """
    name, size, points = plan.parameter.name, plan.training_size, list[SweepPoint]()
    enlarged_size = max(size, int(np.clip(4 * size, *ENLARGED_SIZE_RANGE)))
    for other_size in sorted({3, 5, max(size // 4, 3), size, enlarged_size}):
        sized_plan = plan.with_settings(size=other_size)
        if values := sized_plan.filter_feasible(name, plan.values):
            points += run_sweep(
                sized_plan.with_settings(sweep=Sweep(name, values)), validate=False
            ).sweep_points
    clusters = np.array([_measure_cluster(point, probe_indices) for point in points])
    indices = _select_examples(
        clusters, OTHER_SIZE_COST * np.array([p.training_size != size for p in points])
    )
    yield [None if index is None else BoardModel(plan.parameter, points[index]) for index in indices]


def _measure_cluster(point: SweepPoint, probe_indices: ProbeIndices) -> Floats:
    """Return the darts' mean distance from the center, and their least and greatest standard deviation."""
    darts = compute_darts(point, probe_indices)
    mean = darts.mean(axis=0)
    spreads = np.linalg.svd(darts - mean, compute_uv=False)[::-1] / np.sqrt(len(darts))
    offset = np.sqrt(point.predictions.terms[point.bias_name][list(probe_indices)].sum())
    return np.array([offset, *spreads])


def _select_examples(clusters: Floats, costs: Floats) -> list[int | None]:
    """Return the index into `clusters` (model_count, 3) of the best example of each of `BOARD_KINDS`.

    Each cluster's offset is tried as the meaning of "high bias", and the one with the best examples is used.
    """
    ideals = np.array(
        [(bias, *[HIGH_SPREAD if variance else LOW_SPREAD] * 2) for bias, variance in BOARD_KINDS]
    )
    units = clusters[clusters[:, 0] > 0, :1, None, None]
    if not len(units):
        return [None] * len(BOARD_KINDS)
    distances = np.linalg.norm(clusters / units - ideals[:, None], axis=-1) + costs  # (units, kinds, models)
    best_unit_index = distances.min(axis=2).sum(axis=1).argmin()
    indices: list[int | None] = []
    for index, kind in zip(distances[best_unit_index].argmin(axis=1).tolist(), BOARD_KINDS, strict=True):
        offset, *spreads = clusters[index] / units[best_unit_index].item()
        # The midpoints between the ideals, widened to a gap so that every high exceeds every low.
        ratios = offset / 0.5, np.sqrt(np.mean(np.square(spreads)) / (LOW_SPREAD * HIGH_SPREAD))
        is_example = max(spreads) <= MAX_SPREAD and all(
            ratio**2 >= MIN_CONTRAST if is_high else ratio**2 <= 1 / MIN_CONTRAST
            for ratio, is_high in zip(ratios, kind, strict=True)
        )
        indices.append(index if is_example else None)
    return indices

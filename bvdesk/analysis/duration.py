"""A sweep's duration, extrapolated from fits to a few small samples, for use before its first result."""

import importlib
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bvdesk.analysis.decomposition.error_terms import is_least_squares
from bvdesk.analysis.decomposition.overlapping_pairs import get_split_indices
from bvdesk.analysis.decomposition.overlapping_splits import draw_overlapping_split
from bvdesk.analysis.fitting import MAX_TRAIN_ERROR_ROWS, create_training_batch, get_spaced_indices
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.sweep import stream_sweep
from bvdesk.data.splits import count_folds
from bvdesk.models.family import DataShape, Hyperparameters

SMALL_ROW_COUNT = 2000  # below this, a model within its sliders' range gives a first result in seconds
FIRST_PROBE_ROW_COUNT = 16
PROBE_SECONDS = 0.3  # long enough to time; the probes before it take about as long again
MAX_PROBE_FRACTION = 1 / 8  # of one full fit's work
SLOW_FIT_SECONDS = 0.5  # with faster fits, the sweep's measured rate is known soon enough
MIN_ELAPSED_SECONDS = 2  # before this, the sweep's measured rate is mostly start-up cost
PROBE_ITERATION_COUNT = 20


@dataclass(frozen=True)
class DurationEstimate:
    seconds: float


@dataclass(frozen=True)
class _Probe:
    row_count: int
    wall_seconds: float
    cpu_seconds: float


def stream_with_estimate(plan: Plan) -> Iterator[DurationEstimate | SweepResult]:
    """Yield the results of `stream_sweep`, preceded by an estimate if the first of them will be slow."""
    if estimate := estimate_duration(plan):
        yield estimate
    yield from stream_sweep(plan)


def estimate_duration(plan: Plan, *, validate: bool = True) -> DurationEstimate | None:
    """Return the duration of `run_sweep(plan, validate=validate)`, or None if its fits are fast.

    Every fit is seeded by its index, so the probes change no result.
    """
    if is_small(plan):
        return None
    subplans = plan.split_by_dataset()
    dataset = subplans[-1].dataset  # the largest
    predict_seconds = _measure_fit_cost(subplans[-1])
    if predict_seconds is None or len(subplans) * predict_seconds(dataset.row_count) < SLOW_FIT_SECONDS:
        return None
    seconds = sum(_estimate_decomposition_seconds(subplan, predict_seconds) for subplan in subplans)
    # A table's size sweep shares one fit to all rows and one cross-validation.
    is_dataset_shared = not dataset.is_scaled and plan.parameter.name == "size"
    validation = plan.experiment.validation
    # Leave-one-out often has a closed form, so its refits are not counted.
    fold_count = count_folds(dataset, validation) if validate and not validation.leave_one_out else 0
    for subplan in subplans[-1:] if is_dataset_shared else subplans:
        row_count = subplan.training_size if dataset.is_scaled else dataset.row_count
        fold_seconds = predict_seconds(row_count * (1 - 1 / max(fold_count, 1)))
        seconds += predict_seconds(row_count) + fold_count * validation.shuffles * fold_seconds
    return DurationEstimate(seconds)


def estimate_remaining_seconds(
    estimate: DurationEstimate | None, elapsed_seconds: float, completed_count: int, total_count: int
) -> float | None:
    """Return the time left, from the measured rate once it is reliable and from `estimate` until then."""
    if completed_count and elapsed_seconds > MIN_ELAPSED_SECONDS:
        return elapsed_seconds * (total_count - completed_count) / completed_count
    return estimate.seconds - elapsed_seconds if estimate and estimate.seconds > elapsed_seconds else None


def _estimate_decomposition_seconds(subplan: Plan, predict_seconds: Callable[[float], float]) -> float:
    """Return the time of the decomposition's fits, given the time of one fit by its row count."""
    if not subplan.is_full_size:
        return subplan.experiment.repeats * predict_seconds(subplan.training_size)
    split = draw_overlapping_split(subplan.dataset, subplan.experiment.seed, 0)
    sets = split.large_sets if is_least_squares(subplan) else (*split.large_sets, *split.small_sets)
    split_count = len(get_split_indices(subplan, range(subplan.experiment.repeats)))
    return split_count * sum(predict_seconds(len(rows)) for rows in sets)


def is_small(plan: Plan) -> bool:
    """Return whether `plan` gives a first result within seconds, so that it needs no estimate."""

    def get_maximum(name: str) -> float:
        return plan.values[-1] if name == plan.parameter.name else plan.get_value(name)

    return max(plan.dataset.row_count, get_maximum("size")) < SMALL_ROW_COUNT and all(
        get_maximum(parameter.name) <= max(parameter.grid)
        for parameter in plan.family.parameters
        if parameter.is_integer
    )


def _measure_fit_cost(subplan: Plan) -> Callable[[float], float] | None:
    """Return a function from row count to seconds per fit, or None if no size could be timed."""
    for library in subplan.libraries:  # an import must not be timed
        importlib.import_module(library)
    dataset = subplan.dataset
    hyperparameters, parameter, values, speedup = _reduce_iterations(subplan)
    max_row_count = min(dataset.row_count, dataset.row_count * speedup * MAX_PROBE_FRACTION)
    probes: list[_Probe] = []
    row_count = FIRST_PROBE_ROW_COUNT
    while row_count <= max_row_count and (len(probes) < 2 or probes[-1].wall_seconds < PROBE_SECONDS):
        shape = DataShape(row_count, dataset.x.shape[1], dataset.indicator_count, dataset.class_count)
        if not any(
            subplan.family.get_infeasibility_reason(hyperparameters.with_value(parameter, values[end]), shape)
            for end in (0, -1)
        ):
            wall_start, cpu_start = time.perf_counter(), time.process_time()
            batch, _ = create_training_batch(subplan, get_spaced_indices(dataset.row_count, row_count)[None])
            with np.errstate(all="ignore"):
                subplan.family.fit(batch, hyperparameters, parameter, values).predict(
                    batch.x[:, :MAX_TRAIN_ERROR_ROWS]
                )
            probes.append(
                _Probe(row_count, time.perf_counter() - wall_start, time.process_time() - cpu_start)
            )
        row_count *= 2
    if not probes:
        return None
    exponent = 1 if speedup > 1 else _estimate_exponent(probes[-3:])
    last_probe = probes[-1]
    overhead_seconds = min(probe.wall_seconds for probe in probes)
    variable_seconds = last_probe.wall_seconds - overhead_seconds
    return lambda row_count: (
        speedup * (overhead_seconds + variable_seconds * (row_count / last_probe.row_count) ** exponent)
    )


def _reduce_iterations(subplan: Plan) -> tuple[Hyperparameters, str, tuple[float, ...], float]:
    """Return `subplan.path` with at most `PROBE_ITERATION_COUNT` iterations, and the resulting speedup."""
    hyperparameters, parameter, values = subplan.path
    name = subplan.family.iteration_parameter
    if name is None:
        return hyperparameters, parameter, values, 1
    speedup = max(1, (values[-1] if name == parameter else hyperparameters[name]) / PROBE_ITERATION_COUNT)
    if name == parameter:
        values = tuple(sorted({math.ceil(value / speedup) for value in values}))
    return (
        hyperparameters.with_value(name, math.ceil(hyperparameters[name] / speedup)),
        parameter,
        values,
        speedup,
    )


def _estimate_exponent(probes: list[_Probe]) -> int:
    """Return k in time ∝ rowsᵏ. It uses CPU time and is rounded, because extrapolation amplifies noise."""
    first_probe, last_probe = probes[0], probes[-1]
    if first_probe is last_probe or min(first_probe.cpu_seconds, last_probe.cpu_seconds) <= 0:
        return 1
    slope = math.log(
        last_probe.cpu_seconds / first_probe.cpu_seconds, last_probe.row_count / first_probe.row_count
    )
    return min(max(round(slope), 1), 3)

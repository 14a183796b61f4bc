"""Execution of a plan, as a stream of increasingly precise results."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bvdesk.analysis.cross_validation import cross_validate
from bvdesk.analysis.decomposition.decomposer import Decomposer
from bvdesk.analysis.decomposition.factory import create_decomposer
from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.noise_estimation import estimate_table_noise
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.reference_fit import fit_reference_set
from bvdesk.analysis.result import CrossValidationResult, SweepPoint, SweepResult
from bvdesk.data.dataset import Dataset
from bvdesk.data.splits import MAX_TEST_ROWS

FIRST_BATCH_SIZE = 2
FRAME_SECONDS = 0.035  # a snapshot is skipped if a more precise one can follow within this time
BATCH_SECONDS = 0.15

SetAdder = Callable[[Sequence[Decomposer], int], None]  # receives the decomposers and the largest batch size


def stream_sweep(
    plan: Plan, *, validate: bool = True, snapshots: bool = True, add_all_sets: SetAdder | None = None
) -> Iterator[SweepResult]:
    """Yield partial results if `snapshots`, then the complete one. `validate` enables cross-validation.

    Timing determines the batch sizes and the number of snapshots, but (beyond rounding) not the last result.
    `add_all_sets` replaces the loop over the batches, and with it the partial results.
    """
    last_snapshot_time = time.perf_counter()
    subplans, total_count = plan.split_by_dataset(), plan.experiment.repeats
    # Noise is what no feature explains, so it is estimated from all features, whichever the model sees.
    noise = None if plan.source.has_ground_truth else estimate_table_noise(plan.source.dataset)
    # The subplans of a table's size sweep share one dataset, which is fitted and cross-validated once.
    subplan_by_dataset = {subplan.dataset: subplan for subplan in subplans}
    reference_fits = {dataset: fit_reference_set(subplan) for dataset, subplan in subplan_by_dataset.items()}
    decomposers = [create_decomposer(subplan, reference_fits[subplan.dataset], noise) for subplan in subplans]
    cv_results: dict[Dataset, Sequence[CrossValidationResult | None]] = {}

    def create_snapshot(completed_count: int) -> SweepResult:
        entries = [
            (decomposition, subplan.dataset, index)
            for subplan, decomposer in zip(subplans, decomposers, strict=True)
            for index, decomposition in enumerate(decomposer.compute_decompositions())
        ]
        points = tuple(
            SweepPoint(
                **vars(decomposition),
                value=value,
                fit=reference_fits[dataset][index],
                cv=cv_results[dataset][index] if cv_results else None,
                is_full_size=plan.is_full_size,
            )
            for value, (decomposition, dataset, index) in zip(plan.values, entries, strict=True)
        )
        if noise:
            points = _equalize_noise(points)
        assumption = noise.assumption if noise else None
        return SweepResult(plan.parameter, points, completed_count, total_count, assumption, bool(cv_results))

    def run_cross_validation() -> None:
        cv_results.update(
            {dataset: cross_validate(subplan) for dataset, subplan in subplan_by_dataset.items()}
        )
        for subplan, decomposer in zip(subplans, decomposers, strict=True):
            decomposer.set_cv_results(cv_results[subplan.dataset])

    # Without snapshots, fewer and larger batches are faster. Classification batches are large already.
    size_factor = 1 if snapshots or plan.loss.class_count else 2
    max_batch_size = min(
        max(2, min(map(_count_sets_within_memory, subplans))),
        *(size_factor * decomposer.max_batch_size for decomposer in decomposers),
    )
    if add_all_sets:
        if validate:
            run_cross_validation()
        add_all_sets(decomposers, max_batch_size)
        yield create_snapshot(total_count)
        return
    completed_count, batch_size = 0, FIRST_BATCH_SIZE if snapshots else max_batch_size
    while True:
        start_time = time.perf_counter()
        sets = range(completed_count, min(completed_count + batch_size, total_count))
        for decomposer in decomposers:
            decomposer.add(sets)
        completed_count, end_time = sets.stop, time.perf_counter()
        if snapshots and completed_count < total_count:
            elapsed_seconds = end_time - start_time
            batch_size = min(max_batch_size, _adapt_batch_size(batch_size, elapsed_seconds))
            next_end_time = end_time + elapsed_seconds * min(3, batch_size / len(sets))
            if next_end_time > last_snapshot_time + FRAME_SECONDS:
                yield create_snapshot(completed_count)
                last_snapshot_time = time.perf_counter()
        if validate and not cv_results:
            run_cross_validation()
        if completed_count == total_count:
            yield create_snapshot(completed_count)
            return


def run_sweep(plan: Plan, *, validate: bool = True, add_all_sets: SetAdder | None = None) -> SweepResult:
    """Return the complete result of `plan`, with cross-validation if `validate`."""
    results = stream_sweep(plan, validate=validate, snapshots=False, add_all_sets=add_all_sets)
    return deque(results, maxlen=1)[0]


def _equalize_noise(points: Sequence[SweepPoint]) -> tuple[SweepPoint, ...]:
    """Return a table's `points` with the least of their noise terms. The remainder of each is bias²."""
    noise = min(point.terms["noise"].value for point in points)

    def replace_noise(point: SweepPoint) -> SweepPoint:
        excess = Estimate.from_exact_value(point.terms["noise"].value - noise)
        changes = {point.bias_name: point.bias + excess, "noise": point.terms["noise"].clip(high=noise)}
        return replace(point, terms={**point.terms, **changes})

    return tuple(map(replace_noise, points))


def _count_sets_within_memory(subplan: Plan) -> int:
    memory = subplan.memory_estimate
    return memory.get_max_batch_size(memory.plot_point_count // 4 + MAX_TEST_ROWS)


def _adapt_batch_size(batch_size: int, elapsed_seconds: float) -> int:
    """Return the size of a batch that takes about BATCH_SECONDS, given the last batch's size and time."""
    # A small, slow batch still grows, since its time may be overhead that does not depend on its size.
    min_size = min(2 * batch_size, 16) if elapsed_seconds > BATCH_SECONDS else 2
    return max(min_size, min(8 * batch_size, int(batch_size * BATCH_SECONDS / max(elapsed_seconds, 1e-4))))

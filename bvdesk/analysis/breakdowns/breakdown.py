"""The interface of a breakdown, and its execution.

A breakdown measures a few means over pairs of training sets. Combined with a sweep point, they give terms
that add up to that point's own.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched

from bvdesk.analysis.decomposition.accumulators import MeanAccumulator
from bvdesk.analysis.estimate import Estimate, split_into_blocks
from bvdesk.analysis.plan import Plan
from bvdesk.analysis.result import SweepPoint
from bvdesk.utils.array_types import Floats

SNAPSHOT_SECONDS = 0.25


class Breakdown(ABC):
    key: str  # in JSON
    term_names: tuple[str, ...]
    measurement_count: int

    @abstractmethod
    def validate_plan(self, plan: Plan) -> None:
        """Raise `InputError` if the breakdown is not defined for `plan`."""

    def count_pairs(self, plan: Plan) -> int:
        return plan.experiment.repeats // 2

    @abstractmethod
    def get_max_batch_size(self, subplan: Plan) -> int:
        """Return how many pairs `measure_pairs` can take at once."""

    @abstractmethod
    def measure_pairs(self, subplan: Plan, pairs: range) -> Floats:
        """Return the measurements of the pairs with these indices, shape (pairs, values, measurements)."""

    @abstractmethod
    def compute_terms(self, point: SweepPoint, measurements: Sequence[Estimate]) -> Sequence[Estimate]:
        """Return the terms in the order of `term_names`, given the mean `measurements` of `point`'s model."""


@dataclass(frozen=True, eq=False)
class BreakdownResult:
    breakdown: Breakdown
    measurements: Mapping[float, Sequence[Estimate]]  # by swept value
    completed_count: int  # of pairs
    total_count: int

    def compute_terms(self, point: SweepPoint) -> dict[str, Estimate]:
        """Return the terms of `point`, which is from a sweep of the same plan, by name."""
        terms = self.breakdown.compute_terms(point, self.measurements[point.value])
        return dict(zip(self.breakdown.term_names, terms, strict=True))


def stream_breakdown(breakdown: Breakdown, plan: Plan) -> Iterator[BreakdownResult]:
    """Yield partial results at intervals, then the complete one. Timing affects no fit."""
    breakdown.validate_plan(plan)
    subplans, pair_count = plan.split_by_dataset(), breakdown.count_pairs(plan)
    accumulators = [
        MeanAccumulator(len(subplan.path.values) * breakdown.measurement_count) for subplan in subplans
    ]
    batch_size = max(1, min(map(breakdown.get_max_batch_size, subplans)))
    last_snapshot_time = time.perf_counter()
    for indices, _ in split_into_blocks(range(pair_count), batch_size):
        pairs = range(indices.start, indices.stop)
        for subplan, accumulator in zip(subplans, accumulators, strict=True):
            accumulator.add(pairs, breakdown.measure_pairs(subplan, pairs).reshape(len(pairs), -1))
        if pairs.stop == pair_count or time.perf_counter() > last_snapshot_time + SNAPSHOT_SECONDS:
            estimates = (mean for accumulator in accumulators for mean in accumulator.compute_estimates())
            by_value = batched(estimates, breakdown.measurement_count, strict=True)
            measurements = dict(zip(plan.values, by_value, strict=True))
            yield BreakdownResult(breakdown, measurements, pairs.stop, pair_count)
            last_snapshot_time = time.perf_counter()


def multiply_by_ratio(estimate: Estimate, numerator: Estimate, denominator: Estimate) -> Estimate:
    """Return `estimate` · `numerator` / `denominator` with first-order influences, or 0 if that is 0/0."""
    if denominator.value == 0:
        return Estimate.from_exact_value(0.0)
    ratio = numerator.value / denominator.value
    ratio_influences = (numerator - denominator * ratio).block_influences / denominator.value
    return Estimate(
        estimate.value * ratio, estimate.block_influences * ratio + estimate.value * ratio_influences
    )

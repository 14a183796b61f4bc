"""Sharing the training sets of one sweep on generated data among the cores.

Any process fits a batch and predicts, and the calling one accumulates the batches in order. Their size
depends only on the plan, so the result does not depend on the core count.
"""

import itertools
import time
from collections.abc import Callable, Sequence
from typing import cast

from bvdesk.analysis.decomposition.decomposer import Decomposer
from bvdesk.analysis.decomposition.monte_carlo import MonteCarloDecomposer
from bvdesk.analysis.plan import Plan
from bvdesk.parallel.job import create_call_job
from bvdesk.parallel.offloading import run_tasks

BATCH_ROW_COUNT = 2500  # over the sets of a batch: enough to amortize a solver's call overhead
MIN_BATCH_SIZE = 10
MAX_PENDING_BATCHES = 4  # their predictions are in memory together


def add_sets_in_parallel(
    plan: Plan,
    report_progress: Callable[[int], None] | None,
    decomposers: Sequence[Decomposer],
    max_batch_size: int,
) -> None:
    """Add all training sets of `plan`, which has a ground truth, to each of its `decomposers`.

    `report_progress` receives the count of completed sets.
    """
    sets, start_time = range(plan.experiment.repeats), time.monotonic()
    # Every decomposer's predictions are pending at once, so they share the limit.
    max_shared_size = max(2, max_batch_size // len(decomposers))
    batch_size = min(max_shared_size, max(MIN_BATCH_SIZE, BATCH_ROW_COUNT // plan.training_size))
    round_size = batch_size * MAX_PENDING_BATCHES

    def add_round(round_sets: range) -> None:
        def report_task_progress(completed_count: int, task_count: int) -> None:
            if report_progress:
                report_progress(round_sets.start + len(round_sets) * completed_count // task_count)

        batches = [round_sets[start : start + batch_size] for start in range(0, len(round_sets), batch_size)]
        pairs = list(itertools.product(batches, cast("Sequence[MonteCarloDecomposer]", decomposers)))
        results = run_tasks(
            [decomposer.create_prediction_task(batch) for batch, decomposer in pairs],
            lambda task: task(),
            lambda task: create_call_job(task, libraries=plan.libraries),
            lambda task: None,
            elapsed_seconds=time.monotonic() - start_time,
            max_batch_size=len(decomposers),
            report_progress=report_task_progress,
        )
        for (batch, decomposer), predictions in zip(pairs, results, strict=True):
            decomposer.add_predictions(batch, predictions)

    for start in range(0, len(sets), round_size):
        add_round(sets[start : start + round_size])

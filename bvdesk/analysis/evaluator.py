"""Runs sweeps and rankings, caches them, and derives the verdict and the pinned results."""

import time
from collections import ChainMap, OrderedDict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bvdesk.analysis.comparison import PinnedResult, collect_pinned_results
from bvdesk.analysis.duration import (
    DurationEstimate,
    estimate_duration,
    estimate_remaining_seconds,
    stream_with_estimate,
)
from bvdesk.analysis.parallel_sets import add_sets_in_parallel
from bvdesk.analysis.plan import Plan, SweepKey
from bvdesk.analysis.preview import needs_preview, stream_with_preview
from bvdesk.analysis.ranking import (
    Ranking,
    RankingPlan,
    create_ranking_plan,
    stream_ranking,
    stream_ranking_terms,
)
from bvdesk.analysis.result import SweepResult
from bvdesk.analysis.sweep import run_sweep, stream_sweep
from bvdesk.analysis.sweep_merging import create_remainder_plans, merge_reference_result
from bvdesk.analysis.verdict import Verdict, compute_verdict, create_reference_plans
from bvdesk.data.loading import read_tables
from bvdesk.data.table_source import LoadedTables
from bvdesk.parallel.job import Job, create_call_job, create_stream_job
from bvdesk.parallel.offloading import run_tasks
from bvdesk.parallel.thread_limits import limit_threads

MAX_CACHED_RANKINGS = 16  # each holds only a few numbers for each family


@dataclass(frozen=True)
class SweepProgress:
    """The state of the sweep that a blocking `Evaluator` method is waiting for."""

    completed_count: int  # of training sets
    total_count: int
    remaining_seconds: float | None
    is_reference: bool  # a sweep that only the verdict needs reports once, when it starts


ProgressCallback = Callable[[SweepProgress], None]


@dataclass(frozen=True)
class _SweepTask:
    plan: Plan
    is_reference: bool = False

    @property
    def needs_validation(self) -> bool:
        """With a ground truth, the verdict uses the test error and ignores cross-validation."""
        return not (self.is_reference and self.plan.source.has_ground_truth)


def create_sweep_job(plan: Plan, is_displayed: bool = False) -> Job:
    """Return a job that emits a `DurationEstimate` if `plan` is slow, and then its `SweepResult`s.

    If `is_displayed`, a `SweepPreview` can come first.
    """
    stream = stream_with_preview if is_displayed and needs_preview(plan) else stream_with_estimate
    return create_stream_job(stream, plan, libraries=plan.libraries)


class Evaluator:
    """A picklable cache of sweep results. Only the `evaluate_` methods compute, and they block."""

    def __init__(self) -> None:
        self._results: OrderedDict[SweepKey, SweepResult] = OrderedDict()  # least recently used first
        self._unvalidated_results: dict[SweepKey, SweepResult] = {}  # usable only for a verdict
        self._rankings: OrderedDict[Hashable, Ranking] = OrderedDict()  # least recently used first

    def get_result(self, plan: Plan) -> SweepResult | None:
        """Return the latest snapshot of `plan`, complete or not."""
        return self._results.get(plan.cache_key)

    def get_complete_result(self, plan: Plan) -> SweepResult | None:
        result = self.get_result(plan)
        return result if result and result.is_complete else None

    def store_result(self, plan: Plan, result: SweepResult) -> None:
        self._results[plan.cache_key] = result
        self._results.move_to_end(plan.cache_key)

    def discard_result(self, plan: Plan) -> None:
        self._results.pop(plan.cache_key, None)

    def retain_results(self, plans: Iterable[Plan], spare_count: int) -> None:
        """Drop all results but those of `plans` and the `spare_count` last stored or retained others."""
        retained_keys = [plan.cache_key for plan in plans if plan.cache_key in self._results]
        for key in retained_keys:
            self._results.move_to_end(key)
        while len(self._results) > len(set(retained_keys)) + spare_count:
            self._results.popitem(last=False)

    def get_ranking(self, ranking_plan: RankingPlan) -> Ranking | None:
        """Return the latest snapshot of `ranking_plan`, complete or not."""
        if ranking := self._rankings.get(ranking_plan.cache_key):
            self.store_ranking(ranking_plan, ranking := ranking_plan.update_experiments(ranking))
        return ranking

    def get_complete_ranking(self, ranking_plan: RankingPlan) -> Ranking | None:
        ranking = self.get_ranking(ranking_plan)
        return ranking if ranking and ranking.is_complete else None

    def store_ranking(self, ranking_plan: RankingPlan, ranking: Ranking) -> None:
        self._rankings[ranking_plan.cache_key] = ranking
        self._rankings.move_to_end(ranking_plan.cache_key)
        if len(self._rankings) > MAX_CACHED_RANKINGS:
            self._rankings.popitem(last=False)

    def copy_complete_results(self, plans: Iterable[Plan]) -> Evaluator:
        """Return a new evaluator that holds only the rankings and the complete results of `plans`.

        It includes their results at other swept values, from which a verdict's reference sweeps are merged.
        """
        evaluator = Evaluator()
        evaluator._rankings.update(self._rankings)
        selection_keys = [plan.cache_key.selection_key for plan in plans]
        for key, result in self._results.items():
            if result.is_complete and key.selection_key in selection_keys:
                evaluator._results[key] = result
        return evaluator

    def get_verdict(self, reference_plans: Sequence[Plan], ranking: Ranking | None = None) -> Verdict | None:
        """Return the verdict for the output of `create_reference_plans`, or None until all are complete."""
        references = _merge_references(reference_plans, self._results)
        return compute_verdict(references, ranking) if len(references) == len(reference_plans) else None

    def get_pinned_results(self, pinned_plans: Iterable[Plan | None]) -> tuple[PinnedResult, ...]:
        """Return a result for each of `pinned_plans` that is not None and is complete."""
        return collect_pinned_results(pinned_plans, self.get_complete_result)

    def evaluate_plan(self, plan: Plan, progress: ProgressCallback | None = None) -> SweepResult:
        """Return the complete result of `plan`."""
        return self.evaluate_plans([plan], progress)[0]

    def evaluate_plans(
        self, plans: Iterable[Plan], progress: ProgressCallback | None = None
    ) -> list[SweepResult]:
        """Return the complete result of each of `plans`, in order."""
        return self._evaluate_tasks([_SweepTask(plan) for plan in plans], progress)

    def evaluate_ranking(
        self, ranking_plan: RankingPlan, progress: ProgressCallback | None = None, *, with_terms: bool = False
    ) -> Ranking:
        """Return the complete ranking of `ranking_plan`, with every model's terms if `with_terms`."""
        ranking = self.get_complete_ranking(ranking_plan)
        if ranking and (ranking.has_terms or not with_terms):
            return ranking
        if progress:
            progress(SweepProgress(0, ranking_plan.experiment.repeats, None, is_reference=True))
        *_, ranking = (
            stream_ranking_terms(ranking_plan, ranking)
            if ranking
            else stream_ranking(ranking_plan, with_terms)
        )
        self.store_ranking(ranking_plan, ranking)
        return ranking

    def evaluate_verdict(
        self,
        plan: Plan,
        progress: ProgressCallback | None = None,
        *,
        tables: LoadedTables | None = None,
        other_plans: Sequence[Plan] = (),
    ) -> Verdict:
        """Return the verdict on the current model of `plan`. Evaluate `other_plans` along with it.

        The verdict on a table needs its ranking, for which the files are read again if `tables` is None.
        """
        reference_plans = create_reference_plans(plan)
        known_keys = [
            *(other_plan.cache_key for other_plan in other_plans),
            *(key for key, result in self._results.items() if result.is_complete),
        ]
        remainder_plans = create_remainder_plans(reference_plans, known_keys)
        tasks = [
            *(_SweepTask(other_plan) for other_plan in other_plans),
            *(_SweepTask(remainder_plan, is_reference=True) for remainder_plan in remainder_plans),
        ]
        self._evaluate_tasks(tasks, progress)
        ranking = None
        if table_data := plan.experiment.table_data:
            ranking = self.evaluate_ranking(
                create_ranking_plan(plan, tables or read_tables(table_data)), progress
            )
        results = ChainMap(self._unvalidated_results, self._results)
        return compute_verdict(_merge_references(reference_plans, results), ranking)

    def _evaluate_tasks(
        self, tasks: Sequence[_SweepTask], progress: ProgressCallback | None
    ) -> list[SweepResult]:
        missing_tasks: dict[SweepKey, _SweepTask] = {}
        for task in tasks:  # of two tasks for one sweep, the first is the one that needs validation
            if self._get_task_result(task) is None:
                missing_tasks.setdefault(task.plan.cache_key, task)
        results = run_tasks(
            list(missing_tasks.values()),
            partial(_run_task, progress=progress),
            _create_task_job,
            partial(_report_waiting, progress=progress),
        )
        for (key, task), result in zip(missing_tasks.items(), results, strict=True):
            (self._results if task.needs_validation else self._unvalidated_results)[key] = result
        return list(filter(None, map(self._get_task_result, tasks)))  # all are cached by now

    def _get_task_result(self, task: _SweepTask) -> SweepResult | None:
        if (result := self.get_complete_result(task.plan)) or task.needs_validation:
            return result
        return self._unvalidated_results.get(task.plan.cache_key)


def _merge_references(
    reference_plans: Iterable[Plan], results: Mapping[SweepKey, SweepResult]
) -> list[tuple[Plan, SweepResult]]:
    """Return each of `reference_plans` that `results` cover, with its result."""
    return [(plan, result) for plan in reference_plans if (result := merge_reference_result(plan, results))]


def _create_task_job(task: _SweepTask) -> Job:
    return create_call_job(_compute_result, task, libraries=task.plan.libraries)


def _run_task(task: _SweepTask, progress: ProgressCallback | None) -> SweepResult:
    with limit_threads(task.plan.libraries):
        estimate = _report_start(task, progress)
        if progress is None or task.is_reference:
            return _compute_result(task)
        total_count, start_time = task.plan.experiment.repeats, time.monotonic()

        def report_count(completed_count: int) -> None:
            elapsed_seconds = time.monotonic() - start_time
            seconds = estimate_remaining_seconds(estimate, elapsed_seconds, completed_count, total_count)
            progress(SweepProgress(completed_count, total_count, seconds, is_reference=False))

        return _compute_result(task, report_count)


def _compute_result(task: _SweepTask, report_count: Callable[[int], None] | None = None) -> SweepResult:
    """Return the result of `task`. `report_count` receives the count of completed training sets."""
    plan = task.plan
    if plan.source.has_ground_truth:
        add_all_sets = partial(add_sets_in_parallel, plan, report_count)
        return run_sweep(plan, validate=task.needs_validation, add_all_sets=add_all_sets)
    if report_count is None:
        return run_sweep(plan)
    for result in stream_sweep(plan):
        report_count(result.completed_count)
    return result


def _report_start(task: _SweepTask, progress: ProgressCallback | None) -> DurationEstimate | None:
    """Tell `progress`, if any, that `task` starts, and return the duration estimate that it was given."""
    if progress is None:
        return None
    estimate = estimate_duration(task.plan, validate=task.needs_validation)
    seconds = estimate.seconds if estimate else None
    progress(SweepProgress(0, task.plan.experiment.repeats, seconds, task.is_reference))
    return estimate


def _report_waiting(task: _SweepTask, progress: ProgressCallback | None) -> None:
    if progress:
        progress(SweepProgress(0, task.plan.experiment.repeats, None, task.is_reference))

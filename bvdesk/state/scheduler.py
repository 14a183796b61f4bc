"""Scheduling of the sweeps that the window needs, two at a time if they are slow."""

import os
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bvdesk.analysis.duration import DurationEstimate, estimate_remaining_seconds
from bvdesk.analysis.evaluator import Evaluator, create_sweep_job
from bvdesk.analysis.plan import Plan, SweepKey
from bvdesk.analysis.preview import SweepPreview
from bvdesk.analysis.ranking import RankingPlan
from bvdesk.analysis.result import SweepResult
from bvdesk.models.registry import FAMILIES
from bvdesk.state.ranking_scheduler import RankingScheduler
from bvdesk.state.runtime import Runtime
from bvdesk.state.signals import Signal
from bvdesk.utils.errors import InputError

SPARE_RESULT_COUNT = 4  # cached besides the scheduled plans' results, so that undo is instant
PARALLEL_DELAY_MILLISECONDS = 400  # a faster sweep finishes before a second process could start
MAX_RUNNER_COUNT = 2


@dataclass
class _RunningSweep:
    plan: Plan
    start_time: float
    estimate: DurationEstimate | None = None
    preview: SweepResult | None = None


@dataclass(frozen=True)
class SweepProgress:
    completed_count: int  # of training sets
    total_count: int
    remaining_seconds: float | None


class SweepScheduler:
    """Streams the results of the scheduled plans into `evaluator`."""

    def __init__(self, runtime: Runtime, evaluator: Evaluator) -> None:
        self.updated: Signal[[]] = Signal()
        self.failed: Signal[[InputError]] = Signal()
        self.is_stopped = False
        self._evaluator = evaluator
        self._plans: Sequence[Plan] = ()
        self._failed_keys: set[Hashable] = set()
        self._runners = [
            runtime.create_job_runner(partial(self._on_item, index), partial(self._on_error, index))
            for index in range(min(MAX_RUNNER_COUNT, os.cpu_count() or 1))
        ]
        self._sweeps: dict[int, _RunningSweep] = {}  # by runner index
        self._parallel_delay = runtime.create_timer(PARALLEL_DELAY_MILLISECONDS, self._dispatch_plans)
        self.ranking_scheduler = RankingScheduler(runtime, evaluator)
        self.ranking_scheduler.updated.connect(self._dispatch_plans)
        self.ranking_scheduler.failed.connect(self.failed.emit)

    @property
    def is_idle(self) -> bool:
        """Whether no sweep and no ranking is being computed. A ranking's terms do not count."""
        return self.running_plan is None and (self.is_stopped or not self.ranking_scheduler.is_pending)

    @property
    def running_plan(self) -> Plan | None:
        """The first scheduled plan that is running."""
        return sweep.plan if (sweep := self._find_first_sweep()) else None

    def schedule_plans(self, plans: Sequence[Plan], ranking_plan: RankingPlan | None = None) -> None:
        """Replace the schedule. The first plan is the displayed one; only a change to it ends a stop."""
        if not self._plans or plans[0].cache_key != self._plans[0].cache_key:
            self.is_stopped = False
            self._failed_keys.clear()
        self._plans = plans
        self.ranking_scheduler.set_plan(ranking_plan)
        self._evaluator.retain_results(plans, SPARE_RESULT_COUNT)
        self._parallel_delay.start()
        self._dispatch_plans()

    def request_ranking_terms(self) -> None:
        self.ranking_scheduler.needs_terms = True
        self._dispatch_plans()

    def has_failed(self, plan: Plan) -> bool:
        return plan.cache_key in self._failed_keys

    def get_preview(self, plan: Plan) -> SweepResult | None:
        """Return the result of the current model of `plan` alone, if its running sweep has emitted one."""
        return next((sweep.preview for sweep in self._sweeps.values() if sweep.plan is plan), None)

    def get_progress(self) -> SweepProgress:
        """Return the progress of `running_plan`, or of the displayed plan if none is running."""
        sweep = self._find_first_sweep()
        plan = sweep.plan if sweep else self._plans[0]
        result = self._evaluator.get_result(plan)
        counts = result.completed_count if result else 0, plan.experiment.repeats
        if sweep is None:
            return SweepProgress(*counts, None)
        elapsed_seconds = time.monotonic() - sweep.start_time
        return SweepProgress(*counts, estimate_remaining_seconds(sweep.estimate, elapsed_seconds, *counts))

    def stop(self) -> None:
        self.is_stopped = bool(self._sweeps) or self.ranking_scheduler.is_running
        self._dispatch_plans()

    def resume(self) -> None:
        """Run stopped and failed plans again."""
        self.is_stopped = self.ranking_scheduler.has_failed = False
        self._failed_keys.clear()
        self._dispatch_plans()

    def _find_first_sweep(self) -> _RunningSweep | None:
        sweeps = {sweep.plan.cache_key: sweep for sweep in self._sweeps.values()}
        return next((sweeps[plan.cache_key] for plan in self._plans if plan.cache_key in sweeps), None)

    def _dispatch_plans(self) -> None:
        pending_plans = {
            plan.cache_key: plan
            for plan in self._plans
            if not (self.is_stopped or self._evaluator.get_complete_result(plan) or self.has_failed(plan))
        }
        for index in range(len(self._runners)):
            self._assign_runner(index, pending_plans)
        is_displayed_pending = any(plan.cache_key in pending_plans for plan in self._plans[:1])
        may_start = not (is_displayed_pending and self._parallel_delay.isActive())
        self.ranking_scheduler.dispatch_job(self.is_stopped, may_start)
        self.updated.emit()

    def _assign_runner(self, index: int, pending_plans: Mapping[SweepKey, Plan]) -> None:
        """Runner 0 is preempted for the first pending plan. The others start only after the delay."""
        runner, is_primary = self._runners[index], index == 0
        running_keys = {other: sweep.plan.cache_key for other, sweep in self._sweeps.items()}
        if running_keys.get(index) in pending_plans and (
            not is_primary or next(iter(pending_plans)) in running_keys.values()
        ):
            return
        running_keys.pop(index, None)
        plan = next((plan for key, plan in pending_plans.items() if key not in running_keys.values()), None)
        if plan and (is_primary or not self._parallel_delay.isActive()):
            self._evaluator.discard_result(plan)
            self._sweeps[index] = _RunningSweep(plan, time.monotonic())
            family_names = [name for name in plan.family_labels if FAMILIES[name].preloads_libraries]
            preload_libraries = plan.get_libraries(family_names) if is_primary else ()
            runner.submit(create_sweep_job(plan, is_displayed=plan is self._plans[0]), preload_libraries)
        elif self._sweeps.pop(index, None):
            runner.cancel()

    def _on_item(self, index: int, item: SweepResult | SweepPreview | DurationEstimate) -> None:
        sweep = self._sweeps[index]
        if isinstance(item, DurationEstimate):
            sweep.estimate = item
        elif isinstance(item, SweepPreview):
            sweep.preview = item.result
        else:
            self._evaluator.store_result(sweep.plan, item)
        self._dispatch_plans()

    def _on_error(self, index: int, error: InputError) -> None:
        self._failed_keys.add(self._sweeps[index].plan.cache_key)
        self._dispatch_plans()
        self.failed.emit(error)

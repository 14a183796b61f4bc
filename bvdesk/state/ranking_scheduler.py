"""Scheduling of a table's ranking, in a runner of its own so that a change of model does not restart it."""

from collections.abc import Hashable

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.ranking import Ranking, RankingPlan, stream_ranking, stream_ranking_terms
from bvdesk.parallel.job import create_stream_job
from bvdesk.state.runtime import Runtime
from bvdesk.state.signals import Signal
from bvdesk.utils.errors import InputError


class RankingScheduler:
    """Streams the ranking of `plan` into `evaluator`, and then its terms if they are requested."""

    def __init__(self, runtime: Runtime, evaluator: Evaluator) -> None:
        self.updated: Signal[[]] = Signal()
        self.failed: Signal[[InputError]] = Signal()
        self.plan: RankingPlan | None = None
        self.needs_terms = False  # reset by a plan with another cache key
        self.has_failed = False
        self._evaluator = evaluator
        self._runner = runtime.create_job_runner(self._on_item, self._on_error)
        self._running_key: tuple[Hashable, bool] | None = None  # the cache key, and whether for the terms

    @property
    def ranking(self) -> Ranking | None:
        """The latest snapshot for `plan`, complete or not."""
        return self._evaluator.get_ranking(self.plan) if self.plan else None

    @property
    def is_pending(self) -> bool:
        """Whether the complete ranking is still to come. Its terms do not count."""
        return bool(self.plan and not self.has_failed and not self._evaluator.get_complete_ranking(self.plan))

    @property
    def is_running(self) -> bool:
        return self._running_key is not None

    def set_plan(self, plan: RankingPlan | None) -> None:
        if (plan and plan.cache_key) != (self.plan and self.plan.cache_key):
            self.needs_terms = self.has_failed = False
        self.plan = plan

    def dispatch_job(self, is_stopped: bool, may_start: bool) -> None:
        """Cancel an outdated job, or any if `is_stopped`. If `may_start`, submit the job that is needed."""
        plan, ranking, key = self.plan, self.ranking, None
        is_needed = self.is_pending or (self.needs_terms and ranking and not ranking.has_terms)
        if plan and is_needed and not (is_stopped or self.has_failed):
            key = plan.cache_key, not self.is_pending
        if key == self._running_key:
            return
        self._running_key = key if may_start else None
        if not (plan and self._running_key):
            self._runner.cancel()
        elif self.is_pending:
            # The job imports its libraries when it needs them, so that they do not delay the first snapshot.
            self._runner.submit(create_stream_job(stream_ranking, plan))
        else:
            self._runner.submit(create_stream_job(stream_ranking_terms, plan, ranking))

    def _on_item(self, ranking: Ranking) -> None:
        assert self.plan is not None
        self._evaluator.store_ranking(self.plan, ranking)
        self.updated.emit()

    def _on_error(self, error: InputError) -> None:
        self.has_failed = True
        self.updated.emit()
        self.failed.emit(error)

"""A `ProcessLease` without a worker's start-up and without partial results, which dominate a short test."""

import pickle
from contextlib import suppress

from bvdesk.analysis.duration import is_small
from bvdesk.analysis.plan import Plan
from bvdesk.parallel.lease import ProcessLease
from tests.job_cache import get_job_call, run_cached_job

# Other jobs draw widgets, or are expected to be killed, so they still need a process.
IN_PROCESS_PACKAGES = ("bvdesk.analysis.", "bvdesk.reporting.", "bvdesk.teaching.")
MAX_REPEATS = 5000


class JobCancelled(BaseException):
    pass


def is_short_engine_job(job):
    function, arguments = get_job_call(job)
    if not function or not function.__module__.startswith(IN_PROCESS_PACKAGES):
        return False
    plans = [argument for argument in arguments if isinstance(argument, Plan)]
    return all(is_small(plan) and plan.experiment.repeats <= MAX_REPEATS for plan in plans)


class InProcessLease(ProcessLease):
    """Runs a short job of the engine on the runner's own thread, and emits only its last item."""

    def run_job(self, request, emit):
        if not is_short_engine_job(job := pickle.loads(request.message)):
            return super().run_job(request, emit)
        items = []

        def store_item(item):
            if request.is_cancelled:
                raise JobCancelled
            items[:] = [item]

        with suppress(JobCancelled):  # the runner catches any other exception
            run_cached_job(job, store_item)
            for item in items:
                emit(item)
        return None

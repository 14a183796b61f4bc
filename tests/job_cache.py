"""Runs the engine's jobs in the test process, and replays those that an earlier test has run."""

import pickle
from collections import OrderedDict

from bvdesk.analysis.duration import stream_with_estimate
from bvdesk.analysis.preview import stream_with_preview
from bvdesk.analysis.ranking import stream_ranking
from bvdesk.parallel.job import Job

MAX_CACHED_JOBS = 64

is_ranking_full = True  # see the `fast_ranking` fixture
_last_items = OrderedDict()  # pickled, so that no test sees another's changes; least recently used first


def get_job_call(job):
    """Return the function and the arguments that `job` was created from, or None and () for any other job."""
    is_from_function = getattr(job.work, "func", job.work).__module__ == Job.__module__
    return job.work.args if is_from_function else (None, ())


def run_cached_job(job, emit):
    """Run `job`. If it is a sweep or a ranking that has completed before, emit only its last item."""
    function, arguments = get_job_call(job)
    if function not in (stream_with_estimate, stream_with_preview, stream_ranking):
        job.work(emit)
        return
    key, last_item = (function, arguments[0].cache_key, is_ranking_full), None
    if key in _last_items:
        _last_items.move_to_end(key)
        emit(pickle.loads(_last_items[key]))
        return
    for last_item in function(*arguments):
        emit(last_item)
    _last_items[key] = pickle.dumps(last_item)
    if len(_last_items) > MAX_CACHED_JOBS:
        _last_items.popitem(last=False)

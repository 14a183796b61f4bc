from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bvdesk.analysis import parallel_sets
from bvdesk.analysis.parallel_sets import add_sets_in_parallel
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.parallel import offloading
from bvdesk.parallel.pool import get_shared_pool
from bvdesk.parallel.thread_limits import limit_threads
from tests.analysis.builders import create_sweep, create_synthetic_plan
from tests.parallel.helpers import wait_until


@pytest.fixture(scope="module", autouse=True)
def close_shared_pool():
    yield
    get_shared_pool().close()


def get_numbers(result):
    arrays = []
    for point in result.sweep_points:
        estimates = (
            *point.terms.values(),
            point.test_error,
            point.train_error,
            point.baseline,
            point.cv_error,
        )
        arrays += [np.append(estimate.block_influences, estimate.value) for estimate in estimates]
        arrays += [point.predictions.sample_curves.ravel(), point.predictions.mean.ravel()]
    return np.concatenate(arrays)


@pytest.mark.parametrize(
    "settings",
    [
        {"sweep": create_sweep("degree", 1, 3)},
        {"sweep": create_sweep("noise", 0.1, 0.5)},
        {"data": ClassGenerator(shape="moons", size=30), "family": "tree", "sweep": create_sweep("depth", 2)},
    ],
)
def test_a_sweep_that_a_worker_shares_has_the_same_numbers(settings, monkeypatch):
    plan, counts = create_synthetic_plan(repeats=55, **settings), []
    offloaded_jobs, run_job = [], offloading._Offloader._run_job

    def run_on_cores(core_count, report_progress):
        with offloading.use_cores(core_count), limit_threads(()):
            add_all_sets = partial(add_sets_in_parallel, plan, report_progress)
            return get_numbers(run_sweep(plan, add_all_sets=add_all_sets))

    def record_job(offloader, job):
        offloaded_jobs.append(items := run_job(offloader, job))
        return items

    monkeypatch.setattr(parallel_sets, "BATCH_ROW_COUNT", 1)
    expected = run_on_cores(1, counts.append)
    assert counts == sorted(counts) and counts[-1] == 55
    assert_allclose(expected, get_numbers(run_sweep(plan)), rtol=1e-9, atol=1e-12)
    monkeypatch.setattr(offloading._Offloader, "_run_job", record_job)
    assert_array_equal(run_on_cores(2, lambda count: wait_until(lambda: len(offloaded_jobs) > 1)), expected)
    assert offloaded_jobs[1]

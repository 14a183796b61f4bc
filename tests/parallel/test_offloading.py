import os
import time

import pytest

from bvdesk.parallel import offloading
from bvdesk.parallel.job import create_call_job
from bvdesk.parallel.offloading import run_tasks
from bvdesk.parallel.pool import get_shared_pool
from tests.parallel.helpers import call_in_worker, is_running, wait_until


@pytest.fixture(autouse=True)
def shared_pool(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(offloading, "OFFLOAD_DELAY_SECONDS", 0)
    get_shared_pool().close()
    yield get_shared_pool()
    get_shared_pool().close()


def record_process_id(path):
    path.with_suffix(".tmp").write_text(str(os.getpid()))
    path.with_suffix(".tmp").rename(path)
    return os.getpid()


def fail_in_worker(path):
    record_process_id(path)
    os._exit(1)


def sleep_in_worker(path):
    record_process_id(path)
    time.sleep(600)


def run_with_slow_first_task(job_function, path, report_waiting=lambda task: None):
    """Run two tasks that return their process ID. The first lasts until a worker has started the second."""

    def run_task(task):
        wait_until(path.exists)
        return os.getpid()

    return run_tasks([0, 1], run_task, lambda task: create_call_job(job_function, path), report_waiting)


def test_a_pending_task_runs_in_a_worker_while_the_first_is_slow(tmp_path):
    path = tmp_path / "id"
    assert run_with_slow_first_task(record_process_id, path) == [os.getpid(), int(path.read_text())]
    assert int(path.read_text()) != os.getpid()


def test_a_task_that_fails_in_the_worker_is_repeated_by_the_caller(tmp_path):
    assert run_with_slow_first_task(fail_in_worker, tmp_path / "id") == [os.getpid()] * 2


def test_an_interrupt_kills_the_offloaded_task(tmp_path):
    def interrupt(task):
        raise KeyboardInterrupt(task)

    with pytest.raises(KeyboardInterrupt, match="1"):
        run_with_slow_first_task(sleep_in_worker, tmp_path / "id", interrupt)
    wait_until(lambda: not is_running(int((tmp_path / "id").read_text())))


def test_fast_tasks_start_no_process(shared_pool, monkeypatch):
    monkeypatch.setattr(offloading, "OFFLOAD_DELAY_SECONDS", 60)
    assert run_tasks([-1, -2, -3], abs, lambda task: create_call_job(abs, task), print) == [1, 2, 3]
    assert shared_pool.process_count == 0


def run_without_jobs():
    """Fail with a TypeError if offloading is attempted."""
    return run_tasks([-1, -2], abs, None, None)


def test_nothing_is_offloaded_with_one_core(monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    assert run_without_jobs() == [1, 2]


def test_nothing_is_offloaded_from_a_worker(lease):
    assert call_in_worker(lease, run_without_jobs) == [1, 2]


def test_the_requested_core_count_overrides_the_default(shared_pool):
    with offloading.use_cores(1):
        assert run_without_jobs() == [1, 2]
    assert shared_pool.process_count == 0


def test_batches_shrink_towards_the_end_and_every_task_is_claimed_once():
    queue = offloading._TaskQueue(task_count=101, process_count=2)
    batches = list(iter(lambda: queue.claim_last_indices(max_count=20), []))
    assert [len(batch) for batch in batches[:3]] == [20, 20, 15]
    assert len(batches[-1]) == 1
    assert sorted(sum(batches, list(queue.claim_first_indices()))) == list(range(101))


def test_a_nested_call_uses_the_outer_call_s_process_once_that_is_free(shared_pool, tmp_path):
    outer_path, inner_path = tmp_path / "outer", tmp_path / "inner"
    inner_ids, outer_id = run_tasks(
        [0, 1],
        lambda task: run_with_slow_first_task(record_process_id, inner_path),
        lambda task: create_call_job(record_process_id, outer_path),
        lambda task: None,
    )
    assert inner_ids == [os.getpid(), outer_id]
    assert shared_pool.process_count == 1

import os
import sys

import pytest

from bvdesk.parallel.lease import ProcessLease
from bvdesk.parallel.pool import ProcessPool, get_shared_pool
from tests.parallel.helpers import call_in_worker, is_running, wait_until


def is_imported(library):
    return library in sys.modules


def get_worker_id(lease):
    process_id = call_in_worker(lease, os.getpid)
    lease.release_process()
    return process_id


def test_leases_share_an_idle_process_but_not_a_held_one(pool, lease):
    pool.start_process()
    pool.start_process()
    process_id, other_lease = get_worker_id(lease), ProcessLease(pool)
    assert call_in_worker(other_lease, os.getpid) == process_id != os.getpid()
    assert pool.process_count == 1
    assert get_worker_id(lease) != process_id
    other_lease.release_process()


@pytest.mark.parametrize(("library", "is_installed"), [("wave", True), ("no_such_library", False)])
def test_a_library_is_preloaded_by_a_new_process_that_then_takes_over(pool, lease, library, is_installed):
    process_id = get_worker_id(lease)
    pool.preload_libraries([library])
    pool.preload_libraries([library])
    wait_until(lambda: get_worker_id(lease) != process_id)
    assert call_in_worker(lease, is_imported, library) == is_installed
    assert pool.process_count == 2


def test_a_job_moves_to_the_process_that_is_preloading_its_libraries(pool, lease):
    process_id = call_in_worker(lease, os.getpid)
    pool.preload_libraries(["wave"])
    assert call_in_worker(lease, os.getpid, libraries=("wave",)) != process_id


def test_idle_processes_expire_except_the_one_with_the_preloaded_libraries():
    pool = ProcessPool(idle_timeout_seconds=0.05)
    lease = ProcessLease(pool)
    process_id = call_in_worker(lease, os.getpid)
    pool.preload_libraries(["wave"])
    lease.release_process()
    wait_until(lambda: not is_running(process_id))
    assert pool.process_count == 1
    assert call_in_worker(lease, is_imported, "wave")
    lease.release_process()
    pool.close()


def test_close_kills_held_and_idle_processes_and_the_pool_can_be_reused(pool, lease):
    process_ids = [call_in_worker(lease, os.getpid), get_worker_id(ProcessLease(pool))]
    pool.close()
    wait_until(lambda: not any(map(is_running, process_ids)))
    assert pool.process_count == 0
    assert call_in_worker(lease, abs, -2) == 2


def test_a_forked_child_gets_a_separate_shared_pool(monkeypatch):
    parent_pool = get_shared_pool()
    assert get_shared_pool() is parent_pool
    monkeypatch.setattr(os, "getpid", lambda: -1)
    assert get_shared_pool() is not parent_pool

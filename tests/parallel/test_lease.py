import contextlib
import itertools
import math
import os
import signal
import subprocess
import time

import psutil
import pytest

from bvdesk.parallel.job import Job, create_call_job, create_stream_job
from bvdesk.parallel.lease import JobRequest, ProcessLease
from bvdesk.utils.errors import InputError
from tests.parallel.helpers import call_in_worker, is_running


def stream_large_items():
    return itertools.repeat(bytes(10**6))


def stream_ignoring_interrupts():
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while True:
        time.sleep(0.01)
        yield 0


def sleep_after_first_item():
    yield 0
    while True:
        time.sleep(0.01)


def emit_suppressing_exceptions(emit):
    while True:
        with contextlib.suppress(BaseException):
            time.sleep(0.01)
            emit(0)


def block_in_library_call():
    yield 0
    yield math.factorial(10**8)


def raise_error(error):
    raise error


@pytest.mark.parametrize(
    ("job", "is_process_reused"),
    [
        (create_stream_job(range, 10**15), True),
        (create_stream_job(sleep_after_first_item), True),
        (create_stream_job(stream_large_items), True),
        (create_stream_job(stream_ignoring_interrupts), True),
        (Job(emit_suppressing_exceptions), False),
        (create_stream_job(block_in_library_call), False),
    ],
    ids=["endless", "silent", "only sending", "ignoring SIGINT", "suppressing", "library call"],
)
def test_a_cancelled_job_is_interrupted_or_else_its_process_is_killed(lease, job, is_process_reused):
    process_id, request = call_in_worker(lease, os.getpid), JobRequest(job)
    assert lease.run_job(request, lambda item: request.cancel()) is None
    assert is_running(process_id) == is_process_reused
    assert (call_in_worker(lease, os.getpid) == process_id) == is_process_reused


def test_a_job_s_exception_is_returned_and_the_process_is_reused(lease):
    def run_failing_job(error):
        return lease.run_job(JobRequest(create_call_job(raise_error, error)), print)

    process_id = call_in_worker(lease, os.getpid)
    input_error, memory_error, other_error = map(
        run_failing_job, [InputError("size is 0"), MemoryError(), KeyError("degree")]
    )
    assert isinstance(input_error, InputError) and str(input_error) == "size is 0"
    assert isinstance(memory_error, InputError) and "not enough memory" in str(memory_error)
    assert isinstance(other_error, RuntimeError) and "KeyError: 'degree'" in str(other_error)
    assert call_in_worker(lease, os.getpid) == process_id


def append_and_exit(path):
    with path.open("a") as file:
        file.write("x")
    os._exit(1)


def test_a_job_whose_process_dies_is_reported_and_not_retried(lease, tmp_path):
    error = lease.run_job(JobRequest(create_call_job(append_and_exit, tmp_path / "log")), print)
    assert "ended unexpectedly" in str(error)
    assert (tmp_path / "log").read_text() == "x"
    assert call_in_worker(lease, abs, -2) == 2


def test_processes_that_died_while_idle_are_replaced_without_an_error(pool, lease):
    leases = [lease, ProcessLease(pool)]
    process_ids = [call_in_worker(holder, os.getpid) for holder in leases]
    for holder, process_id in zip(leases, process_ids, strict=True):
        holder.release_process()
        psutil.Process(process_id).kill()
    assert call_in_worker(lease, os.getpid) not in process_ids


def test_a_failure_to_start_a_process_is_reported_by_the_job_only(pool, lease, monkeypatch):
    def fail_to_start(*arguments, **options):
        raise OSError(24, "Too many open files")

    with monkeypatch.context() as patch:
        patch.setattr(subprocess.Popen, "__init__", fail_to_start)
        pool.start_process()
        pool.preload_libraries(["wave"])
        error = lease.run_job(JobRequest(create_call_job(abs, -2)), print)
    assert isinstance(error, InputError) and "Too many open files" in str(error)
    assert call_in_worker(lease, abs, -2) == 2

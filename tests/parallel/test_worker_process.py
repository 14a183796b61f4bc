import sys
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info

from bvdesk.parallel.job_server import is_worker_process
from tests.parallel.helpers import call_in_worker, is_running, start_python, wait_until

JOB_MODULE = """
import os

def loop_forever():
    yield os.getpid()
    while True:
        pass
"""
BUSY_PARENT_SCRIPT = """
from bvdesk.parallel.job import create_stream_job
from bvdesk.parallel.lease import JobRequest, ProcessLease
from bvdesk.parallel.pool import get_shared_pool
from jobs import loop_forever

request = JobRequest(create_stream_job(loop_forever))
ProcessLease(get_shared_pool()).run_job(request, lambda item: print(item, flush=True))
"""


def test_a_worker_uses_one_blas_thread_and_imports_no_qt(lease, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    thread_pools = call_in_worker(lease, threadpool_info, libraries=("sklearn.svm",))
    assert {thread_pool["num_threads"] for thread_pool in thread_pools} == {1}
    assert not call_in_worker(lease, eval, "'PySide6' in __import__('sys').modules")
    assert call_in_worker(lease, is_worker_process) and not is_worker_process()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot remove a working directory")
def test_a_worker_starts_after_the_working_directory_is_deleted(lease, tmp_path, monkeypatch):
    (directory := tmp_path / "launch").mkdir()
    monkeypatch.chdir(directory)
    directory.rmdir()
    assert call_in_worker(lease, abs, -2) == 2
    with pytest.raises(FileNotFoundError):
        Path.cwd()


def test_a_worker_imports_nothing_from_the_working_directory(lease, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [path for path in sys.path if path])
    assert call_in_worker(lease, abs, -2) == 2


def test_a_busy_worker_exits_when_its_parent_is_killed(tmp_path):
    (tmp_path / "jobs.py").write_text(JOB_MODULE)
    with start_python("-c", BUSY_PARENT_SCRIPT, cwd=tmp_path) as parent:
        process_id = int(parent.stdout.readline())
        assert is_running(process_id)
        parent.kill()
    wait_until(lambda: not is_running(process_id))

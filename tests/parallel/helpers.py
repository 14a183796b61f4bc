"""Running jobs and scripts, and waiting for processes."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

import bvdesk
from bvdesk.parallel.job import create_call_job
from bvdesk.parallel.lease import JobRequest

TIMEOUT_SECONDS = 60


def call_in_worker(lease, function, *arguments, libraries=()):
    items = []
    error = lease.run_job(
        JobRequest(create_call_job(function, *arguments, libraries=libraries)), items.append
    )
    assert error is None
    return items[0]


def wait_until(predicate):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not predicate():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(process_id):
    try:
        return psutil.Process(process_id).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def start_python(*arguments, **options):
    """Start an interpreter that can import this checkout, with its output piped as text."""
    environment = os.environ | {"PYTHONPATH": str(Path(bvdesk.__file__).parents[1])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *arguments], env=environment, **pipes, **options)

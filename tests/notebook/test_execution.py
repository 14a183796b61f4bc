import io
import json
import os
import signal
import subprocess
import sys
from importlib import reload

import pytest

from bvdesk.notebook import execution
from bvdesk.parallel import user_code
from bvdesk.parallel.pool import get_shared_pool
from tests.parallel.helpers import TIMEOUT_SECONDS, is_running, start_python, wait_until

# It has no __main__ guard. The calling process's first fit lasts until a worker has begun one.
SCRIPT = """
import json, os, sys, time
from pathlib import Path
sys.modules["pandas"] = sys.modules["polars"] = None  # neither is required
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
import bvdesk

open("log", "x").close()  # fails if the script runs twice
PARENT_ID = os.getpid()

class Noisy(RegressorMixin, BaseEstimator):
    def __init__(self, mode=None, random_state=None):
        self.mode, self.random_state = mode, random_state

    def fit(self, x, y):
        if os.getpid() != PARENT_ID:
            Path(self.mode, str(os.getpid())).touch()
        while self.mode and not os.listdir(self.mode):
            time.sleep(0.01)
        if self.mode == "stuck":
            if os.getpid() == PARENT_ID:
                print(*os.listdir(self.mode), flush=True)
            time.sleep(600)
        self.constant_ = y.mean() + np.random.default_rng(self.random_state).normal()
        return self

    def predict(self, x):
        return np.full(len(x), self.constant_)

def compute_terms(mode, n_jobs):
    if mode:
        os.mkdir(mode)
    report = bvdesk.decompose(Noisy(mode), bvdesk.Generator(), repeats=20, n_jobs=n_jobs, progress=False)
    return report.as_dict()["terms"]

bvdesk.decompose(bvdesk.Model("linear"), np.arange(9), np.arange(9) / 2, repeats=2).predict([1])
print(json.dumps([compute_terms(None, 1), compute_terms("parallel", 2)]), flush=True)
if sys.platform != "win32":
    try:
        compute_terms("stuck", 2)
    except KeyboardInterrupt:
        print("interrupted", "PySide6" in sys.modules, flush=True)
        sys.stdin.read()
"""


def test_a_script_s_own_estimator_runs_in_a_worker_with_equal_numbers_and_stops_on_ctrl_c(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    with start_python("script.py", cwd=tmp_path, stdin=subprocess.PIPE) as process:
        serial_terms, parallel_terms = json.loads(process.stdout.readline() or process.stderr.read())
        assert serial_terms == parallel_terms
        if sys.platform != "win32":
            worker_id = int(process.stdout.readline())
            process.send_signal(signal.SIGINT)
            assert process.stdout.readline() == "interrupted False\n"
            wait_until(lambda: not is_running(worker_id))  # while the script lives on, as a kernel does
        assert process.communicate(timeout=TIMEOUT_SECONDS)[1] == ""


def test_idle_workers_are_closed_after_a_module_is_reloaded(monkeypatch):
    import colorsys

    user_code.close_outdated_processes()
    calls = []
    monkeypatch.setattr(get_shared_pool(), "close_idle_processes", lambda: calls.append("close"))
    user_code.close_outdated_processes()
    assert not calls
    reload(colorsys)
    user_code.close_outdated_processes()
    assert calls == ["close"]


@pytest.mark.parametrize(("n_jobs", "expected"), [(None, None), (3, 3), (-1, 8), (-2, 7), (-20, 1)])
def test_n_jobs_counts_cores_as_in_scikit_learn(n_jobs, expected, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 8)
    assert execution.count_cores(n_jobs) == expected


@pytest.mark.parametrize(
    ("is_terminal", "first_status_seconds", "expected"),
    [
        (True, 0, "\rbvdesk: first\rbvdesk: 2nd  \r             \r"),
        (False, 0, "bvdesk: first\n"),
        (True, 600, ""),
    ],
    ids=["terminal", "log", "short work"],
)
def test_progress_is_shown_by_default(is_terminal, first_status_seconds, expected, monkeypatch):
    monkeypatch.setattr(sys, "stderr", stream := io.StringIO())
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(execution, "FIRST_STATUS_SECONDS", first_status_seconds)
    monkeypatch.setattr(execution, "REDRAW_SECONDS", 0)
    with execution.configure_execution(None, progress=True) as report_status:
        report_status("first")
        report_status("2nd")
    assert stream.getvalue() == expected

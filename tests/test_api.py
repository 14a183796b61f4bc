import json
import os
import signal
import sys

import pytest

from bvdesk import Experiment, Sweep, run
from tests.parallel.helpers import TIMEOUT_SECONDS, is_running, start_python, wait_until

# The sweep of the noise is not the verdict's reference, so there is a second sweep to offload.
SCRIPT_START = """
import json, os, psutil
import bvdesk
from bvdesk.parallel import offloading

os.process_cpu_count = lambda: 2
offloading.OFFLOAD_DELAY_SECONDS = 0
experiment = bvdesk.Experiment().changed(repeats=10, sweep=bvdesk.Sweep("noise", (0.1, 0.2)))
"""
OFFLOADING_SCRIPT = f"""{SCRIPT_START}
import threading

def wait_for_offloader(status):
    assert "Comparing" not in status, "the calling process ran the reference"
    for thread in threading.enumerate():
        if isinstance(thread, offloading._Offloader):
            thread.join()

report = bvdesk.run(experiment, progress=wait_for_offloader)
print(json.dumps([report.verdict.diagnosis, [child.pid for child in psutil.Process().children()]]))
"""
DELETE_DIRECTORY = "import os; os.mkdir('launch'); os.chdir('launch'); os.rmdir('../launch')\n"
INTERRUPTED_SCRIPT = f"""{SCRIPT_START}
from bvdesk.parallel.pool import get_shared_pool

def report_worker(status):
    if get_shared_pool().process_count:
        print(psutil.Process().children()[0].pid, flush=True)

try:
    bvdesk.run(experiment.changed(family="network", repeats=10_000), progress=report_worker)
except KeyboardInterrupt:
    raise SystemExit(130)
"""
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX directories or signals")


@pytest.fixture(scope="module")
def experiment():
    return Experiment().changed(repeats=10, sweep=Sweep("noise", (0.1, 0.2)))


def test_progress_reports_the_sweep_and_then_the_references(experiment, monkeypatch):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 1)
    statuses = []
    run(experiment, progress=statuses.append)
    assert statuses[0] == "0 of 10 training sets"
    assert statuses[-2:] == ["10 of 10 training sets", "Comparing with other models"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["script.py"],
        ["-c", OFFLOADING_SCRIPT],
        pytest.param(["-c", DELETE_DIRECTORY + OFFLOADING_SCRIPT], marks=posix_only),
    ],
    ids=["no __main__ guard", "no script file", "deleted working directory"],
)
def test_run_uses_a_worker_that_never_runs_the_script_and_ends_with_it(experiment, tmp_path, arguments):
    (tmp_path / "script.py").write_text(
        "open('log', 'x').close()  # fails if run twice\n" + OFFLOADING_SCRIPT
    )
    with start_python(*arguments, cwd=tmp_path) as process:
        output, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, errors) == (0, "")
    diagnosis, (worker_id,) = json.loads(output.splitlines()[-1])
    assert diagnosis == run(experiment).verdict.diagnosis
    assert not is_running(worker_id)


@posix_only
def test_ctrl_c_stops_run_and_its_worker_without_a_traceback():
    with start_python("-c", INTERRUPTED_SCRIPT, process_group=0) as process:
        worker_id = int(process.stdout.readline())
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
    assert (process.returncode, errors) == (130, "")
    wait_until(lambda: not is_running(worker_id))

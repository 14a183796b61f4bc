import math
import os
import sys

import pytest
from PySide6.QtCore import QObject, QThread

from bvdesk.parallel.job import create_call_job, create_stream_job
from bvdesk.parallel.pool import get_shared_pool
from bvdesk.ui.job_runner import QtJobRunner
from tests.parallel.helpers import is_running

TIMEOUT_MILLISECONDS = 60_000


@pytest.fixture
def create_runner(qapp):
    parent = QObject()
    get_shared_pool().close()
    yield lambda: QtJobRunner(parent)
    for runner in parent.findChildren(QtJobRunner):
        runner.close()
        assert not runner.isRunning()
    get_shared_pool().close()


@pytest.fixture
def runner(create_runner):
    return create_runner()


def wait_for_item(qtbot, runner, job, *arguments):
    with qtbot.waitSignal(runner.item_received, timeout=TIMEOUT_MILLISECONDS) as blocker:
        runner.submit(job, *arguments)
    return blocker.args[0]


def get_worker_id(qtbot, runner):
    process_id = wait_for_item(qtbot, runner, create_call_job(os.getpid))
    qtbot.waitUntil(lambda: not runner.is_busy, timeout=TIMEOUT_MILLISECONDS)
    return process_id


def block_in_library_call():
    yield os.getpid()
    yield math.factorial(10**8)


def is_imported(library):
    return library in sys.modules


def test_a_job_runs_in_another_process_and_its_items_arrive_on_the_gui_thread(runner, qtbot, qapp):
    threads = []
    runner.item_received.connect(lambda _: threads.append(QThread.currentThread()))
    assert get_worker_id(qtbot, runner) != os.getpid()
    assert threads == [qapp.thread()]


def test_runners_share_one_process(create_runner, qtbot):
    assert len({get_worker_id(qtbot, create_runner()) for _ in range(3)}) == 1
    assert get_shared_pool().process_count == 1


def test_a_superseding_job_gets_the_same_process_although_a_spare_exists(runner, qtbot):
    process_id = get_worker_id(qtbot, runner)
    wait_for_item(qtbot, runner, create_stream_job(range, 10**15))
    runner.start_process()
    assert get_shared_pool().process_count == 2
    assert get_worker_id(qtbot, runner) == process_id


def test_a_superseded_job_that_is_stuck_in_a_library_call_is_killed(runner, qtbot):
    process_id = wait_for_item(qtbot, runner, create_stream_job(block_in_library_call))
    assert get_worker_id(qtbot, runner) != process_id
    assert not is_running(process_id)


def test_close_stops_only_that_runner_s_job(create_runner, qtbot):
    runner, other_runner = create_runner(), create_runner()
    process_id = wait_for_item(qtbot, runner, create_stream_job(block_in_library_call))
    other_process_id = get_worker_id(qtbot, other_runner)
    runner.close()
    assert not runner.isRunning() and not is_running(process_id)
    assert get_worker_id(qtbot, other_runner) == other_process_id


def test_the_death_of_a_process_is_reported_and_the_next_job_runs(runner, qtbot):
    with qtbot.waitSignal(runner.failed, timeout=TIMEOUT_MILLISECONDS) as blocker:
        runner.submit(create_call_job(os._exit, 1))
    assert "ended unexpectedly" in str(blocker.args[0])
    assert wait_for_item(qtbot, runner, create_call_job(abs, -2)) == 2


def test_the_last_item_arrives_however_many_are_skipped(runner, qtbot):
    items = []
    runner.item_received.connect(items.append)
    with qtbot.waitSignal(runner.completed, timeout=TIMEOUT_MILLISECONDS):
        runner.submit(create_stream_job(range, 5000))
    assert items == sorted(items) and items[-1] == 4999


def test_libraries_are_preloaded_after_the_job(runner, qtbot):
    job = create_call_job(is_imported, "wave")
    assert not wait_for_item(qtbot, runner, job, ("wave",))
    qtbot.waitUntil(lambda: wait_for_item(qtbot, runner, job), timeout=TIMEOUT_MILLISECONDS)

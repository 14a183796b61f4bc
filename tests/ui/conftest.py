import gc
import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture
def wait_until_idle(qtbot):
    """A function that waits until a window has computed and drawn everything, and returns its `PlotData`."""

    def wait_for_window(window):
        qtbot.waitUntil(
            lambda: window.state.is_idle and not window.plot_area.view_stack.job_runner.is_busy,
            timeout=120_000,
        )
        return window.state.plot_data

    return wait_for_window


@pytest.fixture
def job_execution(request, monkeypatch):
    """Compute in the test process, unless the test is marked `worker_processes`."""
    from tests.ui.in_process_lease import InProcessLease

    if not request.node.get_closest_marker("worker_processes"):
        monkeypatch.setattr("bvdesk.ui.job_runner.ProcessLease", InProcessLease)
        monkeypatch.setattr("bvdesk.parallel.pool.ProcessPool.preload_libraries", lambda *_: None)
        request.getfixturevalue("single_process")
        request.getfixturevalue("fast_ranking")


@pytest.fixture
def window(qtbot, job_execution, wait_until_idle):
    """The real window, on the finished opening example."""
    from bvdesk.ui.application import get_application
    from bvdesk.ui.job_runner import QtJobRunner
    from bvdesk.ui.main_window import MainWindow

    gc.disable()  # as in the launcher: collect on the GUI thread only
    get_application()
    main_window = MainWindow()
    main_window.show()
    qtbot.waitExposed(main_window)
    wait_until_idle(main_window)
    yield main_window
    main_window.context.close_guards.clear()
    main_window.close()
    assert not any(runner.isRunning() for runner in main_window.findChildren(QtJobRunner))
    main_window.deleteLater()
    qtbot.wait(1)
    gc.collect(0)  # with collection disabled, the window's objects are all in the youngest generation
    gc.enable()

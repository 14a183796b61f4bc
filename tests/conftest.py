import os
import sys

import pytest

# Set before numpy is imported, as the command line does: parallel test workers would oversubscribe the cores.
for library in ("OPENBLAS", "OMP", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
# Without cached bytecode, each of several hundred subprocesses would compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


@pytest.fixture(autouse=True)
def profile_directory(tmp_path_factory, monkeypatch):
    """An empty profile for this test, which its subprocesses inherit."""
    directory = tmp_path_factory.mktemp("profile")
    monkeypatch.setenv("BVDESK_PROFILE", str(directory))
    return directory


@pytest.fixture
def single_process(monkeypatch):
    """Keep the engine from starting a second process: the other test workers occupy the cores."""
    monkeypatch.setattr("bvdesk.parallel.offloading.DEFAULT_CORE_COUNT", 1)


@pytest.fixture
def fast_ranking(request, monkeypatch):
    """Rank only the families that are searched first, unless the test is marked `full_ranking`."""
    from bvdesk.models.registry import FAMILIES

    if not request.node.get_closest_marker("full_ranking"):
        for family in FAMILIES.values():
            if not family.is_searched_first:
                monkeypatch.setattr(type(family), "get_search_paths", lambda *_: [])
        monkeypatch.setattr("tests.job_cache.is_ranking_full", False)


@pytest.fixture
def runtime(single_process, fast_ranking):
    from tests.state.synchronous_runtime import SynchronousRuntime

    return SynchronousRuntime()


@pytest.fixture
def state(runtime):
    """An `AppState` without Qt, on the finished opening example. Jobs run in `runtime.run_until_idle()`."""
    from bvdesk.state.app_state import AppState

    app_state = AppState(runtime)
    runtime.run_until_idle()
    return app_state

# Importing the module also selects Qt's offscreen platform, which subprocesses inherit.
from tests.ui.conftest import job_execution, wait_until_idle, window

__all__ = ["job_execution", "wait_until_idle", "window"]

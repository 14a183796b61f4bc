"""A `Runtime` that runs jobs in the test's own thread, when the test says so."""

from bvdesk.utils.errors import InputError
from tests.job_cache import run_cached_job


class SynchronousJobRunner:
    def __init__(self, on_item, on_error):
        self.job = None
        self._on_item, self._on_error = on_item, on_error

    def submit(self, job, preload_libraries=()):
        self.job = job

    def cancel(self):
        self.job = None

    def start_process(self):
        pass

    def run_job(self):
        """Run the pending job, and deliver its items until it is superseded."""
        job, items = self.job, []
        try:
            run_cached_job(job, items.append)
        except InputError as error:
            self.fail_job(error)
            return
        for item in items:
            if self.job is job:
                self._on_item(item)
        if self.job is job:
            self.job = None

    def fail_job(self, error):
        self.job = None
        self._on_error(error)


class ManualTimer:
    def __init__(self, on_timeout):
        self._on_timeout, self._is_active = on_timeout, False

    def start(self):
        self._is_active = True

    def isActive(self):
        return self._is_active

    def expire(self):
        self._is_active = False
        self._on_timeout()


class SynchronousRuntime:
    def __init__(self):
        self.runners, self.timers = [], []

    @property
    def busy_runners(self):
        return [runner for runner in self.runners if runner.job]

    def create_job_runner(self, on_item, on_error):
        self.runners.append(SynchronousJobRunner(on_item, on_error))
        return self.runners[-1]

    def create_timer(self, interval_milliseconds, on_timeout):
        self.timers.append(ManualTimer(on_timeout))
        return self.timers[-1]

    def run_until_idle(self):
        while self.busy_runners:
            self.busy_runners[0].run_job()

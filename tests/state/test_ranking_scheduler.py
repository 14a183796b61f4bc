import numpy as np
import pytest

from bvdesk import Experiment, InputError, Model, TableData
from bvdesk.analysis.ranking import stream_ranking


@pytest.fixture
def ranking_runner(state, runtime):
    """The ranking's runner, with its job submitted and every other job complete."""
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    content = "x,y\n" + "".join(f"{a:.3f},{b:.3f}\n" for a, b in zip(x, x + noise, strict=True))
    data = TableData("table.csv", "y", ("x",), content=content.encode())
    state.set_experiment(Experiment(data=data, model=Model(degree=1), repeats=10))
    while runners := [runner for runner in runtime.busy_runners if not is_ranking_job(runner.job)]:
        runners[0].run_job()
    (runner,) = runtime.busy_runners
    return runner


def is_ranking_job(job):
    return stream_ranking in getattr(job.work, "args", ())


def test_the_verdict_waits_for_the_ranking_but_not_for_its_terms(state, runtime, ranking_runner):
    assert state.result.is_complete and state.verdict is None and not state.is_idle
    job = ranking_runner.job
    state.update_settings(family="tree")
    assert ranking_runner.job is job
    runtime.run_until_idle()
    assert state.verdict and state.is_idle and not state.ranking.has_terms
    assert state.plot_data.ranking is state.ranking
    state.request_ranking_terms()
    assert ranking_runner.job and state.verdict and state.is_idle
    runtime.run_until_idle()
    assert state.plot_data.ranking.has_terms


def test_stop_cancels_the_ranking_and_resume_restarts_it(state, ranking_runner):
    state.stop()
    assert ranking_runner.job is None and state.is_idle
    state.scheduler.resume()
    assert ranking_runner.job and not state.is_idle


def test_a_failed_ranking_does_not_block_the_verdict(state, ranking_runner):
    ranking_runner.fail_job(InputError("There is not enough memory."))
    assert state.verdict and state.is_idle and state.ranking is None

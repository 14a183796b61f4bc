import time
from types import SimpleNamespace

import pytest

from bvdesk import Experiment, run
from bvdesk.analysis import duration
from bvdesk.analysis.duration import (
    DurationEstimate,
    estimate_duration,
    estimate_remaining_seconds,
    stream_with_estimate,
)
from bvdesk.analysis.sweep import run_sweep
from bvdesk.models.family import Family
from bvdesk.utils.number_formatting import format_duration
from tests.analysis.builders import create_sweep, create_synthetic_plan

LONG_RUN = {"family": "network", "units": 1000, "size": 100_000, "sweep": create_sweep("units", 1000)}


@pytest.fixture
def set_fit_cost(monkeypatch):
    """Replace the clock with one that each fit advances by `cost(row_count, hyperparameters)`."""

    def install_clock(cost):
        clock, original_fit = SimpleNamespace(seconds=0.0), Family.fit

        def fit(self, batch, hyperparameters, parameter, values):
            clock.seconds += len(batch.x) * cost(batch.shape.row_count, hyperparameters)
            return original_fit(self, batch, hyperparameters, parameter, values)

        def read_clock():
            return clock.seconds

        monkeypatch.setattr(Family, "fit", fit)
        monkeypatch.setattr(
            duration, "time", SimpleNamespace(perf_counter=read_clock, process_time=read_clock)
        )
        return clock

    return install_clock


def test_a_run_of_hours_reports_its_duration_within_seconds():
    def stop_run(text):
        raise InterruptedError(text)

    start_time = time.process_time()
    with pytest.raises(InterruptedError, match=r"^0 of 200 training sets, about \d+ (hours|days) left$"):
        run(Experiment().changed(**LONG_RUN), progress=stop_run)
    assert time.process_time() - start_time < 5


@pytest.mark.parametrize(
    ("changes", "cost"),
    [
        ({}, lambda row_count, hyperparameters: row_count * 1e-3),
        ({}, lambda row_count, hyperparameters: 0.01 + row_count**2 * 1e-5),
        ({"sweep": create_sweep("size", 500, 4000)}, lambda row_count, hyperparameters: row_count * 1e-3),
        (
            {"family": "network", "sweep": create_sweep("units", 1)},
            lambda row_count, hyperparameters: row_count * hyperparameters["epochs"] * 1e-5,
        ),
    ],
    ids=["linear", "quadratic", "size sweep", "iterations"],
)
def test_the_estimate_matches_the_cost_of_every_fit_in_the_run(set_fit_cost, changes, cost):
    plan, clock = create_synthetic_plan(size=4000, repeats=6, **changes), set_fit_cost(cost)
    estimate = estimate_duration(plan)
    probe_seconds = clock.seconds
    run_sweep(plan)
    assert estimate.seconds == pytest.approx(clock.seconds - probe_seconds, rel=0.2)
    assert probe_seconds < 2


@pytest.mark.parametrize("family", ["polynomial", "network", "forest", "neighbors"])
def test_an_ordinary_run_is_not_probed(set_fit_cost, family):
    clock = set_fit_cost(lambda row_count, hyperparameters: 1)
    assert estimate_duration(create_synthetic_plan(family=family)) is None
    assert clock.seconds == 0


def test_the_estimate_comes_first_and_changes_no_result(set_fit_cost):
    plan = create_synthetic_plan(size=4000, repeats=4)
    expected = [point.test_error.value for point in run_sweep(plan).sweep_points]
    set_fit_cost(lambda row_count, hyperparameters: row_count * 1e-3)
    estimate, *_, result = stream_with_estimate(plan)
    assert isinstance(estimate, DurationEstimate)
    assert [point.test_error.value for point in result.sweep_points] == pytest.approx(expected, rel=1e-12)


def test_the_measured_rate_replaces_the_estimate():
    assert estimate_remaining_seconds(DurationEstimate(100), 10, 0, 200) == 90
    assert estimate_remaining_seconds(DurationEstimate(100), 10, 2, 200) == 990
    assert estimate_remaining_seconds(DurationEstimate(100), 110, 0, 200) is None
    assert estimate_remaining_seconds(None, 1, 2, 200) is None


def test_durations_are_formatted_in_a_suitable_unit():
    expected = ["1 second", "90 seconds", "12 minutes", "16 hours", "3 days"]
    assert list(map(format_duration, [0.2, 90, 720, 57_600, 260_000])) == expected

"""Execution of plans: reproducibility, snapshots and pickling."""

import pickle

import numpy as np
import pytest

from bvdesk import Sweep
from bvdesk.analysis import sweep
from bvdesk.analysis.planning import create_plan
from bvdesk.models.registry import FAMILIES
from bvdesk.reporting.report import Report
from tests.analysis.builders import (
    create_sine_table,
    create_synthetic_plan,
    create_table_plan,
)


def compute_report(plan):
    return Report(plan, sweep.run_sweep(plan)).as_dict()


@pytest.mark.parametrize("is_table", [False, True])
@pytest.mark.parametrize("family", [name for name, family in FAMILIES.items() if family.regresses])
def test_results_depend_on_the_seed_and_not_on_the_batch_sizes(family, is_table, monkeypatch):
    changes = {"family": family, "repeats": 25, "folds": 2}
    plan = (
        create_table_plan(create_sine_table(0, 50), **changes)
        if is_table
        else create_synthetic_plan(size=15, **changes)
    ).without_sweep()
    expected = compute_report(plan)
    assert compute_report(plan) == expected
    monkeypatch.setattr(sweep, "FIRST_BATCH_SIZE", 3)
    monkeypatch.setattr(sweep, "BATCH_SECONDS", 0)
    *_, result = sweep.stream_sweep(plan)
    actual = Report(plan, result).as_dict()
    for key in ("terms", "standard_error"):
        np.testing.assert_allclose(list(actual[key].values()), list(expected[key].values()), rtol=1e-12)
    assert compute_report(plan.with_settings(seed=1))["test_error"] != expected["test_error"]


def test_snapshots_progress_and_are_not_mutated_after_they_are_yielded(monkeypatch):
    monkeypatch.setattr(sweep, "FRAME_SECONDS", 0)
    results, pickled = zip(
        *((result, pickle.dumps(result)) for result in sweep.stream_sweep(create_synthetic_plan())),
        strict=True,
    )
    assert results[0].completed_count == 2 and results[0].sweep_points[0].cv is None
    assert [result.is_complete for result in results] == [False] * (len(results) - 1) + [True]
    assert tuple(map(pickle.dumps, results)) == pickled


@pytest.mark.parametrize("name", ["degree", "strength", "size", "noise", "visible_features"])
def test_model_has_the_same_errors_in_a_sweep_of_any_parameter(name):
    plan = create_synthetic_plan(penalty="ridge", irrelevant=1, repeats=20)
    expected = sweep.run_sweep(plan.without_sweep()).sweep_points[0]
    actual = sweep.run_sweep(plan.with_sweep(name, plan.get_grid(name)[:3])).get_point(plan.get_value(name))
    assert actual.test_error.value == pytest.approx(expected.test_error.value)
    assert actual.cv.error.value == pytest.approx(expected.cv.error.value)


def test_plans_and_results_can_be_pickled():
    for plan in (create_synthetic_plan(repeats=5), create_table_plan(create_sine_table(0, 50), repeats=5)):
        report = Report(plan, sweep.run_sweep(plan))
        copy = pickle.loads(pickle.dumps(report))
        assert copy.plan.cache_key == plan.cache_key
        assert copy.as_dict() == compute_report(copy.plan) == report.as_dict()


def test_numpy_sweep_values_are_reported_in_their_original_order():
    plan = create_plan(create_synthetic_plan().experiment.changed(sweep=Sweep("degree", np.array([3, 0, 3]))))
    report = compute_report(plan)
    assert report["values"] == [3, 0, 3]
    assert report["test_error"][0] == report["test_error"][2] < report["test_error"][1]
